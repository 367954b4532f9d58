"""Signing in to Slack, and the Socket Mode connection."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

import aiohttp
from pydantic import SecretStr
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient

from bot.errors import BadInputError, ExpectedError
from bot.settings import Settings

CONNECT_SECONDS = 30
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
    bot_token, app_token = (
        _token(settings, "slack_bot_token", "xoxb-"),
        _token(settings, "slack_app_token", "xapp-"),
    )
    # A broken connection is not retried here: the post may have got through, so the outbox looks first.
    client = AsyncWebClient(
        bot_token,
        f"{settings.slack_api_url}/",
        timeout=15,
        retry_handlers=[AsyncRateLimitErrorRetryHandler(2)],
    )
    host = urlsplit(settings.slack_api_url).hostname or ""
    if host in ("127.0.0.1", "localhost") or proxy_bypass(host):
        client.proxy = None  # the SDK ignores NO_PROXY
    name = "SLACK_BOT_TOKEN"
    try:
        me = await client.auth_test()
        name = "SLACK_APP_TOKEN"
        await client.apps_connections_open(app_token=app_token)
    except SlackApiError as error:
        cause = error.response.data.get("error") if isinstance(error.response.data, dict) else None
        if not cause:
            raise ExpectedError(
                f"Slack failed at {settings.slack_api_url}. Try again, or check SLACK_API_URL."
            ) from None
        raise ExpectedError(f"Slack refused {name} ({cause}). {_where(name.lower())}") from None
    except UNREACHABLE:
        raise ExpectedError(f"Slack could not be reached at {settings.slack_api_url}. Check the network.") from None
    scopes = {key.lower(): value for key, value in me.headers.items()}.get("x-oauth-scopes", "")
    return Slack(
        client,
        app_token,
        me["team_id"],
        me["url"],
        me["user_id"],
        frozenset(scopes.replace(" ", "").split(",")),
    )


@asynccontextmanager
async def connected(slack: Slack, app: AsyncApp) -> AsyncIterator[None]:
    handler = AsyncSocketModeHandler(app, slack.app_token)
    handler.client.proxy = slack.client.proxy
    try:
        try:
            await asyncio.wait_for(handler.client.connect(), CONNECT_SECONDS)  # type: ignore[no-untyped-call]
        except TimeoutError:
            raise ExpectedError("Slack's WebSocket could not be opened. Check the firewall or proxy.") from None
        yield
    finally:
        await handler.client.close()  # type: ignore[no-untyped-call]


def _token(settings: Settings, name: str, prefix: str) -> str:
    token: SecretStr | None = getattr(settings, name)
    if token is None or not token.get_secret_value().startswith(prefix):
        fault = f"must start with {prefix}" if token else "is not set"
        raise BadInputError(f"{name.upper()} {fault}. {_where(name)}")
    return token.get_secret_value()


def _where(name: str) -> str:
    return f"Put it in .env: {Settings.model_fields[name].description}"
