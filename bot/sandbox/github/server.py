"""Runs the sandbox on a loopback port, behind a token, rate limits and planned faults."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from email.utils import format_datetime
from typing import Self

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.sandbox.github.routes import Routes, refusal
from bot.sandbox.github.sign_in import INSTALLATION_TOKEN, SignIn

_LIMITS = {"search": (30, 60), "core": (5000, 3600)}  # calls, seconds
_USERS_ONLY = ("/user", "/user/orgs", "/user/repos")
_APPS_ONLY = ("/installation/repositories",)


@dataclass
class _Fault:
    path_part: str
    status: int
    times: int
    after_effect: bool
    headers: Mapping[str, str]
    body: str | None


class GitHubSandbox(Routes):
    """An async context manager; `url` is set once it is entered. The token sees every repository."""

    def __init__(self, clock: Callable[[], datetime]) -> None:
        super().__init__(clock)
        self.url = ""
        self.token = "sandbox-github-token"
        self.sign_in = SignIn(self.now)
        self.calls: list[tuple[str, str]] = []
        self.rate_limits = False
        self.down = False
        self._faults: list[_Fault] = []
        self._windows: dict[str, tuple[int, int]] = {}  # by resource: when it resets, calls so far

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

    def fail(
        self,
        path_part: str,
        *,
        status: int = 500,
        times: int = 1,
        after_effect: bool = False,
        headers: Mapping[str, str] | None = None,
        body: str | None = None,
    ) -> None:
        """Fails the next calls whose path holds `path_part`; with `after_effect`, once their work is done."""
        self._faults.append(_Fault(path_part, status, times, after_effect, headers or {}, body))

    @web.middleware
    async def _serve(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self.calls.append((request.method, request.path))
        headers = {"Date": format_datetime(self.now(), usegmt=True)}
        token = request.headers.get("Authorization", "").rpartition(" ")[2]
        response: web.StreamResponse
        if self.down:
            response = refusal(503, "Service Unavailable")
        elif self.sign_in.handles(request):
            response = await self._answer(request, self.sign_in.answer)
        elif request.path == "/user" and (login := self.sign_in.logins.get(token)):
            response = web.json_response({"id": self.account(login), "login": login})
        elif token not in (self.token, INSTALLATION_TOKEN):
            response = refusal(401, "Bad credentials")
        elif request.path in (_APPS_ONLY if token == self.token else _USERS_ONLY):
            response = refusal(403, "Resource not accessible with this kind of token")
        else:
            allowed, quota = self._spend(request.path) if self.rate_limits else (True, {})
            headers |= quota
            if allowed:
                response = await self._answer(request, handler)
            else:
                response = refusal(403, "API rate limit exceeded")
        for name, value in headers.items():
            response.headers.setdefault(name, value)
        return response

    async def _answer(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        fault = next((each for each in self._faults if each.times and each.path_part in request.path), None)
        if fault is None:
            return await _handle(request, handler)
        fault.times -= 1
        if fault.after_effect:
            await _handle(request, handler)
        response = refusal(fault.status, "A planned fault")
        if fault.body is not None:
            response.text = fault.body
        response.headers.update(fault.headers)
        return response

    def _spend(self, path: str) -> tuple[bool, dict[str, str]]:
        """Counts a call: whether it is allowed, and the headers that say what is left."""
        resource = "search" if path.startswith("/search/") else "core"
        (limit, seconds), now = _LIMITS[resource], int(self.now().timestamp())
        reset, calls = self._windows.get(resource, (now, 0))
        if now >= reset:
            reset, calls = now + seconds, 0
        used = min(calls + 1, limit)
        self._windows[resource] = reset, used
        quota = {
            "Limit": limit,
            "Remaining": limit - used,
            "Used": used,
            "Reset": reset,
            "Resource": resource,
        }
        return calls < limit, {f"X-RateLimit-{name}": str(value) for name, value in quota.items()}


async def _handle(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPClientError as error:
        return refusal(error.status, error.reason)
