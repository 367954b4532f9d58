"""👍 accepts a request and ✅ reports it done, for those whose it is, and only while the reaction stays."""

import pytest

from bot.slack.manifest import FILES_SCOPE, REACTIONS_SCOPE, SCOPES
from prompts.reader import SYSTEM
from tests.bot.slack.test_downtime import outage
from tests.support.scripted_reader import claim

ASKED = "Dana, can you fix the login page by Friday?"


async def ask(team, channel="C2", words=ASKED):
    team.claude.reads(claim("fix the login page", "U3", act="request", when="Friday"))
    await team.say("U1", words, channel, id="asked")


async def status(team, channel="C2"):
    return (await team.promise("U2", channel))["status"]


async def react(team, user, name, to="asked", **step):
    assert len(await team.step(user=user, react=name, to=to, **step)) == 0


@pytest.mark.parametrize("name", ["+1", "thumbsup", "+1::skin-tone-4"])
async def test_a_thumb_from_the_person_asked_accepts_until_it_is_taken_off(team, name):
    await ask(team)
    assert await status(team) == "requested"
    calls = len(team.claude.asked)
    for remove, then in ((False, "planned"), (True, "requested"), (False, "planned")):
        await react(team, "U3", name, remove=remove)
        (fact,) = await (await team.view("U2", "C2")).facts()  # with no pause, and nothing read meanwhile
        assert fact.status == then
    assert len(team.claude.asked) == calls


async def test_nobody_elses_reaction_and_no_other_emoji_changes_anything(team):
    await ask(team)
    for user, name in (("U1", "+1"), ("U2", "+1"), ("U1", "white_check_mark"), ("U3", "eyes")):
        await react(team, user, name)
    assert await status(team) == "requested"


async def test_a_reaction_that_comes_before_the_reading_counts_and_the_reader_sees_it(team):
    await ask(team)
    await react(team, "U3", "+1")
    await react(team, "U2", "eyes")
    assert team.claude.asked == []
    assert await status(team) == "planned"
    (message,) = team.claude.asked[0].data["messages"]
    assert message["reactions"] == {":eyes:": ["U2"], "👍": ["U3"]}


async def test_plain_talk_is_read_with_the_plain_prompt(team):
    await ask(team)
    await status(team)
    system = team.claude.asked[0].body["system"]
    assert (system if isinstance(system, str) else system[0]["text"]) == SYSTEM


async def test_a_reaction_that_overtakes_its_message_counts(team):
    team.slack.delivering = False
    await ask(team)
    team.slack.delivering = True
    await react(team, "U3", "+1")
    await team.slack.resend(team.stage.messages["asked"])
    await team.settle()
    assert await status(team) == "planned"


async def test_a_tick_is_its_owners_report_with_no_model_and_why_shows_it(offline):
    await offline.say("U2", "금요일까지 정산 배치를 수정하겠습니다", "C2", id="asked")
    await react(offline, "U2", "white_check_mark")
    assert await status(offline) == "reported"
    await offline.mention("U2", "정산 배치 어떻게 됐어?", "C2")
    why = await offline.click("U2", "why")
    assert "민지 님의 반응" in why and "✅" in why
    await react(offline, "U2", "white_check_mark", remove=True)
    assert await status(offline) == "planned"


async def test_a_second_skin_tone_keeps_the_request_accepted(team):
    await ask(team)
    await status(team)
    for name in ("+1", "+1::skin-tone-2"):
        await react(team, "U3", name)
    await react(team, "U3", "+1", remove=True)
    assert await status(team) == "planned"


async def test_a_thumb_revives_no_withdrawn_request(team):
    await ask(team)
    await team.talk(("U1", "never mind that", claim("never mind", "U3", act="drop", about="login page")))
    await react(team, "U3", "+1")
    assert await status(team) == "dropped"


async def test_a_thumb_does_not_accept_what_the_request_is_edited_into(team):
    await ask(team)
    await react(team, "U3", "+1")
    assert await status(team) == "planned"
    await team.play(edit="asked", say=f"{ASKED} Thanks!")
    assert await status(team) == "planned"
    team.claude.reads(claim("rewrite the billing service", "U3", act="request"))
    await team.play(edit="asked", say="Dana, can you rewrite the billing service?")
    assert await status(team) == "requested"


async def test_an_opt_out_keeps_a_reaction_out_and_still_lets_one_be_taken_off(team):
    await ask(team)
    await react(team, "U3", "+1")
    await status(team)
    await team.say("U3", "/daybook optout")
    await react(team, "U3", "white_check_mark")
    assert await status(team) == "planned"
    await react(team, "U3", "+1", remove=True)
    assert await status(team) == "requested"


async def test_where_it_does_not_listen_only_a_message_put_to_it_takes_reactions(team):
    await ask(team, "C1", f"@daybook {ASKED}")
    await team.say("U1", "Lunch is here", "C1", id="lunch")
    await react(team, "U3", "+1")
    await react(team, "U3", "persimmon", "lunch")
    assert await status(team, "C1") == "planned"
    assert team.holds("persimmon") == []


async def test_reactions_are_exported_and_go_with_their_message(team):
    await ask(team)
    await react(team, "U3", "persimmon")
    await team.say("U3", "/daybook export")
    assert b'"via": "reaction"' in team.slack.files[-1][1]
    await team.step(delete="asked")
    assert team.holds("persimmon") == []


async def test_what_was_put_and_taken_off_in_an_outage_is_caught_up(team):
    await ask(team)
    await status(team)
    async with outage(team, "03-02 15:00"):
        await react(team, "U3", "+1")
        await react(team, "U3", "white_check_mark")
    assert await status(team) == "reported"
    async with outage(team, "03-02 19:00"):
        await react(team, "U3", "white_check_mark", remove=True)
    assert await status(team) == "planned"


async def test_an_outage_does_not_bring_in_a_reaction_from_a_pause(team):
    await ask(team)
    await status(team)
    await team.say("U3", "/daybook pause 1h")
    await react(team, "U3", "+1")
    await team.play(at="03-02 12:00")
    async with outage(team, "03-02 15:00"):
        pass
    assert await status(team) == "requested"


async def test_an_installation_without_the_scopes_goes_on_working(open_team, monkeypatch):
    monkeypatch.setattr("bot.sandbox.replay.stage.SCOPES", SCOPES - {FILES_SCOPE, REACTIONS_SCOPE})
    team = await open_team()
    await ask(team)
    await react(team, "U3", "+1")
    async with outage(team, "03-02 15:00"):
        pass
    assert await status(team) == "requested"
    assert "files:read" in await team.say("U1", "", file={"name": "minutes.md", "text": "We met."})


@pytest.mark.parametrize(
    ("typed", "edited", "work", "expected"),
    [
        (ASKED.replace("login", "lgoin"), ASKED, "fix the login page", "planned"),
        (ASKED.replace("Friday", "Fridya"), f"{ASKED} Thanks!", "fix the login page", "planned"),
        (ASKED, ASKED.replace("login", "billing"), "fix the billing page", "requested"),
        (ASKED.replace("Friday", "Thursday"), ASKED.replace("Friday", "Tuesday"), "fix the login page", "requested"),
        ("Dana, a word?", f"Dana, a word? {ASKED}", "fix the login page", "requested"),
    ],
)
async def test_a_thumb_outlives_a_typo_mended_before_the_reading_and_accepts_nothing_new(
    team, typed, edited, work, expected
):
    await team.say("U1", typed, "C2", id="asked")
    await react(team, "U3", "+1")
    team.claude.reads(claim(work, "U3", act="request", when="Tuesday" if "Tuesday" in edited else "Friday"))
    for words in (f"{edited} ", f"{edited} :pray:"):
        await team.play(edit="asked", say=words)
    assert team.claude.asked == [] and await status(team) == expected


async def test_every_tick_reports_and_each_is_taken_off_by_itself(offline):
    await offline.say("U3", "I'll ship the export by Friday", "C2", id="asked")
    for name, remove, then in (
        ("heavy_check_mark", False, "reported"),
        ("ballot_box_with_check", False, "reported"),
        ("heavy_check_mark", True, "reported"),
        ("ballot_box_with_check", True, "planned"),
    ):
        await react(offline, "U3", name, remove=remove)
        assert await status(offline) == then
