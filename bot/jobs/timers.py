"""Timers. One that is queued has its time slot in its id, so it runs once, on one replica."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from bot.core.job_runner import Jobs

BEAT, MINUTE = timedelta(seconds=5), timedelta(minutes=1)
EVERY = {
    **dict.fromkeys(("beat", "watch"), BEAT),
    **dict.fromkeys(("sweep", "morning", "links", "catch_up", "recheck", "token", "prune"), MINUTE),
    "reminders": MINUTE,
    "recent_history": MINUTE,
    "github": 10 * MINUTE,
    "warnings": 15 * MINUTE,
    "compact": timedelta(days=1),
}
EPOCH = datetime.fromtimestamp(0, UTC)


@contextmanager
def timers(jobs: Jobs) -> Iterator[None]:
    async def fire(job: str) -> None:
        if EVERY[job] == BEAT:  # every replica does these for itself
            jobs.start(job)
        else:
            jobs.put(job, once=str((datetime.now(UTC) - EPOCH) // EVERY[job]))

    scheduler, now = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None}), datetime.now(UTC)
    for job, interval in EVERY.items():
        scheduler.add_job(
            fire, "interval", [job], seconds=interval.total_seconds(), start_date=EPOCH, next_run_time=now
        )
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown(wait=False)
