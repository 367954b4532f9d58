"""Which claims a fold needs, so that a read costs what it asks about and not the whole journal."""

from collections.abc import Collection, Iterable

from memory.domain.claims import LINKS, OUTCOMES, Act, Claim, Kind
from memory.domain.fold import SHARED
from memory.journal.gate import Gate, Ids
from memory.journal.rows import topic_of
from memory.journal.ties import seeking_colleagues, ties_of


async def related_claims(gate: Gate, kinds: Collection[Kind], owners: Ids) -> list[Claim]:
    """Every claim that can bear on these people's facts of these kinds."""
    found = await gate.claims(kinds=SHARED.intersection(kinds))
    found += await _with_counterparts(gate, set(kinds) - SHARED - {Kind.COMMITMENT}, owners)
    if Kind.COMMITMENT in kinds:
        promised = await gate.claims(kinds=[Kind.COMMITMENT], owners=owners)
        promised += await gate.claims_tied(seeking_colleagues(owners, promised), promised) if owners else []
        found += await _with_outcomes(gate, promised)
    return unique(found)


async def with_related_claims(gate: Gate, claims: Collection[Claim]) -> list[Claim]:
    """These claims, and every claim that can bear on their facts."""
    findings = [claim.id for claim in claims if claim.kind is Kind.FINDING]
    linked = [claim for claim in claims if claim.reader != "tracker" and claim.kind is not Kind.FINDING]
    promised = [claim for claim in linked if claim.kind is Kind.COMMITMENT]
    tied = await gate.claims_tied({key for claim in promised for key in ties_of(claim)}, promised)
    return unique(
        [
            *claims,
            *await gate.claims(about=findings),
            *await _joined(gate, [claim for claim in linked if claim.kind is not Kind.COMMITMENT]),
            *await _with_outcomes(gate, [*promised, *tied]),
        ]
    )


def unique(claims: Iterable[Claim]) -> list[Claim]:
    return list({claim.id: claim for claim in claims}.values())


async def _with_outcomes(gate: Gate, promised: list[Claim]) -> list[Claim]:
    watched = {task for claim in promised for task in (*claim.tasks, *claim.blockers)}
    seen = await gate.claims(kinds=[Kind.EVENT], tasks=watched)
    return promised + [claim for claim in seen if claim.act in (*OUTCOMES, Act.REVIEWED)]


async def _joined(gate: Gate, claims: Collection[Claim]) -> list[Claim]:
    """Followed from claim to claim. Promises are not, since they have ties."""
    found, ids, topics = {claim.id: claim for claim in claims}, set[str](), set[str]()
    while True:
        named = {key for c in found.values() for key in (c.id, c.about, c.other, *c.replaces) if key} - ids
        worded = {topic_of(c.kind, c.place, c.facet, c.owner.id) or "" for c in found.values() if not c.linked} - topics
        if not (named or worded):
            break
        ids, topics = ids | named, topics | worded
        found |= {c.id: c for c in await gate.claims_joined_to(named, worded) if c.kind is not Kind.COMMITMENT}
    # An edit gives a claim a new id, which no column leads to from the old one.
    present = {key for claim in found.values() for key in (claim.id, *claim.replaces) if not claim.withdrawal}
    ends = ((claim, key) for claim in found.values() for key in (claim.about, claim.act in LINKS and claim.other))
    return [*found.values(), *await gate.claims(kinds={c.kind for c, key in ends if key and key not in present})]


async def _with_counterparts(gate: Gate, kinds: Collection[Kind], owners: Ids) -> list[Claim]:
    """A handover, or a claim that replaces a colleague's fact, joins two people's facts: follow it both ways."""
    found = await gate.claims(kinds=kinds, owners=owners)
    if owners is None:
        return found
    found += [claim for claim in await gate.claims(counterparts=owners if kinds else ()) if claim.kind in kinds]
    parties = {person.id for claim in found for person in (claim.owner, claim.counterpart) if person}
    return found if parties <= set(owners) else await _with_counterparts(gate, kinds, parties.union(owners))
