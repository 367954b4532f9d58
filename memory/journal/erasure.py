"""Erasure: an episode's words leave the journal, and so do the copies that other records made of them."""

import re
from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches

import sqlalchemy as sa

from memory.domain.claims import Act, Claim, Kind
from memory.domain.episodes import Episode, Role, digest
from memory.domain.words import MASK, RUN, fold_case, sentences, without_sentences
from memory.journal.rows import body_of, next_change, put_claims, read_claims, read_episodes, tied_to, touch
from memory.journal.tables import COPY, PART, claims, episodes, tasks, uses, verdicts
from memory.sql.database import ERASED

_NEW_VALUES = (Act.ASSERT, Act.MOVE, Act.CORRECT)


def erase_episodes(connection: sa.Connection, episode_ids: Collection[str], *, forwards: bool = True) -> None:
    """Each leaves a tombstone, also one that was never stored: its message may yet be delivered late."""
    episode_ids = {*episode_ids, *connection.scalars(tied_to(episode_ids, *((PART, COPY) if forwards else (PART,))))}
    episode_ids = {*episode_ids, *acts_on(connection, episode_ids), *_dictated_in(connection, episode_ids)}
    erase(connection, episode_ids)
    for episode_id in episode_ids:
        connection.execute(episodes.insert(), {"id": episode_id, "change": next_change(connection)})


def erase_forwards(connection: sa.Connection, originals: Collection[str]) -> bool:
    """For messages that stay, but with other words or for fewer readers. False if there were none."""
    if copies := connection.scalars(tied_to(originals, COPY)).all():
        erase_episodes(connection, copies)
    return bool(copies)


def erase_answered(connection: sa.Connection, request_id: str) -> None:
    """A request that is not kept. Its reminders and proposals stay, and still go if it is deleted in Slack."""
    made = sa.exists().where(episodes.c.id == uses.c.episode, episodes.c.role.in_([Role.REMINDER, Role.PROPOSAL]))
    spared = connection.scalars(uses.delete().where(uses.c.source == request_id, made).returning(uses.c.episode)).all()
    erase_episodes(connection, [request_id])
    for key in spared:
        connection.execute(uses.insert(), {"episode": key, "source": request_id})


def erase_claims(
    connection: sa.Connection, unwanted: Collection[Claim], *, only: bool = False, forwards: bool = True
) -> None:
    """Forget these claims with their sentences. The rest of a message stays if it says something else.

    With `only`, so do the words that another claim shares with them.
    """
    ids = {claim.id for claim in unwanted}
    for episode in read_episodes(connection, episodes.c.id.in_({claim.episode for claim in unwanted})):
        excerpts = [claim.excerpt for claim in unwanted if claim.episode == episode.id]
        made = read_claims(connection, claims.c.episode == episode.id)
        others = [claim for claim in made if not any(claim.excerpt in e or e in claim.excerpt for e in excerpts)]
        others = [claim for claim in made if ids.isdisjoint((claim.id, claim.cause))] if only else others
        _keep_only(connection, episode, without_sentences(episode.text, excerpts), made, others, forwards=forwards)


def erase_passages(connection: sa.Connection, episode_id: str, passages: Collection[str]) -> None:
    """A claim that quotes one goes, and one that only repeats its words falls back on the rest of the message."""
    for episode in read_episodes(connection, episodes.c.id == episode_id):
        text = episode.text
        for passage in passages:
            text = text.replace(passage, "")
        made = read_claims(connection, claims.c.episode == episode.id)
        text = text.strip() if RUN.search(text) else ""
        others = [replace(c.in_its_own_words(text), borrowed=c.borrowed) for c in made if c.excerpt in text]
        _keep_only(connection, episode, text, made, others)


def _keep_only(
    connection: sa.Connection,
    episode: Episode,
    text: str,
    made: list[Claim],
    kept: list[Claim],
    *,
    forwards: bool = True,
) -> None:
    if not all(claim.excerpt in text for claim in kept):  # they share a sentence with what goes
        text = "\n".join(dict.fromkeys(claim.excerpt for claim in kept))
    if episode.role is not Role.STATEMENT or not text:
        erase_episodes(connection, [episode.id], forwards=forwards)
        return
    staying = {claim.id for claim in kept}
    bypass(connection, [claim for claim in made if claim.id not in staying])
    connection.execute(claims.delete().where(claims.c.episode == episode.id))
    put_claims(connection, kept)
    before = connection.scalar(sa.select(episodes.c.excised).where(episodes.c.id == episode.id))
    gone = [sentence_hash(episode, sentence) for sentence in sentences(episode.text) if sentence not in text]
    excised = " ".join([*(before or "").split(), *gone])
    touch(connection, episode.id, body=body_of(replace(episode, text=text)), excised=excised)
    erase_episodes(connection, _dictated_in(connection, [episode.id]))
    erase_forwards(connection, [episode.id] if forwards else [])
    recall_copies(connection, [episode.id], _links_to(connection, episode.id, staying, made))
    connection.info[ERASED] = True


def _links_to(connection: sa.Connection, source: str, staying: set[str], made: list[Claim]) -> set[str]:
    """The wordless records that link only claims which stay. Without one, what it had replaced would hold again."""
    going = {claim.id for claim in made} - staying
    found = read_claims(connection, claims.c.episode.in_(sa.select(uses.c.episode).where(uses.c.source == source)))
    spoilt = {c.episode for c in found if c.text or c.excerpt or not c.other or going & {c.about, c.other}}
    return {claim.episode for claim in found} - spoilt


def mask(connection: sa.Connection, episode_ids: Collection[str], secret: str) -> None:
    """In these episodes, in their claims, and in whatever took words from them."""

    def masked(words: str) -> str:
        return re.sub(re.escape(secret), MASK, words, flags=re.IGNORECASE)

    seen = set[str]()
    while ids := set(episode_ids) - seen:
        seen |= ids
        for episode in read_episodes(connection, episodes.c.id.in_(ids)):
            made = read_claims(connection, claims.c.episode == episode.id)
            put_claims(connection, [claim.reworded(masked) for claim in made])
            clean = replace(episode, text=masked(episode.text), masked=episode.masked or secret in episode.text)
            found = [(len(secret), secret_hash(episode, secret))] if clean.text != episode.text else []
            touch(connection, episode.id, body=body_of(replace(clean, secrets=(*episode.secrets, *found))))
        episode_ids = connection.scalars(sa.select(uses.c.episode).where(uses.c.source.in_(ids))).all()
    connection.info[ERASED] = True


def without_excised(episode: Episode, excised: str | None, kept: str) -> Episode:
    """An edit arrives with all of the message, also the sentences that were forgotten, of which only hashes are left.

    If one of those has been reworded, any new sentence could be it. Then only those that are like a kept one stay.
    """
    if not excised:
        return episode
    text, old = episode.text, sentences(kept)
    hashes = {sentence: sentence_hash(episode, sentence) for sentence in sentences(text)}
    new = [sentence for sentence, hashed in hashes.items() if hashed not in excised and sentence not in old]
    if set(excised.split()) <= set(hashes.values()):
        staying = {*old, *new}
    else:
        changed = (sentence for sentence in old if sentence not in hashes)
        staying = {*old, *(close for sentence in changed for close in _alike(sentence, new))}
    for sentence in sorted(hashes.keys() - staying, key=len, reverse=True):
        text = text.replace(sentence, "").strip()
    return replace(episode, text=text)


def _alike(sentence: str, others: list[str]) -> list[str]:
    return get_close_matches(sentence, [other for other in others if len(other) <= 1000], n=1, cutoff=0.8)


def forget_verdicts(connection: sa.Connection, person: str) -> None:
    connection.execute(verdicts.delete().where(verdicts.c.person == person))


def erase(connection: sa.Connection, episode_ids: Collection[str]) -> None:
    gone = read_claims(connection, claims.c.episode.in_(episode_ids))
    observed = {claim.tasks[0] for claim in gone if claim.reader == "tracker"}
    bypass(connection, gone)
    connection.execute(claims.delete().where(claims.c.episode.in_(episode_ids)))
    connection.execute(uses.delete().where(uses.c.episode.in_(episode_ids)))
    connection.execute(episodes.delete().where(episodes.c.id.in_(episode_ids)))
    unmentioned = ~sa.exists().where(claims.c.task == tasks.c.ref)
    connection.execute(tasks.delete().where(tasks.c.ref.in_(observed), tasks.c.state != "open", unmentioned))
    recall_copies(connection, episode_ids)
    connection.info[ERASED] = True


def bypass(connection: sa.Connection, gone: Collection[Claim]) -> None:
    """What replaced a value that goes now replaces the one before it, which would otherwise hold again beside it."""
    for middle in sorted(gone, key=lambda claim: claim.order):
        if middle.linked and middle.about and middle.kind is not Kind.COMMITMENT:
            (middle,) = read_claims(connection, claims.c.id == middle.id)  # its own may have been bypassed
            anothers = middle.counterpart or middle.owner
            later = [c for c in read_claims(connection, claims.c.about == middle.id) if c.act in _NEW_VALUES]
            put_claims(connection, [replace(claim, about=middle.about, counterpart=anothers) for claim in later])


def acts_on(connection: sa.Connection, sources: Collection[str]) -> set[str]:
    """Each Done, Move or Drop of a promise in these episodes. It goes where the promise goes, and outlives an edit."""
    query = (
        sa.select(episodes.c.id)
        .join(uses, uses.c.episode == episodes.c.id)
        .join(claims, claims.c.episode == episodes.c.id)
        .where(uses.c.source.in_(sources), episodes.c.role == Role.ACTION, claims.c.kind == Kind.COMMITMENT)
    )
    return set(connection.scalars(query))


def _dictated_in(connection: sa.Connection, sources: Collection[str]) -> set[str]:
    """Reminders and drafts. Each goes with its message, and outlives an edit, which is not answered again."""
    query = sa.select(episodes.c.id).join(uses, uses.c.episode == episodes.c.id)
    dictated = episodes.c.role.in_([Role.REMINDER, Role.DRAFT])
    return set(connection.scalars(query.where(uses.c.source.in_(sources), dictated)))


def secret_hash(episode: Episode, secret: str) -> str:
    """Too short to confirm a guess."""
    return digest(episode.id, secret.lower())[:3]


def sentence_hash(episode: Episode, sentence: str) -> str:
    return digest(episode.id, *RUN.findall(fold_case(sentence)))


def recall_copies(connection: sa.Connection, sources: Collection[str], spared: Collection[str] = ()) -> bool:
    """A run loses the answer that it gave, a finding goes, and a claim falls back on its own message's words."""
    staying = {*spared, *acts_on(connection, sources), *_dictated_in(connection, sources)}
    stale = uses.c.source.in_(sources) & uses.c.episode.not_in(staying)
    users = set(connection.scalars(uses.delete().where(stale).returning(uses.c.episode)))
    for episode in read_episodes(connection, episodes.c.id.in_(users)):
        if episode.role in (Role.ACTION, Role.PROPOSAL) and not set(sources).isdisjoint(episode.uses):
            erase_episodes(connection, [episode.id])
            continue
        made = read_claims(connection, claims.c.episode == episode.id)
        copies = [claim for claim in made if not set(sources).isdisjoint(claim.borrowed)]
        connection.execute(claims.delete().where(claims.c.id.in_([claim.id for claim in copies])))
        put_claims(
            connection,
            [claim.in_its_own_words(episode.text) for claim in copies if episode.role in (Role.STATEMENT, Role.NOTE)],
        )
        touch(connection, episode.id, body=body_of(replace(episode, text="") if episode.role is Role.RUN else episode))
        recall_copies(connection, [episode.id], spared)
        connection.info[ERASED] = True
    return bool(users)
