"""How people use the app: commands, buttons, views, and reading what it shows."""

from collections.abc import Callable, Mapping

from bot.sandbox.slack.blocks import Json, buttons, controls, filled, input_state
from bot.sandbox.slack.people import PeopledSlack
from bot.sandbox.slack.socket_mode import Envelope
from bot.sandbox.slack.web_api import ResponseUrl
from bot.sandbox.slack.workspace import APP, BOT_USER, TEAM, Channel, Message, Post, Shown


class SlackSandbox(PeopledSlack):
    """Stands in for Slack. Whatever a person does returns once the app has acked it."""

    def take(self) -> list[Shown]:
        """What the bot posted or changed since the last take, each in its final form."""
        posts, self._workspace.unseen = self._workspace.unseen, []
        return [post.shown() for post in posts]

    def reactions(self, message: Message) -> set[str]:
        """The bot's own."""
        return {name for name, user in self._find(message).reactions if user == BOT_USER}

    async def command(self, user: str, text: str, *, channel: str | None = None, twice: bool = False) -> None:
        self._need_commands()
        place = await self._visit(user, channel)
        name, *rest = text.split(maxsplit=1)
        url = ResponseUrl(place, user, self._workspace.now())
        payload = {
            "api_app_id": APP,
            "team_id": TEAM,
            "team_domain": "fictional",
            "channel_id": place.id,
            "channel_name": _label(place),
            "user_id": user,
            "user_name": self._workspace.users[user].name.lower(),
            "command": name,
            "text": self._workspace.encode("".join(rest), labelled=True),
            "response_url": self._address(url),
            "trigger_id": self._api.trigger(user),
        }

        def show(ack: Json) -> None:
            if ack.get("text") or ack.get("blocks"):
                self._api.answer(url, ack)

        await self._deliver([Envelope("slash_commands", payload, show)], twice=twice)

    async def click(self, user: str, name: str, *, value: str | None = None) -> None:
        """Presses the newest button of that name that the person can see."""
        workspace = self._workspace
        surfaces: dict[int, Post | Json] = {p.order: p for p in workspace.bot_posts if workspace.can_see(user, p)}
        surfaces |= {int(views[user]["hash"]): views[user] for views in (self.homes, self.modals) if user in views}
        for _, surface in sorted(surfaces.items(), reverse=True):
            blocks = surface.blocks if isinstance(surface, Post) else surface["blocks"]
            for found, held, pressed in reversed(list(buttons(blocks))):
                if found == name and (value or "") in held:
                    await self._act(user, surface, pressed)
                    return
        raise LookupError(f"{user} sees no button named {name!r}")

    async def open_home(self, user: str) -> None:
        event: Json = {"type": "app_home_opened", "user": user, "channel": f"D{user}", "tab": "home"}
        if user in self.homes:
            event["view"] = self.homes[user]
        await self._deliver(self._socket.event(event))

    def enable_agents(self) -> dict[tuple[str, str], str]:
        """Returns each session's status, by its channel and thread."""
        self._api.has_agents = True
        return self._api.sessions

    async def stop(self, user: str, thread: Message) -> None:
        """The agent surface's Stop button, which also ends the thread's streams."""
        ended = {post for post in self._api.streaming if post.thread == thread.ts}
        self._api.streaming -= ended
        event = {"type": "agent_session_stopped", "user": user, "channel": thread.channel, "thread_ts": thread.ts}
        await self._deliver(self._socket.event(event | {"streaming_message_ts": [post.ts for post in ended]}))

    async def submit(self, user: str, values: Mapping[str, str]) -> Json:
        """Submits the open modal with `values` by block id, and returns the ack."""
        if "submit" not in self.modals[user]:  # it can only be closed
            return self.modals.pop(user)
        view = filled(self.modals[user], values)
        for block, element in controls(view["blocks"]):
            required = block["type"] == "input" and not block.get("optional")
            if required and not any(input_state(element, values.get(block["block_id"])).values()):
                raise ValueError(f"Slack would not submit the modal without {block['block_id']!r}")

        def settle(ack: Json) -> None:
            if ack.get("response_action") != "errors" and self.modals.get(user, {}).get("id") == view["id"]:
                del self.modals[user]

        return await self._interact(user, {"type": "view_submission", "view": view}, settle)

    async def shortcut(self, user: str, callback_id: str, message: Message) -> None:
        self._need_commands()
        post = self._find(message)
        if not self._workspace.can_see(user, post):
            raise LookupError(f"{user} cannot see {message.permalink}")
        payload = {"type": "message_action", "callback_id": callback_id, "message_ts": post.ts}
        await self._interact(user, payload | self._about(post, ResponseUrl(post.channel, user, self._workspace.now())))

    def _need_commands(self) -> None:
        if not self._workspace.use_scope("commands"):
            raise ValueError("Commands and shortcuts need the commands scope")

    def _about(self, post: Post, url: ResponseUrl) -> Json:
        about = {
            "channel": {"id": post.channel.id, "name": _label(post.channel)},
            "response_url": self._address(url),
        }
        return about if post.only_for else about | {"message": post.wire()}

    async def _act(self, user: str, surface: Post | Json, act: Json) -> None:
        now = self._workspace.now()
        # The serial keeps two presses apart while the clock stands still.
        act = act | {"action_ts": f"{int(now)}.{next(self._workspace.serial):06}"}
        payload: Json = {"type": "block_actions", "actions": [act]}
        if isinstance(surface, Post):
            payload |= self._about(surface, ResponseUrl(surface.channel, user, now, surface, clicked=True))
            payload["container"] = {
                "type": "message",
                "message_ts": surface.ts,
                "channel_id": surface.channel.id,
                "is_ephemeral": bool(surface.only_for),
            } | ({"thread_ts": surface.thread} if surface.thread else {})
        else:
            payload["view"] = filled(surface, {})
            payload["container"] = {"type": "view", "view_id": surface["id"]}
        await self._interact(user, payload)

    async def _interact(self, user: str, payload: Json, on_ack: Callable[[Json], None] | None = None) -> Json:
        name = self._workspace.users[user].name.lower()
        origin = {
            "api_app_id": APP,
            "team": {"id": TEAM, "domain": "fictional"},
            "user": {"id": user, "username": name, "name": name, "team_id": TEAM},
            "trigger_id": self._api.trigger(user),
        }
        [ack] = await self._deliver([Envelope("interactive", payload | origin, on_ack)])
        return ack


def _label(channel: Channel) -> str:
    return {"im": "directmessage", "group": "privategroup"}.get(channel.type, channel.name)
