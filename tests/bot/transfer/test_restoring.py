"""A restore onto a new machine undoes nothing that people have since asked for."""

import re
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from bot.app import open_bot
from bot.cli.commands.backups import backup, restore
from bot.core.errors import ExpectedError
from bot.core.settings import Settings
from bot.people import tokens
from bot.sandbox.github import GitHubSandbox
from bot.sandbox.replay.stage import Stage, VirtualClock, aimed_at
from bot.slack.manifest import EVENTS, SCOPES
from tests.bot.jobs.test_rounds import begin, digest, drafts, in_channel
from tests.bot.slack.test_downtime import stored
from tests.support.faulty import FaultySlack
from tests.support.team import CHANNELS, MONDAY, PEOPLE, Team, start

FILE = Path("saved.zip")


def at(home):
    return Settings(daybook_home=Path(home).absolute(), daybook_embedder="off")


@pytest.fixture
async def serve():
    """Starts Daybook on a data folder, in place of the one that runs. Slack stays."""
    clock = VirtualClock(start())
    async with FaultySlack(clock, SCOPES, EVENTS) as slack, GitHubSandbox(clock) as hub, AsyncExitStack() as running:

        async def serve_(home):
            await running.aclose()
            daybook = await running.enter_async_context(open_bot(aimed_at(at(home), slack, hub), clock, queued=False))
            await slack.connected()
            return Team(Stage(clock, slack, hub, daybook, started=True), None, Path(home))

        serve_.stop = running.aclose
        yield serve_


@pytest.fixture
async def old(serve):
    team = await serve("old")
    await team.play(users=PEOPLE, at=MONDAY)
    await team.play(channels=CHANNELS)
    await team.job("beat")
    return team


async def test_erasures_opt_outs_and_revoked_tokens_hold_before_anyone_is_answered(old, serve, capsys):
    await old.say("U3", "I'll order damsons by Friday", "C2")
    await old.say("U1", "I'll buy quinces by Friday. I'll sweep the shed by Friday.", "C2")
    await old.say("U2", "창고에 살구가 있어요", "C2")
    token = re.search(r"daybook_\w{64}", (await old.say("U1", "/daybook token")).text)[0]
    await backup(at("old"), FILE)
    await old.say("U3", "The key is medlar", "C2", at="03-03 10:00")
    await old.say("U2", "금요일까지 모과를 주문하겠습니다", "C2")
    for user, words in (("U3", "me"), ("U1", "quinces"), ("U2", "모과")):
        await old.say(user, f"/daybook forget {words}")
        await old.click(user, "forget")
    await old.say("U2", "기록 거부")
    await old.say("U1", "/daybook optout")
    await old.say("U1", "The word is sloe", "C2")
    await old.say("U1", "/daybook optin")
    await old.say("U3", "The door is new", "C2")
    await restore(at("new"), FILE, False)
    assert "cannot know" in capsys.readouterr().out
    await old.play(at="03-09 10:00")

    new = await serve("new")
    assert await stored(new) == {"I'll sweep the shed by Friday.", "창고에 살구가 있어요", "The door is new"}
    assert [(await new.services.people.get(user)).opted_out for user in ("U1", "U2")] == [False, True]
    assert await tokens.holder(new.services.memory, new.services.people, token) is None
    await new.job("beat")
    assert [new.holds(word) for word in ("damsons", "quinces", "medlar", "모과", "sloe")] == [[]] * 5


async def test_a_channel_that_stopped_listening_is_not_listened_to_again(old, serve):
    await old.say("U1", "/today")
    await backup(at("old"), FILE)
    await old.say("U1", "/daybook listen off", "C2")
    await old.say("U1", "/daybook unbind acme/web", "C1")
    await old.say("U3", "The key is medlar", "C2")
    await restore(at("new"), FILE, False)
    new = await serve("new")
    assert await stored(new) == set() and (await new.services.channels.get("C1")).repositories == ()


async def test_a_restore_over_the_same_journal_repeats_no_erasure_and_keeps_its_tokens(old, serve):
    await old.say("U1", "The key is medlar", "C2")
    await old.say("U1", "/daybook forget me")
    await old.click("U1", "forget")
    await old.say("U1", "The door is new", "C2")
    await backup(at("old"), FILE)
    token = await tokens.issue(old.services.memory, old.services.people, "U1")
    await serve.stop()
    await restore(at("old"), FILE, True)
    again = await serve("old")
    assert (
        await stored(again) == {"The door is new"}
        and await tokens.holder(again.services.memory, again.services.people, token) == "U1"
    )


async def test_it_does_not_serve_until_slack_has_given_the_receipts(old, serve):
    await old.say("U1", "The key is medlar", "C2")
    await backup(at("old"), FILE)
    await old.say("U1", "/daybook forget me")
    await old.click("U1", "forget")
    await restore(at("new"), FILE, False)
    old.slack.fail("conversations.history", times=3)
    with pytest.raises(ExpectedError, match="before it answers"):
        await serve("new")
    assert await stored(await serve("new")) == set()


async def test_the_receipt_for_a_long_thread_is_whole_and_explains_itself(old, serve):
    await old.say("U1", "line", "C2", id="top")
    for number in range(24):
        await old.say("U3", f"line {number}", "C2", thread="top")
    await backup(at("old"), FILE)
    replies = await old.mention("U1", "forget this thread", "C2", thread="top", id="asked")
    assert replies.buttons == ["receipt"] * 2 and "none of your words" in await old.click("U1", "receipt")
    await old.step(delete="asked")
    await restore(at("new"), FILE, False)
    assert await stored(await serve("new")) == set()


async def test_a_round_goes_on_with_its_drafts_its_answers_and_its_digest(old, serve):
    await begin(old)
    await old.say("U1", "Blockers: no staging certificate")
    await old.click("U3", "edit", form={"done": "Pruned the quince"})
    first = await digest(old)
    await backup(at("old"), FILE)
    await serve.stop()
    await restore(at("new"), FILE, False)
    new = await serve("new")
    await new.settle()
    assert not await new.step(job="sweep", at="03-03 11:00"), "nobody is asked twice"
    (late,) = in_channel(await new.click("U1", "post"))
    assert late.message == first.message
    assert all(words in late.text for words in ("quince", "staging certificate", "order export"))
    await new.say("U1", "/daybook forget me")
    await new.click("U1", "forget")
    assert not new.holds("staging certificate") and "U3" in await drafts(new, "03-04 09:30")
