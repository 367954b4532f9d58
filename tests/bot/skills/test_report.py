"""The weekly report and the stand-up: plan against result, rebuilt for whoever will read it."""

import re

from bot.reply import Span, row
from bot.reply.markdown import from_markdown, to_markdown


async def test_a_report_sets_plan_against_result(team):
    for words in (
        "ship the export by Tuesday",
        "fix the mailer by Wednesday",
        "write the docs by Friday",
        "plan the offsite by March 10",
    ):
        await team.mention("U1", f"I'll {words}")
    await team.mention("U1", "I'll launch the shop if legal agrees")
    await team.mention("U1", "I'm moving the mailer to March 12")
    await team.mention("U1", "I finished the export", at="03-03 10:00")
    report = await team.say("U1", "weekly report", at="03-04 10:00")
    assert re.findall(r"^• ([^:]+): (\w+)", report.text, re.M) == [
        ("Reported done", "ship"),
        ("In progress", "write"),
        ("Slipped", "fix"),
        ("Blocked", "launch"),
        ("Next", "plan"),
    ]
    assert "first Wed, Mar 4" in report
    standup = await team.say("U1", "/daybook standup")
    assert "Tue, Mar 3 – Wed, Mar 4" in standup and "ship the export" in standup


async def test_a_draft_is_rebuilt_for_its_channel_and_posted_once_as_it_was_edited(team):
    await team.mention("U1", "I finished the 2*3*4 export")
    await team.say("U1", "I finished the Otter interview")
    await team.say("U1", "/worklog")
    draft = await team.click("U1", "destination", form={"channel": "C1"})
    assert {reply.to for reply in draft.all} == {"ephemeral"}
    assert "may not see them: 1" in draft and "Otter" not in draft
    assert "- Reported done: the 2\\*3\\*4 export" in await team.click("U1", "markdown")
    assert "완료 보고: " in await team.click("U1", "translate")
    await team.click("U1", "edit_report")
    text = team.slack.modals["U1"]["blocks"][0]["element"]["initial_value"]
    await team.slack.submit("U1", {"text": f"{text}\n- also <!channel> pairing"})
    await team.settle()
    (posted,) = [
        reply for _ in range(2) for reply in (await team.click("U1", "post_report")).all if reply.to == "channel"
    ]
    assert all(
        words in posted.text for words in ("the 2*3*4 export", "• also &lt;!channel&gt; pairing", "Sam 님이 올림")
    )
    assert "Otter" not in posted.text and "Left out" not in posted.text


async def test_a_draft_is_not_posted_once_its_audience_has_changed(team):
    await team.mention("U1", "I finished the Marmot pricing")
    await team.say("U1", "/worklog")
    assert "Marmot" in await team.click("U1", "destination", form={"channel": "C3"})
    await team.play(users=[{"id": "G", "guest": True}])
    await team.play(channels=[{"id": "C3", "members": ["U1", "G"]}])
    (refusal,) = (await team.click("U1", "post_report")).all
    assert "out of date" in refusal.text


async def test_with_a_model_the_other_language_has_each_line_translated(team):
    await team.github(1, title="썸네일 캐시", author="minji", state="merged")
    await team.say("U2", "/worklog")
    team.claude.will("Translations", {"texts": ["Thumbnail cache"]})
    assert "썸네일 캐시> (Thumbnail cache)" in await team.click("U2", "translate")


def test_peoples_text_stays_text_through_markdown():
    for words in (
        "[x](https://evil.example) **y** `z` <b> &amp; a_b \\",
        "# 1. - not a list",
        "1. first",
        "![i](u)",
        "2026. 3. 5. 배포",
        "1) first",
        "one\n- two\n# three",
        "~~~ wave",
    ):
        rows = [row("heading", "Work"), row("bullet", words, Span(f" {words}", "https://example.com/1"))]
        back = from_markdown(to_markdown(rows))
        assert [(line.style, line.text) for line in back] == [(line.style, line.text) for line in rows]
        assert {span.url for span in back[1].spans} == {"", "https://example.com/1"}


def test_an_edited_draft_keeps_the_numbers_that_open_its_lines():
    rows = from_markdown("2026. 3. 5. 배포\n\n- 10) 회고\n\n3. third\n4. fourth")
    assert [line.text for line in rows] == ["2026. 3. 5. 배포", "10) 회고", "3. third", "4. fourth"]


async def test_a_draft_offers_to_share_a_private_move_and_never_loses_an_edit_silently(team):
    await team.mention("U1", "I'll fix the cache by Thursday")
    await team.say("U1", "I'm moving the cache to March 11 because of my hospital visit")
    await team.say("U1", "/worklog")
    draft = await team.click("U1", "destination", form={"channel": "C1"})
    assert "share" in draft.buttons and "hospital" not in draft
    await team.click("U1", "edit_report", form={"text": "My own words"})
    assert "your edit is not in it" in await team.click("U1", "translate")
    await team.click("U1", "edit_report", '"edited":true')
    assert team.slack.modals["U1"]["blocks"][0]["element"]["initial_value"] == "My own words"


async def test_a_draft_keeps_its_summary_which_is_written_from_what_its_channel_may_see(team):
    await team.mention("U1", "I finished the export")
    await team.say("U1", "I prefer the Otter view of things")
    await team.say("U1", "The export was held up by my Otter interview")
    await team.say("U3", "The export is much faster now", "C2", id="praise")
    await team.say("U1", "/worklog")
    assert "Otter" in team.claude.asked[-1].text
    team.claude.says("I finished the export, which is faster.", "faster")
    assert "which is faster" in await team.click("U1", "destination", form={"channel": "C1"})
    assert "Otter" not in team.claude.asked[-1].text
    assert any("which is faster" in r.text and r.to == "channel" for r in (await team.click("U1", "post_report")).all)
    await team.play(delete="praise")
    assert "out of date" in await team.click("U1", "post_report")
