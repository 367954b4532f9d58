"""Add the refusals, and store in each claim and stand-up what release 0.1 found in its words at every read."""

import json
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

from memory.domain.claims import Kind
from memory.learn.offline.headings import find_headings
from memory.learn.offline.traits import traits_of

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "refusals",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("episode", sa.String, nullable=False, index=True),
        sa.Column("reason", sa.String, nullable=False),
        sa.Column("part", sa.String, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("act", sa.String, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
    )
    _add("claims", "traits", lambda c: traits_of(Kind(c["kind"]), c["text"], c["excerpt"], c.get("subject", "")))
    _add("episodes", "standup", lambda e: e["role"] == "statement" and bool(find_headings(e.get("text", ""))))


def _add(name: str, field: str, value_of: Callable[[dict[str, Any]], object]) -> None:
    connection, table, after = op.get_bind(), sa.table(name, sa.column("id"), sa.column("body")), ""
    page = table.select().where(table.c.body.is_not(None)).order_by(table.c.id).limit(1000)
    while rows := connection.execute(page.where(table.c.id > after)).all():
        for after, body in rows:
            if value := value_of(stored := json.loads(body)):
                typed = json.dumps(stored | {field: value}, ensure_ascii=False, separators=(",", ":"))
                connection.execute(table.update().where(table.c.id == after).values(body=typed))
