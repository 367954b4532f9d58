"""Daybook as the team's bot: it lives through the history, and its skills then take the requests."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from benchmarks.experiment.history import REPOSITORY, History, Line
from benchmarks.experiment.oracle import Oracle
from benchmarks.experiment.probes import Probe
from benchmarks.experiment.talk import PEOPLE, SPEAKS
from bot.app import open_daybook
from bot.assistant.agent import Agent
from bot.cli.terminal import Terminal
from bot.core.places import Destination, channel_place
from bot.core.settings import Settings
from bot.core.store.roster import Roster
from bot.intake.intake import Intake
from bot.intake.stretches import StretchReader
from bot.jobs.github_snapshots import Snapshot
from bot.reply import Reply
from bot.sandbox.github import GitHubSandbox
from bot.sandbox.replay.stage import VirtualClock
from bot.services import Services
from bot.skills.registry import skills
from bot.skills.request import open_request
from bot.skills.router import route
from integrations.github import Account
from integrations.slack.directory import Channel, Profile
from memory.domain.audience import Viewer
from memory.domain.episodes import Episode, Role, digest, scope
from memory.journal.rows import Learning
from memory.memory import Memory
from memory.ports import Embedder

CHANNEL = "C1"
SNAPSHOT_EVERY = timedelta(days=10)


@dataclass
class Team:
    services: Services
    clock: VirtualClock
    github: GitHubSandbox
    oracle: Oracle

    async def live(self, history: History) -> list[str]:
        """Returns the messages whose claim the checks refused."""
        vetoed, read_at = [], self.clock.now
        for line in history.lines:
            self.clock.now = line.at
            if line.pull:
                self.github.put(REPOSITORY, type="pr", author=line.speaker.id, private=False, **line.pull)
            elif not await self._hear(line):
                vetoed.append(line.text)
            if line.at - read_at > SNAPSHOT_EVERY:
                await self._snapshot()
                read_at = line.at
        self.clock.now = history.now
        await self._snapshot()
        await self._index()
        return vetoed

    async def prompt_for(self, probe: Probe) -> dict[str, object]:
        """Each request comes alone, as the first of a DM."""
        self.oracle.prompts.clear()
        episode = Intake(self.services).private(digest(probe.asker.id, probe.request), probe.asker)
        episode = replace(episode, role=Role.REQUEST, text=probe.request)
        chosen = route(probe.request, self.clock.now)
        request = await open_request(self.services, episode, chosen.argument, Destination(user=probe.asker.id))
        await (Agent(request, Reply()).reply() if chosen.skill == "answer" else skills()[chosen.skill].run(request))
        if request.notes:
            raise RuntimeError(f"{probe.request!r} ran degraded: {list(request.notes)}")
        if not self.oracle.prompts and chosen.skill == "worklog":  # an empty log needs no model
            return {}
        data = self.oracle.prompts[-1].data
        return {"memory": data["memory"]} if chosen.skill == "review" else data

    async def _hear(self, line: Line) -> bool:
        memory, key, place = self.services.memory, digest(line.at.isoformat(), line.text), channel_place(CHANNEL)
        episode = Episode(
            id=key,
            role=Role.STATEMENT,
            place=place,
            scope=scope("channel", CHANNEL),
            speaker=line.speaker,
            said_at=line.at,
            text=line.text,
            thread=f"{CHANNEL}:{line.at.timestamp():.6f}",
        )
        await memory.record(episode)
        if not line.claim:  # the oracle would find nothing, so the search that prepares its prompt is spared
            await memory.unread.mark([key], [Learning.PENDING], Learning.DONE)
            return True
        await self._index()
        await StretchReader(self.services, quiet=True).read_history([key])
        return bool(await memory.view(Viewer.of(place)).claims(episodes=[key]))

    async def _index(self) -> None:
        await self.services.memory.index.catch_up()
        await self.services.memory.index.embed()

    async def _snapshot(self) -> None:
        assert self.services.github
        await Snapshot(self.services, self.services.github).take("")


@asynccontextmanager
async def open_team(history: History, embedder: Embedder) -> AsyncIterator[Team]:
    clock, oracle = VirtualClock(history.lines[0].at), Oracle(history)
    with TemporaryDirectory() as home:
        async with GitHubSandbox(clock) as github:
            # Constructed, not loaded, so that the environment's keys and addresses play no part.
            settings = Settings.model_construct(
                daybook_home=Path(home),
                daybook_embedder="off",
                github_api_url=github.url,
                github_token=SecretStr(github.token),
            )
            async with open_daybook(settings, Terminal(), clock=clock) as daybook:
                database = daybook.services.memory.journal.database
                memory, roster = Memory(database, daybook.graph, clock, embedder), Roster(database)
                services = replace(daybook.services, memory=memory, model=oracle, reader=oracle)
                channel = Channel(CHANNEL, "team", public=True, shared=False)
                await roster.conversations.set(CHANNEL, channel=channel, members=[person.id for person in PEOPLE])
                for person in PEOPLE:
                    await roster.users.set(person.id, profile=Profile(person, SPEAKS[person]))
                    await services.people.set(person.id, github=Account(github.account(person.id), person.id))
                yield Team(services, clock, github, oracle)
