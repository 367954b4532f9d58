"""Who is reading: the places that a reply may draw on."""

from dataclasses import dataclass

from memory.domain.claims import Claim, Kind


@dataclass(frozen=True)
class Viewer:
    """Places are opaque here. The application decides which of them an audience may see."""

    places: frozenset[str]
    muted: frozenset[tuple[str, Kind]] = frozenset()
    """Kinds that their owner has switched off: stored, but kept out of evidence."""

    @classmethod
    def of(cls, *places: str) -> "Viewer":
        return cls(frozenset(places))

    def hides(self, claim: Claim) -> bool:
        return claim.withheld or (claim.owner.id, claim.kind) in self.muted
