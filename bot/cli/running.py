"""Running a command on the event loop, and the commands that only run the app."""

import asyncio
import logging
import os
import signal
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager

import structlog
from sqlalchemy.exc import DBAPIError

from bot import logs
from bot.app import Daybook, open_bot, open_daybook, wall_clock
from bot.cli.terminal import Terminal
from bot.errors import ExpectedError
from bot.export import export as own_data
from bot.schedule import timers
from bot.settings import Settings, load_settings
from integrations.directory import LocalDirectory
from memory.graph import GraphError

log = structlog.get_logger()


def run[*Arguments](
    command: Callable[[Settings, *Arguments], Awaitable[None]], *arguments: *Arguments, level: int = logging.WARNING
) -> None:
    """SIGTERM and Ctrl-C cancel the command, so that it drains its work and stops its children."""

    async def until_stopped() -> None:
        task = asyncio.current_task()
        assert task is not None
        for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(stop, lambda: task.cancelling() or task.cancel())
        await command(settings, *arguments)

    os.umask(0o077)
    logs.configure(level)
    settings = load_settings()
    try:
        asyncio.run(until_stopped())
    except asyncio.CancelledError:
        raise ExpectedError("stopped before the end") from None
    except GraphError as error:
        raise ExpectedError(str(error)) from None
    except DBAPIError as error:
        raise ExpectedError(f"The journal in {settings.daybook_home} could not be used: {error.orig}") from None


def open_local(settings: Settings, terminal: Terminal | None = None) -> AbstractAsyncContextManager[Daybook]:
    return open_daybook(settings, terminal or Terminal(), LocalDirectory())


async def serve(settings: Settings) -> None:
    async with open_bot(settings) as daybook:
        with timers(daybook.jobs, wall_clock):
            log.info(
                "ready",
                home=str(settings.daybook_home),
                model=bool(daybook.services.model),
                github=bool(daybook.services.github),
            )
            try:
                await asyncio.Event().wait()
            except asyncio.CancelledError:
                log.info("stopping")


async def reindex(settings: Settings) -> None:
    async with open_local(settings) as daybook:
        await daybook.services.memory.index.rebuild()
        await daybook.services.memory.index.embed()
    print("The graph was rebuilt from the journal.")


async def export(settings: Settings, user: str) -> None:
    async with open_local(settings.model_copy(update={"daybook_embedder": "off"})) as daybook:
        services = daybook.services
        print(await own_data(services, user, await services.everywhere()))
