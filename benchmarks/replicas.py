"""The load that one replica holds, and two: .ci/servers python -m benchmarks.replicas"""

import asyncio
import json
import logging
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.load.__main__ import MODEL_SECONDS, ack_figures
from bot.core import logs
from tests.faults.cluster import Cluster
from tests.faults.storm import prepare
from tests.faults.talk import talk

SECONDS = 20
RATES = (25, 50, 100)


async def measure(replicas: int, rate: int, *, servers: bool) -> dict[str, float]:
    settings = {"DAYBOOK_DAILY_BUDGET": "1000", "DAYBOOK_REQUESTS_PER_MINUTE": "1000"}
    with TemporaryDirectory(prefix="daybook-") as folder:
        async with Cluster(Path(folder), servers=servers, **settings) as cluster:
            cluster.claude.seconds = MODEL_SECONDS
            await prepare(cluster, replicas)
            await talk(cluster.slack, random.Random(1), rate * SECONDS, rate)
            calls = len(cluster.claude.asked)
            await cluster.slack.delivered()
            return ack_figures(cluster) | {"model_calls_per_s": round(calls / SECONDS, 1)}


async def main() -> None:
    logs.configure(logging.ERROR)
    for replicas, servers in ((1, False), (1, True), (2, True)):
        for rate in RATES:
            setup = {"database": "PostgreSQL" if servers else "SQLite", "replicas": replicas, "events_per_s": rate}
            print(json.dumps(setup | await measure(replicas, rate, servers=servers)), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
