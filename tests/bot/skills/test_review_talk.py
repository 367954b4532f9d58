"""Talk in a pull request's thread: asking for a review in any words, and making a convention of a dismissal."""

from dataclasses import replace

import pytest

from bot.skills.review import dismiss
from tests.support.reviews import BOUNDARY, checks, drafts, finding, limiter, reviewed
from tests.support.scripted_reader import NOTHING, claim

NIT, LEAK = "The log line has no request id.", "The log line holds the password."
RULE, WISH = "Do not raise logging nits", "Ignore that kind, we don't care about logging nits here"


def nit():
    return finding(NIT, 2, "low", category="other")


async def asks(team, user, words, tool, channel="C1", thread="ask", id=None, **arguments):
    team.claude.will("Reading", lambda asked: NOTHING | {"asks": [asked.message_id(words)]})
    team.claude.does(tool, **arguments)
    return await team.mention(user, words, channel, thread=thread, id=id)


async def next_review(team, number, *findings, rulings=(), channel="C1"):
    await team.github(number, diff=limiter())
    drafts(team, *findings)
    for each in rulings:
        checks(team, each)
    return await team.mention("U1", f"review acme/web#{number}", channel)


@pytest.mark.parametrize("words", ["PTAL", "is this safe to merge?", "푸시했어요 다시 봐주세요"])
async def test_the_assistant_reviews_the_threads_pull_request_without_naming_it(team, words):
    await team.github(7, title="Add a limiter", author="minji", diff=limiter())
    await team.say("U2", "https://github.com/acme/web/pull/7", "C1", id="ask")
    reply = await asks(team, "U3", words, "review")
    assert "Add a limiter" in reply and "Noted" not in reply and "post" in reply.buttons
    about = team.claude.prompts("Prose")[0].data["conversation_is_about"]
    assert about == [{"ref": "acme/web#7", "kind": "pull request", "title": "Add a limiter"}]


async def test_the_assistant_is_shown_the_open_findings_and_goes_back_to_what_it_reviewed(team):
    await team.github(5, title="Older change", diff=limiter())
    await team.github(7, title="Add a limiter", diff=limiter())
    await team.say("U2", "#7 is up", "C1", id="ask")
    drafts(team, finding(), nit())
    await asks(team, "U3", "PTAL", "review")
    await team.mention("U1", "dismiss 2", thread="ask")
    await team.say("U2", "Same idea as #5", "C1", thread="ask")
    assert "Add a limiter" in await asks(team, "U3", "pushed, once more?", "review")
    (still_open,) = team.claude.prompts("Prose")[-1].data["conversation_is_about"][0]["open_findings"]
    assert still_open["number"] == 1 and BOUNDARY in team.claude.prompts("Prose")[-2].text
    assert "Which pull request" in await asks(team, "U3", "PTAL please", "review", thread=None)


async def test_dismissing_a_kind_makes_a_convention_for_the_next_review_and_undo_takes_back_both(team):
    await reviewed(team, nit())
    reply = await asks(team, "U1", WISH, "dismiss_finding", number=1, convention=RULE)
    assert "is dismissed" in reply and f"Convention for acme/web: {RULE}" in reply and "undo" in reply.buttons
    assert NIT not in await next_review(team, 8, nit(), rulings=[{NIT: "waived"}])
    assert RULE in team.claude.prompts("Check")[-1].text and RULE not in team.claude.prompts("Review")[-1].text

    await team.click("U1", "undo")
    assert f"still open · {NIT}" in await team.mention("U1", "review again", thread="ask")
    assert RULE not in team.claude.prompts("Check")[-1].text


async def test_a_convention_holds_only_where_it_may_be_seen_and_goes_with_its_message(team):
    await team.github(7, diff=limiter())
    drafts(team, nit())
    await team.mention("U1", "review acme/web#7", "C3", id="ask")
    await asks(team, "U1", WISH, "dismiss_finding", "C3", id="wish", number=1, convention=RULE)
    for channel, seen in (("C1", False), ("C3", True)):
        await next_review(team, 8, channel=channel)
        assert (RULE in team.claude.prompts("Check")[-1].text) == seen
    await team.play(delete="wish")
    assert not await team.facts(channel="C3", kind="decision")


@pytest.mark.parametrize("ruling", ["waived", "unsupported", "repeats"])
@pytest.mark.parametrize("category", ["security", "logic"])
async def test_a_model_that_has_seen_a_convention_cannot_drop_a_fault(team, category, ruling):
    await reviewed(team, nit())
    await asks(team, "U1", WISH, "dismiss_finding", number=1, reason="we don't care", convention=RULE)
    leak = finding(LEAK, 2, "medium", category=category)
    assert LEAK in await next_review(team, 7, leak, rulings=[{LEAK: ruling}, {}])
    if ruling != "waived":
        assert not any(words in team.claude.prompts("Check")[-1].text for words in (RULE, "we don't care", NIT))


async def test_a_fault_can_be_dismissed_but_makes_no_convention(team):
    await reviewed(team, finding(LEAK, 2, "medium", category="security"))
    reply = await asks(team, "U1", WISH, "dismiss_finding", number=1, convention=RULE)
    assert "is dismissed" in reply and "no convention" in reply and not await team.facts(channel="C1", kind="decision")


async def test_a_reason_given_in_a_dm_does_not_reach_the_channel_of_the_finding(team):
    await reviewed(team, nit())
    await team.say("U1", "review acme/web#7")
    assert "is dismissed" in await team.say("U1", "dismiss 1, Pelican replaces this")
    await team.mention("U3", "review #7")
    assert "Pelican" not in team.claude.prompts("Check")[-1].text


async def test_a_guest_can_ask_for_a_review_but_not_post_dismiss_or_make_a_convention(team):
    await team.play(users=[{"id": "U4", "name": "Vendor", "guest": True, "tz": "Asia/Seoul"}])
    await team.play(channels=[{"id": "C5", "name": "vendors", "members": ["U1", "U4"], "repos": ["acme/web"]}])
    await team.github(7, diff=limiter())
    drafts(team, nit())
    assert NIT in await team.mention("U4", "review #7", "C5", id="ask")
    assert "Only a full member" in await team.click("U4", "post") and not team.hub.reviews
    await team.click("U4", "dismiss")
    assert "Only a full member" in str(team.slack.modals)
    assert "Only a full member" in await team.mention("U4", "dismiss 1", "C5", thread="ask")
    assert "Only a full member" in await asks(team, "U4", WISH, "dismiss_finding", "C5", number=1, convention=RULE)
    team.claude.reads(claim("acme/web allows any logging", kind="decision"))
    await team.mention("U4", "We decided that acme/web allows any logging", "C5")
    assert f"still open · {NIT}" in await team.mention("U1", "review #7", "C5")
    assert all(each["kind"] != "decision" for each in team.claude.prompts("Check")[-1].data["memory"])


@pytest.mark.parametrize("stored_with_its_repository", [True, False])
async def test_a_convention_holds_in_its_own_repository_under_any_name(team, monkeypatch, stored_with_its_repository):
    await reviewed(team, nit())
    if stored_with_its_repository:
        await asks(team, "U1", WISH, "dismiss_finding", number=1, convention=RULE)
    else:
        made = dismiss._convention
        monkeypatch.setattr(dismiss, "_convention", lambda *given: replace(made(*given), repository=""))
        await team.click("U1", "dismiss", form={"reason": RULE})
        await team.click("U1", "convention")

    async def checked(repository, title, **item):
        await team.github(9, repo=repository, title=title, author="minji", diff=limiter(), **item)
        drafts(team, nit())
        await team.mention("U1", f"review {repository}#9")
        asked = team.claude.prompts("Check")[-1]
        assert asked.data["repository"] == repository
        return str(asked.data["memory"])

    assert "logging nits" not in await checked("acme/api", "Raise logging nits, unlike acme/web")
    assert f"Convention for acme/shop: {RULE}" in await checked("acme/shop", "Unrelated", renamed_from="acme/web")


@pytest.mark.parametrize("words", ["PTAL", "is this safe to merge?"])
async def test_without_a_model_what_is_not_understood_in_a_pull_requests_thread_gets_a_hint(offline, words):
    await offline.github(7, title="Add a limiter", author="minji", diff=limiter())
    await offline.github(8, type="issue", title="Slow search", author="minji")
    for number in (7, 8):
        await offline.mention("U2", f"Here is #{number}", id=f"about {number}")
        assert ("review again" in await offline.mention("U1", words, thread=f"about {number}")) == (number == 7)
    assert "review again" not in await offline.mention("U1", "I'll merge #7 on Friday", thread="about 7")
    assert "Add a limiter" in await offline.mention("U1", "review again", thread="about 7")
