"""The steps that every write to the journal is made of. Each runs inside the caller's transaction."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa

from memory.domain.claims import Claim, Kind
from memory.domain.episodes import Episode, digest
from memory.domain.fold import SHARED
from memory.domain.graph.entities import plain
from memory.domain.tasks import Task
from memory.journal.tables import CLAIM, COPY, EPISODE, PART, TASK, claims, episodes, head, tasks, ties, uses
from memory.journal.ties import ties_of

_ADVANCE = head.update().values(change=head.c.change + sa.bindparam("count")).returning(head.c.change)


class Learning(StrEnum):
    PENDING = "pending"
    IMPORTED = "imported"
    """History. The server leaves it alone: it is read only when someone has agreed to the cost."""
    PROVISIONAL = "provisional"
    """Read by the rules, until a model can read it."""
    UNLINKED = "unlinked"
    """Read, and yet to be set beside the facts that its people have in more private places."""
    DONE = "done"


def insert_episode(
    connection: sa.Connection,
    episode: Episode,
    made: Sequence[Claim],
    now: datetime,
    learning: Learning = Learning.DONE,
    excised: str | None = None,
) -> None:
    connection.execute(
        episodes.insert(), row_of(episode, next_change(connection), now, learning) | {"excised": excised}
    )
    put_claims(connection, made)
    tied = (PART, episode.part_of), (COPY, episode.copy_of), (COPY, episode.copied_from)
    ties = (mark + key for mark, key in tied if key)
    note_uses(connection, episode.id, (*episode.uses, *ties, *(key for claim in made for key in claim.borrowed)))


def tied_to(sources: Iterable[str], *marks: str) -> sa.Select[str]:
    """The ids of their parts, or of their copies."""
    return sa.select(uses.c.episode).where(uses.c.source.in_([mark + key for key in sources for mark in marks]))


def insert_task(connection: sa.Connection, task: Task) -> None:
    row = {"ref": task.ref, "place": task.place, "state": task.state, "body": TASK.dump_json(task).decode()}
    connection.execute(tasks.insert(), row)


def row_of(episode: Episode, change: int, now: datetime, learning: Learning) -> dict[str, object]:
    return {
        "id": episode.id,
        "change": change,
        "place": episode.place,
        "role": episode.role,
        "speaker": episode.speaker.id,
        "thread": episode.thread,
        "said_at": episode.said_at,
        "recorded_at": now,
        "learning": learning,
        "body": body_of(episode),
    }


def body_of(episode: Episode) -> str:
    return EPISODE.dump_json(episode, exclude_defaults=True).decode()


def read_episodes(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> list[Episode]:
    bodies = connection.scalars(sa.select(episodes.c.body).where(condition, episodes.c.body.is_not(None)))
    return [EPISODE.validate_json(body) for body in bodies]


def note_uses(connection: sa.Connection, episode_id: str, sources: Iterable[str]) -> None:
    if rows := [{"episode": episode_id, "source": source} for source in set(sources)]:
        connection.execute(uses.insert(), rows)


def next_change(connection: sa.Connection, count: int = 1) -> int:
    """The first of `count` new numbers."""
    result = connection.execute(_ADVANCE, {"count": count})
    return int(result.scalar_one()) - count + 1


def touch(connection: sa.Connection, episode_id: str, **values: str) -> None:
    change = next_change(connection)
    connection.execute(episodes.update().where(episodes.c.id == episode_id).values(change=change, **values))


def read_claims(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> list[Claim]:
    return [CLAIM.validate_json(body) for body in connection.scalars(sa.select(claims.c.body).where(condition))]


def topic_of(kind: str, place: str, facet: str, owner: str) -> str | None:
    """A stored value. Claims that are matched by their words, promises aside, can meet only where it is equal."""
    if kind in (Kind.COMMITMENT, Kind.EVENT, Kind.FINDING):
        return None
    return digest(kind, place, plain(facet)) if kind in SHARED else digest(kind, owner)


def put_claims(connection: sa.Connection, made: Sequence[Claim]) -> None:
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
            "other": claim.other,
            "topic": None if claim.linked else topic_of(claim.kind, claim.place, claim.facet, claim.owner.id),
            "task": claim.tasks[0] if claim.tasks else None,
            "said_at": claim.said_at,
            "waits": claim.waits,
            "body": CLAIM.dump_json(claim, exclude_defaults=True).decode(),
        }
        for claim in made
    ]
    connection.execute(claims.delete().where(claims.c.id.in_([claim.id for claim in made])))
    connection.execute(claims.insert(), rows)
    if keys := [{"claim": claim.id, "key": key} for claim in made for key in ties_of(claim)]:
        connection.execute(ties.insert(), keys)
