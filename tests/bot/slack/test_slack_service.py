"""Where the real Slack is slower, stricter or stranger than one would think."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from bot.slack.markup import tidy, unmarked


def calls(team, method):
    return sum(name == method for name, _ in team.slack.calls)


async def test_a_form_opens_before_anything_slow_is_done(team, monkeypatch):
    await team.say("U1", "I'll fix the build by Friday")
    await team.say("U1", "/today")
    audience = team.services.access.audience

    async def slow(to):
        team.stage.clock.now += timedelta(seconds=4)
        return await audience(to)

    monkeypatch.setattr(team.services.access, "audience", slow)
    await team.click("U1", "move", form={"date": "next Monday"})
    assert (await team.promise())["target_date"] == "2026-03-09"


async def test_a_trigger_that_has_expired_is_reported(team):
    await team.say("U1", "I'll fix the build by Friday")
    await team.say("U1", "/today")
    team.slack.fail("views.open", error="expired_trigger_id")
    assert "press the button again" in await team.click("U1", "move")


async def test_a_change_to_one_person_costs_no_list_and_counts_at_once(team):
    await team.say("U1", "The kiln is booked", "C2", id="kiln")
    await team.play(channels=[{"id": "C2", "members": ["U1", "U2"]}])
    assert await team.hits("U3", "kiln") == ["kiln"]
    await team.job("beat")
    lists = calls(team, "users.list")
    for change in ({}, {"name": "Dee"}, {}, {"guest": True}):
        await team.slack.put_user("U3", **change)
        await team.job("beat")
        await team.mention("U1", "is the kiln booked?", "C2")
    assert calls(team, "users.list") == lists and await team.hits("U3", "kiln") == []


@pytest.mark.parametrize("known", [True, False])
async def test_no_ack_waits_for_slack(team, monkeypatch, known):
    methods, answering = team.slack._api._methods, asyncio.Event()
    for name in ("users.info", "users.list", "users.conversations"):

        async def held(arguments, real=methods[name][1]):
            await answering.wait()
            return await real(arguments)

        monkeypatch.setitem(methods, name, (None, held))
    team.services.directory.changed()
    if not known:
        team.services.directory.last_seen.clear()
    await team.slack.command("U1", "/today")
    await team.slack.say("U3", "@daybook I'll ask @Sam by Friday", channel="C1")
    answering.set()
    replies = await team.settle()
    assert sorted(reply.to for reply in replies.all) == ["channel", "ephemeral"] and "ask @Sam" in replies


@pytest.mark.parametrize(("teams", "found"), [(("T2", "T1"), ["kiln"]), (("T2",), [])])
async def test_on_grid_a_member_of_several_workspaces_is_no_outsider(team, teams, found):
    await team.slack.put_user("U3", teams=teams)
    await team.say("U1", "The kiln is booked", "C2", id="kiln")
    assert await team.hits("U1", "kiln", "C1") == found


async def test_a_persons_post_through_an_app_is_theirs_and_a_bots_is_not(team):
    await team.slack.put_user("B9", name="Robo", bot=True)
    for user in ("U3", "B9"):
        await team.slack.say(user, "I'll fix the build by Friday", channel="C2", through_app=True)
    assert (await team.promise())["owner"] == "U3"


async def test_memory_and_settings_follow_a_channel_to_its_new_id(team):
    await team.play(channels=[{"id": "C3", "listen": True}])
    await team.say("U1", "I'll call the Otter bank by Friday", "C3", id="kept")
    await team.say("U2", "The word is quince", "C3", id="gone")
    await team.facts()
    for old, new in (("C3", "C8"), ("C8", "C9")):
        await team.play()
        await team.slack.change_id(old, new)
    await team.say("U1", "I finished the call to the Otter bank", "C9")
    await team.slack.delete(replace(team.stage.messages["gone"], channel="C9"))
    fact = await team.promise("U2", "C9")
    assert fact["status"] == "reported" and "/C9/" in fact["sources"][0]
    assert await team.hits("U1", "Otter", "C9") and await team.facts("U3") == [] and team.holds("quince") == []


async def test_a_channel_with_no_label_gets_its_name_only_if_it_is_public(team):
    await team.mention("U1", "what is new?")
    post = await team.slack.say("U1", "The kiln moves", channel="C2")
    event = team.slack._workspace.rewrite(team.slack._find(post), "The kiln moves to <#C1> and <#C3|>")
    await team.slack._deliver(team.slack._socket.event(event, team.slack._find(post).channel))
    assert "moves to #web and #C3" in await team.say("U3", "where does the kiln move?")


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("by *Monday*, _really_, see `a/b#7`", "by Monday, really, see a/b#7"),
        ("*월요일*까지 **꼭** 할게요", "월요일까지 꼭 할게요"),
        ("*_both_* and ~*gone*~ too", "both and too"),
        ("by ~Monday~ Tuesday", "by Tuesday"),
        ("a\u00a0b\u200bc\u3000d\r\ne", "a bc d\ne"),
        ("`*kept*` and `__init__`", "*kept* and __init__"),
        *(
            (same, same)
            for same in (
                "9~11일, 2~4시",
                "네~ 고마워요~",
                "~10 min or 5~6",
                "user_id_map and 정산_배치_잡",
                "2 * 3 * 4, rm *.py *.js",
                "* one\n* two",
                "https://example.com/_a_/b",
                "```\n*x* ~y~\n```",
            )
        ),
    ],
)
def test_marks_mean_nothing_and_what_is_struck_out_was_not_said(typed, read):
    assert unmarked(tidy(typed)) == read


def test_the_blocks_decide_what_a_tilde_is():
    def blocks(words, **style):
        return [{"type": "rich_text", "elements": [{"elements": [{"type": "text", "text": words, "style": style}]}]}]

    assert unmarked("~월요일~화요일까지", blocks("월요일", strike=True)) == "화요일까지"
    assert unmarked("~30분 걸려요~", blocks("~30분 걸려요~")) == "~30분 걸려요~"


async def test_marks_change_no_promise_and_no_command(offline):
    await offline.say("U1", "I'll\u00a0paint the *shed* by ~Tuesday~ `Thursday`")
    await offline.say("U1", "~I'll mow the lawn by Friday~")
    assert [(fact["text"], fact["target_date"]) for fact in await offline.facts()] == [("paint the shed", "2026-03-05")]
    assert "Feb 23" in await offline.say("U1", "/worklog _last\u00a0week_")
