"""Which states are absences or blockers, and the days that they cover."""

import re
from datetime import date

from memory.domain.claims import Kind
from memory.domain.facts import Fact

_LEAVE = re.compile(
    r"\b(?:leave|vacation|holiday|pto|ooo|out of (?:the )?office|days? off|sick)\b|^(?:i(?:'m| am) )?(?:out|off|away)\b"
    r"|연차|휴가|휴무|휴직|병가|월차|부재|쉽니다",
    re.IGNORECASE,
)
_BLOCKED = re.compile(r"\bblock|\bwaiting (?:on|for)\b|블로커|막[혀힘혔]|대기", re.IGNORECASE)


def days_of(fact: Fact) -> tuple[date, date]:
    """A state's first and last day. One that names no end is taken for a day."""
    first = fact.owner.local(fact.valid_from).date()
    last = fact.expected_end or first
    return first, min(last, fact.owner.local(fact.valid_to).date()) if fact.valid_to else last


def leaves(facts: list[Fact], first: date, last: date) -> list[Fact]:
    """The absences that touch these days."""
    found = (
        f
        for f in facts
        if f.kind is Kind.STATE and _LEAVE.search(f"{f.text} {f.first.subject}") and f.holds(f.valid_from)
    )
    return [fact for fact in found if days_of(fact)[0] <= last and first <= days_of(fact)[1]]


def is_blocker(fact: Fact, today: date) -> bool:
    lapsed = fact.expected_end is not None and fact.expected_end < today
    return fact.kind is Kind.STATE and not fact.valid_to and not lapsed and bool(_BLOCKED.search(fact.text))
