"""Create the journal."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    head = op.create_table(
        "head",
        sa.Column("journal", sa.String, primary_key=True),
        sa.Column("change", sa.BigInteger, nullable=False),
    )
    op.bulk_insert(head, [{"journal": uuid.uuid4().hex, "change": 0}])
    op.create_table(
        "episodes",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("change", sa.BigInteger, nullable=False, index=True),
        sa.Column("place", sa.String),
        sa.Column("role", sa.String),
        sa.Column("speaker", sa.String),
        sa.Column("thread", sa.String, index=True),
        sa.Column("said_at", sa.DateTime),
        sa.Column("recorded_at", sa.DateTime),
        sa.Column("learning", sa.String),
        sa.Column("body", sa.Text),
        sa.Column("excised", sa.Text),
        sa.Index("ix_episodes_speaker", "speaker", "role", "said_at"),
        sa.Index("ix_episodes_place", "place", "said_at"),
        sa.Index("ix_episodes_learning", "learning", "said_at"),
    )
    op.create_table(
        "claims",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("episode", sa.String, sa.ForeignKey("episodes.id"), nullable=False, index=True),
        sa.Column("place", sa.String, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("speaker", sa.String, nullable=False, index=True),
        sa.Column("counterpart", sa.String, index=True),
        sa.Column("about", sa.String, index=True),
        sa.Column("task", sa.String, index=True),
        sa.Column("said_at", sa.DateTime, nullable=False),
        sa.Column("waits", sa.Boolean, nullable=False, index=True),
        sa.Column("body", sa.Text, nullable=False),
        sa.Index("ix_claims_kind", "kind", "owner", "said_at"),
    )
    op.create_table(
        "tasks",
        sa.Column("ref", sa.String, primary_key=True),
        sa.Column("place", sa.String, nullable=False),
        sa.Column("state", sa.String, nullable=False, index=True),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "verdicts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("claim", sa.String, nullable=False, index=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("person", sa.String, nullable=False, index=True),
        sa.Column("verdict", sa.String, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "uses",
        sa.Column("episode", sa.String, nullable=False, index=True),
        sa.Column("source", sa.String, nullable=False, index=True),
    )
