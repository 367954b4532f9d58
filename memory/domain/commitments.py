"""A commitment's status: a pure function of its claims and the clock."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from memory.domain.claims import OUTCOMES, Act, Claim, Dated
from memory.domain.episodes import Person

UNDATED = Dated("")
# Work on or about a task, which the task's own end does not finish: reviewing it, testing it, writing it up.
_BESIDE_A_TASK = re.compile(
    r"(?:^|['’]ll |\b(?:will|going to|also|finish) )(?:re-?)?(?:review|test|qa|verify|check|read|look"
    r"|take a look|investigat|triag|discuss"
    r"|document|summari[sz]|present|demo|announc|comment|repro|reproduc|estimat|monitor|analy[sz])(?:e|ed|ing)? "
    r"(?!.*\b(?:and|then) (?:merge|fix|close|land|ship)\b)"
    r"|\b(?:post-?mortem|retro\w*|write-?up|incident report|summary|notes?|docs|documentation|tests?"
    r"|test plan|review|feedback"
    r"|announcement|rca|follow-?up) (?:for|of|on) (?:the )?(?:pr |issue )?\S*(?:#|/pull/|/issues/)\d"
    r"|\b(?:about|regarding) (?:pr |issue )?\S*(?:#|/pull/|/issues/)\d"
    r"|(?:리뷰|검토|테스트|QA|검증|확인|조사|분석|재현|논의|문서화)[을를]?(?: ?(?:[하할해]|진행|예정|완료)\S*){0,2}$"
    r"|(?:회고|포스트 ?모템|보고서|노트|공지|테스트|(?:관련|대한) \S+)\S{0,2}(?: \S+)? (?:작성|정리|공유"
    r"|[쓰쓸]|올[리릴])\S*(?: 예정\S*)?$",
    re.IGNORECASE,
)


class Status(StrEnum):
    PLANNED = "planned"
    CHANGED = "changed"
    WAITING = "waiting"
    UNCONFIRMED = "unconfirmed"
    REPORTED = "reported"
    CONFIRMED = "confirmed"
    DROPPED = "dropped"


@dataclass(frozen=True)
class Target:
    when: Dated
    set_by: Claim


@dataclass(frozen=True)
class Commitment:
    owner: Person
    claims: tuple[Claim, ...] = ()
    targets: tuple[Target, ...] = ()
    """The first target, then each move."""
    tasks: tuple[str, ...] = ()
    wait: Claim | None = None
    criterion: str = ""
    offer: Claim | None = None
    report: Claim | None = None
    check: Claim | None = None
    drop: Claim | None = None
    finished: tuple[Claim, ...] = ()
    """The observations by which its tasks and blockers are done now."""

    @property
    def target(self) -> Dated:
        return self.targets[-1].when if self.targets else UNDATED

    @property
    def first_target(self) -> Dated:
        return self.targets[0].when if self.targets else UNDATED

    @property
    def watched(self) -> tuple[str, ...]:
        return self.tasks + (self.wait.blockers if self.wait else ())

    @property
    def deliverables(self) -> tuple[str, ...]:
        """The tasks whose end is its own. The claim that first names a task decides."""
        naming = {task: claim for claim in reversed(self.claims) for task in claim.tasks}
        return tuple(task for task in self.tasks if not _is_beside(naming[task]))

    @property
    def condition(self) -> str:
        """What it still waits for."""
        return self.wait.condition if self.wait and not self._completion(self.wait.blockers) else ""

    @property
    def confirmation(self) -> Claim | None:
        """A stated criterion is met only by someone's check. A merge does not show that a page is live."""
        if self.check or self.criterion:
            return self.check
        done = self._completion(self.deliverables)
        return done if done and done.said_at >= self.claims[0].said_at else None

    @cached_property
    def wording(self) -> str:
        return f"{self.claims[0].text} {self.claims[0].subject}"

    @cached_property
    def threads(self) -> frozenset[str]:
        return frozenset(claim.thread for claim in self.claims)

    @cached_property
    def is_open(self) -> bool:
        return not (self.drop or self.report or self.confirmation)

    def status(self, at: datetime) -> Status:
        if self.drop:
            return Status.DROPPED
        if self.confirmation:
            return Status.CONFIRMED
        if self.report:
            return Status.REPORTED
        if self.condition:
            return Status.WAITING
        if (passes := self.target.passes(self.owner.zone)) and passes < at:
            return Status.UNCONFIRMED
        return Status.CHANGED if len(self.targets) > 1 else Status.PLANNED

    def after(self, claim: Claim) -> "Commitment":
        """The commitment once this claim has been said."""
        this = replace(self, claims=(*self.claims, claim))
        if claim.act in OUTCOMES:
            others = tuple(seen for seen in self.finished if seen.tasks != claim.tasks)
            return replace(this, finished=(*others, claim) if claim.act in (Act.MERGED, Act.CLOSED) else others)
        this = replace(this, tasks=tuple(dict.fromkeys(self.tasks + claim.tasks)))
        match claim.act:
            case Act.REPORT:
                return replace(this, report=self.report or claim)
            case Act.CHECK if claim.speaker != self.owner or self.criterion:
                return replace(this, check=self.check or claim)
            case Act.CHECK:
                # With no stated criterion, looking at one's own work is one more report of it.
                return replace(this, report=self.report or claim)
            case Act.DROP:
                return replace(this, drop=claim)
            case Act.UNBLOCK:
                return replace(this, wait=None)
            case Act.OFFER:
                return replace(this, offer=claim)
            case Act.ACCEPT:
                this = replace(this, owner=claim.speaker, offer=None)
            case Act.MOVE | Act.RESUME:
                this = replace(this, report=None, check=None, drop=None)
        return replace(
            this,
            targets=self._targets_after(claim),
            wait=claim if claim.condition else self.wait,
            criterion=claim.criterion or self.criterion,
        )

    def _targets_after(self, claim: Claim) -> tuple[Target, ...]:
        when = claim.when or (UNDATED if claim.act is Act.MOVE else None)
        if when is None or (when.day and (when.day, when.at) == (self.target.day, self.target.at)):
            return self.targets
        kept = self.targets[:-1] if claim.act is Act.CORRECT else self.targets
        return (*kept, Target(when, claim))

    def _completion(self, tasks: tuple[str, ...]) -> Claim | None:
        """The observation that finished the last of these tasks, if all are finished."""
        done = [seen for seen in self.finished if seen.tasks[0] in tasks]
        return done[-1] if tasks and len(done) == len(tasks) else None


def _is_beside(claim: Claim) -> bool:
    return any(_BESIDE_A_TASK.search(words[:400]) for words in (claim.text, claim.excerpt))
