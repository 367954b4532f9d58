"""Learning from a stretch: with the reader if the model answers, and with the rules if not."""

from collections.abc import Sequence
from dataclasses import replace

import structlog

from memory.domain.claims import Claim
from memory.domain.episodes import Episode, Role
from memory.domain.refusals import Refusal
from memory.journal.readings import Result, settle
from memory.journal.rows import Learning
from memory.learn.briefing import next_positions
from memory.learn.known import MOST_FACTS, is_current
from memory.learn.offline import rules
from memory.learn.reader import Failed, Reader, Surroundings
from memory.memory import Memory
from memory.ports import Clock, Model, ModelDownError, ModelOutputError
from memory.recall.view import View

TRIES = 3
"""How often the model is given a message by itself, before the rules' reading of it stands."""

log = structlog.get_logger()


class Learner:
    def __init__(self, memory: Memory, model: Model | None, clock: Clock) -> None:
        self._memory, self._clock = memory, clock
        self._reader = Reader(memory, model, clock) if model else None

    async def learn(self, messages: Sequence[Episode], around: Surroundings) -> tuple[list[Result], bool]:
        """What was stored, and whether the model was there to the end."""
        results, left = [], {message.id: message for message in messages}
        try:
            if self._reader:
                async for result in self._reader.read(messages, around):
                    if isinstance(result, Failed):
                        results.append(await self._after_a_failure(left.pop(result.message.id), around))
                    else:
                        results.append(await self._store(result, Learning.DONE))
                        for message in result.messages:
                            del left[message.id]
        except ModelDownError as error:
            log.warning("reading fell back on the rules", episode=next(iter(left)), cause=str(error))
        if left:
            results.append(await self._by_rules(list(left.values()), around))
        return results, not left

    async def link(self, loose: Sequence[Claim], own: View, around: Surroundings) -> bool:
        """Sets one person's new facts beside those that they have elsewhere. False if the model is away.

        `own` is all that they may see.
        """
        seen = around.view.viewer.places
        facts = [
            fact
            for fact in await own.facts({claim.kind for claim in loose}, [loose[0].owner.id], history=True)
            if fact.first.place not in seen
            and fact.first.order < loose[-1].order
            and is_current(fact, loose[0].said_at)
        ]
        if self._reader and facts and loose[0].place in own.viewer.places:
            try:
                result = await self._reader.link(loose, facts[-MOST_FACTS:], around.people)
            except ModelDownError:
                return False
            except ModelOutputError as error:
                result = Result([], 0, refusals=[Refusal(loose[0].episode, error.reason, "stretch")])
            await self._store(result, Learning.DONE)
        return True

    async def _after_a_failure(self, message: Episode, around: Surroundings) -> Result:
        result, unread = await self._by_rules([message], around), self._memory.unread
        if sum(refusal.part == "message" for refusal in await unread.refusals([message.id])) >= TRIES:
            await unread.mark([message.id], [Learning.PROVISIONAL], Learning.DONE)
        return result

    async def _by_rules(self, messages: list[Episode], around: Surroundings) -> Result:
        (_, change), now = await self._memory.journal.head(), self._clock()
        positions, result = (
            await next_positions(around.view, messages),
            Result(list(map(rules.marked, messages)), change),
        )
        for message in (message for message in messages if message.role is Role.STATEMENT):
            waits = around.people.reviews(message.speaker)
            for position, reading in enumerate(rules.read(message), positions.get(message.id, 0)):
                result.claims.append(Claim.of(reading, message, position, "rules", now, waits=waits))
        return await self._store(result, Learning.PROVISIONAL)

    async def _store(self, result: Result, learning: Learning) -> Result:
        settled = await self._memory.journal.database.transact(settle, result, learning, self._clock())
        return replace(result, claims=[claim for claim in result.claims if claim.episode in settled])
