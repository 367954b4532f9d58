"""Builds everything from the settings. Nothing else does."""

import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import structlog
from filelock import FileLock, Timeout

from bot import store
from bot.access import Access
from bot.compaction import compact_everything
from bot.conversation import ThreadReader
from bot.errors import BadInputError, ExpectedError
from bot.intake import Intake
from bot.jobs import Jobs
from bot.learning import Learner
from bot.nudges import Nudges
from bot.providers import open_embedder, open_github, open_models
from bot.queue import open_queue
from bot.reply.outbox import Outbox, Surface
from bot.responder import Responder
from bot.services import Services
from bot.settings import Settings
from bot.slack.connection import connected, sign_in
from bot.slack.listeners import Listeners
from bot.slack.messages import Messages
from bot.slack.surface import SlackSurface
from bot.snapshots import Snapshots
from bot.store.options import ChannelOptions, Options, PersonOptions, ThreadOptions, WorkspaceOptions
from bot.store.roster import Roster
from bot.upkeep import Upkeep
from integrations.directory import Directory, SlackDirectory
from integrations.github.device import DeviceFlow
from memory.graph.store import Store
from memory.journal.database import Database, NewerFormatError
from memory.memory import Memory
from memory.ports import Clock, Embedder, EmbedderDownError

DRAIN_SECONDS = 20

log = structlog.get_logger()


def wall_clock() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Daybook:
    services: Services
    intake: Intake
    jobs: Jobs
    graph: Store


@asynccontextmanager
async def open_daybook(
    settings: Settings,
    surface: Surface,
    directory: Directory | None = None,
    clock: Clock = wall_clock,
    read_thread: ThreadReader | None = None,
    graph_name: str = "daybook",
) -> AsyncIterator[Daybook]:
    """Daybook without Slack or a queue. Any number of these can share a data folder with a server."""
    async with AsyncExitStack() as stack:
        home = data_folder(settings)
        database = Database(home)
        stack.push_async_callback(database.close)
        graph = Store(home, settings.daybook_graph_url, graph_name)
        stack.push_async_callback(graph.close)
        model, reader = open_models(settings) or (None, None)
        for client in filter(None, (model, reader)):
            stack.push_async_callback(client.close)
        if github := open_github(settings):
            stack.callback(github.close)
        embedder = await _embedder(settings)
        memory = Memory(database, graph, clock, reader, embedder)
        try:
            await memory.migrate()
            await database.migrate(store.MIGRATIONS, "application_version")
        except NewerFormatError as error:
            raise ExpectedError(f"{home}: {error}") from None
        directory, workspace = directory or Roster(database), Options(database, "workspace", WorkspaceOptions)
        people, channels = (
            Options(database, "person", PersonOptions),
            Options(database, "channel", ChannelOptions),
        )
        services = Services(
            clock=clock,
            memory=memory,
            access=Access(memory.journal, directory, github, people, channels, workspace, clock),
            directory=directory,
            outbox=Outbox(database, surface, clock),
            people=people,
            channels=channels,
            threads=Options(database, "thread", ThreadOptions),
            workspace=workspace,
            model=model,
            reader=reader,
            jobs=Jobs(),
            github=github,
            device_flow=DeviceFlow(settings.github_client_id, settings.github_api_url)
            if settings.github_client_id
            else None,
            embedder_failed=embedder is None and settings.daybook_embedder != "off",
        )
        intake = Intake(services)
        _name_jobs(services, intake, read_thread)
        stack.push_async_callback(services.jobs.background.finish, DRAIN_SECONDS)
        yield Daybook(services, intake, services.jobs, graph)


def _name_jobs(services: Services, intake: Intake, read_thread: ThreadReader | None) -> None:
    learner = Learner(services, read_thread)
    upkeep, nudges = Upkeep(services, learner), Nudges(services, intake)
    services.jobs.handlers = {
        "respond": Responder(services, learner, read_thread).respond,
        "learn": learner.learn,
        "index": upkeep.index,
        "sweep": upkeep.sweep,
        "compact": lambda _: compact_everything(services),
        "github": Snapshots(services).take,
        "morning": nudges.mornings,
        "unblocked": nudges.unblocked,
        "links": nudges.links,
    }


@asynccontextmanager
async def open_bot(
    settings: Settings, clock: Clock = wall_clock, graph_name: str = "daybook"
) -> AsyncIterator[Daybook]:
    """Daybook connected to Slack, with its queue."""
    slack = await sign_in(settings)
    directory = SlackDirectory(slack.client, slack.team, clock)
    messages = Messages(slack, directory, clock)
    with _only_server(data_folder(settings)):
        async with (
            open_daybook(
                settings, SlackSurface(slack.client), directory, clock, messages.thread, graph_name
            ) as daybook,
            open_queue(settings.daybook_home, daybook.jobs.run) as queue,
        ):
            daybook.jobs.queue = queue
            try:
                async with connected(slack, Listeners(daybook.services, daybook.intake, messages).app(slack)):
                    yield daybook
            finally:
                await daybook.jobs.background.finish(DRAIN_SECONDS)


def data_folder(settings: Settings) -> Path:
    try:
        settings.daybook_home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInputError(f"DAYBOOK_HOME: cannot use {settings.daybook_home} as a folder: {error.strerror}") from None
    return settings.daybook_home


@contextmanager
def _only_server(home: Path) -> Iterator[None]:
    lock = FileLock(home / "server.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ExpectedError(f"Another Daybook is serving from {home}. Stop it, or set another DAYBOOK_HOME.") from None
    try:
        yield
    finally:
        lock.release()


async def _embedder(settings: Settings) -> Embedder | None:
    try:
        return await open_embedder(settings)
    except EmbedderDownError as error:
        print(f"The embedder could not be loaded ({error}), so search is by keyword only.", file=sys.stderr)
        return None
