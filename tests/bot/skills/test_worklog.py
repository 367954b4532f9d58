"""`/worklog`."""

import re


async def test_ranges_are_read_in_the_askers_zone_with_weeks_from_monday(team):
    await team.play(users=[{"id": "U1", "tz": "America/Los_Angeles"}])
    merges = [
        "03-01T23:30:00-08:00",
        "03-02T00:30:00-08:00",
        "03-08T23:30:00-07:00",
        "03-09T23:30:00-07:00",
        "03-10T08:00:00-07:00",
    ]
    for number, at in enumerate(merges, 1):
        await team.github(number, title=f"Change{number}", author="sam", state="merged", at=f"2026-{at}")
    expected = {
        "today": "5", "오늘": "5", "Yesterday": "4", "어제": "4", "this week": "45", "이번 주": "45", "": "45",
        "LAST  WEEK": "23", "지난주": "23", "2026-03-01": "1", "March 1 to March 8": "123", "3월 2일~3월 9일": "234",
    }  # fmt: skip
    for words, numbers in expected.items():
        log = await team.say("U1", f"/worklog {words}")
        assert "".join(sorted(re.findall(r"Change(\d)", log.text))) == numbers, words
    assert "Change2" in await team.mention("U1", "지난주 업무 일지 보여줘")
    assert "Change4" in await team.mention("U1", "worklog yesterday")


async def test_each_piece_of_work_is_counted_once_and_has_a_link(team):
    await team.github(1, title="Cache thumbnails", author="sam")
    await team.say("U1", "I'll merge acme/web#1 by Friday.")
    await team.github(1, state="merged")
    await team.github(2, title="Still open", author="sam")
    await team.github(3, title="Resize uploads", author="minji", review={"by": "sam", "state": "approved"})
    await team.github(4, type="issue", title="Footer typo", assignees=["sam"], state="closed")
    await team.github(5, type="issue", title="Never mind", assignees=["sam"], state="not_planned")
    await team.say("U1", "I finished the on-call handbook.")
    await team.say("U1", "I'll write the retro notes by today.")
    log = await team.say("U1", "/worklog this week", at="03-04 10:00")
    done, open_ = log.text.split("Date passed")
    lines = [line for line in done.splitlines() if line.startswith("•")]
    assert "done: 5" in log and len(lines) == 5
    assert all("<https://" in line for line in lines)
    assert re.findall(r"^(\w+).* \(1\)$", done, re.M) == ["Merged", "Issues", "Reported", "Reviewed", "Opened"]
    assert "Never mind" not in log and "retro notes · unconfirmed" in open_


async def test_a_range_that_cannot_be_read_gets_examples(team):
    assert "Try today, yesterday, this week" in await team.say("U1", "/worklog whenever it was")
    assert "오늘, 어제, 이번 주" in await team.say("U2", "/worklog 2026-02-30")


async def test_the_prompt_holds_the_work_and_only_that_periods_talk(team):
    await team.say("U1", "Thumbnails were slow back in the winter", "C2")
    await team.say("U1", "Thumbnails now load twice as fast", "C2", at="03-09 10:00")
    await team.github(1, title="Cache thumbnails", author="sam", state="merged")
    team.claude.says("You made thumbnails faster.", "Cache")
    log = await team.say("U1", "/worklog this week")
    prompt = team.claude.asked[-1].text
    assert "Cache thumbnails" in prompt and "twice as fast" in prompt and "winter" not in prompt
    assert "You made thumbnails faster. <https://github.com/acme/web/pull/1|[1]>" in log and "done: 1" in log


async def test_this_week_carries_what_is_open_and_a_past_week_keeps_what_was_due_then(team):
    await team.github(1, title="Long runner", author="sam")
    for words in ("write the runbook by Tuesday", "clean the logs", "fix the cache by Thursday"):
        await team.say("U1", f"I'll {words}")
    await team.say("U1", "I finished the runbook", at="03-10 10:00")
    now = await team.say("U1", "/worklog")
    assert all(words in now for words in ("done: 1", "In progress (2)", "Long runner", "clean the logs", "the cache"))
    past = await team.say("U1", "/worklog last week")
    assert "settled later (1)\n• write the runbook" in past and "Reported, not yet seen" not in past
