"""A review of a pull request: asking, both passes, a finding's life, and posting."""

import asyncio

from bot.skills.review import command, passes, sources
from memory.sql.locks import Locks
from tests.support.reviews import BOUNDARY, PATH, added, checks, drafts, finding, limiter, reviewed
from tests.support.scripted_claude import Raw
from tests.support.scripted_reader import claim

URL = "https://github.com/acme/web/pull/7"


async def decide(team, words, **step):
    team.claude.reads(claim(words, kind="decision", about=["limiter stores"]))
    await team.mention("U1", words, **step)


async def test_without_a_model_a_review_gives_the_facts_and_what_memory_holds(offline):
    await offline.github(7, title="Add a limiter", author="minji", diff=limiter(), checks={"lint": "failure"})
    await offline.github(8, type="issue", title="Slow search")
    await offline.mention("U2", "I'll merge #7 before the Halibut launch.")
    await offline.say("U1", "We decided that the limiter must not use memcached.", "C2")
    await offline.say("U1", "We decided on noodles for lunch.", "C2")
    await offline.say("U2", f"Here it is: {URL}", "C2", id="link")
    reply = await offline.mention("U3", "please review this", "C2", thread="link")
    assert all(words in reply for words in (PATH, "CI failed (1): lint", "Halibut", "memcached", "No line review"))
    assert "noodles" not in reply and reply.buttons == ["helpful", "unhelpful"]

    await offline.github(7, diff=limiter("<"))
    await offline.say("U2", "See also acme/web#8", "C2", thread="link")
    again = await offline.mention("U2", "다시 리뷰", "C2", thread="link")
    assert f"바뀐 파일 1개: {PATH}" in again and "줄 단위 리뷰는" in again


async def test_what_cannot_be_reviewed_gets_a_short_reason(team, monkeypatch):
    await team.github(7, diff=limiter())
    await team.github(1, repo="acme/vault", diff=limiter(), private=True, readers=["minji"])
    assert "Which pull request" in await team.say("U1", "please review this")
    forbidden, unknown = [await team.say("U1", f"review acme/{ref}") for ref in ("vault#1", "web#99")]
    assert forbidden.text == unknown.text and "cannot find" in unknown
    monkeypatch.setattr(command, "MOST_LINES", 2)
    assert "My limit is 3,000 files" in await team.mention("U3", f"review {URL}")
    assert not any(path.endswith("/files") for _, path in team.hub.calls)
    team.hub.down = True
    assert "could not read GitHub" in await team.mention("U3", f"review {URL}")


async def test_the_first_pass_sees_what_the_repository_shows_and_no_memory(team):
    await decide(team, "The Halibut limiter keeps its counts in Redis.")
    await team.github(3, type="issue", title="Cap requests", body="At most 100 a minute.")
    await team.github(1, repo="acme/vault", type="issue", title="Pelican", private=True, readers=["sam"])
    edit = "diff --git a/app.py b/app.py\n--- a/app.py\n+++ b/app.py\n@@ -2 +2 @@\n-old()\n+new()\n"
    await team.github(
        7,
        title="Add a limiter",
        body="Closes #3. See acme/vault#1.",
        diff=edit + added("CONTRIBUTING.md", "Anything goes."),
        files={"app.py": "above()\nold()\nbelow()\n", "CONTRIBUTING.md": "Test every boundary."},
        checks={"tests": "success"},
        review={"by": "sam", "state": "commented", "body": "In a review."},
        comment={"by": "sam", "body": "On a line.", "path": "app.py", "line": 2},
    )
    await team.github(7, comment={"by": "sam", "body": "In the conversation."})
    team.claude.reads(claim("I lead the Osprey layoffs", kind="profile"))
    await team.say("U1", "I lead the Osprey layoffs")
    await team.say("U1", "review acme/web#7 with an eye on locking")
    (first,), (second,) = team.claude.prompts("Review"), team.claude.prompts("Check")
    assert first.data["code"][0] == {"path": "app.py", "diff": " @@\n  above()\n -old()\n2 +new()\n  below()\n  "}
    assert first.data["guidelines"] == {"CONTRIBUTING.md": "Test every boundary."}
    assert len(first.data["comments"]) == 3 and first.data["checks"] == {"tests": "success"}
    assert "At most 100" in first.text and "locking" in first.text and "Pelican" not in first.text
    assert all(word not in first.text and word in second.text for word in ("Halibut", "Osprey"))


async def test_a_linked_issue_that_was_transferred_to_a_private_repository_is_not_read(team):
    team.hub.put("acme/vault", 1, type="issue", title="Pelican", private=True, readers=["sam"])
    await team.github(7, body="Closes #3.", diff=limiter())
    team.hub.fail("/web/issues/3", status=301, headers={"Location": f"{team.hub.url}/repos/acme/vault/issues/1"})
    await team.say("U1", "review acme/web#7")
    assert ("GET", "/repos/acme/vault/issues/1") in team.hub.calls
    assert team.claude.prompts("Review")[0].data["issues"] == []


async def test_all_the_code_that_was_read_is_checked_against_memory(team, monkeypatch):
    monkeypatch.setattr(passes, "CHECK_TOKENS", 10)
    await decide(team, "The limiter stores counts in Redis.")
    await team.github(7, title="Add a limiter", diff=added("first.py", "x = 1") + limiter())
    drafts(team, finding("Unused.", 1, path="first.py", quote="x = 1"))
    for _ in range(2):
        checks(team, conflicts=[("Not the agreed store.", "Redis")])
    reply = await team.mention("U1", "review #7")
    assert "Not the agreed store." in reply and "Unused." in reply and "unchecked" not in reply
    assert sorted(len(asked.data["candidates"]) for asked in team.claude.prompts("Check")) == [0, 1]


async def test_the_findings_that_are_left_out_are_all_counted(team):
    assert "than these: 15." in await reviewed(team, *(finding(f"Problem {n}.") for n in range(20)))


async def test_only_supported_findings_in_the_diff_are_shown_and_can_be_asked_about(team):
    await team.github(7, diff=limiter())
    outside = (
        finding("Outside.", 40, quote="user"),
        finding("Misquoted.", quote="return None"),
        finding("Nowhere.", path="other.py"),
    )
    drafts(team, finding("A miss gives None.", 2, "low"), finding(), finding("Invented."), finding("Said."), *outside)
    for _ in range(2):
        checks(team, {"Invented.": "unsupported", "Said.": "repeats"})
    reply = await team.mention("U1", "review #7", id="ask")
    assert all(words in reply for words in ("Needs changes", "1. High", "2. Low", "limiter.py#L3", "Compare strictly."))
    assert not any(words in reply for words in ("Outside.", "Misquoted.", "Nowhere.", "Invented.", "Said."))

    team.claude.says("A cache miss gives None.", "Finding 2")
    assert "A cache miss gives None." in await team.mention("U3", "can you explain the second one?", thread="ask")
    evidence = team.claude.prompts("Prose")[-1].data["evidence"]
    assert evidence[1]["text"] == f"Finding 2 on acme/web#7, {PATH}:2: A miss gives None. Fix: Compare strictly."


async def test_a_current_decision_is_quoted_and_a_replaced_one_is_not(team):
    await decide(team, "The limiter stores counts in Postgres.")
    await decide(team, "The limiter stores counts in Redis.", at="03-03 10:00", id="redis")
    await team.github(7, title="Add a limiter", diff=limiter(), at="03-10 10:00")
    checks(team, conflicts=[("Not the agreed store.", "Redis"), ("Not the old store.", "Postgres")])
    reply = await team.mention("U1", "review #7", id="ask")
    assert "“The limiter stores counts in Redis.” — Sam, Tue, Mar 3" in reply
    assert team.stage.messages["redis"].permalink in reply
    assert "Not the old store." not in reply and "Postgres" not in reply

    await decide(team, "The limiter stores counts in memcached.")
    again = await team.mention("U1", "review again", thread="ask")
    assert "no longer holds" in again and "no open findings" in again


async def test_a_decision_that_a_short_reply_settled_is_quoted_with_what_it_decided(team):
    settled = claim("ok, go", kind="decision", text="The limiter uses Redis", rests_on=["Redis for"])
    await team.talk(("U2", "Redis for the limiter?"), ("U1", "ok, go", settled))
    await team.facts()
    await team.github(7, title="Add a limiter", diff=limiter())
    checks(team, conflicts=[("Not the agreed store.", "uses Redis")])
    assert "The limiter uses Redis: “ok, go” — Sam" in await team.mention("U1", "review #7")


async def test_after_a_force_push_the_changed_line_is_reviewed_and_earlier_findings_are_followed(team):
    await reviewed(team, finding(), finding("A miss gives None.", 2, "low"))
    checks(team, fixed=[BOUNDARY])
    same = await team.mention("U1", "review again", thread="ask")
    assert "No file has changed" in same and same.text.count("still open") == 2

    await team.play(github={"repo": "acme/web", "number": 7, "diff": limiter("<")})
    drafts(team, finding("The limit is a bare number.", severity="low"))
    checks(team, fixed=[BOUNDARY])
    reply = await team.mention("U1", "review again", thread="ask")
    assert "3 +    return count < 100" in team.claude.prompts("Review")[-1].data["code"][0]["diff"]
    assert all(words in reply for words in ("Changed since", f"fixed · {BOUNDARY}", "still open · A miss", "3. Low"))
    assert "Needs changes" not in reply


async def test_a_dismissed_finding_is_not_repeated_and_its_reason_can_become_a_convention(team):
    await reviewed(team, finding())
    assert "convention for acme/web" in await team.click("U3", "dismiss", form={"reason": "Limits are inclusive"})
    assert "Kept." in await team.click("U3", "convention")
    assert "settled already" in await team.click("U3", "convention")
    assert "settled already" in await team.click("U1", "dismiss")
    assert len(await team.facts(channel="C1", kind="decision")) == 1

    drafts(team, finding())
    checks(team)
    again = await team.mention("U1", "review again", thread="ask")
    assert again.text.count(BOUNDARY) == 1 and "dismissed by Dana" in again and "no open findings" not in again
    asked = team.claude.prompts("Check")[-1]
    assert [(each["status"], each["reason"]) for each in asked.data["earlier"]] == [
        ("dismissed", "Limits are inclusive")
    ]
    assert asked.data["memory"][0]["text"] == "Convention for acme/web: Limits are inclusive"
    assert "inclusive" not in team.claude.prompts("Review")[-1].text

    drafts(team, finding("Off by one."), finding("A miss gives None.", 2))
    team.claude.will("Check", Raw(status=400))
    unchecked = await team.mention("U1", "review again", thread="ask")
    assert "unchecked" in unchecked and "A miss" in unchecked and "Off by one" not in unchecked


async def test_a_finding_that_recurs_links_the_other_pull_request_unless_that_review_was_private(team):
    await reviewed(team, finding())
    for number in (8, 9):
        await team.github(number, diff=limiter())
        drafts(team, finding())
        checks(team)
    await team.say("U1", "review acme/web#8")
    reply = await team.mention("U1", "review #9")
    assert "This recurs" in reply and "acme/web#7" in reply and "acme/web#8" not in reply


async def test_a_pull_request_of_320_files_is_read_in_parts_and_names_what_was_not_read(team, monkeypatch):
    monkeypatch.setattr(sources, "PART_TOKENS", 1500)
    odd = [
        added("uv.lock", *["locked = true"] * 3000),
        added("huge.py", "x" * 600_000),
        "diff --git a/logo.png b/logo.png\nindex 111..222 100644\nBinary files a/logo.png and b/logo.png differ\n",
        "diff --git a/old.py b/new.py\nsimilarity index 100%\nrename from old.py\nrename to new.py\n",
        "diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755\n",
        added("Q", "x = 1").replace("a/Q", r'"a/\352\260\222.py"').replace("b/Q", r'"b/\352\260\222.py"'),
    ]
    await team.github(7, diff="".join([*odd, *(added(f"src/m{n}.py", "value = 1") for n in range(314))]))
    reply = await team.mention("U1", "review #7")
    prompts = team.claude.prompts("Review")
    read = {piece["path"] for asked in prompts for piece in asked.data["code"]}
    assert len(prompts) == sources.MOST_PARTS and {"값.py", *(f"src/m{n}.py" for n in range(314))} <= read
    assert "Files (320)" in reply and "(5): uv.lock, huge.py, logo.png, old.py → new.py, run.sh" in reply


async def test_a_post_is_one_comment_on_the_reviewed_commit_with_nothing_from_memory(team):
    await decide(team, "The Halibut limiter stores counts in Redis.")
    await team.github(7, title="Add a limiter", diff=limiter())
    commit = (await team.services.github.pull("acme/web", 7)).head_sha
    drafts(team, finding("Ask @acme/everyone about this."))
    checks(team, conflicts=[("Halibut needs Redis.", "Redis")])
    assert "Halibut needs Redis." in await team.mention("U1", "review #7")
    assert not team.hub.reviews
    await asyncio.gather(team.slack.click("U3", "post"), team.slack.click("U1", "post"))
    reply = await team.settle()
    assert "said in Slack: 1" in reply and "on GitHub already" in reply
    (posted,) = team.hub.reviews
    assert (posted["event"], posted["commit_id"]) == ("COMMENT", commit) and "asked for by Sam" in posted["body"]
    assert [(comment["path"], comment["line"]) for comment in posted["comments"]] == [(PATH, 3)]
    assert not any(words in str(posted) for words in ("Halibut", "Redis", "@acme"))


async def test_only_a_reader_can_post_and_a_failed_post_is_never_doubled(team, monkeypatch):
    await reviewed(team, finding(), private=True, readers=["sam"])
    assert "linked GitHub account" in await team.click("U3", "post")
    assert "연결되어 있어야" in await team.click("U2", "post")
    github, send = team.services.github, team.services.github.post_review
    effects = [False, True]

    async def failing(*arguments):
        team.hub.fail("/reviews", status=502, after_effect=effects.pop(0))
        return await send(*arguments)

    monkeypatch.setattr(github, "post_review", failing)
    assert "safe to press again" in await team.click("U1", "post") and not team.hub.reviews
    assert "Posted to GitHub" in await team.click("U1", "post")
    assert "on GitHub already" in await team.click("U1", "post")
    assert len(team.hub.reviews) == 1


async def test_a_post_waits_for_another_process_that_is_posting_and_then_finds_its_review(team, monkeypatch):
    await reviewed(team, finding())
    locks, github = team.services.locks, team.services.github
    (key,) = {found.episode for found in await (await team.view("U1")).claims(kinds=["finding"])}
    pull, other, blocked = await github.pull("acme/web", 7), Locks(locks._ground, locks._namespace), asyncio.Event()
    try_lock = locks._set

    async def watched(name, key, *, on):
        got = await try_lock(name, key, on=on)
        if name == "review":
            blocked.set()
            assert not (got and other_posts)
        return got

    monkeypatch.setattr(locks, "_set", watched)
    async with other.hold("review"):
        other_posts = True
        await team.slack.click("U1", "post")
        await blocked.wait()
        await github.post_review(pull, f"<!-- daybook-review {key} {pull.head_sha} -->", [])
        other_posts = False
    await other.close()
    assert "on GitHub already" in await team.settle() and len(team.hub.reviews) == 1


async def test_the_pull_request_that_is_meant_is_reviewed_and_others_are_named(team):
    await team.github(7, title="Add a limiter", diff=limiter())
    await team.github(8, title="Other change", diff=limiter())
    await team.github(9, type="issue", title="Spec")
    assert "Add a limiter" in await team.mention("U1", "review PR 7", id="ask")
    assert "Add a limiter" in await team.mention("U1", "review again, and check it against #9", thread="ask")
    assert "cannot find" in await team.mention("U1", "review #99 again", thread="ask")
    assert "Other change" in await team.mention("U1", "review PR 8", thread="ask")
    assert "separately for acme/web#8" in await team.mention("U1", "review #7 and #8")
    assert "separately for acme/web#8" in await team.mention("U1", "review #7 #21 #22 #23 #24 #8")


async def test_a_finding_with_no_ruling_is_shown_posted_once_and_can_be_dismissed_in_words(team):
    await team.github(7, diff=limiter())
    drafts(team, finding())
    reply = await team.mention("U1", "review #7", id="ask")
    assert BOUNDARY in reply and "unchecked" in reply
    await team.click("U1", "post")
    await team.mention("U1", "review again", thread="ask")
    assert "on GitHub already" in await team.click("U1", "post") and len(team.hub.reviews) == 1
    assert "no finding 2" in await team.mention("U1", "dismiss 2", thread="ask")
    assert "keep “it's intended”" in await team.mention("U1", "dismiss 1, it's intended", thread="ask")


async def test_a_decision_in_the_other_language_is_quoted_with_its_translation(team):
    await decide(team, "limiter 카운트는 Redis에 저장하기로 했습니다")
    await team.github(7, title="Add a limiter", diff=limiter())
    checks(team, conflicts=[("Not the agreed store.", "Redis")])
    team.claude.will("Translations", {"texts": ["Counts go in Redis"]})
    assert "했습니다” → “Counts go in Redis”" in await team.mention("U1", "review #7")
