"""Learning from a stretch: with the reader if the model answers, and with the rules if not."""

from collections.abc import Sequence
from dataclasses import replace

import structlog

from memory.domain.claims import Claim
from memory.domain.episodes import Episode, Role
from memory.domain.refusals import Reason, Refusal
from memory.journal.readings import Result, is_loose, settle
from memory.journal.rows import Learning
from memory.learn.known import MOST_FACTS, MOST_LATER, is_current
from memory.learn.offline import rules
from memory.learn.reader import Failed, Reader, ReadingContext
from memory.learn.reader_input import next_positions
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

    async def learn(self, messages: Sequence[Episode], around: ReadingContext) -> tuple[list[Result], bool]:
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

    async def link(self, loose: Sequence[Claim], own: View, around: ReadingContext) -> bool:
        """Sets one person's new facts beside those that they have elsewhere. False if the model is away.

        `own` is all that they may see.
        """
        seen, kinds, owner = around.view.viewer.places, {claim.kind for claim in loose}, [loose[0].owner.id]
        theirs = await own.facts(kinds, owner, history=True)
        elsewhere = [fact for fact in theirs if fact.first.place not in seen]
        older = [f for f in elsewhere if f.first.order < loose[-1].order and is_current(f, loose[0].said_at)]
        newer = [f.first for f in elsewhere if f.first.order > loose[0].order and is_loose(f.first)][:MOST_LATER]
        if self._reader and (older or newer) and loose[0].place in own.viewer.places:
            known = [*older[-MOST_FACTS:], *(fact for fact in theirs if newer and fact.first in loose)]
            try:
                result = await self._reader.link([*(loose if older else ()), *newer], known, around.people)
            except ModelDownError:
                return False
            except ModelOutputError as error:
                result = Result([], 0, refusals=[Refusal(loose[0].episode, error.reason, "stretch")])
            await self._store(result, Learning.DONE)
        return True

    async def _after_a_failure(self, message: Episode, around: ReadingContext) -> Result:
        result, unread = await self._by_rules([message], around), self._memory.unread
        tried = await unread.refusals([message.id])
        if sum(one.part == "message" for one in tried) >= TRIES:
            await unread.mark([message.id], [Learning.PROVISIONAL], Learning.DONE)
        return result

    async def _by_rules(self, messages: list[Episode], around: ReadingContext) -> Result:
        (_, change), now = await self._memory.journal.head(), self._clock()
        positions, result = (
            await next_positions(around.view, messages),
            Result([message if message.via else rules.marked(message) for message in messages], change),
        )
        # The rules take every "I" for the speaker, which in a file or a forward it need not be.
        for message in (message for message in messages if message.role is Role.STATEMENT and not message.via):
            waits = around.people.reviews(message.speaker)
            readings = rules.read(message, around.people.holidays(message.speaker))
            if rules.leaves_unread(message):
                result.refusals.append(Refusal(message.id, Reason.TOO_LONG, "sentence"))
            for position, reading in enumerate(readings, positions.get(message.id, 0)):
                claim = Claim.of(reading, message, position, "rules", now, waits=waits)
                result.claims.append(replace(claim, reviewers=(message.speaker.id,) * waits))
        return await self._store(result, Learning.PROVISIONAL)

    async def _store(self, result: Result, learning: Learning) -> Result:
        settled = await self._memory.journal.database.transact(settle, result, learning, self._clock())
        return replace(result, claims=[claim for claim in result.claims if claim.episode in settled])
