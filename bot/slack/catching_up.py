"""After an outage, reads from Slack's history what was said, edited and deleted meanwhile."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from bot.intake import Intake
from bot.services import Services
from bot.slack.connection import Slack
from bot.slack.history import History
from bot.slack.listeners import Listeners, history_key
from bot.slack.messages import Payload, episode_id, is_a_persons
from memory.domain.episodes import Episode, Role

MARGIN = timedelta(minutes=1)
"""A connection is dead for a while before anyone notices."""
LOOKBACK = timedelta(days=7)
"""Slack lists no edits or deletions, so the messages of this long before the outage are compared one by one."""

Where = tuple[str, str]
"""A channel and a `ts`."""


class CatchingUp:
    def __init__(self, services: Services, slack: Slack, intake: Intake, listeners: Listeners) -> None:
        self._services, self._slack, self._intake, self._listeners = services, slack, intake, listeners

    async def everywhere(self, _: str) -> None:
        """A conversation that fails is left to a job of its own, and holds up no other."""
        services = self._services
        async with services.locks.hold("catch_up", wait=False) as ours:
            if not ours or (missed := (await services.presence.get("")).missed) is None:
                return
            pages = await self._slack.client.users_conversations(
                types="public_channel,private_channel,mpim,im", limit=999
            )
            joined = {channel["id"] async for page in pages for channel in page["channels"]}
            for channel, options in (await services.channels.all()).items():
                if options.listen and channel not in joined:
                    await services.channels.set(channel, listen=False)
            for channel, error in (await self._read(joined, missed.since - MARGIN)).items():
                await services.jobs.failures.record("history", history_key(channel, missed.since - MARGIN), error)
            for user, own in (await services.people.all()).items():
                if (own.tokens or own.morning) and (await services.directory.profile(user)).deactivated:
                    await services.deactivate(user)
            await services.presence.update("", lambda old: {"missed": None} if old.missed == missed else {})

    async def one(self, key: str) -> None:
        channel, since = key.split(":")
        for error in (await self._read([channel], datetime.fromtimestamp(int(since), UTC))).values():
            raise error

    async def _read(self, channels: Iterable[str], since: datetime) -> dict[str, Exception]:
        """What is new comes first. Quiet threads, which can hold only edits and deletions, follow."""
        oldest, history = since - LOOKBACK, History(self._slack.client)
        # Before Slack is asked, so that a message which arrives meanwhile is not taken for deleted.
        kept = await (await self._services.everywhere()).episodes(roles=[Role.STATEMENT, Role.REQUEST], since=oldest)
        stored = {_where(e.origin): e for e in kept if e.id == episode_id(*_where(e.origin)) and e.said_at > oldest}
        for channel in channels:
            await history.read_channel(channel, oldest)
        lively = {where for where, message in history.shown.items() if self._has_news(message, since)}
        threads = {
            _where(e.thread) for e in stored.values() if e.in_reply and (_where(e.thread)[0], "") in history.whole
        }
        for batch in (lively, threads - lively):
            for channel, parent in sorted(batch):
                await history.read_thread(channel, parent)
            await self._compare(history, stored, since)
            history.shown.clear()
            history.whole.clear()
        return history.failed

    def _has_news(self, parent: Payload, since: datetime) -> bool:
        only_ours = parent.get("reply_users") == [self._slack.bot_user]
        return float(parent.get("latest_reply", 0)) >= since.timestamp() and not only_ours

    async def _compare(self, history: History, stored: dict[Where, Episode], since: datetime) -> None:
        shown = history.shown
        for where, episode in stored.items():
            listed = (_where(episode.thread) if episode.in_reply else (where[0], "")) in history.whole
            if shown[where].get("subtype") == "tombstone" if where in shown else listed:
                await self._intake.deleted(episode.id)
        for (channel, ts), message in shown.items():
            if message.get("subtype") in ("channel_join", "group_join") and message.get("user") == self._slack.bot_user:
                told = (await self._services.channels.get(channel)).announced_at
                if float(ts) >= max(since, told or since).timestamp():  # a new invitation is no new consent
                    await self._services.channels.set(channel, listen=False)
        # In the order they were said, so that an opt-out comes before what it covers.
        for where, message in sorted(shown.items(), key=lambda pair: float(pair[0][1])):
            edited = float(message.get("edited", {}).get("ts", 0))
            news = (
                edited > stored[where].revision
                if where in stored
                else max(edited, float(where[1])) >= since.timestamp()
            )
            if news and is_a_persons(message):
                with history.trying(where[0]):
                    await self._listeners.said(where[0], message, missed=True)


def _where(origin: str) -> Where:
    channel, _, ts = origin.partition(":")
    return channel, ts
