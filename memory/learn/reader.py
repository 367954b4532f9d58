"""The reader: one model call for a stretch of conversation, and smaller ones where that fails."""

from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from memory.domain.claims import Act, Claim, Kind, Reading
from memory.domain.episodes import Episode, Role, digest
from memory.domain.facts import Fact
from memory.domain.refusals import Reason, Refusal
from memory.domain.words import MASK, verbatim
from memory.journal.readings import Result, count_refusals
from memory.learn import linking
from memory.learn.checks import Claims
from memory.learn.people import People
from memory.learn.reader_input import ReaderInput, brief, earlier_talk
from memory.memory import Memory
from memory.ports import Clock, Model, ModelDownError, ModelOutputError
from memory.recall.view import View
from prompts import reader as prompt

MOST_MESSAGES, STRETCH_CHARACTERS = 80, 16_000
SHORTEST_SECRET = 4


@dataclass(frozen=True)
class ReadingContext:
    view: View
    """What the place where it was said may see."""
    people: People
    unstored: Sequence[Episode] = ()
    """Messages of its threads that were fetched for this reading alone."""


@dataclass(frozen=True)
class Failed:
    """A message that the model could not read even by itself."""

    message: Episode
    reason: Reason


class Reader:
    def __init__(self, memory: Memory, model: Model, clock: Clock) -> None:
        self._memory, self._model, self._clock = memory, model, clock

    async def read(self, messages: Sequence[Episode], around: ReadingContext) -> AsyncIterator[Result | Failed]:
        """Each result is to be stored before the next is asked for. Raises ModelDownError."""
        result: Result | Failed
        done, size = 0, MOST_MESSAGES
        while rest := messages[done : done + size]:
            fit = sum(total <= STRETCH_CHARACTERS for total in accumulate(len(message.text) for message in rest))
            stretch = rest[: max(fit, 1)]
            try:
                result = await self._read(stretch, around)
            except (ModelDownError, ModelOutputError) as error:
                if (reason := error.reason) is None:
                    raise
                refusal = Refusal(stretch[0].id, reason, "stretch" if len(stretch) > 1 else "message")
                await self._memory.journal.database.transact(count_refusals, [refusal], self._clock())
                if len(stretch) > 1:
                    size = max(1, len(stretch) // 4)
                    continue
                if reason is Reason.TIMED_OUT:
                    raise  # it is not the message's fault
                result = Failed(stretch[0], reason)
            yield result
            done, size = done + len(stretch), min(size * 2, MOST_MESSAGES)

    async def link(self, loose: Sequence[Claim], promises: Sequence[Fact], people: People) -> Result:
        """For claims that were read without sight of these promises."""
        reader_input = ReaderInput(
            (), known=promises, later=loose, people=People((), {}).with_others(c.owner for c in loose)
        )
        output = await self._model.ask(prompt.reading(reader_input.data()))
        claims = Claims(reader_input, people, self._clock())
        return Result([], 0, links=list(_links(output, claims)), refusals=claims.refusals)

    async def _read(self, new: Sequence[Episode], around: ReadingContext) -> Result:
        (_, change), view = await self._memory.journal.head(), around.view
        earlier = [] if new[0].role is Role.NOTE else await earlier_talk(view, new, around.unstored)
        # What the model has refused by itself would spoil each stretch that shows it.
        tried = await self._memory.unread.refusals([message.id for message in earlier])
        spoilt = {
            one.episode for one in tried if one.part == "message" and one.reason in (Reason.REFUSED, Reason.REJECTED)
        }
        reader_input = await brief(view, new, [e for e in earlier if e.id not in spoilt], around.people, self._clock())
        output = await self._model.ask(prompt.reading(reader_input.data()))
        claims, labels = (
            Claims(reader_input, around.people, self._clock()),
            {e.id: k for k, e in reader_input.messages.items()},
        )
        order = {label: number for number, label in enumerate(reader_input.messages)}
        for proposal in sorted(output.claims, key=lambda one: order.get(one.message, 0) if one else 0):
            claims.add(proposal)
        return Result(
            [
                replace(
                    e,
                    asks=e.addressed and bool(e.text) and labels[e.id] in output.asks,
                    english=e.addressed and labels[e.id] in output.english,
                    standup=not e.via and labels[e.id] in output.standups,
                )
                for e in new
            ],
            change,
            claims.made,
            list(_links(output, claims)),
            secrets=list(_secrets(output, claims)),
            off_record=list(dict.fromkeys(_off_record(output, claims))),
            refusals=claims.refusals,
        )


def _links(output: prompt.Reading, claims: Claims) -> Iterator[tuple[Episode, Claim]]:
    """Each is a wordless record of its own, in the older fact's place, and is erased with either end."""
    reader_input = claims.reader_input
    for link in output.links:
        later, fact = reader_input.later_claims.get(link.later), claims.fact(link.to)
        reading = later and fact and fact.first.order < later.order and _link(later, fact, link.replaces)
        if not (later and fact and reading):
            for key in [later.episode] if later else [message.id for message in reader_input.new[:1]]:
                claims.refusals.append(Refusal(key, Reason.SHAPE if later and fact else Reason.UNKNOWN_ID, "links"))
            continue
        episode = Episode(
            id=digest("link", fact.id, later.id),
            role=Role.ACTION,
            place=later.place if reading.act is Act.DROP else fact.first.place,
            scope=fact.first.scope,
            speaker=later.speaker,
            said_at=later.said_at,
            uses=(fact.first.episode, later.episode),
        )
        yield episode, Claim.of(reading, episode, 0, "model", claims.now)


def _link(later: Claim, fact: Fact, replaces: bool) -> Reading | None:
    if later.kind is not Kind.COMMITMENT and not linking.may_end(fact, later.speaker):
        return None
    if later.kind is not fact.first.kind:
        return replace(linking.ending(fact, later, later.id, later.speaker), excerpt="") if replaces else None
    return Reading(
        kind=later.kind,
        act=Act.SUPERSEDE if replaces or later.act in (Act.MOVE, Act.CORRECT) else Act.MERGE,
        text="",
        excerpt="",
        owner=later.owner,
        counterpart=fact.owner if fact.owner != later.owner else None,
        about=fact.id,
        other=later.id,
    )


def _secrets(output: prompt.Reading, claims: Claims) -> Iterator[tuple[Episode, str]]:
    reader_input = claims.reader_input
    for secret in sorted(set(output.secrets), key=lambda secret: (-len(secret), secret)):
        if MASK in secret or secret in MASK:
            continue
        holders = [message for message in reader_input.messages.values() if secret in message.text]
        if holders and len(secret) >= SHORTEST_SECRET:
            yield from ((message, secret) for message in holders)
        else:
            claims.refuse(reader_input.new[0], Reason.SHAPE if holders else Reason.QUOTATION, "secrets")


def _off_record(output: prompt.Reading, claims: Claims) -> Iterator[Episode]:
    reader_input = claims.reader_input
    for wish in output.off_record:
        asking = reader_input.messages.get(wish.message)
        if asking is None or asking not in reader_input.new or not verbatim(wish.excerpt, asking.text):
            claims.refuse(reader_input.new[0], Reason.QUOTATION, "off_record")
            continue
        if asking.via:
            claims.refuse(asking, Reason.SECOND_HAND, "off_record")
            continue
        for label in wish.erase or [wish.message]:
            if (named := reader_input.messages.get(label)) and named.speaker == asking.speaker:
                yield named
            else:
                claims.refuse(asking, Reason.NOT_THEIRS if named else Reason.UNKNOWN_ID, "off_record")
