"""The parts that skills and jobs share. `app.py` builds them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime

from bot.core.access import Access
from bot.core.job_runner import Jobs
from bot.core.rate_limit import RateLimiter
from bot.core.store.history_readings import Survey
from bot.core.store.options import ChannelOptions, Options, PersonOptions, ThreadOptions, WorkspaceOptions
from bot.core.store.presence import Presence
from bot.core.store.spending import Spending
from bot.reply.outbox import Outbox
from integrations.github import GitHub
from integrations.github.copies import Copies
from integrations.github.device import DeviceFlow
from integrations.slack.directory import Directory
from memory.memory import Memory
from memory.ports import Clock, Model
from memory.sql.locks import Locks

type HistorySurveyor = Callable[[Services, str, datetime], Awaitable[Survey | None]]
"""Counts and prices what a channel has said since then."""


@dataclass(frozen=True, kw_only=True)
class Services:
    clock: Clock
    memory: Memory
    access: Access
    directory: Directory
    outbox: Outbox
    jobs: Jobs
    people: Options[PersonOptions]
    channels: Options[ChannelOptions]
    threads: Options[ThreadOptions]
    workspace: Options[WorkspaceOptions]
    presence: Options[Presence]
    locks: Locks
    spending: Spending
    rate_limit: RateLimiter
    api_rate_limit: RateLimiter
    model: Model | None
    reader: Model | None
    """The small model, for reading and compaction."""
    github: GitHub | None
    copies: Copies
    device_flow: DeviceFlow | None
    serving: bool
    """False in a terminal command, where what is meant for someone in Slack would be printed."""
    survey_history: HistorySurveyor | None
    """None without Slack."""

    async def deactivate(self, person: str) -> None:
        """Their GitHub link and whatever would make the bot write to them are gone."""
        options = await self.people.get(person)
        await self.people.reset(person, muted=options.muted, opted_out=options.opted_out, paused=options.paused)
