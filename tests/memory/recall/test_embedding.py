"""The order in which a history gets its vectors, and how far that has come."""

from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.harness import open_memory, store_all
from bot.skills.home.status import read_status
from integrations.embedders.local import load_local
from memory.domain.episodes import Episode, Person, Role
from memory.graph import embedding
from memory.ports import EmbedderDownError

NOW = datetime(2026, 3, 2, tzinfo=UTC)


class Recording:
    name, down = "recording", False

    def __init__(self):
        self.ages = []

    async def embed(self, texts):
        if self.down:
            raise EmbedderDownError("down")
        self.ages += [int(text.removeprefix("Sam: ")) for text in texts]
        return [[1.0, 0.0]] * len(texts)


async def remember(memory, ages):
    usual = {"role": Role.STATEMENT, "place": "here", "scope": "here", "speaker": Person("U1", "Sam")}
    episodes = [
        Episode(id=f"m{age}", said_at=NOW - timedelta(age), text=str(age), source=str(age), thread=str(age), **usual)
        for age in ages
    ]
    await store_all(memory, episodes, NOW)
    await memory.index.catch_up()


async def test_the_newest_go_first_whatever_their_arrival_and_an_outage_skips_none(monkeypatch):
    monkeypatch.setattr(embedding, "BATCH", 2)
    monkeypatch.setattr(embedding, "QUEUED", 5)
    async with open_memory(embedder := Recording(), NOW) as (memory, _):
        await remember(memory, [7, 2, 9, 4, 1, 8, 3, 6, 5])
        assert await memory.index.embed_some()
        assert await memory.index.vectors_due() == 7
        await remember(memory, [0])
        embedder.down = True
        with pytest.raises(EmbedderDownError):
            await memory.index.embed()
        embedder.down = False
        await memory.index.embed()
        assert embedder.ages == [1, 2, 0, 3, 4, 5, 6, 7, 8, 9]
        assert await memory.index.vectors_due() == 0


async def test_with_no_embedder_nothing_waits_for_a_vector(offline):
    await offline.say("U1", "The kiln is booked", "C2")
    await offline.services.memory.index.catch_up()
    assert (await read_status(offline.services)).vectors_waiting == 0


async def test_a_vector_does_not_depend_on_the_texts_beside_it():
    (alone,) = await load_local().embed(["The kiln is booked"])
    assert alone == (await load_local().embed(["가마 예약은 끝났어요 " * 40, "The kiln is booked"]))[1]
