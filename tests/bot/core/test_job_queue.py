"""The durable queue, on real DBOS. Every other test of the app runs its jobs in its own process."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from bot.core.job_queue import open_queue
from memory.sql.database import Database

RELEASE = Path(__file__).parents[2] / "releases" / "0.1"


class Runner:
    def __init__(self):
        self.begun, self.gate = [], asyncio.Event()
        self.gate.set()

    async def __call__(self, job, key):
        self.begun.append((job, key))
        await self.gate.wait()

    async def has_begun(self, count):
        async with asyncio.timeout(30):
            while len(self.begun) < count:
                await asyncio.sleep(0.01)


def sql(home, statement):
    with closing(sqlite3.connect(home / "queue.db", isolation_level=None, timeout=30)) as queue:
        return queue.execute(statement).fetchall()


async def ended(home):
    async with asyncio.timeout(30):
        while sql(home, "SELECT 1 FROM workflow_status WHERE status <> 'SUCCESS'"):
            await asyncio.sleep(0.01)


async def test_a_slot_runs_once_and_a_place_has_one_reader_at_a_time(tmp_path):
    runner = Runner()
    async with Database(tmp_path) as database, open_queue(tmp_path, database, "local", runner, {"read": 2}) as queue:
        runner.gate.clear()
        for place in ("C1", "C1", "C2", "C3", "C1"):
            await queue.put("read", place, None)
        await runner.has_begun(2)
        await queue.put("sweep", "", "7")
        await runner.has_begun(3)
        assert sorted(runner.begun) == [("read", "C1"), ("read", "C2"), ("sweep", "")]
        runner.gate.set()
        await ended(tmp_path)
        await queue.put("sweep", "", "7")
        await queue.put("read", "C1", None)
        await ended(tmp_path)
    assert runner.begun[3:] == [("read", "C3"), ("read", "C1")]


async def test_a_job_whose_end_could_not_be_noted_does_not_block_its_like(tmp_path):
    async def living():
        return {"local"}

    runner = Runner()
    async with Database(tmp_path) as database, open_queue(tmp_path, database, "local", runner, {"read": 1}) as queue:
        await queue.put("read", "C1", None)
        await ended(tmp_path)
        sql(tmp_path, "UPDATE workflow_status SET status = 'PENDING', deduplication_id = 'read-C1'")
        for _ in range(2):
            await queue.take_over(living)
        await ended(tmp_path)
        await queue.put("read", "C1", None)
        await runner.has_begun(3)


async def test_a_timer_whose_job_is_still_running_holds_no_worker(offline):
    jobs, slow = offline.daybook.jobs, Runner()
    slow.gate.clear()
    jobs.handlers["recheck"] = lambda key: slow("recheck", key)
    first = asyncio.create_task(jobs.take("recheck", ""))
    await slow.has_begun(1)
    async with asyncio.timeout(30):
        for _ in range(20):
            await jobs.take("recheck", "")
    assert not first.done()
    slow.gate.set()
    await first
    assert len(slow.begun) == 2


async def test_what_the_first_release_left_queued_or_begun_is_run(offline):
    home, runner = shutil.copytree(RELEASE / "home", Path("old")), Runner()
    waiting, begun = (key for (key,) in sql(home, "SELECT workflow_uuid FROM workflow_status ORDER BY 1 LIMIT 2"))
    for key, status in ((waiting, "ENQUEUED"), (begun, "PENDING")):
        sql(home, f"UPDATE workflow_status SET status = '{status}' WHERE workflow_uuid = '{key}'")
    async with Database(home) as database, open_queue(home.absolute(), database, "local", runner, {"read": 1}):
        await ended(home)
    assert len(runner.begun) == 2 and all(job in offline.daybook.jobs.handlers for job, _ in runner.begun)
