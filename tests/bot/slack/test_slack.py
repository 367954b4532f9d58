"""What arrives from Slack is stored once and answered once, whole."""

import asyncio
import re

import pytest

from bot.slack.manifest import SCOPES
from memory.domain.audience import Viewer
from memory.domain.episodes import Role


async def stored(team, *roles):
    places = await team.services.memory.journal.places()
    return await team.services.memory.view(Viewer(frozenset(places))).episodes(roles=roles)


async def test_a_mention_that_arrives_as_two_event_types_and_again_is_stored_and_answered_once(team):
    replies = await team.mention("U1", "what's new?", twice=True)
    command = await team.say("U1", "/today", "C1", twice=True)
    assert [reply.to for reply in replies.all + command.all] == ["channel", "ephemeral"]
    assert [episode.text for episode in await stored(team, Role.REQUEST)] == ["what's new?", "/today"]
    assert [run.skill for run in await stored(team, Role.RUN)] == ["answer", "today"]


async def test_only_a_listening_channel_keeps_what_does_not_mention_the_bot(team):
    assert len(await team.say("U1", "The kiln is booked", "C1")) == 0
    assert len(await team.say("U1", "The lathe is booked", "C2", id="heard")) == 0
    assert await team.hits("U3", "kiln lathe booked") == ["heard"]


async def test_a_message_that_cannot_be_journaled_gets_no_ack_and_is_kept_on_its_retry(team, monkeypatch):
    def full(*_):
        raise OSError("disk full")

    team.slack.ack_timeout = 0.3
    with monkeypatch.context() as broken, pytest.raises(TimeoutError):
        broken.setattr(team.services.memory.journal, "record_in", full)
        await team.slack.say("U1", "I'll rotate the keys by Friday")
    team.slack.ack_timeout = 10
    await team.slack.redeliver()
    assert len(await team.settle()) == 1
    assert (await team.promise())["text"] == "rotate the keys"


async def test_the_asker_sees_that_work_has_begun_before_the_model_answers(team):
    team.claude.gate.clear()
    message = await team.slack.say("U1", "@daybook what is new?", channel="C1")
    await asyncio.wait_for(team.claude.called.wait(), 30)
    assert team.slack.reactions(message) == {"eyes"}
    team.claude.gate.set()
    assert len(await team.settle()) == 1
    assert team.slack.reactions(message) == set()


async def test_a_link_preview_is_neither_an_edit_nor_a_question(team):
    reply = (await team.say("U1", "where is https://example.com/runbook?", id="asked")).all[0]
    before = len(team.claude.asked), len(await stored(team, *Role))
    await team.slack.unfurl(reply.message)
    await team.slack.unfurl(team.stage.messages["asked"])
    assert len(await team.settle()) == 0
    assert (len(team.claude.asked), len(await stored(team, *Role))) == before


async def test_a_post_that_got_through_but_failed_is_not_posted_again(team):
    for channel in ("C1", None):
        team.slack.fail("chat.postMessage", after_effect=True)
        assert len(await team.say("U1", "@daybook what is new?", channel)) == 1


async def test_a_reply_that_slack_refused_is_posted_later(team):
    team.slack.fail("chat.postMessage", times=3)
    assert len(await team.mention("U1", "what is new?")) == 0
    await team.play(at="03-02 10:01")
    assert len(await team.job("watch")) == 1
    assert len(await team.job("watch")) == 0


@pytest.mark.parametrize(("count", "to"), [(45, "ephemeral"), (150, "dm")])
async def test_a_long_reply_arrives_whole(team, count, to):
    for number in range(1, count + 1):
        team.hub.put(
            "acme/web", number, title=f"Part{number}x " + "<&> " * 20 + "y" * 160, author="sam", state="merged"
        )
    await team.step(job="github")
    replies = await team.say("U1", "/worklog today", "C1")
    parts = [reply for reply in replies.all if "Part" in reply.text]
    assert len(parts) > 1
    assert {reply.to for reply in parts} == {to}
    assert sorted(map(int, re.findall(r"Part(\d+)x", replies.text))) == list(range(1, count + 1))


async def test_a_failure_becomes_a_short_reply_whose_reference_is_in_the_log(team, monkeypatch, capsys):
    async def broken(*_):
        raise KeyError("the quince is private")

    monkeypatch.setattr(team.services.access, "audience", broken)
    reply = await team.say("U2", "오늘 할 일")
    reference = re.search(r"로그에서 ([0-9a-f]{8})", reply.text)[1]
    log = capsys.readouterr().err
    assert reference in log
    assert "quince" not in log + reply.text


async def test_peoples_text_pings_nobody_and_formats_nothing(team):
    await team.mention("U1", "the deploy rule is <!channel> `*never*` <@U9> on Fridays & ```rm```")
    reply = await team.mention("U3", "what is the deploy rule?")
    assert "&lt;!channel&gt; *never* &lt;@U9&gt; on Fridays &amp; ```rm```" in reply
    posts = [arguments for method, arguments in team.slack.calls if method == "chat.postMessage"]
    marked_up = re.findall(r"'type': 'mrkdwn', 'text': '([^']*)'", str(posts))
    assert len(marked_up) == str(posts).count("mrkdwn")
    assert all(re.fullmatch(r"<https://[^|]+\|Mon, Mar 2>", text) for text in marked_up)


async def test_bold_works_where_korean_touches_the_marker(team):
    await team.say("U2", "점검은 목요일까지입니다")
    team.claude.says("점검은 **목요일**까지입니다", "점검")
    reply = await team.say("U2", "점검 언제까지야?")
    assert "*" not in reply.text
    assert "{'type': 'text', 'text': '목요일', 'style': {'bold': True}}" in str(team.slack.calls[-2:])


async def test_the_bot_reconnects_when_its_socket_drops(team):
    await team.slack.drop_socket()
    await team.slack.connected()
    assert len(await team.mention("U1", "what is new?")) == 1


async def test_every_scope_in_the_manifest_is_used(team):
    await team.play(channels=[{"id": "G1", "kind": "group", "members": ["U1", "U2"]}])
    for channel in ("C1", "C3", "G1"):
        await team.mention("U1", "what is new?", channel)
    await team.say("U1", "I'll fix the build by Friday", id="m1", file={"name": "plan.md", "text": "The plan"})
    await team.play(user="U1", react="eyes", to="m1")
    await team.say("U1", "/today")
    await team.click("U1", "move", form={"date": "Monday"})
    await team.say("U1", "/daybook export")
    await team.job("beat")
    await team.play(at="03-20 10:00")
    await team.job("beat")
    assert team.slack.scopes_used == SCOPES
