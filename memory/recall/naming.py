"""Which of the nodes that a search found a text really names."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from memory.domain.graph.entities import Entity, is_part_of_name, parts_of, plain, spans
from memory.domain.words import HANGUL, STOP_WORDS
from memory.graph.terms import terms

MOST_ORIGINS, MOST_GUESSES, MOST_CHOICES = 8, 3, 20


def named_in(text: str, found: Mapping[str, Entity]) -> list[str]:
    """Those whose whole name the text holds, or else the few that it names in part."""
    # "IT" is a name, and "it" is not.
    usable = [
        e for e in found.values() if plain(e.name) not in STOP_WORDS or re.search(rf"\b{re.escape(e.name)}\b", text)
    ]
    named = spans(text, {plain(entity.name) for entity in usable})
    # "checkout" does not count inside "checkout v2".
    whole = [name for name, at in named if not any(other != at and _within(at, other) for _, other in named)]
    names = list(dict.fromkeys(whole))[:MOST_ORIGINS]
    people, things = ([e for e in usable if (e.type == "person") is side] for side in (True, False))
    if not any(plain(entity.name) in names for entity in things):
        names += _guessed(text, things)
    if not names:
        names += _by_given_name(text, people)
    return [uuid for name in names for uuid, entity in found.items() if plain(entity.name) == name]


def meant_by(name: str, found: Mapping[str, Entity]) -> list[str]:
    """For words that are nothing but a name, or a part of one."""
    exact = [uuid for uuid, entity in found.items() if plain(entity.name) == plain(name)]
    return exact or [uuid for uuid, entity in found.items() if is_part_of_name(name, entity.name)][:MOST_CHOICES]


def _within(inner: range, outer: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def _guessed(text: str, entities: Sequence[Entity]) -> list[str]:
    """Too many that fit equally well means that the word is a common one, and names none of them."""
    asked, parts, shares = set(terms(text)), parts_of(text), dict[str, int]()
    for entity in entities:
        own = set(terms(entity.name))
        if 3 * len(asked & own) >= len(own) > 0 and not _another_version(parts, parts_of(entity.name)):
            shares[plain(entity.name)] = len(asked & own)
    fitting = sorted(name for name, met in shares.items() if met == max(shares.values()))
    return fitting if len(fitting) <= MOST_GUESSES else []


def _another_version(said: Sequence[str], name: Sequence[str]) -> bool:
    numbers = {word: number for word, number in pairwise(name) if number[0].isdigit()}
    return any(number[0].isdigit() and numbers.get(word, number) != number for word, number in pairwise(said))


def _by_given_name(text: str, people: Sequence[Entity]) -> list[str]:
    def given(name: str) -> str:
        return name[-2:] if HANGUL.match(name) else plain(name.partition(" ")[0])

    fitting = {plain(person.name) for person in people if spans(text, {given(person.name)} - STOP_WORDS)}
    return sorted(fitting) if len(fitting) <= MOST_GUESSES else []
