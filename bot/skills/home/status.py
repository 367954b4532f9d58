"""How the installation is doing, as an admin sees it. It holds counts and ids, and nobody's words."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.core.store.failures import Failure
from bot.core.store.spending import SkillUsage
from bot.services import Services
from memory.domain.episodes import Role
from memory.graph import GraphError
from memory.journal.rows import Learning

DAYS = 30


@dataclass(frozen=True)
class Status:
    replicas: int
    heard_until: datetime | None
    """When a replica was last connected to Slack."""
    token_refused: str | None
    catching_up: bool
    messages_waiting: int
    replies_waiting: int
    index_lag: int | None
    """None while the graph is down."""
    vectors_waiting: int | None
    """Messages and facts that only their words find so far. None if they could not be counted."""
    failures: list[Failure]
    dollars_today: float
    daily_budget: float
    usage: list[SkillUsage]
    """Over the last `DAYS` days, as are the refusals."""
    refusals: dict[str, dict[str, int]]
    """By reason: the `readings` that failed, the `claims` that were refused, and the `fields` that were left out."""
    feedback: dict[str, int]
    """How many replies were rated `helpful` and `unhelpful`."""


async def read_status(services: Services, seconds: float = 15) -> Status:
    presence = await services.presence.get("")
    lag = vectors = None
    with suppress(GraphError, TimeoutError):
        async with asyncio.timeout(seconds):
            lag = await services.memory.index.lag()
            vectors = await services.memory.index.vectors_due()
    view, since = await services.memory.everywhere(), services.clock() - timedelta(DAYS)
    pressed = await view.episodes(speakers=await services.memory.journal.speakers(), roles=[Role.ACTION], since=since)
    ratings = [episode.text for episode in pressed if episode.skill == "rating"]
    return Status(
        replicas=len(presence.living(services.clock())),
        heard_until=presence.heard_until,
        token_refused=presence.token_refused,
        catching_up=presence.missed is not None,
        messages_waiting=await services.memory.unread.count(Learning.PENDING),
        replies_waiting=len(await services.outbox.pending()),
        index_lag=lag,
        vectors_waiting=vectors,
        failures=await services.jobs.failures.all(),
        dollars_today=await services.spending.today(),
        daily_budget=services.spending.budget,
        usage=await services.spending.by_skill(DAYS),
        refusals=await services.memory.unread.refusal_counts(since),
        feedback={name: ratings.count(name) for name in ("helpful", "unhelpful")},
    )
