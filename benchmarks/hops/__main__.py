"""Whole paths in the top 10, beside stock Graphiti: python -m benchmarks.hops [--seed N] [--speed]"""

import argparse
import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from statistics import fmean

from falkordb.asyncio import FalkorDB
from graphiti_core.driver.falkordb_driver import FalkorDriver
from graphiti_core.search import search_config_recipes as stock
from graphiti_core.search.search import edge_search
from graphiti_core.search.search_config import EdgeReranker, EdgeSearchConfig
from graphiti_core.search.search_filters import SearchFilters
from graphiti_core.search.search_utils import node_fulltext_search

from benchmarks.harness import open_memory, store_all
from benchmarks.hops.company import WORDING, Company, Question
from benchmarks.recall import Once
from benchmarks.search.__main__ import EMBEDDER, QUERIES, timed
from benchmarks.search.workspace import CHANNELS, NOW, messages
from bot.core import logs
from bot.core.places import channel_place
from memory.domain.audience import Viewer
from memory.graph.traversal import NoCrossEncoder
from memory.memory import Memory
from memory.recall.evidence import sources_of
from memory.recall.recipes import ANSWER, Query, Recipe

TOP = replace(ANSWER, limit=10)
EVERYONE = Viewer.of(*map(channel_place, CHANNELS))
STOCK = {
    "stock, hybrid": stock.EDGE_HYBRID_SEARCH_RRF.edge_config,
    "stock, node distance": stock.EDGE_HYBRID_SEARCH_NODE_DISTANCE.edge_config,
    # Its own recipe for a walk re-ranks with a model.
    "stock, with its walk": stock.EDGE_HYBRID_SEARCH_CROSS_ENCODER.edge_config.model_copy(
        update={"reranker": EdgeReranker.rrf}
    ),
}


async def tell(memory: Memory, company: Company) -> None:
    for episode, readings in company.said:
        await memory.record(episode, readings)
    await memory.index.catch_up()
    await memory.index.embed()


async def share(questions: list[Question], search: Callable[[str], Awaitable[set[str]]]) -> dict[str, float]:
    held = defaultdict[str, list[bool]](list)
    for question in questions:
        whole = question.path <= await search(question.text)
        for key in ("all", question.pattern):
            held[key].append(whole)
    return {key: round(fmean(found), 3) for key, found in held.items()}


async def quality(seed: int) -> None:
    company, embedder = Company(seed, services=240, chatter=1500), Once()
    async with open_memory(embedder, NOW) as (memory, store):
        await tell(memory, company)
        driver = FalkorDriver(falkor_db=FalkorDB.from_url(store.url), database=store.name)

        async def daybook(recipe: Recipe, text: str) -> set[str]:
            found = await memory.view(EVERYONE).recall(recipe, Query(text=text))
            return {source for item in found.evidence for source in sources_of(item)}

        async def graphiti(config: EdgeSearchConfig, text: str) -> set[str]:
            nodes = [node.uuid for node in await node_fulltext_search(driver, text, SearchFilters(), None, 1)]
            config = config if nodes else STOCK["stock, hybrid"]
            (vector,), centre = await embedder.embed([text]), next(iter(nodes), None)
            edges, _ = await edge_search(
                driver, NoCrossEncoder(), text, vector, None, config, SearchFilters(), centre, nodes
            )
            return {edge.episodes[0] for edge in edges}

        searches = {
            "Daybook": partial(daybook, TOP),
            "Daybook, no embedder": partial(daybook, replace(TOP, weights=replace(TOP.weights, vectors=0))),
            "Daybook, no traversal": partial(daybook, replace(TOP, hops=0)),
            **{name: partial(graphiti, config) for name, config in STOCK.items()},
        }
        for name, wordings in WORDING["ask"].items():
            questions = company.questions(wordings, 200)
            print(json.dumps({"wording": name, "questions": len(questions), "relations": company.relations}))
            for system, search in searches.items():
                print(json.dumps({system: await share(questions, search)}), flush=True)
        await driver.close()


async def speed(seed: int) -> None:
    company = Company(seed, services=2150, chatter=0)
    async with open_memory(EMBEDDER, NOW) as (memory, _):
        await store_all(memory, list(messages(100_000 - len(company.said))), NOW)
        await tell(memory, company)
        await memory.index.mirror()
        far = {pattern: texts for pattern, texts in WORDING["ask"]["development"].items() if len(pattern.split()) == 3}
        figures = {"relations": float(company.relations)}
        for name, texts in (("plain", QUERIES), ("three_hops", [q.text for q in company.questions(far, 30)])):
            figures |= await timed(name, lambda text: memory.view(EVERYONE).recall(TOP, Query(text=text)), texts)
        print(json.dumps(figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--speed", action="store_true", help="over 100,000 messages and 10,000 relations")
    given = parser.parse_args()
    logs.configure(logging.ERROR)
    asyncio.run((speed if given.speed else quality)(given.seed))
