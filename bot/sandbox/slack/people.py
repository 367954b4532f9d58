"""What people do in the workspace: come and go, write, share, react, edit and delete."""

import mimetypes
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from bot.sandbox.slack.blocks import Json
from bot.sandbox.slack.server import SlackServer
from bot.sandbox.slack.socket_mode import Envelope
from bot.sandbox.slack.workspace import BOT_USER, TEAM, URL, Channel, File, Message, Post, User

_TYPES = {"public": "channel", "private": "group", "group": "mpim"}


class PeopledSlack(SlackServer):
    async def put_user(self, id: str, **given: object) -> None:
        """Adds a person, or updates the fields of `User` that are given."""
        workspace = self._workspace
        before = [(channel, workspace.members(channel)) for channel in workspace.channels.values()]
        known = workspace.users.get(id)
        fields: Json = {key: value for key, value in given.items() if value is not None}
        user = replace(known or User(id, id), **fields)
        workspace.users[id] = user
        workspace.channels.setdefault(f"D{id}", Channel(f"D{id}", "", "im", bot=True, everyone=False, listed={id}))
        envelopes = self._socket.event(
            {"type": "user_change" if known else "team_join", "user": user.wire(locale=True)}
        )
        await self._announce(envelopes + [move for pair in before for move in self._moves(*pair)])

    async def put_channel(
        self,
        id: str,
        *,
        name: str | None = None,
        kind: str | None = None,
        members: Iterable[str] | None = None,
        bot: bool | None = None,
        inviter: str | None = None,
        twice: bool = False,
    ) -> None:
        """Adds a conversation, or updates the fields given. Sharing leaves a private channel private."""
        if kind not in (None, "shared", *_TYPES):
            raise ValueError(f"Unknown kind of channel: {kind}")
        workspace = self._workspace
        known = id in workspace.channels
        channel = workspace.channels.setdefault(id, Channel(id, id.lower(), bot=True))
        old, before = replace(channel), workspace.members(channel)
        channel.name = name or channel.name
        if kind:
            channel.type, channel.shared = _TYPES.get(kind, channel.type), kind == "shared"
        if members is not None:
            channel.listed, channel.everyone = set(members), False
        if bot is not None:
            channel.bot = bot
        invited = {"inviter": inviter} if inviter else {}
        if not known:
            workspace.post(channel, "UCREATOR", "joined the channel", extras={"subtype": "channel_join"})
            await self._announce(self._moves(channel, workspace.members(channel) - {BOT_USER}, invited), twice=twice)
            return
        events: list[Json] = []
        if channel.type != old.type:
            subtype = f"channel_convert_to_{'public' if channel.type == 'channel' else 'private'}"
            events.append({"type": "message", "subtype": subtype, "ts": workspace.stamp(channel), "text": ""})
        if channel.shared and not old.shared:
            events.append({"type": "channel_shared", "connected_team_id": "T2"})
        if old.shared and not channel.shared:
            events.append({"type": "channel_unshared", "previously_connected_team_id": "T2"})
        if channel.bot and not old.bot:
            joined = workspace.post(
                channel, BOT_USER, "joined the channel", extras={"subtype": "channel_join"} | invited
            )
            workspace.unseen.remove(joined)  # it is no reply, and shows only in the history
        if old.bot and not channel.bot:
            events.append({"type": "channel_left" if channel.type == "channel" else "group_left"})
        envelopes = [envelope for event in events for envelope in self._socket.event(event, channel)]
        await self._announce(envelopes + self._moves(channel, before, invited), twice=twice)

    async def say(
        self,
        user: str,
        text: str,
        *,
        channel: str | None = None,
        thread: Message | None = None,
        sent: datetime | None = None,
        twice: bool = False,
        forwarded: Message | None = None,
        through_app: bool = False,
        files: Sequence[Json] = (),
    ) -> Message:
        """Writes in a channel, or else in the thread's conversation, or else in the DM with the bot."""
        place = await self._visit(user, channel or (thread.channel if thread else None))
        extras: Json = {"bot_id": "BOTHER", "app_id": "AOTHER"} if through_app else {}
        if forwarded:
            source = self._find(forwarded)
            origin = {
                "author_id": source.user,
                "channel_id": forwarded.channel,
                "from_url": forwarded.permalink + (f"?thread_ts={source.thread}" if source.thread else ""),
            }
            quoted = {"is_msg_unfurl": True, "is_share": True, "ts": source.ts, "text": source.text}
            quoted |= {"files": source.extras["files"]} if "files" in source.extras else {}
            extras["attachments"] = [origin | quoted]
        if files:
            extras |= {"subtype": "file_share", "upload": False, "files": list(files)}
        return await self._write(place, user, text, thread, sent, twice, extras)

    def install(self, name: str) -> User:
        """Another app's bot user. The app is added unless there is one of that name."""
        users = self._workspace.users
        apps = [user for user in users.values() if user.app and user.id != BOT_USER]
        new = User(f"UAPP{len(apps) + 1}", name, bot=True, app=f"AAPP{len(apps) + 1}")
        return next((app for app in apps if app.name == name), None) or users.setdefault(new.id, new)

    async def post_as(
        self,
        app: str,
        text: str,
        channel: str,
        *,
        thread: Message | None = None,
        sent: datetime | None = None,
        twice: bool = False,
        webhook: str = "",
        layout: Json | None = None,
    ) -> Message:
        """An app's post, with any `blocks` and `attachments` in `layout`. A `webhook` has only that bot id."""
        user = ""
        extras: Json = {"subtype": "bot_message", "bot_id": webhook, "username": app}
        if not webhook:
            bot = self.install(app)
            user, ids = bot.id, {"bot_id": f"B{bot.app[1:]}", "app_id": bot.app}
            extras = {**ids, "bot_profile": {"id": ids["bot_id"], "app_id": bot.app, "name": app}}
        place = self._workspace.channels[channel]
        return await self._write(place, user, text, thread, sent, twice, extras | (layout or {}))

    def upload(self, name: str, content: bytes) -> Json:
        """A file to share with `say`. Slack makes a snippet of any small text."""
        id, kind = f"F{next(self._workspace.serial)}", mimetypes.MimeTypes().guess_type(name)[0] or "text/plain"
        is_text, address = kind.startswith("text/"), f"http://{self._host}/files-pri/{TEAM}-{id}"
        info = {
            "id": id,
            "name": name,
            "title": name,
            "mimetype": "text/plain" if is_text else kind,
            "mode": "snippet" if is_text else "hosted",
            "size": len(content),
            "is_external": False,
            "file_access": "visible",
            "url_private": f"{address}/{id}",
            "url_private_download": f"{address}/download/{id}",
            "permalink": f"{URL}files/{id}",
        }
        self._workspace.files[id] = File(info, content)
        return info

    async def edit_file(self, id: str, content: bytes) -> None:
        file = self._workspace.files[id]
        file.content, file.info["size"] = content, len(content)
        await self._deliver(self._socket.event({"type": "file_change", "file_id": id, "file": {"id": id}}))

    async def delete_file(self, id: str) -> None:
        """Its messages keep a stub."""
        info = self._workspace.files.pop(id).info
        info.clear()
        info |= {"id": id, "mode": "tombstone"}
        await self._deliver(self._socket.event({"type": "file_deleted", "file_id": id}))

    async def react(self, user: str, name: str, message: Message, *, remove: bool = False) -> None:
        """Nothing happens if it is there already, or is not there to take off."""
        post = self._find(message)
        if not self._workspace.can_see(user, post):
            raise LookupError(f"{user} cannot see {message.permalink}")
        if remove != ((name, user) in post.reactions):
            return
        (post.reactions.remove if remove else post.reactions.append)((name, user))
        event = {
            "type": "reaction_removed" if remove else "reaction_added",
            "user": user,
            "reaction": name,
            "item": {"type": "message", "channel": post.channel.id, "ts": post.ts},
            "event_ts": self._workspace.stamp(post.channel),
        } | ({"item_user": post.user} if post.user else {})
        await self._deliver(self._socket.event(event) if post.channel.bot else [])

    async def _write(
        self,
        place: Channel,
        user: str,
        text: str,
        thread: Message | None,
        at: datetime | None,
        twice: bool,
        extras: Json,
    ) -> Message:
        parent = thread.ts if thread else None
        post = self._workspace.post(place, user, self._workspace.encode(text), thread=parent, at=at, extras=extras)
        await self._deliver(self._mention(post) + self._socket.event(post.wire(), place), twice=twice)
        return post.message

    async def edit(self, message: Message, text: str) -> None:
        post = self._find(message)
        event = self._workspace.rewrite(post, self._workspace.encode(text))
        await self._deliver(self._socket.event(event, post.channel) + self._mention(post))

    async def delete(self, message: Message) -> None:
        post = self._find(message)
        await self._deliver(self._socket.event(self._workspace.remove(post), post.channel))

    def _find(self, message: Message) -> Post:
        return self._workspace.channels[message.channel].posts[message.ts]

    async def _visit(self, user: str, id: str | None) -> Channel:
        """The conversation in which a person is about to type, joined if need be."""
        channel = self._workspace.channels.get(id or f"D{user}")
        if not channel or user not in self._workspace.users:
            raise LookupError(f"No such user or channel: {user}, {id}")
        before = self._workspace.members(channel)
        if user not in before:
            if not channel.public:
                raise ValueError(f"{user} is not in {channel.id}")
            channel.listed.add(user)
            await self._announce(self._moves(channel, before))
        return channel

    def _mention(self, post: Post) -> list[Envelope]:
        if post.channel.partner or f"<@{BOT_USER}>" not in post.text:
            return []
        return self._socket.event(post.wire() | {"type": "app_mention"}, post.channel)

    def _moves(self, channel: Channel, before: set[str], invited: Json | None = None) -> list[Envelope]:
        after = self._workspace.members(channel)
        place = {"channel_type": "C" if channel.type == "channel" else "G", "team": TEAM}
        envelopes = []
        for user in sorted(before ^ after):
            name = "member_joined_channel" if user in after else "member_left_channel"
            how = invited if invited and user == BOT_USER else {}
            envelopes += self._socket.event({"type": name, "user": user} | place | how, channel)
        return envelopes

    async def _announce(self, envelopes: list[Envelope], *, twice: bool = False) -> None:
        # A workspace is set up before the app starts, and changes while it is down.
        if self._socket.connected.is_set():
            await self._deliver(envelopes, twice=twice)
