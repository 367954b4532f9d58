"""Speed at scale, beside stock Graphiti on the same graph: python -m benchmarks.search [--records N] [--json]"""

import argparse
import asyncio
import json
import logging
import random
import re
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from falkordb.asyncio import FalkorDB

from benchmarks.harness import open_mem0, open_memory, store_all
from benchmarks.search.workspace import CHANNELS, NOW, PEOPLE, Clustered, messages, words
from bot.app import open_daybook
from bot.cli.terminal import Terminal
from bot.core import logs
from bot.core.places import Destination, channel_place
from bot.core.settings import Settings
from bot.core.store.roster import Roster
from bot.skills.registry import skills
from bot.skills.request import open_request
from integrations.slack.directory import Channel
from memory.domain.audience import Viewer
from memory.domain.episodes import Episode, scope
from memory.graph.store import GraphStore
from memory.graph.traversal import NoCrossEncoder
from memory.learn.learner import Learner
from memory.learn.people import People
from memory.learn.reader import ReadingContext
from memory.memory import Memory
from memory.recall.recipes import ANSWER, Query, Weights
from tests.faults.cluster import Cluster

QUERIES = [words(random.Random(seed), 3) for seed in range(30)]
TOP = replace(ANSWER, limit=10)
EMBEDDER = Clustered()
Figures = dict[str, float]


async def timed[T](name: str, work: Callable[[T], Awaitable[object]], inputs: Iterable[T]) -> Figures:
    times = []
    for value in inputs:
        start = time.perf_counter()
        await work(value)
        times.append((time.perf_counter() - start) * 1000)
    return {f"{name}_p{share}_ms": round(float(np.percentile(times, share)), 1) for share in (50, 95)}


async def build(memory: Memory, episodes: list[Episode]) -> Figures:
    start = time.perf_counter()
    await store_all(memory, episodes, NOW)
    await memory.index.catch_up()
    await memory.index.mirror()
    rate = len(episodes) / (time.perf_counter() - start)
    for episode in episodes:
        if episode.text.startswith("I"):
            around = ReadingContext(memory.view(Viewer.of(episode.place)), People((), {}))
            await Learner(memory, None, lambda: NOW).learn([episode], around)
    await memory.index.catch_up()
    await memory.index.embed()
    return {"import_per_s": round(rate)}


async def against_stock(memory: Memory, store: GraphStore) -> Figures:
    from graphiti_core.driver.falkordb_driver import FalkorDriver
    from graphiti_core.search.search import edge_search
    from graphiti_core.search.search_config_recipes import EDGE_HYBRID_SEARCH_RRF
    from graphiti_core.search.search_filters import SearchFilters

    driver = FalkorDriver(falkor_db=FalkorDB.from_url(store.url), database=store.name)
    figures: Figures = {}
    for suffix, share in (("", 100), ("_10pct", 10), ("_1pct", 1)):
        view = memory.view(Viewer.of(*map(channel_place, CHANNELS[:share])))
        groups = None if share == 100 else [scope("channel", channel) for channel in CHANNELS[:share]]

        async def stock(text: str, groups: list[str] | None = groups) -> None:
            vector, recipe = EMBEDDER.vector(text).tolist(), EDGE_HYBRID_SEARCH_RRF
            await edge_search(driver, NoCrossEncoder(), text, vector, groups, recipe.edge_config, SearchFilters())

        figures |= await timed(f"stock{suffix}", stock, QUERIES)
        figures |= await timed(
            f"daybook{suffix}", lambda text, view=view: view.recall(TOP, Query(text=text, people=("U1",))), QUERIES
        )
    await driver.close()
    return figures


async def exactness(memory: Memory, store: GraphStore) -> Figures:
    """The vector half's top 10 among messages, against FalkorDB's own scan of the full-precision vectors."""
    recipe, figures = replace(TOP, kinds=frozenset({"said"}), weights=Weights(0, 1, 0, 0)), {}
    for name, channels in (("all", CHANNELS), ("1pct", CHANNELS[:1])):
        places, shares = list(map(channel_place, channels)), []
        for text in QUERIES:
            exact = await store.run(
                """MATCH ()-[e:RELATES_TO]->() WHERE e.kind = 'said' AND e.place IN $places
                RETURN e.uuid AS id ORDER BY vec.cosineDistance(e.fact_embedding, vecf32($vector)) LIMIT 10""",
                places=places,
                vector=EMBEDDER.vector(text).tolist(),
            )
            found = (await memory.view(Viewer.of(*places)).recall(recipe, Query(text=text))).evidence
            shares.append(
                len({row["id"][1:] for row in exact} & {source for item in found for source in item.sources})
                / len(exact)
            )
        figures[f"exactness_{name}"] = round(float(np.mean(shares)), 3)
    return figures


async def daily_skills(home: Path) -> Figures:
    settings = Settings.model_construct(daybook_home=home, daybook_embedder="off")
    async with open_daybook(settings, Terminal(), clock=lambda: NOW) as daybook:
        roster = Roster(daybook.services.memory.journal.database)
        for channel in CHANNELS:
            await roster.conversations.set(channel, channel=Channel(channel, channel, public=True, shared=False))

        async def run(skill: str, number: int) -> None:
            episode = daybook.intake.private(str(number), PEOPLE[number])
            await skills()[skill].run(
                await open_request(daybook.services, episode, "", Destination(user=PEOPLE[number].id))
            )

        return await timed("today", lambda n: run("today", n), range(30)) | await timed(
            "worklog", lambda n: run("worklog", n), range(30)
        )


async def mem0(episodes: list[Episode]) -> Figures:
    with TemporaryDirectory() as folder:
        if (peer := open_mem0(folder, lambda text: EMBEDDER.vector(text).tolist(), 384)) is None:
            return {}
        start = time.perf_counter()
        for batch in batched(episodes, 500):
            peer.add([{"role": "user", "content": episode.text} for episode in batch], user_id="all", infer=False)
        rate = len(episodes) / (time.perf_counter() - start)

        async def search(text: str) -> None:
            peer.search(text, filters={"user_id": "all"}, top_k=10)

        return {"mem0_import_per_s": round(rate)} | await timed("mem0", search, QUERIES)


async def restart(folder: Path) -> Figures:
    """A real `daybook serve`, with the local embedder: from its start until it has answered from the whole index."""
    async with Cluster(folder, servers=False, DAYBOOK_EMBEDDER="local") as cluster:
        await cluster.slack.put_user("U1")
        for channel in CHANNELS:
            await cluster.slack.put_channel(channel)
        start = time.perf_counter()
        await cluster.start(1)
        figures = {"acking_s": round(time.perf_counter() - start, 1)}
        await cluster.slack.say("U1", f"What about {QUERIES[0]}?")
        while not cluster.slack.take():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        figures["ready_s"] = round(time.perf_counter() - start, 1)
        evidence = json.dumps(cluster.claude.prompts("Prose")[0].data["evidence"])
        assert re.search(r"person\d", evidence), "it answered without its memory"
        server = psutil.Process(cluster.replicas[0].process.pid)
        graph = sum(child.memory_info().rss for child in server.children())
        return figures | {"graph_mb": round(graph / 1e6), "process_mb": round(server.memory_info().rss / 1e6)}


async def measure(records: int) -> Figures:
    with TemporaryDirectory(prefix="daybook-") as folder:
        (home := Path(folder, "0", "home")).mkdir(parents=True)
        async with open_memory(EMBEDDER, NOW, home) as (memory, store):
            figures = {"records": records} | await build(memory, list(messages(records)))
            await memory.index.mirror()
            figures |= await against_stock(memory, store) | await exactness(memory, store) | await daily_skills(home)
        return figures | await restart(Path(folder))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    logs.configure(logging.ERROR)
    small = given.records // 10
    for records in (small, given.records):
        figures = await measure(records) | await mem0(list(messages(records)))
        print(json.dumps(figures, indent=None if given.json else 1), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
