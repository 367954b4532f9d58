"""What stands in the way of dated work, found by following what it depends on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Literal

from memory.domain.absence import days_of, leaves
from memory.domain.claims import Act, Kind
from memory.domain.commitments import Status
from memory.domain.episodes import digest
from memory.domain.facts import Fact
from memory.domain.graph.entities import Entity
from memory.domain.graph.network import Network, task_entity
from memory.domain.matching import topic
from memory.domain.tasks import Task
from memory.domain.words import covers

MOST_STEPS = 8
FORGOTTEN = timedelta(days=14)


@dataclass(frozen=True)
class Chain:
    """From a piece of work to something that it needs, with each relation and promise on the way."""

    steps: tuple[Fact | Task, ...]
    stated: bool = True
    """Each step was said to wait for the next. That one system depends on another sets no order for work on them."""

    def to(self, *steps: Fact | Task, stated: bool = True) -> "Chain":
        return Chain((*self.steps, *steps), self.stated and stated)


@dataclass(frozen=True)
class Risk:
    kind: Literal["late", "unconfirmed", "leave", "stalled"]
    work: Fact
    steps: tuple[Fact | Task, ...]
    """From `work` to its cause."""
    leave: Fact | None = None

    @property
    def cause(self) -> Fact | Task:
        return self.steps[-1]

    @property
    def evidence(self) -> tuple[Fact | Task, ...]:
        return (*self.steps, self.leave) if self.leave else self.steps

    @property
    def key(self) -> str:
        """The same until the cause moves again. An edit gives a claim a new id, so it goes by the message."""
        cause = self.cause
        state = f"{cause.ref} {cause.updated_at}" if isinstance(cause, Task) else f"{name_of(cause)} {day_of(cause)}"
        return digest(self.kind, name_of(self.work), state)


def name_of(fact: Fact) -> str:
    return digest(fact.first.episode, str(fact.first.position))


def day_of(fact: Fact) -> date | None:
    return fact.target.day if fact.target else None


class Dependencies:
    def __init__(self, facts: Sequence[Fact], tasks: Sequence[Task], today: date) -> None:
        """`facts` hold now, but for states, which come with their history. `tasks` are open."""
        self._today, self._tasks = today, {task.ref: task for task in tasks}
        self._states = [fact for fact in facts if fact.kind is Kind.STATE]
        holding = [fact for fact in facts if not (fact.valid_to or fact.withheld)]
        self.work = [fact for fact in holding if self._is_work(fact)]
        related = [fact for fact in holding if any(claim.relation for claim in fact.claims)]
        self._network = Network({fact.id: fact for fact in (*self.work, *related)}.values())
        self._work_on = defaultdict[Entity, list[Fact]](list)
        for fact in self.work:
            for thing in self._topics(fact):
                self._work_on[thing].append(fact)

    def chains(self, work: Fact) -> Iterator[Chain]:
        """The shortest to each thing that it needs, beginning with itself."""
        queue, seen = [Chain((work,))], {work.id}
        for chain in queue:
            yield chain
            if isinstance(end := chain.steps[-1], Fact) and len(chain.steps) < MOST_STEPS:
                for longer in self._needs(chain, end):
                    last = longer.steps[-1]
                    if (key := last.ref if isinstance(last, Task) else last.id) not in seen:
                        seen.add(key)
                        queue.append(longer)

    def risks(self, quiet_since: datetime) -> list[Risk]:
        """A pull request that nobody has touched since `quiet_since` has stalled."""
        found = (self._risk(work, chain, quiet_since) for work in self.work for chain in self.chains(work))
        return [risk for risk in found if risk]

    def people_behind(self, work: Fact) -> set[str]:
        """A date that is nobody's promise concerns whoever set it, and whoever owns the thing."""
        links = (link for thing in self._topics(work) for link, _ in self._network.around(thing))
        owners = {link.source.key for link in links if link.type == "owns" and link.source.type == "person"}
        return {work.owner.id} | (set() if work.commitment else {key for key in owners if not key.startswith("~")})

    def _risk(self, work: Fact, chain: Chain, quiet_since: datetime) -> Risk | None:
        cause, needed, risk = chain.steps[-1], day_of(work), Risk("late", work, chain.steps)
        if isinstance(cause, Task):
            needer = chain.steps[-2]
            in_hand = isinstance(needer, Fact) and needer.commitment and cause.ref in needer.commitment.deliverables
            stalled = cause.is_change and cause.updated_at < quiet_since and (cause.waiting_since or not in_hand)
            in_time = (
                chain.stated or not isinstance(needer, Fact) or (day_of(needer) or date.min) <= (needed or date.min)
            )
            return replace(risk, kind="stalled") if stalled and in_time else None
        due, ahead = day_of(cause), needed is not None and needed >= self._today
        if needed and ahead and (due or date.max) > needed:
            crossed = _was_by(cause, needed) or (due is not None and _was_after(work, due))
            return risk if crossed or (due and chain.stated) else None
        if not (due and cause.commitment and (chain.stated or ahead)):
            return None
        if cause.status is Status.UNCONFIRMED:
            return None if cause is work else replace(risk, kind="unconfirmed")
        away = leaves([state for state in self._states if state.owner == cause.owner], due, due, half_days=False)
        return replace(risk, kind="leave", leave=min(away, key=days_of)) if away else None

    def _needs(self, chain: Chain, work: Fact) -> Iterator[Chain]:
        if (promise := work.commitment) is None:
            for thing in self._topics(work):
                yield from (chain.to(fact, stated=False) for fact in self._work_on[thing] if fact.commitment)
        else:
            if (wait := promise.wait) and promise.condition:
                for ref in wait.blockers:
                    yield from self._at(chain, task_entity(ref), stated=True)
                yield from (chain.to(other) for other in self.work if other is not work and self._awaits(work, other))
            yield from (chain.to(self._tasks[ref]) for ref in promise.deliverables if ref in self._tasks)
        queue = [(thing, chain) for thing in self._topics(work)]
        for here, way in queue:
            for link, fact in self._network.around(here) if len(way.steps) < MOST_STEPS else ():
                needed = link.type == "depends_on" and link.source == here and any(c.relation for c in fact.claims)
                part = link.type == "part_of" and link.target == here and promise is None
                there = link.target if needed else link.source
                if (needed or part) and there.type != "person" and all(there != thing for thing, _ in queue):
                    stated = needed and (fact is work or there.type == "task")
                    queue.append((there, way.to(*(() if fact is work else (fact,)), stated=stated)))
                    yield from self._at(queue[-1][1], there, stated=True)

    def _at(self, chain: Chain, thing: Entity, *, stated: bool) -> Iterator[Chain]:
        """The work on it, and the pull requests that it is, or that would close it."""
        yield from (chain.to(fact, stated=stated) for fact in self._work_on[self._network.identities.of(thing)])
        if thing.type == "task":
            yield from (chain.to(task) for task in self._tasks.values() if thing.key in (task.ref, *task.closes))

    def _awaits(self, work: Fact, other: Fact) -> bool:
        """The reader names whom and what it waits for. The rules give only the words."""
        if (wait := work.commitment.wait if work.commitment else None) is None:
            return False
        if not wait.linked:
            return bool(words := topic(other.first.subject or other.text)) and covers(words, wait.condition)
        named = {self._network.identities.of(one) for one in wait.entities} - self._topics(work).keys()
        return wait.waits_on in (None, other.owner) and not named.isdisjoint(self._topics(other))

    def _topics(self, fact: Fact) -> dict[Entity, None]:
        """What it is chiefly about, and the tasks that it finishes."""
        things = [one for one in fact.stated.entities or fact.first.entities if one.type != "person"][:1]
        things += map(task_entity, fact.commitment.deliverables if fact.commitment else ())
        return dict.fromkeys(map(self._network.identities.of, things))

    def _is_work(self, fact: Fact) -> bool:
        if promise := fact.commitment:
            touched = max(fact.claims[-1].said_at.date(), day_of(fact) or date.min)
            return (
                promise.is_open
                and not promise.request
                and touched >= self._today - FORGOTTEN * (1 + 2 * bool(promise.wait))
            )
        return (day_of(fact) or date.min) >= self._today


def _was_by(cause: Fact, day: date) -> bool:
    """Of a goal's earlier date nothing is at hand, so any move counts."""
    if cause.commitment is None:
        return cause.first.act is Act.MOVE
    return any((target.when.day or date.max) <= day for target in cause.commitment.targets[:-1])


def _was_after(work: Fact, day: date) -> bool:
    return work.commitment is not None and any((t.when.day or date.min) >= day for t in work.commitment.targets[:-1])
