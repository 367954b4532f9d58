"""The fold from claims to facts. It is pure, so any order of arrival gives the same facts."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby

from memory.domain.claims import LINKS, OUTCOMES, PROMISES, Act, Claim, Kind
from memory.domain.commitments import Commitment
from memory.domain.episodes import Person
from memory.domain.facts import Fact
from memory.domain.graph.entities import plain
from memory.domain.matching import candidates, may_change, topic
from memory.domain.words import RUN, fold_case, keywords

# One value at a time for each topic: a person's own, or the team's in one place.
PERSONAL = frozenset({Kind.PREFERENCE, Kind.PROFILE, Kind.STATE})
SHARED = frozenset({Kind.DECISION, Kind.CONCEPT})
_IMPLIES_A_PROMISE = frozenset({Act.MOVE, Act.BLOCK, Act.REPEAT})


@dataclass(frozen=True)
class Folded:
    facts: list[Fact] = field(default_factory=list)
    """Closed and future ones too."""
    doubts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each claim that fits several commitments, their ids. Such a claim changes nothing."""

    def fact_of(self, claim_id: str) -> Fact | None:
        """Also by the id of a claim that has since been edited or read again."""
        return next((f for f in self.facts for c in f.claims if claim_id == c.id or claim_id in c.replaces), None)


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
    return Folded(sorted(_handed_over(facts), key=lambda fact: fact.first.order), doubts)


def _handed_over(facts: list[Fact]) -> Iterator[Fact]:
    """A candidates file cannot point to what it replaces. So a day that names a new owner ends those that it omits."""
    owned = defaultdict[Hashable, list[Fact]](list)
    for fact in facts:
        if not fact.first.linked and fact.first.relation and fact.first.relation[0] == "owns" and not fact.valid_to:
            owned[fact.first.place, plain(fact.first.facet)].append(fact)
        else:
            yield fact
    for group in owned.values():
        said, held = (
            sorted(((c, plain(c.subject)) for f in group for c in f.claims), key=lambda pair: pair[0].order),
            dict[str, Fact](),
        )
        for _, pairs in groupby(said, key=lambda pair: pair[0].owner.local(pair[0].said_at).date()):
            named = list(pairs)
            if heir := next((claim for claim, key in named if key not in held), None):
                for key in held.keys() - {key for _, key in named}:
                    yield replace(held.pop(key), valid_to=heir.said_at, retired_at=heir.kept_at, replaced_by=heir.id)
            for claim, key in named:
                before = held.get(key) or Fact(kind=claim.kind, claims=(), valid_from=claim.effective_at)
                held[key] = replace(before, claims=(*before.claims, claim))
        yield from held.values()


def _linked(said: list[Claim]) -> tuple[list[Claim], set[str]]:
    """The claims with edits and links applied to what each is about, and the ids of those merged as duplicates."""
    edits: dict[str | None, str] = {old: claim.id for claim in said for old in claim.replaces}
    present = {claim.id for claim in said}
    links = {
        edits.get(link.other, link.other): link
        for link in said
        if link.act in LINKS and edits.get(link.about, link.about) in present
    }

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
    loose: dict[str | None, Claim] = {}
    doubts: dict[str, tuple[str, ...]] = {}
    for claim in said:
        if claim.act in OUTCOMES:
            outcomes[claim.tasks[0]] = claim
            for key in involving[claim.tasks[0]].keys() & promises.keys():
                promises[key] = promises[key].after(claim)
        for key in involving[claim.tasks[0]].keys() & promises.keys() if claim.act is Act.REVIEWED else ():
            if promises[key].is_kept_by(claim):
                promises[key] = promises[key].after(claim)
        if claim.kind is not Kind.COMMITMENT:
            continue
        if claim.linked and (report := loose.pop(claim.about, None)):  # more is said of work that nobody promised
            promises[report.id], home[report.id] = Commitment(report.owner).after(report), report.id
        named = promises.get(home.get(claim.about or "", ""))
        if claim.linked:
            choices = {home[key]: promises[home[key]] for key in claim.choices if key in home and not named}
            found = [named] if named else list(choices.values())
            found = [one for one in found if claim.act is not Act.ACCEPT or one.can_pass_to(claim.speaker)]
        elif (
            named and may_change(claim, named) and (named.is_open or claim.act is not Act.ASSERT or claim.id in merged)
        ):
            found = [named]
        else:
            found = candidates(claim, [promises[key] for key in involving[claim.owner.id] if key in promises])
        if len(found) > 1:
            doubts[claim.id] = tuple(commitment.claims[0].id for commitment in found)
        elif found or _opens(claim):
            before = found[0] if found else Commitment(claim.owner)
            after = before.after(claim)
            for task in after.watched:
                if task in outcomes and task not in before.watched:
                    after = after.after(outcomes[task])
            key = home[claim.id] = after.claims[0].id
            if claim.act is Act.OFFER and claim.counterpart:
                for early in _volunteered(promises, home, key, claim.counterpart):
                    after, home[early.id] = after.after(early), key
            promises[key] = after
            if claim.linked and claim.about:  # if the request is gone, what was said about it goes to its acceptance
                home.setdefault(claim.about, key)
            for party in (
                after.owner.id,
                *after.watched,
                *([claim.counterpart.id] if claim.counterpart else []),
            ):
                involving[party][key] = None
        elif claim.act is Act.REPORT and claim.stands_alone and (claim.linked or topic(claim.subject) or claim.tasks):
            loose[claim.id] = claim
    return list(promises.values()), list(loose.values()), doubts


def _volunteered(promises: dict[str, Commitment], home: dict[str, str], key: str, person: Person) -> tuple[Claim, ...]:
    """Takes out the promise of someone who said that they would take this one over, before it was offered to them."""
    for own, commitment in promises.items():
        first = commitment.claims[0]
        if own != key and (first.act, first.speaker, home.get(first.about or "")) == (Act.ACCEPT, person, key):
            return promises.pop(own).claims
    return ()


def _opens(claim: Claim) -> bool:
    """Whether it makes a promise when it finds none. A move of work that Daybook never heard of tells of that work."""
    if not claim.linked:
        return claim.act is Act.ASSERT
    return claim.act in PROMISES or (claim.act in _IMPLIES_A_PROMISE and not claim.about)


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
        valid_to=commitment.lapsed(at),
        commitment=commitment,
        status=commitment.status(at),
    )


def _topics(said: list[Claim]) -> Iterable[list[Claim]]:
    topics: defaultdict[Hashable, list[Claim]] = defaultdict(list)
    homes: dict[tuple[Hashable, str | None], Hashable] = {}
    for claim in said:
        if claim.kind is Kind.COMMITMENT:
            continue
        # A claim continues only a fact of its own kind. Unless the reader linked it, a personal one is its owner's.
        family = (claim.kind, None if claim.kind in SHARED else claim.owner.id)
        if claim.linked:
            key = homes.get((claim.kind, claim.about)) or claim.about or claim.id
        else:
            key = homes.get((family, claim.about)) or (family, _topic_key(claim))
        homes[family, claim.id] = homes[claim.kind, claim.id] = key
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
        if current and _restates(claim, current, claim.id in merged):
            current = replace(current, claims=(*current.claims, claim))
            continue
        if current and claim.linked and claim.act is Act.DROP and not _names(claim, current):
            continue  # what it ends has been replaced already
        start = claim.effective_at
        if current:
            if claim.act is Act.CORRECT and not claim.starts:
                start = current.valid_from
            # What is moved or corrected gives way at once, though its successor may start much later.
            end = {Act.MOVE: min(start, claim.said_at), Act.CORRECT: current.valid_from}.get(claim.act, start)
            ended = claim.act is Act.DROP
            yield replace(
                current,
                claims=(*current.claims, claim) if ended else current.claims,
                valid_to=max(end if claim.linked else start, current.valid_from),
                retired_at=claim.kept_at,
                replaced_by=None if ended else claim.id,
            )
        current = None if claim.act is Act.DROP else Fact(kind=claim.kind, claims=(claim,), valid_from=start)
    if current:
        yield current


def _names(claim: Claim, fact: Fact) -> bool:
    return any(earlier.id == claim.about for earlier in fact.claims)


def _restates(claim: Claim, fact: Fact, merged: bool) -> bool:
    if claim.linked:
        return claim.act is not Act.DROP and (merged or (claim.act is Act.REPEAT and _names(claim, fact)))
    lapsed = fact.expected_end is not None and fact.expected_end < claim.owner.local(claim.said_at).date()
    return claim.act is Act.ASSERT and (merged or (_wording(claim) == _wording(fact.first) and not lapsed))
