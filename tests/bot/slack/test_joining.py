"""The first five minutes: the offer to read a channel's history, the reading, and what it found."""

import asyncio
import re
from contextlib import asynccontextmanager
from datetime import timedelta
from types import SimpleNamespace

import pytest

from bot.app import open_bot
from bot.core.settings import Settings
from bot.sandbox.github import GitHubSandbox
from bot.sandbox.replay.stage import Stage, VirtualClock, aimed_at
from bot.slack.manifest import EVENTS, SCOPES
from memory.domain.episodes import Role
from tests.support.faulty import FaultySlack
from tests.support.scripted_claude import KEY
from tests.support.scripted_reader import claim
from tests.support.team import MONDAY, PEOPLE, Team, start

TALK = [
    ("U3", "I'll ship the quince export by Friday"),
    ("U2", "금요일까지 배너를 수정하겠습니다"),
    ("U1", "We decided to cache medlar thumbnails", claim("We decided to cache medlar thumbnails", kind="decision")),
    ("U3", "Who pays for the damson licence?", claim("Who pays for the damson licence?", kind="question")),
]
THREAD = TALK[0][1]


async def before_joining(team, *talk):
    await team.play(channels=[{"id": "C9", "name": "shop", "bot": False}])
    await team.talk(*talk, channel="C9")


async def invite(team, by="U1", **channel):
    return await team.step(channels=[{"id": "C9", "bot": True, "inviter": by, **channel}])


async def read(team, *talk, by="U1"):
    await before_joining(team, *talk)
    await invite(team, by)
    return await team.click(by, "confirm")


async def stored(team):
    view = await team.services.memory.everywhere()
    return sorted(episode.text for episode in await view.episodes(roles=[Role.STATEMENT], places=["channel:C9"]))


async def texts(team):
    return {fact["text"] for fact in await team.facts("U1", "C9")}


async def chatter(team, count, words="Note {}", thread=None):
    for number in range(count):
        await team.slack.say("U3", words.format(number), channel="C9", thread=thread)
    await team.play()


@asynccontextmanager
async def reading_begun(team):
    """The model holds the first stretch until the block ends."""
    team.claude.gate.clear()
    team.claude.called.clear()
    await team.play()
    await team.slack.click("U1", "confirm")
    await team.claude.called.wait()
    try:
        yield
    finally:
        team.claude.gate.set()


async def test_the_inviter_alone_gets_one_offer_and_nothing_is_stored_or_sent_before_the_yes(team):
    await before_joining(team, *TALK)
    await team.say("U1", "I'll test it by Thursday", "C9", thread=THREAD)
    await team.slack.put_channel("C9", bot=True, inviter="U1", twice=True)
    (offer,) = (await team.settle()).all
    assert (offer.to, offer.user, offer.channel, offer.buttons) == ("ephemeral", "U1", "C9", ("confirm", "cancel"))
    for words in ("last 14 days", "1,000 messages", "up to 5.", "Estimated cost: $0.0", "also turns listening on"):
        assert words in offer.text
    assert "/daybook history" in await team.click("U1", "cancel")
    assert team.claude.asked == [] and team.holds("quince") == []
    assert not (await team.services.channels.get("C9")).listen

    await team.play(channels=[{"id": "C9", "bot": False}])
    assert "최대 5개" in await invite(team, "U2")


async def test_with_no_inviter_nobody_is_written_to_and_a_shared_channel_is_not_read(team):
    await before_joining(team, *TALK)
    assert len(await invite(team, None)) == 0
    assert "confirm" in (await team.say("U1", "/daybook history", "C9")).buttons
    await team.play(channels=[{"id": "C9", "kind": "shared"}])
    assert "another organisation" in await team.click("U1", "confirm")
    await team.play(channels=[{"id": "C9", "bot": False}])
    (told,) = (await invite(team)).all
    assert (told.to, told.buttons) == ("ephemeral", ()) and "another organisation" in told.text
    assert await stored(team) == []


async def test_the_offer_comes_again_by_a_mention_and_in_ones_own_words_and_to_the_asker_alone(team):
    await before_joining(team, *TALK)
    await invite(team, None)
    team.claude.does("offer_history")
    for user, words, label in (
        ("U3", "can you learn what we said before you came?", "Shall I read"),
        ("U1", "history", "Shall I read"),
        ("U1", "지난 대화 읽어 줘", "찾아 드릴까요"),
    ):
        replies = (await team.mention(user, words, "C9")).all
        assert [(one.to, one.user) for one in replies if label in one.text] == [("ephemeral", user)]
    assert "메시지 4개를 읽었어요" in await team.click("U1", "confirm")
    assert "in a channel that I am in" in await team.say("U1", "/daybook history")


@pytest.mark.parametrize("model", [True, False])
async def test_a_yes_is_announced_and_shows_what_was_found_with_sources(open_team, model):
    team = await open_team(model=model)
    await before_joining(team, *TALK)
    await team.say("U1", "I'll test the kiln by Thursday", "C9", thread=THREAD, id="reply")
    assert ("costs nothing" in await invite(team)) is not model
    replies = await team.click("U1", "confirm")
    (notice,) = (one for one in replies.all if one.to != "ephemeral")
    assert notice is replies.all[0] and "Sam has asked me to read" in notice.text and "to listen" in notice.text
    assert {one.user for one in replies.all[1:]} == {"U1"} and "Promises (3)" in replies
    assert all(team.stage.messages[key].permalink in replies for key in (THREAD, "reply"))
    assert not model or ("Decisions (1)" in replies and "Open questions (1)" in replies)
    assert team.slack.reactions(team.stage.messages[THREAD]) == set()
    assert "had its yes" in await team.click("U1", "confirm")
    await team.say("U3", "The kiln is warm", "C9")
    assert len(await stored(team)) == 6
    assert len(await team.step(job="sweep", at="03-09 10:00")) == 0


async def test_a_yes_is_checked_at_the_press(team):
    await before_joining(team, *TALK)
    await invite(team, "U3", members=["U1", "U2", "U3"])
    await team.play(users=[{"id": "U3", "guest": True}])
    (refusal,) = (await team.click("U3", "confirm")).all
    assert "Only a full member" in refusal.text
    await team.say("U1", "/daybook listen on", "C9")
    assert "already listen" in await team.say("U1", "/daybook history", "C9")
    await team.say("U2", "/daybook listen off", "C9")
    again = await team.click("U1", "confirm")
    assert "out of date" in again and "also turns listening on" in again
    await team.play(at="03-04 10:00")
    assert "out of date" in await team.click("U1", "confirm")
    await team.play(channels=[{"id": "C9", "members": ["U2"]}])
    assert "in a channel that I am in" in await team.click("U1", "confirm")
    assert await stored(team) == [] and team.claude.asked == []


async def test_findings_are_kept_or_erased_one_by_one_or_all(team):
    await read(team, *TALK, ("U1", "The sloe server is noisy"))
    ids = {word: f["id"] for f in await team.facts("U1", "C9") for word in ("quince", "medlar") if word in f["text"]}
    assert "Discarded" in await team.click("U1", "discard", ids["medlar"])
    assert team.holds("medlar") == [] and "gone already" in await team.click("U1", "discard", ids["medlar"])
    assert "quince" in await team.click("U1", "keep", ids["quince"])
    assert "to keep or discard: 2" in await team.say("U1", "/daybook history", "C9")
    assert "findings" not in (await team.say("U3", "/daybook history", "C9")).buttons
    again = await team.click("U1", "findings")
    assert "damson" in again and "quince" not in again
    await team.say("U3", "I'll order the chairs", "C9")
    await team.click("U1", "discard", "all:")
    assert await texts(team) == {"ship the quince export", "order the chairs"}
    assert [team.holds(word) for word in ("damson", "배너", "sloe")] == [[]] * 3
    assert "nothing new" in await team.say("U1", "/daybook history", "C9")
    await team.play(at="03-10 10:00")
    assert "for a week" in await team.click("U1", "discard", ids["quince"])


async def test_discarding_a_decision_does_not_bring_back_the_one_that_it_replaced(team):
    old, new = "We decided on quince", "We decided on medlar instead"
    talk = ("U1", old, claim(old, kind="decision")), ("U1", new, claim(new, kind="decision", about=old))
    assert "Decisions (1)" in await read(team, *talk)
    (decision,) = await team.facts("U1", "C9")
    await team.click("U1", "discard", decision["id"])
    assert await texts(team) == set()


async def test_a_long_list_comes_in_pages_that_discarding_does_not_shift(team):
    work = [f"I'll deliver lot{number:02} " + "of a very long order " * 25 for number in range(20)]
    first = await read(team, *(("U3", words, claim(words.strip())) for words in work))
    await team.click("U1", "discard", (await team.facts("U1", "C9"))[0]["id"])
    second = await team.click("U1", "findings")
    assert re.findall(r"lot(\d\d)", first.text + second.text) == [f"{number:02}" for number in range(20)]
    assert "findings" not in second.buttons and "19 in all" in await team.click("U1", "keep", "all:")
    assert len(await texts(team)) == 19
    assert "findings" not in (await team.say("U1", "/daybook history", "C9")).buttons


async def test_old_mentions_are_neither_answered_nor_obeyed_and_nothing_is_doubled(team):
    orders = ["listen off", "remind me tomorrow 15:00 to call", "what is due this week?"]
    await before_joining(team, *(("U3", f"@daybook {words}") for words in [*orders, "I'll book the kiln by Friday"]))
    await invite(team, None)
    await team.mention("U1", "I'll order the chairs by Friday", "C9")
    assert "up to 1." in await team.say("U1", "/daybook history", "C9")
    replies = await team.click("U1", "confirm")
    assert len(replies) == 3 and "Promises (1)" in replies and "chairs" not in replies
    assert await texts(team) == {"book the kiln", "order the chairs"}
    assert (await team.services.people.get("U3")).paused == () and (await team.services.channels.get("C9")).listen
    assert len(await team.step(job="sweep", at="03-03 16:00")) == 0
    await team.click("U1", "discard", "all:")
    assert await texts(team) == {"order the chairs"}


async def test_every_choice_that_people_have_made_holds(team):
    await team.play(users=[{"id": f"U{number}", "tz": "Asia/Seoul"} for number in (4, 5, 6)])
    await before_joining(team, ("U1", "I'll prune the expired quince"))
    await team.play(at="03-09 10:00")
    await team.say("U3", "/daybook pause 1h")
    await team.talk(("U3", "I'll pick the paused medlar"), ("U4", "I'll sell the refused damson"), channel="C9")
    await team.talk(("U5", "I'll plant the forgotten sloe"), ("U6", "I'll water the reviewed fig"), channel="C9")
    await team.say("U1", "off the record: I'll leave for the orchard", "C9")
    await team.say("U3", "I'll book the kiln", "C9", at="03-09 12:00")
    await team.say("U4", "/daybook optout")
    await team.say("U5", "/daybook forget me")
    await team.click("U5", "forget")
    await team.say("U6", "/daybook review on")
    await team.say("U1", "/daybook retention workspace 5")
    offer = await invite(team)
    assert "last 5 days" in offer and "up to 2." in offer
    replies = await team.click("U1", "confirm")
    assert await texts(team) == {"book the kiln"} and "fig" not in replies
    for word in ("quince", "medlar", "damson", "sloe", "orchard"):
        assert team.holds(word) == [] and not any(word in asked.text for asked in team.claude.asked)
    assert "reviewed fig" in await team.open_home("U6", "waiting")


async def test_the_period_and_the_cap_hold_with_threads_counted(offline, monkeypatch):
    monkeypatch.setattr("bot.transfer.recent_history.HISTORY_MESSAGES", 7)  # Daybook's joining is one of them
    team, offline.slack.page_size = offline, 2
    await before_joining(team, ("U1", "Too old"))
    await team.say("U1", "Parent", "C9", id="parent", at="03-20 10:00")
    await chatter(team, 2, "Reply {}", team.stage.messages["parent"])
    assert "up to 3." in await invite(team)
    await chatter(team, 4)
    assert "up to 6." in await team.say("U1", "/daybook history", "C9")
    await team.click("U1", "confirm")
    assert await stored(team) == ["Note 0", "Note 1", "Note 2", "Note 3", "Parent", "Reply 0"]


async def test_the_estimate_follows_the_models_price_and_a_short_budget_is_told(open_team, tmp_path):
    costs = []
    for model in ("claude-sonnet-5-6", "claude-opus-5-6"):
        team = await open_team(
            daybook_home=tmp_path / model, daybook_extraction_model=model, daybook_daily_budget=0.001
        )
        await before_joining(team, *TALK)
        await chatter(team, 100)
        offer = await invite(team)
        costs.append(float(re.search(r"\$(\d+\.\d\d)", offer.text)[1]))
    assert 0.05 < costs[0] == pytest.approx(costs[1] / 2, abs=0.01) and "will not cover" in offer
    replies = await team.click("U1", "confirm")
    assert "budget ran out, so simple rules read 104" in replies and "quince" in replies and team.claude.asked == []


@pytest.mark.parametrize("ending", ["off", "off and on", "removed"])
async def test_the_reading_stops_when_listening_does(team, ending):
    await before_joining(team)
    await chatter(team, 100)
    await invite(team)
    async with reading_begun(team):
        if ending == "removed":
            await team.slack.put_channel("C9", bot=False)
        else:
            team.stage.clock.now += timedelta(seconds=1)
            await answered(team, "/daybook listen off")
        if ending == "off and on":
            await answered(team, "/daybook listen on")
    replies = await team.settle()
    assert len(team.claude.asked) == 1 and ("I have stopped" in replies) is (ending != "removed")
    await team.job("recent_history")
    assert len(team.claude.asked) == 1
    await invite(team, None)
    assert "up to 20." in await team.say("U1", "/daybook history", "C9")


async def answered(team, command):
    """While other work goes on."""
    await team.slack.command("U2", command, channel="C9")
    for owed in await team.services.outbox.pending():
        await team.daybook.jobs.start("respond", owed.id)


async def test_a_request_in_the_channel_does_not_wait_for_the_reading(team):
    await before_joining(team, *TALK)
    await invite(team)
    async with reading_begun(team):
        held, team.claude.gate = team.claude.gate, asyncio.Event()
        team.claude.gate.set()
        await team.slack.say("U3", "@daybook I'll order the chairs by Friday", channel="C9")
        await answered(team, "/daybook history")
        shown = "\n".join(one.text for one in team.slack.take())
        team.claude.gate = held
    assert "order the chairs" in shown and "읽고 있어요" in shown and "quince" not in shown
    assert "quince" in await team.settle()


async def test_the_reading_goes_on_after_a_failure_and_a_restart(claude, tmp_path):
    clock, home = VirtualClock(start()), tmp_path / "home"
    settings = Settings(daybook_home=home, daybook_embedder="off", anthropic_base_url=claude.url, anthropic_api_key=KEY)
    async with FaultySlack(clock, SCOPES, EVENTS) as slack, GitHubSandbox(clock) as hub:

        @asynccontextmanager
        async def running():
            async with open_bot(aimed_at(settings, slack, hub), clock, scripted=True, queued=False) as daybook:
                await slack.connected()
                yield Team(Stage(clock, slack, hub, daybook, started=True), claude, home)

        async with running() as team:
            await team.play(users=PEOPLE, at=MONDAY)
            await before_joining(team, *TALK)
            await team.say("U1", "I'll test the kiln by Thursday", "C9", thread=THREAD)
            slack.fail("conversations.history", times=3)
            assert "did not give me" in await invite(team)
            await team.say("U1", "/daybook history", "C9")
            slack.fail("conversations.replies", times=3)
            assert "Promises" not in await team.click("U1", "confirm")
        async with running() as team:
            (found,) = (await team.job("recent_history")).all
            assert "Promises (3)" in found.text and len(await team.job("recent_history")) == 0
            assert len(await stored(team)) == 5 and len(claude.asked) == 1


async def test_many_threads_are_fetched_within_slacks_rate_limit(offline, monkeypatch):
    team = offline

    async def sleep(seconds):
        team.stage.clock.now += timedelta(seconds=seconds)

    monkeypatch.setattr("bot.slack.history.asyncio", SimpleNamespace(sleep=sleep))
    await before_joining(team)
    for number in range(70):
        await chatter(team, 1, f"Reply {number}", await team.slack.say("U1", f"Topic {number}", channel="C9"))
    team.slack.rate_limits = True
    await invite(team)
    assert "Messages: 140" in await team.click("U1", "confirm")
    assert [method for method, _ in team.slack.calls].count("conversations.replies") == 70
