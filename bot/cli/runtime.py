"""Running a command on the event loop, and the commands that only run the app."""

import asyncio
import atexit
import gc
import logging
import os
import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path

import structlog
from sqlalchemy.exc import DBAPIError

from bot.app import Daybook, open_bot, open_daybook, wall_clock
from bot.cli.terminal import Terminal
from bot.core import logs
from bot.core.data_folder import has_journal, journal_name
from bot.core.errors import BadInputError, ExpectedError, first_line
from bot.core.places import LOCAL_USER, Destination, user_place
from bot.core.settings import Settings, load_settings
from bot.core.store.options import Options, PersonOptions
from bot.people.export import export as own_data
from integrations.slack.directory import SlackDirectory
from memory.graph import GraphError
from memory.memory import Memory
from memory.ports import EmbedderDownError
from memory.recall.view import View

log = structlog.get_logger()


def run[*Arguments](
    command: Callable[[Settings, *Arguments], Awaitable[None]],
    *arguments: *Arguments,
    level: int = logging.WARNING,
    home: Path | None = None,
    may_create: bool = False,
) -> None:
    """SIGTERM and Ctrl-C cancel the command, so that it drains its work and stops its children.

    Unless the command `may_create` a memory, a `home` that holds none is taken for a typing mistake.
    """
    if home and not may_create and not has_journal(home):
        raise BadInputError(f"--home: there is no Daybook data in {home}.")

    async def until_stopped() -> None:
        task = asyncio.current_task()
        assert task is not None
        for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(stop, lambda: task.cancelling() or task.cancel())
        await command(settings, *arguments)

    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)  # or Python spends over a second collecting as it leaves, after a signal too
    os.umask(0o077)
    logs.configure(level)
    in_folder = {"daybook_home": home, "daybook_database_url": None, "daybook_graph_url": None}
    settings = load_settings().model_copy(update=in_folder if home else {})
    try:
        asyncio.run(until_stopped())
    except asyncio.CancelledError:
        raise ExpectedError("stopped before the end") from None
    except (GraphError, EmbedderDownError) as error:
        raise ExpectedError(str(error)) from None
    except DBAPIError as error:
        raise ExpectedError(f"{journal_name(settings)} could not be used: {first_line(error.orig)}") from None


@asynccontextmanager
async def open_local(
    settings: Settings, user: str = LOCAL_USER, terminal: Terminal | None = None, *, ask_slack: bool = False
) -> AsyncIterator[Daybook]:
    """For a terminal command. Slack decides what a Slack user may see; without its token, the stored roster does.

    `ask_slack` is for a command that acts for nobody in particular, and still has to know who is where.
    """
    directory, unknown_to = None, ""
    if settings.slack_bot_token and (ask_slack or user != LOCAL_USER):
        from slack_sdk.errors import SlackApiError

        from bot.slack.connection import cause_of, sign_in  # slow to import, and notes need no Slack

        slack = await sign_in(settings)
        directory = SlackDirectory(slack.client, slack.team, wall_clock)
        try:
            if user != LOCAL_USER:
                await directory.profile(user)
        except SlackApiError as error:
            if cause_of(error) != "user_not_found":
                raise ExpectedError(f"Slack could not say who {user} is. Try again.") from None
            directory, unknown_to = None, "Slack"
    async with open_daybook(settings, terminal or Terminal(), directory) as daybook:
        services = daybook.services
        if not (directory or unknown_to) and user != LOCAL_USER:
            listed = await services.directory.everyone()
            unknown_to = "The stored roster" if listed and user not in listed else ""
        if unknown_to and not await _has_been_here(services.memory, services.people, user):
            raise BadInputError(f"--user: {unknown_to} knows no user {user}")
        yield daybook


async def _has_been_here(memory: Memory, people: Options[PersonOptions], user: str) -> bool:
    """Such an id keeps what is its own, and sees nothing else."""
    if user_place(user) in await memory.journal.places() or (await people.get(user)).tokens:
        return True
    return bool(await (await memory.everywhere()).episodes(speakers=[user], newest=1))


async def view_of(daybook: Daybook, user: str) -> View:
    """What this person would see in a DM."""
    services = daybook.services
    return services.memory.view((await services.access.audience(Destination(user=user))).viewer)


@asynccontextmanager
async def open_http(settings: Settings, daybook: Daybook) -> AsyncIterator[None]:
    if settings.daybook_http_port is None:
        yield
        return
    from bot.api.http import listening  # FastAPI and the MCP SDK are slow to import

    async with listening(
        daybook.services, settings.daybook_http_host, settings.daybook_http_port, daybook.socket
    ) as port:
        log.info("listening", host=settings.daybook_http_host, port=port)
        yield


async def serve(settings: Settings) -> None:
    from bot.jobs.timers import timers

    if settings.daybook_http_port:
        import_module("bot.api.http")  # later, it would hold up the first acks for a second
    async with open_bot(settings) as daybook, open_http(settings, daybook):
        # A collection stops every ack. From here on they are small and frequent, and leave out what the start made.
        gc.freeze()
        gc.set_threshold(2000, 10, 10)
        with timers(daybook.jobs):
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
    from bot.cli.progress import indexing, working

    async with open_local(settings) as daybook:
        index = daybook.services.memory.index
        await indexing(index, index.rebuild)
        print("The graph was rebuilt from the journal.", flush=True)
        try:
            with working("Adding search by meaning"):
                await index.embed()
        except EmbedderDownError as error:
            print(f"Search by meaning follows once the embedder works ({error}). Try `daybook doctor`.")


async def export(settings: Settings, user: str) -> None:
    without = {"daybook_embedder": "off", "slack_bot_token": None}  # it has to work for someone who has left
    async with open_local(settings.model_copy(update=without), user) as daybook:
        services = daybook.services
        print(await own_data(services.memory, services.people, user, await services.memory.everywhere()))
