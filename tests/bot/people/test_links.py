"""Links and bindings: a private repository opens only to someone who has proven that they can read it."""

import re

import pytest

from bot.cli.commands import link
from bot.core.errors import BadInputError
from bot.core.settings import Settings
from bot.sandbox.replay.stage import aimed_at
from tests.support.process import daybook

DIFF = "--- /dev/null\n+++ b/keys.py\n@@ -0,0 +1 @@\n+heron = 1\n"


@pytest.fixture
async def team(offline):
    """Ines is an admin with no link. Dana has none either, and is dana-gh, who reads the vault, as Sam does."""
    await offline.play(users=[{"id": "U4", "name": "Ines", "admin": True}])
    await offline.play(channels=[{"id": "C4", "kind": "private", "members": ["U4", "U1"]}])
    vault = {"private": True, "readers": ["sam", "dana-gh"], "diff": DIFF}
    await offline.github(5, "acme/vault", title="Heron keys", author="dana-gh", reviewers=["sam"], **vault)
    await offline.github(6, title="Wider footer", author="dana-gh")
    return offline


def code_in(reply):
    return re.search(r"daybook-for-\S+-[0-9a-f]{12}", reply.text)[0]


def told(replies, user):
    return "\n".join(reply.text for reply in replies.all if reply.user == user)


async def login_of(team, user):
    options = await team.services.people.get(user)
    return options.github and (options.github.login, "unproven" if options.github_unproven else "proven")


async def prove(team, user, login):
    team.hub.bios[login] = f"Tea and trains. {code_in(await team.say(user, f'/daybook link {login}'))}"
    return await team.click(user, "linked")


async def test_an_admins_word_links_public_work_and_shows_nothing_private(team):
    assert "for public repositories only" in await team.say("U4", "/daybook link @Ines dana-gh")
    await team.say("U4", "I'll merge acme/vault#5 by Friday")
    await team.github(5, "acme/vault", state="merged")
    asked = ("/today", "/worklog", "/daybook context", "review acme/vault#5", "what about the keys?")
    seen = [(await team.say("U4", words)).text for words in asked] + [await team.open_home("U4")]
    assert "Wider footer" in seen[0] and "not proven" in seen[0]
    assert [text for text in seen if "heron" in text.lower()] == []
    assert (await team.promise("U4"))["status"] == "planned"
    credited = await (await team.services.memory.everywhere()).claims(kinds=["event"], owners=["U4"])
    assert {claim.tasks[0] for claim in credited} == {"acme/web#6"}


async def test_a_code_in_the_bio_proves_the_link_and_brings_in_private_work(team):
    replies = await team.say("U4", "/daybook link @Dana dana-gh")
    assert "Ines has linked you to dana-gh" in told(replies, "U3") and "daybook-for" not in replies
    code = code_in(await team.click("U3", "link"))
    assert "not seen the code" in await team.click("U3", "linked")
    assert "Heron" not in await team.say("U3", "/today")
    team.hub.bios["dana-gh"] = code
    assert "Dana is linked to dana-gh" in await team.job("links")
    plan = await team.say("U3", "/today")
    assert "Heron keys" in plan and "not proven" not in plan


async def test_the_bio_needs_no_device_flow_and_only_an_admin_names_someone_else(team):
    team.hub.fail("/login/", status=404, times=99)
    assert "Only a workspace admin" in await team.say("U3", "/daybook link @Ines dana-gh")
    assert "Name your GitHub login" in await team.say("U3", "/daybook link")
    assert "no user nobody" in await team.say("U3", "/daybook link nobody")
    assert "Dana is linked to dana-gh" in await prove(team, "U3", "dana-gh")


async def test_a_code_is_good_for_one_person_one_account_and_a_short_time(team):
    assert "daybook-for" not in await team.mention("U4", "link @Ines sam")
    danas = code_in(await team.say("U3", "/daybook link dana-gh"))
    assert "Dana" in danas and await login_of(team, "U3") is None
    await team.say("U2", "/daybook link dana-gh")
    team.hub.bios["minji"] = danas
    assert "not seen the code" in await team.click("U3", "linked")
    team.hub.bios["dana-gh"] = danas
    await team.job("links")
    assert [await login_of(team, user) for user in ("U2", "U3")] == [("minji", "proven"), ("dana-gh", "proven")]

    await team.say("U3", "/daybook unlink")
    fresh = code_in(await team.say("U3", "/daybook link dana-gh"))
    assert "not seen the code" in await team.click("U3", "linked")
    await team.play(at="03-02 10:30")
    team.hub.bios["dana-gh"] = fresh
    assert "expired" in await team.click("U3", "linked") and await login_of(team, "U3") is None


async def test_an_unproven_link_displaces_nobody(team):
    assert "linked to someone else" in await team.say("U4", "/daybook link @Ines SAM")
    assert "linked to someone else" in await team.say("U4", "/daybook link @Dana sam")
    assert "Ines asked to link you to dana-gh" in told(await team.say("U4", "/daybook link @Sam dana-gh"), "U1")
    await team.say("U4", "/daybook link @Sam sam")
    await team.say("U4", "/daybook link @Dana dana-gh")
    assert "linked to someone else" in await team.say("U4", "/daybook link @Ines dana-gh")
    links = [await login_of(team, user) for user in ("U1", "U3", "U4")]
    assert links == [("sam", "proven"), ("dana-gh", "unproven"), None]
    assert "Heron keys" in await team.say("U1", "/today")


async def test_a_proof_takes_the_account_and_its_last_holder_is_told_once_in_their_language(team):
    replies = await prove(team, "U3", "minji")
    assert "Dana 님의 것으로 인증되어" in told(replies, "U2") and await login_of(team, "U2") is None
    assert not await team.job("links")


async def test_the_open_work_of_a_wrong_account_leaves_the_plan_with_its_link(team):
    team.hub.account("dana-two")
    for undo in ("/daybook unlink", "/daybook link @Ines dana-two"):
        await team.say("U4", "/daybook link @Ines dana-gh")
        assert "Wider footer" in await team.say("U4", "/today")
        await team.say("U4", undo)
        await team.step(job="github")
        assert "Wider footer" not in await team.say("U4", "/today")


async def test_the_home_shows_the_link_and_starts_its_proof(team):
    await team.say("U4", "/daybook link @Dana dana-gh")
    assert "dana-gh, not proven yet" in await team.open_home("U3", "settings")
    await team.slack.click("U3", "link", value="-")
    await team.settle()
    team.hub.bios["dana-gh"] = re.search(r"daybook-for-\S+-[0-9a-f]{12}", team.screen("U3"))[0]
    await team.click("U3", "linked")
    assert await login_of(team, "U3") == ("dana-gh", "proven")


@pytest.mark.embedded
async def test_the_operators_word_is_proof_and_both_people_are_told(team, capsys):
    settings = aimed_at(Settings(daybook_home=team.home), team.slack, team.hub)
    for login, user, cause in (
        ("a/b", "U3", "not a GitHub login"),
        ("nobody", "U3", "no user"),
        ("sam", "local", "--user"),
    ):
        with pytest.raises(BadInputError, match=cause):
            await link.link(settings, login, user)
    await link.link(settings, "sam", "U3")
    assert "Dana is linked to sam" in capsys.readouterr().out
    replies = await team.job("links")
    assert "operator has linked you to sam" in told(replies, "U3") and "no longer linked to sam" in told(replies, "U1")
    await team.step(job="github")
    assert "Heron keys" in await team.say("U3", "/today") and "Heron" not in await team.say("U1", "/today")


@pytest.mark.parametrize(("command", "typed"), [(("link", "dana-gh"), ""), ((), "/daybook link dana-gh\n")])
@pytest.mark.slow
async def test_someone_alone_at_a_terminal_links_their_private_work(team, command, typed):
    settings = {"GITHUB_API_URL": team.hub.url, "GITHUB_TOKEN": team.hub.token, "DAYBOOK_HOME": "alone"}
    if command:
        assert (await daybook(*command, **settings)).status == 0
    assert "Heron keys" in (await daybook("chat", typed=f"{typed}/today\n1\n", **settings)).out


async def test_binding_needs_the_binders_own_proven_access_and_does_not_say_what_exists(team):
    async def bind(name):
        return (await team.say("U4", f"/daybook bind {name}", "C4")).text.replace(name, "")

    unknown = await bind("acme/none")
    assert await bind("acme/vault") == unknown
    await team.say("U4", "/daybook link @Ines dana-gh")
    assert await bind("acme/vault") == unknown
    team.hub.account("ines")
    await prove(team, "U4", "ines")
    assert await bind("acme/vault") == unknown
    assert "Heron" not in await team.mention("U4", "review acme/vault#5", "C4")
    assert "is bound" in await team.say("U1", "/daybook bind acme/vault", "C4")
    assert "Heron keys" in await team.mention("U4", "review acme/vault#5", "C4")
    assert "no longer bound" in await team.say("U4", "/daybook unbind acme/vault", "C4")
    assert "Heron" not in await team.mention("U4", "review acme/vault#5", "C4")


async def test_a_repository_that_was_bound_while_public_closes_unless_its_binder_can_read_it(team):
    await team.github(1, "acme/labs", title="Plover prototype", author="sam")
    for user, channel in (("U4", "C4"), ("U1", "C3")):
        assert "is bound" in await team.say(user, "/daybook bind acme/labs", channel)
    await team.github(1, "acme/labs", private=True, readers=["sam"])
    assert "Plover" not in await team.mention("U4", "review acme/labs#1", "C4")
    assert "Plover" in await team.mention("U2", "review acme/labs#1", "C3")


async def test_an_unproven_link_cannot_post_a_review(open_team):
    team = await open_team()
    await team.github(7, diff=DIFF, private=True, readers=["sam", "dana-gh"])
    await team.say("U1", "/daybook link @Dana dana-gh")
    team.claude.will("Review", {"summary": "Adds a key.", "findings": []})
    await team.mention("U3", "review #7")
    assert "Prove yours" in await team.click("U3", "post") and not team.hub.reviews
