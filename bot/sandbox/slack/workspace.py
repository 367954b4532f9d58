"""The state of the fictional workspace: its people, conversations, messages and views."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from bot.sandbox.slack.blocks import Json, buttons, shown_text
from bot.sandbox.slack.markup import encode

URL = "https://fictional.slack.com/"
TEAM, APP, BOT, BOT_USER = "T1", "ADAYBOOK", "BDAYBOOK", "UDAYBOOK"


@dataclass(frozen=True)
class Message:
    channel: str
    ts: str
    permalink: str


@dataclass(frozen=True)
class Shown:
    to: Literal["channel", "ephemeral", "dm"]
    channel: str
    user: str | None
    thread: str | None
    text: str
    buttons: tuple[str, ...]
    message: Message | None
    blocks: list[Json] = field(compare=False, repr=False)


@dataclass(frozen=True)
class User:
    id: str
    name: str
    tz: str = "UTC"
    locale: str = "en-US"
    guest: bool = False
    deactivated: bool = False
    admin: bool = False
    bot: bool = False
    teams: tuple[str, ...] = (TEAM,)
    """On Enterprise Grid, their workspaces."""
    app: str = ""
    """For a bot, the id of its app."""

    def wire(self, *, locale: bool = False) -> Json:
        return {
            "id": self.id,
            "team_id": self.teams[0],
            **({"enterprise_user": {"teams": self.teams}} if self.teams != (TEAM,) else {}),
            "name": self.name.lower(),
            "real_name": self.name,
            "profile": {"display_name": self.name, "real_name": self.name}
            | ({"api_app_id": self.app} if self.app else {}),
            "tz": self.tz,
            "deleted": self.deactivated,
            "is_admin": self.admin,
            "is_bot": self.bot,
            "is_restricted": self.guest,
            "is_ultra_restricted": False,
        } | ({"locale": self.locale} if locale else {})


@dataclass
class Channel:
    id: str
    name: str
    type: str = "channel"  # Slack's words: "group" is a private channel, "mpim" a group DM.
    shared: bool = False
    bot: bool = False
    everyone: bool = True  # Every full member is in it, besides those listed.
    listed: set[str] = field(default_factory=set)
    posts: dict[str, "Post"] = field(default_factory=dict)
    threads: dict[str, list[str]] = field(default_factory=dict)
    """The `ts` of each reply that a message has ever had."""
    stamps: set[int] = field(default_factory=set)

    @property
    def public(self) -> bool:
        return self.type == "channel" and not self.shared

    @property
    def family(self) -> str:
        """The word for this type of conversation in scopes and event subscriptions."""
        return {"channel": "channels", "group": "groups"}.get(self.type, self.type)

    @property
    def partner(self) -> str | None:
        return self.id.removeprefix("D") if self.type == "im" else None

    def history(self) -> list["Post"]:
        return sorted(self.posts.values(), key=lambda post: float(post.ts))

    def replies(self, ts: str) -> list["Post"]:
        return [self.posts[reply] for reply in sorted(self.threads.get(ts, ()), key=float) if reply in self.posts]

    def wire(self) -> Json:
        if self.partner:
            return {"id": self.id, "is_im": True, "user": self.partner}
        return {
            "id": self.id,
            "name": self.name,
            "is_channel": self.type != "mpim",
            "is_im": False,
            "is_mpim": self.type == "mpim",
            "is_private": self.type != "channel",
            "is_archived": False,
            "is_member": self.bot,
            "is_shared": self.shared,
            "is_ext_shared": self.shared,
            "is_pending_ext_shared": False,
        }


@dataclass
class File:
    info: Json
    content: bytes


@dataclass(eq=False)
class Post:
    channel: Channel
    ts: str
    order: int
    user: str
    text: str
    blocks: list[Json]
    thread: str | None
    only_for: str | None  # Who sees it, if it is ephemeral.
    extras: Json
    reactions: list[tuple[str, str]] = field(default_factory=list)
    """Each emoji's name, with who put it."""

    @property
    def message(self) -> Message:
        return Message(self.channel.id, self.ts, f"{URL}archives/{self.channel.id}/p{self.ts.replace('.', '')}")

    def wire(self) -> Json:
        body: Json = {"type": "message", "user": self.user, "ts": self.ts, "text": self.text, "team": TEAM}
        if self.user == BOT_USER:
            body |= {"bot_id": BOT, "app_id": APP}
        if self.blocks:
            body["blocks"] = self.blocks
        if self.thread:
            body["thread_ts"] = self.thread
            if parent := self.channel.posts.get(self.thread):
                body["parent_user_id"] = parent.user
        elif replies := self.channel.replies(self.ts):
            body |= {"thread_ts": self.ts, "reply_count": len(replies), "latest_reply": replies[-1].ts}
            body["reply_users"] = list(dict.fromkeys(reply.user for reply in replies))[:5]
        for name in dict.fromkeys(name for name, _ in self.reactions):
            users = [user for put, user in self.reactions if put == name]
            body.setdefault("reactions", []).append({"name": name, "users": users, "count": len(users)})
        if not self.user:  # a webhook
            del body["user"]
        return body | self.extras

    def shown(self) -> Shown:
        return Shown(
            to="ephemeral" if self.only_for else "dm" if self.channel.partner else "channel",
            channel=self.channel.id,
            user=self.only_for or self.channel.partner,
            thread=self.thread,
            text=shown_text(self.blocks) if self.blocks else self.text,
            buttons=tuple(name for name, _, _ in buttons(self.blocks)),
            message=None if self.only_for else self.message,
            blocks=self.blocks,
        )


class Workspace:
    """Holds the state. Its changes to a message return the event that tells of them."""

    def __init__(self, clock: Callable[[], datetime], scopes: Iterable[str]) -> None:
        self.clock = clock
        self.scopes = frozenset(scopes)
        self.scopes_used: set[str] = set()
        self.users = {BOT_USER: User(BOT_USER, "Daybook", bot=True, app=APP)}
        self.files: dict[str, File] = {}
        self.channels: dict[str, Channel] = {}
        self.homes: dict[str, Json] = {}
        self.modals: dict[str, Json] = {}
        self.bot_posts: list[Post] = []
        self.unseen: list[Post] = []
        self.retention = math.inf
        """In seconds. The history shows nothing older."""
        self.serial = itertools.count(1)

    def now(self) -> float:
        return self.clock().timestamp()

    def use_scope(self, scope: str) -> bool:
        """Whether the scope is granted; if so, it now counts as used."""
        self.scopes_used |= self.scopes & {scope}
        return scope in self.scopes

    def members(self, channel: Channel) -> set[str]:
        full = {user.id for user in self.users.values() if channel.everyone and not (user.guest or user.app)}
        return (channel.listed | full) - {BOT_USER} | ({BOT_USER} if channel.bot else set())

    def can_see(self, user: str, post: Post) -> bool:
        if post.only_for:
            return post.only_for == user
        return user in self.members(post.channel) or (post.channel.public and not self.users[user].guest)

    def encode(self, typed: str, *, labelled: bool = False) -> str:
        """Slash commands get mentions `labelled` with the name."""
        mentions = {f"#{c.name.lower()}": f"<#{c.id}|{c.name}>" for c in self.channels.values() if c.name}
        for user in reversed(self.users.values()):  # The bot came first, so it keeps its name.
            markup = f"<@{user.id}|{user.name.lower()}>" if labelled else f"<@{user.id}>"
            mentions |= dict.fromkeys(map(str.lower, (f"@{user.name}", f"@{user.id}", f"<@{user.id}>")), markup)
        return encode(typed, mentions | {f"@{word}": f"<!{word}>" for word in ("here", "channel", "everyone")})

    def stamp(self, channel: Channel, at: datetime | None = None) -> str:
        micros = round((at or self.clock()).timestamp() * 1e6)
        while micros in channel.stamps:
            micros += 1
        channel.stamps.add(micros)
        return f"{micros // 10**6}.{micros % 10**6:06}"

    def post(
        self,
        channel: Channel,
        user: str,
        text: str,
        *,
        blocks: Iterable[Json] = (),
        thread: str | None = None,
        only_for: str | None = None,
        at: datetime | None = None,
        extras: Json | None = None,
    ) -> Post:
        if thread in channel.posts:
            thread = channel.posts[thread].thread or thread
        ts = self.stamp(channel, at)
        post = Post(channel, ts, next(self.serial), user, text, list(blocks), thread, only_for, extras or {})
        if not only_for:
            channel.posts[ts] = post
            if thread:
                channel.threads.setdefault(thread, []).append(ts)
        if user == BOT_USER and not (only_for and thread and not channel.replies(thread)):
            self.bot_posts.append(post)
            self.unseen.append(post)
        return post

    def rewrite(self, post: Post, text: str, blocks: Iterable[Json] = ()) -> Json:
        previous = post.wire()
        post.text, post.blocks = text, list(blocks)
        post.extras["edited"] = {"user": post.user, "ts": self.stamp(post.channel)}
        if post in self.bot_posts and post not in self.unseen:
            self.unseen.append(post)
        return self.change(post, previous)

    def remove(self, post: Post) -> Json:
        previous = post.wire()
        self.bot_posts = [other for other in self.bot_posts if other is not post]
        self.unseen = [other for other in self.unseen if other is not post]
        if post.channel.replies(post.ts):
            post.user, post.text, post.blocks = "USLACKBOT", "This message was deleted.", []
            post.extras = {"subtype": "tombstone", "hidden": True}
            return self.change(post, previous)
        post.channel.posts.pop(post.ts, None)
        return self._notice(post, previous) | {"subtype": "message_deleted", "deleted_ts": post.ts}

    def change(self, post: Post, previous: Json) -> Json:
        return self._notice(post, previous) | {"subtype": "message_changed", "message": post.wire()}

    def _notice(self, post: Post, previous: Json) -> Json:
        return {
            "type": "message",
            "hidden": True,
            "ts": self.stamp(post.channel),
            "previous_message": previous,
        }

    def show_view(self, views: dict[str, Json], user: str, view: Json, id: str | None = None) -> Json:
        # The hash doubles as the view's place among the things that a person has been shown.
        order = next(self.serial)
        defaults = {"callback_id": "", "private_metadata": "", "state": {"values": {}}}
        views[user] = defaults | view | {"id": id or f"V{order}", "hash": str(order), "team_id": TEAM}
        return views[user]
