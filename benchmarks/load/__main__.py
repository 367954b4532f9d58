"""Acks under load, the import's rate, and the start of the command: python -m benchmarks.load"""

import asyncio
import json
import logging
import random
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.search.workspace import words
from bot.core import logs
from tests.faults.cluster import Cluster
from tests.faults.storm import prepare
from tests.faults.talk import TALK, talk
from tests.support.process import DAYBOOK

RATE, SECONDS, IMPORTED = 50, 30, 100_000
MODEL_SECONDS = 1


async def acks(lines: Sequence[tuple[int, str | None, str]]) -> dict[str, float]:
    """`daybook serve` and `daybook import slack` on one data folder, with the local embedder and a scripted model."""
    with TemporaryDirectory() as folder:
        write_export(export := Path(folder, "export"), IMPORTED)
        async with Cluster(
            Path(folder), servers=False, DAYBOOK_EMBEDDER="local", DAYBOOK_DAILY_BUDGET="1000"
        ) as cluster:
            cluster.claude.seconds = MODEL_SECONDS
            await prepare(cluster, 1)
            quiet = dict.fromkeys(("stdout", "stderr"), DEVNULL)
            env, journal = cluster.replicas[0].env, cluster.replicas[0].folder / "home" / "journal.db"
            importing = await asyncio.create_subprocess_exec(DAYBOOK, "import", "slack", export, env=env, **quiet)
            try:
                while not (before := imported(journal)):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
                await talk(cluster.slack, random.Random(1), RATE * SECONDS, RATE, lines)
                meanwhile = imported(journal) - before
                await cluster.slack.delivered()
                assert importing.returncode is None, "the import ended too soon"
            finally:
                importing.terminate()
                await importing.wait()
            return ack_figures(cluster) | {"imported_meanwhile": meanwhile}


def ack_figures(cluster: Cluster) -> dict[str, float]:
    """From an envelope's first sending until its ack, through any retries."""
    times = cluster.slack.ack_seconds
    shares = {f"ack_p{share}_ms": round(1000 * float(np.percentile(times, share))) for share in (50, 99)}
    return shares | {"never_acked": len(cluster.slack.given_up)}


def imported(journal: Path) -> int:
    with closing(sqlite3.connect(journal)) as database:
        return int(database.execute("SELECT count(*) FROM episodes WHERE learning = 'imported'").fetchone()[0])


def write_export(folder: Path, count: int) -> None:
    chance = random.Random(1)
    (folder / "old").mkdir(parents=True)
    (folder / "users.json").write_text('[{"id": "U1", "name": "sam"}]')
    (folder / "channels.json").write_text('[{"id": "C9", "name": "old", "members": ["U1"]}]')
    for day in range(count // 2000):
        start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(day)
        rows = [
            {"type": "message", "user": "U1", "ts": f"{start.timestamp() + n:f}", "text": words(chance, 12)}
            for n in range(2000)
        ]
        (folder / "old" / f"{start:%Y-%m-%d}.json").write_text(json.dumps(rows))


async def import_rate() -> dict[str, float]:
    """The whole command, from its start until it has printed its counts and ended."""
    with TemporaryDirectory() as folder:
        write_export(export := Path(folder, "export"), IMPORTED)
        env = {"DAYBOOK_HOME": f"{folder}/home", "DAYBOOK_EMBEDDER": "off"}
        start = time.perf_counter()
        command = await asyncio.create_subprocess_exec(
            DAYBOOK, "import", "slack", export, "--json", env=env, cwd=folder, stdout=PIPE, stderr=DEVNULL
        )
        stored = json.loads((await command.communicate())[0])["stored"]
        return {"import_per_s": round(stored / (time.perf_counter() - start))}


async def help_seconds() -> dict[str, float]:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        await (await asyncio.create_subprocess_exec(DAYBOOK, "--help", stdout=DEVNULL)).wait()
        times.append(time.perf_counter() - start)
    return {"help_s": round(float(np.median(times)), 2)}


async def main() -> None:
    logs.configure(logging.ERROR)
    print(json.dumps(await help_seconds() | await import_rate()), flush=True)
    for name, lines in (("overheard", [line for line in TALK if line[1] == "C1"]), ("with_requests", TALK)):
        print(json.dumps({name: await acks(lines)}), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
