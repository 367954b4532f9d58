"""Signing in to Slack, and the Socket Mode connection."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from datetime import timedelta
from typing import Self
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

import aiohttp
from pydantic import SecretStr
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.core import metrics
from bot.core.errors import BadInputError, ExpectedError
from bot.core.settings import Settings
from memory.ports import Clock
from memory.sql.ack_priority import AckPriority

CONNECT_SECONDS = 30
RECONNECTING = timedelta(seconds=15)
UNREACHABLE = (aiohttp.ClientError, TimeoutError)


@dataclass(frozen=True)
class Slack:
    client: AsyncWebClient
    app_token: str
    team: str
    url: str
    bot_user: str
    scopes: frozenset[str]


async def sign_in(settings: Settings) -> Slack:
    """Try both tokens first: the socket client would retry a bad one for ever."""
    bot_token, app_token = _token(settings, "slack_bot_token", "xoxb-"), _token(settings, "slack_app_token", "xapp-")
    me = await check_bot_token(settings)
    await check_app_token(settings)
    return Slack(_client(settings, bot_token), app_token, me["team_id"], me["url"], me["user_id"], scopes_of(me))


async def check_bot_token(settings: Settings) -> AsyncSlackResponse:
    client = _client(settings, _token(settings, "slack_bot_token", "xoxb-"))
    return await _tried(settings, "SLACK_BOT_TOKEN", client.auth_test())


async def check_app_token(settings: Settings) -> None:
    token = _token(settings, "slack_app_token", "xapp-")
    await _tried(settings, "SLACK_APP_TOKEN", _client(settings, token).apps_connections_open(app_token=token))


def scopes_of(me: AsyncSlackResponse) -> frozenset[str]:
    scopes = {key.lower(): value for key, value in me.headers.items()}.get("x-oauth-scopes", "")
    return frozenset(scopes.replace(" ", "").split(","))


def _client(settings: Settings, token: str) -> AsyncWebClient:
    # A broken connection is not retried here: the post may have got through, so the outbox looks first.
    client = AsyncWebClient(
        token,
        f"{settings.slack_api_url}/",
        timeout=15,
        retry_handlers=[AsyncRateLimitErrorRetryHandler(2)],
    )
    host = urlsplit(settings.slack_api_url).hostname or ""
    if host in ("127.0.0.1", "localhost") or proxy_bypass(host):
        client.proxy = None  # the SDK ignores NO_PROXY
    return client


async def _tried(settings: Settings, name: str, call: Awaitable[AsyncSlackResponse]) -> AsyncSlackResponse:
    try:
        return await call
    except SlackApiError as error:
        if not (cause := cause_of(error)):
            raise ExpectedError(
                f"Slack failed at {settings.slack_api_url}. Try again, or check SLACK_API_URL."
            ) from None
        raise ExpectedError(f"Slack refused {name} ({cause}). {_where(name.lower())}") from None
    except UNREACHABLE:
        raise ExpectedError(f"Slack could not be reached at {settings.slack_api_url}. Check the network.") from None


class Socket(AsyncSocketModeHandler):
    """The Socket Mode connection. The SDK reconnects by itself, for ever, and tells nobody that it is failing."""

    def __init__(self, slack: Slack, app: AsyncApp, ack_priority: AckPriority, clock: Clock) -> None:
        super().__init__(app, slack.app_token)
        self.client.proxy = slack.client.proxy
        self._precedence, self._clock, self._open_at = ack_priority, clock, clock()
        self.token_refused = False
        """The socket stays open when the bot's own token is revoked."""

    async def __aenter__(self) -> Self:
        try:
            await asyncio.wait_for(self.client.connect(), CONNECT_SECONDS)  # type: ignore[no-untyped-call]
        except TimeoutError:
            raise ExpectedError("Slack's WebSocket could not be opened. Check the firewall or proxy.") from None
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.client.close()  # type: ignore[no-untyped-call]

    async def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
        with metrics.ACKS.labels(req.type).time(), self._precedence.urgent():
            await super().handle(client, req)

    async def connected(self) -> bool:
        if connected := await self.client.is_connected():
            self._open_at = self._clock()
        else:
            self.client.wss_uri = None  # an address works once, and the SDK would retry the one that failed
        return connected

    async def dead(self) -> bool:
        """Closed for longer than a routine reconnection takes."""
        return not await self.connected() and self._clock() - self._open_at > RECONNECTING


def cause_of(error: SlackApiError) -> str | None:
    data = getattr(error.response, "data", None)
    return data.get("error") if isinstance(data, dict) else None


def _token(settings: Settings, name: str, prefix: str) -> str:
    token: SecretStr | None = getattr(settings, name)
    if token is None or not token.get_secret_value().startswith(prefix):
        fault = f"must start with {prefix}" if token else "is not set"
        raise BadInputError(f"{name.upper()} {fault}. {_where(name)}")
    return token.get_secret_value()


def _where(name: str) -> str:
    return f"Put it in .env: {Settings.model_fields[name].description}"
