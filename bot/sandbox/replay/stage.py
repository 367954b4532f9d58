"""The real app on the sandbox's Slack and GitHub, with a clock that the script sets."""

import os
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

import structlog
from pydantic import SecretStr
from sqlalchemy.schema import DropSchema

from bot.app import Daybook, open_bot
from bot.core.places import Destination, repositories_among
from bot.core.settings import Settings
from bot.core.store.options import AllowedApp
from bot.core.store.roster import Roster
from bot.people.withdrawals import NO_START
from bot.reply.json_rows import fact_row, hit_row
from bot.sandbox.github import GitHubSandbox
from bot.sandbox.github.sign_in import CLIENT_ID
from bot.sandbox.replay import steps
from bot.sandbox.slack import Message, Shown, SlackSandbox
from bot.slack.manifest import EVENTS, SCOPES
from integrations.github import Account
from memory.domain.episodes import scope
from memory.domain.tasks import find_tasks
from memory.graph.store import GraphStore
from memory.journal.rows import Learning
from memory.recall.recipes import ANSWER, Query
from memory.recall.view import View
from memory.sql.database import Database

log = structlog.get_logger()


@dataclass
class VirtualClock:
    now: datetime

    def __call__(self) -> datetime:
        return self.now


@dataclass(frozen=True)
class Outcome:
    replies: list[Shown]
    facts: list[dict[str, Any]] | None = None
    hits: list[dict[str, Any]] | None = None


@dataclass
class Stage:
    clock: VirtualClock
    slack: SlackSandbox
    github: GitHubSandbox
    daybook: Daybook
    messages: dict[str, Message] = field(default_factory=dict)
    started: bool = False
    """Until a step sets the clock, it stands at the script's first `at`."""

    async def play(self, step: steps.Step) -> Outcome:
        self._tick(step)
        await self.read_overheard(everything=isinstance(step, steps.Facts | steps.Recall | steps.Job | steps.Click))
        await self._act(step)
        await self.daybook.jobs.idle()
        outcome = Outcome(self.slack.take())
        match step:
            case steps.Facts(facts=times):
                facts = await (await self.view(step)).facts(**times.given())
                return replace(outcome, facts=[self._named(fact_row(fact)) for fact in facts])
            case steps.Recall():
                scopes = (scope("user", step.user), scope("channel", step.channel or ""))
                query = Query(text=step.recall, people=(step.user,), tasks=find_tasks(step.recall), scopes=scopes)
                found = await (await self.view(step)).recall(replace(ANSWER, limit=step.limit), query)
                return replace(outcome, hits=[self._named(hit_row(item)) for item in found.evidence])
        return outcome

    async def read_overheard(self, *, everything: bool = True) -> None:
        """A script's conversation never waits for a pause."""
        if await self.daybook.services.memory.unread.count(Learning.PENDING):
            await (self.daybook.backlog.read_now() if everything else self.daybook.jobs.start("backlog"))
            await self.daybook.jobs.idle()

    async def view(self, step: steps.Placed) -> View:
        services = self.daybook.services
        thread = self.messages[step.thread].ts if step.thread else None
        to = Destination(user=step.user, channel=step.channel or "", alone=step.channel is None, thread=thread)
        return services.memory.view((await services.access.audience(to)).viewer)

    async def leave_roster(self) -> None:
        """Store who was who, so that terminal commands can read this memory once the sandbox is gone."""
        services, roster = self.daybook.services, Roster(self.daybook.services.memory.journal.database)
        services.directory.changed()
        cast = await services.directory.everyone()  # a folder that was used before has other people too
        users = [user for user in await services.people.all() if user in cast]
        for user in users:
            await roster.users.set(user, profile=await services.directory.profile(user))
        for key, channel in (await services.directory.channels()).items():
            members = [user for user in users if key in await services.directory.channels(user)]
            await roster.conversations.set(key, channel=channel, members=members)
        names = repositories_among(await services.memory.journal.places())
        public = [
            name
            for name in names
            if services.github and (found := await services.github.repository(name)) and found.public
        ]
        await services.workspace.set("", played_repositories=public)

    def _tick(self, step: steps.Step) -> None:
        now = self.clock.now
        if step.at and (step.at > now or not self.started):
            self.clock.now = max(now, step.at)
        elif self.started and not step.at:
            self.clock.now += timedelta(seconds=1)
        elif isinstance(step, steps.Written | steps.React | steps.Edit | steps.Click):
            self.clock.now += timedelta(milliseconds=1)  # two things said at one instant keep their order
        self.started = self.started or step.at is not None

    async def _act(self, step: steps.Step) -> None:
        slack, services = self.slack, self.daybook.services
        match step:
            case steps.Users():
                for user in step.users:
                    await slack.put_user(user.id, **user.given("name", "tz", "locale", "guest", "admin", "deactivated"))
                    options = user.given("github", "morning", "country")
                    if user.github:
                        options["github"] = Account(self.github.account(user.github), user.github)
                    if "github" in options:
                        options["github_unproven"] = False
                    await services.people.set(user.id, **options)
            case steps.Channels():
                for channel in step.channels:
                    await slack.put_channel(channel.id, **channel.given("name", "kind", "members", "bot", "inviter"))
                    options = {
                        {"repos": "repositories"}.get(key, key): value
                        for key, value in channel.given("listen", "repos").items()
                    }
                    if "repositories" in options:
                        options["bound_while_public"] = {}
                    if channel.given("apps"):
                        zone = next((one.person.zone for one in (await services.directory.everyone()).values()), "UTC")
                        options["apps"] = {
                            slack.install(name).app: AllowedApp(name=name, zone=zone, since=NO_START)
                            for name in channel.apps
                        }
                    await services.channels.set(channel.id, **options)
            case steps.Say() if step.is_command:
                command, _, argument = step.say.partition(" ")
                await slack.command(step.user, f"{command.lower()} {argument}", channel=step.channel, twice=step.twice)
            case steps.Say() | steps.App():
                said = await self._write(step)
                self.messages[step.id or said.permalink] = said
            case steps.React():
                await slack.react(step.user, step.react, self.messages[step.to], remove=step.remove)
            case steps.Click():
                await self._click(step)
            case steps.Edit():
                await slack.edit(self.messages[step.edit], step.say)
            case steps.Delete():
                await slack.delete(self.messages[step.delete])
            case steps.GitHub():
                item = step.github.given()
                if former := item.pop("renamed_from", None):
                    self.github.rename(former, step.github.repo)
                self.github.put(**item)
                services.jobs.start("github")
            case steps.Job():
                for job in (step.job, "warnings") if step.job == "sweep" else (step.job,):
                    services.jobs.start(job)

    async def _write(self, step: steps.Say | steps.App) -> Message:
        slack, how = self.slack, step.given("sent", "twice")
        how["thread"] = self.messages[step.thread] if step.thread else None
        if isinstance(step, steps.App):
            return await slack.post_as(step.app, step.say, step.channel, **how)
        forwarded = self.messages[step.forward] if step.forward else None
        files = [slack.upload(step.file.name, step.file.text.encode(errors="replace"))] if step.file else []
        return await slack.say(step.user, step.say, channel=step.channel, forwarded=forwarded, files=files, **how)

    async def _click(self, step: steps.Click) -> None:
        try:
            await self.slack.click(step.user, step.click.lower())
        except LookupError:
            log.warning("no such button is in sight; the step was skipped", user=step.user, button=step.click)
            return
        await self.daybook.jobs.idle()
        if step.form is not None and step.user in self.slack.modals:
            await self.slack.submit(step.user, step.form)

    def _named(self, row: dict[str, Any]) -> dict[str, Any]:
        """With each message under the id that the script gave it."""
        names = {message.permalink: name for name, message in self.messages.items()}
        return row | {"sources": [names.get(url.partition("?")[0], url) for url in row["sources"]]}


def aimed_at(settings: Settings, slack: SlackSandbox, github: GitHubSandbox) -> Settings:
    return settings.model_copy(
        update={
            "slack_api_url": slack.api_url.rstrip("/"),
            "slack_bot_token": SecretStr(slack.bot_token),
            "slack_app_token": SecretStr(slack.app_token),
            "github_api_url": github.url,
            "github_token": SecretStr(github.token),
            "github_client_id": CLIENT_ID,
            **dict.fromkeys(("github_app_id", "github_app_installation_id", "github_app_key_file")),
        }
        # A script's steps are a second apart, which is faster than anyone types.
        | ({} if "daybook_requests_per_minute" in settings.model_fields_set else {"daybook_requests_per_minute": 10**6})
    )


@asynccontextmanager
async def open_stage(
    settings: Settings,
    start: datetime,
    slack_kind: type[SlackSandbox] = SlackSandbox,
    github_kind: type[GitHubSandbox] = GitHubSandbox,
) -> AsyncIterator[Stage]:
    """`settings` name the data folder, the model and the embedder. A server gets a throwaway schema or graph."""
    os.environ["no_proxy"] = f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}"  # the sandbox
    clock = VirtualClock(start)
    async with AsyncExitStack() as stack:
        slack = await stack.enter_async_context(slack_kind(clock, SCOPES, EVENTS))
        github = await stack.enter_async_context(github_kind(clock))
        name = "daybook"
        if settings.daybook_graph_url or settings.daybook_database_url:
            name = f"daybook_replay_{uuid.uuid4().hex}"
            stack.push_async_callback(_throw_away, settings, name)
        aimed = aimed_at(settings, slack, github)
        daybook = await stack.enter_async_context(open_bot(aimed, clock, name, scripted=True, queued=False))
        await slack.connected()
        yield Stage(clock, slack, github, daybook)


async def _throw_away(settings: Settings, name: str) -> None:
    graph = GraphStore(settings.daybook_home, settings.daybook_graph_url, name)
    await graph.clear()
    await graph.close()
    if settings.daybook_database_url:
        async with Database(settings.daybook_home, settings.daybook_database_url, name) as database:
            await database.write(DropSchema(name, cascade=True, if_exists=True))
