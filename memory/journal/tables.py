"""The journal's tables. `body` holds the whole value as JSON; the other columns exist to be queried."""

import sqlalchemy as sa
from pydantic import TypeAdapter

from memory.domain.claims import Claim
from memory.domain.episodes import Episode
from memory.domain.tasks import Task
from memory.sql.database import UtcDateTime

EPISODE, CLAIM, TASK = TypeAdapter(Episode), TypeAdapter(Claim), TypeAdapter(Task)

metadata = sa.MetaData()

# One row. Every change takes the next number, so the graph can tell how far behind it is.
head = sa.Table(
    "head",
    metadata,
    sa.Column("journal", sa.String, primary_key=True),
    sa.Column("change", sa.BigInteger, nullable=False),
)

# A row without a body is a tombstone: what was forgotten cannot come back through a retry or an import.
episodes = sa.Table(
    "episodes",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("change", sa.BigInteger, nullable=False, index=True),
    sa.Column("place", sa.String),
    sa.Column("role", sa.String),
    sa.Column("speaker", sa.String),
    sa.Column("thread", sa.String, index=True),
    sa.Column("said_at", UtcDateTime),
    sa.Column("recorded_at", UtcDateTime),
    sa.Column("learning", sa.String),
    sa.Column("body", sa.Text),
    # Hashes of the sentences that were forgotten, which an edit of the message would bring back.
    sa.Column("excised", sa.Text),
    sa.Index("ix_episodes_speaker", "speaker", "role", "said_at"),
    sa.Index("ix_episodes_place", "place", "said_at"),
    sa.Index("ix_episodes_learning", "learning", "said_at"),
)

claims = sa.Table(
    "claims",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("episode", sa.String, sa.ForeignKey("episodes.id"), nullable=False, index=True),
    sa.Column("place", sa.String, nullable=False),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("speaker", sa.String, nullable=False, index=True),
    sa.Column("counterpart", sa.String, index=True),
    sa.Column("about", sa.String, index=True),
    sa.Column("other", sa.String, index=True),
    sa.Column("topic", sa.String, index=True),
    sa.Column("task", sa.String, index=True),
    sa.Column("said_at", UtcDateTime, nullable=False),
    sa.Column("waits", sa.Boolean, nullable=False, index=True),
    sa.Column("body", sa.Text, nullable=False),
    sa.Index("ix_claims_kind", "kind", "owner", "said_at"),
)

# See ties.py.
ties = sa.Table(
    "ties",
    metadata,
    sa.Column("claim", sa.String, sa.ForeignKey("claims.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("key", sa.BigInteger, primary_key=True, index=True),
    sqlite_with_rowid=False,
)

tasks = sa.Table(
    "tasks",
    metadata,
    sa.Column("ref", sa.String, primary_key=True),
    sa.Column("place", sa.String, nullable=False, index=True),
    sa.Column("state", sa.String, nullable=False, index=True),
    sa.Column("body", sa.Text, nullable=False),
)

verdicts = sa.Table(
    "verdicts",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("claim", sa.String, nullable=False, index=True),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("person", sa.String, nullable=False, index=True),
    sa.Column("verdict", sa.String, nullable=False),
    sa.Column("at", UtcDateTime, nullable=False),
)

refusals = sa.Table(
    "refusals",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("episode", sa.String, nullable=False, index=True),
    *(sa.Column(name, sa.String, nullable=False) for name in ("reason", "part", "kind", "act")),
    sa.Column("at", UtcDateTime, nullable=False),
)

# Which episodes repeat words of which. After a mark, `source` is an episode's `part_of`, `copy_of` or `copied_from`.
PART, COPY = "part:", "copy:"
uses = sa.Table(
    "uses",
    metadata,
    sa.Column("episode", sa.String, nullable=False, index=True),
    sa.Column("source", sa.String, nullable=False, index=True),
)
