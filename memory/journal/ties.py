"""The keys by which a claim finds those that can bear on it, without a read of its owner's whole history.

A claim offers some keys and seeks others. Two are tied if one seeks what the other offers. Ties may be too many, and
never too few. They are stored, so a change to them, or to the words that they are made of, takes a migration.
"""

from collections.abc import Iterable

from memory.domain.claims import Act, Claim, Kind, Trait
from memory.domain.episodes import digest
from memory.domain.matching import Clue, clues_in, clues_sought, whereabouts

LABELLING = frozenset({Trait.URGENT, Trait.CAN_WAIT})


def ties_of(claim: Claim) -> set[int]:
    """What it seeks is negative."""
    if claim.kind is not Kind.COMMITMENT:
        return {_key(("trait", trait)) for trait in LABELLING.intersection(claim.traits)}
    offered = [("claim", claim.id), *_named(claim), *clues_in(claim)]
    if _may_change_hands(claim):
        offered += [("handover", person.id) for person in (claim.owner, claim.speaker, claim.counterpart) if person]
    sought = [] if claim.linked else clues_sought(claim)
    if sought:  # a promise that has changed hands offers its words under its first owner
        sought.append(("handover", (claim.speaker if claim.act is Act.ACCEPT else claim.owner).id))
    return {*map(_key, offered), *(-_key(clue) for clue in (*_named(claim), *sought))}


def seeking_colleagues(people: Iterable[str], own: Iterable[Claim]) -> set[int]:
    """Given all of these people's own claims on promises, the keys that can lead to anyone else's."""
    keys = {-_key(("handover", person)) for person in people}
    for claim in own:
        shared = set(map(_key, (*_named(claim), *whereabouts(claim))))
        keys |= {_key(("claim", claim.id)), *shared, *(-key for key in shared)}
        keys.update(ties_of(claim) if _may_change_hands(claim) else ())
    return keys


def seeking_labels() -> set[int]:
    return {-_key(("trait", trait)) for trait in LABELLING}


def _named(claim: Claim) -> list[Clue]:
    """It both seeks and offers these, so two claims that name a third are tied even if that one has gone."""
    return [("claim", key) for key in (claim.about, claim.other, *claim.choices, *claim.replaces) if key]


def _may_change_hands(claim: Claim) -> bool:
    return bool(claim.counterpart) or claim.act is Act.ACCEPT


def _key(clue: Clue) -> int:
    return int(digest(*clue)[:15], 16)
