"""Which claims a fold needs, so that a read costs what it asks about and not the whole journal."""

from collections.abc import Collection, Iterable

from memory.domain.claims import OUTCOMES, Claim, Kind
from memory.domain.fold import SHARED
from memory.journal.gate import Gate, Ids


async def strands(gate: Gate, kinds: Collection[Kind], owners: Ids) -> list[Claim]:
    """Every claim that can bear on these people's facts of these kinds."""
    found = await gate.claims(kinds=SHARED.intersection(kinds))
    found += await gate.claims(kinds=set(kinds) - SHARED - {Kind.COMMITMENT}, owners=owners)
    if Kind.COMMITMENT in kinds:
        promised = await _commitments(gate, owners)
        watched = {task for claim in promised for task in (*claim.tasks, *claim.blockers)}
        found += promised + [
            seen for seen in await gate.claims(kinds=[Kind.EVENT], tasks=watched) if seen.act in OUTCOMES
        ]
    return unique(found)


async def strands_through(gate: Gate, claims: Collection[Claim]) -> list[Claim]:
    """These claims, and every claim that can bear on their facts."""
    findings = [claim.id for claim in claims if claim.kind is Kind.FINDING]
    linked = [claim for claim in claims if claim.reader != "tracker" and claim.kind is not Kind.FINDING]
    return unique(
        [
            *claims,
            *await gate.claims(about=findings),
            *await strands(gate, {c.kind for c in linked}, {c.owner.id for c in linked}),
        ]
    )


def unique(claims: Iterable[Claim]) -> list[Claim]:
    return list({claim.id: claim for claim in claims}.values())


async def _commitments(gate: Gate, owners: Ids) -> list[Claim]:
    """A handover joins two people's commitments, so follow it in both directions."""
    found = await gate.claims(kinds=[Kind.COMMITMENT], owners=owners)
    if owners is None:
        return found
    found += await gate.claims(counterparts=owners)
    parties = {person.id for claim in found for person in (claim.owner, claim.counterpart) if person}
    return found if parties <= set(owners) else await _commitments(gate, parties.union(owners))
