"""What is known of the asker, for every prompt. Into a channel only fixed style values cross, never text."""

from dataclasses import dataclass, field

from memory.domain.claims import Kind, Trait
from memory.domain.facts import Fact
from memory.recall.view import View
from prompts import tokens

KINDS = (Kind.PROFILE, Kind.PREFERENCE)
BUDGET = 600
STYLES = {
    Trait.KOREAN: ("language", "ko"),
    Trait.ENGLISH: ("language", "en"),
    Trait.SHORT: ("length", "short"),
    Trait.DETAILED: ("length", "detailed"),
    Trait.BULLETS: ("format", "bullets"),
    Trait.PROSE: ("format", "prose"),
}


@dataclass(frozen=True)
class Preferences:
    facts: list[Fact] = field(default_factory=list)
    """Empty unless the reply is private."""
    style: dict[str, str] = field(default_factory=dict)


async def personal(view: View, person: str, *, private: bool) -> Preferences:
    facts = [fact for fact in await view.facts(KINDS, [person]) if not fact.first.unowned]
    own = (fact for fact in facts if fact.kind is Kind.PREFERENCE and not fact.first.is_hearsay)
    style = dict(STYLES[trait] for fact in own for trait in fact.first.traits if trait in STYLES)
    chosen, budget = [], BUDGET
    for fact in (
        sorted(facts, key=lambda fact: (KINDS.index(fact.kind), -fact.valid_from.timestamp())) if private else ()
    ):
        if (cost := tokens(fact.text)) <= budget:
            chosen.append(fact)
            budget -= cost
    return Preferences(chosen, style)
