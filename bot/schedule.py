"""Timers. A trigger only queues a job whose id holds its slot, so a slot runs once however often it fires."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from bot.jobs import Jobs
from memory.ports import Clock

MINUTE = timedelta(minutes=1)
EVERY = {"sweep": MINUTE, "morning": MINUTE, "links": MINUTE, "github": 10 * MINUTE, "compact": timedelta(days=1)}


@contextmanager
def timers(jobs: Jobs, clock: Clock) -> Iterator[None]:
    async def fire(job: str) -> None:
        if EVERY[job] == MINUTE:  # these are safe to repeat, and run at once after a restart
            jobs.start(job)
        else:
            jobs.put(job, "", str(int(clock().timestamp() // EVERY[job].total_seconds())))

    scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
    for job, interval in EVERY.items():
        scheduler.add_job(fire, "interval", [job], seconds=interval.total_seconds(), next_run_time=clock())
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown(wait=False)
