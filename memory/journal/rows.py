"""The steps that every write to the journal is made of. Each runs inside the caller's transaction."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.domain.claims import Claim
from memory.domain.episodes import Episode
from memory.journal.tables import CLAIM, EPISODE, claims, episodes, head, uses


def body_of(episode: Episode) -> str:
    return EPISODE.dump_json(episode, exclude_defaults=True).decode()


async def read_episodes(connection: AsyncConnection, condition: sa.ColumnElement[bool]) -> list[Episode]:
    bodies = await connection.scalars(sa.select(episodes.c.body).where(condition, episodes.c.body.is_not(None)))
    return [EPISODE.validate_json(body) for body in bodies]


async def note_uses(connection: AsyncConnection, episode_id: str, sources: Iterable[str]) -> None:
    if rows := [{"episode": episode_id, "source": source} for source in set(sources)]:
        await connection.execute(uses.insert(), rows)


async def next_change(connection: AsyncConnection) -> int:
    result = await connection.execute(head.update().values(change=head.c.change + 1).returning(head.c.change))
    return int(result.scalar_one())


async def touch(connection: AsyncConnection, episode_id: str, **values: str) -> None:
    change = await next_change(connection)
    await connection.execute(episodes.update().where(episodes.c.id == episode_id).values(change=change, **values))


async def read_claims(connection: AsyncConnection, condition: sa.ColumnElement[bool]) -> list[Claim]:
    return [CLAIM.validate_json(body) for body in await connection.scalars(sa.select(claims.c.body).where(condition))]


async def put_claims(connection: AsyncConnection, made: Sequence[Claim]) -> None:
    if not made:
        return
    rows = [
        {
            "id": claim.id,
            "episode": claim.episode,
            "place": claim.place,
            "kind": claim.kind,
            "owner": claim.owner.id,
            "speaker": claim.speaker.id,
            "counterpart": claim.counterpart and claim.counterpart.id,
            "about": claim.about,
            "task": claim.tasks[0] if claim.tasks else None,
            "said_at": claim.said_at,
            "waits": claim.waits,
            "body": CLAIM.dump_json(claim, exclude_defaults=True).decode(),
        }
        for claim in made
    ]
    await connection.execute(claims.delete().where(claims.c.id.in_([claim.id for claim in made])))
    await connection.execute(claims.insert(), rows)
