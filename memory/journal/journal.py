"""Writes to the journal, and the bookkeeping reads that return ids but no words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Literal

import sqlalchemy as sa

from memory.domain.claims import Claim
from memory.domain.episodes import Episode, Role
from memory.domain.tasks import Task
from memory.journal.edits import (
    carried,
    carry_reactions,
    pin_followers,
    reread_answers,
    reread_dependents,
    still_masked,
)
from memory.journal.erasure import acts_on, bypass, erase, erase_forwards, recall_copies, without_excised
from memory.journal.rows import (
    Learning,
    body_of,
    insert_episode,
    insert_task,
    put_claims,
    read_claims,
    read_episodes,
    tied_to,
    touch,
)
from memory.journal.tables import EPISODE, PART, claims, episodes, head, tasks, verdicts
from memory.sql.database import Database, atomic

MIGRATIONS = Path(__file__).parent / "migrations" / "versions"
LATE = timedelta(seconds=5)
Verdict = Literal["accepted", "rejected", "undone", "replaced"]
_HEAD, _STORED = head.select(), episodes.select().where(episodes.c.id == sa.bindparam("id"))
_ENTRIES = sa.select(*episodes.c["id", "change", "place", "learning", "recorded_at", "speaker"]).order_by(
    episodes.c.change
)
_NAMED = _ENTRIES.where(episodes.c.id.in_(sa.bindparam("ids", expanding=True)))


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

    def record_in(
        self,
        connection: sa.Connection,
        episode: Episode,
        made: Sequence[Claim],
        now: datetime,
        learning: Learning,
    ) -> bool:
        """False for what is stored already or was forgotten. A newer revision replaces the old words."""
        stored = connection.execute(_STORED, {"id": episode.id}).first()
        wholes = (connection.execute(_STORED, {"id": key}).first() for key in (episode.part_of, episode.copy_of) if key)
        if any(whole and not whole.body for whole in wholes):
            return False
        unread = Learning.IMPORTED if learning is Learning.IMPORTED else Learning.PENDING
        if stored:
            old = stored.body and EPISODE.validate_json(stored.body)
            if not old or old.revision >= episode.revision:
                return False
            episode = without_excised(episode, stored.excised, old.text)
            episode = replace(episode, text=still_masked(old, episode.text), secrets=old.secrets)
            if old.text == episode.text:
                return False
            if old.role is Role.STATEMENT:
                pin_followers(connection, read_claims(connection, claims.c.episode == episode.id))
                made = [*carried(read_claims(connection, claims.c.episode == episode.id), old.text, episode.text, now)]
            carry_reactions(connection, old, episode)
            reread_dependents(connection, episode.id, unread)
            erase_forwards(connection, [episode.id])
            erase(connection, [episode.id])
        insert_episode(connection, episode, made, now, learning, stored.excised if stored else None)
        if episode.role is Role.STATEMENT and now - episode.said_at > LATE:
            reread_answers(connection, episode, unread)
        return True

    record = atomic(record_in)

    @atomic
    def rewrite(self, connection: sa.Connection, old: Episode, new: Episode) -> bool:
        """For a change of state that erases no words. False unless it is still stored as `old`."""
        if unchanged := read_episodes(connection, episodes.c.id == old.id) == [old]:
            touch(connection, old.id, body=body_of(new))
        return unchanged

    @atomic
    def add_claims(self, connection: sa.Connection, old: Episode, new: Episode, made: Sequence[Claim]) -> None:
        """Unless it is no longer stored as `old`."""
        if read_episodes(connection, episodes.c.id == old.id) == [old]:
            put_claims(connection, made)
            touch(connection, old.id, place=new.place, thread=new.thread, body=body_of(new))

    async def lost_words(self, episode_ids: Collection[str]) -> bool:
        """Whether one of them has been forgotten, in whole or in part."""
        cut = episodes.c.body.is_(None) | episodes.c.excised.is_not(None)
        return bool(await self.database.values(sa.select(episodes.c.id).where(episodes.c.id.in_(episode_ids), cut)))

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
        effects = [
            c
            for c in read_claims(connection, claims.c.episode == claim.episode)
            if c.cause in (claim.id, *claim.replaces)
        ]

        def judged(one: Claim) -> Claim:
            if verdict == "accepted" or (instead and one is not claim):
                left = tuple(other for other in one.reviewers if other != person)
                return replace(one, reviewers=left, kept_at=None if left else one.kept_at or now)
            return replace(one, withdrawn_at=now, withdrawal=verdict)

        put_claims(connection, [*map(judged, (claim, *effects)), *([instead] if instead else [])])
        bypass(connection, [claim] if verdict in ("undone", "rejected") else [])
        entry = {"claim": claim.id, "kind": claim.kind, "person": person, "verdict": verdict, "at": now}
        connection.execute(verdicts.insert(), entry)
        touch(connection, claim.episode)
        return True

    @atomic
    def relocate(self, connection: sa.Connection, episode_ids: Collection[str], place: str) -> None:
        """Move episodes to a narrower place. What stays outside it gives up the words that it took from them."""
        erase_forwards(connection, episode_ids)
        episode_ids = {*episode_ids, *connection.scalars(tied_to(episode_ids, PART))}
        episode_ids = {*episode_ids, *acts_on(connection, episode_ids)}
        for episode in read_episodes(connection, episodes.c.id.in_(episode_ids)):
            moved = read_claims(connection, claims.c.episode == episode.id)
            put_claims(connection, [replace(claim, place=place) for claim in moved])
            touch(connection, episode.id, place=place, body=body_of(replace(episode, place=place)))
        inside = connection.scalars(sa.select(episodes.c.id).where(episodes.c.place == place))
        recall_copies(connection, episode_ids, set(inside))

    @atomic
    def edited_elsewhere(self, connection: sa.Connection, episode_id: str) -> bool:
        """Erase the words that others took from a message that is not stored. False if there were none."""
        reread_dependents(connection, episode_id, Learning.PENDING)
        return erase_forwards(connection, [episode_id]) | recall_copies(connection, [episode_id])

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
    def put_task(self, connection: sa.Connection, task: Task, *, only_if_named: bool = False) -> None:
        """With `only_if_named`, a task that no claim names is removed."""
        connection.execute(tasks.delete().where(tasks.c.ref == task.ref))
        if not only_if_named or connection.scalar(sa.select(sa.exists().where(claims.c.task == task.ref))):
            insert_task(connection, task)

    @atomic
    def touch(self, connection: sa.Connection, episode_id: str) -> None:
        touch(connection, episode_id)

    async def head(self) -> tuple[str, int]:
        """This journal's identity, and the number of its latest change."""
        journal, change = (await self.database.rows(_HEAD))[0]
        return journal, change

    async def entry(self, episode_id: str) -> Entry | None:
        return next(iter(await self.entries([episode_id])), None)

    async def entries(self, episode_ids: Collection[str]) -> list[Entry]:
        return await self._entries(_NAMED, ids=list(episode_ids))

    async def changes(self, after: int, limit: int) -> list[Entry]:
        return await self._entries(_ENTRIES.where(episodes.c.change > after).limit(limit))

    async def said_before(self, place: str, moment: datetime, limit: int) -> list[Entry]:
        return await self._entries(_ENTRIES.where(episodes.c.place == place, episodes.c.said_at < moment).limit(limit))

    async def places(self) -> set[str]:
        """Every place that holds something."""
        return await self._distinct(episodes.c.place) | await self._distinct(tasks.c.place)

    async def speakers(self) -> list[str]:
        return sorted(await self._distinct(episodes.c.speaker))

    async def _distinct(self, column: sa.Column[str]) -> set[str]:
        return set(await self.database.values(_values_of(column))) - {None}

    async def _entries(self, query: sa.Executable, **parameters: object) -> list[Entry]:
        return [Entry(*row) for row in await self.database.rows(query, **parameters)]


@cache
def _values_of(column: sa.Column[str]) -> sa.Executable:
    """One index seek for each value, however many episodes there are."""
    first = sa.select(sa.func.min(column).label("value")).cte(recursive=True)
    following = sa.select(sa.func.min(column)).where(column > first.c.value).scalar_subquery()
    every = first.union_all(sa.select(following).where(first.c.value.is_not(None)))
    return sa.select(every.c.value)
