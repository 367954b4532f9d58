"""Runs the sandbox on a loopback port, behind a token."""

from collections.abc import Callable
from datetime import datetime
from email.utils import format_datetime
from typing import Self

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.sandbox.github.code import CodeRoutes
from bot.sandbox.github.routes import refusal
from bot.sandbox.github.sign_in import INSTALLATION_TOKEN, SignIn

_USERS_ONLY = ("/user", "/user/orgs", "/user/repos")
_APPS_ONLY = ("/installation/repositories",)


class GitHubSandbox(CodeRoutes):
    """An async context manager; `url` is set once it is entered. The token sees every repository."""

    def __init__(self, clock: Callable[[], datetime]) -> None:
        super().__init__(clock)
        self.url = ""
        self.token = "sandbox-github-token"
        self.sign_in = SignIn(self.now)
        self.calls: list[tuple[str, str]] = []

    async def __aenter__(self) -> Self:
        app = web.Application(middlewares=[self._serve])
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    @web.middleware
    async def _serve(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self.calls.append((request.method, request.path))
        token = request.headers.get("Authorization", "").rpartition(" ")[2]
        response: web.StreamResponse
        if self.sign_in.handles(request):
            response = await self._answer(request, self.sign_in.answer)
        elif request.path == "/user" and (login := self.sign_in.logins.get(token)):
            response = web.json_response({"id": self.account(login), "login": login})
        elif token not in (self.token, INSTALLATION_TOKEN):
            response = refusal(401, "Bad credentials")
        elif request.path in (_APPS_ONLY if token == self.token else _USERS_ONLY):
            response = refusal(403, "Resource not accessible with this kind of token")
        else:
            response = await self._answer(request, handler)
        response.headers.setdefault("Date", format_datetime(self.now(), usegmt=True))
        return response

    async def _answer(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPClientError as error:
            return refusal(error.status, error.reason)
