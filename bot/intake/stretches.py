"""Has memory read a stretch, with the view and the people of the place where it was said."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from bot.core.places import Destination, channel_of, thread_place, user_of
from bot.people.withdrawals import Withdrawal, send_receipt
from bot.reply import say
from bot.reply.catalogue import Localizer, language_of
from bot.services import Services
from bot.skills.conversation import ThreadReader, unstored_thread
from memory.domain.audience import Viewer
from memory.domain.episodes import Episode, Person, Role, Via, digest
from memory.journal.readings import Result, is_loose
from memory.journal.rows import Learning
from memory.learn.learner import Learner
from memory.learn.people import People
from memory.learn.reactions import heed_reactions
from memory.learn.reader import ReadingContext
from memory.memory import Memory
from memory.recall.view import View

STRETCH = 40
"""The most messages of live talk that are read together."""


async def stored_episode(memory: Memory, episode_id: str) -> Episode | None:
    entry = await memory.journal.entry(episode_id)
    if entry is None or entry.place is None:
        return None
    return next(iter(await memory.view(Viewer.of(entry.place)).episodes(ids=[episode_id])), None)


async def reading_context(services: Services, message: Episode) -> ReadingContext:
    """The rules read a message by itself, so without a model nothing is asked of Slack."""
    viewer, colleagues, keeper = Viewer.of(message.place), [], user_of(message.place)
    if services.reader:
        channel, _, parent = message.thread.partition(":")
        # Only what is isolated itself may take words from the isolated part of its thread.
        inside = parent if message.place == thread_place(message.place, message.thread) else None
        here = Destination(user=keeper or message.speaker.id, channel=channel, alone=bool(keeper), thread=inside)
        audience = (await services.access.audience(here)).viewer
        viewer, colleagues = (
            replace(audience, places=audience.places | viewer.places),
            await services.access.people(here),
        )
    return ReadingContext(services.memory.view(viewer), People(colleagues, await services.people.all(), bool(keeper)))


class StretchReader:
    def __init__(self, services: Services, read_thread: ThreadReader | None = None, *, quiet: bool = False) -> None:
        """`quiet` is for history: it posts nothing."""
        self._services, self._read_thread, self._quiet = services, read_thread, quiet
        self._learner = Learner(services.memory, services.reader, services.clock)
        self.scripted = False
        """Set for a replay script, whose prompts must not depend on what happens to be indexed by then."""

    async def read_around(self, episode_id: str, state: Learning = Learning.PENDING) -> None:
        """Reads this message, if it is still in this state, with those beside it that are too."""
        services, journal = self._services, self._services.memory.journal
        if not (entry := await journal.entry(episode_id)) or not entry.place:
            return
        async with services.locks.hold("read", entry.place):
            # What has failed waits for its own retry, and holds up nothing.
            failing = await services.jobs.failures.keys("learn" if state is Learning.PENDING else "reread")
            waiting = await services.memory.unread.in_place(entry.place, state, 2 * STRETCH + len(failing))
            if len(waiting) > STRETCH and episode_id not in waiting[:STRETCH]:  # a backlog is mostly read from its head
                waiting = await services.memory.unread.in_place(entry.place, state)
            if episode_id in waiting:
                waiting = [key for key in waiting if key == episode_id or key not in failing]
                live = state is Learning.PENDING
                start = max(0, waiting.index(episode_id) - (STRETCH * 3 // 4 if live else 0))
                await self._read(entry.place, waiting[start : start + STRETCH], live=live)
            elif entry.learning == Learning.IMPORTED:
                await self._read(entry.place, [episode_id], live=True)

    async def read_with_parts(self, episode_id: str) -> None:
        """A long file is more than one stretch."""
        memory = self._services.memory
        if (message := await stored_episode(memory, episode_id)) and message.encloses:
            parts = await memory.view(Viewer.of(message.place)).episodes(parts_of=[episode_id], roles=[Role.STATEMENT])
            for part in parts[:: STRETCH // 4]:
                await self.read_around(part.id)
        await self.read_around(episode_id)

    async def read_history(self, episode_ids: Sequence[str]) -> bool:
        """False if the model was not there to the end. Its lock is its own, so no live message waits for it."""
        for place in {entry.place for entry in await self._services.memory.journal.entries(episode_ids)}:
            async with self._services.locks.hold("read_history", str(place)):
                if place and not await self._read(place, episode_ids, live=False):
                    return False
        return True

    async def reacted(self, message_id: str) -> None:
        """A reaction does not wait for a pause, unless its message does."""
        memory = self._services.memory
        if (message := await stored_episode(memory, message_id)) is None:
            return
        here = memory.view(Viewer.of(message.place))
        if not await here.episodes(ids=[message_id], learning=[Learning.PENDING]):
            waiting = await here.episodes(parts_of=[message_id], roles=[Role.ACTION], learning=[Learning.PENDING])
            await self._heed((await reading_context(self._services, message)).view, [message], waiting)

    async def _heed(self, view: View, messages: Sequence[Episode], reactions: Sequence[Episode]) -> None:
        ids, memory = {*(e.id for e in messages), *(e.part_of for e in reactions)}, self._services.memory
        await heed_reactions(memory, view, await view.episodes(ids=ids))
        await memory.unread.mark([e.id for e in reactions], [Learning.PENDING], Learning.DONE)

    async def link(self, place: str) -> None:
        """What is said in a channel may continue a fact that its owner has in a DM, or in a private channel."""
        services, memory = self._services, self._services.memory
        ids, here = await memory.unread.in_place(place, Learning.UNLINKED), memory.view(Viewer.of(place))
        if not (said := await here.episodes(ids=ids, newest=1)):
            return
        around = await reading_context(services, said[0])
        loose = [c for c in await here.claims(episodes=ids) if is_loose(c) and not c.withdrawal]
        for owner, theirs in groupby(sorted(loose, key=lambda claim: claim.owner.id), lambda claim: claim.owner.id):
            own = memory.view((await services.access.audience(Destination(user=owner))).viewer)
            if not await self._learner.link(list(theirs), own, around):
                return
        await memory.unread.mark(ids, [Learning.UNLINKED], Learning.DONE)

    async def _read(self, place: str, episode_ids: Sequence[str], *, live: bool) -> bool:
        services, memory = self._services, self._services.memory
        unread = [Learning.PENDING, Learning.IMPORTED, Learning.PROVISIONAL]
        stored = await memory.view(Viewer.of(place)).episodes(ids=episode_ids, learning=unread)
        if not stored:
            return True
        around = await reading_context(services, stored[0])
        reactions = [episode for episode in stored if episode.via is Via.REACTION]
        stored = [episode for episode in stored if episode.via is not Via.REACTION]
        messages = [
            message
            for message in stored
            if message.transient or around.people.consents(message.speaker, message.said_at)
        ]
        await memory.unread.mark({e.id for e in stored} - {e.id for e in messages}, unread, Learning.DONE)
        if services.reader and self._read_thread:
            asked_in = {message.thread: message for message in messages if message.addressed and message.in_reply}
            for message in asked_in.values():
                found = await unstored_thread(message, around.view, services, self._read_thread)
                around = replace(around, unstored=[*around.unstored, *found])
        await self._index()
        results, answered = await self._learner.learn(messages, around) if messages else ([], True)
        await self._heed(around.view, messages, reactions)
        for result in results:
            await self._tell(result, marks=live)
        if any(is_loose(claim) for result in results for claim in result.claims):
            await services.jobs.run("link", place)
        await self._index()
        return answered

    async def _index(self) -> None:
        if self.scripted and self._services.reader:
            await self._services.memory.index.complete()

    async def _tell(self, result: Result, *, marks: bool) -> None:
        services, erased = self._services, {message.id for message in result.off_record}
        heard = [e for e in result.messages if not e.addressed and channel_of(e.place) and e.id not in erased]
        if marks and heard and result.claims:
            folded = await services.memory.view(Viewer.of(heard[0].place)).effect(result.claims)
            kept = {claim.episode for claim in result.claims if claim.about or folded.fact_of(claim.id)}
            for message in heard:
                if message.id in kept - {claim.episode for claim in result.claims if claim.waits}:
                    await services.outbox.surface.mark_kept(message)
        if erased or result.secrets:
            await services.memory.erase_from_graph()
        if self._quiet:
            return
        for speaker in dict.fromkeys(message.speaker for message in result.off_record):
            own = [message for message in result.off_record if message.speaker == speaker]
            i18n = await self._notify(speaker, own[-1], "consent.erased", count=len(own))
            ids = tuple(message.id for message in own)
            withdrawal = Withdrawal(id=digest(*ids, "receipt"), at=services.clock(), messages=ids)
            await send_receipt(services, speaker.id, withdrawal, i18n)
        for message, _ in result.secrets:
            receipted = message.addressed and any(message.id == new.id for new in result.messages)
            if not receipted and message.id not in erased and message.via in (None, Via.FILE):
                await self._notify(message.speaker, message, "note.masked")

    async def _notify(self, person: Person, about: Episode, text: str, **values: object) -> Localizer:
        """To that person alone, where they said it."""
        services, channel = self._services, channel_of(about.place) or ""
        locale, options = (await services.directory.profile(person.id)).locale, await services.people.get(person.id)
        i18n = Localizer(language_of(about.text, locale, options.language), person, services.clock())
        to = Destination(user=person.id, channel=channel, ephemeral=bool(channel))
        await services.outbox.send(digest(about.id, text, str(about.revision)), to, say(i18n(text, **values)))
        return i18n
