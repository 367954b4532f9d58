"""Which states are absences or blockers, and the days that they cover."""

from dataclasses import replace
from datetime import date, timedelta

from memory.domain.claims import Kind, Trait
from memory.domain.facts import Fact

BLOCKER_LASTS = timedelta(days=7)


def days_of(fact: Fact) -> tuple[date, date]:
    """A state's first and last day. One that names no end is taken for a day. The day of a return is not in it."""
    first = fact.owner.local(fact.valid_from).date()
    last = fact.expected_end or first
    return first, min(last, fact.owner.local(fact.valid_to).date() - timedelta(days=1)) if fact.valid_to else last


def leaves(states: list[Fact], first: date, last: date, *, half_days: bool = True) -> list[Fact]:
    """The absences that touch these days."""
    kinds = (Trait.AWAY, Trait.HALF_DAY) if half_days else (Trait.AWAY,)
    found = (_ended(fact, states, Trait.BACK) for fact in states if _is(fact, *kinds) and not _is_vague(fact))
    return [fact for fact in found if max(first, days_of(fact)[0]) <= min(last, days_of(fact)[1])]


def blocking(states: list[Fact], today: date) -> list[Fact]:
    """The blockers that have neither ended nor lapsed."""
    found = (_ended(fact, states, Trait.UNBLOCKED) for fact in states if _is(fact, Trait.BLOCKED))
    return [
        fact
        for fact in found
        if not fact.valid_to and today <= (fact.expected_end or fact.claims[-1].said_at.date() + BLOCKER_LASTS)
    ]


def _is_vague(fact: Fact) -> bool:
    """A leave "next sprint" is not one today."""
    return fact.when is not None and not (fact.when.day or fact.first.starts)


def _is(fact: Fact, *traits: Trait) -> bool:
    return fact.kind is Kind.STATE and any(trait in fact.first.traits for trait in traits)


def _ended(fact: Fact, states: list[Fact], ending: Trait) -> Fact:
    """The rules' "I'm back" names no leave, so it ends whichever one its speaker was on."""
    since = max(fact.valid_from, fact.claims[-1].said_at)
    endings = (state for state in states if state.owner == fact.owner and _is(state, ending))
    ends = [claim.effective_at for state in endings for claim in state.claims if claim.effective_at > since]
    return replace(fact, valid_to=min(ends)) if ends and not fact.valid_to else fact
