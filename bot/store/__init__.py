"""The application's own tables, beside the journal: the outbox, and what people and admins have set."""

from pathlib import Path

import sqlalchemy as sa

from memory.journal.database import Moment

MIGRATIONS = Path(__file__).parent / "versions"

metadata = sa.MetaData()

outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("owed_at", Moment, nullable=False),
    sa.Column("settled", sa.Boolean, nullable=False, index=True),
    sa.Column("destination", sa.Text),
    sa.Column("reply", sa.Text),
)

options = sa.Table(
    "options",
    metadata,
    sa.Column("kind", sa.String, primary_key=True),
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("body", sa.Text, nullable=False),
)
