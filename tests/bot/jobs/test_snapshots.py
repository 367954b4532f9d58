"""The GitHub snapshot."""

from datetime import timedelta


async def changes(team):
    return (await team.services.memory.journal.head())[1]


async def test_each_change_is_kept_at_its_real_time_and_no_change_stores_nothing(team):
    team.hub.put("acme/web", 1, title="Cache thumbnails", author="sam", reviewers=["minji"])
    await team.play(at="03-03 11:00")
    team.hub.put("acme/web", 1, review={"by": "minji", "state": "approved"})
    await team.play(at="03-04 12:00")
    team.hub.put("acme/web", 1, state="merged")
    await team.step(job="github", at="03-06 09:00")
    events = [(fact["text"].split(" acme")[0], fact["owner"], fact["valid_from"][5:13]) for fact in await team.facts()]
    assert sorted(events) == [
        ("merged", "U1", "03-04T12"),
        ("opened", "U1", "03-02T10"),
        ("review requested", "U2", "03-02T10"),
        ("reviewed", "U2", "03-03T11"),
    ]
    before = await changes(team)
    await team.step(job="github", at="03-06 09:10")
    assert await changes(team) == before


async def test_todos_leave_the_plan_when_they_leave_the_person(team):
    await team.github(1, type="issue", title="Footer typo", author="minji", assignees=["sam"])
    await team.github(2, title="Resize uploads", author="minji", reviewers=["sam"])
    await team.github(3, title="Half an idea", author="minji", reviewers=["sam"], draft=True)
    plan = await team.say("U1", "/today")
    assert "Footer typo" in plan and "Resize uploads" in plan and "Half an idea" not in plan
    await team.github(1, assignees=["someone-else"])
    await team.github(2, review={"by": "sam", "state": "approved"})
    assert "Nothing is open" in await team.say("U1", "/today")


async def test_every_page_of_a_list_is_read(team):
    for number in range(1, 106):
        team.hub.put("acme/web", number, type="issue", title=f"Bug {number}", author="minji", assignees=["sam"])
    await team.step(job="github")
    assert "98 more." in await team.say("U1", "/today")
    assert (await team.click("U1", "more")).text.count("Assigned to you") == 105


async def test_work_that_search_shows_late_is_found_at_once(team):
    team.hub.search_lag = timedelta(minutes=15)
    await team.github(1, title="Cache thumbnails", author="sam", state="merged")
    assert "Cache thumbnails" in await team.say("U1", "/worklog today")


async def test_a_failed_snapshot_never_looks_like_nothing_to_do(team):
    team.hub.down = True
    await team.step(job="github")
    plan = await team.say("U1", "/today")
    assert "could not read GitHub" in plan and "Nothing is open" not in plan
    team.hub.down = False
    await team.github(1, type="issue", title="Footer typo", author="minji", assignees=["sam"])
    team.hub.refused = {"issues"}
    await team.step(job="github", at="03-02 12:00")
    for command in ("/today", "/worklog"):
        assert "are as of Mon, Mar 2 10:00" in await team.say("U1", command)
    assert "Footer typo" in await team.say("U1", "/today")
    team.hub.refused = set()
    await team.step(job="github")
    assert "could not read" not in await team.say("U1", "/today")


async def test_github_data_costs_no_model_call(team):
    await team.github(1, title="Cache thumbnails", author="sam", state="merged")
    assert len(await team.facts()) == 2
    assert team.claude.asked == []
