"""Generates the team's history as stories, in which each line replaces the one before it."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import product
from typing import Any
from zoneinfo import ZoneInfo

from benchmarks.experiment.talk import PEOPLE, SPEAKS, WORDING, ZONE, chatter, side
from memory.domain.episodes import Person

REPOSITORY = "acme/shop"
FIRST_DAY = date(2026, 3, 2)
TALK_A_WEEK, PROMISES_A_WEEK, PULLS_A_WEEK = 183, 10, 5


@dataclass(frozen=True, eq=False)
class Line:
    at: datetime
    speaker: Person
    text: str
    words: str = ""
    """A context holds this line if it holds these words. Everyday talk has none."""
    claim: dict[str, Any] = field(default_factory=dict)
    pull: dict[str, Any] = field(default_factory=dict)
    worked_on: date | None = None
    """The day whose log this belongs in, which for a late report is not the day it was said."""

    def __str__(self) -> str:
        return f"{self.at:%a %Y-%m-%d} {self.speaker.name}: {self.text}"


Story = list[Line]


class History:
    def __init__(self, seed: int, weeks: int) -> None:
        self._rng = rng = random.Random(seed)
        self._days = weeks * 5
        self.now = datetime.combine(_workday(self._days - 1), time(18, 30), ZoneInfo(ZONE))
        works = rng.sample(list(product(WORDING["areas"], WORDING["artefacts"])), weeks * PROMISES_A_WEEK)
        names = [(f"{area[0]} {artefact[0]}", f"{area[1]} {artefact[1]}") for area, artefact in works]
        self.promises = {name: self._past(self._promise(name, PEOPLE[n % len(PEOPLE)])) for n, name in enumerate(names)}
        self.remarks = {name: self._remark(name) for name in names if rng.random() < 0.3}
        self.decisions = [(topic, list(self._decision(topic))) for topic in WORDING["decisions"]]
        self.pulls = [self._past(self._pull(number)) for number in range(1, weeks * PULLS_A_WEEK + 1)]
        self.under_review = [
            (self._proposal(number, *topic["pull"]), story)
            for number, (topic, story) in enumerate(self.decisions, len(self.pulls) + 1)
            if "pull" in topic
        ]
        self.pulls += [[proposal] for proposal, _ in self.under_review]
        self.stories = [*self.promises.values(), *(story for _, story in self.decisions), *self.pulls]
        talk = [Line(self._at(rng.randrange(self._days)), *chatter(rng)) for _ in range(weeks * TALK_A_WEEK)]
        told = [line for story in self.stories for line in story]
        self.lines = sorted([*talk, *told, *self.remarks.values()], key=lambda line: line.at)

    def _at(self, day: int) -> datetime:
        return datetime.combine(_workday(day), time(9), ZoneInfo(ZONE)) + timedelta(hours=self._rng.uniform(0, 9))

    def _past(self, story: Iterator[Line]) -> Story:
        return [line for line in story if line.at < self.now]

    def _worded(self, act: str, speaker: Person, turn: int | None = None, **slots: str) -> tuple[str, str]:
        forms = WORDING["acts"][act][SPEAKS[speaker]]
        marked = (self._rng.choice(forms) if turn is None else forms[turn]).format(**slots)
        return marked.replace("[", "").replace("]", ""), marked[marked.index("[") + 1 : marked.index("]")]

    def _promise(self, name: tuple[str, str], owner: Person) -> Iterator[Line]:
        rng, work = self._rng, name[side(owner)]

        def said(act: str, day: int, named: int | None = None, turn: int | None = None, reason: str = "") -> Line:
            when = "" if named is None else _day_words(_workday(named), _workday(day), owner)
            text, words = self._worded(act, owner, turn, work=work, when=when, reason=reason)
            claim = {"kind": "commitment", "act": "report" if act == "late" else act, "text": work}
            day_named = _workday(named or 0)
            dates = [{"words": when, "role": "on", "month": day_named.month, "day": day_named.day}] if when else []
            worked_on = None if act == "assert" else _workday(named if act == "late" and named else day)
            return Line(self._at(day), owner, text, words, claim | {"dates": dates, "reason": reason}, {}, worked_on)

        day = rng.randrange(self._days)
        due = day + rng.randint(2, 8)
        yield said("assert", day, due)
        for turn in rng.sample(range(2), rng.choices((0, 1, 2), (6, 3, 1))[0]):
            day, due = rng.randint(day + 1, due), due + rng.randint(2, 5)
            yield said("move", day, due, turn, rng.choice(WORDING["reasons"])[side(owner)])
        day, ending = rng.randint(day + 1, due), rng.choices(("report", "late", "drop"), (13, 5, 2))[0]
        yield said("late", day + rng.randint(2, 6), day) if ending == "late" else said(ending, day)

    def _remark(self, name: tuple[str, str]) -> Line:
        """A colleague's warning about promised work. No claim is made of it, so only search can find it."""
        promise = self.promises[name][0]
        speaker = self._rng.choice([person for person in PEOPLE if person != promise.speaker])
        at = promise.at + timedelta(minutes=self._rng.uniform(1, 25))
        return Line(at, speaker, *self._worded("remark", speaker, work=name[side(speaker)]))

    def _decision(self, topic: dict[str, Any]) -> Iterator[Line]:
        days = sorted(self._rng.sample(range(self._days), len(topic["values"])))
        for day, value in zip(days, topic["values"], strict=True):
            speaker = self._rng.choice(PEOPLE)
            rule = topic["rule"][side(speaker)].format(value[side(speaker)])
            text, words = self._worded("decide" if day == days[0] else "redecide", speaker, rule=rule)
            claim = {"kind": "decision", "act": "assert", "text": rule}
            yield Line(self._at(day), speaker, text, words, claim)

    def _pull(self, number: int) -> Iterator[Line]:
        rng = self._rng
        author, day = rng.choice(PEOPLE), rng.randrange(self._days)
        title = f"{rng.choice(WORDING['pulls'])} the {rng.choice(WORDING['areas'])[0]} {rng.choice(WORDING['modules'])}"
        yield _pull_line(self._at(day), author, number, title, "open")
        yield _pull_line(self._at(day + rng.randint(1, 4)), author, number, title, "merged")

    def _proposal(self, number: int, title: str, path: str, code: str) -> Line:
        diff = f"diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n"
        author = PEOPLE[number % len(PEOPLE)]
        return _pull_line(self._at(self._days - 1), author, number, title, "open", diff=f"{diff}+{code}\n")


def pull_words(ref: str, state: str) -> str:
    return f"pull request {ref} {state}:"


def _pull_line(at: datetime, author: Person, number: int, title: str, state: str, **more: str) -> Line:
    words = pull_words(f"{REPOSITORY}#{number}", state)
    pull = {"number": number, "title": title, "state": state, **more}
    return Line(at, author, f"{words} {title}", words, {}, pull, at.date() if state == "merged" else None)


def _workday(number: int) -> date:
    return FIRST_DAY + timedelta(weeks=number // 5, days=number % 5)


def _day_words(day: date, today: date, speaker: Person) -> str:
    if day > today and day.isocalendar().week == today.isocalendar().week:
        return (f"{day:%A}", f"{'월화수목금'[day.weekday()]}요일")[side(speaker)]
    return (f"{day:%B} {day.day}", f"{day.month}월 {day.day}일")[side(speaker)]
