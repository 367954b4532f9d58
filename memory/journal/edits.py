"""What an edit, or a message that arrives late, does to the readings around it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from difflib import get_close_matches

import sqlalchemy as sa

from memory.domain.claims import Claim
from memory.domain.episodes import Episode, Role
from memory.domain.words import sentences, widen
from memory.journal.rows import Learning
from memory.journal.tables import claims, episodes, uses

ANSWERS, ANSWERED_WITHIN = 5, timedelta(minutes=30)
LONGEST_SENTENCE = 1000
_READ = episodes.c.learning.in_([Learning.DONE, Learning.UNLINKED]) & (episodes.c.role == Role.STATEMENT)


def carried(made: Sequence[Claim], before: str, after: str, now: datetime) -> Iterator[Claim]:
    """The claims of an edited message, moved onto its new words and rid of the old ones.

    A verdict stays. Any other claim is withdrawn, and remains only so that the next reading can take its place.
    """
    rewritten = [line for line in sentences(after) if line not in before and len(line) <= LONGEST_SENTENCE]
    for claim in made:
        if claim.excerpt in after:
            excerpt = claim.excerpt
        else:
            old = widen(before, claim.excerpt) if claim.excerpt in before else ""
            excerpt = next(iter(get_close_matches(old[:LONGEST_SENTENCE], rewritten, n=1)), "")
        if excerpt == claim.excerpt and claim.reader == "person" and not claim.borrowed:
            yield claim
        elif excerpt:
            moved = replace(claim, excerpt=excerpt).in_its_own_words(after)
            yield replace(moved, withdrawn_at=claim.kept_at or now, withdrawal=claim.withdrawal or "replaced")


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
