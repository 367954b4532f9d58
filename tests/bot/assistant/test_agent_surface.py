"""Slack's agent surface: a status, streamed paragraphs, task cards, Stop and thumbs."""

import asyncio

from bot.skills.home.status import read_status
from bot.slack.manifest import AGENT_SCOPE, SCOPES
from tests.support.scripted_claude import tool_use


def streamed(team):
    return [chunk for method, args in team.slack.calls if "Stream" in method for chunk in args.get("chunks", ())]


async def test_a_reply_streams_with_its_steps_and_ends_as_one_ordinary_message(team):
    sessions = team.slack.enable_agents()
    await team.say("U1", "The staging port is 6432", "C2")
    team.claude.will(
        "Prose", tool_use("search", query="port"), lambda a: f"It is 6432 [{a.id_of('6432')}].\n\nThat is all."
    )
    (reply,) = (await team.say("U3", "which port?", id="asked")).all
    assert [chunk.get("status") or chunk["text"][:12] for chunk in streamed(team)] == [
        "in_progress",
        "complete",
        "It is 6432 [",
    ]
    assert reply.thread == team.stage.messages["asked"].ts and "That is all.\n1 Sam in #standup" in reply.text
    statuses = [args["status"] for method, args in team.slack.calls if method == "agents.sessions.setStatus"]
    assert statuses == ["processing", "active"] and len(sessions) == 1
    assert "context_actions" in str([args for method, args in team.slack.calls if method == "chat.update"])
    await team.click("U3", "unhelpful")
    assert (await read_status(team.services)).feedback == {"helpful": 0, "unhelpful": 1}
    assert "0 helpful, 1 not" in await team.open_home("U1", "operations")


async def test_no_paragraph_is_streamed_before_its_marks_links_and_mentions_have_passed(team):
    team.slack.enable_agents()
    for bad in ("Made up [E9].", "See https://leak.example/x", "See leak.example/x", "Hey @channel"):
        team.slack.calls.clear()
        team.claude.will(
            "Prose", *[f"Fine, <!here> [a](https://leak.example).\n\n{bad}\n\nMore.\n\nEnd."] * (1 + ("E9" in bad))
        )
        assert "End." in await team.mention("U3", "what is new?")
        assert [chunk["text"] for chunk in streamed(team)] == ["Fine, \\<!here\\> a.\n\n"]


async def test_stop_ends_the_askers_own_request_and_reports_what_was_done_by_then(team, monkeypatch):
    monkeypatch.setattr("bot.assistant.agent.STOP_SECONDS", 0.01)
    sessions = team.slack.enable_agents()
    team.claude.hangs_on = lambda asked: bool(asked.results)
    team.claude.will("Prose", tool_use("remind", text="stretch", when={"unit": "hour", "count": 1}))
    asked = await team.slack.say("U1", "@daybook can you remind me?", channel="C1")
    while not any(one.results for one in team.claude.asked):
        await asyncio.sleep(0.01)
    await team.slack.stop("U1", asked)
    (reply,) = (await team.settle()).all
    assert reply.text.startswith("Stopped.\nReminder set: stretch") and set(sessions.values()) == {"active"}


async def test_a_failed_stream_or_a_failed_last_update_still_gives_one_whole_reply(team):
    team.slack.enable_agents()
    for method in ("chat.startStream", "chat.update"):
        team.slack.fail(method)
        team.claude.will("Prose", "One.\n\nTwo.")
        assert [reply.text for reply in (await team.mention("U3", "what is new?")).all] == ["One.\nTwo."]


async def test_without_the_plan_or_the_scope_replies_are_ordinary(open_team, monkeypatch, tmp_path):
    for scopes, tries in ((SCOPES, 1), (SCOPES - {AGENT_SCOPE}, 0)):
        monkeypatch.setattr("bot.sandbox.replay.stage.SCOPES", scopes)
        team = await open_team(daybook_home=tmp_path / str(tries))
        for _ in range(2):
            team.claude.will("Prose", "One.\n\nTwo.")
            assert [(one.text, one.thread) for one in (await team.say("U3", "what is new?")).all] == [
                ("One.\nTwo.", None)
            ]
        assert sum("agents" in method or "Stream" in method for method, _ in team.slack.calls) == tries
        await open_team.close()
