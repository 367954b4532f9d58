"""`daybook mcp` and `daybook token`: memory for other programs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from bot.app import open_daybook, wall_clock
from bot.cli.runtime import open_http, open_local
from bot.cli.terminal import Terminal, read_line
from bot.core.errors import BadInputError
from bot.core.places import LOCAL_USER
from bot.core.settings import Settings
from bot.people import tokens
from bot.slack.connection import sign_in
from integrations.slack.directory import SlackDirectory


async def mcp_on_stdio(settings: Settings, user: str) -> None:
    from mcp.server.stdio import stdio_server  # `daybook token` need not wait for the SDK

    from bot.api.mcp import mcp_server

    lines: Any = _lines()
    async with open_local(settings, user) as daybook:
        server = mcp_server(daybook.services, lambda _: user)
        with suppress(asyncio.CancelledError):
            async with stdio_server(lines) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())


async def mcp_on_http(settings: Settings, user: str) -> None:
    if user != LOCAL_USER:
        raise BadInputError("--user does not go with --http, where each token says who is calling.")
    if settings.daybook_http_port is None:
        raise BadInputError("--http needs a port. Set DAYBOOK_HTTP_PORT, for example to 8750.")
    directory = None
    if settings.slack_bot_token:  # the stored roster may still list someone in a channel that they have left
        slack = await sign_in(settings)
        directory = SlackDirectory(slack.client, slack.team, wall_clock)
    async with open_daybook(settings, Terminal(), directory) as daybook, open_http(settings, daybook):
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()


async def token(settings: Settings, user: str, revoke: bool) -> None:
    if settings.slack_bot_token and user == LOCAL_USER and not revoke:
        raise BadInputError("Slack decides what a token may see, so name its person with --user ID.")
    # Revoking has to work while Slack is down.
    without = {"daybook_embedder": "off"} | ({"slack_bot_token": None} if revoke else {})
    async with open_local(settings.model_copy(update=without), user) as daybook:
        services = daybook.services
        if revoke:
            print(f"Tokens revoked: {await tokens.revoke(services.people, user)}.")
        elif (await services.directory.profile(user)).deactivated:
            raise BadInputError(f"--user: {user} is deactivated.")
        else:
            print(await tokens.issue(services.memory, services.people, user))


async def _lines() -> AsyncIterator[str]:
    """The SDK's own reader cannot be cancelled, so a signal would wait for the next line."""
    while (line := await read_line("")) is not None:
        yield line
