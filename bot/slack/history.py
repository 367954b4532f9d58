"""Reads channels and threads from Slack, patiently, and keeps count of what it has seen whole."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from tenacity import retry, stop_after_attempt, wait_exponential

from bot.slack.connection import cause_of
from bot.slack.messages import Payload

BURST, PAUSE_SECONDS = 20, 2  # threads are read at 30 a minute, which leaves 20 of Slack's 50 to live requests
CLOSED = frozenset({"channel_not_found", "not_in_channel", "access_denied"})


class History:
    def __init__(self, client: AsyncWebClient) -> None:
        self._client, self._threads_read = client, 0
        self.shown: dict[tuple[str, str], Payload] = {}
        """By channel and `ts`."""
        self.whole: set[tuple[str, str]] = set()
        """Each thread, and each channel with no `ts`, that was listed whole. Only there does absence mean deletion."""
        self.failed: dict[str, Exception] = {}

    async def read_channel(self, channel: str, oldest: datetime) -> None:
        with self.trying(channel):
            await self._list(self._client.conversations_history, channel, oldest=f"{oldest.timestamp():f}")

    async def read_thread(self, channel: str, parent: str) -> None:
        self._threads_read += 1
        await asyncio.sleep(PAUSE_SECONDS if self._threads_read > BURST else 0)
        with self.trying(channel):
            await self._list(self._client.conversations_replies, channel, ts=parent)

    @contextmanager
    def trying(self, channel: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failed[channel] = error

    @retry(stop=stop_after_attempt(3), wait=wait_exponential(0.25), reraise=True)
    async def _list(self, method: Callable[..., Awaitable[AsyncSlackResponse]], channel: str, **which: str) -> None:
        try:
            pages = await method(channel=channel, limit=200, **which)
            self.shown |= {(channel, message["ts"]): message async for page in pages for message in page["messages"]}
        except SlackApiError as error:
            if cause_of(error) in CLOSED:
                return
            if cause_of(error) != "thread_not_found":
                raise
        self.whole.add((channel, which.get("ts", "")))
