"""After an outage, reads from Slack's history what was said, edited and deleted meanwhile."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from tenacity import retry, stop_after_attempt, wait_exponential

from bot.intake import Intake
from bot.logs import report
from bot.services import Services
from bot.slack.connection import cause_of
from bot.slack.listeners import Listeners
from bot.slack.messages import Payload, episode_id, is_a_persons
from bot.store.presence import Outage
from memory.domain.episodes import Episode, Role

MARGIN = timedelta(minutes=1)
"""A connection is dead for a while before anyone notices."""
LOOKBACK = timedelta(days=7)
"""Slack lists no edits or deletions, so the messages of this long before the outage are compared one by one."""
BURST, PAUSE_SECONDS = 20, 2  # threads are read at 30 a minute, which leaves 20 of Slack's 50 to live requests
CLOSED = frozenset({"channel_not_found", "not_in_channel", "access_denied"})

Where = tuple[str, str]
"""A channel and a `ts`."""


class CatchingUp:
    def __init__(self, services: Services, client: AsyncWebClient, intake: Intake, listeners: Listeners) -> None:
        self._services, self._client, self._intake, self._listeners = services, client, intake, listeners
        self._threads_read = 0

    async def run(self, _: str) -> None:
        services = self._services
        async with services.locks.hold("catch_up", wait=False) as ours:
            if ours and (missed := (await services.presence.get("")).missed):
                await self._read(missed)
                await services.presence.update("", lambda old: {"missed": None} if old.missed == missed else {})

    async def _read(self, missed: Outage) -> None:
        """What is new comes first. Quiet threads, which can hold only edits and deletions, follow."""
        since, oldest = missed.since - MARGIN, missed.since - LOOKBACK
        view, self._threads_read = await self._services.everywhere(), 0
        kept = await view.episodes(roles=[Role.STATEMENT, Role.REQUEST], since=oldest, until=missed.until)
        stored = {_where(e.origin): e for e in kept if e.id == episode_id(*_where(e.origin)) and e.said_at > oldest}
        kinds = "public_channel,private_channel,mpim,im"
        shown: dict[Where, Payload] = {}
        read: set[Where] = set()
        joined = await self._client.users_conversations(types=kinds, limit=999)
        for channel in [channel async for page in joined for channel in page["channels"]]:
            history = await _messages(
                self._client.conversations_history, channel=channel["id"], oldest=f"{oldest.timestamp():f}"
            )
            shown |= {(channel["id"], message["ts"]): message for message in history or ()}
            read |= set() if history is None else {(channel["id"], "")}
        lively = {
            where for where, message in shown.items() if float(message.get("latest_reply", 0)) >= since.timestamp()
        }
        threads = {_where(e.thread) for e in stored.values() if e.in_reply and (_where(e.thread)[0], "") in read}
        for batch in (lively, threads - lively):
            for channel_id, parent in sorted(batch):
                if (replies := await self._thread(channel_id, parent)) is not None:
                    shown |= {(channel_id, message["ts"]): message for message in replies}
                    read.add((channel_id, parent))
            await self._compare(shown, stored, read, since)
            shown, read = {}, set()

    async def _compare(
        self, shown: dict[Where, Payload], stored: dict[Where, Episode], read: set[Where], since: datetime
    ) -> None:
        """`read` is each channel and thread that was listed whole: only there does absence mean deletion."""
        for where, episode in stored.items():
            listed = (_where(episode.thread) if episode.in_reply else (where[0], "")) in read
            if shown[where].get("subtype") == "tombstone" if where in shown else listed:
                await self._intake.deleted(episode.id)
        # In the order they were said, so that an opt-out comes before what it covers.
        for where, message in sorted(shown.items(), key=lambda pair: float(pair[0][1])):
            edited = float(message.get("edited", {}).get("ts", 0))
            news = (
                edited > stored[where].revision
                if where in stored
                else max(edited, float(where[1])) >= since.timestamp()
            )
            if news and is_a_persons(message):
                try:
                    await self._listeners.said(where[0], message, missed=True)
                except SlackApiError as error:
                    if cause_of(error) != "user_not_found":
                        raise
                    report(error, episode=episode_id(*where))

    async def _thread(self, channel: str, parent: str) -> list[Payload] | None:
        self._threads_read += 1
        await asyncio.sleep(PAUSE_SECONDS if self._threads_read > BURST else 0)
        return await _messages(self._client.conversations_replies, channel=channel, ts=parent)


@retry(stop=stop_after_attempt(4), wait=wait_exponential(0.25), reraise=True)
async def _messages(method: Callable[..., Awaitable[AsyncSlackResponse]], **arguments: str) -> list[Payload] | None:
    """Every page of a channel or thread, or None for one that is closed to the bot."""
    try:
        return [item async for page in await method(limit=200, **arguments) for item in page["messages"]]
    except SlackApiError as error:
        if cause_of(error) == "thread_not_found":
            return []
        if cause_of(error) in CLOSED:
            return None
        raise


def _where(origin: str) -> Where:
    channel, _, ts = origin.partition(":")
    return channel, ts
