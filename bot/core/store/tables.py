"""The application's tables."""

import sqlalchemy as sa

from memory.sql.database import UtcDateTime

metadata = sa.MetaData()

outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("owed_at", UtcDateTime, nullable=False),
    sa.Column("settled", sa.Boolean, nullable=False, index=True),
    sa.Column("destination", sa.Text),
    sa.Column("reply", sa.Text),
    sa.Column("poster", sa.String),
    sa.Column("posting_at", UtcDateTime),
)

options = sa.Table(
    "options",
    metadata,
    sa.Column("kind", sa.String, primary_key=True),
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("body", sa.Text, nullable=False),
)

# How far GitHub has been read. Unlike an option, it has to go back with the journal in a restore.
github = sa.Table(
    "github",
    metadata,
    sa.Column("kind", sa.String, primary_key=True),
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("body", sa.Text, nullable=False),
)

failures = sa.Table(
    "failures",
    metadata,
    sa.Column("job", sa.String, primary_key=True),
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("error", sa.String, nullable=False),
    sa.Column("reference", sa.String, nullable=False),
    sa.Column("retry_at", UtcDateTime, nullable=False),
)

usage = sa.Table(
    "usage",
    metadata,
    sa.Column("day", sa.Date, primary_key=True),
    sa.Column("skill", sa.String, primary_key=True),
    sa.Column("calls", sa.BigInteger, nullable=False),
    sa.Column("input_tokens", sa.BigInteger, nullable=False),
    sa.Column("output_tokens", sa.BigInteger, nullable=False),
    sa.Column("dollars", sa.Double, nullable=False),
)
