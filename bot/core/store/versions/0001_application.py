"""Create the outbox and the options."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "outbox",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("owed_at", sa.DateTime, nullable=False),
        sa.Column("settled", sa.Boolean, nullable=False, index=True),
        sa.Column("destination", sa.Text),
        sa.Column("reply", sa.Text),
    )
    op.create_table(
        "options",
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("body", sa.Text, nullable=False),
    )
