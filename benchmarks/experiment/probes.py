"""What is asked at the end of the period, and the lines that each request needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from benchmarks.experiment.history import REPOSITORY, History, Line
from benchmarks.experiment.talk import PEOPLE, WORDING, side
from memory.domain.episodes import Person

ASKED_PROMISES = 12


@dataclass(frozen=True)
class Probe:
    task: str
    asker: Person
    request: str
    needs: list[Line]
    query: str = ""
    """What vector search looks for, where the request itself would give it nothing to go on."""


def probes(history: History) -> list[Probe]:
    # Reviews come last, because each leaves a record that a later question could find.
    return [probe for ask in (_plans, _logs, _questions, _reviews) for probe in ask(history) if probe.needs]


def _plans(history: History) -> Iterator[Probe]:
    for person in PEOPLE:
        needs = [story[-1] for story in history.pulls if story[0].speaker == person and len(story) == 1]
        for name, (*_, last) in history.promises.items():
            if last.speaker == person and last.claim["act"] in ("assert", "move"):
                needs += [last, history.remarks[name]] if name in history.remarks else [last]
        yield Probe("plan", person, "/today", needs, WORDING["asks"]["plan"][side(person)].format(name=person.name))


def _logs(history: History) -> Iterator[Probe]:
    for person in PEOPLE:
        query = WORDING["asks"]["log"][side(person)].format(name=person.name)
        for period, back in (("this week", 0), ("last week", 1)):
            week = (history.now - timedelta(weeks=back)).isocalendar().week
            dated = (line for line in history.lines if line.worked_on and line.worked_on.isocalendar().week == week)
            yield Probe("log", person, f"/worklog {period}", [line for line in dated if line.speaker == person], query)


def _questions(history: History) -> Iterator[Probe]:
    for asker in (PEOPLE[0], PEOPLE[-1]):
        asked = [(topic["question"][side(asker)], story, len(story) > 1) for topic, story in history.decisions]
        asked += [
            (WORDING["asks"]["promise"][side(asker)].format(work=name[side(asker)]), story, False)
            for name, story in list(history.promises.items())[:ASKED_PROMISES]
        ]
        for question, story, changed in asked:
            across = side(story[-1].speaker) != side(asker)
            task = "question, changed decision" if changed else "question"
            yield Probe(task + (", across languages" if across else ""), asker, question, story[-1:])


def _reviews(history: History) -> Iterator[Probe]:
    for proposal, decision in history.under_review:
        pull = proposal.pull
        query = f"{pull['title']}\n{pull['diff'].partition('+++ b/')[2]}"
        yield Probe("review", proposal.speaker, f"review {REPOSITORY}#{pull['number']}", decision[-1:], query)
