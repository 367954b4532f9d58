"""Memory through HTTP and MCP: the same gate, a token for each person, and review before anything is kept."""

import asyncio
import hashlib
import json
import os
import re
import socket
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import pytest
import sqlalchemy as sa
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from bot.api.http import BODY_BYTES, listening
from bot.api.operations import OPERATIONS
from bot.people import tokens
from memory.graph import GraphError
from tests.support.process import DAYBOOK, daybook, start
from tests.support.team import seoul


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


class Api:
    def __init__(self, team, url, http):
        self.team, self.url, self.http, self.tokens = team, url, http, {}

    async def token(self, user):
        if user not in self.tokens:
            self.tokens[user] = re.search(r"daybook_\w{64}", (await self.team.say(user, "/daybook token")).text)[0]
        return self.tokens[user]

    async def post(self, user, name, body):
        headers = bearer(await self.token(user)) | {"Content-Type": "application/json"}
        content = json.dumps(body) if isinstance(body, dict) else body
        return await self.http.post(f"/v1/{name}", content=content, headers=headers)

    async def __call__(self, user, name, **body):
        response = await self.post(user, name, body)
        assert response.status_code == 200, response.text
        return response.json()

    @asynccontextmanager
    async def mcp(self, user, **options):
        async with (
            httpx2.AsyncClient(base_url=self.url, headers=bearer(await self.token(user)), trust_env=False) as http,
            Client(streamable_http_client(f"{self.url}/mcp", http_client=http), **options) as client,
        ):
            yield client


@pytest.fixture
async def api(team):
    async with listening(team.services, "127.0.0.1", 0) as port:
        url = f"http://127.0.0.1:{port}"
        async with httpx2.AsyncClient(base_url=url, trust_env=False, timeout=30) as http:
            yield Api(team, url, http)


async def test_the_official_client_calls_every_tool_and_what_it_adds_waits_for_review(api, team):
    called = set()
    async with api.mcp("U1") as client:

        async def call(name, /, **arguments):
            called.add(name)
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        promise = {"text": "Glaze the teapots", "kind": "commitment", "when": "by Friday", "key": "a"}
        added = await call("add_episode", **promise)
        assert added["status"] == "waiting"
        assert await call("add_episode", **promise) == added | {"status": "duplicate"}
        assert await call("search", query="teapots") == {"hits": [], "complete": True}
        assert (await call("facts", history=True))["total"] == 0
        assert "teapots" not in (await call("context"))["text"]

        assert "teapots" not in await team.mention("U1", "waiting")
        assert "Glaze the teapots" in await team.say("U1", "/daybook waiting")
        await team.click("U1", "accept")
        (fact,) = (await call("commitments", owner="me", status="planned"))["facts"]
        assert fact["target_date"] == "2026-03-06" and [fact] == await team.facts("U1")
        assert [hit["fact"] for hit in (await call("search", query="teapots"))["hits"]] == [fact]
        assert "teapots" in (await call("context", topic="teapots"))["text"]
        assert (
            "teapots" in (await call("plan"))["text"]
            and "teapots" in (await call("worklog", last="2026-03-06"))["text"]
        )
        await team.github(7, title="Trim logs", diff="--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+b\n")
        assert "Trim logs" in (await call("review", ref="acme/web#7"))["text"] and not team.hub.reviews

        assert "Glaze the teapots" in (await call("entity", name="Sam"))["text"]
        assert await call("forget", id=fact["id"]) == {"forgotten": True, "complete": True}
        assert team.holds("teapots") == []
        assert called == {tool.name for tool in (await client.list_tools()).tools}
        wrong = await client.call_tool("search", {"query": "teapots", "limit": "teapots"})
        assert wrong.is_error and "limit" in wrong.content[0].text and "teapots" not in wrong.content[0].text


async def test_each_token_sees_and_forgets_only_what_its_person_may(api, team):
    async def seen(user, **query):
        return [fact["excerpt"] for fact in (await api(user, "facts", **query))["facts"]]

    public, private = "I'll ship the export by Friday", "I'll draft the merger memo by Thursday"
    await team.mention("U1", public)
    await team.mention("U1", private, "C3", at="03-03 10:00")
    assert await seen("U2") == [private, public]
    assert await seen("U3") == await seen("U2", offset=1) == await seen("U2", true_at=seoul("03-02 12:00")) == [public]
    for user, sees in (("U2", True), ("U3", False)):
        async with api.mcp(user, mode="legacy") as client:
            assert ("merger" in (await client.call_tool("search", {"query": "merger memo"})).content[0].text) is sees

    (fact,) = (await api("U2", "facts", limit=1))["facts"]
    assert not (await api("U2", "forget", id=fact["id"]))["forgotten"]
    await team.play(channels=[{"id": "C3", "members": ["U1"]}])
    assert await seen("U2") == [public]

    await team.mention("U1", "I'll paint the shed by Friday", at="03-04 10:00")
    await team.play(at="03-05 10:00")
    await team.click("U1", "undo")
    assert await seen("U1", known_at=seoul("03-04 12:00"), history=True) == [private, public]


async def test_a_token_is_private_never_stored_and_ends_with_revocation_or_deactivation(api, team):
    assert "daybook_" not in await team.mention("U1", "token")
    (in_dm,) = (await team.say("U1", "token")).all
    assert in_dm.to == "ephemeral" and "daybook_" in in_dm.text
    for user in ("U1", "U3"):
        await api(user, "facts")
        assert team.holds(await api.token(user)) == []

    assert "revoked: 2" in await team.say("U1", "/daybook token revoke")
    await api("U3", "facts")
    await team.play(users=[{"id": "U3", "deactivated": True}])
    for headers in (bearer(api.tokens["U1"]), bearer(api.tokens["U3"]), bearer("daybook_wrong"), {}):
        for path in ("/v1/facts", "/mcp"):
            assert (await api.http.post(path, json={}, headers=headers)).status_code == 401


async def test_an_added_episode_is_masked_and_obeys_a_pause(api, team):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    added = await api("U1", "add_episode", text=f"The kiln's key is {secret}")
    assert added["masked"] and team.holds(secret) == []
    assert "kiln" in await team.open_home("U1", "waiting")
    assert (await api("U1", "forget", id=added["id"]))["forgotten"]
    await team.say("U1", "/daybook pause 2h")
    declined = await api("U1", "add_episode", text="Sold the kiln", said_at=seoul("03-01 10:00"))
    assert declined["status"] == "declined" and team.holds("kiln") == []


async def test_bad_input_is_refused_or_works_and_is_never_quoted(api, team, capsys, monkeypatch):
    for body, status in (
        ({"text": "walnut \ud800"}, 422),
        ({"text": " ", "walnut\ud800": 1}, 422),
        ({"text": "walnut", "said_at": "walnut"}, 422),
        ({"text": "walnut" * BODY_BYTES}, 413),
        (b'{"text": "walnut', 422),
        (b'{"text": "walnut \xff"}', 400),
    ):
        response = await api.post("U1", "add_episode", body)
        assert response.status_code == status and "walnut" not in response.text
    for at in ("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"):
        for kind in ("commitment", "state", "event"):
            await api("U1", "add_episode", text=f"walnut\0 {kind} {at}", kind=kind, said_at=at, when=at[:10])
        for claim in await (await team.view("U1")).claims(waits=True):
            await team.services.memory.review(claim, "accepted", "U1")
        for times in ({}, {"true_at": at}, {"true_at": at, "known_at": at}):
            assert (await api("U1", "search", query="walnut\0", **times))["complete"]
            for name in ("facts", "commitments", "context"):
                await api("U1", name, **times)
    assert (await api.http.get("/docs")).status_code == 404

    async def down(*_, **__):
        raise GraphError("down")

    monkeypatch.setattr("memory.recall.search.find", down)
    assert await api("U1", "search", query="walnut") == {"hits": [], "complete": False}
    assert "walnut" not in capsys.readouterr().err


@pytest.mark.slow
async def test_schemathesis_passes_on_the_spec(api, team):
    await team.mention("U1", "I'll ship the export by Friday")
    process = await asyncio.create_subprocess_exec(
        DAYBOOK.with_name("schemathesis"),
        *("run", f"{api.url}/openapi.json", "--header", f"Authorization: Bearer {await api.token('U1')}"),
        *("--checks", "all", "--phases", "fuzzing", "--max-examples", "15", "--generation-deterministic"),
        *("--suppress-health-check", "all"),
        stdout=asyncio.subprocess.PIPE,
    )
    out = (await process.communicate())[0].decode()
    assert process.returncode == 0 and f"Tested: {len(OPERATIONS)}" in out, out


@pytest.mark.slow
async def test_one_person_uses_stdio_with_no_slack():
    settings = {"DAYBOOK_HOME": str(Path.cwd() / "home"), "DAYBOOK_EMBEDDER": "off"}
    async with Client(StdioServerParameters(command=str(DAYBOOK), args=["mcp"], env=os.environ | settings)) as client:
        await client.call_tool("add_episode", {"text": "가마는 전기로 한다", "kind": "decision"})
        assert "가마는 전기로" in (await daybook("chat", typed="/daybook waiting\n1\n")).out
        found = await client.call_tool("search", {"query": "가마"})
        assert [hit["fact"]["kind"] for hit in found.structured_content["hits"]] == ["decision"]


@pytest.mark.slow
async def test_stdio_prints_only_its_protocol_and_stops_cleanly_on_a_signal():
    server = await start("mcp")
    server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
    answer = await server.stdout.readline()
    server.terminate()
    assert (await server.wait(), await server.stdout.read(), json.loads(answer)["id"]) == (0, b"", 1)


@pytest.mark.slow
async def test_http_runs_without_slack_and_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        token, refused = await asyncio.gather(
            daybook("token"), daybook("mcp", "--http", DAYBOOK_HTTP_PORT=port, DAYBOOK_HOME="other")
        )
    assert (refused.status, refused.err.count("\n")) == (1, 1) and "already in use" in refused.err
    server = await start("mcp", "--http", DAYBOOK_HTTP_PORT=port)
    try:
        assert b"listening" in await server.stderr.readline()
        async with httpx2.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=30) as http:
            response = await http.post("/v1/facts", json={}, headers=bearer(token.out.strip()))
        assert response.json() == {"facts": [], "total": 0}
    finally:
        server.terminate()
    assert await server.wait() == 0


async def test_a_token_lapses_after_ninety_days_unused(api):
    for at, status in (("03-02", 200), ("05-25", 200), ("08-15", 200), ("11-20", 401)):
        await api.team.play(at=f"{at} 12:00")
        assert (await api.post("U1", "facts", {})).status_code == status


async def test_a_token_from_before_uses_were_noted_counts_from_the_upgrade(open_team):
    team = await open_team()
    await team.services.people.set(
        "U1", tokens={hashlib.sha256(b"old").hexdigest(): seoul("01-01 10:00").replace("2026", "2024")}
    )
    await team.services.people.database.write(sa.text("DROP TABLE github"))
    await team.services.people.database.write(sa.text("UPDATE application_version SET version_num = '0002'"))
    await open_team.close()
    team = await open_team()
    await team.play(at="05-25 10:00")
    assert await tokens.holder(team.services.memory, team.services.people, "old") == "U1"


async def test_each_person_has_a_limit_for_the_minute(api):
    answers = [await api.post("U1", "facts", {}) for _ in range(121)]
    assert [answer.status_code for answer in answers] == [200] * 120 + [429] and answers[-1].headers["Retry-After"]
    assert (await api.http.post("/mcp", headers=bearer(await api.token("U1")))).status_code == 429
    await api("U3", "facts")
    await api.team.play(at="03-02 10:02")
    await api("U1", "facts")
