"""A fact: what some claims add up to, with the times at which it was true and known."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from memory.domain.claims import Claim, Dated, Kind, Trait
from memory.domain.commitments import Commitment, Status
from memory.domain.episodes import Person


@dataclass(frozen=True, kw_only=True)
class Fact:
    kind: Kind
    claims: tuple[Claim, ...]
    valid_from: datetime
    valid_to: datetime | None = None
    retired_at: datetime | None = None
    """When Daybook learned that it no longer held."""
    replaced_by: str | None = None
    commitment: Commitment | None = None
    status: Status | None = None

    @property
    def first(self) -> Claim:
        return self.claims[0]

    @property
    def id(self) -> str:
        return self.first.id

    @property
    def stated(self) -> Claim:
        """The claim that words it: the first, unless that has been corrected or amended."""
        promise = self.commitment
        corrections = (c for c in reversed(self.claims) if c.rewords)
        return next((c for c in corrections if promise and c.speaker in (self.owner, self.first.speaker)), self.first)

    @property
    def text(self) -> str:
        return self.stated.text

    @property
    def owner(self) -> Person:
        return self.commitment.owner if self.commitment else self.first.owner

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(claim.source for claim in self.claims if claim.source))

    @property
    def when(self) -> Dated | None:
        """The date that was last named for it."""
        if self.commitment:
            return self.commitment.target if self.commitment.targets else None
        return next((claim.when for claim in reversed(self.claims) if claim.when), None)

    @property
    def reason(self) -> str:
        """The one that was last given."""
        return next((claim.reason for claim in reversed(self.claims) if claim.reason), "")

    @property
    def target(self) -> Dated | None:
        """The day by which a promise is due, or that a goal or a decision names."""
        return self.when if self.kind in (Kind.COMMITMENT, Kind.GOAL, Kind.DECISION) else None

    @property
    def tentative(self) -> bool:
        if self.commitment:
            return self.commitment.tentative and self.commitment.is_open
        return Trait.TENTATIVE in self.first.traits

    @property
    def told_by(self) -> Person | None:
        """Who said it, where it is nobody's, or its owner has yet to speak of it."""
        silent = self.first.is_hearsay and all(claim.speaker != self.owner for claim in self.claims)
        return self.first.speaker if silent or self.first.unowned else None

    @property
    def expected_end(self) -> date | None:
        """After this day a state is neither current nor over: it was expected to end."""
        return self.when.day if self.when and self.kind is Kind.STATE else None

    @property
    def succeeded_by(self) -> str | None:
        """The claim that replaced it, or whose news ended it."""
        return self.replaced_by or (self.claims[-1].cause if self.valid_to else None)

    @property
    def withheld(self) -> bool:
        """A fact as it was known in the past can rest on words that have since been undone."""
        return any(claim.withheld for claim in self.claims)

    def as_current(self) -> "Fact":
        """As it looked while it held, with no sign of what came after."""
        return replace(self, valid_to=None, retired_at=None, replaced_by=None)

    def holds(self, at: datetime) -> bool:
        return self.valid_from <= at and (self.valid_to is None or at < self.valid_to)
