"""Stores what was read from a stretch, in one transaction, in the place of any earlier reading."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date, datetime
from difflib import SequenceMatcher

import sqlalchemy as sa

from memory.domain.claims import Claim, Kind
from memory.domain.episodes import Episode, Role
from memory.domain.fold import PERSONAL
from memory.domain.refusals import Refusal
from memory.journal.erasure import erase_episodes, mask
from memory.journal.rows import (
    Learning,
    body_of,
    insert_episode,
    note_uses,
    put_claims,
    read_claims,
    read_episodes,
    touch,
)
from memory.journal.tables import claims, episodes, refusals, verdicts


@dataclass
class Result:
    """One reading of some messages."""

    messages: list[Episode]
    change: int
    """The journal's latest change when the reading began."""
    claims: list[Claim] = field(default_factory=list)
    links: list[tuple[Episode, Claim]] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    secrets: list[tuple[Episode, str]] = field(default_factory=list)
    off_record: list[Episode] = field(default_factory=list)


def settle(connection: sa.Connection, result: Result, learning: Learning, now: datetime) -> list[str]:
    """Returns the messages that were settled. One that changed while it was being read stays unread."""
    fresh, made, twins = _unchanged(connection, result), list[Claim](), dict[str | None, str]()
    for message in fresh:
        own = [claim for claim in result.claims if claim.episode == message.id]
        earlier = read_claims(connection, claims.c.episode == message.id)
        live = [claim for claim in earlier if not claim.withdrawal]
        kept = _kept(connection, earlier, message.text)
        kept += live if learning is Learning.PROVISIONAL else ()  # the rules improve on no reading
        twins |= {c.id: k.id for c in own for k in kept if c.kind is k.kind and _overlap(c, k, message.text)}
        own = [claim for claim in own if not any(_overlap(claim, other, message.text) for other in kept)]
        own = _as_heirs(own, [claim for claim in earlier if claim not in kept], message.text)
        put_claims(connection, [replace(c, withdrawn_at=now, withdrawal="replaced") for c in live if c not in kept])
        made += own
        note_uses(connection, message.id, (source for claim in own for source in claim.borrowed))
        # Until the model has read it, the rules have said whether it is a request.
        only_asks = message.asks if message.addressed and learning is Learning.DONE else message.role is Role.REQUEST
        role = Role.REQUEST if only_asks and not (own or live) else Role.STATEMENT
        state = (
            Learning.DONE
            if role is Role.REQUEST and not message.transient
            else Learning.UNLINKED
            if any(map(is_loose, own))
            else learning
        )
        touch(connection, message.id, learning=state, role=role, body=body_of(replace(message, role=role)))
    put_claims(connection, [replace(claim, about=twins.get(claim.about, claim.about)) for claim in made])
    for episode, link in result.links:
        ends = connection.scalars(sa.select(claims.c.id).where(claims.c.id.in_([link.about, link.other]))).all()
        if len(ends) == 2 and not connection.scalar(sa.select(episodes.c.id).where(episodes.c.id == episode.id)):
            insert_episode(connection, episode, [link], now)
    count_refusals(connection, result.refusals, now)
    for message, secret in result.secrets:
        mask(connection, [message.id], secret)
    wishes = [message for message in fresh if message.transient and learning is Learning.DONE]
    if unwanted := [*result.off_record, *wishes]:
        erase_episodes(connection, [message.id for message in unwanted])
    return [message.id for message in fresh]


def is_loose(claim: Claim) -> bool:
    """Whether it may belong with a fact that its owner has where the reader could not look."""
    return claim.linked and claim.kind in {Kind.COMMITMENT, *PERSONAL} and not (claim.about or claim.unowned)


def count_refusals(connection: sa.Connection, refused: Iterable[Refusal], now: datetime) -> None:
    if rows := [asdict(refusal) | {"at": now} for refusal in refused]:
        connection.execute(refusals.insert(), rows)


def _unchanged(connection: sa.Connection, result: Result) -> list[Episode]:
    """The messages that are as they were read, and whose claims rest only on such."""
    ids = {message.id for message in result.messages}
    sources = {source for claim in result.claims for source in claim.borrowed}
    newer = episodes.c.id.in_(ids | sources) & (episodes.c.change > result.change)
    unread = episodes.c.id.in_(ids) & episodes.c.learning.not_in([Learning.DONE, Learning.UNLINKED])
    stored = {episode.id: (episode.text, episode.place) for episode in read_episodes(connection, unread)}
    stale = set(connection.scalars(sa.select(episodes.c.id).where(newer)))
    stale |= {message.id for message in result.messages if stored.get(message.id) != (message.text, message.place)}
    homes = {claim.id: claim.episode for claim in result.claims}
    while more := {c.episode for c in result.claims if stale & {*c.borrowed, homes.get(c.about or "")}} - stale:
        stale |= more
    return [message for message in result.messages if message.id not in stale]


def _kept(connection: sa.Connection, earlier: Sequence[Claim], text: str) -> list[Claim]:
    """The claims that a person has made, judged or acted on, and those that share their words."""
    standing = [claim for claim in earlier if claim.withdrawal != "replaced"]
    if not (ids := [claim.id for claim in standing]):
        return []
    judged = connection.scalars(sa.select(verdicts.c.claim).where(verdicts.c.claim.in_(ids)))
    acted_on = {*judged, *(c.about for c in read_claims(connection, claims.c.about.in_(ids)) if c.reader == "person")}
    settled = [claim for claim in standing if claim.id in acted_on or claim.reader == "person"]
    return [claim for claim in standing if claim in settled or any(_overlap(claim, one, text) for one in settled)]


def _as_heirs(fresh: list[Claim], earlier: Collection[Claim], text: str) -> list[Claim]:
    """What was said about an earlier claim counts for the one that now stands on its words."""
    heirs = {claim.id: claim for claim in fresh}
    for old in earlier:
        fits = {
            new.id: (new.act is old.act, SequenceMatcher(None, old.text, new.text).ratio())
            for new in fresh
            if (new.kind, bool(new.cause)) == (old.kind, bool(old.cause)) and _overlap(new, old, text)
            if not old.is_hearsay or (new.owner, _day(new)) == (old.owner, _day(old))  # their answer was to that
        }
        if fits:
            heir = heirs[max(fits, key=fits.__getitem__)]
            about = heir.about or (None if heir.linked or old.linked else old.about)
            heirs[heir.id] = replace(heir, about=about, replaces=(*heir.replaces, old.id))
    return list(heirs.values())


def _day(claim: Claim) -> date | None:
    return claim.when.day if claim.when else None


def _overlap(one: Claim, other: Claim, text: str) -> bool:
    starts = [text.find(claim.excerpt) for claim in (one, other)]
    return -1 not in starts and max(starts) < min(starts[0] + len(one.excerpt), starts[1] + len(other.excerpt))
