"""Compaction links duplicates and settles contradictions. It only adds claims, so sources and history survive."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

import structlog

from memory.domain.claims import Act, Kind, Reading
from memory.domain.facts import Fact
from memory.domain.fold import SHARED
from memory.domain.words import RUN, content_words, fold_case, shorten, stem
from memory.ports import Model, ModelDownError, ModelOutputError
from prompts.compact import groups

# Promises, states and events that read alike can still be two, so only a person merges those.
KINDS = frozenset(Kind) - {Kind.COMMITMENT, Kind.STATE, Kind.EVENT, Kind.FINDING}
NEWEST = 150

log = structlog.get_logger()


def link(older: Fact, newer: Fact, act: Act) -> Reading:
    anothers = older.owner if older.owner != newer.owner else None
    return Reading(
        kind=newer.kind,
        act=act,
        text="",
        excerpt="",
        owner=newer.owner,
        counterpart=anothers,
        about=older.id,
        other=newer.id,
    )


def audiences(facts: Iterable[Fact]) -> list[list[Fact]]:
    """The facts that may be compared: of one kind, in one place, and one person's unless the kind is the team's."""
    found: defaultdict[Hashable, list[Fact]] = defaultdict(list)
    for fact in facts:
        found[fact.kind, fact.first.place, None if fact.kind in SHARED else fact.owner.id].append(fact)
    return [group for group in found.values() if len(group) > 1]


async def links(facts: Sequence[Fact], model: Model | None) -> list[Reading]:
    """For one audience, oldest first. Without a model, only the same words in the same order are duplicates."""
    alike: defaultdict[tuple[str, ...], list[Fact]] = defaultdict(list)
    for fact in facts:
        alike[_words(fact) or (fact.id,)].append(fact)
    found = [reading for same in alike.values() for reading in _chain(same, Act.MERGE)]
    labelled = {f"F{number}": same[0] for number, same in enumerate(list(alike.values())[-NEWEST:], 1)}
    if model is None or len(labelled) < 2:
        return found
    rows = [{"id": label, "kind": fact.kind.value, "text": shorten(fact.text, 300)} for label, fact in labelled.items()]
    try:
        proposed = await model.ask(groups(rows))
    except (ModelDownError, ModelOutputError) as error:
        log.warning("compaction went without the model", cause=str(error))
        return found
    for group in proposed.groups:
        members = [labelled.pop(label) for label in group.ids if label in labelled]  # each fact joins one group
        members.sort(key=lambda fact: fact.first.order)
        found += _chain(members, Act.MERGE if group.relation == "duplicate" else Act.SUPERSEDE)
    return found


def _words(fact: Fact) -> tuple[str, ...]:
    """Which little words matter in what the reader wrote is for the model to say."""
    return tuple(RUN.findall(fold_case(fact.text)) if fact.first.linked else map(stem, content_words(fact.text)))


def _chain(facts: list[Fact], act: Act) -> Iterator[Reading]:
    return (link(older, newer, act) for older, newer in pairwise(facts))
