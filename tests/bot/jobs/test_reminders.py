"""Reminders and schedules come once, on their owner's clock, with only what their destination may see."""

import json
from datetime import datetime

import pytest

from bot.people.export import export
from tests.support.scripted_claude import tool_use
from tests.support.scripted_reader import claim


async def sweep(team, at):
    return await team.step(job="sweep", at=at)


async def sets(team, where=None, step=None, **arguments):
    team.claude.does("remind", **arguments)
    return await team.say("U1", "@daybook can you remind me of the export?", where, **step or {})


async def misread(team, table):
    """Each line is a command's words and what it sets. Those that are answered otherwise, with their replies."""
    await team.say("U1", "/daybook language en")
    wrong = {}
    for line in table.strip().splitlines():
        words, _, read = line.strip().partition(" => ")
        reply = (await team.say("U1", f"/daybook remind {words}")).text
        if not (reply == f"Reminder set: {read}" if read else reply.startswith("Give one time")):
            wrong[words] = reply
    return wrong


async def test_an_hour_with_a_colon_is_on_the_24_hour_clock_and_a_bare_one_in_the_daytime(offline):
    assert not await misread(
        offline,
        """
        every weekday 9:00 standup => standup · every working day 09:00 · next Tue, Mar 3 09:00
        평일 9시 스탠드업 => 스탠드업 · every working day 09:00 · next Tue, Mar 3 09:00
        every day 7:30 pills => pills · every day 07:30 · next Tue, Mar 3 07:30
        매일 8시 스트레칭 => 스트레칭 · every day 08:00 · next Tue, Mar 3 08:00
        tomorrow 6:00 fly => fly · Tue, Mar 3 06:00
        tomorrow at 8 call => call · Tue, Mar 3 08:00
        9:00 call => call · Tue, Mar 3 09:00
        at 3 call => call · Mon, Mar 2 15:00
        at 9 call => call · Mon, Mar 2 21:00
        내일 세 시 반에 전화 => 전화 · Tue, Mar 3 15:30
        Monday 09:00 plan => plan · Mon, Mar 9 09:00
        월요일 9시 계획 => 계획 · Mon, Mar 9 09:00
        Monday 11:00 plan => plan · Mon, Mar 2 11:00
        2026-03-10 9:30 renew => renew · Tue, Mar 10 09:30
        """,
    )


async def test_a_part_of_the_day_and_a_length_of_time_are_read(offline):
    assert not await misread(
        offline,
        """
        tomorrow morning call => call · Tue, Mar 3 09:00
        tomorrow afternoon call => call · Tue, Mar 3 14:00
        내일 저녁 전화 => 전화 · Tue, Mar 3 18:00
        at 8 tomorrow evening call => call · Tue, Mar 3 20:00
        tonight call => call · Mon, Mar 2 20:00
        tonight at 1 deploy => deploy · Tue, Mar 3 01:00
        this afternoon call => call · Mon, Mar 2 14:00
        eod report => report · Mon, Mar 2 17:00
        10분 있다가 회의 => 회의 · Mon, Mar 2 10:10
        1시간 반 뒤 회의 => 회의 · Mon, Mar 2 11:30
        in 30m call => call · Mon, Mar 2 10:30
        in half an hour call => call · Mon, Mar 2 10:30
        in 1 hour 30 minutes call => call · Mon, Mar 2 11:30
        """,
    )


async def test_a_recurrence_is_read_whole_before_or_after_its_hour(offline):
    assert not await misread(
        offline,
        """
        at 4pm every Friday report => report · every Fri 16:00 · next Fri, Mar 6 16:00
        금요일마다 4시 보고 => 보고 · every Fri 16:00 · next Fri, Mar 6 16:00
        me at 9am every weekday to walk => walk · every working day 09:00 · next Tue, Mar 3 09:00
        weekdays 9am walk => walk · every working day 09:00 · next Tue, Mar 3 09:00
        every morning 9:00 walk => walk · every day 09:00 · next Tue, Mar 3 09:00
        every Mon-Fri 10:00 walk => walk · every Mon, Tue, Wed, Thu, Fri 10:00 · next Tue, Mar 3 10:00
        every Mon, Wed 10:00 walk => walk · every Mon, Wed 10:00 · next Wed, Mar 4 10:00
        매주 월수금 10시 운동 => 운동 · every Mon, Wed, Fri 10:00 · next Wed, Mar 4 10:00
        매월 1일 정산 => 정산 · on day 1 of every month 09:00 · next Wed, Apr 1 09:00
        매월 31일 정산 => 정산 · on the last day of every month 09:00 · next Tue, Mar 31 09:00
        me to water the fern every Friday => water the fern · every Fri 09:00 · next Fri, Mar 6 09:00
        """,
    )


async def test_what_follows_the_time_is_text_unless_it_ends_a_sentence_with_to(offline):
    assert not await misread(
        offline,
        """
        Friday 15:00 next week's plan => next week's plan · Fri, Mar 6 15:00
        tomorrow 9:00 3pm meeting prep => 3pm meeting prep · Tue, Mar 3 09:00
        tomorrow 7:00 morning run => morning run · Tue, Mar 3 07:00
        15:00 1st draft => 1st draft · Mon, Mar 2 15:00
        in 20 minutes Friday's deploy => Friday's deploy · Mon, Mar 2 10:20
        내일 10시 5분기 계획 => 5분기 계획 · Tue, Mar 3 10:00
        내일 10시 금요일 회의 준비 => 금요일 회의 준비 · Tue, Mar 3 10:00
        내일 에어컨 수리 => 에어컨 수리 · Tue, Mar 3 09:00
        내일 7시에 PT 받기 => PT 받기 · Tue, Mar 3 07:00
        me tomorrow to call Mo at 3pm => call Mo · Tue, Mar 3 15:00
        me to call Mo on Friday => call Mo · Fri, Mar 6 09:00
        me at 3pm to prepare for tomorrow => prepare for tomorrow · Mon, Mar 2 15:00
        """,
    )


async def test_a_time_that_cannot_be_read_whole_sets_nothing(offline):
    assert not await misread(
        offline,
        f"""
        every day 9:00 until Friday walk
        매일 9시 금요일까지 운동
        every day 9am and 6pm pills
        every other Friday water the fern
        every month first Monday report
        me to water the fern every other Friday
        me to call tomorrow about it at 3pm
        me to say good morning
        Monday and Thursday water the fern
        10:00 Mon-Fri standup
        tomorrow 9am IST call
        tomorrow 9am CST call
        tomorrow 9am London time call
        tomorrow 25:00 call
        tomorrow 1500 call
        tomorrow after lunch call
        3pm Feb 30 call
        3시 10분 전 회의
        today call
        tomorrow 15:00
        call the vendor
        every {"mon, " * 60}
        """,
    )
    assert "Give one time" in await offline.mention("U1", "remind every other Friday water the fern")
    assert "Give one time" not in await offline.mention("U1", "remind me what we decided on Friday")


async def test_a_time_that_the_command_cannot_read_goes_to_the_assistant(team):
    team.claude.does("remind", text="water", repeat={"every": "week", "weekdays": ["fri"], "interval": 2})
    assert "every 2 weeks on Fri" in await team.say("U1", "/daybook remind every other Friday water")


async def test_a_length_of_time_and_a_named_zone_stay_put_when_their_owner_moves_or_clocks_change(offline):
    await offline.say("U1", "/daybook remind in 2 hours oven")
    await offline.say("U3", "/daybook remind every day 9am PT standup")
    await offline.play(users=[{"id": "U1", "tz": "America/Los_Angeles"}])
    assert "oven" in await sweep(offline, "03-02 12:01")
    await sweep(offline, "03-09 12:00")
    assert "next Tue, Mar 10 01:00" in await offline.say("U3", "/daybook reminders")
    await offline.play(users=[{"id": "U1", "tz": "America/New_York"}], at="2026-11-01T01:40:00-04:00")
    await offline.say("U1", "/daybook remind in 30 minutes bread")
    assert "bread" not in await sweep(offline, "2026-11-01T01:09:00-05:00")
    assert "bread" in await sweep(offline, "2026-11-01T01:11:00-05:00")


async def test_with_no_model_a_reminder_is_set_listed_and_comes_once_by_dm(offline):
    assert "Tue, Mar 3 15:00" in await offline.say("U1", "/daybook remind tomorrow 15:00 call <!here> Mo", "C1")
    assert "3월 3일(화) 16:00" in await offline.mention("U2", "리마인드 내일 16:00 업체에 전화")
    assert "업체" not in await offline.say("U1", "/daybook reminders")
    assert not await sweep(offline, "03-03 14:59")
    (came,) = (await sweep(offline, "03-03 15:00")).all
    assert (
        (came.to, came.user) == ("dm", "U1")
        and "call" in came.text
        and "<!" not in came.text
        and "late" not in came.text
    )
    assert "늦게" in await sweep(offline, "03-04 09:00") and not await sweep(offline, "03-04 09:01")
    assert "no reminders" in await offline.say("U1", "/daybook reminders")
    for words, cause in (("soon call Mo", "one time"), ("2026-03-01 10:00 call Mo", "has passed")):
        assert cause in await offline.say("U1", f"/daybook remind {words}")


async def test_with_no_model_a_request_is_not_called_noted(offline):
    reply = await offline.say("U1", "make an issue for the cert and assign it to 민지")
    assert "done nothing else" in reply and "Noted" not in reply


async def test_it_can_be_snoozed_cancelled_and_brought_back_also_in_the_home(offline):
    await offline.say("U1", "/daybook remind today 11:00 stretch")
    await sweep(offline, "03-02 11:00")
    assert "12:00" in await offline.click("U1", "snooze", "hour")
    assert "stretch" in await offline.open_home("U1", "reminders")
    await offline.click("U1", "snooze", "day")
    assert "Tue, Mar 3 09:00" in offline.screen("U1") and not await sweep(offline, "03-02 12:01")
    await offline.click("U1", "cancel")
    assert "no reminders" in offline.screen("U1")
    await offline.click("U1", "undo")
    assert "stretch" in await sweep(offline, "03-03 09:00")


async def test_only_its_owner_can_undo_it(offline):
    await offline.mention("U1", "remind tomorrow 15:00 stretch")
    assert "not yours" in await offline.click("U3", "undo")
    assert "Cancelled" in await offline.click("U1", "undo") and not await sweep(offline, "03-03 15:00")


@pytest.mark.parametrize(
    ("start", "hour", "comes"),
    [
        ("2026-03-06T12:00:00-05:00", "09:00", ["03-07T14:00", "03-08T13:00"]),
        ("2026-03-06T12:00:00-05:00", "02:30", ["03-07T07:30", "03-08T07:30", "03-09T06:30"]),
        ("2026-10-30T12:00:00-04:00", "01:30", ["10-31T05:30", "11-01T05:30", "11-02T06:30"]),
    ],
)
async def test_a_daily_one_follows_the_clock_across_its_change_and_comes_once_a_day(offline, start, hour, comes):
    await offline.play(users=[{"id": "U1", "tz": "America/New_York"}], at=start)
    await offline.say("U1", f"/daybook remind every day {hour} stretch")
    for moment in (datetime.fromisoformat(f"2026-{at}Z") for at in comes):
        counts = [
            len(await sweep(offline, datetime.fromtimestamp(moment.timestamp() + s, moment.tzinfo).isoformat()))
            for s in (-60, 0, 3600)
        ]
        assert counts == [0, 1, 0]


async def test_recurrences_skip_holidays_fit_short_months_and_are_not_made_up(team):
    await team.play(users=[{"id": "U1", "country": "KR"}], at="04-30 12:00")
    assert "next Thu, May 7" in await sets(team, text="a", repeat={"every": "week", "weekdays": ["thu"], "interval": 2})
    await sets(team, text="invoice", repeat={"every": "month", "day": 31}, when={"at": "18:00"})
    await sets(team, text="standup", repeat={"every": "workday"}, when={"month": 5, "day": 5})
    listed = await team.say("U1", "/daybook reminders")
    assert "next Thu, Apr 30 18:00" in listed and "next Wed, May 6 09:00" in listed
    assert len(await sweep(team, "06-01 12:00")) == 3
    listed = await team.say("U1", "/daybook reminders")
    assert "next Thu, Jun 4" in listed and "next Tue, Jun 30" in listed and "next Tue, Jun 2" in listed


async def test_one_that_cannot_be_written_just_then_comes_later_and_not_as_an_apology(offline, monkeypatch):
    await offline.say("U1", "/daybook remind today 11:00 stretch")
    with monkeypatch.context() as patch:
        patch.setattr("bot.skills.day.reminders.footer", None)
        assert not await sweep(offline, "03-02 11:00")
    await offline.play(at="03-02 11:01")
    (sent,) = (await offline.job("watch")).all
    assert "stretch" in sent.text


async def test_it_survives_a_crash_on_either_side_of_its_post_and_a_long_outage_of_slack(offline, monkeypatch):
    await offline.say("U1", "/daybook remind today 11:00 stretch")
    with monkeypatch.context() as patch:
        patch.setattr("bot.people.reminders.Reminders.change", None)
        offline.slack.fail("chat.postMessage", times=3)
        assert not await sweep(offline, "03-02 11:00")
    await offline.play(at="03-02 15:00")
    offline.slack.fail("chat.postMessage", after_effect=True)
    assert len(await offline.job("watch")) == 1
    assert not await sweep(offline, "03-02 16:00") and not await offline.services.jobs.failures.all()


async def test_the_assistant_moves_and_cancels_one_in_words(team):
    await sets(team, text="stretch", when={"unit": "minute", "count": 45})
    team.claude.does("change_reminder", reminder=lambda asked: asked.id_of("stretch"), to={"at": "14:00"})
    assert "Mon, Mar 2 14:00" in await team.say("U1", "can you make that two?")
    team.claude.does("change_reminder", reminder="R1")
    assert "Nothing was changed" in await team.say("U3", "can you cancel it?")
    team.claude.does("change_reminder", reminder="R1")
    assert "Cancelled" in await team.say("U1", "can you cancel it?") and not await sweep(team, "03-02 14:00")


async def test_it_comes_when_a_pull_request_that_nobody_has_linked_merges(team):
    await team.github(12, type="pr", title="Tile cache", author="outsider")
    assert "when acme/web#12 is merged" in await sets(team, "C1", text="deploy", event={"item_closes": "#12"})
    assert not await sweep(team, "03-03 10:00") and not await team.job("github")
    came = await team.github(12, state="merged")
    assert len(came) == 1 and "deploy" in came and "Tile cache" in came and not await sweep(team, "03-04 10:00")
    assert "Nothing was changed" in await sets(team, "C1", text="deploy", event={"item_closes": "#12"})


async def test_a_look_at_github_sends_none_that_waits_for_the_clock(team):
    await team.say("U1", "/daybook remind tomorrow 15:00 call the vendor")
    assert not await team.github(12, type="pr", title="Tile cache", author="outsider", at="03-03 15:00")
    assert "call the vendor" in await sweep(team, "03-03 15:01")


@pytest.mark.parametrize("answers", [True, False])
async def test_it_comes_only_if_a_colleague_has_not_answered(team, answers):
    await team.say("U1", "Dana, any news on the quote?", "C1", id="top")
    await sets(team, "C1", step={"thread": "top"}, text="chase", when={"weekday": "thu"}, event={"reply_from": "U3"})
    await team.talk(("U1", "Dana, please do the export", claim("do the export", "U3", act="request")))
    event = {"promise_settled": "E1"}
    assert "unless the request is answered" in await sets(team, text="again", when={"weekday": "thu"}, event=event)
    await team.say("U3" if answers else "U2", "tomorrow", "C1", thread="top")
    if answers:
        await team.say("U3", "/today")
        await team.click("U3", "accept")
    assert len(await sweep(team, "03-05 09:00")) == (0 if answers else 2)


async def weekly_report(team):
    repeat = {"every": "week", "weekdays": ["fri"]}
    await sets(team, "C3", text="report on the kiln", runs=True, channel="", when={"at": "16:00"}, repeat=repeat)
    await team.click("U1", "confirm")


async def test_a_channels_schedule_only_reads_and_only_what_that_channel_may_see_when_it_runs(team):
    await team.say("U1", "The kiln interview is about otters")
    await team.say("U3", "The kiln is at 900 degrees", "C2")
    await weekly_report(team)
    (report,) = (await sweep(team, "03-06 16:00")).all
    assert report.channel == "C3" and "900 degrees" in report.text and "Scheduled by Sam" in report.text
    assert "otters" not in team.claude.asked[-1].text
    await team.play(users=[{"id": "G", "guest": True}])
    await team.play(channels=[{"id": "C3", "members": ["U1", "U2", "G"]}])
    team.claude.will("Prose", tool_use("change_setting", name="opt_out"), "Quiet week.")
    assert "Quiet week" in await sweep(team, "03-13 16:00")
    assert "900" not in team.claude.asked[-1].text and not (await team.services.people.get("U1")).opted_out
    team.claude.down = True
    assert "could not write" in await sweep(team, "03-20 16:00")


@pytest.mark.parametrize("leaves", ["the channel", "the workspace"])
async def test_a_schedule_ends_when_its_owner_leaves(team, leaves):
    await weekly_report(team)
    if leaves == "the channel":
        await team.play(channels=[{"id": "C3", "members": ["U2"]}])
    else:
        await team.play(users=[{"id": "U1", "deactivated": True}])
    assert [one.to for one in (await sweep(team, "03-06 16:00")).all] == ["dm"] * (leaves == "the channel")
    await team.play(users=[{"id": "U1", "deactivated": False}])
    await team.play(channels=[{"id": "C3", "members": ["U1", "U2"]}])
    assert not await sweep(team, "03-13 16:00")


@pytest.mark.parametrize("how", ["forget me", "delete", "retention"])
async def test_it_is_exported_outlives_an_edit_and_is_erased_like_any_words(offline, how):
    await offline.say("U1", "remind every Friday 16:00 watr the zucchini", id="asked")
    await offline.step(edit="asked", say="remind every Friday 16:00 water the fern")
    services = offline.services
    (kept,) = json.loads(await export(services.memory, services.people, "U1", await offline.view("U1")))["reminders"]
    assert (kept["text"], kept["due"]) == ("watr the zucchini", "2026-03-06T16:00:00")
    if how == "forget me":
        await offline.say("U1", "/daybook forget me")
        await offline.click("U1", "forget")
    elif how == "delete":
        await offline.step(delete="asked")
    else:
        await offline.say("U1", "/daybook retention workspace 1")
        await sweep(offline, "03-04 10:00")
        await sweep(offline, "03-04 10:01")
    assert not await sweep(offline, "03-06 16:00") and not offline.holds("zucchini")


async def test_an_occurrence_that_is_moved_earlier_comes_only_then(team):
    await team.say("U1", "/daybook remind every Friday 16:00 report")
    for hour in ("15:00", "14:00"):
        team.claude.does("change_reminder", reminder="R1", to={"weekday": "fri", "at": hour})
        await team.say("U1", "can you make this week's earlier?")
    assert [len(await sweep(team, at)) for at in ("03-06 14:00", "03-06 16:00", "03-13 16:00")] == [1, 0, 1]


@pytest.mark.parametrize("asked", [{"to": {"unit": "hour", "count": 1}}, {"to": {"at": "12:00"}, "again": True}])
async def test_a_snooze_in_words_leaves_the_next_occurrence_alone(team, asked):
    await team.say("U1", "/daybook remind every day 11:00 pills")
    await sweep(team, "03-02 11:00")
    team.claude.does("change_reminder", reminder="R1", **asked)
    await team.say("U1", "can you tell me again at noon?")
    assert [len(await sweep(team, at)) for at in ("03-02 12:01", "03-03 11:00")] == [1, 1]


async def test_snoozing_a_recurring_one_never_makes_two_at_one_time(offline):
    await offline.say("U1", "/daybook remind every day 9:00 pills")
    await sweep(offline, "03-03 09:00")
    for length in ("day", "hour", "hour"):
        await offline.click("U1", "snooze", length)
    assert [len(await sweep(offline, at)) for at in ("03-03 10:01", "03-03 11:01", "03-04 09:00")] == [0, 1, 1]


async def test_snooze_in_an_old_list_does_not_revive_a_cancelled_one(offline):
    await offline.say("U1", "/daybook remind today 11:00 pills")
    await offline.say("U1", "/daybook reminders")
    await offline.click("U1", "cancel")
    assert "is over" in await offline.click("U1", "snooze", "hour") and not await sweep(offline, "03-02 13:00")


async def test_undo_never_sets_a_time_that_has_passed(offline):
    await offline.say("U1", "/daybook remind today 11:00 pills")
    await offline.say("U1", "/daybook reminders")
    await offline.click("U1", "snooze", "hour")
    assert "pills" in await sweep(offline, "03-02 12:01")
    assert "has passed" in await offline.click("U1", "undo") and not await sweep(offline, "03-02 12:02")
    await offline.say("U1", "/daybook remind every day 13:00 walk")
    await offline.say("U1", "/daybook reminders")
    await offline.click("U1", "cancel")
    await offline.play(at="03-03 14:00")
    assert "next Wed, Mar 4 13:00" in await offline.click("U1", "undo")


async def test_a_channels_retention_is_mentioned_only_for_what_was_asked_in_that_channel(offline):
    await offline.say("U1", "/daybook retention 7", "C1")
    assert "erased" not in await offline.say("U1", "/daybook remind March 20 11:00 renew", "C1")
    assert "erased after 7 days" in await offline.mention("U1", "remind March 20 11:00 pay")
    came = await sweep(offline, "03-20 10:00"), await sweep(offline, "03-20 11:00")
    assert [sum(words in one for one in came) for words in ("renew", "pay", "retention period")] == [1, 0, 1]


async def test_its_owner_is_told_once_and_without_its_words_when_retention_erases_one_still_to_come(offline):
    await offline.say("U1", "/daybook remind every Friday 16:00 zucchini")
    await offline.say("U1", "/daybook remind March 20 11:00 zucchini")
    await offline.say("U3", "/daybook remind today 11:00 walk")
    await sweep(offline, "03-02 11:00")
    await offline.say("U1", "/daybook retention workspace 1")
    (told,) = [one for at in ("03-04 10:00", "03-04 10:01", "03-06 16:00") for one in (await sweep(offline, at)).all]
    assert (told.to, told.user, told.buttons) == ("dm", "U1", ()) and "retention period" in told.text
    assert not offline.holds("zucchini") and not await sweep(offline, "03-06 16:01")


async def watches_the_export(team):
    team.claude.reads(claim("ship the kumquat export", "U2"))
    await team.mention("U2", "I'll ship the kumquat export", "C3", id="promise")
    return await sets(team, text="start QA", event=lambda asked: {"promise_settled": asked.id_of("kumquat")})


async def test_a_watch_names_its_promise_to_its_owner_alone_and_outlives_an_edit(team):
    assert "kumquat" in await watches_the_export(team)
    team.claude.down = True
    await team.step(edit="promise", say="@daybook Will ship the kumquat export")
    assert not await sweep(team, "03-02 10:30")
    team.claude.down = False
    team.claude.reads(claim("ship the kumquat export", "U2"))
    assert not await sweep(team, "03-02 11:00")
    listed = (await team.mention("U1", "reminders")).all
    assert {one.to: "kumquat" in one.text for one in listed} == {"ephemeral": True, "channel": False}
    await team.mention("U2", "today", "C3")
    await team.click("U2", "done")
    came = await sweep(team, "03-02 12:00")
    assert "start QA" in came and "kumquat" in came


@pytest.mark.parametrize("how", ["erased", "hidden"])
async def test_a_watch_ends_with_a_dm_when_its_promise_is_gone(team, how):
    await watches_the_export(team)
    await team.play(at="03-02 12:00")
    team.claude.does("show_reminders")
    assert "kumquat" in await team.say("U1", "what have I set?")
    if how == "erased":
        await team.step(delete="promise")
    else:
        await team.play(channels=[{"id": "C3", "members": ["U2"]}])
    assert "kumquat" not in await team.say("U1", "/daybook reminders")
    (told,) = (await sweep(team, "03-02 13:00")).all
    assert told.to == "dm" and "ended your reminder “start QA”" in told.text and "kumquat" not in told.text
    assert not await sweep(team, "03-02 14:00") and "no reminders" in await team.say("U1", "/daybook reminders")
    assert bool(team.holds("kumquat")) == (how == "hidden")
