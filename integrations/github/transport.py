"""Sends requests through PyGithub in worker threads, and decides which failures to try again."""

import asyncio
import json
import re
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from cachetools import LRUCache

from integrations.github.errors import GitHubError
from integrations.github.limits import Limits
from integrations.github.parse import Json
from integrations.github.values import Installation

if TYPE_CHECKING:  # PyGithub is slow to import, so each method that calls it does that
    from github import Auth, Github

type Sleep = Callable[[float], Awaitable[object]]

_RETRY_PAUSES = (0.5, 1.5)
_LONGEST_WAIT = 70  # seconds: covers the search limit's minute, not the hourly limit
_MOST_WAITS = 3
_PAGE_SIZE = 100
_KEPT_CHARACTERS = 32_000_000
_GRAPHQL = "/graphql"


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str]  # lower-case names
    text: str
    unchanged: bool = False

    def json(self) -> Any:
        if self.status == 401:
            raise GitHubError("auth", "the token was not accepted", self.status)
        if not 200 <= self.status < 300:
            raise GitHubError("refused", f"HTTP {self.status}", self.status)
        return json.loads(self.text)

    @property
    def is_limited(self) -> bool:
        if self.status == 200:  # GraphQL says so in the body
            return re.match(r'\s*\{\s*("data":\s*null,\s*)?"errors".*"RATE_LIMIT', self.text, re.DOTALL) is not None
        said = "retry-after" in self.headers or self.headers.get("x-ratelimit-remaining") == "0"
        return self.status == 429 or (self.status == 403 and (said or "rate limit" in self.text.lower()))


class Transport:
    """Uses PyGithub's requester: its objects fetch again for an absent field, and its lists are bound to a thread."""

    def __init__(self, token: str | Installation, base_url: str, sleep: Sleep) -> None:
        self._token = token
        self._base_url = base_url.rstrip("/")
        self._sleep = sleep
        self._pool = ThreadPoolExecutor(max_workers=4, thread_name_prefix="github")
        self._by_thread: dict[int, Github] = {}
        self._answers: LRUCache[object, Response] = LRUCache(_KEPT_CHARACTERS, lambda kept: len(kept.text) + 2000)
        self.limits = Limits()

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for github in list(self._by_thread.values()):
            github.close()

    async def get(self, path: str, *, patient: bool = False, **query: str | int) -> Response:
        """Conditional, if it was asked before: GitHub does not count an answer that has not changed."""
        key = path, *sorted(query.items())
        known = self._answers.get(key)
        headers = {"If-None-Match": known.headers["etag"]} if known else {}
        response = await self._read(partial(self._send, "GET", path, query, None, headers), patient=patient)
        if known and response.status == 304:
            return replace(known, unchanged=True)
        if response.status == 200 and "etag" in response.headers and len(response.text) < _KEPT_CHARACTERS // 16:
            self._answers[key] = response
        return response

    async def pages(self, path: str, *, patient: bool = False, **query: str | int) -> AsyncIterator[Any]:
        page, more = 0, True
        while more:
            page += 1
            response = await self.get(path, patient=patient, per_page=_PAGE_SIZE, page=page, **query)
            yield (body := response.json())
            # A full page stays the same when another is added after it.
            full = response.unchanged and isinstance(body, list) and len(body) == _PAGE_SIZE
            more = full or 'rel="next"' in response.headers.get("link", "")

    async def post(self, path: str, body: Json) -> Response:
        """Sent once: a write that failed may still have taken effect."""
        return await self._send("POST", path, {}, body, {})

    async def query(self, text: str, variables: Json) -> Json:
        """A GraphQL answer that has data, and perhaps errors beside it."""
        sending = partial(self._send, "POST", _GRAPHQL, {}, {"query": text, "variables": variables}, {})
        body: Json = (await self._read(sending, patient=False)).json()
        if "data" not in body and body["errors"]:
            raise GitHubError("refused", "the query was not accepted")
        if body["data"] is None:
            raise GitHubError("down", "the query got no data", 502)
        return body

    async def app_permissions(self) -> Json:
        """What the installation was granted. It comes with a token."""
        from github import Auth, GithubException, GithubIntegration

        def ask(app: Installation) -> Json:
            with GithubIntegration(auth=Auth.AppAuth(app.app_id, app.private_key), base_url=self._base_url) as github:
                return dict(github.get_access_token(app.id).permissions or {})

        if isinstance(self._token, str):
            return {}
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, ask, self._token)
        except (GithubException, OSError):
            raise GitHubError("down", "the app got no token") from None

    async def _read(self, send: Callable[[], Awaitable[Response]], *, patient: bool) -> Response:
        """Outages and limits are counted apart. The two loops that tenacity needs make a call 2.2 ms, against 1.9."""
        pauses, waits_left = list(_RETRY_PAUSES), _MOST_WAITS if patient else 0
        while True:
            try:
                return await send()
            except GitHubError as error:
                if error.cause == "down" and pauses:
                    await self._sleep(pauses.pop(0))
                elif error.cause == "rate_limit" and waits_left and error.wait <= _LONGEST_WAIT:
                    waits_left -= 1
                    await self._sleep(error.wait)
                else:
                    raise

    async def _send(self, verb: str, path: str, query: Json, body: Json | None, headers: dict[str, str]) -> Response:
        # Names come from people. A ".." would be resolved on the way, and reach another repository.
        if re.search(r"/\.{0,2}(/|$)", path):
            return Response(404, {}, "")
        resource = "graphql" if path == _GRAPHQL else "search" if path.startswith("/search/") else "core"

        def in_turn() -> Response:
            """A call that was waiting for a thread has to heed a limit that came meanwhile."""
            if not self.limits.wait(resource):
                response = self._request(verb, path, query, body, dict(headers))
                self.limits.note(resource, response.headers, refused=response.is_limited)
                if not response.is_limited:
                    return response
            wait = self.limits.wait(resource)
            raise GitHubError("rate_limit", f"lifted in {wait:.0f} s", wait=wait)

        response = await asyncio.get_running_loop().run_in_executor(self._pool, in_turn)
        if response.status >= 500:
            raise GitHubError("down", f"HTTP {response.status}", response.status)
        return response

    def _request(self, verb: str, path: str, query: Json, body: Json | None, headers: dict[str, str]) -> Response:
        from github import GithubException
        from jwt import PyJWTError

        try:
            requester = self._github().requester
            url = requester.graphql_url if path == _GRAPHQL else quote(path)
            return Response(*requester.requestJson(verb, url, query, headers, body))
        except (GithubException, PyJWTError) as error:  # while an app was getting its token
            down = isinstance(error, GithubException) and error.status not in (401, 403, 404, 422)
            raise GitHubError("down" if down else "auth", "the app got no token") from None
        except Exception as error:  # the network, a redirect, or nonsense in a header or in place of an app's token
            # PyGithub would keep such a token, and fail on it for ever.
            if github := self._by_thread.pop(threading.get_ident(), None):
                github.close()
            # Not chained: the original quotes the URL, and so the search.
            raise GitHubError("down", type(error).__name__) from None

    def _auth(self) -> "Auth.Auth":
        """PyGithub renews an installation's token before its hour is up."""
        from github import Auth

        token = self._token
        if isinstance(token, str):
            return Auth.Token(token)
        return Auth.AppAuth(token.app_id, token.private_key).get_installation_auth(token.id)

    def _github(self) -> "Github":
        from github import Github

        # A Github object keeps its pending request on a shared connection, so threads cannot share one.
        thread = threading.get_ident()
        if thread not in self._by_thread:
            self._by_thread[thread] = Github(
                auth=self._auth(),
                base_url=self._base_url,
                retry=None,  # PyGithub's would sleep in one of the four threads, whether or not the call is patient
                seconds_between_requests=None,
                seconds_between_writes=None,
            )
        return self._by_thread[thread]
