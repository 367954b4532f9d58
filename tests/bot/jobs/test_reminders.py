"""Reminders and schedules come once, on their owner's clock, with only what their destination may see."""

import json
from datetime import datetime

import pytest

from bot.people.export import export
from bot.phrases.reminders import read_reminder
from tests.support.scripted_claude import tool_use
from tests.support.scripted_reader import claim
from tests.support.team import MONDAY


async def sweep(team, at):
    return await team.step(job="sweep", at=at)


async def sets(team, where=None, step=None, **arguments):
    team.claude.does("remind", **arguments)
    return await team.say("U1", "@daybook can you remind me of the export?", where, **step or {})


@pytest.mark.parametrize(
    ("words", "read"),
    [
        ("tomorrow 15:00 call the vendor", ("call the vendor", "03-03", "15:00", None)),
        ("me Tomorrow at 3PM to call the vendor", ("call the vendor", "03-03", "15:00", None)),
        ("me to call the vendor on Friday", ("call the vendor", "03-06", None, None)),
        ("in 20 minutes check Friday's deploy", ("check Friday's deploy", "03-02", "10:20", None)),
        ("2026-03-10 9:30 renew", ("renew", "03-10", "09:30", None)),
        ("내일 오후 3시에 업체에 전화", ("업체에 전화", "03-03", "15:00", None)),
        ("every Friday 16:00 write the report", ("write the report", "03-06", "16:00", "week")),
        ("매일 09:00 대시보드 확인", ("대시보드 확인", None, "09:00", "day")),
        ("every weekday at 17:30 log off", ("log off", None, "17:30", "workday")),
        ("15:00 call Mo", ("call Mo", "03-02", "15:00", None)),
        ("오후 3시 업체 전화", ("업체 전화", "03-02", "15:00", None)),
        ("every other Friday water the fern", None),
        ("me to water the fern every Friday", None),
        ("Monday and Thursday water the fern", None),
        ("me what we decided on Friday", None),
        ("tomorrow 15:00", None),
        ("call the vendor", None),
    ],
)
def test_the_command_reads_one_time_and_a_text_or_nothing(words, read):
    found = read_reminder(words, datetime.fromisoformat(MONDAY))
    assert (
        found and (found.text, found.day and f"{found.day:%m-%d}", found.at and f"{found.at:%H:%M}", found.every)
    ) == read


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
    assert not await sweep(offline, "03-06 16:00") and not offline.holds("zucchini")
