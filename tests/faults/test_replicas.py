"""Two `daybook serve` processes on PostgreSQL and one FalkorDB server."""

import asyncio
import re
from collections import Counter

import psycopg
import pytest

from bot.core.places import Destination
from bot.people.reminders import Reminders, Schedule
from bot.reply import say
from bot.reply.outbox import Outbox
from memory.sql import locks
from memory.sql.database import Database
from tests.faults.cluster import Cluster
from tests.support.process import daybook
from tests.support.scripted_reader import claim
from tests.support.servers import needs_postgresql, new_database


async def until(condition):
    async with asyncio.timeout(120):
        while not (found := await condition()):
            await asyncio.sleep(0.1)
    return found


async def counted(replica, metric):
    return sum(map(float, re.findall(rf"^{re.escape(metric)}.* (\S+)$", (await replica.get("/metrics"))[1], re.M)))


@pytest.mark.slow
@needs_postgresql
async def test_replicas_share_the_work_and_one_takes_over_from_the_dead(tmp_path):
    async with Cluster(tmp_path, servers=True) as cluster:
        slack, claude = cluster.slack, cluster.claude
        await slack.put_user("U1", name="Sam", admin=True)
        await slack.put_channel("C1")
        await cluster.start(2)
        await slack.command("U1", "/daybook listen on", channel="C1")
        claude.reads(claim("I'll book the kiln", text="book the kiln"))
        await slack.say("U1", "@daybook I'll book the kiln", channel="C1")
        await cluster.settle()
        async with cluster.open() as opened:
            memory = opened.services.memory
            asked = (await (await memory.everywhere()).episodes(speakers=["U1"]))[0]
            await Reminders(memory).add("due", asked, "unload the oven", Schedule(language="en").at(memory.clock()), ())
        for _ in range(4):  # a mention comes as two events, which reach one replica each
            for _ in range(2):
                claude.says("Sam will book the kiln.", "kiln")
            await slack.say("U1", "@daybook who books the kiln?", channel="C1")
            await slack.say("U1", "who books the kiln?")
        await cluster.settle()
        answers = [post for post in slack.posts()[1] if "book the kiln" in post.shown().text]
        assert sorted(Counter(post.thread for post in answers).values()) == [1, 1, 1, 1, 1, 4]
        assert len(claude.prompts("Prose")) == 8
        assert all([await counted(replica, "daybook_ack_seconds_count") for replica in cluster.replicas])
        daily = [await counted(replica, 'daybook_jobs_total{job="compact"') for replica in cluster.replicas]
        with psycopg.connect(cluster.settings["DAYBOOK_DATABASE_URL"], autocommit=True) as database:

            def jobs(condition):
                return database.execute(
                    f"SELECT count(*) FROM daybook_queue.workflow_status WHERE {condition}"
                ).fetchone()[0]

            assert sum(daily) == jobs("workflow_uuid LIKE 'compact%'") >= 1  # two if midnight has passed

            # Both are stuck in the model: one reads a stretch, and one answers a request.
            claude.gate.clear()
            calls = len(claude.asked)
            await slack.say("U1", "I'll fire the glaze", channel="C1")
            await until(lambda: asyncio.sleep(0, len(claude.asked) == calls + 1))
            asked = await slack.say("U1", "@daybook is the kiln booked?", channel="C1")
            await until(lambda: asyncio.sleep(0, len(claude.asked) == calls + 2))
            first = cluster.replicas[:]
            await cluster.start(1)
            for replica in first:
                await replica.kill()
            claude.gate.set()
            await cluster.settle()
            await until(lambda: asyncio.to_thread(lambda: not jobs("status <> 'SUCCESS'")))
        assert [post.thread for post in slack.posts()[1]].count(asked.ts) == 1

        async def reminders():
            return [post for post in slack.posts()[1] if "unload the oven" in post.shown().text]

        await until(reminders)
        await cluster.settle()
        assert len(await reminders()) == 1
        # Once by the replica that was killed, and once by the one that took over.
        assert sum("I'll fire the glaze" in prompt.new for prompt in claude.prompts("Reading")) == 2
        async with cluster.open() as opened:
            claims = await (await opened.services.memory.everywhere()).claims()
        assert [claim.text for claim in claims] == ["book the kiln", "fire the glaze"]

        backup = str(tmp_path / "backup.zip")
        assert (await daybook("backup", backup, **cluster.settings)).status == 0
        refused = await daybook("restore", backup, "--overwrite", **cluster.settings)
        assert refused.status == 1 and "Stop it first" in refused.err


async def test_a_change_of_access_that_another_replica_heard_of_counts_here_too(team):
    await team.mention("U1", "I'll book the kiln")
    await team.job("beat")
    assert await team.facts("U3")
    team.slack.delivering = False
    await team.play(users=[{"id": "U3", "guest": True}])
    await team.services.presence.update("", lambda old: {"people_changes": old.people_changes + 1})
    await team.job("beat")
    assert await team.facts("U3") == []


async def test_a_reply_that_another_process_is_posting_is_left_to_it_for_a_while(team):
    to, database = Destination(user="U1"), team.services.memory.journal.database
    other = Outbox(database, team.services.outbox.surface, team.stage.clock)
    await other.add_pending("key", to)
    assert await other.hold("key", say("From the other"))
    assert await team.services.outbox.hold("key", say("From this one")) is None
    assert not await team.job("watch")
    await team.play(at="03-02 10:01")
    assert (await team.job("watch")).text == "From the other"


@needs_postgresql
async def test_a_frozen_replica_loses_its_locks_and_a_living_one_keeps_them(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "FROZEN_SECONDS", 2)
    monkeypatch.setattr(locks, "PULSE_SECONDS", 0.1)
    with new_database() as url:
        async with Database(tmp_path, url) as first, Database(tmp_path, url) as second, first.locks.hold("index"):
            await asyncio.sleep(2.5)
            assert not await second.locks.is_free("index")
            first.locks._pulse.cancel()
            await until(lambda: second.locks.is_free("index"))
