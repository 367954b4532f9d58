"""Learning from one message: with the model if it answers, and with the rules if not."""

from collections.abc import Sequence
from dataclasses import replace

import structlog

from memory.domain.claims import Act, Claim, Kind, Reader, Reading
from memory.domain.episodes import Episode, Role
from memory.domain.facts import Fact
from memory.domain.tasks import find_tasks
from memory.domain.words import keywords
from memory.journal.journal import Journal, Learning
from memory.learn.extract import THREAD_MESSAGES, extract
from memory.learn.offline import rules
from memory.learn.offline.vocabulary import SMALL_TALK
from memory.learn.validate import Context
from memory.ports import Clock, Model, ModelDownError, ModelOutputError
from memory.recall.recipes import LEARN, Query
from memory.recall.view import View

OWN_OPEN = 6
"""The speaker's latest open promises are always shown: "그거 끝났어요" has nothing to search by."""

log = structlog.get_logger()


async def learn(
    episode: Episode,
    thread: Sequence[Episode],
    view: View,
    journal: Journal,
    model: Model | None,
    clock: Clock,
    *,
    review_all: bool,
) -> None:
    async def settle(read: Episode, readings: Sequence[Reading], reader: Reader, state: Learning) -> None:
        claims = [
            Claim.of(reading, episode, position, reader, clock(), waits=review_all or _waits(reading, episode))
            for position, reading in enumerate(readings)
        ]
        await journal.settle(read, claims, state, clock())

    if not keywords(SMALL_TALK.sub("", episode.text)):
        return await settle(episode, [], "rules", Learning.DONE)
    unusable = False
    if model:
        earlier = [said for said in await view.readable(thread) if said.role is Role.STATEMENT]
        earlier = earlier[:1] + earlier[1:][1 - THREAD_MESSAGES :]
        try:
            readings, asks = await extract(model, Context(episode, earlier, await _known(episode, earlier, view)))
        except (ModelDownError, ModelOutputError) as error:
            log.warning("extraction fell back on the rules", episode=episode.id, cause=str(error))
            unusable = isinstance(error, ModelOutputError)
        else:
            role = Role.REQUEST if asks and episode.addressed and not readings else episode.role
            return await settle(replace(episode, role=role), readings, "model", Learning.DONE)
    await settle(episode, rules.read(episode), "rules", Learning.PROVISIONAL)
    if unusable:
        await journal.close_learning(episode.id)
    return None


def _waits(reading: Reading, episode: Episode) -> bool:
    """One's own plain statement is kept at once. A check of a colleague's work is one's own observation."""
    about_another = reading.owner != episode.speaker and reading.act is not Act.CHECK
    return about_another or reading.confidence == "low"


async def _known(episode: Episode, thread: Sequence[Episode], view: View) -> dict[str, Fact]:
    """The few facts that the message may continue, as they stood when it was said."""
    at = episode.said_at
    people = {person.id for said in (episode, *thread) for person in (said.speaker, *said.mentions)}
    promises = [fact for fact in await view.facts([Kind.COMMITMENT], people, true_at=at) if fact.commitment]
    here = [fact for fact in promises if episode.in_reply and any(c.thread == episode.thread for c in fact.claims)]
    own = [fact for fact in promises if fact.owner == episode.speaker and fact.commitment and fact.commitment.is_open]
    query = Query(
        text=episode.text,
        people=(episode.speaker.id,),
        tasks=find_tasks(episode.text, episode.repository),
        true_at=at,
    )
    found = [
        item for item in (await view.recall(LEARN, query)).evidence if isinstance(item, Fact) and not item.valid_to
    ]
    facts = {
        fact.id: fact for fact in (*here[-OWN_OPEN:], *found, *own[-OWN_OPEN:]) if fact.first.episode != episode.id
    }
    return {f"F{number}": fact for number, fact in enumerate(facts.values(), 1)}
