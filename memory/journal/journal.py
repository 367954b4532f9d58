"""Writes to the journal, and the bookkeeping reads that return ids but no words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Literal

import sqlalchemy as sa

from memory.domain.claims import Claim
from memory.domain.episodes import Episode, Role
from memory.domain.tasks import Task
from memory.journal.database import Database, atomic
from memory.journal.erasure import acts_on, erase, recall_copies, without_excised
from memory.journal.rows import body_of, next_change, note_uses, put_claims, read_claims, read_episodes, touch
from memory.journal.tables import EPISODE, TASK, claims, episodes, head, tasks, verdicts

MIGRATIONS = Path(__file__).parent / "migrations" / "versions"
Verdict = Literal["accepted", "rejected", "undone", "replaced"]
_STORED = episodes.select().where(episodes.c.id == sa.bindparam("id"))


class Learning(StrEnum):
    PENDING = "pending"
    IMPORTED = "imported"
    """History. The server leaves it alone: it is read only when someone has agreed to the cost."""
    PROVISIONAL = "provisional"
    """Read by the rules, until a model can read it."""
    DONE = "done"


@dataclass(frozen=True)
class Entry:
    """Where an episode lies. A tombstone has no place."""

    id: str
    change: int
    place: str | None
    learning: str | None
    recorded_at: datetime | None
    speaker: str | None


class Journal:
    def __init__(self, database: Database) -> None:
        self.database = database

    @atomic
    def record(
        self,
        connection: sa.Connection,
        episode: Episode,
        made: Sequence[Claim],
        now: datetime,
        unread: Learning = Learning.PENDING,
    ) -> bool:
        """False for what is stored already or was forgotten. A newer revision replaces the old words."""
        stored = connection.execute(_STORED, {"id": episode.id}).first()
        if stored:
            episode = without_excised(episode, stored.excised)
            old = stored.body and EPISODE.validate_json(stored.body)
            if not old or old.revision >= episode.revision or old.text == episode.text:
                return False
            erase(connection, [episode.id])
        row = row_of(episode, next_change(connection), now, unread)
        row["excised"] = stored.excised if stored else None
        connection.execute(episodes.insert(), row)
        put_claims(connection, made)
        note_uses(connection, episode.id, (*episode.uses, *(key for claim in made for key in claim.borrowed)))
        return True

    @atomic
    def settle(
        self, connection: sa.Connection, episode: Episode, made: Sequence[Claim], learning: Learning, now: datetime
    ) -> None:
        """Store a reading. It replaces an earlier one, except where a person has acted on that."""
        row = connection.execute(_STORED, {"id": episode.id}).one()
        stored = row.body and EPISODE.validate_json(row.body)
        if not stored or (stored.text, stored.place) != (episode.text, episode.place):
            return  # forgotten, edited or isolated while it was being read
        if row.learning in (Learning.DONE, learning):
            return
        earlier = read_claims(connection, claims.c.episode == episode.id)
        acted_on = _acted_on(connection, [claim.id for claim in earlier])
        settled = [claim for claim in earlier if claim.id in acted_on or claim.reader == "person"]
        fresh = [c for c in made if not any(c.excerpt in s.excerpt or s.excerpt in c.excerpt for s in settled)]
        replaced = [c for c in earlier if c not in settled and not c.withdrawal and learning is Learning.DONE]
        put_claims(connection, [*(replace(c, withdrawn_at=now, withdrawal="replaced") for c in replaced), *fresh])
        note_uses(connection, episode.id, (source for claim in fresh for source in claim.borrowed))
        body = body_of(episode)
        touch(connection, episode.id, learning=learning, role=episode.role, body=body)

    async def close_learning(self, episode_id: str) -> None:
        """Let the rules' reading stand: the model had its one call."""
        await self.database.write(episodes.update().where(episodes.c.id == episode_id).values(learning=Learning.DONE))

    @atomic
    def judge(
        self,
        connection: sa.Connection,
        claim_id: str,
        verdict: Verdict,
        person: str,
        now: datetime,
        instead: Claim | None,
    ) -> bool:
        """False if the claim is gone, or the verdict would change nothing."""
        found = read_claims(connection, claims.c.id == claim_id)
        if not found or found[0].withdrawal or (verdict == "accepted" and not found[0].waits):
            return False
        claim = found[0]
        judged = (
            replace(claim, kept_at=now)
            if verdict == "accepted"
            else replace(claim, withdrawn_at=now, withdrawal=verdict)
        )
        put_claims(connection, [judged, *([instead] if instead else [])])
        entry = {"claim": claim.id, "kind": claim.kind, "person": person, "verdict": verdict, "at": now}
        connection.execute(verdicts.insert(), entry)
        touch(connection, claim.episode)
        return True

    @atomic
    def relocate(self, connection: sa.Connection, episode_ids: Collection[str], place: str) -> None:
        """Move episodes to a narrower place. What stays outside it gives up the words that it took from them."""
        episode_ids = {*episode_ids, *acts_on(connection, episode_ids)}
        for episode in read_episodes(connection, episodes.c.id.in_(episode_ids)):
            moved = read_claims(connection, claims.c.episode == episode.id)
            put_claims(connection, [replace(claim, place=place) for claim in moved])
            touch(connection, episode.id, place=place, body=body_of(replace(episode, place=place)))
        inside = connection.scalars(sa.select(episodes.c.id).where(episodes.c.place == place))
        recall_copies(connection, episode_ids, set(inside))

    @atomic
    def recall_copies(self, connection: sa.Connection, episode_id: str) -> bool:
        """Erase the words that others took from this message. False if there were none."""
        return recall_copies(connection, [episode_id])

    async def log_verdict(self, key: str, kind: str, person: str, verdict: str, now: datetime) -> None:
        """For a candidate that was judged before it was stored."""
        await self.database.write(
            verdicts.insert().values(claim=key, kind=kind, person=person, verdict=verdict, at=now)
        )

    async def verdict_counts(self, person: str) -> dict[tuple[str, str], int]:
        """By kind and verdict."""
        keys = verdicts.c["kind", "verdict"]
        rows = await self.database.rows(
            sa.select(*keys, sa.func.count()).where(verdicts.c.person == person).group_by(*keys)
        )
        return {(kind, verdict): count for kind, verdict, count in rows}

    @atomic
    def put_task(self, connection: sa.Connection, task: Task) -> None:
        row = {
            "ref": task.ref,
            "place": task.place,
            "state": task.state,
            "body": TASK.dump_json(task).decode(),
        }
        connection.execute(tasks.delete().where(tasks.c.ref == task.ref))
        connection.execute(tasks.insert(), row)

    @atomic
    def touch(self, connection: sa.Connection, episode_id: str) -> None:
        touch(connection, episode_id)

    async def head(self) -> tuple[str, int]:
        """This journal's identity, and the number of its latest change."""
        journal, change = (await self.database.rows(head.select()))[0]
        return journal, change

    async def entry(self, episode_id: str) -> Entry | None:
        return next(iter(await self.entries([episode_id])), None)

    async def entries(self, episode_ids: Collection[str]) -> list[Entry]:
        return await self._entries(episodes.c.id.in_(episode_ids), None)

    async def changes(self, after: int, limit: int) -> list[Entry]:
        return await self._entries(episodes.c.change > after, limit)

    async def unlearned(self, learning: Learning, since: datetime | None, limit: int) -> list[Entry]:
        recent = episodes.c.said_at >= since if since else sa.true()
        return await self._entries((episodes.c.learning == learning) & recent, limit)

    async def count(self, learning: Learning) -> int:
        return int((await self.database.values(sa.select(sa.func.count()).where(episodes.c.learning == learning)))[0])

    async def said_before(self, place: str, moment: datetime, limit: int) -> list[Entry]:
        return await self._entries((episodes.c.place == place) & (episodes.c.said_at < moment), limit)

    async def places(self) -> set[str]:
        """Every place that holds something. One index seek each, however many episodes there are."""
        first = sa.select(sa.func.min(episodes.c.place).label("place")).cte(recursive=True)
        following = sa.select(sa.func.min(episodes.c.place)).where(episodes.c.place > first.c.place).scalar_subquery()
        every = first.union_all(sa.select(following).where(first.c.place.is_not(None)))
        return set(await self.database.values(sa.select(every.c.place))) - {None}

    async def _entries(self, condition: sa.ColumnElement[bool], limit: int | None) -> list[Entry]:
        columns = episodes.c["id", "change", "place", "learning", "recorded_at", "speaker"]
        query = sa.select(*columns).where(condition).order_by(episodes.c.change).limit(limit)
        return [Entry(*row) for row in await self.database.rows(query)]


def _acted_on(connection: sa.Connection, ids: list[str]) -> set[str]:
    judged = connection.scalars(sa.select(verdicts.c.claim).where(verdicts.c.claim.in_(ids)))
    continued = read_claims(connection, claims.c.about.in_(ids))
    return {*judged, *(claim.about for claim in continued if claim.about and claim.reader == "person")}


def row_of(episode: Episode, change: int, now: datetime, unread: Learning) -> dict[str, object]:
    """`unread` is the state in which a statement starts. Nothing else has anything to learn."""
    return {
        "id": episode.id,
        "change": change,
        "place": episode.place,
        "role": episode.role,
        "speaker": episode.speaker.id,
        "thread": episode.thread,
        "said_at": episode.said_at,
        "recorded_at": now,
        "learning": unread if episode.role is Role.STATEMENT else Learning.DONE,
        "body": body_of(episode),
    }
