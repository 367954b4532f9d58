"""The people whom a stretch may mean, and what each has chosen."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from typing import Protocol

import holidays

from memory.domain.episodes import Person
from memory.domain.words import HANGUL, RUN, fold_case

MOST_PEOPLE, MOST_NAMED = 30, 12


class Choices(Protocol):
    @property
    def country(self) -> str | None: ...

    @property
    def review_all(self) -> bool: ...

    def consents(self, at: datetime) -> bool: ...


@dataclass(frozen=True)
class Colleague:
    person: Person
    other_names: tuple[str, ...] = ()
    present: bool = True
    """A member of the conversation."""


@dataclass(frozen=True)
class People:
    around: Sequence[Colleague]
    """Those whom the place may know of, its own members first."""
    choices: Mapping[str, Choices]
    alone: bool = False
    """The place is one person's own."""

    def consents(self, person: Person, at: datetime) -> bool:
        return person.id not in self.choices or self.choices[person.id].consents(at)

    def reviews(self, person: Person) -> bool:
        return person.id in self.choices and self.choices[person.id].review_all

    def holidays(self, person: Person) -> Container[date]:
        return public_holidays(self.choices[person.id].country if person.id in self.choices else None)

    def named_in(self, text: str) -> list[Person]:
        """Generously, by how a name begins or a Korean given name. Who is really meant is for the reader to say."""
        words = RUN.findall(fold_case(text))
        pieces = {word[:3] for word in words} | {
            w[at : at + 2] for w in words if HANGUL.match(w) for at in range(len(w))
        }
        return [
            colleague.person
            for colleague in self.around
            for parts in [RUN.findall(fold_case(" ".join((colleague.person.name, *colleague.other_names))))]
            if any((part[-2:] if HANGUL.match(part) else part[:3]) in pieces for part in parts if part.isalpha())
        ][:MOST_NAMED]

    def with_others(self, involved: Iterable[Person]) -> dict[str, Colleague]:
        """These people, and as many others as there is room for."""
        listed = {colleague.person.id: colleague for colleague in self.around}
        chosen = {person.id: listed.get(person.id, Colleague(person)) for person in involved if not person.is_app}
        others = [colleague for key, colleague in listed.items() if key not in chosen]
        chosen |= {colleague.person.id: colleague for colleague in others[: max(0, MOST_PEOPLE - len(chosen))]}
        return dict(sorted(chosen.items()))


@cache
def public_holidays(country: str | None) -> Container[date]:
    return holidays.country_holidays(country) if country else ()
