"""What the model has been used for and has cost, by day (UTC) and skill."""

from dataclasses import dataclass
from datetime import UTC, date, timedelta

import sqlalchemy as sa

from bot.store.tables import usage
from memory.journal.database import Database, atomic
from memory.ports import Clock, Usage


@dataclass(frozen=True)
class Spent:
    skill: str
    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float


class Spending:
    def __init__(self, database: Database, clock: Clock, budget: float) -> None:
        self.database, self._clock, self.budget = database, clock, budget

    @atomic
    def add(self, connection: sa.Connection, skill: str, used: Usage, dollars: float) -> None:
        amounts, day = vars(used) | {"dollars": dollars}, self._day()
        sums = {name: usage.c[name] + amount for name, amount in amounts.items()}
        if not connection.execute(
            usage.update().where(usage.c.day == day, usage.c.skill == skill).values(sums)
        ).rowcount:
            connection.execute(usage.insert().values(day=day, skill=skill, **amounts))

    async def by_skill(self, days: int) -> list[Spent]:
        """Up to today, dearest first."""
        counts = (sa.cast(sa.func.sum(c), sa.BigInteger) for c in usage.c["calls", "input_tokens", "output_tokens"])
        dollars = sa.func.sum(usage.c.dollars)
        query = sa.select(usage.c.skill, *counts, dollars).where(usage.c.day > self._day() - timedelta(days))
        return [Spent(*row) for row in await self.database.rows(query.group_by(usage.c.skill).order_by(dollars.desc()))]

    async def today(self) -> float:
        return sum(spent.dollars for spent in await self.by_skill(1))

    async def exhausted(self) -> bool:
        return await self.today() >= self.budget

    def _day(self) -> date:
        return self._clock().astimezone(UTC).date()
