"""Reads channels and threads from Slack, patiently, and tells a message that was deleted from one that has expired."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from math import inf
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from bot.slack.connection import cause_of
from bot.slack.messages import Payload
from memory.domain.episodes import Episode

BURST, PAUSE_SECONDS = 20, 2  # 30 calls a minute, which leaves 20 of Slack's 50 to live requests
CLOSED = frozenset({"channel_not_found", "not_in_channel", "access_denied"})
SHORTEST_RETENTION = timedelta(days=1)

Where = tuple[str, str]
"""A channel and a `ts`."""


class History:
    def __init__(self, client: AsyncWebClient) -> None:
        self._client, self._calls = client, 0
        self.shown: dict[Where, Payload] = {}
        self.failed: dict[str, Exception] = {}
        self._kept_since: dict[Where, float] = {}
        """For each thread that was listed, and each channel with no `ts`: since when Slack provably keeps all of it."""
        self._answered: set[str] = set()
        """A message has not expired if Daybook's answer to it, a moment younger, is still there."""

    async def read_channel(self, channel: str, oldest: datetime) -> None:
        with self.trying(channel):
            await self._list(self._client.conversations_history, channel, oldest=f"{oldest.timestamp():f}")

    async def read_page(self, channel: str, before: str, oldest: str = "0") -> list[Payload]:
        """The newest messages before that `ts`. None are left if it is empty."""
        await self._wait_for_rate_limit()
        return await self._list(
            self._client.conversations_history, channel, one_page=True, latest=before, oldest=oldest
        )

    async def read_thread(self, channel: str, parent: str) -> None:
        await self._wait_for_rate_limit()
        with self.trying(channel):
            await self._list(self._client.conversations_replies, channel, ts=parent)

    def was_deleted(self, message: Episode, now: datetime) -> bool:
        """For a message of a period that was read. Retention and a free plan hide old ones, which is no deletion."""
        channel, ts = where_of(message.origin)
        if (channel, ts) in self.shown:
            return _is_gone(self.shown[channel, ts])
        listing = where_of(message.thread) if message.in_reply else (channel, "")
        if listing not in self._kept_since:
            return False
        kept_since = min(self._kept_since[listing], self._kept_since.get((channel, ""), inf))
        return kept_since < float(ts) or message.id in self._answered or now - message.said_at < SHORTEST_RETENTION

    def clear(self) -> None:
        """For the next page, whose first message may be the one that this page's last has answered."""
        self.shown.clear()
        self._kept_since.clear()

    @contextmanager
    def trying(self, channel: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failed[channel] = error

    async def _wait_for_rate_limit(self) -> None:
        self._calls += 1
        await asyncio.sleep(PAUSE_SECONDS if self._calls > BURST else 0)

    async def _list(
        self, method: Callable[..., Awaitable[AsyncSlackResponse]], channel: str, one_page: bool = False, **which: Any
    ) -> list[Payload]:
        messages: list[Payload] = []
        try:
            while True:
                page = await _page(method, channel=channel, limit=200, **which)
                messages += page["messages"]
                which["cursor"] = (page.get("response_metadata") or {}).get("next_cursor")
                if (one_page and messages) or not which["cursor"]:
                    break
        except SlackApiError as error:
            if cause_of(error) in CLOSED:
                return []
            if cause_of(error) != "thread_not_found":
                raise
        self.shown |= {(channel, message["ts"]): message for message in messages}
        # In a channel, a thread's first message may have outlived its neighbours by its replies.
        ages = (m["ts"] if "ts" in which else m.get("latest_reply") or m["ts"] for m in messages if not _is_gone(m))
        self._kept_since[channel, which.get("ts", "")] = min(map(float, ages), default=inf)
        blocks = (block for message in messages if "bot_id" in message for block in message.get("blocks", ()))
        self._answered |= {block.get("block_id", "").partition(":")[0] for block in blocks}
        return messages


def _may_pass(error: BaseException) -> bool:
    final = isinstance(error, SlackApiError) and cause_of(error) in (*CLOSED, "thread_not_found")
    return isinstance(error, Exception) and not final


@retry(retry=retry_if_exception(_may_pass), stop=stop_after_attempt(3), wait=wait_exponential(0.25), reraise=True)
async def _page(method: Callable[..., Awaitable[AsyncSlackResponse]], **which: Any) -> AsyncSlackResponse:
    """Each is retried by itself: a long history that began again at every failure would never be read to its end."""
    return await method(**which)


def where_of(origin: str) -> Where:
    channel, _, ts = origin.partition(":")
    return channel, ts


def _is_gone(message: Payload) -> bool:
    return message.get("subtype") == "tombstone"
