"""One note's way into memory. Nothing is kept without a yes: of a rejected candidate, only the verdict stays."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Container, Coroutine, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any, Protocol

from pydantic import BaseModel

from bot.core.places import user_place
from bot.core.store.options import Options
from bot.services import Services
from bot.transfer.notes.candidates import Candidate, reading_of
from bot.transfer.notes.note import Note
from bot.transfer.notes.proposals import TICK, Proposed, Skipped, note_episode, proposed
from bot.transfer.notes.rivals import Rivals
from bot.transfer.notes.task_lists import Item, without_box
from memory.domain.audience import Viewer
from memory.domain.claims import Act, Claim, Kind, Reading, day_end, day_start
from memory.domain.episodes import Episode, Person, digest
from memory.domain.facts import Fact
from memory.domain.words import keywords
from memory.learn.people import public_holidays
from memory.ports import Model
from memory.recall.view import View
from memory.redact import redact


class Reviewer(Protocol):
    async def judge(self, reading: Reading, rival: Fact | None) -> Reading | None:
        """What to keep, or None to reject it. It ends `rival`, unless it is given a facet of its own."""

    async def withdraws(self, claim: Claim, note: Note) -> bool:
        """Whether to take back what is no longer in the note."""

    def skipped(self, cause: str) -> None: ...


class Progress(BaseModel, frozen=True):
    lines: frozenset[str] = frozenset()
    gone: frozenset[str] = frozenset()
    """The episodes that were withdrawn with their line. If it comes back, it is offered as a new one."""
    identity: str = ""
    """What tells an undated note from the others, as the date does for a dated one. Release 0.1 gave it none."""


_Topic = tuple[Kind, frozenset[str]]


@dataclass(frozen=True)
class _Opened:
    """A note, with what is known of it. This is read once, since a note can have thousands of candidates."""

    note: Note
    progress: Progress
    topics: set[_Topic]


@dataclass
class Ingest:
    services: Services
    author: Person
    reviewer: Reviewer
    counts: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._rivals = Rivals(self._own)

    async def from_model(self, note: Note, model: Model) -> None:
        """Through the same reader as talk. A line that it could not read is offered again next time."""
        opened = await self._open(note)
        read, unread = opened.progress.lines, set[str]()
        new = [line for key, line in note.lines.items() if key not in read]
        old = " ".join(line for key, line in note.lines.items() if key in read)
        async for found in proposed(self.services, model, note, read, self.author):
            if isinstance(found, Skipped):
                self.skip(f"{note.path}: {found.cause}")
                unread |= found.lines
            elif found.reading.excerpt not in old or any(found.reading.excerpt in line for line in new):
                await self._offer_read(found, opened)
        await self._progress.set(self._key(note), lines=note.lines.keys() - unread)

    async def from_file(self, note: Note, candidates: Iterable[Candidate]) -> None:
        opened = await self._open(note)
        holidays = public_holidays((await self.services.people.get(self.author.id)).country)
        for candidate in candidates:
            await self._offer_candidate(candidate, opened, holidays)
        await self._progress.set(self._key(note), lines=note.lines.keys())

    async def from_task_list(self, note: Note, items: Sequence[Item]) -> None:
        """Only these lines count as read, so that a model can read the rest later."""
        zone, readings = self.author.zone, list[tuple[Item, Reading]]()
        holidays = public_holidays((await self.services.people.get(self.author.id)).country)
        for item in items:
            proposal = item.proposal(day_start(note.day, zone), holidays)
            if reading := await self._checked(proposal, note, holidays):
                readings.append(
                    (item, replace(reading, when=reading.when if proposal.when and not item.ticked else None))
                )
        moved, history = await self._redated(note, readings)
        opened = await self._open(note, history)
        here, earlier = dict[str, Fact](), dict[tuple[str, str], Fact]()
        for fact in await self._own.facts([Kind.COMMITMENT]):
            if own := [claim.excerpt for claim in fact.claims if claim.thread == self._key(note)]:
                here |= dict.fromkeys(own, fact)
            elif fact.commitment and fact.commitment.is_open and fact.valid_from <= day_end(note.day, zone):
                earlier[fact.owner.id, fact.text.casefold()] = fact
        for item, reading in readings:
            if item.line in here and not item.ticked:
                self.counts["known"] += 1
                continue
            act = Act.REPORT if item.ticked else Act.MOVE if item.line in moved else Act.ASSERT
            same, older = (
                here.get(item.line) or moved.get(item.line),
                earlier.get((reading.owner.id, reading.text.casefold())),
            )
            await self._offer_item(replace(reading, act=act), opened, same, older)
        listed = {item.line for item in items}
        read = {key for key, line in note.lines.items() if without_box(line) in listed}
        await self._progress.set(self._key(note), lines=read | (opened.progress.lines & note.lines.keys()))

    def skip(self, cause: str) -> None:
        self.counts["skipped"] += 1
        self.reviewer.skipped(cause)

    @property
    def _progress(self) -> Options[Progress]:
        return Options(self.services.memory.journal.database, "note", Progress)

    @property
    def _own(self) -> View:
        return self.services.memory.view(Viewer.of(user_place(self.author.id)))

    def _key(self, note: Note) -> str:
        return digest(self.author.id, str(note.path.resolve()))

    async def kept(self, note: Note) -> list[Claim]:
        view = self._own
        claims = await view.claims(episodes=[episode.id for episode in await view.episodes(threads=[self._key(note)])])
        return [claim for claim in claims if not claim.withdrawal]

    async def _redated(self, note: Note, readings: Sequence[tuple[Item, Reading]]) -> tuple[dict[str, Fact], set[str]]:
        """The lines that only give a promise a new date, and the claims that hold a listed promise's earlier dates."""
        key, listed = self._key(note), {item.line for item, _ in readings}
        known = {claim.excerpt for claim in await self.kept(note)}
        new = {_task(reading): item.line for item, reading in readings if reading.when and item.line not in known}
        moved, history = dict[str, Fact](), set[str]()
        for fact in await self._own.facts([Kind.COMMITMENT]):
            said = [claim for claim in fact.claims if claim.thread == key and claim.act is not Act.REPORT]
            upto = max((number for number, claim in enumerate(said) if claim.excerpt in listed), default=None)
            if said and upto is None and (line := new.pop(_task(said[0]), None)):
                moved[line], upto = fact, len(said)
            history |= {claim.id for claim in said[: upto or 0]}
        return moved, history

    async def _open(self, note: Note, history: Container[str] = ()) -> _Opened:
        """First offers to withdraw what is no longer in the note, other than the claims of `history`."""
        progress, topics = await self._progress.get(self._key(note)), set[_Topic]()
        if not note.dated:
            await self._identify(note, progress)
        changed = not progress.lines or progress.lines - note.lines.keys()  # a first reading may have been stopped
        for claim in await self.kept(note):
            gone = changed and claim.excerpt not in note.flat and claim.id not in history
            if gone and await self.reviewer.withdraws(claim, note):
                await _whole(self._withdraw(claim, note))
            else:
                topics.add(_topic(claim))
        return _Opened(note, await self._progress.get(self._key(note)), topics)

    async def _identify(self, note: Note, progress: Progress) -> None:
        """It keeps its identity through an edit, by its path, and through a move, by its words and their day."""
        version = digest(self.author.id, note.flat, str(note.day))
        if not (progress.identity or progress.lines):
            await self._progress.set(self._key(note), identity=(await self._progress.get(version)).identity or version)
        elif progress.identity not in ("", version):
            await self._progress.set(version, identity=progress.identity)

    async def _withdraw(self, claim: Claim, note: Note) -> None:
        self.counts["withdrawn"] += await self.services.memory.review(claim, "undone", self.author.id)
        await self._progress.update(self._key(note), lambda old: {"gone": old.gone | {claim.episode}})
        self._rivals.remove(claim)

    async def _checked(self, candidate: Candidate, note: Note, holidays: Container[date]) -> Reading | None:
        try:
            return reading_of(candidate, note, self.author, holidays)
        except ValueError as error:
            self.skip(f"{note.path}: “{redact(candidate.excerpt)[:60]}”: {error}")
            await asyncio.sleep(0)  # a signal is heard only at a wait
            return None

    async def _offer_item(self, reading: Reading, opened: _Opened, here: Fact | None, earlier: Fact | None) -> None:
        """It continues its own line's promise, or an earlier note's very same one. Like words join nothing."""
        target = here or earlier
        owner = target.owner if target else reading.owner
        reading = replace(reading, owner=owner, linked=True, about=target.id if target else None)
        if episode := await self._episode(reading, reading.subject.casefold(), opened):
            if target:  # a tick or a new date since the last reading is today's news
                after = self.services.clock() if here else target.claims[-1].said_at + TICK
                episode = replace(episode, said_at=max(episode.said_at, after))
            await self._judge(reading, None, episode, partial(self._keep, episode, opened))

    async def _offer_candidate(self, candidate: Candidate, opened: _Opened, holidays: Container[date]) -> None:
        reading = await self._checked(candidate, opened.note, holidays)
        if reading and (episode := await self._episode(reading, reading.subject.casefold(), opened)):
            if not reading.facet and _topic(reading) in opened.topics:
                reading = replace(reading, facet=episode.id)  # two points of one note on one subject both hold
            rival = await self._rivals.of(reading, episode.said_at)
            await self._judge(reading, rival, episode, partial(self._keep, episode, opened))

    async def _keep(self, episode: Episode, opened: _Opened, kept: Reading) -> None:
        await self.services.memory.record(episode, [kept])
        opened.topics.add(_topic(kept))
        self._rivals.add(Claim.of(kept, episode, 0, "model", self.services.clock()))

    async def _offer_read(self, found: Proposed, opened: _Opened) -> None:
        reading, target = found.reading, found.continues
        if target and reading.act is Act.REPEAT and any(claim.excerpt == reading.excerpt for claim in target.claims):
            self.counts["known"] += 1
        elif episode := await self._episode(reading, str(found.number), opened):
            if target:  # of two things from one day, the one that continues the other comes second
                episode = replace(episode, said_at=max(episode.said_at, target.claims[-1].said_at + TICK))
            await self._judge(reading, found.rival, episode, partial(found.keep, episode))

    async def _episode(self, reading: Reading, name: str, opened: _Opened) -> Episode | None:
        """None for what was offered before. `name` tells apart the candidates of one kind and excerpt."""
        note, author = opened.note, self.author
        # The path is no part of the id, so a note that was moved or copied adds nothing.
        which = str(note.day) if note.dated else opened.progress.identity or "False"
        key = digest("note", author.id, which, reading.kind, reading.facet, name, reading.excerpt)
        while key in opened.progress.gone:
            key = digest(key)
        if await self.services.memory.journal.entry(key):
            self.counts["known"] += 1
            return None
        said_at = day_start(note.day, author.zone) + TICK * max(0, note.flat.find(reading.excerpt))
        return replace(
            note_episode(key, reading.excerpt, author, min(said_at, self.services.clock())),
            source=note.path.resolve().as_uri(),
            thread=self._key(note),
        )

    async def _judge(
        self, reading: Reading, rival: Fact | None, episode: Episode, keep: Callable[[Reading], Awaitable[None]]
    ) -> None:
        memory, kept = self.services.memory, await self.reviewer.judge(reading, rival)
        same = kept and (kept.text, kept.when, kept.owner) == (reading.text, reading.when, reading.owner)
        verdict = "rejected" if kept is None else "accepted" if same else "replaced"

        async def store() -> None:
            await (keep(replace(kept, text=redact(kept.text))) if kept else memory.forget([episode.id]))
            await memory.journal.log_verdict(episode.id, reading.kind, self.author.id, verdict, self.services.clock())
            self.counts["kept" if kept else "rejected"] += 1

        await _whole(store())


async def _whole(writes: Coroutine[Any, Any, None]) -> None:
    """A signal waits for these few writes, so that none of them is left without the others."""
    task = asyncio.create_task(writes)
    try:
        await asyncio.shield(task)
    finally:
        await task


def _task(reading: Claim | Reading) -> tuple[str, str]:
    return reading.owner.id, reading.subject.casefold()


def _topic(reading: Claim | Reading) -> _Topic:
    return reading.kind, keywords(reading.subject)
