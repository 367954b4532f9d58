"""The fold from claims to facts. It is pure, so any order of arrival gives the same facts."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from memory.domain.claims import LINKS, OUTCOMES, Act, Claim, Kind
from memory.domain.commitments import Commitment
from memory.domain.facts import Fact
from memory.domain.matching import candidates, may_change, topic
from memory.domain.words import RUN, fold_case, keywords

# One value at a time for each topic: a person's own, or the team's in one place.
PERSONAL = frozenset({Kind.PREFERENCE, Kind.PROFILE, Kind.STATE})
SHARED = frozenset({Kind.DECISION, Kind.CONCEPT})


@dataclass(frozen=True)
class Folded:
    facts: list[Fact] = field(default_factory=list)
    """Closed and future ones too."""
    doubts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each claim that fits several commitments, their ids. Such a claim changes nothing."""

    def fact_of(self, claim_id: str) -> Fact | None:
        return next((fact for fact in self.facts if any(claim.id == claim_id for claim in fact.claims)), None)


def fold(claims: Iterable[Claim], true_at: datetime, known_at: datetime) -> Folded:
    said = sorted((claim for claim in claims if claim.known(known_at)), key=lambda claim: claim.order)
    said, merged = _linked(said)
    promises, loose, doubts = _gather(said, merged)
    at = min(true_at, known_at)
    facts = [
        *(_commitment_fact(commitment, at) for commitment in promises),
        *(Fact(kind=Kind.EVENT, claims=(claim,), valid_from=claim.effective_at) for claim in loose),
        *(fact for claims in _topics(said) for fact in _timeline(claims, merged)),
    ]
    return Folded(sorted(facts, key=lambda fact: fact.first.order), doubts)


def _linked(said: list[Claim]) -> tuple[list[Claim], set[str]]:
    """The claims with edits and links applied to what each is about, and the ids of those merged as duplicates."""
    edits: dict[str | None, str] = {old: claim.id for claim in said for old in claim.replaces}
    links = {edits.get(claim.other, claim.other): claim for claim in said if claim.act in LINKS}

    def pointed(claim: Claim) -> Claim:
        about = links.get(claim.id, claim).about
        about = edits.get(about, about)
        return claim if about == claim.about else replace(claim, about=about)

    merged = {key for key, link in links.items() if key and link.act is Act.MERGE}
    return [pointed(claim) for claim in said if claim.act not in LINKS], merged


def _gather(said: list[Claim], merged: set[str]) -> tuple[list[Commitment], list[Claim], dict[str, tuple[str, ...]]]:
    """Give each claim to its commitment. Reports that fit none come back loose."""
    promises: dict[str, Commitment] = {}
    home: dict[str, str] = {}
    involving: defaultdict[str, dict[str, None]] = defaultdict(dict)  # by person and by task
    outcomes: dict[str, Claim] = {}
    loose: list[Claim] = []
    doubts: dict[str, tuple[str, ...]] = {}
    for claim in said:
        if claim.act in OUTCOMES:
            outcomes[claim.tasks[0]] = claim
            for key in involving[claim.tasks[0]]:
                promises[key] = promises[key].after(claim)
        if claim.kind is not Kind.COMMITMENT:
            continue
        named = promises.get(home.get(claim.about or "", ""))
        if named and may_change(claim, named) and (named.is_open or claim.act is not Act.ASSERT or claim.id in merged):
            found = [named]
        else:
            found = candidates(claim, [promises[key] for key in involving[claim.owner.id]])
        if len(found) > 1:
            doubts[claim.id] = tuple(commitment.claims[0].id for commitment in found)
        elif found or claim.act is Act.ASSERT:
            before = found[0] if found else Commitment(claim.owner)
            after = before.after(claim)
            for task in after.watched:
                if task in outcomes and task not in before.watched:
                    after = after.after(outcomes[task])
            key = home[claim.id] = after.claims[0].id
            promises[key] = after
            for party in (
                after.owner.id,
                *after.watched,
                *([claim.counterpart.id] if claim.counterpart else []),
            ):
                involving[party][key] = None
        elif claim.act is Act.REPORT and claim.stands_alone and (topic(claim.subject) or claim.tasks):
            loose.append(claim)
    return list(promises.values()), loose, doubts


def commitment_at(claims: Sequence[Claim], at: datetime) -> Commitment:
    """The commitment as it stood at a time. A correction holds from the moment of what it corrects."""
    commitment, included = Commitment(claims[0].owner), True
    for claim in claims:
        included = claim is claims[0] or claim.effective_at <= at or (included and claim.act is Act.CORRECT)
        if included:
            commitment = commitment.after(claim)
    return commitment


def _commitment_fact(whole: Commitment, at: datetime) -> Fact:
    first = whole.claims[0]
    commitment = whole if all(claim.said_at <= at for claim in whole.claims) else commitment_at(whole.claims, at)
    return Fact(
        kind=Kind.COMMITMENT,
        claims=commitment.claims,
        valid_from=first.said_at,
        commitment=commitment,
        status=commitment.status(at),
    )


def _topics(said: list[Claim]) -> Iterable[list[Claim]]:
    topics: defaultdict[Hashable, list[Claim]] = defaultdict(list)
    homes: dict[tuple[Hashable, str | None], Hashable] = {}
    for claim in said:
        if claim.kind is Kind.COMMITMENT:
            continue
        # A claim can only continue a fact of its own kind, and a personal one only for the same person.
        family = (claim.kind, None if claim.kind in SHARED else claim.owner.id)
        key = homes[family, claim.id] = homes.get((family, claim.about)) or (family, _topic_key(claim))
        topics[key].append(claim)
    return topics.values()


def _topic_key(claim: Claim) -> Hashable:
    name = keywords(claim.subject) or _wording(claim), claim.facet
    if claim.kind is Kind.STATE:
        return name, claim.starts  # two leaves in different weeks are two states
    if claim.kind in PERSONAL:
        return name
    if claim.kind in SHARED:
        return name, claim.place
    return claim.id if claim.kind in (Kind.EVENT, Kind.FINDING) else _wording(claim)


def _wording(claim: Claim) -> tuple[str, ...]:
    return tuple(RUN.findall(fold_case(claim.text)))


def _timeline(claims: list[Claim], merged: set[str]) -> Iterator[Fact]:
    """One topic's values. Each new one closes the one before it; a correction takes its place."""
    current: Fact | None = None
    for claim in claims:
        if current and claim.act is Act.ASSERT and (claim.id in merged or _restates(claim, current)):
            current = replace(current, claims=(*current.claims, claim))
            continue
        start = claim.effective_at
        if current:
            if claim.act is Act.CORRECT and not claim.starts:
                start = current.valid_from
            ended = claim.act is Act.DROP
            yield replace(
                current,
                claims=(*current.claims, claim) if ended else current.claims,
                valid_to=max(start, current.valid_from),
                retired_at=claim.kept_at,
                replaced_by=None if ended else claim.id,
            )
        current = None if claim.act is Act.DROP else Fact(kind=claim.kind, claims=(claim,), valid_from=start)
    if current:
        yield current


def _restates(claim: Claim, fact: Fact) -> bool:
    lapsed = fact.expected_end is not None and fact.expected_end < claim.owner.local(claim.said_at).date()
    return _wording(claim) == _wording(fact.first) and not lapsed
