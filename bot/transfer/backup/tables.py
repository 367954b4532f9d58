"""Moves every table from one database to another, and keeps a restore from undoing what people asked for."""

import uuid
from datetime import datetime

import sqlalchemy as sa

from bot.core.store.options import PersonOptions
from bot.core.store.presence import Outage, Presence
from bot.core.store.tables import metadata, options, outbox
from bot.reply.outbox import SETTLED
from memory.journal import tables
from memory.journal.erasure import erase, erase_episodes
from memory.journal.rows import next_change, note_uses, put_claims, read_claims, read_episodes
from memory.journal.tables import EPISODE, claims, episodes, head, uses

TABLES = [*tables.metadata.sorted_tables, *metadata.sorted_tables]
ROWS = {"yield_per": 500}
_PRESENCE = options.c.kind == "presence"


def copy(source: sa.Connection, target: sa.Connection) -> None:
    """The copy gets an identity of its own, so that no graph takes itself for an index of it."""
    for table in reversed(TABLES):
        target.execute(table.delete())
    for table in TABLES:
        serial = table.autoincrement_column  # the target numbers these itself
        query = sa.select(*(column for column in table.c if column is not serial)).order_by(serial)
        for rows in source.execute(query, execution_options=ROWS).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
    target.execute(head.update().values(journal=uuid.uuid4().hex))


def drop_work_in_hand(backup: sa.Connection) -> None:
    """The running bot sends these replies, and then erases the messages that it held only to answer them."""
    owed = outbox.c.settled == sa.false()
    held = read_episodes(backup, episodes.c.id.in_(sa.select(outbox.c.id).where(owed)))
    erase_episodes(backup, [episode.id for episode in held if episode.transient])
    backup.execute(outbox.update().where(owed).values(SETTLED))
    if body := backup.scalar(sa.select(options.c.body).where(_PRESENCE)):
        alone = Presence.model_validate_json(body).model_copy(update={"replicas": {}})
        backup.execute(options.update().where(_PRESENCE).values(body=alone.model_dump_json()))


def mark_restored(backup: sa.Connection, made_at: datetime | None, now: datetime) -> None:
    """A backup knows of no later revocation or erasure. Its tokens go, and `serve` first asks Slack for the rest."""
    for key, body in backup.execute(sa.select(options.c.id, options.c.body).where(options.c.kind == "person")).all():
        body = PersonOptions.model_validate_json(body).model_dump_json(exclude={"tokens"}, exclude_defaults=True)
        backup.execute(options.update().where(options.c.kind == "person", options.c.id == key).values(body=body))
    old = Presence.model_validate_json(
        backup.scalar(options.delete().where(_PRESENCE).returning(options.c.body)) or "{}"
    )
    last = old.heard_until or backup.scalar(sa.select(sa.func.max(episodes.c.recorded_at)))
    since = min(filter(None, (made_at, last, now, old.missed.since if old.missed else None)))
    restored = old.model_copy(update={"restored": True, "missed": Outage(since=since, until=now)})
    backup.execute(options.insert().values(kind="presence", id="", body=restored.model_dump_json()))


def count_episodes(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(episodes.c.body.is_not(None))) or 0


def holds_data(connection: sa.Connection) -> bool:
    return bool(count_episodes(connection) or connection.scalar(sa.select(sa.func.count()).where(~_PRESENCE)))


def carry_over(current: sa.Connection, backup: sa.Connection) -> None:
    """What has been forgotten, edited, isolated, set or answered since stays so."""
    for rows in current.execute(episodes.select(), execution_options=ROWS).partitions():
        erase_episodes(backup, [row.id for row in rows if row.body is None])
        older = {e.id: e for e in read_episodes(backup, episodes.c.id.in_([row.id for row in rows]))}
        for row in (row for row in rows if row.body):
            now, then = EPISODE.validate_json(row.body), older.get(row.id)
            if then:
                narrower = now.text != then.text or len(now.place) > len(then.place)
                keep = now.revision > then.revision or (now.revision == then.revision and narrower)
            else:  # Slack's history would bring the whole message back
                keep = row.excised and not backup.scalar(sa.select(episodes.c.id).where(episodes.c.id == row.id))
            if keep:
                erase(backup, [row.id])
                backup.execute(episodes.insert(), row._asdict() | {"change": next_change(backup)})
                put_claims(backup, read_claims(current, claims.c.episode == row.id))
                note_uses(backup, row.id, current.scalars(sa.select(uses.c.source).where(uses.c.episode == row.id)))
    for kind, key, body in current.execute(options.select().where(~_PRESENCE)):
        if kind == "person":  # their work on GitHub since the backup has to be read again
            body = PersonOptions.model_validate_json(body).model_dump_json(exclude={"github_read_at"})
        backup.execute(options.insert().prefix_with("OR REPLACE").values((kind, key, body)))
    for rows in current.execute(sa.select(*outbox.c["id", "owed_at"]), execution_options=ROWS).partitions():
        backup.execute(outbox.insert().prefix_with("OR REPLACE"), [row._asdict() | SETTLED for row in rows])
