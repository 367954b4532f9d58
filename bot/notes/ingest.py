"""One note's way into memory. Nothing is kept without a yes: of a rejected candidate, only the verdict stays."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Protocol

from pydantic import BaseModel

from bot.notes.candidates import Candidate, reading_of
from bot.notes.note import Note
from bot.notes.reading import TICK, Proposed, Skipped, note_episode, proposed
from bot.places import user_place
from bot.services import Services
from bot.store.options import Options
from memory.domain.audience import Viewer
from memory.domain.claims import Act, Claim, Kind, Reading, day_start
from memory.domain.episodes import Episode, Person, digest
from memory.domain.facts import Fact
from memory.domain.fold import PERSONAL, SHARED
from memory.domain.words import keywords
from memory.learn.redact import redact
from memory.ports import Model
from memory.recall.view import View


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
    _facets: set[tuple[_Topic, str]] | None = field(default=None, init=False)
    """Of all the author's claims. A candidate that is not among them has no rival to look for."""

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
        for candidate in candidates:
            await self._offer_candidate(candidate, opened)
        await self._progress.set(self._key(note), lines=note.lines.keys())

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

    async def _kept(self, note: Note) -> list[Claim]:
        view = self._own
        claims = await view.claims(episodes=[episode.id for episode in await view.episodes(threads=[self._key(note)])])
        return [claim for claim in claims if not claim.withdrawal]

    async def _rival(self, reading: Reading, at: datetime) -> Fact | None:
        if self._facets is None:
            self._facets = {(_topic(claim), claim.facet) for claim in await self._own.claims(kinds=SHARED | PERSONAL)}
        known = reading.kind in SHARED | PERSONAL and (_topic(reading), reading.facet) in self._facets
        facts = await self._own.facts([reading.kind], true_at=at) if known else ()
        others = (fact for fact in facts if fact.first.facet == reading.facet and fact.text != reading.text)
        return next((fact for fact in others if _topic(fact.first) == _topic(reading)), None)

    async def _open(self, note: Note) -> _Opened:
        """First offers to withdraw what is no longer in the note."""
        read = (await self._progress.get(self._key(note))).lines
        for claim in await self._kept(note) if read - note.lines.keys() else ():
            if claim.excerpt not in note.flat and await self.reviewer.withdraws(claim, note):
                self.counts["withdrawn"] += await self.services.memory.review(claim, "undone", self.author.id)
                gone = (await self._progress.get(self._key(note))).gone
                await self._progress.set(self._key(note), gone=gone | {claim.episode})
        return _Opened(note, await self._progress.get(self._key(note)), set(map(_topic, await self._kept(note))))

    async def _offer_candidate(self, candidate: Candidate, opened: _Opened) -> None:
        try:
            reading = reading_of(candidate, opened.note, self.author)
        except ValueError as error:
            return self.skip(f"{opened.note.path}: “{redact(candidate.excerpt)[:60]}”: {error}")
        if episode := await self._episode(reading, reading.subject.casefold(), opened):
            if not reading.facet and _topic(reading) in opened.topics:
                reading = replace(reading, facet=episode.id)  # two points of one note on one subject both hold
            if kept := await self._judge(reading, await self._rival(reading, episode.said_at), episode):
                await self.services.memory.record(episode, [kept])
                opened.topics.add(_topic(kept))
                if self._facets is not None:
                    self._facets.add((_topic(kept), kept.facet))
        return None

    async def _offer_read(self, found: Proposed, opened: _Opened) -> None:
        reading, target = found.reading, found.continues
        if target and reading.act is Act.REPEAT and any(claim.excerpt == reading.excerpt for claim in target.claims):
            self.counts["known"] += 1
        elif episode := await self._episode(reading, str(found.number), opened):
            if target:  # of two things from one day, the one that continues the other comes second
                episode = replace(episode, said_at=max(episode.said_at, target.claims[-1].said_at + TICK))
            if kept := await self._judge(reading, found.rival, episode):
                await found.keep(episode, kept, both=bool(kept.facet))

    async def _episode(self, reading: Reading, name: str, opened: _Opened) -> Episode | None:
        """None for what was offered before. `name` tells apart the candidates of one kind and excerpt."""
        note, author = opened.note, self.author
        # The path is no part of the id, so a note that was moved or copied adds nothing.
        key = digest(
            "note", author.id, str(note.dated and note.day), reading.kind, reading.facet, name, reading.excerpt
        )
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

    async def _judge(self, reading: Reading, rival: Fact | None, episode: Episode) -> Reading | None:
        memory, kept = self.services.memory, await self.reviewer.judge(reading, rival)
        if kept is None:
            await memory.forget([episode.id])
        verdict = "rejected" if kept is None else "accepted" if kept.text == reading.text else "replaced"
        await memory.journal.log_verdict(episode.id, reading.kind, self.author.id, verdict, self.services.clock())
        self.counts["rejected" if kept is None else "kept"] += 1
        return kept and replace(kept, text=redact(kept.text))


def _topic(reading: Claim | Reading) -> _Topic:
    return reading.kind, keywords(reading.subject)
