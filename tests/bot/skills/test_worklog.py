"""`/worklog`."""

import re

from tests.support.scripted_reader import claim


def sections(reply):
    return re.findall(r"^• ([^:]+):", reply.text, re.M)


def named(name, type="project"):
    return {"name": name, "type": type, "id": f"n{len(name)}"}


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
        "LAST  WEEK": "23", "지난주": "23", "2026-03-01": "1",
        "Q1": "12345", "this quarter": "12345", "2026 q1": "12345", "이번 분기": "12345", "H1": "12345", "Q4": "",
        "March 1 to March 8": "123", "3월 2일~3월 9일": "234",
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
    lines = [line for line in log.text.splitlines() if line.startswith("•")]
    assert "done: 4" in log and all(line.count("<https://") == 1 for line in lines)
    assert sections(log) == ["Shipped", "Shipped", "Reviewed", "In progress", "Reported done", "Date passed, no result"]
    assert "Never mind" not in log and "retro notes · unconfirmed" in log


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
    assert all(words in now for words in ("done: 1", "Long runner", "clean the logs", "the cache"))
    past = await team.say("U1", "/worklog last week")
    assert "settled later: write the runbook" in past and "Reported done" not in past


async def test_the_week_is_told_by_project_with_what_was_decided_slipped_and_unplanned(team):
    checkout = [named("checkout")]
    part = {"relation": "part_of", "entities": [named("tax", "service"), *checkout]}
    await team.github(1, title="Cart totals", author="sam", body="Closes #2")
    await team.github(2, type="issue", title="Wrong totals", assignees=["sam"])
    await team.github(3, title="Bump deps", author="sam", state="merged")
    await team.talk(
        ("U3", "tax is part of checkout", claim("tax is part of checkout", "", kind="concept", **part)),
        (
            "U1",
            "acme/web#1 for checkout is mine",
            claim("acme/web#1 for checkout", entities=checkout, traits=["merge_finishes"]),
        ),
        ("U1", "tax rules by Tuesday", claim("tax rules", when="Tuesday", entities=[named("tax", "service")])),
        ("U1", "checkout uses Stripe", claim("checkout uses Stripe", kind="decision", entities=checkout)),
        ("U1", "lost today to the Redis outage", claim("the Redis outage", kind="event", traits=["unplanned"])),
        (
            "U1",
            "Friday, as legal is slow",
            claim("Friday", act="move", about="tax rules", when="Friday", reason="legal is slow"),
        ),
    )
    await team.github(1, state="merged")
    await team.github(2, state="closed")
    log = await team.say("U1", "/worklog")
    assert re.findall(r"^(checkout|acme/web|Other|• [^:]+)", log.text, re.M) == [
        "checkout", "• Shipped", "• Decided", "• Slipped", "acme/web", "• Shipped", "Other", "• Unplanned",
    ]  # fmt: skip
    assert "due Fri, Mar 6 · first Tue, Mar 3 · reason: legal is slow" in log and "Wrong totals" not in log


async def test_an_unmerged_pull_request_is_not_done_and_one_untouched_for_a_month_is_not_in_progress(offline):
    await offline.github(1, title="Forgotten", author="sam")
    await offline.github(2, title="Fresh", author="sam", at="04-06 10:00")
    await offline.mention("U1", "I'll land #2 by Friday")
    await offline.mention("U1", "I finished #2")
    log = await offline.say("U1", "/worklog")
    assert "done: 0" in log and sections(log) == ["Reported done, but not merged"]
    assert sections(await offline.say("U1", "/worklog March 2 to March 8")) == ["In progress"]


async def test_a_date_that_is_brought_forward_has_not_slipped(offline):
    await offline.say("U1", "I'll write the runbook by Friday")
    await offline.say("U1", "I'm moving the runbook to Wednesday")
    assert sections(await offline.say("U1", "/worklog")) == ["In progress"]


async def test_a_quarters_log_has_totals_folds_its_reviews_and_is_summed_up_for_a_self_review(team):
    for number in range(1, 15):
        mine = {"author": "sam"} if number < 9 else {"author": "minji", "review": {"by": "sam", "state": "approved"}}
        await team.github(number, title=f"Change{number}", state="merged", **mine)
    log = await team.say("U1", "/worklog last quarter", at="04-02 10:00")
    assert "Shipped 8 · Reviewed 6" in log and sections(log) == ["Shipped"] * 8 + ["Reviewed (6)"]
    assert "begins on Mon, Mar 2" in log
    assert len(team.claude.asked[-1].data["shipped"]) == 8 and "self-review" in str(team.claude.asked[-1])
