"""Which states are absences or blockers, and the days that they cover."""

import re
from dataclasses import replace
from datetime import date, timedelta

from memory.domain.claims import Kind
from memory.domain.facts import Fact

BLOCKER_LASTS = timedelta(days=7)

# The word has to be what is said of the person. In "the holiday banner" and "휴가 신청 API" it names a thing.
_IS = r"(?:^|['’]m |\b(?:am|is|be|still|currently) )"
_LEAVE = re.compile(
    rf"(?:(?:{_IS}(?:on )?|\b(?:going on|tak(?:e|es|ing)) )(?:an? )?"
    r"(?:(?:\w+ )?leave|vacation|holidays?|pto|ooo|sick(?: day)?|half[- ]day)"
    rf"|{_IS}(?:out of (?:the )?office|(?:out|off|away)(?: sick)?)"
    r"|\b(?:\w*days?|tomorrow|weeks?|morning|afternoon|take|taking) off)"
    r"(?=\W*$|[,:]| [(\d]| (?:until|till|through|from|to|on|for|in|this|next|all|and|with|today|tomorrow|starting"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri)(?:day)?|[a-z]+ \d+)\b)"
    r"|(?:연차|휴가|휴무|휴직|병가|월차|반차|부재)(?:[를을]? ?(?:중(?!\w)|중[이입]|입니|이에|예요|이야|임\b"
    r"|사용(?!자)|예정|[갑갈씁쓸써냅냈]|가요|다녀)|(?:로|이?라서?) |\W*$| ?[(\d])|쉽니다|쉬어요|쉴게요",
    re.IGNORECASE,
)
_HALF_DAY = re.compile(r"반차|half[- ]day|(?:morning|afternoon) off", re.IGNORECASE)
_BLOCKED = re.compile(
    rf"^(?:blockers?|블로커)|{_IS}(?:blocked|stuck|waiting (?:on|for))\b|(?<!not )(?<!longer )\bblocked (?:on|by)\b"
    r"|(?<!안 )막[혀힘혔]|(?<!온콜 )대기(?: ?중\S*)?\W*$|기다리[는고]",
    re.IGNORECASE,
)
_BACK = re.compile(rf"{_IS}back(?: from .+| at work)?\W*$|복귀(?:했\S*)?\W*$", re.IGNORECASE)
_UNBLOCKED = re.compile(r"\bunblocked\b|\bno longer blocked\b", re.IGNORECASE)


def days_of(fact: Fact) -> tuple[date, date]:
    """A state's first and last day. One that names no end is taken for a day. The day of a return is not in it."""
    first = fact.owner.local(fact.valid_from).date()
    last = fact.expected_end or first
    return first, min(last, fact.owner.local(fact.valid_to).date() - timedelta(days=1)) if fact.valid_to else last


def leaves(states: list[Fact], first: date, last: date, *, half_days: bool = True) -> list[Fact]:
    """The absences that touch these days."""
    found = (
        _ended(fact, states, _BACK)
        for fact in states
        if _says(fact, _LEAVE) and not (_says(fact, _BLOCKED) or _says(fact, _BACK))
        if half_days or not _says(fact, _HALF_DAY)
    )
    return [fact for fact in found if max(first, days_of(fact)[0]) <= min(last, days_of(fact)[1])]


def blocking(states: list[Fact], today: date) -> list[Fact]:
    """The blockers that have neither ended nor lapsed."""
    found = (_ended(fact, states, _UNBLOCKED) for fact in states if _says(fact, _BLOCKED))
    return [
        fact
        for fact in found
        if not fact.valid_to and today <= (fact.expected_end or fact.claims[-1].said_at.date() + BLOCKER_LASTS)
    ]


def _says(fact: Fact, wording: re.Pattern[str]) -> bool:
    return fact.kind is Kind.STATE and bool(wording.search(fact.text))


def _ended(fact: Fact, states: list[Fact], ending: re.Pattern[str]) -> Fact:
    """A plain "I'm back" names no leave, so it ends whichever one its speaker was on."""
    since = max(fact.valid_from, fact.claims[-1].said_at)
    endings = (state for state in states if state.owner == fact.owner and _says(state, ending))
    ends = [claim.effective_at for state in endings for claim in state.claims if claim.effective_at > since]
    return replace(fact, valid_to=min(ends)) if ends and not fact.valid_to else fact
