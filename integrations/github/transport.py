"""Sends requests through PyGithub in worker threads, and decides which failures to try again."""

import asyncio
import json
import re
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote

from github import Auth, Github, GithubException
from jwt import PyJWTError

from integrations.github.errors import GitHubError
from integrations.github.parse import Json
from integrations.github.values import Installation

type Sleep = Callable[[float], Awaitable[object]]

_RETRY_PAUSES = (0.5, 1.5)
_LONGEST_WAIT = 70  # seconds: covers the search limit's minute, not the hourly limit
_MOST_WAITS = 3
_UNSTATED_WAIT = 60  # GitHub's advice for a limit that names no time
_PAGE_SIZE = 100


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str]  # lower-case names
    text: str

    def json(self) -> Any:
        if self.status == 401:
            raise GitHubError("auth", "the token was not accepted", self.status)
        if not 200 <= self.status < 300:
            raise GitHubError("refused", f"HTTP {self.status}", self.status)
        return json.loads(self.text)

    def rate_limit_wait(self) -> float | None:
        """Seconds until the limit that this response reports is lifted; None if it reports none."""
        if self.status not in (403, 429):
            return None
        if "retry-after" in self.headers:
            stated = self.headers["retry-after"]
            return int(stated) if stated.isdecimal() else _UNSTATED_WAIT
        if self.headers.get("x-ratelimit-remaining") == "0":
            try:
                # By the server's clock, since ours may be off; a second more, as both are rounded.
                now = parsedate_to_datetime(self.headers["date"]).timestamp()
                return max(int(self.headers["x-ratelimit-reset"]) - now, 0) + 1
            except (KeyError, ValueError):
                return _UNSTATED_WAIT
        return _UNSTATED_WAIT if self.status == 429 or "rate limit" in self.text.lower() else None


class Transport:
    """Uses PyGithub's requester: its objects fetch again for an absent field, and its lists are bound to a thread."""

    def __init__(self, token: str | Installation, base_url: str, sleep: Sleep) -> None:
        self._token = token
        self._base_url = base_url.rstrip("/")
        self._sleep = sleep
        self._pool = ThreadPoolExecutor(max_workers=4, thread_name_prefix="github")
        self._by_thread: dict[int, Github] = {}

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        for github in list(self._by_thread.values()):
            github.close()

    async def get(self, path: str, *, patient: bool = False, **query: str | int) -> Response:
        """Outages and limits are counted apart. The two loops that tenacity needs make a call 2.2 ms, against 1.9."""
        pauses, waits_left = list(_RETRY_PAUSES), _MOST_WAITS if patient else 0
        while True:
            try:
                return await self._send("GET", path, query, None)
            except GitHubError as error:
                if error.cause == "down" and pauses:
                    await self._sleep(pauses.pop(0))
                elif error.cause == "rate_limit" and waits_left and error.wait <= _LONGEST_WAIT:
                    waits_left -= 1
                    await self._sleep(error.wait)
                else:
                    raise

    async def pages(self, path: str, *, patient: bool = False, **query: str | int) -> AsyncIterator[Any]:
        page, more = 0, True
        while more:
            page += 1
            response = await self.get(path, patient=patient, per_page=_PAGE_SIZE, page=page, **query)
            yield response.json()
            more = 'rel="next"' in response.headers.get("link", "")

    async def post(self, path: str, body: Json) -> Response:
        """Sent once: a write that failed may still have taken effect."""
        return await self._send("POST", path, {}, body)

    async def _send(self, verb: str, path: str, query: Json, body: Json | None) -> Response:
        # Names come from people. A ".." would be resolved on the way, and reach another repository.
        if re.search(r"/\.{0,2}(/|$)", path):
            return Response(404, {}, "")
        loop = asyncio.get_running_loop()
        response = await loop.run_in_executor(self._pool, self._request, verb, path, query, body)
        if response.status >= 500:
            raise GitHubError("down", f"HTTP {response.status}", response.status)
        if (wait := response.rate_limit_wait()) is not None:
            raise GitHubError("rate_limit", f"lifted in {wait:.0f} s", response.status, wait)
        return response

    def _request(self, verb: str, path: str, query: Json, body: Json | None) -> Response:
        try:
            return Response(*self._github().requester.requestJson(verb, quote(path), query, input=body))
        except (GithubException, PyJWTError) as error:  # while an app was getting its token
            down = isinstance(error, GithubException) and error.status not in (401, 403, 404, 422)
            raise GitHubError("down" if down else "auth", "the app got no token") from None
        except Exception as error:  # the network, a redirect, or nonsense in a header or in place of an app's token
            # PyGithub would keep such a token, and fail on it for ever.
            if github := self._by_thread.pop(threading.get_ident(), None):
                github.close()
            # Not chained: the original quotes the URL, and so the search.
            raise GitHubError("down", type(error).__name__) from None

    def _auth(self) -> Auth.Auth:
        """PyGithub renews an installation's token before its hour is up."""
        token = self._token
        if isinstance(token, str):
            return Auth.Token(token)
        return Auth.AppAuth(token.app_id, token.private_key).get_installation_auth(token.id)

    def _github(self) -> Github:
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
