"""A fact: what some claims add up to, with the times at which it was true and known."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from memory.domain.claims import Claim, Kind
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
    def text(self) -> str:
        return self.first.text

    @property
    def owner(self) -> Person:
        return self.commitment.owner if self.commitment else self.first.owner

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(claim.source for claim in self.claims if claim.source))

    @property
    def expected_end(self) -> date | None:
        """After this day a state is neither current nor over: it was expected to end."""
        days = [claim.when.day for claim in self.claims if claim.when]
        return days[-1] if days and self.kind is Kind.STATE else None

    @property
    def withheld(self) -> bool:
        """A fact as it was known in the past can rest on words that have since been undone."""
        return any(claim.withheld for claim in self.claims)

    def as_current(self) -> "Fact":
        """As it looked while it held, with no sign of what came after."""
        return replace(self, valid_to=None, retired_at=None, replaced_by=None)

    def holds(self, at: datetime) -> bool:
        return self.valid_from <= at and (self.valid_to is None or at < self.valid_to)
