"""A Slack message as an episode."""

import re
from datetime import UTC, datetime
from typing import Any, Protocol

from slack_sdk.errors import SlackApiError

from bot.places import channel_place, user_place
from integrations.directory import Directory
from memory.domain.episodes import Episode, Person, Role, digest, scope
from memory.domain.tasks import find_tasks
from memory.ports import Clock

Payload = dict[str, Any]
MOST_MENTIONS = 20
_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"<@([^<>|]+)")


def episode_id(channel: str, ts: str) -> str:
    return digest("slack", channel, ts)


def is_a_persons(message: Payload) -> bool:
    plain = message.get("subtype") in (None, "thread_broadcast", "file_share", "me_message")
    return plain and not message.get("bot_id") and message.get("user") not in (None, "USLACKBOT")


class Workspace(Protocol):
    """A live connection, or an export."""

    @property
    def url(self) -> str: ...

    @property
    def bot_user(self) -> str: ...


class Messages:
    def __init__(self, slack: Workspace, directory: Directory, clock: Clock) -> None:
        self._slack, self._directory, self._clock = slack, directory, clock

    def mentions_bot(self, message: Payload) -> bool:
        return self._slack.bot_user in _MENTION.findall(message.get("text") or "")

    async def episode(self, channel: str, message: Payload, *, direct: bool, repository: str | None) -> Episode:
        """Attachments are left out. A forwarded message is someone else's words, perhaps from a private place."""
        speaker, ts = (await self._directory.profile(message["user"])).person, message["ts"]
        text, mentions = await self.decode(message.get("text") or "")
        parent = message.get("thread_ts") or ts
        if tasks := find_tasks(text, repository):
            about = scope("task", tasks[0])
        elif parent != ts:
            about = scope("thread", channel, parent)
        else:
            about = scope("user", speaker.id) if direct else scope("channel", channel)
        link = f"{self._slack.url}archives/{channel}/p{ts.replace('.', '')}"
        return Episode(
            id=episode_id(channel, ts),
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
            addressed=direct or self.mentions_bot(message),
            revision=float(message.get("edited", {}).get("ts", 0)),
            mentions=mentions,
            repository=repository,
        )

    async def thread(self, episode: Episode) -> list[Episode]:
        channel, parent = episode.thread.split(":")
        messages = filter(is_a_persons, await self._directory.thread(channel, parent))
        return [
            await self.episode(channel, message, direct=False, repository=episode.repository) for message in messages
        ]

    async def decode(self, text: str) -> tuple[str, tuple[Person, ...]]:
        """The text as it was typed, without the bot's name, and the people it mentions."""
        people: dict[str, Person] = {}
        for user in list(dict.fromkeys(_MENTION.findall(text)))[:MOST_MENTIONS]:
            if user != self._slack.bot_user:
                try:
                    people[user] = (await self._directory.profile(user)).person
                except SlackApiError:
                    continue  # someone from another workspace stays an id

        def typed(markup: re.Match[str]) -> str:
            target, label = markup[1], markup[2]
            if target == f"@{self._slack.bot_user}":
                return ""
            if target.startswith("@"):
                return f"@{people[target[1:]].name}" if target[1:] in people else target
            if target.startswith("#"):
                return f"#{label}" if label else target
            if target.startswith("!"):
                return label or f"@{target[1:]}"
            return target if not label else label if target.endswith(label) else f"{label} ({target})"

        plain = _MARKUP.sub(typed, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        return re.sub(r"^[,:]\s", "", plain.strip()).strip(), tuple(people.values())
