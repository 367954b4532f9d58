"""Brings the journal in line with what Slack's history shows."""

from datetime import UTC, datetime
from itertools import batched

import sqlalchemy as sa

from bot.core.store.options import ChannelOptions, Options
from bot.intake.intake import Intake
from bot.slack.contents.apps import is_posted
from bot.slack.history import History, Where, where_of
from bot.slack.listeners import Listeners
from bot.slack.messages import Messages, Payload, is_talk
from memory.domain.episodes import Episode, Role
from memory.journal.tables import EPISODE, episodes
from memory.memory import Memory

END_OF_TIME = "9999999999"


class Reconciler:
    def __init__(
        self,
        memory: Memory,
        channels: Options[ChannelOptions],
        bot_user: str,
        messages: Messages,
        intake: Intake,
        listeners: Listeners,
    ) -> None:
        self._memory, self._channels, self._bot_user = memory, channels, bot_user
        self._messages, self._intake, self._listeners = messages, intake, listeners

    async def holds_any(self, channel: str, before: str) -> bool:
        query = sa.select(episodes.c.id).where(_in_threads(channel, "0", before)).limit(1)
        return bool(await self._memory.journal.database.values(query))

    async def stored(self, channel: str, since: str, before: str, asked_at: datetime) -> dict[Where, Episode]:
        """The messages of the threads that began in this period, but none that came after Slack was asked."""
        query = sa.select(episodes.c.body).where(
            _in_threads(channel, since, before), episodes.c.recorded_at <= asked_at
        )
        found = map(EPISODE.validate_json, await self._memory.journal.database.values(query))
        return {where_of(episode.origin): episode for episode in found if episode.origin and not episode.part_of}

    def has_news(self, parent: Payload, since: datetime) -> bool:
        only_ours = parent.get("reply_users") == [self._bot_user]
        return float(parent.get("latest_reply", 0)) >= since.timestamp() and not only_ours

    async def compare(
        self, history: History, stored: dict[Where, Episode], since: datetime, asked_at: datetime
    ) -> None:
        channels, now = self._channels, self._memory.clock()
        for where, episode in stored.items():
            if episode.id == self._messages.id_of(*where) and history.was_deleted(episode, now):
                await self._intake.deleted(episode.id)
        for (channel, ts), message in history.shown.items():
            if message.get("subtype") in ("channel_join", "group_join") and message.get("user") == self._bot_user:
                options, joined = await channels.get(channel), datetime.fromtimestamp(float(ts), UTC)
                if joined >= max(since, options.announced_at or since):
                    await channels.set(channel, listen=False)  # a new invitation is no new consent
                if options.round and joined > max(since, options.round.since):
                    await channels.set(channel, round=None)
        # In the order they were said, so that an opt-out comes before what it covers.
        for where, message in sorted(history.shown.items(), key=lambda pair: float(pair[0][1])):
            edited = float(message.get("edited", {}).get("ts", 0))
            changed = max(edited, float(where[1])) >= since.timestamp()
            news = edited > stored[where].revision if where in stored else changed
            unfetched = changed and where in stored and stored[where].encloses
            if (is_talk(message) or is_posted(message)) and (news or unfetched):
                with history.trying(where[0]):
                    await self._listeners.said(where[0], message, missed=True)
        for channel in sorted({channel for channel, _ in history.shown}):
            with history.trying(channel):
                await self._compare_contents(channel, history, since, asked_at)

    async def _compare_contents(self, channel: str, history: History, since: datetime, asked_at: datetime) -> None:
        """A file is deleted, and a reaction comes or goes, with no edit of its message."""
        view = await self._memory.everywhere()
        shown = {
            self._messages.id_of(*where): message for where, message in history.shown.items() if where[0] == channel
        }
        for ids in batched(shown, 500):
            kept = [(episode, shown[episode.id]) for episode in await view.episodes(ids=ids)]
            await self._listeners.reactions.compare(kept, since, asked_at)
            await self._listeners.enclosures.follow({e.id: now for e, now in kept if e.encloses})


def _in_threads(channel: str, since: str, before: str) -> sa.ColumnElement[bool]:
    began = (episodes.c.thread >= f"{channel}:{since}") & (episodes.c.thread < f"{channel}:{before}")
    return began & episodes.c.thread.startswith(f"{channel}:") & episodes.c.role.in_([Role.STATEMENT, Role.REQUEST])
