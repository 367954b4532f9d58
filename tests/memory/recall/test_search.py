"""Search on the real graph."""

import asyncio
from pathlib import Path

import numpy as np
import pytest
from falkordb.asyncio import FalkorDB
from graphiti_core import Graphiti
from graphiti_core.cross_encoder import CrossEncoderClient
from graphiti_core.driver.falkordb_driver import FalkorDriver
from graphiti_core.embedder import EmbedderClient
from graphiti_core.llm_client import LLMClient
from graphiti_core.nodes import EpisodicNode

from bot.cli.runtime import reindex
from bot.core.settings import Settings
from integrations.embedders.local import load_local
from memory.graph.vectors import Vectors, encode


async def test_korean_words_are_found_through_their_endings(team):
    await team.say("U2", "결제 모듈을 배포했습니다", "C2", id="deploy")
    await team.say("U2", "API를 고치는 중이고 #42를 봐 주세요", "C2", id="api")
    await team.say("U2", "새 키를 받아 왔네요", "C2", id="key")
    for query, found in [("배포", "deploy"), ("재배포를", "deploy"), ("api", "api"), ("#42", "api"), ("키", "key")]:
        assert (await team.hits("U1", query))[0] == found


async def test_any_text_is_a_query(team):
    await team.say("U1", "The kiln is booked", "C2", id="kiln")
    noise = [
        "_",
        "\x00\x07",
        "\ud800",
        "“",
        "@terms:(*) -",
        "') DELETE n //",
        "C++ 🎉",
        "\\",
        "x" * 30_000,
        "가나 " * 999,
    ]
    for text in noise:
        assert await team.hits("U1", text) == []
        assert await team.hits("U1", f"“kiln” {text}") == ["kiln"]
    assert await team.hits("U1", "") == []


async def test_meaning_is_found_across_languages(open_team):
    team = await open_team(daybook_embedder="local")
    await team.say("U2", "야간 백업은 새벽 3시에 돌아갑니다", "C2", id="backup")
    await team.say("U2", "점심은 국수집에서 먹어요", "C2")
    await team.say("U1", "The design review moved to the big room", "C2")
    assert (await team.hits("U3", "when does the nightly backup run?"))[0] == "backup"
    assert "I don’t know" in await team.ask_the_rules("U3", "who won the world cup?")


async def test_without_its_embedder_search_is_by_keyword_and_says_so_until_it_loads(open_team, monkeypatch, capsys):
    def offline():
        raise OSError

    monkeypatch.setattr("integrations.embedders.loading.load_local", offline)
    team = await open_team(daybook_embedder="local")
    await team.say("U1", "The kiln is booked", "C2")
    reply = await team.mention("U3", "is the kiln booked?")
    assert "The kiln is booked" in reply
    assert "keyword only" in reply
    assert "keyword only" in capsys.readouterr().err

    monkeypatch.setattr("integrations.embedders.loading.load_local", load_local)
    await team.say("U2", "야간 백업은 새벽 3시에 돌아갑니다", "C2", id="backup", at="03-02 10:05")
    async with asyncio.timeout(60):
        while "keyword only" in await team.mention("U3", "is the kiln booked?"):
            await asyncio.sleep(0.2)
    assert (await team.hits("U3", "when does the nightly backup run?"))[0] == "backup"


async def test_reindex_works_without_its_embedder_and_says_what_is_left(offline, monkeypatch, capsys):
    await offline.say("U1", "The kiln is booked", "C2")
    monkeypatch.setattr("integrations.embedders.loading.load_local", lambda: Path("absent").read_bytes())
    await reindex(Settings(daybook_home=offline.home))
    assert "was rebuilt" in (out := capsys.readouterr().out) and "once the embedder works" in out


async def test_what_lies_near_the_asker_in_the_graph_ranks_first(team):
    await team.say("U1", "The cache needs warming alpha", "C2", id="sam")
    await team.say("U3", "The cache needs warming gamma", "C2", id="dana")
    assert await team.hits("U1", "cache warming") == ["sam", "dana"]
    assert await team.hits("U3", "cache warming") == ["dana", "sam"]


async def test_identical_texts_are_one_hit_and_questions_are_none(team):
    await team.say("U1", "The kiln is booked", "C2", id="a")
    await team.say("U3", "the kiln is  booked", "C2", id="b")
    await team.mention("U1", "is the kiln booked?")
    (hit,) = (await team.play(user="U1", recall="kiln")).hits
    assert sorted(hit["sources"]) == ["a", "b"]


async def test_records_carry_user_channel_thread_and_task_groups(team):
    await team.say("U1", "a private note")
    await team.say("U1", "a channel note", "C2", id="root")
    await team.say("U1", "a thread note", "C2", thread="root")
    await team.say("U1", "a note on acme/web-app#7", "C2")
    rows = await team.daybook.graph.run("MATCH ()-[e:RELATES_TO]->() RETURN e.group_id AS id ORDER BY e.since")
    ts = team.stage.messages["root"].ts.replace(".", "_")
    assert [row["id"] for row in rows] == ["user_U1", "channel_C2", f"thread_C2_{ts}", "task_acme_web_app_7"]


class Local(EmbedderClient):
    async def create(self, input_data):
        return (await load_local().embed(input_data))[0]


class NoModel(LLMClient):
    async def _generate_response(self, *_):
        raise AssertionError


class NoReranker(CrossEncoderClient):
    async def rank(self, *_):
        raise AssertionError


async def test_a_stock_graphiti_client_finds_a_stored_fact_with_its_times(open_team):
    team = await open_team(daybook_embedder="local")
    await team.say("U1", "I prefer short answers.")
    await team.say("U1", "I now prefer detailed answers.", at="03-09 10:00")
    driver = FalkorDriver(falkor_db=FalkorDB.from_url(team.daybook.graph.url), database="daybook")
    graphiti = Graphiti(graph_driver=driver, llm_client=NoModel(None), embedder=Local(), cross_encoder=NoReranker())
    found = {edge.fact: edge for edge in await graphiti.search("short answers") if edge.name == "PREFERENCE_ASSERT"}
    (old,) = (edge for fact, edge in found.items() if "prefer short answers" in fact)
    assert (old.valid_at.day, old.invalid_at.day, old.expired_at.day) == (2, 9, 9)
    assert (await EpisodicNode.get_by_uuid(driver, old.episodes[0])).content == "I prefer short answers."
    await graphiti.close()


async def test_the_answer_to_a_matching_question_is_found_though_it_shares_no_word(team):
    await team.say("U1", "Where do the staging logs go?", "C2", id="asked")
    await team.say("U3", "Straight into Loki", "C2", id="answered")
    await team.say("U3", "Lunch was good", "C2", at="03-02 14:00")
    assert await team.hits("U2", "staging logs") == ["asked", "answered"]


async def test_a_question_that_names_a_person_or_a_day_prefers_what_they_said_or_what_was_said_then(team):
    await team.say("U3", "The cache needs warming alpha", "C2", id="dana")
    await team.say("U2", "The cache needs warming gamma", "C2", id="later", at="03-20 10:00")
    for question, first in [
        ("cache warming", "later"),
        ("Dana on the cache", "dana"),
        ("the cache on March 2", "dana"),
    ]:
        assert (await team.hits("U1", question))[0] == first


@pytest.mark.parametrize("size", [384, 15])
def test_stored_vectors_rank_as_the_full_ones_do(size):
    chance = np.random.default_rng(1)
    full = chance.standard_normal(size) + chance.standard_normal((600, size))
    full /= np.linalg.norm(full, axis=1, keepdims=True)
    vectors = Vectors()
    for start in (300, 0):
        vectors.set({row: encode(full[row]) for row in range(start, start + 300) if row != 7})
    for share in (1, 0.1):
        admitted = chance.random(620) < share
        compared = vectors.compare(full[0].tolist(), admitted, chance.random(620) < 0.5)
        rows, cosines = compared.rows, compared.cosines[compared.rows]
        assert set(rows) == set(np.flatnonzero(admitted[:600])) - {7}
        errors = np.abs(cosines - full[rows] @ full[0])
        assert errors.max() < 0.01 and errors[np.argsort(-cosines)[:10]].max() < 0.0004
