"""Index what joins claims into one fact, so that a search need not fold every fact of a kind."""

import json

import sqlalchemy as sa
from alembic import op

from memory.journal.rows import topic_of

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("other", "topic"):
        op.add_column("claims", sa.Column(name, sa.String))
        op.create_index(f"ix_claims_{name}", "claims", [name])
    connection, after = op.get_bind(), ""
    claims = sa.table("claims", *map(sa.column, ("id", "body", "other", "topic")))
    page = sa.select(claims.c.id, claims.c.body).order_by(claims.c.id).limit(1000)
    while rows := connection.execute(page.where(claims.c.id > after)).all():
        for after, body in rows:
            stored = json.loads(body)
            parts = stored["kind"], stored["place"], stored.get("facet", ""), stored["owner"]["id"]
            topic = None if stored.get("linked") else topic_of(*parts)
            if topic or stored.get("other"):
                connection.execute(
                    claims.update().where(claims.c.id == after).values(other=stored.get("other"), topic=topic)
                )
