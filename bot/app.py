"""Builds everything from the settings. Nothing else does."""

import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

from bot.assistant.confirming import erase_lapsed
from bot.assistant.responder import Responder
from bot.core.access import Access
from bot.core.data_folder import open_database
from bot.core.errors import ExpectedError
from bot.core.job_runner import Jobs
from bot.core.models.metering import MeteredModel, Throttle
from bot.core.providers import open_embedder, open_github, open_models
from bot.core.rate_limit import RateLimiter
from bot.core.settings import Settings
from bot.core.store.failures import Failures
from bot.core.store.options import ChannelOptions, Options, PersonOptions, ThreadOptions, WorkspaceOptions
from bot.core.store.presence import Presence
from bot.core.store.roster import Roster
from bot.core.store.spending import Spending
from bot.intake.backlog import Backlog
from bot.intake.intake import Intake
from bot.intake.stretches import StretchReader
from bot.jobs.github_snapshots import Snapshots
from bot.jobs.heads_ups import HeadsUps
from bot.jobs.maintenance import Maintenance
from bot.jobs.notifications import Notifications
from bot.jobs.reminders import Alarms
from bot.jobs.rounds import Rounds
from bot.people.compaction import compact_everything
from bot.reply.outbox import Outbox, Surface
from bot.services import HistorySurveyor, Services
from bot.skills.conversation import ThreadReader
from integrations.github.copies import Copies
from integrations.github.device import DeviceFlow
from integrations.slack.directory import Directory, SlackDirectory
from memory.graph.store import GraphStore
from memory.journal.rows import Learning
from memory.memory import Memory
from memory.ports import Clock, Model

if TYPE_CHECKING:
    from bot.slack.connection import Socket

DRAIN_SECONDS = 20


def wall_clock() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Daybook:
    services: Services
    intake: Intake
    jobs: Jobs
    graph: GraphStore
    stretches: StretchReader
    backlog: Backlog
    socket: "Socket | None" = None


@asynccontextmanager
async def open_daybook(
    settings: Settings,
    surface: Surface,
    directory: Directory | None = None,
    clock: Clock = wall_clock,
    read_thread: ThreadReader | None = None,
    name: str = "daybook",
    *,
    serving: bool = False,
    survey: HistorySurveyor | None = None,
) -> AsyncIterator[Daybook]:
    """Daybook without Slack or a queue. Any number of these can run beside a server.

    `name` is that of the graph, and of the schema in PostgreSQL.
    """
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(settings, name))
        graph = GraphStore(settings.daybook_home, settings.daybook_graph_url, name)
        stack.push_async_callback(graph.close)
        if serving:
            await graph.warm()
        spending = Spending(database, clock, settings.daybook_daily_budget)
        model, reader = _models(settings, spending, stack)
        if github := open_github(settings):
            stack.callback(github.close)
        memory = Memory(database, graph, clock, await open_embedder(settings, clock))
        directory, workspace = directory or Roster(database), Options(database, "workspace", WorkspaceOptions)
        people, channels = Options(database, "person", PersonOptions), Options(database, "channel", ChannelOptions)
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
            jobs=Jobs(Failures(database, clock)),
            presence=Options(database, "presence", Presence),
            locks=database.locks,
            spending=spending,
            rate_limit=RateLimiter(settings.daybook_requests_per_minute, clock),
            api_rate_limit=RateLimiter(settings.daybook_api_requests_per_minute, clock),
            github=github,
            copies=Copies(
                settings.daybook_home / "repositories",
                clock,
                each_mb=settings.daybook_repository_mb,
                total_mb=settings.daybook_repository_cache_mb,
                plain_http=settings.github_api_url.startswith("http:"),
            ),
            device_flow=DeviceFlow(settings.github_client_id, settings.github_api_url)
            if settings.github_client_id
            else None,
            serving=serving,
            survey_history=survey,
        )
        intake, stretches = Intake(services), StretchReader(services, read_thread)
        pause = timedelta(seconds=settings.daybook_pause_seconds) if reader else None
        backlog = Backlog(memory, services.jobs, pause)
        maintenance, notifications = Maintenance(services), Notifications(services, intake)
        alarms, heads_ups = Alarms(services, intake), HeadsUps(services, intake)
        rounds = Rounds(services, intake)
        services.jobs.handlers = {
            "respond": Responder(services, stretches, backlog, read_thread).respond,
            "backlog": backlog.queue_due,
            "read": backlog.read,
            "learn": stretches.read_around,
            "reread": partial(stretches.read_around, state=Learning.PROVISIONAL),
            "link": stretches.link,
            "reacted": stretches.reacted,
            "index": maintenance.index,
            "reindex": services.memory.index.redo,
            "watch": maintenance.watch,
            "sweep": maintenance.sweep,
            "compact": lambda _: compact_everything(services),
            "github": Snapshots(services, settings.github_repositories).take,
            "morning": notifications.mornings,
            "unblocked": heads_ups.unblocked,
            "warnings": heads_ups.warn,
            "links": notifications.links,
            "reminders": alarms.check,
            "reminder": alarms.fire_if_due,
            "rounds": rounds.check,
            "round": rounds.ask,
            "digest": rounds.post,
            "proposals": lambda _: erase_lapsed(memory),
        }
        services.memory.index.on_skipped = partial(services.jobs.failures.record, "reindex")
        stack.push_async_callback(services.jobs.drain, DRAIN_SECONDS)
        yield Daybook(services, intake, services.jobs, graph, stretches, backlog)


@asynccontextmanager
async def open_bot(
    settings: Settings, clock: Clock = wall_clock, name: str = "daybook", *, scripted: bool = False, queued: bool = True
) -> AsyncIterator[Daybook]:
    """Daybook connected to Slack, with its queue. It stops in the opposite order.

    A script's Slack starts empty, and has no history to compare the journal with.
    """
    # A terminal command does not wait for Slack's SDK.
    from bot.slack.catch_up import CatchUp
    from bot.slack.connection import Socket, sign_in
    from bot.slack.listeners import Listeners
    from bot.slack.messages import Messages
    from bot.slack.recheck import Rechecker
    from bot.slack.reconcile import Reconciler
    from bot.slack.replica import Replica
    from bot.slack.surface import SlackSurface
    from bot.slack.workspace_events import WorkspaceEvents
    from bot.transfer.recent_history import HistoryReader, survey_history

    slack = await sign_in(settings)
    directory = SlackDirectory(slack.client, slack.team, clock, slack.bot_user)
    messages, surface = Messages(slack, directory, clock), SlackSurface(slack, clock)
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        survey = partial(survey_history, slack, messages, _price(settings))
        daybook = await enter(
            open_daybook(settings, surface, directory, clock, messages.thread, name, serving=True, survey=survey)
        )
        services, jobs, database = daybook.services, daybook.jobs, daybook.services.memory.journal.database
        # The one server of a data folder keeps its name, so that it recovers its own jobs as it starts.
        replica_name = uuid.uuid4().hex if database.url else "local"
        if not database.url and not await enter(database.locks.hold("server", wait=False)):
            raise ExpectedError(
                f"Another Daybook is serving from {settings.daybook_home}. Stop it, or use PostgreSQL for replicas."
            )
        events = WorkspaceEvents(services, slack, directory, messages)
        listeners = Listeners(services, daybook.intake, messages, events, slack)
        socket = Socket(slack, listeners.app(slack), database.ack_priority, clock)
        stack.push_async_callback(socket.__aexit__)  # it holds a session even if it never connects
        replica = Replica(replica_name, jobs, services.presence, clock, socket, events)
        reconciler = Reconciler(services.memory, services.channels, slack.bot_user, messages, daybook.intake, listeners)
        rechecker = Rechecker(services, slack.client, reconciler)
        catch_up = CatchUp(services, slack, reconciler, rechecker)
        jobs.handlers |= {
            "beat": replica.beat,
            "catch_up": catch_up.everywhere,
            "history": catch_up.one,
            "recheck": rechecker.run,
            "recent_history": HistoryReader(services, daybook.intake, slack, messages, scripted=scripted).run,
            "people": events.load_people,
            "token": events.check_token,
            "file": listeners.enclosures.file_changed,
        }
        await enter(replica.present())
        if queued:
            from bot.core.job_queue import open_queue, prune  # DBOS takes over a second to import

            readers = max(1, settings.daybook_model_concurrency * 3 // 4)  # the other calls are left to requests
            jobs.handlers["prune"] = lambda _: prune()
            queue = open_queue(settings.daybook_home, database, replica_name, jobs.take, {"read": readers})
            jobs.queue = await enter(queue)
        stack.push_async_callback(jobs.drain, DRAIN_SECONDS)
        await events.start()
        await listeners.reactions.start()
        daybook.stretches.scripted = daybook.backlog.patient = scripted
        if not scripted:
            await catch_up.after_a_restore()
        yield replace(daybook, socket=await enter(socket))


def _price(settings: Settings) -> tuple[float, float] | None:
    return settings.daybook_model_price or ((0, 0) if settings.daybook_provider == "ollama" else None)


def _models(settings: Settings, spending: Spending, stack: AsyncExitStack) -> tuple[Model | None, Model | None]:
    if (clients := open_models(settings)) is None:
        return None, None
    for client in clients:
        stack.push_async_callback(client.close)
    throttle, price = Throttle(settings.daybook_model_concurrency), _price(settings)
    return MeteredModel(clients[0], spending, throttle, price), MeteredModel(clients[1], spending, throttle, price)
