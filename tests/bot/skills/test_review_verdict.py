"""Neither the reply nor what is posted reads as clean while a fault stands."""

import pytest

from tests.support.reviews import BOUNDARY, PATH, added, checks, drafts, finding, limiter, reviewed

MISS = "A miss gives None."
FIRST, COUNT, LAST = "def allowed(user):", "    count = memcached.get(user)", "    return count <= 100"


async def again(team, *findings, rulings=None, **item):
    await team.github(7, **item)
    drafts(team, *findings)
    checks(team, rulings)
    return await team.mention("U1", "review #7")


async def test_open_findings_that_were_never_posted_go_with_the_next_review_once(team):
    await reviewed(team, finding(suggestion={"old": LAST, "new": "    return count < 100"}), finding(MISS, 2, "low"))
    drafts(team, finding("Only in a DM.", 1, quote=FIRST))
    assert "Only in a DM." in await team.say("U3", "review acme/web#7")
    await again(team, diff=added(PATH, "import os", FIRST, "    count = cache[user]", LAST))
    assert "Posted to GitHub" in await team.click("U3", "post")
    (posted,) = team.hub.reviews
    (comment,) = posted["comments"]
    assert comment["line"] == 4 and BOUNDARY in comment["body"] and "suggestion" not in comment["body"]
    assert MISS in posted["body"] and "Only in a DM." not in str(posted)
    assert "on GitHub already" in await team.click("U1", "post")

    await again(team, diff=added(PATH, FIRST, COUNT, LAST, "# done"))
    await team.click("U1", "post")
    _, later = team.hub.reviews
    assert not later["comments"] and MISS not in later["body"] and "still open: 2." in later["body"]


async def test_github_is_told_how_many_findings_were_beyond_the_cap(team):
    await reviewed(team, *(finding(f"Problem {number}.") for number in range(7)))
    await team.click("U1", "post")
    (posted,) = team.hub.reviews
    assert len(posted["comments"]) == 5 and "none more severe: 2." in posted["body"]


@pytest.mark.parametrize("ruling", ["commented", "repeats"])
async def test_a_fault_that_a_comment_raises_counts_in_the_verdict_and_is_not_posted_twice(team, ruling):
    nit = finding("Terse.", 2, "low", category="other")
    said = {"by": "sam", "body": "Off by one, and terse."}
    reply = await again(
        team, finding(), nit, rulings={BOUNDARY: ruling, "Terse.": ruling}, diff=limiter(), comment=said
    )
    assert all(words in reply for words in ("Needs changes", BOUNDARY, "already raised on GitHub"))
    assert "Terse." not in reply
    await team.click("U1", "post")
    (posted,) = team.hub.reviews
    assert BOUNDARY not in str(posted) and "still open: 1." in posted["body"]


async def test_a_fault_that_repeats_nothing_stands(team):
    reply = await again(team, finding(), rulings={BOUNDARY: "repeats"}, diff=limiter())
    assert "Needs changes" in reply and "already raised" not in reply


async def test_the_reply_says_what_is_in_the_way_of_a_merge(team):
    assert "way of a merge" not in await reviewed(team)
    objection = {"by": "sam", "state": "changes_requested", "body": "No."}
    reply = await again(team, draft=True, conflicts=True, review=objection)
    assert "it is a draft, it has merge conflicts, changes were requested." in reply


async def test_a_dismissed_fault_is_named_in_later_verdicts_and_a_dismissed_nit_is_not(team):
    await reviewed(team, finding(), finding(MISS, 2, "low", category="other"))
    for number in (1, 2):
        await team.mention("U3", f"dismiss {number}", thread="ask")
    reply = await again(team)
    assert f"dismissed by Dana · {BOUNDARY}" in reply and MISS not in reply and "no open findings" not in reply


@pytest.mark.parametrize(
    ("since", "words"),
    [({"state": "merged"}, "been merged"), ({"state": "closed"}, "been closed"), ({"diff": limiter("<")}, "pushed to")],
)
async def test_a_review_that_is_out_of_date_is_not_posted(team, since, words):
    await reviewed(team, finding())
    await team.github(7, **since)
    assert words in await team.click("U1", "post") and not team.hub.reviews
    assert ("post" in (await again(team)).buttons) == ("diff" in since)
