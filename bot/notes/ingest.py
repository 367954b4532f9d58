"""One note's way into memory. Nothing is kept without a yes: of a rejected candidate, only the verdict stays."""

from collections import Counter
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Protocol

from pydantic import BaseModel

from bot.notes.candidates import Candidate, reading_of
from bot.notes.note import Note
from bot.places import user_place
from bot.services import Services
from bot.store.options import Options
from memory.domain.audience import Viewer
from memory.domain.claims import Claim, Reading, day_start
from memory.domain.episodes import Episode, Person, Role, digest, scope
from memory.domain.words import keywords
from memory.learn.redact import redact
from memory.ports import Model
from prompts.notes import proposals


class Reviewer(Protocol):
    async def judge(self, reading: Reading, note: Note) -> str | None:
        """The text to keep, or None to reject it."""

    async def withdraws(self, claim: Claim, note: Note) -> bool:
        """Whether to take back what is no longer in the note."""

    def skipped(self, cause: str) -> None: ...


class Progress(BaseModel, frozen=True):
    lines: frozenset[str] = frozenset()


@dataclass
class Ingest:
    services: Services
    author: Person
    reviewer: Reviewer
    counts: Counter[str] = field(default_factory=Counter)

    async def from_model(self, note: Note, model: Model) -> None:
        read = (await self._progress.get(self._key(note))).lines
        new = [line for key, line in note.lines.items() if key not in read]
        old = " ".join(line for key, line in note.lines.items() if key in read)

        async def proposed() -> AsyncIterator[Candidate]:
            for part in note.unread_parts(read):
                output = await model.ask(proposals([{"name": note.path.name, "date": str(note.day), "text": part}]))
                candidates: list[Candidate] = [*output.candidates, *output.relations]
                for candidate in candidates:
                    if (
                        not candidate.excerpt
                        or candidate.excerpt not in old
                        or any(candidate.excerpt in line for line in new)
                    ):
                        yield candidate

        await self._withdraw_what_is_gone(note, read)
        async for candidate in proposed():
            await self._offer(candidate, note)
        await self._progress.set(self._key(note), lines=note.lines.keys())

    async def from_file(self, note: Note, candidates: Iterable[Candidate]) -> None:
        await self._withdraw_what_is_gone(note, (await self._progress.get(self._key(note))).lines)
        for candidate in candidates:
            await self._offer(candidate, note)
        await self._progress.set(self._key(note), lines=note.lines.keys())

    def skip(self, cause: str) -> None:
        self.counts["skipped"] += 1
        self.reviewer.skipped(cause)

    @property
    def _progress(self) -> Options[Progress]:
        return Options(self.services.memory.journal.database, "note", Progress)

    def _key(self, note: Note) -> str:
        return digest(self.author.id, str(note.path.resolve()))

    async def _kept(self, note: Note) -> list[Claim]:
        view = self.services.memory.view(Viewer.of(user_place(self.author.id)))
        claims = await view.claims(episodes=[episode.id for episode in await view.episodes(threads=[self._key(note)])])
        return [claim for claim in claims if not claim.withdrawal]

    async def _withdraw_what_is_gone(self, note: Note, read: frozenset[str]) -> None:
        for claim in await self._kept(note) if read - note.lines.keys() else ():
            if claim.excerpt not in note.flat and await self.reviewer.withdraws(claim, note):
                self.counts["withdrawn"] += await self.services.memory.review(claim, "undone", self.author.id)

    async def _offer(self, candidate: Candidate, note: Note) -> None:
        memory, now = self.services.memory, self.services.clock()
        try:
            reading = reading_of(candidate, note, self.author)
        except ValueError as error:
            return self.skip(f"{note.path}: “{redact(candidate.excerpt)[:60]}”: {error}")
        # The path is no part of the id, so a note that was moved or copied adds nothing.
        key = digest(
            "note",
            self.author.id,
            str(note.dated and note.day),
            reading.kind,
            reading.facet,
            reading.subject.casefold(),
            reading.excerpt,
        )
        if await memory.journal.entry(key):
            self.counts["known"] += 1
            return None
        text = await self.reviewer.judge(reading, note)
        if text is None:
            await memory.forget([key])
        else:
            siblings = (claim for claim in await self._kept(note) if claim.kind is reading.kind)
            if not reading.facet and any(keywords(claim.subject) == keywords(reading.subject) for claim in siblings):
                reading = replace(reading, facet=key)  # two points of one note on one subject both hold
            said_at = day_start(note.day, self.author.zone) + timedelta(microseconds=note.flat.index(reading.excerpt))
            episode = Episode(
                id=key,
                role=Role.NOTE,
                place=user_place(self.author.id),
                scope=scope("user", self.author.id),
                speaker=self.author,
                said_at=min(said_at, now),
                text=reading.excerpt,
                source=note.path.resolve().as_uri(),
                thread=self._key(note),
            )
            await memory.record(episode, [replace(reading, text=redact(text))])
        verdict = "rejected" if text is None else "accepted" if text == reading.text else "replaced"
        await memory.journal.log_verdict(key, reading.kind, self.author.id, verdict, now)
        self.counts["rejected" if text is None else "kept"] += 1
        return None
