"""A seeded, fictional company: its services and projects, what is said of them, and questions with one right path."""

import random
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import product
from pathlib import Path

from benchmarks.search.workspace import CHANNELS, NOW
from bot.core.places import channel_place
from memory.domain.claims import Claim, Kind, Reading
from memory.domain.episodes import Episode, Person, Role, scope
from memory.domain.graph.entities import Entity
from memory.domain.words import keywords

WORDING = tomllib.loads((Path(__file__).parent / "wording.toml").read_text("utf-8"))
PEOPLE = [Person(f"P{number}", name) for number, name in enumerate(WORDING["people"].split())]
PLACES = CHANNELS[:6]


@dataclass(eq=False)
class Thing:
    names: list[Entity]
    links: defaultdict[str, list[tuple["Thing", Episode]]] = field(default_factory=lambda: defaultdict(list))
    """Those that hold now."""


@dataclass(frozen=True)
class Question:
    text: str
    pattern: str
    path: frozenset[str]
    """The sources of its facts."""


class Company:
    """Each service has a project, an owner and one or two dependencies. Of them, 40% have an expert, 35% a second
    name, 30% a promise, 25% a former owner and 20% a predecessor. That is about five relations a service."""

    def __init__(self, seed: int, services: int, chatter: int) -> None:
        self._chance = chance = random.Random(seed)
        self.said: list[tuple[Episode, list[Reading]]] = []
        self._start = NOW - timedelta(hours=1) * (services * 8 + chatter)
        side = max(12, round((services * 1.5) ** 0.5))
        pairs = [[word.split(":") for word in WORDING[key].split()[:side]] for key in ("fields", "parts")]
        names = [(f"{a[0]} {b[0]}", f"{a[1]} {b[1]}") for a, b in product(*pairs)]
        chance.shuffle(names)
        people = [Thing([Entity(one.id, "person", one.name)]) for one in PEOPLE]
        projects = [self._thing(f"Project {self._word()}", "project") for _ in range(services // 8)]
        for project in projects:
            self._relate(chance.choice(people), "owns", project)
        self.services: list[Thing] = []
        for english, korean in names[:services]:
            service = self._thing(english, "service")
            if chance.random() < 0.35:
                self._alias(service, chance.choice([korean, self._word().upper()]))
            self._describe(service, people, chance.choice(projects))
            self.services.append(service)
        for _ in range(chatter):
            self._say("chatter", a=chance.choice(chance.choice(self.services).names).name)

    @property
    def relations(self) -> int:
        return sum(bool(reading.relation) for _, readings in self.said for reading in readings)

    def questions(self, wordings: dict[str, list[str]], count: int) -> list[Question]:
        """Each has exactly one path of its pattern, whose last fact shares no word with it."""
        found = defaultdict[str, list[Question]](list)
        for service, pattern in product(self._chance.sample(self.services, len(self.services)), wordings):
            if len(ways := list(_ways(service, pattern.split()))) == 1:
                name = self._chance.choice(service.names).name
                texts = (
                    wording.format(x=name) for wording in self._chance.sample(wordings[pattern], len(wordings[pattern]))
                )
                if text := next((text for text in texts if not keywords(text) & keywords(ways[0][-1].text)), None):
                    found[pattern].append(Question(text, pattern, frozenset(said.source for said in ways[0])))
        in_turn = sorted(((n, q) for some in found.values() for n, q in enumerate(some)), key=lambda pair: pair[0])
        return [question for _, question in in_turn[:count]]

    def _describe(self, service: Thing, people: list[Thing], project: Thing) -> None:
        chance = self._chance
        self._relate(service, "part_of", project)
        former = self._relate(chance.choice(people), "owns", service, holds=False) if chance.random() < 0.25 else None
        self._relate(chance.choice(people), "owns", service, replacing=former)
        for needed in chance.sample(self.services, min(len(self.services), chance.choice([1, 2]))):
            self._relate(service, "depends_on", needed)
        if chance.random() < 0.4:
            self._relate(chance.choice(people), "knows_about", service)
        if chance.random() < 0.2:
            self._relate(service, "replaces", self._thing(self._word(), "service"))
        if chance.random() < 0.3:
            named = chance.choice(service.names)
            said = self._say("commitment", b=named.name)
            self._claim(said, Kind.COMMITMENT, said.speaker, (named,))
            service.links["commitment<"].append((Thing([]), said))

    def _relate(self, a: Thing, link: str, b: Thing, replacing: Claim | None = None, *, holds: bool = True) -> Claim:
        ends = self._chance.choice(a.names), self._chance.choice(b.names)
        said = self._say(link, a=ends[0].name, b=ends[1].name)
        if holds:
            a.links[f"{link}>"].append((b, said))
            b.links[f"{link}<"].append((a, said))
        owner = Person(ends[0].key, ends[0].name) if ends[0].type == "person" else None
        more = {"about": replacing.id, "counterpart": replacing.owner} if replacing else {}
        return self._claim(said, Kind.PROFILE if owner else Kind.CONCEPT, owner, ends, link, **more)

    def _alias(self, thing: Thing, name: str) -> None:
        alias = self._thing(name, "service").names[0]
        said = self._say("same_as", a=thing.names[0].name, b=name)
        self._claim(said, Kind.CONCEPT, None, (thing.names[0], alias), "same_as")
        thing.names.append(alias)

    def _claim(
        self, said: Episode, kind: Kind, owner: Person | None, ends: tuple[Entity, ...], link: str = "", **more: object
    ) -> Claim:
        reading = Reading(
            kind=kind, text=said.text, excerpt=said.text, owner=owner or said.speaker, unowned=not owner, linked=True,
            subject=ends[0].name, entities=ends, relation=(link, ends[1].name) if link else None,
        )  # fmt: skip
        self.said[-1][1].append(replace(reading, **more))
        return Claim.of(self.said[-1][1][0], said, 0, "person", NOW)

    def _say(self, what: str, **names: str) -> Episode:
        number, channel = len(self.said), self._chance.choice(PLACES)
        episode = Episode(
            id=f"h{number}", role=Role.STATEMENT, place=channel_place(channel), scope=scope("channel", channel),
            speaker=self._chance.choice(PEOPLE), said_at=self._start + timedelta(hours=number), source=f"h{number}",
            text=self._chance.choice(WORDING["say"][what]).format(**names), thread=f"{channel}:h{number}",
        )  # fmt: skip
        self.said.append((episode, []))
        return episode

    def _thing(self, name: str, type: str) -> Thing:
        return Thing([Entity.named(name, channel_place(PLACES[0]), type)])

    def _word(self) -> str:
        return "".join(self._chance.choice("bdfklmnprtvz") + self._chance.choice("aeiou") for _ in range(4)).title()


def _ways(start: Thing, moves: list[str]) -> Iterator[list[Episode]]:
    for there, said in start.links[moves[0]]:
        yield from ([said, *rest] for rest in (_ways(there, moves[1:]) if moves[1:] else [[]]))
