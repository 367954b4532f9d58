"""Runs the sandbox on a loopback port, behind a token."""

import re
from collections.abc import Callable
from datetime import datetime
from email.utils import format_datetime
from typing import Self

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.sandbox.github.code import CodeRoutes
from bot.sandbox.github.diffs import digest
from bot.sandbox.github.limits import Limits, resource_of
from bot.sandbox.github.routes import COST, refusal
from bot.sandbox.github.sign_in import INSTALLATION_TOKEN, SignIn

_USERS_ONLY = ("/user", "/user/orgs", "/user/repos")
_APPS_ONLY = ("/installation/repositories",)
_NEEDS = {
    "collaborators": r"/repos/[^/]+/[^/]+/collaborators/.*",
    "checks": r"/repos/[^/]+/[^/]+/commits/[^/]+/check-runs",
    "contents": r"/repos/[^/]+/[^/]+/(commits|(contents|git|tarball)/.*)",
    "issues": r"/repos/[^/]+/[^/]+/issues",
    "pulls": r"/repos/[^/]+/[^/]+/pulls.*",
    "teams": r"/orgs/[^/]+/teams.*",
}


class GitHubSandbox(CodeRoutes):
    """An async context manager; `url` is set once it is entered. The token sees every repository."""

    def __init__(self, clock: Callable[[], datetime]) -> None:
        super().__init__(clock)
        self.url = ""
        self.token = "sandbox-github-token"
        self.sign_in = SignIn(self.now)
        self.calls: list[tuple[str, str]] = []
        self.limits = Limits(self.now)
        self.rate_limits = False
        """Off, calls are only counted: a script's steps are faster than any timer."""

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
        elif any(re.fullmatch(_NEEDS[what], request.path) for what in self.refused):
            response = refusal(403, "Resource not accessible with this token")
        else:
            response = await self._counted(request, handler)
        response.headers.setdefault("Date", format_datetime(self.now(), usegmt=True))
        return response

    async def _counted(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        resource = resource_of(request.path)
        response: web.StreamResponse
        if not (self.rate_limits and self.limits.exhausted(resource)):
            response = _unless_unchanged(request, await self._answer(request, handler))
            self.limits.spend(resource, 0 if response.status == 304 else int(response.headers.pop(COST, 1)))
        elif resource == "graphql":
            response = web.json_response({"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]})
        else:
            response = refusal(403, "API rate limit exceeded")
        for name, value in self.limits.headers(resource).items() if self.rate_limits else ():
            response.headers.setdefault(name, value)
        return response

    async def _answer(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPClientError as error:
            return refusal(error.status, error.reason)
        except web.HTTPMovedPermanently as moved:
            return web.Response(status=moved.status, headers={"Location": str(moved.location)})


def _unless_unchanged(request: web.Request, response: web.StreamResponse) -> web.StreamResponse:
    plain = isinstance(response, web.Response) and response.status == 200 and request.method == "GET"
    if not plain or resource_of(request.path) != "core":
        return response
    tag = response.headers["ETag"] = f'W/"{digest(getattr(response, "body", None))}"'
    return web.Response(status=304, headers={"ETag": tag}) if request.headers.get("If-None-Match") == tag else response
