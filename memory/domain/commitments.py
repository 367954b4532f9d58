"""A commitment's status: a pure function of its claims and the clock."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

from memory.domain.claims import OUTCOMES, Act, Claim, Dated, Trait, day_end
from memory.domain.episodes import Person

UNDATED = Dated("")
_RELAYED = frozenset({Act.REPORT, Act.MOVE, Act.DROP, Act.CORRECT, Act.AMEND})
_ANYONES = frozenset({Act.CHECK, Act.RESUME, Act.BLOCK, Act.UNBLOCK, Act.OFFER})
"""What a colleague can see or do for themselves."""


class Status(StrEnum):
    REQUESTED = "requested"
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
    tentative: bool


@dataclass(frozen=True)
class Commitment:
    owner: Person
    claims: tuple[Claim, ...] = ()
    targets: tuple[Target, ...] = ()
    """The first target, then each move."""
    tasks: tuple[str, ...] = ()
    deliverables: tuple[str, ...] = ()
    """The tasks whose end is its own."""
    wait: Claim | None = None
    criterion: str = ""
    request: Claim | None = None
    """Set until its owner answers."""
    offer: Claim | None = None
    hearsay: Claim | None = None
    """A colleague's word that it is done, moved or dropped. It is shown, and changes nothing."""
    reopened: Claim | None = None
    report: Claim | None = None
    check: Claim | None = None
    drop: Claim | None = None
    finished: tuple[Claim, ...] = ()
    """The observations by which its tasks and blockers are done now."""
    reviews: tuple[Claim, ...] = ()
    """Of a promise to review: its owner's first review of each task since it was made."""

    @property
    def target(self) -> Dated:
        return self.targets[-1].when if self.targets else UNDATED

    @property
    def first_target(self) -> Dated:
        return self.targets[0].when if self.targets else UNDATED

    @property
    def postponements(self) -> list[Target]:
        """The moves from a day to a later one, or to none."""
        moves = ((before.when.day, after) for before, after in pairwise(self.targets))
        return [after for day, after in moves if day and day < (after.when.day or date.max)]

    @property
    def tentative(self) -> bool:
        return self.targets[-1].tentative if self.targets else Trait.TENTATIVE in self.claims[0].traits

    @property
    def watched(self) -> tuple[str, ...]:
        return self.tasks + (self.wait.blockers if self.wait else ())

    @property
    def condition(self) -> str:
        """What it still waits for."""
        return self.wait.condition if self.wait and not self._completion(self.wait.blockers) else ""

    @property
    def confirmation(self) -> Claim | None:
        """A stated criterion is met only by someone's check. A merge does not show that a page is live."""
        if self.check or self.criterion:
            return self.check
        reviewed = self.reviews and len(self.reviews) == len(self.tasks)
        done = self.reviews[-1] if reviewed else self._completion(self.deliverables)
        return done if done and done.said_at >= (self.reopened or self.claims[0]).said_at else None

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
        if self.request:
            return Status.REQUESTED
        if self.condition:
            return Status.WAITING
        if (passes := self.target.passes(self.owner.zone)) and passes < at:
            return Status.UNCONFIRMED
        return Status.CHANGED if len(self.targets) > 1 else Status.PLANNED

    def lapsed(self, at: datetime) -> datetime | None:
        """When a request that nobody answered ran out, if it has. One for a review does so with its pull request."""
        if not (self.request and self.request.lapses and self.is_open):
            return None
        end = day_end(self.request.lapses, self.owner.zone)
        moot = self._completion(self.tasks) if Trait.REVIEW in self.request.traits else None
        end = min(end, moot.said_at) if moot and moot.said_at > self.request.said_at else end
        return end if end <= at else None

    def asked_of(self, person: Person, at: datetime) -> Claim | None:
        """The request or the offer that this person has yet to answer."""
        offer = self.offer if self.offer and self.offer.counterpart == person else None
        asked = self.request if self.request and person == self.owner else offer
        over = asked and asked.lapses and day_end(asked.lapses, person.zone) < at
        return asked if self.is_open and not (over or self.lapsed(at)) else None

    def can_pass_to(self, person: Person) -> bool:
        """Nobody takes a promise from its owner unasked. What is only requested is anyone's to take."""
        offered = self.offer is not None and self.offer.counterpart in (person, None)
        return offered or person == self.owner or self.request is not None

    def heeds(self, claim: Claim) -> bool:
        """Whether the speaker decides on it: its owner does, and until they speak, whoever asked or told of it."""
        if not (claim.linked and self.claims) or claim.speaker == self.owner or claim.act is Act.ACCEPT:
            return True
        if self.request and claim.act is Act.REPORT:  # to ask for work is not to know that it was done
            return self.passes_by(claim) and claim.speaker == claim.owner
        return claim.speaker == self.claims[0].speaker and self.unanswered

    @property
    def unanswered(self) -> bool:
        return all(claim.speaker != self.owner for claim in self.claims)

    def passes_by(self, claim: Claim) -> bool:
        """Whether the claim gives it another owner: someone else did it, or is asked, before this one has answered."""
        return claim.counterpart == self.owner != claim.owner and self.unanswered

    def is_kept_by(self, review: Claim) -> bool:
        awaited = set(self.tasks) - {seen.tasks[0] for seen in self.reviews}
        wanted = Trait.REVIEW in self.claims[0].traits and not self.drop
        return wanted and review.owner == self.owner and review.tasks[0] in awaited

    def after(self, claim: Claim) -> "Commitment":
        """The commitment once this claim has been said."""
        this = replace(self, claims=(*self.claims, claim))
        if claim.act in OUTCOMES:
            others = tuple(seen for seen in self.finished if seen.tasks != claim.tasks)
            return replace(this, finished=(*others, claim) if claim.act in (Act.MERGED, Act.CLOSED) else others)
        if claim.act is Act.REVIEWED:
            return replace(this, reviews=(*self.reviews, claim))
        if claim.act is Act.DROP and self.offer and claim.speaker == self.offer.counterpart:
            return replace(this, offer=None)  # declined
        if not self.heeds(claim):
            return this._acted(claim) if claim.act in _ANYONES else this._told(claim)
        if self.passes_by(claim):
            this = replace(this, owner=claim.owner)
        this = this._with_tasks(claim)._acted(claim)
        if claim.speaker == this.owner and (this.hearsay or this.request or self.request):
            this = replace(this, hearsay=None, request=self.request if claim.act is Act.OFFER else None)
        if claim.act in (Act.REPORT, Act.CHECK, Act.DROP, Act.UNBLOCK, Act.OFFER):
            return this
        if claim.act in (Act.MOVE, Act.RESUME) or (claim.linked and claim.act is Act.ASSERT and not self.is_open):
            this = replace(this._reopen(claim), drop=None)
        return replace(this, targets=self._targets_after(claim), criterion=claim.criterion or self.criterion)

    def _with_tasks(self, claim: Claim) -> "Commitment":
        """The claim that first names a task says whether its end finishes the promise, until the work is reworded."""
        if not claim.tasks:
            return self
        same = claim.tasks == self.tasks and claim.when not in (None, self.target)  # only its date is new
        this = replace(self, tasks=(), deliverables=()) if claim.rewords and not same else self
        named = tuple(task for task in claim.tasks if task not in this.tasks)
        finishing = named if Trait.MERGE_FINISHES in claim.traits else ()
        return replace(this, tasks=this.tasks + named, deliverables=this.deliverables + finishing)

    def _acted(self, claim: Claim) -> "Commitment":
        match claim.act:
            case Act.REQUEST if len(self.claims) == 1 or self.request:
                return replace(self, request=claim)
            case Act.CHECK if claim.speaker != self.owner or self.criterion:
                return replace(self, check=self.check or claim)
            case Act.REPORT | Act.CHECK:  # with no stated criterion, looking at one's own work is one more report of it
                return replace(self, report=self.report or claim)
            case Act.DROP:
                return replace(self, drop=claim)
            case Act.UNBLOCK:
                return replace(self, wait=None)
            case Act.OFFER:
                return replace(self, offer=claim)
            case Act.ACCEPT:
                this = replace(self, owner=claim.speaker, offer=None, drop=None)
            case Act.RESUME:
                this = self._reopen(claim)
            case _:
                this = self
        return replace(this, wait=claim) if claim.condition else this

    def _told(self, claim: Claim) -> "Commitment":
        declines = claim.act is Act.DROP and any(asked.owner == claim.speaker for asked in self.claims[:-1])
        return replace(self, hearsay=claim) if claim.act in _RELAYED and not declines else self

    def _reopen(self, claim: Claim) -> "Commitment":
        waited = claim.linked and (self.report or self.confirmation)  # what was finished once has stopped waiting
        return replace(self, report=None, check=None, reviews=(), reopened=claim, wait=None if waited else self.wait)

    def _targets_after(self, claim: Claim) -> tuple[Target, ...]:
        when = claim.when or (UNDATED if claim.act is Act.MOVE else None)
        if when is None:
            return self.targets
        tentative = Trait.TENTATIVE in claim.traits
        if when.day and (when.day, when.at) == (self.target.day, self.target.at):
            return (*self.targets[:-1], replace(self.targets[-1], tentative=tentative))
        if claim.act is Act.REPEAT and self.target.day and (when.day or self.target.day) <= self.target.day:
            return self.targets  # to work on it today does not bring its deadline forward
        # The date that was asked for was never promised, so another is no postponement.
        kept = self.targets[:-1] if claim.act is Act.CORRECT or self.request else self.targets
        return (*kept, Target(when, claim, tentative))

    def _completion(self, tasks: tuple[str, ...]) -> Claim | None:
        """The observation that finished the last of these tasks, if all are finished."""
        done = [seen for seen in self.finished if seen.tasks[0] in tasks]
        return done[-1] if tasks and len(done) == len(tasks) else None
