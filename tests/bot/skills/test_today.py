"""`/today`."""

import pytest

from bot.skills.day.priority import priority
from memory.domain.tasks import Task
from tests.support.scripted_reader import claim
from tests.support.team import start

APPROVED = {"by": "minji", "state": "approved"}


def line_of(reply, words):
    (line,) = [line for line in reply.text.splitlines() if words in line]
    return line


def reasons(reply):
    return [line[2:].split(":")[0] for line in reply.text.splitlines() if line.startswith("• ")]


async def test_the_plan_is_ranked_and_only_ones_own(team):
    await team.say("U1", "I'll write the retro notes by March 20.")
    await team.say("U1", "I'll renew the domain by today.")
    await team.say("U1", "I'll send the invoice by tomorrow.")
    await team.say("U1", "I'll fix the footer in acme/web#1 by Wednesday.")
    await team.say("U3", "I'll order the chairs by tomorrow.", "C2")
    await team.github(1, type="issue", title="Footer typo", author="minji", assignees=["sam"])
    await team.github(2, title="Resize uploads", author="minji", reviewers=["sam"])
    await team.github(3, type="issue", title="Dark mode", author="minji", assignees=["sam"])
    plan = await team.say("U1", "/today", "C1", at="03-03 09:00")
    order = ["send the invoice", "renew the domain", "Resize uploads", "fix the footer", "Dark mode", "retro notes"]
    assert sorted(order, key=plan.text.index) == order
    assert "chairs" not in plan and "fix the footer" in line_of(plan, "Footer typo")
    assert [reply.to for reply in plan.all] == ["ephemeral"]


async def test_mondays_plan_is_set_against_fridays(team):
    await team.say("U2", "오늘까지 배포 체크리스트를 정리하겠습니다", at="03-06 09:00")
    await team.say("U2", "오늘까지 회고 자료를 작성하겠습니다")
    assert "지난 계획" not in await team.say("U2", "/today")
    await team.say("U2", "배포 체크리스트 정리 완료했습니다")
    plan, previous = (await team.say("U2", "/today", at="03-09 09:00")).text.split("지난 계획")
    assert "회고 자료 작성 · 결과 미확인" in plan
    assert "2건: 1건 정리, 1건 이월" in previous and "배포 체크리스트 정리 · 완료 보고" in previous
    assert "지난 계획" not in await team.say("U2", "/today", at="03-12 09:00")


async def test_an_empty_plan_names_the_next_step(team):
    plan = await team.say("U3", "/today")
    assert "Tell me one" in plan and "/daybook link" in plan


async def test_as_a_mention_the_plan_shows_only_what_the_channel_may_see(team):
    await team.say("U1", "I'll book the Otter interview by today.")
    await team.mention("U1", "I'll renew the domain by today.")
    for words in ("today", "/today", "What should I do today?", "오늘 할 일 알려줘"):
        plan = await team.mention("U1", words)
        assert "renew the domain" in plan and "Otter" not in plan


async def test_the_prompt_holds_the_plan_and_what_search_found_around_it(team):
    await team.github(2, title="Resize uploads", author="minji", reviewers=["sam"])
    await team.say("U3", "acme/web#2 blocks the launch", "C2")
    team.claude.says("Start with Resize uploads, which blocks the launch.", "Resize", "launch")
    plan = await team.say("U1", "/today")
    data = team.claude.asked[-1].data
    assert "Resize uploads" in str(data["plan"]) and "blocks the launch" in str(data["evidence"])
    assert "Start with Resize uploads" in plan


async def test_a_promise_hides_only_its_own_task_and_what_is_left_untouched_folds(offline):
    await offline.github(1, title="Resize uploads", author="minji", reviewers=["sam"])
    await offline.github(2, type="issue", title="Dark mode", assignees=["sam"])
    await offline.github(3, title="New schema", author="minji")
    await offline.mention("U1", "I'll write the announcement for #1")
    await offline.mention("U1", "I finished #2")
    await offline.mention("U1", "I'll ship the export")
    await offline.mention("U1", "I'll ship it after #3 is merged")
    plan = await offline.say("U1", "/today")
    assert "Resize uploads" in plan and "On hold: ship the export" in plan
    assert "Reported done, but still open" in line_of(plan, "Dark mode") and "ship it" not in plan
    assert "may need a new plan" in await offline.github(3, state="closed")
    assert "over 14 days: 2" in await offline.say("U1", "/today", at="04-20 10:00")


async def test_the_last_working_day_is_the_one_before_a_public_holiday(offline):
    await offline.play(users=[{"id": "U1", "country": "KR"}], at="10-08 10:00")  # the 9th is Hangul Day
    await offline.say("U1", "I finished the kiln report")
    assert "kiln report" in await offline.say("U1", "/daybook standup", at="10-12 09:00")


async def test_a_bulk_done_of_any_size_can_be_undone(offline):
    for first in (0, 40):
        await offline.say("U1", " ".join(f"I'll paint shed{n} by Friday." for n in range(first, first + 40)))
    await offline.say("U1", "/today", at="04-06 10:00")
    assert "80" in await offline.click("U1", "clean_up", "report")
    await offline.click("U1", "undo")
    assert {fact["status"] for fact in await offline.facts()} == {"unconfirmed"}


async def test_what_hurts_most_to_leave_comes_first_and_each_line_says_why(offline):
    for number in (1, 2):
        await offline.github(number, type="issue", title=f"Old chore{number}", assignees=["sam"])
    await offline.github(3, title="Long wait", author="minji", reviewers=["sam"], at="04-06 10:00")
    await offline.github(4, title="Short wait", author="minji", reviewers=["sam"], at="04-08 10:00")
    await offline.github(5, title="Green", author="sam", review=APPROVED, checks={"ci": "success"})
    await offline.github(6, title="Rework", author="sam", review={"by": "minji", "state": "changes_requested"})
    await offline.github(7, title="Broken", author="sam", checks={"ci": "failure"}, review=APPROVED)
    await offline.github(8, title="Sketch", author="sam", draft=True, checks={"ci": "failure"})
    await offline.github(9, type="issue", title="Payments down", assignees=["sam"], labels=["bug", "P0"])
    await offline.say("U1", "I'll send the invoice by tomorrow")
    plan = await offline.say("U1", "/today", at="04-09 10:00")
    assert reasons(plan) == [
        "Urgent (P0)", "Due today", "CI is failing", "Changes requested", "Your review is requested",
        "Your review is requested", "Ready to merge",
    ]  # fmt: skip
    assert plan.text.index("Long wait") < plan.text.index("Short wait") and "for 3 days" in line_of(plan, "Long wait")
    assert "for a month: 3" in plan and "chore" not in plan and "Sketch" not in plan
    assert "Can wait" in line_of(await offline.click("U1", "more"), "Sketch")


async def test_a_review_that_holds_up_a_colleagues_promise_goes_first_unless_the_promise_is_private(offline):
    await offline.github(1, title="Older", author="minji", reviewers=["sam"])
    await offline.github(2, title="Schema", author="minji", reviewers=["sam"], at="03-03 10:00")
    await offline.say("U3", "I'll ship the Otter import once acme/web#2 is merged")
    plan = await offline.say("U1", "/today")
    assert plan.text.index("Older") < plan.text.index("Schema") and "Otter" not in plan
    await offline.mention("U3", "I'll ship the export by Friday once #2 is merged")
    plan = await offline.say("U1", "/today")
    assert plan.text.index("Schema") < plan.text.index("Older")
    assert "Dana needs it for “ship the export”, due Fri, Mar 6" in line_of(plan, "Schema")


async def test_a_promised_issue_is_one_line_with_its_pull_request_and_stays_until_it_is_closed(offline):
    await offline.github(1, type="issue", title="Payments down", assignees=["sam"], labels=["P0"])
    await offline.say("U1", "/today")
    await offline.mention("U1", "I'll fix #1 by Friday")
    await offline.github(2, title="Retry charges", author="sam", body="Fixes #1", checks={"ci": "failure"})
    plan = await offline.say("U1", "/today", at="03-03 09:00")
    assert reasons(plan) == ["Urgent (P0)"] and "0 of 1 settled, 1 carried" in plan
    assert all(words in line_of(plan, "Payments down") for words in ("due Fri, Mar 6", "Retry charges", "is failing"))
    await offline.mention("U1", "I finished #1")
    plan = await offline.say("U1", "/today", at="03-04 09:00")
    assert reasons(plan) == ["Urgent (P0)"] and "0 of 1 settled" in plan
    await offline.github(2, state="merged")
    await offline.github(1, state="closed")
    assert "1 of 1 settled" in await offline.say("U1", "/today", at="03-05 09:00")


async def test_a_team_teaches_its_own_labels_in_words_and_can_take_that_back(team):
    await team.github(1, type="issue", title="Tidy", assignees=["sam"], labels=["P1"])
    await team.github(2, type="issue", title="Leak", assignees=["sam"], labels=["Code-Red"])
    assert reasons(await team.say("U1", "/today")) == ["High priority (P1)", "Assigned to you"]
    label = [{"name": "code red", "type": "concept", "id": "n1"}]
    team.claude.reads(claim("code red means drop everything", "", kind="concept", traits=["urgent"], entities=label))
    assert "“code red” now counts as urgent" in await team.mention("U3", "on GitHub, code red means drop everything")
    assert reasons(await team.say("U1", "/today")) == ["Urgent (Code-Red)", "High priority (P1)"]
    await team.click("U3", "undo")
    assert "Urgent" not in await team.say("U1", "/today")


async def test_a_near_milestone_raises_an_issue_and_a_low_label_folds_it(offline):
    await offline.github(1, type="issue", title="Someday", assignees=["minji"], labels=["priority: low"])
    await offline.github(2, type="issue", title="Plain", assignees=["minji"])
    await offline.github(3, type="issue", assignees=["minji"], milestone={"title": "v2", "due": "2026-03-06"})
    plan = await offline.say("U2", "/today")
    assert reasons(plan) == ["v2 마감 3월 6일(금)", "담당 이슈"] and "Someday" not in plan


@pytest.mark.parametrize(
    ("level", "labels"),
    [
        ("urgent", "P0 | p-0 | priority: 0 | Priority/Critical | 🔥 urgent | SEV-1 | severity: critical | P0-critical"),
        ("urgent", "priority/critical-urgent | release-blocker | 긴급 | 우선순위: 긴급 | severity 1 | type: hotfix"),
        ("urgent", "P-critical | Pri0 | P0: Drop everything | bug/P0 | critical bug | :fire: urgent | 1 - Critical"),
        ("urgent", "status: urgent | Priority: Very High | 긴급 수정 | 우선순위:최상 | D-0"),
        ("high", "P-high | Pri-1 | Severity: Major | 우선순위: 상"),
        (None, "major | incident follow-up | critical path | 2026"),
        ("high", "P1 | high priority | priority:high | priority/important-soon | sev2"),
        ("low", "P3 | Low Priority | priority/backlog | nice-to-have"),
        (None, "not urgent | non-critical | blocked | high effort | P2 | sev10 | bug | priority | low-level"),
    ],
)
def test_the_usual_priority_labels_are_known_as_teams_write_them(level, labels):
    task = {"ref": "a/b#1", "place": "", "url": "", "is_change": False, "state": "open", "updated_at": start()}
    for label in labels.split(" | "):
        assert priority([Task(**task, title="x", labels=(label,))], {})[0] == level, label
        assert priority([Task(**task, title=f"[{label}] x")], {})[0] == (level if len(label) <= 20 else None), label


async def test_a_review_keeps_its_owners_promise_to_review_and_nobody_elses(offline):
    await offline.github(5, title="Resize uploads", author="ghost", reviewers=["sam", "minji"])
    await offline.mention("U1", "I'll review #5 today")
    await offline.mention("U2", "오늘까지 #5 리뷰하겠습니다")
    await offline.github(5, review={"by": "sam", "state": "approved"}, at="03-02 14:00")
    facts = await offline.facts("U1", "C1", "commitment", at="03-03 10:00")
    assert {fact["owner"]: fact["status"] for fact in facts} == {"U1": "confirmed", "U2": "unconfirmed"}
    assert reasons(await offline.say("U1", "/worklog")) == ["Reviewed"]


async def test_a_bots_pull_request_is_its_assignees_and_a_promise_says_that_its_issue_was_given_up(offline):
    await offline.github(1, author="dependabot[bot]", assignees=["sam"], checks={"tests": "failure"})
    await offline.github(3, type="issue", title="Dark mode", labels=["P0"])
    await offline.mention("U1", "I'll fix #3 by Friday")
    await offline.github(3, state="not_planned")
    plan = await offline.say("U1", "/today")
    assert reasons(plan) == ["CI is failing", "Later"] and "closed without a result" in line_of(plan, "Dark mode")


async def test_each_issue_that_one_pull_request_closes_keeps_its_own_priority_and_a_label_outranks_a_title(offline):
    await offline.github(6, type="issue", title="Typo", assignees=["sam"])
    await offline.github(7, type="issue", title="[BE][P0] Crash", assignees=["sam"])
    await offline.github(8, title="Both", author="sam", body="Fixes #6, fixes #7", checks={"tests": "failure"})
    await offline.github(9, type="issue", title="P0: Calmed down", assignees=["sam"], labels=["P3"])
    plan = await offline.say("U1", "/today")
    assert reasons(plan) == ["Urgent (P0)", "CI is failing"] and "Both" in line_of(plan, "Crash")


async def test_a_bots_comment_revives_nothing_and_a_later_change_takes_nothing_from_a_past_week(offline):
    for number, title in ((1, "Forgotten"), (2, "Alive")):
        await offline.github(number, title=title, author="sam")
    await offline.github(2, comment={"by": "sam", "body": "Rebased"}, at="04-07 10:00")
    await offline.github(1, comment={"by": "github-actions[bot]", "body": "Stale"}, labels=["stale"])
    await offline.github(2, comment={"by": "minji", "body": "Ping"}, at="04-13 10:00")
    for words in ("/today", "/worklog last week"):
        assert "Alive" in (reply := await offline.say("U1", words)) and "Forgotten" not in reply
