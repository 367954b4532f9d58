"""What is known of the asker, for every prompt. Into a channel only fixed style values cross, never text."""

import re
from dataclasses import dataclass, field

from memory.domain.claims import Kind
from memory.domain.facts import Fact
from memory.domain.words import pattern
from memory.learn.offline.vocabulary import NEGATION
from memory.recall.view import View
from prompts import tokens

KINDS = (Kind.PROFILE, Kind.PREFERENCE)
BUDGET = 600
_ON_REPLIES = pattern(
    r"\b(?:answers?|repl(?:y|ies)|responses?|respond|summar(?:y|ies)|reports?)\b", r"답|응답|요약|보고서"
)
_REJECTED = pattern(r" (?:over|rather than|instead of|not) .*", r".*(?:보다|말고|대신)")
_DISLIKED = pattern(r"\b(?:hate|dislike)", r"싫|말아|마세요")
STYLES = {
    "language": {"ko": r"korean|한국어|한글", "en": r"english|영어"},
    "length": {
        "short": r"short|brief|concise|terse|짧|간결|간단",
        "detailed": r"detail|long|thorough|자세|상세|길게|긴 ",
    },
    "format": {"bullets": r"bullet|list|불릿|목록|개조식", "prose": r"prose|paragraph|문장|문단|서술"},
}


@dataclass(frozen=True)
class Personal:
    facts: list[Fact] = field(default_factory=list)
    """Empty unless the reply is private."""
    style: dict[str, str] = field(default_factory=dict)


async def personal(view: View, person: str, *, private: bool) -> Personal:
    facts = await view.facts(KINDS, [person])
    style: dict[str, str] = {}
    for fact in facts:
        if fact.kind is Kind.PREFERENCE and _ON_REPLIES.search(f"{fact.first.subject} {fact.text}"):
            style |= _style(_REJECTED.sub("", fact.text))
    chosen, budget = [], BUDGET
    for fact in (
        sorted(facts, key=lambda fact: (KINDS.index(fact.kind), -fact.valid_from.timestamp())) if private else ()
    ):
        if (cost := tokens(fact.text)) <= budget:
            chosen.append(fact)
            budget -= cost
    return Personal(chosen, style)


def _style(text: str) -> dict[str, str]:
    if NEGATION.search(text) or _DISLIKED.search(text):
        return {}
    return {
        name: value for name, values in STYLES.items() for value, cue in values.items() if re.search(cue, text, re.I)
    }
