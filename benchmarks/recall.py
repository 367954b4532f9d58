"""Recall quality through the product's own search and gate, stage by stage, beside mem0.

python -m benchmarks.recall [--locomo FILE] [--korean FILE] [--qmsum FILE [--gap SECONDS]]
"""

import argparse
import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks import bilingual
from benchmarks.data import corpora
from benchmarks.data.corpora import Corpus, Message
from benchmarks.harness import open_mem0, open_memory, store_all
from bot.skills.answer.answer import PLAIN_ROWS
from integrations.embedders.local import load_local
from memory.domain.audience import Viewer
from memory.domain.episodes import Episode, Person, Role
from memory.recall.evidence import sources_of
from memory.recall.recipes import ANSWER, Query

FULL = ANSWER.weights
STAGES = {
    "keywords": replace(FULL, vectors=0, neighbours=0, distance=0, speaker=0, time=0),
    "+ vectors": replace(FULL, contrast=False, neighbours=0, distance=0, speaker=0, time=0),
    "+ contrast": replace(FULL, neighbours=0, distance=0, speaker=0, time=0),
    "+ neighbours": replace(FULL, distance=0, speaker=0, time=0),
    "+ speaker": replace(FULL, distance=0, time=0),
    "+ graph distance": replace(FULL, time=0),
    "+ time": FULL,
}


class Once:
    """The local embedder, which embeds each text once for all stages and peers."""

    name = "local"

    def __init__(self) -> None:
        self.known: dict[str, list[float]] = {}

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        if new := [text for text in texts if text not in self.known]:
            self.known |= zip(new, await load_local().embed(new), strict=True)
        return [self.known[text] for text in texts]


def episodes_of(messages: list[Message]) -> list[Episode]:
    return [
        Episode(
            id=f"m{n}", role=Role.STATEMENT, place="here", scope="here", speaker=Person(m.speaker, m.speaker),
            said_at=m.at, text=m.text, source=str(n), thread=str(n),
        )
        for n, m in enumerate(messages)
    ]  # fmt: skip


async def daybook(corpus: Corpus, embedder: Once, k: int) -> dict[str, list[list[int]]]:
    now = corpus.messages[-1].at + timedelta(days=1)
    async with open_memory(embedder, now) as (memory, _):
        await store_all(memory, episodes_of(corpus.messages), now)
        await memory.index.catch_up()
        await memory.index.embed()
        await embedder.embed([question for question, _ in corpus.questions])
        view, ranked = memory.view(Viewer.of("here")), {}
        for stage, weights in STAGES.items():
            recipe, ranked[stage] = replace(ANSWER, limit=k, weights=weights), []
            for question, _ in corpus.questions:
                named = tuple({m.speaker for m in corpus.messages[:50] if m.speaker in question})
                found = (await view.recall(recipe, Query(text=question, people=named))).evidence
                ranked[stage].append([int(source) for item in found for source in sources_of(item)][:k])
        shown = ranked["shown with no model"] = []
        for question, _ in corpus.questions:
            found = (await view.recall(ANSWER, Query(text=question))).relevant(question)[:PLAIN_ROWS]
            shown.append([int(source) for item in found for source in sources_of(item)][:k])
        return ranked


async def mem0(corpus: Corpus, embedder: Once, k: int) -> dict[str, list[list[int]]]:
    texts = [f"{m.at:%Y-%m-%d} {m.speaker}: {m.text}" for m in corpus.messages]  # it has no other way to know when
    size = len((await embedder.embed(texts))[0])
    with TemporaryDirectory() as folder:
        if (
            peer := open_mem0(folder, lambda text: embedder.known.get(text) or embedder.known[stripped[text]], size)
        ) is None:
            return {}
        stripped = {text.strip(): text for text in embedder.known}
        for n, text in enumerate(texts):
            peer.add(text, user_id="all", infer=False, metadata={"n": n})
        results = (
            peer.search(question, filters={"user_id": "all"}, top_k=k)["results"] for question, _ in corpus.questions
        )
        return {"mem0": [[hit["metadata"]["n"] for hit in hits] for hits in results]}


async def measure(corpus_list: list[Corpus], k: int) -> dict[str, dict[str, float]]:
    """`messages`: the share of a question's evidence in the top k. `sittings`: the same, by its sitting."""
    shares: dict[str, list[tuple[float, float]]] = {}
    for corpus in corpus_list:
        embedder = Once()
        for name, ranked in (await daybook(corpus, embedder, k) | await mem0(corpus, embedder, k)).items():
            for (_, wanted), found in zip(corpus.questions, ranked, strict=True):
                needed, reached = ({corpus.messages[n].sitting for n in rows} for rows in (wanted, found))
                shares.setdefault(name, []).append(
                    (len(wanted & set(found)) / len(wanted), len(needed & reached) / len(needed))
                )
    return {
        name: {
            key: round(fmean(column), 3)
            for key, column in zip(("messages", "sittings"), zip(*rows, strict=True), strict=True)
        }
        for name, rows in shares.items()
    }


async def meetings(corpus_list: list[Corpus], k: int) -> dict[str, dict[str, float]]:
    """The share of the top k turns that lie in the marked spans. The weights were tuned on the even meetings."""
    shares: dict[str, list[tuple[int, float]]] = {}
    for number, corpus in enumerate(corpus_list):
        for name, ranked in (await daybook(corpus, Once(), k)).items():
            for (_, wanted), found in zip(corpus.questions, ranked, strict=True):
                shares.setdefault(name, []).append((number % 2, len(wanted & set(found)) / k))
    halves = {"all": (0, 1), "even": (0,), "odd": (1,)} if len(corpus_list) > 1 else {"all": (0,)}
    return {
        name: {key: round(fmean(share for half, share in rows if half in taken), 3) for key, taken in halves.items()}
        for name, rows in shares.items()
    }


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path)
    parser.add_argument("--korean", type=Path)
    parser.add_argument("--qmsum", type=Path)
    parser.add_argument("--gap", type=float, default=10, help="seconds between a meeting's turns")
    given = parser.parse_args()
    if given.qmsum:
        print(json.dumps({"qmsum@5": await meetings(corpora.qmsum(given.qmsum, given.gap), 5)}), flush=True)
    if given.locomo:
        print(json.dumps({"locomo@10": await measure(corpora.locomo(given.locomo), 10)}), flush=True)
    if given.korean:
        print(json.dumps({"korean@1": await measure(corpora.korean(given.korean), 1)}), flush=True)
    texts, questions = bilingual.corpus()
    fillers = {"bilingual@10": texts}
    if given.locomo and given.korean:
        english = [m.text for corpus in corpora.locomo(given.locomo) for m in corpus.messages if len(m.text) < 140]
        real = {"en": english, "ko": [m.text for m in corpora.korean(given.korean)[0].messages]}
        fillers["bilingual among real sentences@10"] = bilingual.among_real(texts, {n for _, n in questions}, real)
    for name, messages in fillers.items():
        both = Corpus(corpora.unrelated(messages), [(question, {position}) for question, position in questions])
        print(json.dumps({name: await measure([both], 10)}), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
