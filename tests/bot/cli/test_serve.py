"""`daybook serve` and `daybook doctor` as processes, against the loopback services."""

import asyncio
import json
from pathlib import Path

import pytest

from bot.app import wall_clock
from bot.sandbox.github import GitHubSandbox
from bot.sandbox.slack import SlackSandbox
from bot.slack.manifest import EVENTS, SCOPES
from tests.support.process import daybook, services, start
from tests.support.scripted_reader import claim

DIFF = "--- /dev/null\n+++ b/limit.py\n@@ -0,0 +1 @@\n+LIMIT = -1\n"


@pytest.fixture
async def outside(claude):
    async with SlackSandbox(wall_clock, SCOPES, EVENTS) as slack, GitHubSandbox(wall_clock) as hub:
        await slack.put_user("U1", name="Sam", admin=True)
        await slack.put_channel("C1", name="web")
        yield slack, hub, services(slack, hub, claude)


@pytest.fixture
async def serve(outside):
    running = []

    async def serve_():
        running.append(await start("serve", **outside[2]))
        while json.loads(await running[-1].stderr.readline())["event"] != "ready":
            pass
        return running[-1]

    yield serve_
    for process in running:
        if process.returncode is None:
            process.terminate()
            await process.wait()


async def shown(slack, words):
    seen = ""
    async with asyncio.timeout(60):
        while words not in seen:
            await asyncio.sleep(0.05)
            seen += "".join(reply.text for reply in slack.take())
    return seen


@pytest.mark.slow
async def test_all_four_skills_work_over_the_socket_and_memory_survives_a_restart_and_a_kill(outside, serve, claude):
    slack, hub, settings = outside
    hub.put("acme/web", 7, title="Add a limiter", author="sam", diff=DIFF)
    hub.put("acme/web", 8, title="Cache thumbnails", author="sam", state="merged")
    server = await serve()
    await slack.command("U1", "/daybook link @Sam sam", channel="C1")
    await shown(slack, "is linked")
    claude.reads(claim("I'll book the kiln", text="book the kiln"))
    await slack.say("U1", "@daybook I'll book the kiln", channel="C1")
    await shown(slack, "Noted")

    second = await daybook("serve", **settings)
    assert (second.status, second.err.count("\n")) == (1, 1) and "Another Daybook" in second.err
    beside = await daybook("chat", "--user", "U1", typed="/worklog last 7 days\n", **settings)
    assert "Cache thumbnails" in beside.out
    server.terminate()
    assert await server.wait() == 0
    assert not Path("home/graph/socket").exists()

    server = await serve()
    await slack.command("U1", "/today")
    assert "book the kiln" in await shown(slack, "Add a limiter")
    await slack.command("U1", "/worklog last 7 days")
    await shown(slack, "Cache thumbnails")
    claude.will("Review", {"summary": "It adds a limit.", "findings": []})
    await slack.say("U1", "@daybook review https://github.com/acme/web/pull/7", channel="C1")
    await shown(slack, "It adds a limit.")
    assert "LIMIT = -1" in claude.prompts("Review")[0].text

    claude.gate.clear()
    claude.called.clear()
    await slack.say("U1", "@daybook who books the kiln?", channel="C1")
    await claude.called.wait()
    server.kill()
    await server.wait()
    claude.gate.set()
    await asyncio.sleep(0.1)
    claude.says("Sam books the kiln.", "kiln")
    await serve()
    await slack.say("U1", "@daybook help", channel="C1")
    assert (await shown(slack, "Sam books the kiln.")).count("Sam books the kiln.") == 1


@pytest.mark.slow
async def test_a_missing_or_wrong_token_or_setting_gives_one_line(outside):
    cases = [
        ({"SLACK_BOT_TOKEN": ""}, 2, "SLACK_BOT_TOKEN is not set"),
        ({"SLACK_APP_TOKEN": "xapp-wrong"}, 1, "Slack refused SLACK_APP_TOKEN (invalid_auth)"),
        ({"DAYBOOK_EMBEDDER": "lokal"}, 2, "DAYBOOK_EMBEDDER"),
    ]
    for change, status, words in cases:
        ended = await daybook("serve", **outside[2] | change)
        assert (ended.status, ended.err.count("\n")) == (status, 1) and words in ended.err


@pytest.mark.slow
async def test_the_doctor_passes_a_good_set_up_and_says_how_to_fix_a_bad_one(outside, claude):
    Path(".env").write_text("\ufeff" + "".join(f"{name}={value}\r\n" for name, value in outside[2].items()))
    good = await daybook("doctor")
    assert (good.status, good.out.count("ok  ")) == (0, 5)
    async with SlackSandbox(wall_clock, SCOPES - {"users:read"}, EVENTS) as slack:
        wrong = {"GITHUB_TOKEN": "wrong", "DAYBOOK_MODEL": "claude-2"}
        bad = await daybook("doctor", **services(slack, outside[1], claude) | wrong)
    assert bad.status == 1
    assert all(fix in bad.out for fix in ("lacks users:read", "Check DAYBOOK_MODEL", "put it in GITHUB_TOKEN"))
