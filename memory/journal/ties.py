"""The keys by which a claim finds those that can bear on it, without a read of its owner's whole history.

A claim offers some keys and seeks others. Two are tied if one seeks what the other offers. Ties may be too many, and
never too few. They are stored, so a change to them, or to the words that they are made of, takes a migration.
"""

from collections.abc import Iterable

from memory.domain.claims import Act, Claim, Kind, Trait
from memory.domain.episodes import digest
from memory.domain.matching import Clue, clues_in, clues_sought

LABELLING = frozenset({Trait.URGENT, Trait.CAN_WAIT})


def ties_of(claim: Claim) -> set[int]:
    """What it seeks is negative."""
    if claim.kind is not Kind.COMMITMENT:
        return {_key(("trait", trait)) for trait in LABELLING.intersection(claim.traits)}
    # Two claims that name a third are tied even if that one has gone.
    named = [("claim", key) for key in (claim.about, claim.other, *claim.choices, *claim.replaces) if key]
    offered = [("claim", claim.id), ("party", claim.owner.id), *named, *clues_in(claim)]
    if claim.counterpart or claim.act is Act.ACCEPT:
        people = (person.id for person in (claim.owner, claim.speaker, claim.counterpart) if person)
        offered += [(role, person) for person in people for role in ("party", "handover")]
    sought = [] if claim.linked else clues_sought(claim)
    if sought:  # a promise that has changed hands offers its words under its first owner
        sought.append(("handover", (claim.speaker if claim.act is Act.ACCEPT else claim.owner).id))
    return {*map(_key, offered), *(-_key(clue) for clue in (*named, *sought))}


def seeking_people(people: Iterable[str]) -> set[int]:
    """Finds each promise that was ever theirs, or offered to them."""
    return {-_key(("party", person)) for person in people}


def seeking_labels() -> set[int]:
    return {-_key(("trait", trait)) for trait in LABELLING}


def _key(clue: Clue) -> int:
    return int(digest(*clue)[:15], 16)
