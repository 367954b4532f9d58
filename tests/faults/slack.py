"""A Slack whose people do not wait for acks, and which retries an event three times and then gives it up."""

import asyncio
import re
import time
from contextlib import suppress

from bot.sandbox.slack.blocks import buttons
from bot.sandbox.slack.workspace import BOT_USER
from bot.slack.messages import is_talk
from memory.domain.episodes import digest
from tests.support.faulty import FaultySlack

ACK_SECONDS = 3
RETRY_AFTER = (0, 0, 3, 10)
"""Slack's own waits are 0, 1 and 5 minutes."""
TOKEN = re.compile(r"zq\d+x")
"""Each message and each edit is marked with a word of its own."""


def key_of(post):
    """The outbox's key, for a post of the bot's."""
    return post.blocks[0]["block_id"].rpartition(":")[0]


def marked_words(event):
    return TOKEN.findall(event.get("message", event).get("text", ""))


class RetryingSlack(FaultySlack):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.acked, self.given_up, self.ack_seconds = [], [], []
        self.said_in = {}
        """The conversation of each marked word."""
        self.taken_back = set()
        """The marked words of what was edited or deleted."""
        self.presses = {}
        """Each button's value, by the key that the reply to its press has."""
        self._sending = set()

    async def delivered(self):
        while self._sending:
            await asyncio.wait(self._sending)

    def posts(self):
        """By people, and by the bot, as they stand."""
        posts = [post for channel in self._workspace.channels.values() for post in channel.posts.values()]
        people = [post for post in posts if post.user != BOT_USER and is_talk(post.wire())]
        return people, [post for post in posts if post.user == BOT_USER]

    def fresh_posts(self):
        """The bot's, since the last look."""
        posts, self._workspace.unseen = self._workspace.unseen, []
        return posts

    def readers(self, conversation=None):
        """Of a channel, of a person's DM by its id or theirs, or else of what is public."""
        channels, people = self._workspace.channels, self._workspace.users.keys() - {BOT_USER}
        channel = channels.get(conversation) or channels.get(f"D{conversation}")
        return self._workspace.members(channel) & people if channel and not channel.public else people

    async def press(self, user, post, name):
        """Slack does not retry a press: it shows an error, and its person presses again."""
        pressed = next(action for found, _, action in buttons(post.blocks) if found == name)
        while True:
            with suppress(TimeoutError):
                return await self._act(user, post, pressed)

    async def _deliver(self, envelopes, *, twice=False):
        for envelope in envelopes:
            if envelope.type == "interactive":
                self.presses[digest("private", envelope.payload["trigger_id"])] = envelope.payload["actions"][0][
                    "value"
                ]
                return await self._socket.deliver(envelopes, ACK_SECONDS)
            event = envelope.payload.get("event", {})
            self.taken_back.update(marked_words(event.get("previous_message", {})))
            for word in marked_words(event):
                self.said_in.setdefault(word, event["channel"])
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
