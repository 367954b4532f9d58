"""The sandbox's Slack and GitHub, with rate limits and the failures that a test plans."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from aiohttp import web

from bot.sandbox.github import GitHubSandbox
from bot.sandbox.github.routes import refusal
from bot.sandbox.slack import Message, SlackSandbox
from bot.sandbox.slack.limits import Refusal

_CALLS_A_MINUTE = {"users.list": 20, "reactions.remove": 20, "auth.test": 600} | dict.fromkeys(
    (
        "users.info",
        "conversations.members",
        "chat.postEphemeral",
        "views.open",
        "views.publish",
        "views.update",
    ),
    100,
)


class RateLimiter:
    def __init__(self) -> None:
        self._calls: dict[str, list[float]] = defaultdict(list)

    def admit(self, method: str, channel: str, now: float) -> None:
        key, allowed, seconds = method, _CALLS_A_MINUTE.get(method, 50), 60
        if method == "chat.postMessage":  # One a second in each channel, with short bursts.
            key, allowed, seconds = channel, 5, 5
        recent = self._calls[key] = [then for then in self._calls[key] if then > now - seconds]
        if len(recent) >= allowed:
            raise Refusal("ratelimited", status=429, retry_after=math.ceil(recent[0] + seconds - now))
        recent.append(now)


class FaultySlack(SlackSandbox):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._limiter, self._failures = RateLimiter(), defaultdict(list)
        self._unacked = []
        self.rate_limits = self.revoked = False
        self.delivering = True
        """Off, events are lost, as they are in an outage that outlasts their retries."""

    def fail(
        self,
        method: str,
        *,
        status: int | None = None,
        error: str | None = None,
        times: int = 1,
        after_effect: bool = False,
    ) -> None:
        """Fails the next calls of a method, or of "response_url": with 500, or 200 if given an `error`."""
        status = status or (200 if error else 500)
        refusal = Refusal(error or ("ratelimited" if status == 429 else "internal_error"), status=status)
        self._failures[method] += [(refusal, after_effect)] * times

    async def drop_socket(self) -> None:
        await self._socket.drop()

    async def redeliver(self) -> None:
        """Sends each delivery that was not acked again, as a retry."""
        kept, self._unacked = self._unacked, []
        await self._deliver(kept)

    async def resend(self, message: Message) -> None:
        post = self._find(message)
        await self._deliver(self._socket.event(post.wire(), post.channel))

    async def change_id(self, old: str, new: str) -> None:
        """As happens to some private channels when they are shared."""
        channel = self._workspace.channels[new] = self._workspace.channels.pop(old)
        channel.id = new
        await self._announce(
            self._socket.event({"type": "channel_id_changed", "old_channel_id": old, "new_channel_id": new})
        )

    def keep_history(self, length: timedelta) -> None:
        self._workspace.retention = length.total_seconds()

    async def unfurl(self, message: Message) -> None:
        post = self._find(message)
        previous = post.wire()
        post.extras["attachments"] = [*previous.get("attachments", []), {"title": "A link preview"}]
        await self._deliver(self._socket.event(self._workspace.change(post, previous), post.channel))

    async def uninstall(self):
        self.revoked = True
        await self._announce(self._socket.event({"type": "app_uninstalled"}))

    async def _deliver(self, envelopes, *, twice=False):
        try:
            return await super()._deliver(envelopes, twice=twice) if self.delivering else [{} for _ in envelopes]
        except TimeoutError:
            self._unacked += envelopes
            raise

    async def _call(self, method, args, token):
        if self.revoked and token == self.bot_token:
            raise Refusal("account_inactive")
        if self.rate_limits:
            self._limiter.admit(method, args.get("channel", ""), self._workspace.now())
        return await super()._call(method, args, token)

    async def _reply(self, method, args, work, refused=200):
        async def failing():
            failure, after_effect = self._failures[method].pop(0)
            if after_effect:
                await work()
            raise failure

        return await super()._reply(method, args, failing if self._failures[method] else work, refused)


@dataclass
class _Fault:
    path_part: str
    status: int
    times: int
    after_effect: bool
    headers: Mapping[str, str]
    body: str | None
    verb: str


class FaultyGitHub(GitHubSandbox):
    def __init__(self, clock):
        super().__init__(clock)
        self.down = False
        self._faults = []

    def fail(
        self,
        path_part: str,
        *,
        status: int = 500,
        times: int = 1,
        after_effect: bool = False,
        headers: Mapping[str, str] | None = None,
        body: str | None = None,
        verb: str = "",
    ) -> None:
        """Fails the next calls whose path holds `path_part`; with `after_effect`, once their work is done."""
        self._faults.append(_Fault(path_part, status, times, after_effect, headers or {}, body, verb))

    @web.middleware
    async def _serve(self, request, handler):
        if self.down:
            self.calls.append((request.method, request.path))
            return refusal(503, "Service Unavailable")
        return await super()._serve(request, handler)

    async def _answer(self, request, handler):
        faults = (each for each in self._faults if each.verb in ("", request.method))
        fault = next((each for each in faults if each.times and each.path_part in request.path), None)
        if fault is None:
            return await super()._answer(request, handler)
        fault.times -= 1
        if fault.after_effect:
            await super()._answer(request, handler)
        response = refusal(fault.status, "A planned fault")
        if fault.body is not None:
            response.text = fault.body
        response.headers.update(fault.headers)
        return response
