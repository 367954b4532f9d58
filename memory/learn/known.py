"""The few facts that a stretch may continue, and the later claims that may continue it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import batched, zip_longest
from math import ceil

from memory.domain.claims import LINKS, Act, Claim, Kind
from memory.domain.episodes import Episode, Person
from memory.domain.facts import Fact
from memory.domain.fold import PERSONAL, fold
from memory.domain.tasks import find_tasks
from memory.journal.related_claims import related_claims, unique, with_related_claims
from memory.recall.recipes import LEARN, Query
from memory.recall.view import View

LEAST_FACTS, MOST_FACTS, MOST_LATER = 24, 60, 20
SEARCHES, RECENT_CLAIMS, LATER_CLAIMS = 6, 40, 200
FRESH = timedelta(days=14)
"""How long finished work may still be checked or rolled back without being named."""


async def known_facts(
    view: View, new: Sequence[Episode], earlier: Sequence[Episode], people: Sequence[Person], now: datetime
) -> list[Fact]:
    """As they stood when the stretch ended, without any earlier reading of it. Oldest first."""
    end, unread = new[-1].said_at, {message.id for message in new}
    searches = await _searched(view, [*earlier[-1:], *new], end)
    talked_of = await view.claims(episodes=[message.id for message in earlier])
    recent = await view.claims(places=[new[0].place], until=end, newest=RECENT_CLAIMS)
    claims = await with_related_claims(view, [*talked_of, *recent, *(claim for found in searches for claim in found)])
    claims += await related_claims(view, {Kind.COMMITMENT, *PERSONAL}, [person.id for person in people])
    # What waits for review is shown when its own people speak again, or each follow-up would be a new fact.
    speakers = {message.speaker for message in new}
    claims = [
        replace(c, kept_at=now) if c.waits and c.reviewers and speakers & {c.speaker, c.owner} else c
        for c in unique(claims)
    ]
    heard = (c for c in claims if c.said_at <= end and c.episode not in unread and not view.viewer.hides(c))
    facts = [fact for fact in fold(heard, end, now).facts if not fact.valid_to or fact.commitment]
    facts.sort(key=lambda fact: fact.claims[-1].order, reverse=True)
    fact_of = {claim.id: fact for fact in facts for claim in fact.claims if claim.reader != "tracker"}

    def facts_of(some: Iterable[Claim]) -> list[Fact]:
        return [fact_of[claim.id] for claim in some if claim.id in fact_of and claim.kind is not Kind.FINDING]

    queues = [facts_of(reversed(talked_of)), *map(facts_of, searches), facts_of(reversed(recent))]
    for person in people:
        own = [f for f in facts if f.owner == person or (f.commitment and f.commitment.asked_of(person, end))]
        work = [fact for fact in own if fact.first.kind is Kind.COMMITMENT]
        queues += [
            [fact for fact in work if is_current(fact, end)],
            [fact for fact in own if fact.kind in PERSONAL and is_current(fact, end)],
            [f for f in work if not is_current(f, end) and end - f.claims[-1].said_at < FRESH][:3],
        ]
    chosen = list({fact.id: fact for turn in zip_longest(*queues) for fact in turn if fact}.values())
    return sorted(chosen[: min(MOST_FACTS, LEAST_FACTS + len(new))], key=lambda fact: fact.first.order)


async def later_claims(view: View, new: Sequence[Episode], people: Collection[Person], now: datetime) -> list[Claim]:
    """Those said after the stretch began, and read before it, that continue nothing."""
    unread, since = {message.id for message in new}, new[0].said_at

    def candidates(claims: Iterable[Claim]) -> list[Claim]:
        usable = (c for c in claims if c.linked and c.known(now) and not view.viewer.hides(c))
        return [c for c in usable if c.said_at > since and c.episode not in unread and not (c.act in LINKS or c.cause)]

    if not candidates(await view.claims(since=since, oldest=LATER_CLAIMS)):
        return []
    theirs = candidates(await view.claims(owners=[person.id for person in people], since=since, oldest=LATER_CLAIMS))
    found = candidates(claim for search in await _searched(view, new, now, since) for claim in search)
    here = candidates(await view.claims(places=[new[0].place], since=since, oldest=LATER_CLAIMS))
    ranked = unique([*(claim for claim in theirs if claim.act is not Act.ASSERT), *found, *theirs, *here])
    heard = (claim for claim in await with_related_claims(view, ranked) if claim.episode not in unread)
    continuing = {claim.id for fact in fold(heard, now, now).facts for claim in fact.claims[1:]}
    targets = {claim.id for claim in await view.claims(ids={claim.about for claim in ranked if claim.about})}
    loose = [c for c in ranked if c.id not in continuing and (c.kind is Kind.COMMITMENT or c.about not in targets)]
    return sorted(loose[:MOST_LATER], key=lambda claim: claim.order)


async def _searched(
    view: View, messages: Sequence[Episode], at: datetime, since: datetime | None = None
) -> list[list[Claim]]:
    """A search for each few messages, since one for them all would find only what they share."""
    found = []
    for some in batched(messages, ceil(len(messages) / SEARCHES)):
        text = "\n".join(message.text for message in some)
        query = Query(
            text=text,
            people=tuple(message.speaker.id for message in some),
            tasks=find_tasks(text, some[0].repository),
            since=since,
            true_at=at,
        )
        if not (recall := await view.recall(LEARN, query)).searched:
            break
        found.append([item.first for item in recall.evidence if isinstance(item, Fact)])
    return found


def is_current(fact: Fact, at: datetime) -> bool:
    """Open work, or what still holds. A state that names no end is not news for ever, though a search may find it."""
    if fact.first.kind is Kind.COMMITMENT:
        return bool(fact.commitment and fact.commitment.is_open and not fact.valid_to)
    stale = fact.kind is Kind.STATE and (fact.expected_end or fact.claims[-1].said_at.date()) + FRESH < at.date()
    return not (fact.valid_to or stale)
