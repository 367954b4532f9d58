"""A Slack whose people do not wait for acks, and which retries an event three times and then gives it up."""

import asyncio
import time
from contextlib import suppress

from bot.sandbox.slack.workspace import BOT_USER
from bot.slack.messages import is_talk
from tests.support.faulty import FaultySlack

ACK_SECONDS = 3
RETRY_AFTER = (0, 0, 3, 10)
"""Slack's own waits are 0, 1 and 5 minutes."""


class RetryingSlack(FaultySlack):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.acked, self.given_up, self.ack_seconds = [], [], []
        self._sending = set()

    async def delivered(self):
        while self._sending:
            await asyncio.wait(self._sending)

    def posts(self):
        """By people, and by the bot, as they stand."""
        posts = [post for channel in self._workspace.channels.values() for post in channel.posts.values()]
        people = [post for post in posts if post.user != BOT_USER and is_talk(post.wire())]
        return people, [post for post in posts if post.user == BOT_USER]

    async def _deliver(self, envelopes, *, twice=False):
        for envelope in envelopes:
            self._sending.add(task := asyncio.create_task(self._send(envelope)))
            task.add_done_callback(self._sending.discard)
        return [{} for _ in envelopes]

    async def _send(self, envelope):
        start = time.perf_counter()
        for wait in RETRY_AFTER:
            await asyncio.sleep(wait)
            with suppress(TimeoutError):
                await self._socket.deliver([envelope], ACK_SECONDS)
                self.ack_seconds.append(time.perf_counter() - start)
                self.acked.append(envelope.payload.get("event", {}))
                return
        self.given_up.append(envelope.payload.get("event", {}))
