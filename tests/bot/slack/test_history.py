"""A channel's history is kept by the rules of live talk, and discarding it takes back no more than the reading."""

import pytest

from tests.bot.slack.test_joining import before_joining, invite, read, stored, texts
from tests.support.scripted_reader import claim

KILN, EXPORT = "I'll fix the kiln by Friday", "I'll ship the export by Friday"


async def agree(team):
    await invite(team)
    return await team.click("U1", "confirm")


async def statuses(team, user="U1"):
    return {fact["text"]: fact["status"] for fact in await team.facts(user, kind="commitment")}


@pytest.mark.parametrize(
    ("wish", "goes_on"),
    [
        ("@daybook off the record", True),
        ("this thread is off the record", True),
        ("이 스레드는 오프더레코드", True),
        ("Heads up, all of this is off the record until Monday", False),
        ("@daybook forget this thread", False),
    ],
)
async def test_a_thread_that_was_restricted_before_daybook_came_is_left_out(team, wish, goes_on):
    await before_joining(team, ("U2", "about the Osprey merger"), ("U3", KILN))
    await team.say("U3", "the Osprey price is high", "C9", thread="about the Osprey merger", id="reply")
    await team.say("U1", "", "C9", forward="reply")
    await team.say("U2", wish, "C9", thread="about the Osprey merger")
    await agree(team)
    assert await texts(team) == {"fix the kiln"}
    assert team.holds("Osprey") == [] and not any("Osprey" in asked.text for asked in team.claude.asked)
    await team.say("U3", "the Heron is next", "C9", thread="about the Osprey merger")
    assert (team.holds("Heron") == []) is goes_on


async def test_a_thread_that_was_isolated_is_read_for_itself_alone(offline):
    await before_joining(offline, ("U3", KILN))
    await offline.mention("U3", "isolate this thread", "C9", thread=KILN)
    await agree(offline)
    assert offline.holds("kiln") and await offline.hits("U1", "kiln", "C9") == []


async def test_an_old_opt_out_holds_is_told_and_is_not_heeded_twice(offline):
    await before_joining(offline, ("U3", KILN), ("U3", "@daybook optout"), ("U3", "@daybook optin"), ("U3", EXPORT))
    (told,) = (one for one in (await agree(offline)).all if "I had not heard" in one.text)
    assert told.channel == "DU3" and "/daybook optin" in told.text
    await offline.say("U3", "The sloe is ripe", "C9")
    assert await stored(offline) == []
    await offline.say("U3", "/daybook optin")
    await offline.say("U1", "/daybook history", "C9")
    await offline.click("U1", "confirm")
    assert await stored(offline) == [KILN] and not (await offline.services.people.get("U3")).opted_out


@pytest.mark.parametrize(
    ("wish", "left"),
    [
        ("pause 1h", {"plum", "quince", "sloe"}),
        ("forget me", {"medlar", "sloe"}),
        ("forget that", {"plum", "medlar", "sloe"}),
        ("forget plum", {"quince", "medlar", "sloe"}),
    ],
)
async def test_an_old_pause_or_wish_to_forget_keeps_out_what_it_covers(offline, wish, left):
    await before_joining(offline, *(("U3", words) for words in ("plum", "quince", f"@daybook {wish}", "medlar")))
    await offline.say("U3", "sloe", "C9", at="03-02 15:00")
    await agree(offline)
    assert set(await stored(offline)) == left


async def test_old_reactions_count_unless_their_author_is_not_recorded(team):
    asked = "Dana, can you fix the login page by Friday?"
    banner = "금요일까지 배너를 수정하겠습니다"
    await before_joining(
        team, ("U1", asked, claim("fix the login page", "U3", act="request")), ("U1", KILN), ("U2", banner)
    )
    for user, name, to in (("U3", "+1", asked), ("U1", "white_check_mark", KILN), ("U2", "persimmon", KILN)):
        await team.step(user=user, react=name, to=to)
    await team.say("U2", "/daybook optout")
    assert "reactions: 3" in await invite(team)
    await team.click("U1", "confirm")
    assert await statuses(team) == {"fix the login page": "planned", "fix the kiln": "reported"}
    assert team.holds("persimmon") == []
    await team.step(user="U1", react="white_check_mark", to=KILN, remove=True)
    assert (await statuses(team))["fix the kiln"] == "planned"


async def test_old_files_and_forwards_are_counted_read_and_discarded(team):
    await before_joining(team)
    await team.say("U2", "We launch the damson in May", "C3", id="unheard")
    await team.say("U1", "", "C9", forward="unheard")
    await team.say(
        "U3", "", "C9", id="file", file={"name": "m.md", "text": "We decided on quince\npassword: hunter2Xq9!"}
    )
    team.claude.reads(*(claim(words, kind="decision") for words in ("We launch the damson", "We decided on quince")))
    offer = await invite(team)
    assert "up to 2." in offer and "files and forwards: 2" in offer
    assert not any(method == "download" for method, _ in team.slack.calls)
    replies = await team.click("U1", "confirm")
    assert "Messages: 2." in replies and "Decisions (2)" in replies and team.holds("hunter2Xq9") == []
    assert team.slack.reactions(team.stage.messages["file"]) == set()
    await team.click("U1", "keep", next(f["id"] for f in await team.facts("U1", "C9") if "quince" in f["text"]))
    await team.click("U1", "discard", "all:")
    assert await texts(team) == {"We decided on quince"} and team.holds("damson") == []


@pytest.mark.parametrize("how", ["move", "move in private", "done", "tick"])
async def test_discard_all_spares_what_has_since_been_taken_up_and_counts_the_list(offline, how):
    await read(offline, ("U3", KILN), ("U1", EXPORT), ("U2", "The sloe server is noisy"))
    if how == "done":
        await offline.say("U3", "/today")
        await offline.click("U3", "done")
    elif how == "tick":
        await offline.step(user="U3", react="white_check_mark", to=KILN)
    else:
        await offline.say("U3", "I'm moving the kiln to next Tuesday", "C9" if how == "move" else None)
    before = (await statuses(offline, "U3"))["fix the kiln"]
    reply = await offline.click("U1", "discard", "all:")
    assert "Items from the list: 1. Messages erased: 2." in reply and "one that stays: 1." in reply
    assert await statuses(offline, "U3") == {"fix the kiln": before} and before != "planned"
    assert offline.holds("sloe") == []


async def test_discard_spares_a_single_finding_that_its_owner_has_acted_on(offline):
    await read(offline, ("U3", KILN))
    await offline.step(user="U3", react="white_check_mark", to=KILN)
    assert "I have left" in await offline.click("U1", "discard", (await offline.promise())["id"])
    assert await statuses(offline) == {"fix the kiln": "reported"}


@pytest.mark.parametrize("everything", [True, False])
async def test_discarding_does_not_reach_a_forward_that_another_channel_keeps(offline, everything):
    await before_joining(offline, ("U3", KILN))
    await offline.say("U2", "", "C2", forward=KILN, id="shared")
    await agree(offline)
    await offline.click("U1", "discard", "all:" if everything else (await offline.promise())["id"])
    assert await stored(offline) == [] and await offline.hits("U1", "kiln") == ["shared"]
    await offline.step(delete=KILN)
    assert offline.holds("kiln") == []


async def test_a_guest_who_invites_it_is_told_who_can_say_yes(offline):
    await offline.play(users=[{"id": "U3", "guest": True}])
    await before_joining(offline, ("U1", KILN))
    (told,) = (await invite(offline, "U3", members=["U1", "U3"])).all
    assert "Only a full member" in told.text and told.buttons == ()


@pytest.mark.parametrize("on_again", [False, True])
async def test_the_offer_and_the_announcement_say_that_it_reads_what_came_after_listen_off(offline, on_again):
    await offline.say("U1", KILN, "C1")
    assert "listening was off" not in await offline.say("U1", "/daybook history", "C1")
    await offline.say("U1", "/daybook listen off", "C2")
    await offline.say("U3", EXPORT, "C2")
    if on_again:
        await offline.say("U1", "/daybook listen on", "C2")
    assert "listening was off" in await offline.say("U1", "/daybook history", "C2")
    (notice,) = (one for one in (await offline.click("U1", "confirm")).all if one.to != "ephemeral")
    assert "listening was off" in notice.text
