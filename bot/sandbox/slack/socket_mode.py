"""Carries envelopes to the app over Socket Mode, and its acks back."""

import asyncio
import contextlib
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from aiohttp import WSMsgType, web

from bot.sandbox.slack.blocks import Json
from bot.sandbox.slack.workspace import APP, BOT_USER, TEAM, Channel, Post, Workspace

_SCOPES = {
    "app_mention": "app_mentions:read",
    **dict.fromkeys(("user_change", "team_join"), "users:read"),
    **dict.fromkeys(("reaction_added", "reaction_removed"), "reactions:read"),
    **dict.fromkeys(("file_change", "file_deleted"), "files:read"),
}


@dataclass(eq=False)
class Envelope:
    type: str
    payload: Json
    on_ack: Callable[[Json], None] | None = None
    attempts: int = 0


class SocketMode:
    def __init__(self, workspace: Workspace, events: Iterable[str]) -> None:
        self.connected = asyncio.Event()
        self._workspace = workspace
        self._subscribed = frozenset(events)
        self._sockets: list[web.WebSocketResponse] = []
        self._waiting: dict[str, asyncio.Future[Json]] = {}

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "connection_info": {"app_id": APP}})
        self._sockets.append(socket)
        self.connected.set()
        try:
            async for frame in socket:
                ack = frame.json() if frame.type is WSMsgType.TEXT else {}
                waiter = self._waiting.get(ack.get("envelope_id", ""))
                if waiter and not waiter.done():
                    waiter.set_result(ack.get("payload") or {})
        finally:
            self._forget(socket)
        return socket

    async def drop(self) -> None:
        for socket in list(self._sockets):
            self._forget(socket)
            await socket.close()

    def _forget(self, socket: web.WebSocketResponse) -> None:
        self._sockets = [other for other in self._sockets if other is not socket]
        if not self._sockets:
            self.connected.clear()

    def event(self, event: Json, channel: Channel | None = None) -> list[Envelope]:
        """The event's envelope, or none if the app's subscriptions, scopes or channels leave it out."""
        workspace, name = self._workspace, event["type"]
        scope = _SCOPES.get(name)
        event = {"event_ts": event.get("ts", f"{workspace.now():.6f}")} | event
        if channel:
            if not channel.bot and name not in ("channel_left", "group_left"):
                return []
            event["channel"] = channel.id
            if name == "message":
                event["channel_type"] = channel.type
                name, scope = f"message.{channel.family}", f"{channel.family}:history"
            scope = scope or f"{channel.family}:read"
        if name not in self._subscribed or (scope and not workspace.use_scope(scope)):
            return []
        payload = {
            "type": "event_callback",
            "team_id": TEAM,
            "api_app_id": APP,
            "event": event,
            "event_id": f"Ev{uuid.uuid4().hex}",
            "event_time": int(workspace.now()),
            "authorizations": [{"team_id": TEAM, "user_id": BOT_USER, "is_bot": True}],
            "is_ext_shared_channel": bool(channel and channel.shared),
        }
        return [Envelope("events_api", payload)]

    async def echo(self, post: Post, event: Json) -> None:
        """Tells the app of its own doing. It is still inside the call, so no ack is awaited."""
        if not post.only_for:
            for envelope in self.event(event, post.channel):
                await self._send(envelope, str(uuid.uuid4()))

    async def deliver(self, envelopes: Iterable[Envelope], seconds: float) -> list[Json]:
        """Sends them all at once, as Slack does, and returns their acks, or raises TimeoutError."""
        return await asyncio.gather(*(self._exchange(envelope, seconds) for envelope in envelopes))

    async def _exchange(self, envelope: Envelope, seconds: float) -> Json:
        id = str(uuid.uuid4())
        self._waiting[id] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(seconds):
                await self.connected.wait()
                await self._send(envelope, id)
                ack = await self._waiting[id]
        finally:
            del self._waiting[id]
            envelope.attempts += 1
        on_ack, envelope.on_ack = envelope.on_ack, None  # Only the first answer counts.
        if on_ack:
            on_ack(ack)
        return ack

    async def _send(self, envelope: Envelope, id: str) -> None:
        frame: Json = {"envelope_id": id, "type": envelope.type, "payload": envelope.payload}
        frame["accepts_response_payload"] = envelope.type != "events_api"
        if envelope.type == "events_api":
            frame |= {
                "retry_attempt": envelope.attempts,
                "retry_reason": "timeout" if envelope.attempts else "",
            }
        self._sockets = self._sockets[1:] + self._sockets[:1]  # each envelope goes to any one connection
        for socket in self._sockets[-1:]:
            with contextlib.suppress(ConnectionError):
                await socket.send_json(frame)
