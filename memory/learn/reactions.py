"""What a reaction does to the promises in its message. Code decides it, so it needs no model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory.domain.claims import PROMISES, Act, Claim, Kind, Reading
from memory.domain.episodes import Episode, Role
from memory.domain.fold import Folded, commitment_at
from memory.domain.words import sentences, widen
from memory.journal.edits import answers
from memory.memory import Memory
from memory.recall.view import View

ACCEPTS, REPORTS = "👍", "✅"
_STATES_THE_WORK = PROMISES | {Act.OFFER, Act.MOVE, Act.REPEAT, Act.AMEND, Act.CORRECT}


async def heed_reactions(memory: Memory, view: View, messages: Sequence[Episode]) -> None:
    """Safe to repeat: after each reading of these messages, and each change to their reactions."""
    by_id = {message.id: message for message in messages}
    for reaction in await view.episodes(parts_of=by_id, roles=[Role.ACTION]):
        message = by_id[reaction.part_of]
        if reaction.text not in (ACCEPTS, REPORTS) or await view.claims(episodes=[reaction.id]):
            continue
        said = await view.claims(episodes=[message.id], kinds=[Kind.COMMITMENT])
        said = [claim for claim in said if all(answers(reaction, message, line) for line in _lines_of(claim, message))]
        placed = beside(reaction, message)
        readings = _readings(placed, said, await view.effect(said))
        if made := [Claim.of(one, placed, at, "person", memory.clock()) for at, one in enumerate(readings)]:
            await memory.journal.add_claims(reaction, placed, made)


def beside(reaction: Episode, message: Episode) -> Episode:
    """In its message's place and thread, with that as its source."""
    return replace(reaction, place=message.place, scope=message.scope, thread=message.thread, source=message.source)


def _lines_of(claim: Claim, message: Episode) -> list[str]:
    """The sentences that state its work and its date."""
    quoted = [words for words in (claim.excerpt, claim.when and claim.when.words) if words and words in message.text]
    return [line for words in quoted or [message.text] for line in sentences(widen(message.text, words))]


def _readings(reaction: Episode, said: Sequence[Claim], folded: Folded) -> Iterator[Reading]:
    stated = (claim for claim in said if claim.act in _STATES_THE_WORK and not claim.withdrawal)
    facts = {fact.id: (fact, claim) for claim in stated if (fact := folded.fact_of(claim.id)) and fact.commitment}
    for fact, claim in facts.values():
        then = commitment_at(fact.claims, reaction.said_at)
        if reaction.text == ACCEPTS:
            act, theirs = Act.ACCEPT, bool(then.asked_of(reaction.speaker, reaction.said_at))
        else:
            act, theirs = Act.REPORT, then.is_open and then.owner == reaction.speaker
        if theirs:
            yield Reading(kind=Kind.COMMITMENT, act=act, text="", excerpt="", owner=then.owner, about=claim.id)
