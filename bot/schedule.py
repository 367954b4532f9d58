"""Timers. A trigger only queues a job whose id holds its slot, so a slot runs once, on one replica."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from bot.jobs import Jobs
from memory.ports import Clock

BEAT = timedelta(seconds=5)
MINUTE = timedelta(minutes=1)
EVERY = {
    **dict.fromkeys(("sweep", "morning", "links", "catch_up", "recheck", "token", "prune"), MINUTE),
    "github": 10 * MINUTE,
    "compact": timedelta(days=1),
}
EACH_BEAT = ("beat", "watch")
"""What every replica does for itself."""


@contextmanager
def timers(jobs: Jobs, clock: Clock) -> Iterator[None]:
    slots: dict[str, int] = {}

    async def fire() -> None:
        for job in EACH_BEAT:
            jobs.start(job)
        for job, interval in EVERY.items():
            if (slot := int(clock().timestamp() // interval.total_seconds())) != slots.get(job):
                slots[job] = slot
                jobs.put(job, "", str(slot))

    scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
    scheduler.add_job(fire, "interval", seconds=BEAT.total_seconds(), next_run_time=clock())
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown(wait=False)
