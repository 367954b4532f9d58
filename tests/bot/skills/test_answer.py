"""A question gets an answer with its sources, or "I don't know"."""

import asyncio

from prompts import tokens
from tests.support.scripted_claude import tool_use
from tests.support.scripted_reader import NOTHING, claim


async def test_without_a_model_the_answer_is_the_evidence_with_its_link(offline):
    await offline.mention("U1", "we decided to use Valkey for the session store.", id="said")
    reply = await offline.mention("U3", "what did we decide about the session store?")
    assert "Valkey" in reply and offline.stage.messages["said"].permalink in reply
    assert "I don’t know" in await offline.mention("U3", "where is the team lunch?")
    assert "모르겠어요" in await offline.mention("U2", "회식 장소가 어디야?")


async def test_the_lack_of_a_model_is_mentioned_once(offline):
    assert "No model is set up" in await offline.say("U1", "what is new?")
    assert "No model is set up" not in await offline.say("U1", "what is old?")


async def test_a_follow_up_takes_its_topic_from_the_thread(offline):
    await offline.mention("U1", "I'll ship the order export by Friday.")
    await offline.mention("U1", "I'll rotate the signing keys by Thursday.")
    await offline.mention("U3", "who has the order export?", id="asked")
    reply = await offline.mention("U3", "and when is it due?", thread="asked")
    assert "Fri, Mar 6" in reply and "signing keys" not in reply
    assert reply.all[0].thread == offline.stage.messages["asked"].ts


async def test_the_model_gets_the_thread_and_a_recall_and_code_adds_the_links(team):
    await team.say("U1", "The staging port is 6432", "C2", id="port")
    await team.say("U2", "Staging is acting up again", "C1", id="root")
    team.claude.says("Staging listens on 6432.", "6432")
    reply = await team.mention("U3", "which port does staging use?", thread="root")
    assert reply.text.startswith(f"Staging listens on 6432. <{team.stage.messages['port'].permalink}|[1]>\n")
    assert "acting up" in str(team.claude.asked[-1].data["thread"])
    assert await team.hits("U3", "acting") == []
    await team.mention("U3", "and production?", thread="root")
    follow_up = team.claude.asked[-1].data
    assert follow_up["conversation"][0] == {"by": "Dana", "text": "which port does staging use?"}
    assert "6432" in str(follow_up["evidence"])


async def test_the_prompt_stays_within_its_budget(team):
    for number in range(12):
        await team.say("U1", f"배포 절차 {number}: " + "서버를 하나씩 내리고 올린다 " * 150, "C2")
    await team.mention("U3", "배포 절차가 뭐야?")
    evidence = team.claude.asked[-1].data["evidence"]
    assert 0 < len(evidence) < 12
    assert tokens(str(evidence)) < 6300


async def test_tools_read_through_the_audience_of_the_reply(team):
    team.claude.reads(claim("I'll book the Otter interview"))
    await team.say("U1", "I'll book the Otter interview")
    team.claude.reads(claim("I'll book the offsite"))
    await team.mention("U1", "I'll book the offsite")
    calls = [
        tool_use("commitments", viewer="U1"),
        tool_use("commitments", owner="U1"),
        tool_use("search", query="book"),
        tool_use("timeline", since="2026-03-01"),
    ]
    team.claude.will("Prose", *calls)
    await team.mention("U1", "what is on my list?")
    last = team.claude.asked[-1]
    assert last.text.count("tool_result") == 4 and "error" in last.results[0]
    assert "offsite" in last.text and "Otter" not in last.text


async def test_a_request_sees_the_askers_message_that_is_still_being_read(team, monkeypatch):
    team.daybook.backlog.patient = False
    monkeypatch.setattr("bot.intake.backlog.REQUEST_WAITS_SECONDS", 0.05)
    team.claude.gate.clear()
    await team.slack.say("U1", "I'll repaint the kiln by Friday", channel="C2")
    await team.slack.command("U1", "/today")
    while not (replies := team.slack.take()):
        await asyncio.sleep(0.01)
    assert "repaint the kiln" in replies[-1].text
    team.claude.gate.set()


async def test_with_claude_down_the_reply_says_so_and_shows_the_evidence(team):
    await team.say("U1", "The staging port is 6432", "C2")
    team.claude.down = True
    reply = await team.mention("U3", "which port does staging use?")
    assert "6432" in reply and "no usable answer from the model" in reply


async def test_the_model_can_tell_that_a_fragment_is_a_question(team):
    await team.say("U1", "The staging port is 6432", "C2")
    team.claude.will("Reading", NOTHING | {"asks": ["m1"]})
    team.claude.says("The staging port is 6432.", "6432")
    assert "6432" in await team.say("U3", "staging port", id="fragment")
    assert "fragment" not in await team.hits("U3", "staging port")


async def test_a_long_threads_opening_is_read_and_what_is_left_out_is_counted(team, monkeypatch):
    await team.say("U1", "The cause is the quince certificate", "C1", id="top")
    for number in range(220):
        await team.slack.say("U3", f"host{number} is fine", channel="C1", thread=team.stage.messages["top"])
    team.claude.says("It is the quince certificate", "quince")
    assert "did not read" not in await team.mention("U2", "what is the cause?", thread="top")
    assert len(team.claude.asked[-1].data["thread"]) == 221
    monkeypatch.setattr("bot.assistant.briefing.THREAD_TOKENS", 0)
    team.claude.says("It is the quince certificate", "quince")
    reply = await team.mention("U1", "what is the cause?", thread="top")
    read = team.claude.asked[-1].data["thread"]
    assert "quince" in read[0]["text"] and f"did not read: {221 - len(read)}." in reply
    team.claude.down = True
    summary = await team.mention("U1", "summarise this thread", thread="top")
    assert "quince" in summary and "206" in summary
