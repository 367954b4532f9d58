"""What a snapshot knows of an item, and what it costs."""

import asyncio
from datetime import date, datetime, timedelta

import pytest

from bot.core.store.tracked import TrackedItem
from tests.support.team import seoul


async def tasks(team):
    return {task.ref: task for task in await (await team.services.memory.everywhere()).tasks()}


async def task(team, number=1):
    return (await tasks(team))[f"acme/web#{number}"]


def at(day_and_time):
    return datetime.fromisoformat(seoul(day_and_time))


async def test_a_task_carries_its_labels_milestone_and_waits(offline):
    await offline.github(2, type="issue", labels=["P0"], milestone={"title": "v2", "due": "2026-03-13"})
    await offline.github(1, author="kai", body="Fixes #2", draft=True, reviewers=["sam"], at="03-03 09:00")
    await offline.github(1, draft=False, at="03-04 09:00")
    await offline.github(1, reviewers=["sam", "minji"], at="03-05 09:00")
    issue, pull = await task(offline, 2), await task(offline)
    assert (issue.labels, issue.milestone, issue.milestone_due) == (("P0",), "v2", date(2026, 3, 13))
    assert (pull.opener, pull.author, pull.closes, pull.created_at) == ("kai", None, ("acme/web#2",), at("03-03 09:00"))
    assert pull.asked_at == (("U1", at("03-04 09:00")), ("U2", at("03-05 09:00")))
    assert pull.waiting_since == at("03-04 09:00")
    await offline.github(2, labels=[], milestone=False)
    assert ((await task(offline, 2)).labels, (await task(offline, 2)).milestone) == ((), "")


async def test_checks_and_conflicts_are_seen_though_they_update_nothing(offline):
    await offline.github(1, author="sam", checks={"tests": "in_progress"})
    await offline.step(job="github", at="03-02 11:00")
    before = await task(offline)
    await offline.github(1, checks={"tests": "failure", "lint": "success"}, conflicts=True, at="03-03 10:00")
    after = await task(offline)
    assert (before.ci, after.ci, after.conflicts, after.updated_at) == ("pending", "failing", True, before.updated_at)
    offline.hub.merges_unknown = True
    await offline.github(1, checks={"tests": "success"}, conflicts=False)
    assert ((await task(offline)).ci, (await task(offline)).conflicts) == ("passing", True)
    offline.hub.merges_unknown = False
    await offline.step(job="github")
    assert not (await task(offline)).conflicts


async def test_refused_checks_cost_only_the_checks_and_the_plan_says_so(offline):
    await offline.github(1, author="sam", review={"by": "minji", "state": "approved"})
    plan = await offline.say("U1", "/today", at="03-02 11:00")
    assert "Ready to merge" in plan and "could not read" not in plan
    await offline.step(job="github")
    offline.hub.refused = {"checks"}
    await offline.github(1, checks={"tests": "failure"})
    (line,) = [line for line in (await offline.say("U1", "/today")).text.splitlines() if "Approved: " in line]
    assert "could not read its CI" in line and not (await offline.services.people.get("U1")).github_failed
    offline.hub.refused = set()
    await offline.step(job="github")
    assert "CI is failing" in await offline.say("U1", "/today")


@pytest.mark.parametrize("required", [False, True])
async def test_a_new_request_to_whoever_asked_for_changes_waits_for_review_again(offline, required):
    await offline.github(1, author="sam", reviewers=["minji", "kai"])
    offline.hub.repositories["acme/web"].requires_review = required
    decisions = []
    for step in (
        {"review": {"by": "minji", "state": "changes_requested"}},
        {"review": {"by": "kai", "state": "approved"}},
        {"reviewers": ["minji"]},
        {"review": {"by": "minji", "state": "approved"}, "at": "03-03 10:00"},
        {"review": {"by": "minji", "state": "commented"}},
    ):
        await offline.github(1, **step)
        decisions.append((await task(offline)).decision)
    assert decisions == ["changes_requested", "changes_requested", None, "approved", "approved"]
    assert ((await task(offline)).decided_at, (await task(offline)).waiting_since) == (at("03-03 10:00"), None)


async def test_a_teams_review_request_reaches_its_present_members_but_not_the_author(offline):
    offline.hub.teams["acme/core"] = ["sam"]
    await offline.play(at="03-02 10:30")
    offline.hub.put("acme/web", 1, author="sam", reviewers=["acme/core"])
    await offline.step(job="github", at="03-02 11:00")
    assert (await task(offline)).waiting_since == at("03-02 10:30") and not (await task(offline)).reviewers
    offline.hub.teams["acme/core"].append("minji")
    await offline.step(job="github")
    assert (await task(offline)).asked_at == (("U2", at("03-02 10:30")),)


async def test_an_unlinked_persons_work_is_known_while_open_and_theirs_for_two_weeks_once_linked(offline):
    await offline.github(1, title="Alder", author="dana", state="merged")
    await offline.github(2, title="Birch", author="dana", state="merged", at="03-10 10:00")
    await offline.github(3, title="Cedar", author="dana")
    await offline.step(job="github", at="03-20 10:00")
    assert list(await tasks(offline)) == ["acme/web#3"] and await offline.facts() == []
    assert offline.holds("Alder") == offline.holds("Birch") == []
    await offline.play(users=[{"id": "U3", "github": "dana"}])
    await offline.step(job="github")
    assert {ref: one.author for ref, one in (await tasks(offline)).items()} == {"acme/web#2": "U3", "acme/web#3": "U3"}
    assert len(await offline.facts("U3")) == 3


async def test_the_work_of_someone_who_opted_out_is_kept_only_where_it_waits_for_a_colleague(offline):
    await offline.services.people.set("U2", opted_out=True)
    await offline.github(1, title="Alder", author="minji")
    await offline.github(2, title="Birch", author="minji", reviewers=["sam"])
    assert [(one.title, one.author, one.opener) for one in (await tasks(offline)).values()] == [("Birch", None, "")]
    assert offline.holds("Alder") == []


async def test_forgetting_someone_takes_them_off_their_work_at_once_and_for_good(team):
    await team.play(users=[{"id": "U3", "github": "quillon"}])
    await team.github(1, author="quillon", reviewers=["sam"])
    await team.github(2, author="quillon", review={"by": "sam", "state": "approved"}, state="merged")
    await team.github(3, author="sam", reviewers=["quillon"])
    await team.step(job="github", at="03-02 11:00")
    await team.say("U3", "/daybook forget me")
    await team.click("U3", "forget")
    assert "U3" not in str(await tasks(team)) and team.holds("quillon") == []
    rows = {row.number: row for row in (await TrackedItem.all(team.services.people.database)).values()}
    assert [len(row.reasons) for row in rows.values()] == [1, 1, 1] and rows[2].accounts == {team.hub.account("sam")}
    await team.github(1, title="Alder", state="merged", at="03-03 10:00")
    assert (await task(team)).title == "Alder" and team.holds("quillon") == []


async def test_a_quiet_snapshot_costs_the_same_however_many_people_there_are(offline):
    async def cost():
        for minutes in (10, 20):
            offline.stage.clock.now += timedelta(minutes=minutes)
            before, offline.hub.calls[:] = offline.hub.limits.spent.copy(), []
            await offline.step(job="github")
        return offline.hub.limits.spent - before, len(offline.hub.calls)

    await offline.github(1, author="sam")
    few = await cost()
    await offline.play(users=[{"id": f"P{number}", "github": f"dev{number}"} for number in range(30)])
    for number in range(30):
        offline.hub.put("acme/web", number + 2, author=f"dev{number}")
    assert await cost() == few and few[0] == {"graphql": 2}


async def test_told_to_wait_nothing_is_sent_until_then(offline):
    await offline.github(1, title="Alder", author="sam")
    offline.hub.fail("/graphql", status=403, headers={"Retry-After": "900"})
    await offline.step(job="github", at="03-02 11:00")
    offline.hub.put("acme/web", 2, title="Birch", author="sam")
    offline.hub.calls.clear()
    await offline.step(job="github", at="03-02 11:10")
    assert "could not read GitHub" in await offline.say("U1", "/today") and offline.hub.calls == []
    await offline.step(job="github", at="03-02 11:20")
    assert "Birch" in await offline.say("U1", "/today")


async def test_a_backlog_leaves_half_of_the_limit_and_goes_on_later(offline):
    for number in range(1, 61):
        offline.hub.put("acme/web", number, author="sam")
    offline.hub.rate_limits = True
    offline.hub.limits.spend("core", 2500)
    await offline.step(job="github", at="03-02 10:05")
    assert len(await tasks(offline)) == 25 and (await offline.services.people.get("U1")).github_failed
    await offline.step(job="github", at="03-02 11:10")
    assert len(await tasks(offline)) == 60 and not (await offline.services.people.get("U1")).github_failed


async def test_what_could_not_be_read_removes_nothing_and_is_read_later(offline):
    await offline.github(1, type="issue", title="Alder", assignees=["sam"])
    await offline.step(job="github", at="03-02 11:00")
    offline.hub.refused = {"issues"}
    await offline.github(2, type="issue", title="Birch", assignees=["sam"], at="03-02 12:00")
    await offline.step(job="github", at="03-02 13:00")
    assert [(one.title, one.state) for one in (await tasks(offline)).values()] == [("Alder", "open")]
    offline.hub.refused = set()
    offline.hub.put("acme/web", 3, title="Cedar", author="minji")
    offline.hub.fail("/issues/2/events", status=404)
    await offline.step(job="github", at="03-02 14:00")
    failed = [(await offline.services.people.get(user)).github_failed for user in ("U1", "U2")]
    assert failed == [True, False] and len(await tasks(offline)) == 2
    await offline.step(job="github", at="03-02 15:00")
    assert (await task(offline, 2)).assignees == {"U1"}


async def test_waiting_snapshots_hold_one_worker_between_them(offline):
    jobs = offline.daybook.jobs
    async with offline.services.locks.hold("github"):
        taken = [asyncio.create_task(jobs.take("github", key)) for key in ["", "", *(f"U{n}" for n in range(16))]]
        await asyncio.wait_for(asyncio.gather(*taken[1:]), 10)
    await offline.settle()
    assert taken[0].done() and offline.hub.calls.count(("GET", "/user/orgs")) <= 2


async def test_a_renamed_login_keeps_its_link_and_its_private_work(offline):
    await offline.github(1, "acme/vault", title="Alder", author="sam", private=True)
    before = offline.hub.users.pop("sam")
    offline.hub.users["samuel"] = after = type(before)(before.id, "samuel")
    offline.hub.account("sam")
    offline.hub.repositories["acme/vault"].readers = {after}
    assert "Alder" in await offline.say("U1", "/today")
    await offline.github(1, "acme/vault", author="samuel")
    assert (await offline.services.people.get("U1")).github.login == "samuel"
