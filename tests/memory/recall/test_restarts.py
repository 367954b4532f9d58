"""The graph stops, and comes back."""

import os
import shutil
import signal
import subprocess
from dataclasses import replace
from datetime import datetime

import pytest

from bot.core.places import channel_place
from memory.domain.episodes import Episode, Person, Role, scope
from memory.graph import GraphError, server, writer
from memory.graph.server import EmbeddedServer
from memory.graph.store import GraphStore
from memory.journal.bulk import record_history
from tests.support.graph import differences_from_a_rebuild
from tests.support.relations import relation
from tests.support.team import MONDAY

_MOST_PARALLEL = "MATCH (a)-[e:RELATES_TO]->(b) WITH a, b, count(e) AS edges RETURN max(edges) AS most"


async def test_a_graph_that_was_killed_restarts_and_catches_up(team):
    await team.say("U1", "The kiln is booked", "C2", id="kiln")
    server = await (await team.daybook.graph.driver()).client.connection.info("server")
    os.kill(server["process_id"], signal.SIGKILL)
    await team.say("U1", "The lathe is booked", "C2", id="lathe")
    assert sorted(await team.hits("U1", "booked")) == ["kiln", "lathe"]


@pytest.mark.parametrize("harm", ["none", "deleted", "damaged"])
async def test_memory_is_found_after_a_restart_whatever_became_of_the_graph(open_team, harm):
    team = await open_team(daybook_home="it's a 폴더/" + "long" * 40)
    await team.say("U1", "The kiln is booked", "C2")
    await team.mention("U1", "anything else", "C3")
    await open_team.close()
    if harm == "deleted":
        shutil.rmtree(team.home / "graph")
    elif harm == "damaged":
        (team.home / "graph" / "dump.rdb").write_bytes(b"REDIS0011 nonsense")
    team = await open_team(daybook_home=team.home)
    assert "The kiln is booked" in await team.mention("U3", "is the kiln booked?", at="03-03 10:00")


async def test_a_snapshot_outlives_a_start_that_fails_for_another_reason(open_team, monkeypatch):
    team = await open_team()
    await team.say("U1", "The kiln is booked", "C2")
    await open_team.close()
    snapshot, popen = (team.home / "graph" / "dump.rdb").read_bytes(), subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda _, **options: popen(["false"], **options))
    server = EmbeddedServer(team.home / "graph")
    with pytest.raises(GraphError, match="would not start"):
        await server.ensure()
    await server.stop()
    assert [path.read_bytes() for path in (team.home / "graph").glob("dump.*")] == [snapshot]
    assert (team.home / "graph" / "dump.rdb").exists()


async def test_with_the_graph_down_the_reply_says_so_and_nothing_is_lost(open_team, tmp_path):
    team = await open_team(daybook_graph_url=f"unix://{tmp_path}/absent")
    await team.say("U1", "I'll book the kiln by Friday")
    assert "could not search my memory" in await team.say("U1", "is the lathe free?")
    assert "book the kiln" in await team.say("U1", "/today")
    await open_team.close()
    team = await open_team()
    assert "book the kiln" in await team.say("U1", "what about the kiln?", at="03-03 10:00")


@pytest.mark.parametrize("words", ["Batch {} is fired", "acme/web#7 failed in run {}"])
async def test_the_snapshot_loads_after_one_person_has_said_over_a_thousand_things_in_a_channel(
    open_team, monkeypatch, words
):
    monkeypatch.setattr(server, "LOAD_SECONDS", 20)
    team, now = await open_team(), datetime.fromisoformat(MONDAY)
    memory, said = team.daybook.services.memory, (words.format(number) for number in range(1100))
    common = {"place": channel_place("C2"), "scope": scope("channel", "C2"), "speaker": Person("U1", "Sam")}
    episodes = [
        Episode(id=text, source="slack", thread=text, role=Role.STATEMENT, text=text, said_at=now, **common)
        for text in said
    ]
    await record_history(memory.journal, episodes, now)
    await memory.index.catch_up()
    await record_history(memory.journal, [replace(episodes[0], id="last", text="See acme/web#8")], now)
    await memory.index.catch_up()
    await open_team.close()
    graph = GraphStore(team.home)
    kept = await graph.run("MATCH ()-[e:RELATES_TO]->() RETURN count(e) AS edges")
    await graph.close()
    assert kept == [{"edges": 1101}]


async def test_edges_that_are_spread_over_copies_of_a_node_are_walked_and_erased_like_any(team, monkeypatch):
    monkeypatch.setattr(writer, "MOST_PARALLEL", 1)
    lines = [f"checkout needs the quince table, {nth}" for nth in ("first", "second", "third")]
    for line in lines:
        await team.talk(relation(line, "checkout", "depends_on", "quince table"), channel="C2")
    await team.talk(relation("that table sits on pgpool", "quince table", "depends_on", "pgpool"), channel="C2")
    await team.talk(relation("pgpool is Dana's", "U3 Dana", "owns", "pgpool"), channel="C2")
    assert "pgpool is Dana's" in await team.hits("U3", "who can unblock checkout?")
    assert await team.daybook.graph.run(_MOST_PARALLEL) == [{"most": 1}]
    for line in lines[:2]:
        await team.play(delete=line)
    assert "checkout" in await team.say("U3", "/daybook about quince table")
    assert await differences_from_a_rebuild(team.daybook) == []
    await team.talk(relation(lines[0] + " again", "checkout", "depends_on", "quince table"), channel="C2")
    for line in (lines[0] + " again", lines[2], "that table sits on pgpool"):
        await team.play(delete=line)
    assert await team.daybook.graph.run("MATCH (n:Entity {name: 'quince table'}) RETURN n.uuid") == []


async def test_a_snapshot_that_never_finishes_loading_is_given_up(open_team, monkeypatch):
    team = await open_team()
    await team.say("U1", "The kiln is booked", "C2")
    await team.daybook.graph.run(
        "CREATE (a) WITH a UNWIND [1100, 1] AS edges CREATE (b) WITH a, b, edges "
        "UNWIND range(1, edges) AS n CREATE (a)-[:RELATES_TO {episode: toString(n)}]->(b)"
    )
    await open_team.close()
    monkeypatch.setattr(server, "LOAD_SECONDS", 4)
    team = await open_team(daybook_home=team.home)
    assert "The kiln is booked" in await team.mention("U3", "is the kiln booked?", at="03-03 10:00")
    assert await team.daybook.graph.run(_MOST_PARALLEL) == [{"most": 1}]


async def test_a_snapshot_that_a_crash_left_half_written_does_not_keep_erased_words(open_team):
    team = await open_team()
    await team.say("U1", "The quince is ripe", "C2", id="quince")
    await open_team.close()
    shutil.copy(team.home / "graph" / "dump.rdb", team.home / "graph" / "temp-4242.rdb")
    team = await open_team(daybook_home=team.home)
    assert "temp-4242.rdb" not in team.holds("quince") and "dump.rdb" in team.holds("quince")
