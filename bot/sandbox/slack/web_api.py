"""The Web API methods that the bot may call, and its response URLs."""

import json
import re
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from bot.sandbox.slack.blocks import Json
from bot.sandbox.slack.limits import Refusal, check_message, check_view
from bot.sandbox.slack.socket_mode import SocketMode
from bot.sandbox.slack.workspace import BOT, BOT_USER, TEAM, URL, Channel, Post, User, Workspace

_FAMILIES = {"public_channel": "channels", "private_channel": "groups", "mpim": "mpim", "im": "im"}


@dataclass
class ResponseUrl:
    channel: Channel
    user: str
    issued: float
    original: Post | None = None
    """The message whose button was pressed. The answer to a command cannot be replaced."""
    clicked: bool = False
    uses: int = 0


def _flag(value: object) -> bool:
    return str(value).lower() in ("1", "true")


def _content(args: Json) -> tuple[str, list[Json]]:
    text, blocks = args.get("text") or "", args.get("blocks") or []
    check_message(text, blocks)
    return text[:40_000], blocks


class WebApi:
    def __init__(self, workspace: Workspace, socket: SocketMode, page_size: Callable[[], int]) -> None:
        self._workspace = workspace
        self._socket = socket
        self._page_size = page_size
        self._triggers: dict[str, tuple[str, float]] = {}
        self._exchanged: set[str] = set()
        self.upload_url = ""
        self.uploads: dict[str, bytes | None] = {}
        self.files: list[tuple[str, bytes]] = []
        """Each shared file, after the conversation that it went to."""
        self.has_agents = False
        """Whether the workspace's plan has the agent surface."""
        self.sessions: dict[tuple[str, str], str] = {}
        self.streaming: set[Post] = set()
        # Each method with its scope; None where it needs none, or one that depends on the conversation.
        self._methods: dict[str, tuple[str | None, Callable[[Json], Awaitable[Json]]]] = {
            "auth.test": (None, self._auth_test),
            "users.info": ("users:read", self._users_info),
            "users.list": ("users:read", self._users_list),
            "users.conversations": (None, self._users_conversations),
            "conversations.members": (None, self._members),
            "conversations.history": (None, self._history),
            "conversations.replies": (None, self._replies),
            "conversations.open": ("im:write", self._open),
            "chat.postMessage": ("chat:write", self._post_message),
            "chat.postEphemeral": ("chat:write", self._post_ephemeral),
            "chat.update": ("chat:write", self._update),
            "chat.startStream": ("chat:write", self._start_stream),
            "chat.appendStream": ("chat:write", self._append_stream),
            "chat.stopStream": ("chat:write", self._stop_stream),
            "agents.sessions.setStatus": ("assistant:write", self._set_status),
            "files.getUploadURLExternal": ("files:write", self._start_upload),
            "files.completeUploadExternal": ("files:write", self._complete_upload),
            "files.info": ("files:read", self._file_info),
            "reactions.add": ("reactions:write", self._react),
            "reactions.remove": ("reactions:write", self._unreact),
            "views.publish": (None, self._publish_view),
            "views.open": (None, self._open_view),
            "views.update": (None, self._update_view),
        }

    async def call(self, method: str, args: Json) -> Json:
        if method not in self._methods:
            raise Refusal("unknown_method")
        scope, run = self._methods[method]
        if scope:
            self._need(scope)
        return await run(args)

    def trigger(self, user: str) -> str:
        id = uuid.uuid4().hex
        self._triggers[id] = user, self._workspace.now()
        return id

    async def respond(self, url: ResponseUrl, body: Json) -> Json:
        if self._workspace.now() - url.issued > 30 * 60:
            raise Refusal("expired_url", status=404)
        if url.uses >= 5:
            raise Refusal("used_url", status=404)
        url.uses += 1
        original = url.original if url.original in self._workspace.bot_posts else None
        # After a click, Slack replaces the message unless it is told not to.
        if original and _flag(body.get("replace_original", url.clicked)):
            await self._socket.echo(original, self._workspace.rewrite(original, *_content(body)))
        else:
            post = self.answer(url, body)
            await self._socket.echo(post, post.wire())
        return {}

    def answer(self, url: ResponseUrl, body: Json) -> Post:
        """Posts a new message in answer to a command or an interaction."""
        return self._post(url.channel, body, None if body.get("response_type") == "in_channel" else url.user)

    def _need(self, scope: str) -> None:
        if not self._workspace.use_scope(scope):
            raise Refusal("missing_scope", needed=scope, provided=",".join(sorted(self._workspace.scopes)))

    def _user(self, id: str | None) -> User:
        if id not in self._workspace.users:
            raise Refusal("user_not_found")
        return self._workspace.users[id]

    def _channel(self, id: str | None, access: str | None = None) -> Channel:
        channel = self._workspace.channels.get(id or "")
        if not channel or (channel.type != "channel" and not channel.bot):
            raise Refusal("channel_not_found")
        if access:
            self._need(f"{channel.family}:{access}")
        if access != "read" and not channel.bot:
            raise Refusal("not_in_channel")
        return channel

    def _message(self, args: Json, key: str = "timestamp") -> Post:
        post = self._channel(args.get("channel")).posts.get(args.get(key, ""))
        if not post:
            raise Refusal("message_not_found")
        return post

    def _page[T](self, key: str, items: list[T], args: Json) -> Json:
        offset = (args.get("cursor") or "0").removeprefix("offset:")
        if not offset.isdecimal():
            raise Refusal("invalid_cursor")
        end = int(offset) + min(int(args.get("limit") or 0) or 100, self._page_size())
        more = end < len(items)
        metadata = {"next_cursor": f"offset:{end}" if more else ""}
        return {key: items[int(offset) : end], "has_more": more, "response_metadata": metadata}

    def _messages(self, posts: list[Post], args: Json, cursor_is: Literal["oldest", "latest"]) -> Json:
        """As in Slack, its cursor is a time, so a message that is deleted meanwhile moves no other off its page."""
        if cursor := args.get("cursor"):
            if not re.fullmatch(r"ts:\d+\.\d+", cursor):
                raise Refusal("invalid_cursor")
            args = args | {cursor_is: cursor.removeprefix("ts:"), "cursor": ""}
        oldest, latest = float(args.get("oldest") or 0), float(args.get("latest") or "inf")
        kept_since = self._workspace.now() - self._workspace.retention
        wanted = [post for post in posts if oldest < (at := float(post.ts)) < latest and at >= kept_since]
        page = self._page("messages", wanted, args)
        if page["has_more"]:
            page["response_metadata"] = {"next_cursor": f"ts:{page['messages'][-1].ts}"}
        return page | {"messages": [post.wire() for post in page["messages"]]}

    def _post(self, channel: Channel, args: Json, only_for: str | None = None) -> Post:
        text, blocks = _content(args)
        thread = args.get("thread_ts") or None
        if thread not in channel.posts and not only_for:
            thread = None  # Slack posts a reply to a missing parent in the channel.
        return self._workspace.post(channel, BOT_USER, text, blocks=blocks, thread=thread, only_for=only_for)

    async def _auth_test(self, args: Json) -> Json:
        identity = {"user": "daybook", "user_id": BOT_USER, "bot_id": BOT}
        return {"url": URL, "team": "Fictional", "team_id": TEAM} | identity

    async def _users_info(self, args: Json) -> Json:
        return {"user": self._user(args.get("user")).wire(locale=_flag(args.get("include_locale")))}

    async def _users_list(self, args: Json) -> Json:
        locale = _flag(args.get("include_locale"))
        return self._page("members", [user.wire(locale=locale) for user in self._workspace.users.values()], args)

    async def _users_conversations(self, args: Json) -> Json:
        user = self._user(args.get("user") or BOT_USER)
        families = [_FAMILIES.get(name.strip()) for name in args.get("types", "public_channel").split(",")]
        if None in families:
            raise Refusal("invalid_types")
        for family in families:
            self._need(f"{family}:read")
        visible = [c for c in self._workspace.channels.values() if c.bot or c.type == "channel"]
        found = [c.wire() for c in visible if c.family in families and user.id in self._workspace.members(c)]
        return self._page("channels", found, args)

    async def _members(self, args: Json) -> Json:
        members = self._workspace.members(self._channel(args.get("channel"), "read"))
        return self._page("members", sorted(members), args)

    async def _history(self, args: Json) -> Json:
        posts = self._channel(args.get("channel"), "history").history()
        return self._messages([post for post in reversed(posts) if not post.thread], args, "latest")

    async def _replies(self, args: Json) -> Json:
        channel = self._channel(args.get("channel"), "history")
        if not (post := channel.posts.get(args.get("ts", ""))):
            raise Refusal("thread_not_found")
        return self._messages([post, *channel.replies(post.ts)], args, "oldest")

    async def _open(self, args: Json) -> Json:
        user = self._user(args.get("users"))
        if user.deactivated:
            raise Refusal("user_disabled")
        return {"channel": {"id": self._channel(f"D{user.id}").id}}

    async def _post_message(self, args: Json) -> Json:
        id = args.get("channel")
        post = self._post(self._channel(f"D{id}" if id in self._workspace.users else id), args)
        await self._socket.echo(post, post.wire())
        return {"channel": post.channel.id, "ts": post.ts, "message": post.wire()}

    async def _update(self, args: Json) -> Json:
        if (post := self._message(args, "ts")) in self.streaming:
            raise Refusal("streaming_state_conflict")
        await self._socket.echo(post, self._workspace.rewrite(post, *_content(args)))
        return {}

    async def _set_status(self, args: Json) -> Json:
        if not self.has_agents:
            raise Refusal("feature_disabled")
        if args.get("thread_ts") not in self._channel(args.get("channel_id")).posts:
            raise Refusal("thread_ts_required")
        self.sessions[args["channel_id"], args["thread_ts"]] = args["status"]
        return {}

    async def _start_stream(self, args: Json) -> Json:
        channel = self._channel(args.get("channel"))
        if not channel.partner and not (args.get("recipient_user_id") and args.get("recipient_team_id")):
            raise Refusal("missing_recipient_user_id")
        self.streaming.add(post := self._workspace.post(channel, BOT_USER, "", thread=args["thread_ts"]))
        return await self._append_stream(args | {"ts": post.ts})

    async def _append_stream(self, args: Json) -> Json:
        if (post := self._message(args, "ts")) not in self.streaming:
            raise Refusal("message_not_in_streaming_state")
        post.text += "".join(chunk.get("text", "") for chunk in args.get("chunks", ()))
        return {"channel": post.channel.id, "ts": post.ts}

    async def _stop_stream(self, args: Json) -> Json:
        stopped = await self._append_stream(args)
        self.streaming.remove(self._message(args, "ts"))
        return stopped

    async def _start_upload(self, args: Json) -> Json:
        if not args.get("filename") or not args.get("length"):
            raise Refusal("invalid_arguments")
        id = uuid.uuid4().hex
        self.uploads[id] = None
        return {"file_id": id, "upload_url": f"{self.upload_url}/{id}"}

    async def _complete_upload(self, args: Json) -> Json:
        files, channel = json.loads(args["files"]), self._channel(args.get("channel_id"))
        for file in files:
            if (content := self.uploads.pop(file["id"], None)) is None:
                raise Refusal("file_not_found")
            self.files.append((channel.id, content))
        shared = self._workspace.post(channel, BOT_USER, "", extras={"files": files})
        self._workspace.unseen.remove(shared)  # it shows in the history, and is read from `files`
        return {"files": files}

    async def _file_info(self, args: Json) -> Json:
        if not (file := self._workspace.files.get(args.get("file", ""))):
            raise Refusal("file_not_found")
        return {"file": file.info}

    async def _post_ephemeral(self, args: Json) -> Json:
        channel, user = self._channel(args.get("channel")), self._user(args.get("user"))
        if user.id not in self._workspace.members(channel):
            raise Refusal("user_not_in_channel")
        if len(args.get("text") or "") > 40_000:
            raise Refusal("msg_too_long")
        return {"message_ts": self._post(channel, args, user.id).ts}

    async def _react(self, args: Json) -> Json:
        reactions = self._message(args).reactions
        if (args["name"], BOT_USER) in reactions:
            raise Refusal("already_reacted")
        reactions.append((args["name"], BOT_USER))
        return {}

    async def _unreact(self, args: Json) -> Json:
        reactions = self._message(args).reactions
        if (args["name"], BOT_USER) not in reactions:
            raise Refusal("no_reaction")
        reactions.remove((args["name"], BOT_USER))
        return {}

    async def _publish_view(self, args: Json) -> Json:
        return self._show(self._workspace.homes, self._user(args.get("user_id")).id, args, "home")

    async def _open_view(self, args: Json) -> Json:
        id = args.get("trigger_id")
        if id not in self._triggers:
            raise Refusal("invalid_trigger_id")
        user, issued = self._triggers[id]
        if self._workspace.now() - issued > 3:
            raise Refusal("expired_trigger_id")
        if id in self._exchanged:
            raise Refusal("exchanged_trigger_id")
        check_view(args["view"], "modal")
        self._exchanged.add(id)
        return {"view": self._workspace.show_view(self._workspace.modals, user, args["view"])}

    async def _update_view(self, args: Json) -> Json:
        for views in (self._workspace.modals, self._workspace.homes):
            for user, view in views.items():
                if view["id"] == args.get("view_id"):
                    return self._show(views, user, args, view["type"])
        raise Refusal("not_found")

    def _show(self, views: dict[str, Json], user: str, args: Json, kind: str) -> Json:
        check_view(args["view"], kind)
        return {"view": self._workspace.show_view(views, user, args["view"], views.get(user, {}).get("id"))}
