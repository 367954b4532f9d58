"""What an edit, or a message that arrives late, does to the readings around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from unicodedata import normalize

import sqlalchemy as sa

from memory.domain.claims import Claim, Kind
from memory.domain.dates import find_dates
from memory.domain.episodes import Episode, Role
from memory.domain.fold import fold
from memory.domain.words import MASK, RUN, coverage, keywords, sentences, widen
from memory.journal.erasure import secret_hash, sentence_hash
from memory.journal.rows import Learning, body_of, put_claims, read_claims, read_episodes, tied_to, touch
from memory.journal.tables import PART, claims, episodes, uses
from memory.redact.values import REFERENCE, is_password

ANSWERS, ANSWERED_WITHIN = 5, timedelta(minutes=30)
LONGEST_SENTENCE = 1000
ALIKE, ALIKE_IF_ANOTHERS = 0.75, 0.9
"""How much of a sentence has to stay for it to be the same promise. A colleague agreed to those very words."""
_IN_A_WORD = re.compile("(?<=[A-Za-z])[A-Za-z]")
_EDGE = rf"(?!{_IN_A_WORD.pattern})\S"
_EVER = datetime(9000, 1, 1, tzinfo=UTC)
_READ = episodes.c.learning.in_([Learning.DONE, Learning.UNLINKED]) & (episodes.c.role == Role.STATEMENT)


def carried(made: Sequence[Claim], before: str, after: str, now: datetime) -> Iterator[Claim]:
    """The claims of an edited message, moved onto its new words and rid of the old ones.

    A verdict stays, and so until the next reading does the model's claim on an unchanged sentence. Any other is
    withdrawn, and remains only so that the next reading can take its place.
    """
    rewritten = [line for line in sentences(after) if line not in before and len(line) <= LONGEST_SENTENCE]
    for claim in made:
        old = widen(before, claim.excerpt) if claim.excerpt in before else ""
        alike = ALIKE_IF_ANOTHERS if claim.is_hearsay else ALIKE
        close = get_close_matches(old[:LONGEST_SENTENCE], rewritten, n=1, cutoff=alike)
        if not close and claim.withheld and claim.withdrawal:  # what was undone stays so, however it is reworded
            others = [line[:LONGEST_SENTENCE] for line in sentences(before) if line not in old]
            named = (line for line in rewritten if coverage(keywords(claim.text), line))
            close = [line for line in named if not get_close_matches(line, others, n=1, cutoff=ALIKE)]
        if claim.kind is Kind.COMMITMENT and not claim.withdrawal:
            close = [line for line in close if _names_the_same(claim, old, line)]
        excerpt = claim.excerpt if claim.excerpt in after else next(iter(close), "")
        if excerpt == claim.excerpt and claim.reader == "person" and not claim.borrowed:
            yield claim
        elif excerpt:
            moved = replace(claim, excerpt=excerpt).in_its_own_words(after)
            stands = claim.withdrawal or (
                claim.reader == "model" and RUN.findall(old) == RUN.findall(widen(after, excerpt))
            )
            yield moved if stands else replace(moved, withdrawn_at=claim.kept_at or now, withdrawal="replaced")


def _names_the_same(claim: Claim, old: str, new: str) -> bool:
    """Whether it is a spelling that has changed, and not the work: what was done is not done for other work."""
    named, now = (
        keywords(claim.subject or claim.text) & keywords(old),
        [normalize("NFD", word) for word in keywords(new)],
    )
    staying = [word for word in named if get_close_matches(normalize("NFD", word), now, n=1, cutoff=ALIKE)]
    return len(staying) > len(named) / 2 or not named


def pin_followers(connection: sa.Connection, made: Sequence[Claim]) -> None:
    """The rules find a change's promise by its words. Before an edit changes those, each change is tied to its id."""
    if owners := {claim.owner.id for claim in made if claim.kind is Kind.COMMITMENT and not claim.linked}:
        theirs = read_claims(connection, (claims.c.kind == Kind.COMMITMENT) & claims.c.owner.in_(owners))
        for fact in fold(theirs, _EVER, _EVER).facts:
            if any(claim.episode == made[0].episode for claim in fact.claims):
                loose = (c for c in fact.claims[1:] if not (c.linked or c.about) and c.kind is Kind.COMMITMENT)
                put_claims(connection, [replace(claim, about=fact.id) for claim in loose])


def still_masked(old: Episode, after: str) -> str:
    """An edit arrives with the secret that the reader had found, or with one that has lost its label."""
    for length, hashed in old.secrets:
        for start in reversed([found.start() for found in re.finditer(_EDGE, after)]):
            words = after[start : start + length]
            whole = len(words) == length and not _IN_A_WORD.match(after, start + length)
            if whole and secret_hash(old, words) == hashed and words not in old.text:
                after = after[:start] + MASK + after[start + length :]
    if after.count(MASK) >= old.text.count(MASK):
        return after

    def masked(found: re.Match[str]) -> str:
        word = found[0]
        return MASK if word not in old.text and is_password(word) and not REFERENCE.match(word) else word

    return re.sub(r"\S*[^\s.,]", masked, after)


def answers(reaction: Episode, message: Episode, sentence: str) -> bool:
    """Whether the message said this when the reaction was put."""
    return reaction.revision >= message.revision or sentence_hash(message, sentence) in reaction.answers


def carry_reactions(connection: sa.Connection, old: Episode, new: Episode) -> None:
    """A reaction goes on answering the sentences that an edit has left alone, or has only spelled anew."""
    on_it = episodes.c.id.in_(tied_to([old.id], PART)) & (episodes.c.role == Role.ACTION)
    if not (reactions := read_episodes(connection, on_it)):
        return
    before, formerly = [line for line in sentences(old.text) if len(line) <= LONGEST_SENTENCE], dict[str, str]()
    for line in sentences(new.text):
        close = [line] if line in before else get_close_matches(line[:LONGEST_SENTENCE], before, n=1, cutoff=ALIKE)
        if close and _respelled(close[0], line, old.speaker.local(old.said_at)):
            formerly[line] = close[0]
    for reaction in reactions:
        same = tuple(sentence_hash(new, line) for line, was in formerly.items() if answers(reaction, old, was))
        touch(connection, reaction.id, body=body_of(replace(reaction, answers=same)))


def _respelled(old: str, new: str, said_at: datetime) -> bool:
    """With no new word, and no other date: "Tuesday" is spelled much like "Thursday"."""
    before = [normalize("NFD", word) for word in keywords(old)]
    added = keywords(new) - keywords(old)
    days = [{(when.due, when.at) for when in find_dates(text, said_at)} for text in (old, new)]
    spellings = all(w.isalpha() and get_close_matches(normalize("NFD", w), before, n=1, cutoff=ALIKE) for w in added)
    return spellings and days[0] in (set(), days[1])


def reread_dependents(connection: sa.Connection, episode_id: str, unread: Learning) -> None:
    resting = sa.select(uses.c.episode).where(uses.c.source == episode_id)
    connection.execute(episodes.update().where(episodes.c.id.in_(resting), _READ).values(learning=unread))


def reread_answers(connection: sa.Connection, late: Episode, unread: Learning) -> None:
    """A "will do" that was read without the request before it gave no claim."""
    for near in (episodes.c.thread == late.thread, episodes.c.said_at <= late.said_at + ANSWERED_WITHIN):
        after = sa.select(episodes.c.id).where(episodes.c.place == late.place, episodes.c.said_at > late.said_at, near)
        if ids := connection.scalars(after.order_by(episodes.c.said_at).limit(ANSWERS)).all():
            silent = ~sa.exists().where(claims.c.episode == episodes.c.id)
            connection.execute(episodes.update().where(episodes.c.id.in_(ids), _READ, silent).values(learning=unread))
