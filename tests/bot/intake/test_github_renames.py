"""Repositories and items are known by id, whatever they come to be called."""

import pytest

from bot.core.places import Destination
from bot.core.store.tables import github
from bot.people.reminders import Reminders, Schedule, Watch
from integrations.github import GitHubError
from tests.bot.intake.test_github_signals import tasks

PROMISE = "I'll fix acme/web#1 by Friday"
IN_WEB = Destination(user="U3", channel="C1", alone=False)


async def promised(team, **item):
    await team.github(1, type="issue", title="Alder", author="minji", assignees=["sam"], **item)
    await team.say("U1", PROMISE)


async def bound(team):
    return (await team.services.channels.get("C1")).repositories


@pytest.mark.parametrize("new", ["acme/shop", "labs/web"])
@pytest.mark.parametrize("ids_known", [True, False], ids=["now", "stored by 0.1"])
async def test_a_promise_under_the_old_name_is_confirmed_and_nothing_is_kept_twice(offline, new, ids_known):
    await promised(offline)
    if not ids_known:
        await offline.services.people.database.write(github.delete())
    events = len(await offline.facts(kind="event"))
    await offline.github(1, new, renamed_from="acme/web", at="03-03 10:00")
    assert [(one.ref, one.url) for one in (await tasks(offline)).values()] == [
        (f"{new}#1", f"https://github.com/{new}/issues/1")
    ]
    assert len(await offline.facts(kind="event")) == events and await bound(offline) == (new,)
    assert await offline.hits("U1", "Alder") == [f"https://github.com/{new}/issues/1"]
    await offline.github(1, new, state="closed")
    assert (await offline.promise())["status"] == "confirmed"


async def test_a_promise_made_later_under_the_old_name_is_confirmed_too(offline):
    await offline.github(1, type="issue", author="minji")
    await offline.github(1, "acme/shop", renamed_from="acme/web")
    await offline.say("U1", PROMISE)
    await offline.github(1, "acme/shop", state="closed")
    assert (await offline.promise())["status"] == "confirmed"


@pytest.mark.parametrize("fate", ["renamed", "deleted"])
async def test_a_new_repository_under_the_old_name_inherits_no_access_and_confirms_nothing(offline, fate):
    await promised(offline, private=True)
    offline.hub.rename("acme/web", "acme/shop") if fate == "renamed" else offline.hub.delete("acme/web")
    offline.hub.put("acme/web", 1, type="issue", title="Birch", assignees=["minji"], state="closed", private=True)
    offline.services.access.repositories_changed()
    with pytest.raises(GitHubError):
        await offline.services.access.may_read("acme/web", IN_WEB)
    assert not await offline.hits("U2", "Alder") or fate == "renamed"
    await offline.step(job="github", at="03-03 10:00")
    assert (await offline.promise())["status"] == "planned"
    assert await bound(offline) == (("acme/shop",) if fate == "renamed" else ())
    seen = [task.title for task in await (await offline.view("U3", "C1")).tasks()]
    assert seen == ["Alder"] * (fate == "renamed") and not await offline.services.access.may_read("acme/web", IN_WEB)
    assert len([fact for fact in await offline.facts("U2") if "Birch" in fact["text"]]) == 3


async def test_two_repositories_can_swap_names(offline):
    await promised(offline)
    await offline.github(1, "acme/next", type="issue", title="Birch", assignees=["sam"])
    for old, new in (("web", "spare"), ("next", "web"), ("spare", "next")):
        offline.hub.rename(f"acme/{old}", f"acme/{new}")
    await offline.github(1, state="closed")
    assert (await offline.promise())["status"] == "planned" and await bound(offline) == ("acme/next",)
    await offline.github(1, "acme/next", state="closed")
    assert (await offline.promise())["status"] == "confirmed"


async def test_a_transferred_issue_is_one_task_with_its_promise_and_its_reminder(offline):
    await promised(offline)
    reminders = Reminders(offline.services.memory)
    (asked,) = await (await offline.view("U1")).episodes(roles=["statement"])
    await reminders.add("r", asked, "Tell Dana", Schedule(watch=Watch(task="acme/web#1"), language="en"), ())
    await offline.github(7, "acme/api", type="issue", state="closed", at="03-03 10:00")
    offline.hub.transfer("acme/web", 1, "acme/api")
    await offline.step(job="github")
    assert list(await tasks(offline)) == ["acme/api#8"] and len(await offline.facts(kind="event")) == 2
    assert "Tell Dana" in await offline.github(8, "acme/api", state="closed")
    assert (await offline.promise())["status"] == "confirmed"


async def test_a_deleted_issue_leaves_the_plan_and_confirms_nothing(offline):
    await promised(offline)
    offline.hub.delete("acme/web", 1)
    await offline.step(job="github", at="03-03 10:00")
    assert (await tasks(offline))["acme/web#1"].state == "abandoned"
    assert (await offline.promise())["status"] == "planned"
