"""Serves the sandbox over HTTP: its tokens and its arguments."""

import json
import uuid
from collections.abc import Awaitable, Callable, Iterable
from datetime import datetime
from typing import Self

from aiohttp import web

from bot.sandbox.slack.blocks import Json
from bot.sandbox.slack.limits import Refusal
from bot.sandbox.slack.socket_mode import Envelope, SocketMode
from bot.sandbox.slack.web_api import ResponseUrl, WebApi
from bot.sandbox.slack.workspace import Workspace


class SlackServer:
    bot_token = "xoxb-sandbox"
    app_token = "xapp-sandbox"

    def __init__(self, clock: Callable[[], datetime], scopes: Iterable[str], events: Iterable[str]) -> None:
        self._workspace = Workspace(clock, scopes)
        self._socket = SocketMode(self._workspace, events)
        self._api = WebApi(self._workspace, self._socket, lambda: self.page_size)
        self._response_urls: dict[str, ResponseUrl] = {}
        self.page_size = 200
        self.ack_timeout = 10.0
        self.calls: list[tuple[str, Json]] = []
        self.scopes_used = self._workspace.scopes_used
        self.files = self._api.files
        self.homes = self._workspace.homes
        self.modals = self._workspace.modals

    async def __aenter__(self) -> Self:
        app = web.Application(client_max_size=10**9)
        app.router.add_post("/upload/{id}", self._serve_upload)
        app.router.add_route("*", "/api/{method}", self._serve_method)
        app.router.add_post("/respond/{id}", self._serve_response_url)
        app.router.add_get("/files-pri/{team}-{id}/{name:.*}", self._serve_file)
        app.router.add_get("/socket", self._socket.serve)
        app.on_shutdown.append(lambda _: self._socket.drop())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self._host = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self.api_url = f"http://{self._host}/api/"
        self._api.upload_url = f"http://{self._host}/upload"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    async def connected(self) -> None:
        await self._socket.connected.wait()

    async def _deliver(self, envelopes: list[Envelope], *, twice: bool = False) -> list[Json]:
        acks = await self._socket.deliver(envelopes, self.ack_timeout)
        if twice:
            await self._deliver(envelopes)
        return acks

    def _address(self, url: ResponseUrl) -> str:
        id = uuid.uuid4().hex
        self._response_urls[id] = url
        return f"http://{self._host}/respond/{id}"

    async def _serve_method(self, request: web.Request) -> web.Response:
        method = request.match_info["method"]
        body = await request.json() if request.content_type == "application/json" else await request.post()
        args: Json = {**request.query, **(body or {})}
        token = args.pop("token", None) or request.headers.get("Authorization", "").removeprefix("Bearer ")
        response = await self._reply(method, args, lambda: self._call(method, args, token))
        if token == self.bot_token:
            response.headers["x-oauth-scopes"] = ",".join(sorted(self._workspace.scopes))
        return response

    async def _call(self, method: str, args: Json, token: str) -> Json:
        opens_socket = method == "apps.connections.open"
        if token not in (self.bot_token, self.app_token):
            raise Refusal("invalid_auth" if token else "not_authed")
        if opens_socket != (token == self.app_token):
            raise Refusal("not_allowed_token_type")
        for key in ("blocks", "view"):
            if isinstance(args.get(key), str):
                try:
                    args[key] = json.loads(args[key])
                except ValueError:
                    raise Refusal(f"invalid_{key}_format") from None
        return {"url": f"ws://{self._host}/socket"} if opens_socket else await self._api.call(method, args)

    async def _serve_upload(self, request: web.Request) -> web.Response:
        if request.match_info["id"] not in self._api.uploads:
            raise web.HTTPNotFound
        self._api.uploads[request.match_info["id"]] = await request.read()
        return web.Response(text="OK")

    async def _serve_file(self, request: web.Request) -> web.Response:
        """Without the token and its scope, Slack answers with a page for signing in."""
        self.calls.append(("download", {"file": request.match_info["id"]}))
        signed = request.headers.get("Authorization") == f"Bearer {self.bot_token}"
        if not (signed and self._workspace.use_scope("files:read")):
            return web.Response(text="<!DOCTYPE html><title>Sign in</title>", content_type="text/html")
        if not (file := self._workspace.files.get(request.match_info["id"])):
            raise web.HTTPNotFound
        return web.Response(body=file.content, content_type=file.info["mimetype"])

    async def _serve_response_url(self, request: web.Request) -> web.Response:
        if not (url := self._response_urls.get(request.match_info["id"])):
            raise web.HTTPNotFound
        body = await request.json()
        # Unlike the Web API, a response URL tells of every refusal in its status.
        return await self._reply("response_url", body, lambda: self._api.respond(url, body), refused=400)

    async def _reply(
        self, method: str, args: Json, work: Callable[[], Awaitable[Json]], refused: int = 200
    ) -> web.Response:
        self.calls.append((method, args))
        try:
            return web.json_response({"ok": True} | await work())
        except Refusal as refusal:
            return web.json_response(refusal.body, status=max(refusal.status, refused), headers=refusal.headers)
