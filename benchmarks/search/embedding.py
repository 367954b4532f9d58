"""The CPU time of embedding imported history, on real sentences, beside release 0.1's embedder.

python -m benchmarks.search.embedding --locomo FILE --korean FILE --old CHECKOUT [--messages N]
"""

import argparse
import asyncio
import json
import random
import runpy
import time
from itertools import batched
from pathlib import Path

import numpy as np
import psutil

from benchmarks.data import corpora
from benchmarks.harness import open_memory, store_all
from benchmarks.recall import episodes_of
from integrations.embedders.local import load_local
from memory.graph.embedding import BATCH


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--locomo", "--korean", "--old"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--messages", type=int, default=1000, help="half of them in each language")
    given, chance = parser.parse_args(), random.Random(1)
    pools = [
        [message for corpus in corpus_list for message in corpus.messages]
        for corpus_list in (corpora.locomo(given.locomo), corpora.korean(given.korean))
    ]
    messages = [chance.choice(pools[number % 2]) for number in range(given.messages)]
    old, new = runpy.run_path(str(given.old / "integrations" / "embedder.py"))["load_local"](), load_local()
    seconds = dict.fromkeys(("0.1, the embedder alone", "the embedder alone"), 0.0)
    for batch in batched(messages, BATCH):  # in turns, so that both meet the same machine
        dated = [f"{m.at:%Y-%m-%d} {m.speaker}: {m.text}" for m in batch]
        texts = [f"{m.speaker}: {m.text}" for m in batch]
        for name, embedder, embedded in zip(seconds, (old, new), (dated, texts), strict=True):
            start = time.process_time()
            await embedder.embed(embedded)
            seconds[name] += time.process_time() - start
    now = max(message.at for message in messages)
    async with open_memory(new, now) as (memory, store):
        await store_all(memory, episodes_of(messages), now)
        await memory.index.catch_up()
        graph = psutil.Process((await (await store.driver()).client.connection.info("server"))["process_id"])
        start = time.process_time() + sum(graph.cpu_times()[:2])
        await memory.index.embed()
        seconds["with the graph's writes"] = time.process_time() + sum(graph.cpu_times()[:2]) - start
        assert not await memory.index.vectors_due()
    sample = [f"{m.speaker}: {m.text}" for m in messages[:100]]
    cosines = (np.array(await old.embed(sample)) * await new.embed(sample)).sum(axis=1)
    minutes = {name: round(spent / len(messages) * 100_000 / 60, 1) for name, spent in seconds.items()}
    agreement = {"mean": round(cosines.mean(), 4), "least": round(cosines.min(), 4)}
    print(json.dumps({"CPU minutes for 100,000": minutes, "cosine with 0.1's vector of the same text": agreement}))


if __name__ == "__main__":
    asyncio.run(main())
