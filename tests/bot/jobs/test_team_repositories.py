"""Only work in the team's repositories is kept and shown."""

import pytest

from bot.core.errors import BadInputError
from bot.core.settings import load_settings
from bot.intake.github.snapshot import Snapshot

WORK = {
    "acme/api": "Alder",
    "daybook-bot/tools": "Birch",
    "partner/closed": "Cedar",
    "partner/sdk": "Damson",
    "sam/synth": "Elder",
    "upstream/lib": "Fir",
}


def scatter(team):
    team.hub.other_organisations |= {"partner", "upstream"}
    for repo, title in WORK.items():
        team.hub.put(repo, 1, title=title, author="sam", private=repo == "partner/closed")


async def planned(team):
    plan = await team.say("U1", "/today")
    assert "could not read" not in plan
    return "".join(title[0] for title in WORK.values() if title in plan)


@pytest.mark.parametrize("kind", ["classic", "fine_grained"])
async def test_work_elsewhere_is_not_stored_until_its_repository_is_bound(offline, kind):
    offline.hub.token_kind = kind
    scatter(offline)
    await offline.step(job="github")
    assert await planned(offline) == "ABC" and offline.holds("Elder") == []
    await offline.step(job="github", at="03-09 10:00")
    await offline.say("U1", "/daybook bind partner/sdk", "C2")
    await offline.step(job="github")
    assert await planned(offline) == "ABCD"


async def test_a_setting_adds_owners_and_repositories_however_many(open_team):
    many = ",".join(f"organisation-number-{n}" for n in range(40))
    team = await open_team(model=False, github_repositories=f"Upstream, partner/SDK,{many}")
    scatter(team)
    await team.step(job="github")
    assert await planned(team) == "ABCDF"


def test_a_bad_name_in_the_setting_is_refused(monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORIES", "acme/* labs/web")
    assert load_settings().github_repositories == ("acme", "labs/web")
    monkeypatch.setenv("GITHUB_REPOSITORIES", "acme, is:private")
    with pytest.raises(BadInputError, match="GITHUB_REPOSITORIES: 'is:private' is neither"):
        load_settings()


async def test_what_was_stored_from_elsewhere_goes_out_of_sight_and_returns_whole(offline):
    scatter(offline)
    offline.hub.put("sam/synth", 2, title="Elder knobs", author="sam", state="merged")
    await Snapshot(offline.services, offline.services.github, ["sam"]).take("")
    await offline.job("index")
    before = await offline.facts()
    assert await planned(offline) == "ABCE" and await offline.hits("U3", "Elder")

    await offline.step(job="github")
    assert await planned(offline) == "ABC" and "Elder" not in await offline.say("U1", "/worklog")
    assert not [hit for hit in await offline.hits("U3", "Elder") if "synth" in hit]

    await offline.play(channels=[{"id": "C3", "repos": ["sam/synth"]}], at="05-04 10:00")
    await offline.step(job="github")
    assert await offline.facts() == before
    assert "for a month: 4" in await offline.say("U1", "/today") and "Elder" in await offline.click("U1", "more")


@pytest.mark.parametrize("stored_before", [False, True])
async def test_an_outside_item_that_a_promise_names_settles_it_as_nobodys_work(offline, stored_before):
    scatter(offline)
    offline.hub.put("upstream/lib", 2, title="Gorse", author="sam")
    await offline.say("U1", "I'll merge upstream/lib#1 by Friday")
    offline.hub.put("upstream/lib", 1, state="merged")
    if stored_before:
        await Snapshot(offline.services, offline.services.github, ["upstream"]).take("")
    await offline.step(job="github")
    assert (await offline.promise())["status"] == "confirmed"
    outside = [fact for fact in await offline.facts("U3") if "upstream" in fact["text"]]
    assert outside and not [fact for fact in outside if fact["owner"] == "U1" or "Gorse" in fact["text"]]


async def test_nothing_is_hidden_because_github_could_not_name_the_organisations(offline):
    await offline.github(1, "acme/api", title="Alder", author="sam")
    offline.hub.fail("/user/orgs", status=401)
    await offline.step(job="github")
    plan = await offline.say("U1", "/today")
    assert "Alder" in plan and "could not read GitHub" in plan
