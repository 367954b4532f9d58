"""Index what ties one promise's claims together, so that a search need not fold all of its owner's."""

import sqlalchemy as sa
from alembic import op

from memory.journal.tables import CLAIM
from memory.journal.ties import ties_of

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    ties = op.create_table(
        "ties",
        sa.Column("claim", sa.String, sa.ForeignKey("claims.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("key", sa.BigInteger, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_ties_key", "ties", ["key"])
    connection, after = op.get_bind(), ""
    claims = sa.table("claims", sa.column("id"), sa.column("body"))
    page = sa.select(claims.c.id, claims.c.body).order_by(claims.c.id).limit(1000)
    while rows := connection.execute(page.where(claims.c.id > after)).all():
        if found := [{"claim": id, "key": key} for id, body in rows for key in ties_of(CLAIM.validate_json(body))]:
            connection.execute(ties.insert(), found)
        after = rows[-1].id
