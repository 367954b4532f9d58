"""Which claims a fold needs, so that a read costs what it asks about and not the whole journal."""

from collections.abc import Collection, Iterable

from memory.domain.claims import OUTCOMES, Claim, Kind
from memory.domain.fold import SHARED
from memory.journal.gate import Gate, Ids


async def related_claims(gate: Gate, kinds: Collection[Kind], owners: Ids) -> list[Claim]:
    """Every claim that can bear on these people's facts of these kinds."""
    found = await gate.claims(kinds=SHARED.intersection(kinds))
    found += await _with_counterparts(gate, set(kinds) - SHARED - {Kind.COMMITMENT}, owners)
    if Kind.COMMITMENT in kinds:
        promised = await _with_counterparts(gate, [Kind.COMMITMENT], owners)
        watched = {task for claim in promised for task in (*claim.tasks, *claim.blockers)}
        found += promised + [
            seen for seen in await gate.claims(kinds=[Kind.EVENT], tasks=watched) if seen.act in OUTCOMES
        ]
    return unique(found)


async def with_related_claims(gate: Gate, claims: Collection[Claim]) -> list[Claim]:
    """These claims, and every claim that can bear on their facts."""
    findings = [claim.id for claim in claims if claim.kind is Kind.FINDING]
    linked = [claim for claim in claims if claim.reader != "tracker" and claim.kind is not Kind.FINDING]
    return unique(
        [
            *claims,
            *await gate.claims(about=findings),
            *await related_claims(gate, {c.kind for c in linked}, {c.owner.id for c in linked}),
        ]
    )


def unique(claims: Iterable[Claim]) -> list[Claim]:
    return list({claim.id: claim for claim in claims}.values())


async def _with_counterparts(gate: Gate, kinds: Collection[Kind], owners: Ids) -> list[Claim]:
    """A handover, or a claim that replaces a colleague's fact, joins two people's facts: follow it both ways."""
    found = await gate.claims(kinds=kinds, owners=owners)
    if owners is None:
        return found
    found += [claim for claim in await gate.claims(counterparts=owners if kinds else ()) if claim.kind in kinds]
    parties = {person.id for claim in found for person in (claim.owner, claim.counterpart) if person}
    return found if parties <= set(owners) else await _with_counterparts(gate, kinds, parties.union(owners))
