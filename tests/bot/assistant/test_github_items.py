"""Live questions about pull requests and issues."""

import pytest


async def ask(team, user="U1", channel=None, at=None, **arguments):
    team.claude.does("github_items", **arguments)
    reply = await team.say(user, "@daybook what is going on on GitHub?", channel, **{"at": at} if at else {})
    (result,) = team.claude.asked[-1].results
    return result, reply


async def numbers(team, **arguments):
    return sorted(int(one["ref"].partition("#")[2]) for one in (await ask(team, **arguments))[0]["evidence"])


@pytest.fixture
async def team(team):
    put, approved = team.hub.put, {"by": "minji", "state": "approved"}
    put("acme/web", 1, title="Alder", author="kai", checks={"tests": "failure"}, review=approved, labels=["Bug"])
    put("acme/web", 2, title="Birch", author="sam", reviewers=["minji"], milestone={"title": "v2", "due": "2026-03-13"})
    put("acme/web", 3, title="Cedar", author="sam", draft=True, conflicts=True)
    put("acme/api", 4, title="Damson", author="sam", review={"by": "minji", "state": "changes_requested"})
    put("acme/api", 5, title="Elder", type="issue", labels=["bug"])
    put("acme/api", 6, title="Fir", type="issue", body="The quince cache leaks", state="closed")
    put("acme/vault", 7, title="Gorse quince", author="minji", checks={"tests": "failure"}, private=True)
    put("acme/vault", 8, title="Hazel quince", author="kai", state="merged")
    await team.step(job="github", at="03-02 10:10")
    return team


async def test_items_are_filtered_by_their_signals_within_what_the_asker_may_see(team):
    for arguments, expected in (
        ({"any_of": ["red", "waiting_for_review"]}, [1, 2]),
        ({"any_of": ["approved"]}, [1]),
        ({"any_of": ["changes_requested", "conflicts"], "drafts": "none"}, [4]),
        ({"label": "bug", "kind": "issue"}, [5]),
        ({"repository": "api", "author": "me"}, [4]),
        ({"author": "Kai"}, [1]),
        ({"reviewer": "U2", "milestone": "V2"}, [2]),
        ({"any_of": ["red"], "user": "U2"}, [1, 7]),
        ({"any_of": ["red"], "user": "U2", "channel": "C1"}, [1]),
    ):
        assert await numbers(team, **arguments) == expected, arguments


async def test_the_model_is_shown_the_signals(team):
    found = {one["title"]: one for one in (await ask(team, refs=["acme/web#1", "acme/web#2"]))[0]["evidence"]}
    assert found["Alder"].items() >= {"ci": "failing", "review": "approved", "author_on_github": "kai"}.items()
    assert found["Birch"].items() >= {"waiting_for_review_since": "Mon 2026-03-02 10:00", "milestone": "v2"}.items()


async def test_an_old_snapshot_is_refreshed_at_most_once_a_minute(team):
    team.hub.put("acme/web", 2, checks={"tests": "failure"})
    assert await numbers(team, any_of=["red"]) == [1]
    assert await numbers(team, any_of=["red"], at="03-02 10:12") == [1, 2]
    team.hub.calls.clear()
    assert await numbers(team, any_of=["red"]) == [1, 2] and team.hub.calls == []


async def test_an_answer_says_how_old_it_is_if_github_cannot_be_read(team):
    team.hub.refused = {"pulls"}
    result, reply = await ask(team, any_of=["red"], at="03-02 10:15")
    assert (result["count"], result["as_of"]) == (1, "Mon 2026-03-02 10:10") and "as of Mon, Mar 2 10:10" in reply


async def test_checks_that_could_not_be_read_do_not_pass_for_green(team):
    assert "would not show me the CI" not in (await ask(team, any_of=["red"]))[1]
    team.hub.refused = {"checks"}
    result, reply = await ask(team, any_of=["red"], at="03-02 10:15")
    assert (result["count"], result["pull_requests_whose_checks_could_not_be_read"]) == (0, 4)
    assert "would not show me the CI" in reply
    assert (await ask(team, refs=["acme/web#1"]))[0]["evidence"][0]["ci"] == "unknown"


async def test_an_item_that_memory_lacks_is_looked_up_and_a_forbidden_one_is_like_none(team):
    assert await numbers(team, refs=["acme/api#6", "acme/vault#8", "acme/api#99"]) == [6]
    assert (await ask(team, refs=["acme/vault#8"]))[0] == (await ask(team, refs=["acme/none#8"]))[0]
    assert team.holds("Hazel") == []


async def test_a_search_finds_closed_items_and_keeps_what_came_when_it_times_out(team):
    assert await numbers(team, words="quince", user="U2") == [6, 7, 8]
    team.hub.search_times_out = True
    result, _ = await ask(team, words="quince")
    assert [one["title"] for one in result["evidence"]] == ["Fir"] and "may be missing" in result["search"]


async def test_an_issue_that_daybook_opens_is_in_memory_at_once(team):
    team.claude.does("create_issue", title="Renew the juniper cert", body="Soon", assignees=["U1"])
    await team.mention("U1", "could you file that?")
    await team.click("U1", "confirm")
    assert "Renew the juniper cert" in await team.say("U1", "/today") and await team.hits("U3", "juniper")
