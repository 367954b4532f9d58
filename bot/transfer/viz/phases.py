"""How a fact stood on each of the reader's days. Every status is decided here; the page only looks it up by day."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from memory.domain.absence import BLOCKER_LASTS, blocking, days_of, leaves
from memory.domain.claims import Kind, Trait, day_end, day_start
from memory.domain.episodes import Person
from memory.domain.facts import Fact
from memory.domain.fold import commitment_at

_LEAVES = frozenset({Trait.AWAY, Trait.HALF_DAY})


def endings_in(facts: Sequence[Fact]) -> list[Fact]:
    """The rules' "I'm back" and "unblocked", which end a state without naming it."""
    return [fact for fact in facts if {Trait.BACK, Trait.UNBLOCKED}.intersection(fact.first.traits)]


def phases(fact: Fact, endings: Sequence[Fact], reader: Person, now: datetime) -> Iterator[tuple[date, str, Fact]]:
    """The fact at the end of each day on which it may have changed. It has a `valid_to` only once it is over."""
    endings = [ending for ending in endings if fact.kind is Kind.STATE and ending.owner == fact.owner]
    start = min(fact.valid_from, fact.first.said_at)
    targets = (claim.when.passes(fact.owner.zone) for claim in fact.claims if claim.when)
    lasts = (days_of(fact)[1], fact.claims[-1].said_at.date() + BLOCKER_LASTS) if fact.kind is Kind.STATE else ()
    moments = [
        *(start, fact.valid_from, fact.valid_to),
        *(claim.effective_at for one in (fact, *endings) for claim in one.claims),
        *(target + timedelta(microseconds=1) for target in targets if target and target < now),
        *(day_start(last + timedelta(days=1), fact.owner.zone) for last in lasts if last <= now.date()),
    ]
    for day in sorted({reader.local(moment).date() for moment in moments if moment and start <= moment <= now}):
        at = min(day_end(day, reader.zone), now)
        if fact.commitment:
            promise = commitment_at(fact.claims, at)
            then = replace(fact, claims=promise.claims, commitment=promise, valid_to=promise.lapsed(at))
            yield day, "ended" if then.valid_to else promise.status(at), then
        else:
            status = _status(fact, [ending for ending in endings if ending.valid_from <= at], at)
            yield day, status, replace(fact, valid_to=at if status in ("ended", "lapsed") else None)
            if status == "ended":  # it cannot lapse as well
                return


def _status(fact: Fact, endings: Sequence[Fact], at: datetime) -> str:
    if not fact.holds(at):
        return "ended" if fact.valid_to and fact.valid_to <= at else "announced"
    if fact.kind is not Kind.STATE:
        return "holds"
    day, alone = fact.owner.local(at).date(), [fact.as_current()]
    if Trait.BLOCKED in fact.first.traits:
        return "holds" if blocking([*alone, *endings], day) else "ended" if blocking(alone, day) else "lapsed"
    if _LEAVES.isdisjoint(fact.first.traits):
        return "lapsed" if fact.expected_end and fact.expected_end < day else "holds"
    if not leaves(alone, date.min, date.max):  # "next sprint"
        return "announced"
    return "holds" if leaves([*alone, *endings], day, day) else "ended" if leaves(alone, day, day) else "lapsed"
