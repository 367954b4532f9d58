"""What the model has been used for and has cost, by day (UTC) and skill."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, date, timedelta

import sqlalchemy as sa

from bot.core.store.tables import usage
from memory.ports import BudgetSpentError, Clock, ModelDownError, Usage
from memory.sql.database import Database, atomic


@dataclass(frozen=True)
class SkillUsage:
    skill: str
    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float


class Spending:
    def __init__(self, database: Database, clock: Clock, budget: float) -> None:
        self.database, self._clock, self.budget = database, clock, budget
        self._held: dict[asyncio.Future[None], float] = {}
        self._refused_on: date | None = None

    @asynccontextmanager
    async def call(self, skill: str, cost: Callable[[Usage], float], used: Usage) -> AsyncIterator[None]:
        """Charges the most that a call can cost before it is sent, and gives back the rest when it ends.

        So calls at once cannot pass the budget together, and one whose process dies stays charged.
        """
        day = await self._hold(skill, most := cost(used))
        self._held[settled := asyncio.get_running_loop().create_future()], billed = most, True
        try:
            yield
        except ModelDownError as error:
            billed = not error.unbilled
            raise
        finally:
            try:
                await self._settle(day, skill, used if billed else None, cost(used) * billed - most)
            finally:
                del self._held[settled]
                settled.set_result(None)

    async def _hold(self, skill: str, most: float) -> date:
        while (short := await self._take(day := self._day(), skill, most)) > 0:
            if short > sum(self._held.values()):
                self._refused_on = day
                raise BudgetSpentError("what is left of today's budget does not cover the call")
            await asyncio.wait(self._held, return_when=asyncio.FIRST_COMPLETED)  # it may give back enough
        self._refused_on = None
        return day

    @atomic
    def _take(self, connection: sa.Connection, day: date, skill: str, dollars: float) -> float:
        """Takes all or nothing, and returns how much the budget lacks."""
        spent = connection.scalar(sa.select(sa.func.sum(usage.c.dollars)).where(usage.c.day == day)) or 0.0
        if dollars and spent + dollars > self.budget:
            return spent + dollars - self.budget
        if not _add(connection, day, skill, calls=1, dollars=dollars):
            first = {"calls": 1, "input_tokens": 0, "output_tokens": 0, "dollars": dollars}
            connection.execute(usage.insert().values(day=day, skill=skill, **first))
        return 0

    @atomic
    def _settle(self, connection: sa.Connection, day: date, skill: str, used: Usage | None, dollars: float) -> None:
        if used:
            tokens = {"input_tokens": used.prompt_tokens, "output_tokens": used.output_tokens}
            _add(connection, day, skill, dollars=dollars, **tokens)
        else:
            _add(connection, day, skill, calls=-1, dollars=dollars)
            connection.execute(usage.delete().where(usage.c.day == day, usage.c.calls == 0))

    async def by_skill(self, days: int) -> list[SkillUsage]:
        """Up to today, dearest first."""
        counts = (sa.cast(sa.func.sum(c), sa.BigInteger) for c in usage.c["calls", "input_tokens", "output_tokens"])
        dollars = sa.func.sum(usage.c.dollars)
        query = sa.select(usage.c.skill, *counts, dollars).where(usage.c.day > self._day() - timedelta(days))
        return [
            SkillUsage(*row) for row in await self.database.rows(query.group_by(usage.c.skill).order_by(dollars.desc()))
        ]

    async def today(self) -> float:
        return sum(spent.dollars for spent in await self.by_skill(1))

    async def exhausted(self) -> bool:
        """Whether it was the budget that stopped the last call."""
        return self._refused_on == self._day() or await self.today() >= self.budget

    def _day(self) -> date:
        return self._clock().astimezone(UTC).date()


def _add(connection: sa.Connection, day: date, skill: str, **amounts: float) -> bool:
    sums = {name: usage.c[name] + amount for name, amount in amounts.items()}
    return bool(
        connection.execute(usage.update().where(usage.c.day == day, usage.c.skill == skill).values(sums)).rowcount
    )
