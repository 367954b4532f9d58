"""Speed at scale, beside stock Graphiti on the same records: python -m benchmarks.search [--records N] [--json]"""

import argparse
import asyncio
import json
import logging
import os
import random
import re
import shutil
import sys
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from itertools import batched
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from benchmarks.harness import open_mem0, open_memory, store_all
from benchmarks.search.stock import messages_in, open_stock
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
from memory.graph.ontology import undated
from memory.graph.store import GraphStore
from memory.learn.learner import Learner
from memory.learn.people import People
from memory.learn.reader import ReadingContext
from memory.memory import Memory
from memory.recall.recipes import ANSWER, Query, Weights
from tests.faults.cluster import Cluster

QUERIES = [words(random.Random(seed), 3) for seed in range(30)]
TOP = replace(ANSWER, limit=10)
EMBEDDER = Clustered()
SHARES = {"": 100, "_10pct": 10, "_1pct": 1}
STARTS = 3
Figures = dict[str, float]

# Run in a checkout of release 0.1, by its own benchmark.
_IN_RELEASE = """
import asyncio, json, pathlib, sys
from benchmarks import search

async def main(folder, records):
    search.logs.configure(40)
    if not records:
        return print(json.dumps(await search.restart(folder)))
    (home := folder / "0" / "home").mkdir(parents=True)
    async with search.open_memory(search.EMBEDDER, search.NOW, home) as (memory, _):
        print(json.dumps(await search.build(memory, list(search.messages(records)))))

asyncio.run(main(pathlib.Path(sys.argv[1]), int(sys.argv[2])))
"""


async def timed[T](name: str, work: Callable[[T], Awaitable[object]], inputs: Iterable[T]) -> Figures:
    times = []
    for value in inputs:
        start = time.perf_counter()
        await work(value)
        times.append((time.perf_counter() - start) * 1000)
    return {f"{name}_p{share}_ms": round(float(np.percentile(times, share)), 1) for share in (50, 95)}


async def build(folder: Path, records: int) -> Figures:
    (home := folder / "0" / "home").mkdir(parents=True)
    async with open_memory(EMBEDDER, NOW, home) as (memory, _):
        promises, spent = list[Episode](), 0.0
        for batch in batched(messages(records), 100_000):
            start = time.perf_counter()
            await store_all(memory, batch, NOW)
            await memory.index.catch_up()
            await memory.index.mirror()
            spent += time.perf_counter() - start
            promises += (episode for episode in batch if episode.text.startswith("I"))
        for episode in promises:
            around = ReadingContext(memory.view(Viewer.of(episode.place)), People((), {}))
            await Learner(memory, None, lambda: NOW).learn([episode], around)
        await memory.index.catch_up()
        await memory.index.embed()
    return {"import_per_s": round(records / spent)}


async def once(folder: Path, make: Callable[[], Awaitable[Figures]]) -> Figures:
    """A workspace that was kept whole is not built again."""
    if not (done := folder / "built.json").exists():
        shutil.rmtree(folder, ignore_errors=True)
        done.write_text(json.dumps(await make()))
    return dict(json.loads(done.read_text()))


async def recall(memory: Memory) -> Figures:
    figures: Figures = {}
    for suffix, share in SHARES.items():
        view = memory.view(Viewer.of(*map(channel_place, CHANNELS[:share])))
        figures |= await timed(
            f"daybook{suffix}", lambda text, view=view: view.recall(TOP, Query(text=text, people=("U1",))), QUERIES
        )
    return figures


async def stock(search: Callable[[str, list[str] | None], Awaitable[object]]) -> Figures:
    figures: Figures = {}
    for suffix, share in SHARES.items():
        groups = None if share == 100 else [scope("channel", channel) for channel in CHANNELS[:share]]
        figures |= await timed(f"stock{suffix}", lambda text, groups=groups: search(text, groups), QUERIES)
    return figures


async def exactness(memory: Memory, store: GraphStore) -> Figures:
    """The vector half's top 10 among messages, against a scan of the full-precision vectors."""
    recipe, figures = replace(TOP, kinds=frozenset({"said"}), weights=Weights(0, 1, 0, 0)), {}
    asked, said, cosines = np.array(list(map(EMBEDDER.vector, QUERIES))), [], []
    async for page in messages_in(store):
        said += [(row["uuid"][1:], row["place"]) for row in page]
        cosines.append(asked @ np.array([EMBEDDER.vector(undated(row["fact"])) for row in page]).T)
    for name, channels in (("all", CHANNELS), ("1pct", CHANNELS[:1])):
        places, shares = set(map(channel_place, channels)), []
        seen = np.flatnonzero([place in places for _, place in said])
        for text, scores in zip(QUERIES, np.hstack(cosines), strict=True):
            exact = {said[row][0] for row in seen[np.argsort(-scores[seen])[:10]]}
            found = (await memory.view(Viewer.of(*places)).recall(recipe, Query(text=text))).evidence
            shares.append(len(exact & {source for item in found for source in item.sources}) / len(exact))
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
        for _ in range(10):  # a search gives up on an index that is still loading
            await cluster.slack.say("U1", f"What about {QUERIES[0]}?")
            while not cluster.slack.take():  # noqa: ASYNC110
                await asyncio.sleep(0.02)
            if re.search(r"person\d", json.dumps(cluster.claude.prompts("Prose")[-1].data["evidence"])):
                break
        else:
            raise AssertionError("it answered without its memory")
        figures["ready_s"] = round(time.perf_counter() - start, 1)
        server = psutil.Process(cluster.replicas[0].process.pid)
        graph = sum(child.memory_info().rss for child in server.children())
        return figures | {"graph_mb": round(graph / 1e6), "process_mb": round(server.memory_info().rss / 1e6)}


async def in_release(checkout: Path, folder: Path, records: int = 0) -> Figures:
    """Build a workspace of this size with release 0.1, or with no size, start it."""
    arguments, env = ("-c", _IN_RELEASE, str(folder), str(records)), os.environ | {"PYTHONPATH": str(checkout)}
    process = await asyncio.create_subprocess_exec(
        sys.executable, *arguments, cwd=checkout, env=env, stdout=asyncio.subprocess.PIPE
    )
    printed, _ = await process.communicate()
    assert process.returncode == 0, "release 0.1 failed"
    return dict(json.loads(printed.splitlines()[-1]))


async def on_a_copy(folder: Path, work: Callable[[Path], Awaitable[Figures]]) -> Figures:
    with TemporaryDirectory(dir=folder.parent) as scratch:
        shutil.copytree(folder / "0", Path(scratch, "0"))
        return await work(Path(scratch))


async def searches(folder: Path, *, peers: bool) -> Figures:
    home = folder / "0" / "home"
    async with open_memory(EMBEDDER, NOW, home) as (memory, store):
        await memory.index.mirror()
        figures = await recall(memory) | await daily_skills(home) | await exactness(memory, store)
        if peers:
            async with open_stock(store, EMBEDDER) as search:
                figures |= await stock(search)
        return figures


async def measure(kept: Path, records: int, *, peers: bool) -> Figures:
    folder = kept / str(records)
    figures = {"records": records} | await once(folder, lambda: build(folder, records))
    figures |= await on_a_copy(folder, lambda copy: searches(copy, peers=peers)) | await on_a_copy(folder, restart)
    return figures | (await mem0(list(messages(records))) if peers else {})


async def starts(kept: Path, records: int, checkout: Path) -> Figures:
    """By turns, each on a workspace that it has built itself."""
    ours, theirs, figures = kept / str(records), kept / f"{records}-0.1", dict[str, float]()
    await once(ours, lambda: build(ours, records))
    await once(theirs, lambda: in_release(checkout, theirs, records))
    runs = [
        (await on_a_copy(theirs, lambda copy: in_release(checkout, copy)), await on_a_copy(ours, restart))
        for _ in range(STARTS)
    ]
    for prefix, own in zip(("release_", ""), zip(*runs, strict=True), strict=True):
        figures |= {prefix + name: median(run[name] for run in own) for name in own[0]}
    return {"records": records} | figures


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000, help="it also runs a tenth of this, first")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--no-peers", action="store_true", help="leave out stock Graphiti and mem0")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the workspaces here, or reuse those here")
    parser.add_argument(
        "--start-beside", type=Path, metavar="DIR", help="time only the start, beside a checkout of 0.1"
    )
    given = parser.parse_args()
    logs.configure(logging.ERROR)
    threadpool_limits(1, "blas")  # as the local embedder leaves it
    with TemporaryDirectory(prefix="daybook-") as scratch:
        (kept := (given.keep or Path(scratch)).resolve()).mkdir(parents=True, exist_ok=True)
        for records in [given.records] if given.start_beside else [given.records // 10, given.records]:
            if given.start_beside:
                figures = await starts(kept, records, given.start_beside.resolve())
            else:
                figures = await measure(kept, records, peers=not given.no_peers)
            print(json.dumps(figures, indent=None if given.json else 1), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
