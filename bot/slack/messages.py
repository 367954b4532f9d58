"""A Slack message as an episode."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, Protocol

from slack_sdk.errors import SlackApiError

from bot.core.places import channel_place, user_place
from bot.phrases.privacy_requests import is_aside
from bot.slack.markup import tidy, unmarked
from integrations.slack.directory import Directory, Profile, SlackDirectory
from memory.domain.episodes import Episode, Person, Role, digest, scope
from memory.domain.tasks import find_tasks
from memory.ports import Clock
from memory.redact import redact

Payload = dict[str, Any]
MOST_LOOKUPS = 20
"""Of the people in one message whom the workspace does not list."""
_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"<@([^<>|]+)")


def episode_id(channel: str, ts: str) -> str:
    return digest("slack", channel, ts)


def is_talk(message: Payload) -> bool:
    """Not a notice, and from a user: a person or a bot."""
    plain = message.get("subtype") in (None, "thread_broadcast", "file_share", "me_message")
    return plain and message.get("user") not in (None, "USLACKBOT")


def mentioned(text: str) -> list[str]:
    return list(dict.fromkeys(_MENTION.findall(text)))


class Workspace(Protocol):
    """A live connection, or an export."""

    @property
    def url(self) -> str: ...

    @property
    def bot_user(self) -> str: ...


class Messages:
    def __init__(self, slack: Workspace, directory: Directory, clock: Clock) -> None:
        self._slack, self._directory, self._clock = slack, directory, clock
        live = directory if isinstance(directory, SlackDirectory) else None
        self._last_seen, self._channel_names = (live.last_seen, live.public_names) if live else ({}, {})
        self.former_ids: dict[str, dict[str, float]] = {}

    def id_of(self, channel: str, ts: str) -> str:
        later = [(until, old) for old, until in self.former_ids.get(channel, {}).items() if float(ts) < until]
        return episode_id(min(later)[1] if later else channel, ts)

    def knows(self, users: Iterable[str]) -> bool:
        """Whether a message of theirs, or one that mentions them, can be read with no call to Slack."""
        return all(user == self._slack.bot_user or user in self._last_seen for user in users)

    async def profile(self, user: str) -> Profile:
        return self._last_seen.get(user) or await self._directory.profile(user)

    async def is_a_persons(self, message: Payload) -> bool:
        """What a person posts through an app has a `bot_id` too."""
        if not is_talk(message) or message["user"] == self._slack.bot_user:
            return False
        return not message.get("bot_id") or not (await self.profile(message["user"])).bot

    def mentions_bot(self, message: Payload) -> bool:
        return self._slack.bot_user in _MENTION.findall(message.get("text") or "")

    async def episode(
        self, channel: str, message: Payload, *, direct: bool, repository: str | None, app: Person | None = None
    ) -> Episode:
        """Its own words. What it forwards, and its files, are episodes of their own."""
        speaker, ts = app or (await self.profile(message["user"])).person, message["ts"]
        text, mentions = await self.decode(message.get("text") or "", message.get("blocks") or ())
        parent = message.get("thread_ts") or ts
        if tasks := find_tasks(text, repository):
            about = scope("task", tasks[0])
        elif parent != ts:
            about = scope("thread", channel, parent)
        else:
            about = scope("user", speaker.id) if direct else scope("channel", channel)
        link = f"{self._slack.url}archives/{channel}/p{ts.replace('.', '')}"
        return Episode(
            id=self.id_of(channel, ts),
            role=Role.STATEMENT,
            place=user_place(speaker.id) if direct else channel_place(channel),
            scope=about,
            speaker=speaker,
            said_at=min(datetime.fromtimestamp(float(ts), UTC), self._clock()),  # Slack's clock may run ahead
            text=text,
            source=link if parent == ts else f"{link}?thread_ts={parent}&cid={channel}",
            origin=f"{channel}:{ts}",
            thread=f"{channel}:{parent}",
            in_reply=parent != ts,
            addressed=not app and (direct or self.mentions_bot(message)),
            revision=float(message.get("edited", {}).get("ts", 0)),
            mentions=mentions,
            repository=repository,
        )

    async def thread(self, episode: Episode) -> list[Episode]:
        channel, parent = episode.thread.split(":")
        return [
            await self.episode(channel, message, direct=False, repository=episode.repository)
            for message in await self._directory.thread(channel, parent)
            if await self.is_a_persons(message)
        ]

    async def decode(self, text: str, blocks: Sequence[Payload] = ()) -> tuple[str, tuple[Person, ...]]:
        """The text as it reads, without the bot's name, and the people it mentions."""
        people: dict[str, Person] = {}
        users = [user for user in mentioned(text) if user != self._slack.bot_user]
        unasked = set([user for user in users if user not in self._last_seen][MOST_LOOKUPS:] if self._last_seen else ())
        for user in users:
            if user not in unasked:
                try:
                    people[user] = (await self.profile(user)).person
                except SlackApiError:
                    continue  # someone from another workspace stays an id

        def typed(markup: re.Match[str]) -> str:
            target, label = markup[1], markup[2]
            if target == f"@{self._slack.bot_user}":
                return ""
            if target.startswith("@"):
                return f"@{people[target[1:]].name}" if target[1:] in people else target
            if target.startswith("#"):
                return f"#{name}" if (name := label or self._channel_names.get(target[1:])) else target
            if target.startswith("!"):
                return label or f"@{target[1:]}"
            return target if not label else label if target.endswith(label) else f"{label} ({target})"

        plain = _MARKUP.sub(typed, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        if not is_aside(plain := tidy(plain)):  # else it is not kept, and its wish must not be struck out or masked
            plain = unmarked(redact(plain), blocks)  # a code mark can be all that shows where a secret ends
        return re.sub(r"^[,:]\s", "", plain.strip()).strip(), tuple(people.values())
