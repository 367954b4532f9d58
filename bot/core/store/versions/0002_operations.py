"""Add who is posting a reply, the failed jobs and the model's usage."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("outbox", sa.Column("poster", sa.String))
    op.add_column("outbox", sa.Column("posting_at", sa.DateTime))
    op.create_table(
        "failures",
        sa.Column("job", sa.String, primary_key=True),
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("error", sa.String, nullable=False),
        sa.Column("reference", sa.String, nullable=False),
        sa.Column("retry_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "usage",
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("skill", sa.String, primary_key=True),
        sa.Column("calls", sa.BigInteger, nullable=False),
        sa.Column("input_tokens", sa.BigInteger, nullable=False),
        sa.Column("output_tokens", sa.BigInteger, nullable=False),
        sa.Column("dollars", sa.Double, nullable=False),
    )
