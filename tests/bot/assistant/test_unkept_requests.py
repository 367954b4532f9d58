"""Requests from people who are not recorded, and requests that no model reads."""

import pytest

STOPS = ["/daybook optout", "/daybook pause 2h"]


@pytest.mark.parametrize("stop", STOPS)
async def test_someone_who_is_not_recorded_can_ask_for_anything_and_is_told_that_a_remark_was_not_kept(team, stop):
    await team.say("U1", stop)
    team.claude.will("Prose", "Good to know.")
    assert (await team.say("U1", "The otter is fed")).text == "Good to know.\nI have not kept your message."
    team.claude.does("nudge", person="U3", text="The quote, please")
    await team.say("U1", "nudge Dana about the otter")
    assert "Sent to Dana" in await team.click("U1", "confirm")
    assert not [*team.holds("otter"), *team.holds("The quote"), *team.claude.prompts("Reading")]


async def test_nothing_off_the_record_reaches_the_model_from_someone_who_is_not_recorded(team):
    await team.say("U3", "a plan", "C2", id="top")
    await team.mention("U3", "off the record", "C2", thread="top")
    await team.say("U1", "/daybook optout")
    for words in (
        "off the record: nudge Dana about the otter",
        "forget the otter, off the record",
        "~off the record~ I leave for the otter farm",
        "the otter's passphrase is two red kites off the record",
    ):
        await team.say("U1", words)
    for words in ("sell the otter", "where is the otter?"):
        await team.mention("U1", words, "C2", thread="top")
    await team.say("U1", "off the record")
    await team.say("U1", "I am leaving for the otter farm")
    await team.say("U1", "on the record")
    await team.say("U1", "nudge Dana about the walrus")
    assert "otter" not in str(team.claude.asked) and "walrus" in str(team.claude.asked)


@pytest.mark.parametrize("way", ["words", "deletion", "shortcut"])
@pytest.mark.parametrize("words", ["remind Friday 11:00 call the oncologist", "ping me on Friday about the oncologist"])
async def test_a_reminder_whose_message_was_not_kept_is_erased_like_any_other(team, words, way):
    await team.say("U1", "/daybook optout")
    team.claude.does("remind", text="call the oncologist", when={"weekday": "fri"})
    await team.say("U1", words, id="asked")
    assert "oncologist" in await team.say("U1", "/daybook reminders")
    if way == "words":
        await team.say("U1", "/daybook forget oncologist")
        assert "whole or part: 1." in await team.click("U1", "forget")
    elif way == "deletion":
        await team.step(delete="asked")
    else:
        await team.slack.shortcut("U1", "forget", team.stage.messages["asked"])
        await team.settle()
    assert not team.holds("oncologist")


async def test_a_reminder_and_its_message_are_offered_for_forgetting_as_one(offline):
    await offline.say("U1", "/daybook remind Friday 11:00 call the oncologist")
    assert (await offline.say("U1", "/daybook forget oncologist")).buttons == ["forget"]


@pytest.mark.parametrize("wish", ["forget this thread", "off the record"])
async def test_a_colleague_is_told_when_their_reminder_goes_with_a_thread(offline, wish):
    await offline.mention("U1", "remind Friday 10:00 pick the quince", id="top")
    await offline.mention("U3", "remind Friday 10:00 renew the passport", thread="top")
    replies = await offline.mention("U1", wish, thread="top")
    (notice,) = (one for one in replies.all if "reminders that you had set" in one.text)
    assert (notice.to, notice.user) == ("dm", "U3") and "passport" not in replies and not offline.holds("passport")


@pytest.mark.parametrize("model", [True, False])
async def test_a_request_that_no_model_reads_is_told_that_nothing_was_set(open_team, model):
    team = await open_team(model=model)
    team.claude.down = True
    for words in (
        "tell me when #12 merges",
        "내일 3시에 업체에 전화하라고 알려 줘",
        "don't keep anything I say from now on",
    ):
        assert (await team.say("U1", words)).text.count("/daybook remind, optout, forget me") == 1
    for words in ("I'll ship the export by Friday", "remind me tomorrow at 3pm to call Mo"):
        assert "Nothing was set" not in await team.say("U1", words)
