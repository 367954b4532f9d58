"""How the installation is doing, as an admin sees it. It holds counts and ids, and nobody's words."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from bot.services import Services
from bot.store.failures import Failure
from bot.store.spending import Spent
from memory.graph import GraphError
from memory.journal.journal import Learning

DAYS = 30


@dataclass(frozen=True)
class Status:
    replicas: int
    heard_until: datetime | None
    """When a replica was last connected to Slack."""
    catching_up: bool
    messages_waiting: int
    replies_waiting: int
    index_lag: int | None
    """None while the graph is down."""
    failures: list[Failure]
    dollars_today: float
    daily_budget: float
    usage: list[Spent]
    """Over the last `DAYS` days."""


async def read_status(services: Services, seconds: float = 15) -> Status:
    presence = await services.presence.get("")
    try:
        lag = await asyncio.wait_for(services.memory.index.lag(), seconds)
    except (GraphError, TimeoutError):
        lag = None
    return Status(
        replicas=len(presence.living(services.clock())),
        heard_until=presence.heard_until,
        catching_up=presence.missed is not None,
        messages_waiting=await services.memory.journal.count(Learning.PENDING),
        replies_waiting=len(await services.outbox.debts()),
        index_lag=lag,
        failures=await services.jobs.failures.all(),
        dollars_today=await services.spending.today(),
        daily_budget=services.spending.budget,
        usage=await services.spending.by_skill(DAYS),
    )
