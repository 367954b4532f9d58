"""A private channel can get a new id when it is shared. Its memory and its settings follow."""

from dataclasses import replace

import sqlalchemy as sa
from pydantic import BaseModel

from bot.core.places import channel_place
from bot.core.store.options import Options
from bot.core.store.tables import options
from memory.domain.claims import Claim
from memory.domain.episodes import Episode, scope
from memory.journal.rows import body_of, put_claims, read_claims, read_episodes, touch
from memory.journal.tables import COPY, claims, episodes, uses
from memory.sql.database import Database


class Moved(BaseModel, frozen=True):
    former_ids: dict[str, float] = {}
    """Each with the time until which it held. A message's id is made from the one that held when it was said."""


async def former_ids(database: Database) -> dict[str, dict[str, float]]:
    return {channel: moved.former_ids for channel, moved in (await Options(database, "moved", Moved).all()).items()}


def move_channel(connection: sa.Connection, old: str, new: str, at: float) -> None:
    """Safe to repeat."""

    def renamed(name: str, separator: str = ":") -> str:
        return separator.join(new if part == old else part for part in name.split(separator))

    def moved[T: (Episode, Claim)](record: T) -> T:
        is_here = record.scope.startswith((scope("channel", old), scope("thread", old)))
        return replace(
            record,
            place=renamed(record.place),
            thread=renamed(record.thread),
            scope=renamed(record.scope, separator="_") if is_here else record.scope,
            source=renamed(record.source, separator="/").replace(f"&cid={old}", f"&cid={new}"),
        )

    place = channel_place(old)
    here = (episodes.c.place == place) | episodes.c.place.startswith(f"{place}:", autoescape=True)
    for key in connection.scalars(sa.select(episodes.c.id).where(here)).all():
        for before in read_episodes(connection, episodes.c.id == key):
            episode = replace(moved(before), origin=renamed(before.origin))
            put_claims(connection, [moved(claim) for claim in read_claims(connection, claims.c.episode == key)])
            touch(connection, key, place=episode.place, thread=episode.thread, body=body_of(episode))

    forwards = uses.c.source.startswith(f"{COPY}{old}:", autoescape=True)
    connection.execute(uses.update().where(forwards).values(source=sa.func.replace(uses.c.source, old, new)))

    its = (options.c.id == old) | options.c.id.startswith(f"{old}:", autoescape=True)
    found = connection.execute(options.delete().where(its, options.c.kind != "person").returning(options))
    bodies = {(kind, renamed(key)): body for kind, key, body in found}
    earlier = connection.scalar(sa.select(options.c.body).where(options.c.kind == "moved", options.c.id == new))
    ids = Moved.model_validate_json(bodies.get(("moved", new)) or earlier or "{}").former_ids
    bodies["moved", new] = Moved(former_ids={old: at} | ids).model_dump_json()
    for (kind, key), body in bodies.items():
        connection.execute(options.delete().where(options.c.kind == kind, options.c.id == key))
        connection.execute(options.insert().values(kind=kind, id=key, body=body))
