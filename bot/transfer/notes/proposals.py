"""A note's paragraphs go to the reader as a stretch of its author's. What comes back waits for their verdict."""

from collections import Counter
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from bot.core.places import user_place
from bot.intake.stretches import reading_context
from bot.services import Services
from bot.transfer.notes.dates import without_guessed_dates
from bot.transfer.notes.note import Note, squeeze
from memory.domain.claims import Act, Claim, Reading, day_end
from memory.domain.episodes import Episode, Person, Role, digest, scope
from memory.domain.facts import Fact
from memory.domain.words import MASK
from memory.journal.readings import Result, count_refusals
from memory.learn.reader import Failed, Reader
from memory.memory import Memory
from memory.ports import Model
from memory.recall.view import View

TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Skipped:
    cause: str
    lines: frozenset[str] = frozenset()
    """Those that were not read."""


def note_episode(key: str, text: str, author: Person, said_at: datetime) -> Episode:
    place, about = user_place(author.id), scope("user", author.id)
    return Episode(id=key, role=Role.NOTE, place=place, scope=about, speaker=author, said_at=said_at, text=text)


@dataclass(frozen=True)
class _Batch:
    """One reading. Each claim that is kept gets an episode and an id of its own, and the others must follow it."""

    memory: Memory
    view: View
    result: Result
    stored: dict[str | None, Claim]

    def id_of(self, claim_id: str | None) -> str | None:
        if claim_id in self.stored:
            return self.stored[claim_id].id
        return None if any(claim.id == claim_id for claim in self.result.claims) else claim_id

    async def fact(self, claim_id: str | None) -> Fact | None:
        return await self.view.fact(key) if (key := self.id_of(claim_id)) else None


@dataclass(frozen=True)
class Proposed:
    reading: Claim
    number: int
    """Among the claims of its kind and excerpt."""
    continues: Fact | None
    rival: Fact | None
    """A fact that it replaces or ends."""
    _ends: Sequence[Claim]
    _batch: _Batch

    async def keep(self, episode: Episode, kept: Reading) -> None:
        """With a facet, it leaves its rival standing."""
        batch, now, both = self._batch, self._batch.memory.clock(), bool(kept.facet)
        kept = replace(
            kept, facet="", about=None if both and not (self.continues and self.continues.commitment) else kept.about
        )
        batch.stored[self.reading.id] = claim = Claim.of(kept, episode, 0, "model", now)
        ends = [] if both else [replace(end, about=batch.id_of(end.about), other=claim.id) for end in self._ends]
        await batch.memory.record(episode, [kept, *(end for end in ends if end.about)])
        for record, link in batch.result.links:
            if link.about == self.reading.id:
                record = replace(record, id=digest(claim.id, record.id), uses=(episode.id, record.uses[-1]))
                await batch.memory.record(record, [replace(link, about=claim.id)])


async def proposed(
    services: Services, model: Model, note: Note, read: Collection[str], author: Person
) -> AsyncIterator[Proposed | Skipped]:
    """Each is to be judged before the next is asked for, which may continue it."""
    paragraphs = list(note.unread_paragraphs(read))
    end = day_end(note.day, author.zone)
    messages = [
        note_episode(digest("paragraph", text, str(number)), text, author, end - TICK * (len(paragraphs) - number))
        for number, text in enumerate(paragraphs)
    ]
    if not messages:
        return
    around = await reading_context(services, messages[0])
    async for result in Reader(services.memory, model, services.clock).read(messages, around):
        if isinstance(result, Failed):
            lines = frozenset(digest(squeeze(line)) for line in result.message.text.splitlines())
            yield Skipped(f"“{squeeze(result.message.text)[:60]}” could not be read ({result.reason})", lines)
            continue
        await services.memory.journal.database.transact(count_refusals, result.refusals, services.clock())
        for refusal in result.refusals:
            if refusal.part == "claim":
                yield Skipped(
                    f"a {refusal.kind or 'candidate'} that the model proposed failed a check ({refusal.reason})"
                )
        async for found in _proposals(_Batch(services.memory, around.view, result, {})):
            yield found if note.dated else replace(found, reading=without_guessed_dates(found.reading))


async def _proposals(batch: _Batch) -> AsyncIterator[Proposed]:
    result, numbers = batch.result, Counter[tuple[str, str]]()
    paragraphs, unwanted = {message.id for message in result.messages}, {message.id for message in result.off_record}

    def clean(words: str) -> str:
        for _, secret in result.secrets:
            words = words.replace(secret, MASK)
        return squeeze(words)

    claims = [claim.reworded(clean) for claim in result.claims if claim.episode not in unwanted]
    for claim in (claim for claim in claims if not claim.cause):
        numbers[claim.kind, claim.excerpt] += 1
        ends, continues = [end for end in claims if end.cause == claim.id], await batch.fact(claim.about)
        replaced = continues if continues and not continues.commitment and claim.act is not Act.REPEAT else None
        borrowed = tuple(key for key in claim.borrowed if key not in paragraphs)
        yield Proposed(
            replace(claim, about=continues.id if continues else None, borrowed=borrowed),
            numbers[claim.kind, claim.excerpt],
            continues,
            replaced or (await batch.fact(ends[0].about) if ends else None),
            ends,
            batch,
        )
