"""A channel's stand-up round: setting it, the draft and its answers, and the digest."""

import asyncio
import json

import pytest

from bot.people.standups import Standups
from tests.support.scripted_claude import Raw

NO_CHANGE = {"wants": "other", "more": False, "done": [], "today": [], "blockers": [], "notes": []}


async def begin(team, channel="C1"):
    """Sam has a promise in a public channel. Returns Tuesday's drafts, by person."""
    await team.say("U1", "I'll ship the order export by Friday", "C2", id="promise")
    await team.say("U1", "/daybook round 09:30 10:30", channel)
    return await drafts(team, "03-03 09:30")


async def drafts(team, at):
    return {one.user: one.text for one in (await team.step(job="sweep", at=at)).all if "post" in one.buttons}


def in_channel(replies):
    return [one for one in replies.all if one.to == "channel"]


async def digest(team, at="03-03 10:30"):
    (posted,) = in_channel(await team.step(job="sweep", at=at))
    return posted


async def test_times_are_read_as_people_type_them_and_a_bad_one_is_named(offline):
    for words in (
        "round 9:30 13:00",
        "round 9:30am - 1 pm",
        "라운드 오전 9시 반 오후 1시",
        "스탠드업 라운드 9시 30분 13시",
    ):
        assert "09:30" in (reply := await offline.mention("U3", words)) and "13:00" in reply
    for words, cause in (
        ("9:30", "two times"),
        ("25:00 10:30", "“25:00”"),
        ("9:30 13am", "“13am”"),
        ("soon", "“soon”"),
        ("10:30 9:30", "has to come after"),
    ):
        assert cause in await offline.say("U1", f"/daybook round {words}", "C1")
    assert "digest at 13:00 Asia/Seoul" in await offline.say("U1", "/daybook round", "C1")
    assert "no stand-up round" in await offline.say("U1", "/daybook round", "C2")
    assert "in a channel that I am in" in await offline.say("U1", "/daybook round 9 10")


async def test_a_full_member_sets_and_ends_it_and_the_channel_is_told(offline):
    await offline.play(users=[{"id": "G", "guest": True}])
    assert "full member" in await offline.say("G", "/daybook round 9 10", "C1")
    assert "Dana has set" in in_channel(await offline.say("U3", "/daybook round 9 10", "C1"))[0].text
    assert not in_channel(await offline.say("U3", "/daybook round 9 10", "C1"))
    assert "full member" in await offline.say("G", "/daybook round off", "C1")
    assert not await offline.step(job="sweep"), "today's hour had passed when it was set"
    assert (await offline.say("U1", "/daybook reminders")).buttons == ["leave_round"]
    assert "Stand-up round in #web" in await offline.say("U3", "/daybook reminders")
    assert set(await drafts(offline, "03-03 09:00")) == {"U1", "U2", "U3"}
    assert "has ended" in in_channel(await offline.click("U3", "cancel"))[0].text
    assert "closed" in await offline.click("U1", "post")
    assert not await offline.step(job="sweep", at="03-04 10:00")


async def test_the_assistant_sets_and_ends_it_only_after_confirm(team):
    team.claude.does("standup_round", action="set", ask="09:30", post="10:30", channel="web")
    assert "digest at 10:30" in await team.say("U1", "could you run a stand-up in web each morning?")
    assert (await team.services.channels.get("C1")).round is None
    assert in_channel(await team.click("U1", "confirm"))[0].channel == "C1"
    team.claude.does("standup_round", action="leave")
    await team.mention("U3", "could you stop asking me?")
    assert set(await drafts(team, "03-03 09:30")) == {"U1", "U2"}
    team.claude.does("standup_round", action="end")
    await team.mention("U1", "could you stop the stand-ups?")
    assert (await team.services.channels.get("C1")).round
    assert "has ended" in await team.click("U1", "confirm") and not await drafts(team, "03-04 09:30")


async def test_nobody_is_asked_who_is_no_colleague_or_does_not_want_it(offline):
    await offline.play(users=[{"id": user, "tz": "Asia/Seoul"} for user in ("BOT", "GONE", "OUT", "OFF")])
    for user, given in (("BOT", {"bot": True}), ("GONE", {"deactivated": True}), ("OUT", {"teams": ("T2",)})):
        await offline.slack.put_user(user, **given)
    await offline.say("OFF", "/daybook optout")
    await offline.say("U3", "/daybook pause 1d")
    await offline.mention("U2", "I'm on leave tomorrow", "C3")
    assert set(await begin(offline)) == {"U1"}
    assert "민지" not in (await digest(offline, "03-03 10:30")).text
    assert "#web" in await offline.say("U1", "/daybook round leave")
    assert set(await drafts(offline, "03-04 09:30")) == {"U2", "U3"}
    await offline.mention("U1", "라운드 참여")
    assert "U1" in await drafts(offline, "03-05 09:30")


async def test_someone_a_day_ahead_is_in_the_digest_of_their_own_date(offline):
    await offline.play(users=[{"id": "U4", "name": "Ada", "tz": "America/New_York"}])
    await offline.say("U4", "/daybook round 09:30 10:30", "C1")
    await offline.step(job="sweep", at="2026-03-02T10:30:00-05:00")
    assert "Tue, Mar 3" in (await drafts(offline, "03-03 09:30"))["U1"]
    assert not in_channel(await offline.click("U1", "edit", form={"today": "Rotate the keys"}))
    posted = await digest(offline, "2026-03-03T10:30:00-05:00")
    assert "Tue, Mar 3" in posted.text and "Rotate the keys" in posted.text


async def test_only_what_was_approved_is_posted_and_a_late_answer_changes_the_same_message(offline):
    await offline.say("U3", "I'm blocked by the staging certificate", "C2")
    await offline.say("U1", "I'll interview at Initech by Friday")
    await offline.mention("U1", "I'll plan the layoffs by Friday", "C3")
    sent = await begin(offline)
    assert "order export" in sent["U1"] and "Initech" not in sent["U1"] and "layoffs" not in sent["U1"]
    assert "staging certificate" in sent["U3"]
    assert not in_channel(await offline.click("U1", "post"))
    await offline.say("U1", "I'll write the runbook by Friday", "C2")
    first = await digest(offline)
    assert "order export" in first.text and not {"runbook", "Dana", "Blockers"} & {*first.text.split()}
    await drafts(offline, "03-04 09:00")
    (late,) = in_channel(await offline.click("U3", "post"))
    assert late.message == first.message and late.text.index("staging certificate") < late.text.index("order export")
    assert not in_channel(await offline.click("U3", "post"))
    (withdrawn,) = in_channel(await offline.click("U3", "skip"))
    assert withdrawn.text == first.text


async def test_the_form_posts_their_words_as_text_and_opens_on_them_again(offline):
    await begin(offline)
    await digest(offline)
    words = "<!channel> fixed __init__ & *more*"
    (posted,) = in_channel(await offline.click("U1", "edit", form={"done": f"- {words}\n\n"}))
    assert "&lt;!channel&gt; fixed __init__ &amp; *more*" in posted.text and "order export" in posted.text
    assert "[source]" in posted.text
    await offline.click("U1", "edit")
    assert offline.slack.modals["U1"]["blocks"][0]["element"]["initial_value"] == words
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    reply = await offline.click("U1", "edit", form={"notes": f"the token is {secret}"})
    assert "post" in reply.buttons and not in_channel(reply) and secret not in reply and not offline.holds(secret)


async def test_with_no_model_a_reply_is_sorted_by_its_headings_or_added_and_waits_for_post(offline):
    await begin(offline)
    await offline.say("U1", "The demo is at three")
    reply = await offline.say("U1", "Yesterday:\n• fixed the login page\nBlockers: none")
    assert "order export" in reply and "Blockers" not in reply
    assert "post" not in (await offline.say("U1", "what is due this week?")).buttons
    assert "too long" in await offline.say("U3", "word " * 700)
    assert "건너뛸게요" in await offline.say("U2", "건너뛰기")
    assert "Sam" not in (await digest(offline)).text
    (posted,) = in_channel(await offline.click("U1", "post"))
    assert posted.text.index("login page") < posted.text.index("order export") < posted.text.index("demo is at three")
    assert "post" not in (await offline.say("U1", "The shed is locked")).buttons


async def test_the_model_works_a_reply_into_the_draft_and_sees_nothing_private(team):
    await team.say("U1", "I'll interview at Initech by Friday")
    await begin(team)
    team.claude.will("Revision", NO_CHANGE)
    assert "post" not in (await team.say("U1", "I prefer short answers")).buttons
    team.claude.will("Revision", lambda a: NO_CHANGE | a.data["draft"] | {"wants": "change", "blockers": ["No cert"]})
    assert "No cert" in await team.say("U1", "oh and still no cert")
    assert "Initech" not in team.claude.prompts("Revision")[-1].text and not team.claude.prompts("Prose")
    team.claude.will("Revision", NO_CHANGE | {"wants": "approve", "more": True})
    team.claude.says("Nobody is out.")
    reply = await team.say("U1", "looks good, post it. Also, who is out?")
    assert "Nobody is out" in reply and "Press Post" in reply and "Sam" not in (await digest(team)).text
    (posted,) = in_channel(await team.click("U1", "post"))
    assert "Sam: No cert" in posted.text and "[source]" in posted.text
    team.claude.will("Revision", Raw(stop_reason="refusal"))
    assert "post" in (await team.say("U3", "Today: tidy the backlog")).buttons


@pytest.mark.parametrize("pressed_first", [False, True])
async def test_access_is_checked_again_at_the_press_and_at_the_hour(offline, pressed_first):
    await begin(offline)
    await offline.say("U1", "The demo is at three")
    if pressed_first:
        await offline.click("U1", "post")
    await offline.play(users=[{"id": "G", "guest": True}])
    await offline.play(channels=[{"id": "C1", "members": ["U1", "G"]}])
    told = await (offline.step(job="sweep", at="03-03 10:30") if pressed_first else offline.click("U1", "post"))
    assert "may no longer see it" in told and "demo is at three" in told and "order export" not in told
    later = await offline.step(job="sweep", at="03-03 10:31")
    posted = "".join(one.text for one in (*in_channel(told), *in_channel(later)))
    assert "order export" not in posted and ("demo is at three" in posted) == pressed_first


async def test_their_own_words_become_memory_only_where_the_channel_is_listened_to(offline):
    for channel in ("C1", "C2"):
        await offline.say("U3", "/daybook round 09:30 10:30", channel)
    await drafts(offline, "03-03 09:30")
    await offline.step(job="sweep", at="03-03 10:30")
    keys = [draft.episode.id for draft in await Standups(offline.services.memory).of("U1")]
    for key, colour in zip(keys, ("red", "blue"), strict=True):
        await offline.click("U1", "edit", key, form={"today": f"rotate the {colour} keys"})
    fact = await offline.promise("U3")
    assert fact["owner"] == "U1" and "/C2/" in fact["sources"][0] and fact["target_date"] == "2026-03-03"
    for key in keys:
        await offline.click("U1", "skip", key)
    assert not await offline.facts("U3", kind="commitment") and not offline.holds("rotate the")


async def test_a_blocker_names_who_can_clear_it_and_is_there_once_the_next_day(offline):
    await offline.play(channels=[{"id": "C1", "listen": True}])
    await offline.github(7, title="Fix the banner", author="minji")
    await offline.say("U1", "I'll publish the guide by Friday once #7 is merged", "C1")
    await offline.say("U1", "Blockers: no staging certificate", "C1")
    await begin(offline)
    await offline.click("U1", "edit", form={"notes": "The demo is at three"})
    blockers = (await digest(offline)).text.partition("\nSam\n")[0]
    assert "who can clear it: 민지" in blockers and "Sam: no staging certificate" in blockers
    again = (await drafts(offline, "03-04 09:30"))["U1"]
    assert again.count("publish the guide") == again.count("no staging certificate") == 1


async def test_a_stand_up_is_exported_and_is_erased_with_its_source_its_author_or_after_a_week(offline):
    await begin(offline)
    await offline.click("U1", "post")
    await offline.click("U2", "edit", form={"done": "살구 정리"})
    await offline.click("U3", "edit", form={"done": "Pruned the quince"})
    await digest(offline)
    await offline.say("U3", "/daybook export")
    assert "Pruned the quince" in [one["text"] for one in json.loads(offline.slack.files[0][1])["standups"]]
    assert "Pruned the quince" in await offline.say("U3", "/daybook forget quince")
    await offline.play(delete="promise")
    await offline.say("U3", "/daybook forget me")
    await offline.click("U3", "forget")
    after = await offline.step(job="sweep")
    assert "not in the digest" in after and "order export" not in after and "quince" not in after and "살구" in after
    assert not offline.holds("order export") and not offline.holds("quince")
    assert "살구" not in await offline.step(job="sweep", at="03-10 09:35") and not offline.holds("살구")


@pytest.mark.parametrize("whose", ["", "workspace "])
async def test_retention_erases_stand_ups_and_takes_them_out_of_their_digest(offline, whose):
    await begin(offline)
    await offline.say("U1", "Today: water the medlar")
    await offline.click("U3", "edit", form={"done": "Pruned the quince"})
    assert "quince" in (await digest(offline)).text
    await offline.say("U1", f"/daybook retention {whose}1", "C1")
    swept = [one for at in ("03-04 11:00", "03-04 11:01") for one in in_channel(await offline.step(job="sweep", at=at))]
    (emptied,) = (one for one in swept if "Tue, Mar 3" in one.text)
    assert "Dana" not in emptied.text and not offline.holds("quince")
    assert bool(offline.holds("medlar")) == (not whose), "a draft is no part of the channel"


async def test_a_round_follows_its_channel_to_a_new_id_and_ends_when_daybook_is_removed(offline):
    await begin(offline, "C3")
    await offline.click("U1", "post")
    first = await digest(offline)
    await offline.slack.change_id("C3", "C9")
    assert not await offline.step(job="sweep")
    (late,) = in_channel(await offline.click("U2", "edit", form={"today": "쿠폰 테스트"}))
    assert (late.channel, late.message.ts) == ("C9", first.message.ts) and "order export" in late.text
    for bot in (False, True):
        await offline.play(channels=[{"id": "C9", "bot": bot}])
    assert not await drafts(offline, "03-04 09:30")


async def test_a_post_that_got_through_unanswered_or_a_job_run_twice_repeats_nothing(offline):
    await offline.say("U1", "/daybook round 09:30 10:30", "C1")
    for at, count in (("03-03 09:30", 3), ("03-03 10:30", 1)):
        await offline.play(at=at)
        offline.slack.fail("chat.postMessage", after_effect=True)
        await asyncio.gather(*(offline.daybook.jobs.run("rounds") for _ in range(2)))
        assert len(await offline.job("watch")) == count
        assert not [one for one in (await offline.step(job="sweep")).all if one.to == "dm"]
    posts = [args for method, args in offline.slack.calls if method == "chat.postMessage"]
    assert len(posts) == 1 + 3 + 1


async def test_after_downtime_the_day_is_made_up_but_not_at_night_or_on_the_next(offline):
    await begin(offline)
    await offline.click("U1", "post")
    back = await offline.step(job="sweep", at="03-04 20:00")
    assert [one.text.splitlines()[0] for one in back.all] == ["Stand-up, Tue, Mar 3", "Stand-up, Wed, Mar 4"]
    back = await offline.step(job="sweep", at="03-06 13:00")
    assert [one.to for one in back.all] == ["dm", "dm", "dm", "channel"] and "Mar 5" not in back


async def test_a_long_digest_goes_on_in_its_thread_with_the_blockers_in_the_channel(offline):
    await begin(offline)
    for user in ("U1", "U2", "U3"):
        lines = "\n".join(f"{user} item {number} " + "x" * 80 for number in range(25))
        await offline.click(user, "edit", form={"done": lines, "today": lines, "blockers": f"{user} needs a key"})
    head, *rest = in_channel(await offline.step(job="sweep", at="03-03 10:30"))
    assert head.text.count("needs a key") == 3 and "in the thread" in head.text
    assert {one.thread for one in rest} == {head.message.ts} and sum(one.text.count(" item ") for one in rest) == 150
    changed = in_channel(await offline.click("U1", "skip"))
    assert "U1" not in "".join(one.text for one in changed) and len(changed) == 1 + len(rest)
