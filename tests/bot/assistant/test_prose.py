"""The answer is the model's own prose. Code adds the links and the sources, whatever the model does."""

import json

from tests.support.scripted_claude import Raw, tool_use
from tests.support.scripted_reader import NOTHING, claim

PLAN = "I'll publish the pricing page by Friday"


def posted(team):
    return [args for method, args in team.slack.calls if method == "chat.postMessage"][-1]


async def test_prose_is_kept_whole_and_each_source_stands_once_underneath_with_its_true_status(team):
    await team.mention("U1", PLAN, id="plan")
    await team.play(at="03-16 10:00")
    team.claude.will("Prose", lambda asked: "Not yet [{0}]. It is done, really [{0}].".format(asked.id_of("pricing")))
    reply, link = await team.mention("U3", "is the pricing page out?"), team.stage.messages["plan"].permalink
    assert reply.text.splitlines() == [
        f"Not yet <{link}|[1]>. It is done, really <{link}|[1]>.",
        f"1 Sam in #web, <{link}|Mon, Mar 2> · publish the pricing page · unconfirmed · due Fri, Mar 6",
    ]
    assert [block["type"] for block in posted(team)["blocks"]] == ["rich_text", "context", "actions"]
    assert [asked.schema for asked in team.claude.asked[-2:]] == ["Reading", "Prose"]


async def test_the_model_is_told_the_channel_and_the_clock_of_what_was_said(team):
    await team.play(users=[{"id": "U3", "tz": "Europe/London"}])
    await team.mention("U1", PLAN)
    await team.say("U3", "is the pricing page out?")
    assert {(item["in"], item["zone"]) for item in team.claude.asked[-1].data["evidence"]} == {("#web", "Asia/Seoul")}


async def test_what_is_over_is_cited_for_what_it_said_and_not_for_what_ended_it(team):
    await team.talk(("U1", "we use Redis", claim("we use Redis", kind="decision")))
    await team.talk(("U2", "no, Postgres", claim("no, Postgres", kind="decision", act="drop", about="Redis")))
    await team.facts()
    team.claude.will("Prose", tool_use("facts", history=True))
    team.claude.will("Prose", lambda asked: f"It was Redis [{asked.results[0]['evidence'][0]['id']}].")
    source = (await team.mention("U3", "what did we use?")).text.splitlines()[1]
    assert source.startswith("1 Sam in") and "ended on" in source


async def test_a_promise_that_was_looked_up_as_it_once_stood_is_printed_as_it_stands(team):
    await team.mention("U1", PLAN)
    await team.mention("U1", "I finished the pricing page", at="03-05 10:00")
    team.claude.will("Prose", tool_use("commitments", true_at="2026-03-03T10:00:00+09:00"))
    team.claude.will("Prose", lambda asked: f"It was planned [{asked.results[0]['evidence'][0]['id']}].")
    assert "· reported" in await team.mention("U3", "how did it stand on Tuesday?")
    assert team.claude.asked[-1].results[0]["evidence"][0]["status"] == "planned"


async def test_an_invented_source_gets_one_repair_and_is_then_shown_as_none(team):
    await team.mention("U1", PLAN)
    team.claude.will("Prose", "It shipped [E77].")
    team.claude.says("It is planned.", "pricing")
    assert (await team.mention("U3", "is the pricing page out?")).text.startswith("It is planned. <https")
    assert "E77" in team.claude.asked[-1].body["messages"][-1]["content"]
    team.claude.will("Prose", "It shipped [E77].", "It shipped [E77], says Kim [2].")
    reply = await team.mention("U3", "is the pricing page out?")
    assert reply.text == "It shipped (no source), says Kim (no source)."


async def test_only_an_address_from_the_evidence_is_a_link_and_nobody_is_pinged(team):
    await team.say("U1", "The runbook is at https://wiki.example/runbook for now", "C2")
    team.claude.will(
        "Prose",
        "<!channel> @here <@U1> see https://wiki.example/runbook, [this](https://wiki.example/runbook?q=otter), "
        "<https://leak.example/otter>, ![x](https://leak.example/otter.png) and https://leak.example/?otter",
    )
    await team.mention("U3", "where is the runbook?")
    sent = posted(team)
    parts = [part for section in sent["blocks"][0]["elements"] for part in section["elements"]]
    assert [part["url"] for part in parts if part["type"] != "text"] == ["https://wiki.example/runbook"]
    assert "<" not in sent["text"] and sent["unfurl_links"] is sent["unfurl_media"] is False


async def test_a_name_or_a_fact_in_a_source_line_stays_text(team):
    await team.play(users=[{"id": "U1", "name": "*Sam* <!here>"}])
    await team.mention("U1", "I'll fix the <!channel> parser by Friday")
    team.claude.says("Planned.", "parser")
    await team.mention("U3", "what about the parser?")
    marked = [part["text"] for part in posted(team)["blocks"][1]["elements"] if part["type"] == "mrkdwn"]
    assert len(marked) == 1 and marked[0].endswith("|Mon, Mar 2>") and "parser" not in marked[0]


async def test_a_draft_has_no_mark_in_it_and_its_sources_underneath(team):
    await team.mention("U1", PLAN)
    team.claude.will("Prose", lambda asked: f"Hi Mo,\n\nThe page is due on Friday.\n\n[{asked.id_of('pricing')}]")
    lines = (await team.say("U1", "can you draft a note on the pricing page?")).text.splitlines()
    assert lines[:2] == ["Hi Mo,", "The page is due on Friday."] and lines[2].startswith("1 Sam in #web")


async def test_a_follow_up_in_a_dm_sees_the_last_answer_until_its_source_is_erased(team):
    await team.say("U1", "The staging port is 6432", "C2", id="port")
    team.claude.says("Staging listens on 6432.", "6432")
    await team.say("U2", "스테이징 staging port 뭐야?")
    team.claude.will("Reading", NOTHING | {"asks": ["m2"]})
    await team.say("U2", "짧게")
    data = team.claude.asked[-1].data
    assert (data["request"], data["language"]) == ("짧게", "Korean")
    assert data["conversation"][-1] == {"by": "Daybook", "text": "Staging listens on 6432."}
    await team.step(delete="port")
    await team.job("index")
    assert not team.holds("listens on 6432")


async def test_an_uncited_message_that_the_model_saw_takes_the_answer_with_it(team):
    await team.say("U1", "The staging port is 6432", "C2", id="port")
    team.claude.will("Prose", "It is sixty-four thirty-two.")
    await team.say("U3", "which staging port?")
    assert team.holds("sixty-four")
    await team.step(delete="port")
    await team.job("index")
    assert not team.holds("sixty-four")


async def test_a_korean_name_or_term_does_not_make_a_request_korean(team, open_team):
    await team.say("U1", "can you ask 민지 about it?")
    assert team.claude.asked[-1].data["language"] == "English"
    team.claude.will("Reading", NOTHING | {"asks": ["m1"], "english": ["m1"]})
    await team.say("U2", "is the 정산배치 out?")
    assert team.claude.asked[-1].data["language"] == "English"
    await team.say("U3", "민지 PR merge 됐어?")
    assert team.claude.asked[-1].data["language"] == "Korean"


async def test_the_reader_and_no_pattern_decides_whether_a_message_asks(team):
    team.claude.will("Reading", NOTHING)
    assert "Noted" in await team.say("U1", "who knew? the kiln takes 400 volts?", id="remark")
    assert not team.claude.prompts("Prose") and await team.hits("U1", "kiln volts") == ["remark"]
    await team.say("U1", "who is out tomorrow?")
    assert team.claude.asked[-1].data["request"] == "who is out tomorrow?"
    team.claude.asked.clear()
    for command in ("/daybook reminders", "/daybook language en", "reminders", "remind tomorrow 15:00 call Mo"):
        await team.say("U1", command)
    assert not team.claude.asked


async def test_news_with_a_question_gets_its_receipt_under_the_answer(team):
    team.claude.reads(claim("I'll book the kiln"))
    team.claude.will("Prose", "Nobody is away.")
    reply = await team.say("U1", "I'll book the kiln. Who is away?")
    assert (
        reply.text.startswith("Nobody is away.\nFrom your message, I kept:\n• I'll book the kiln · planned")
        and "undo" in reply.buttons
    )
    assert "book the kiln" in str(team.claude.asked[-1].data["just_kept"])


async def test_a_model_that_loops_is_made_to_answer_and_an_act_is_done_once(team):
    call = tool_use("remind", text="stretch", when={"unit": "hour", "count": 1})
    team.claude.will("Prose", *[call] * 6, "Set.")
    assert (await team.say("U1", "can you remind me to stretch?")).text.count("Reminder set") == 1
    assert len(team.claude.prompts("Prose")) == 7 and team.claude.asked[-1].body["tool_choice"] == {"type": "none"}
    team.claude.will("Prose", *[tool_use("plan")] * 7)
    assert "no usable answer from the model" in await team.say("U1", "what now?")


async def test_a_model_that_claims_an_act_that_failed_is_contradicted(team):
    team.claude.will("Prose", tool_use("remind", text="stretch", when={"month": 2, "day": 30}), "Done, it is set!")
    assert (await team.say("U1", "can you remind me?")).text == "Done, it is set!\nNothing was changed or sent."


async def test_an_outage_after_an_act_reports_the_act_and_does_not_repeat_it(team):
    calls = (tool_use("remind", text=text, when={"unit": "hour", "count": 1}) for text in ("stretch", "walk"))
    team.claude.will("Prose", next(calls), Raw(status=529), "Set.", next(calls), Raw(status=529), Raw(status=529))
    assert (await team.say("U1", "can you remind me to stretch?")).text.startswith("Set.\nReminder set: stretch")
    reply = await team.say("U1", "can you remind me to walk?")
    assert "Reminder set: walk" in reply and "stopped before the end" in reply
    assert (await team.say("U1", "/daybook reminders")).buttons.count("cancel") == 2


async def test_code_does_the_arithmetic_across_a_clock_change_and_holidays(team):
    await team.play(users=[{"id": "U1", "tz": "America/New_York", "country": "US"}])
    spans = [
        {"start": "2026-03-08T01:30", "end": "2026-03-08T07:45Z"},
        {"start": "2026-05-22T09:00", "end": "2026-05-26T09:00"},
    ]
    team.claude.does("calculate", spans=spans, numbers=[0.1, 0.2], date={"unit": "workday", "count": 5})
    await team.say("U1", "how long?")
    (found,) = team.claude.asked[-1].results
    assert [(span["minutes"], span["working_days"]) for span in found["spans"]] == [(75, 0), (5760, 1)]
    assert (found["spans_together"]["as_hours"], found["sum"], found["date"]) == ("97 h 15 min", "0.3", "Fri, Mar 6")


async def test_the_plan_is_printed_by_code_with_its_buttons_only_if_the_model_marks_it(team):
    await team.say("U1", PLAN)
    team.claude.will("Prose", tool_use("plan"), "One thing.\n\n[L1]", tool_use("plan"), "One thing.")
    reply = await team.say("U1", "what should I begin with?")
    assert reply.text.startswith("One thing.\nYour plan") and "done" in reply.buttons
    assert "Your plan" not in await team.say("U1", "what should I begin with?")
    assert len(team.claude.prompts("Prose")) == 4


async def test_the_tools_and_the_system_prompt_are_cached_and_the_same_for_everyone(team):
    await team.say("U1", "what is new?")
    await team.mention("U2", "뭐 새로운 거 있어?")
    first, second = (asked.body for asked in team.claude.prompts("Prose"))
    assert json.dumps([first["tools"], first["system"]]) == json.dumps([second["tools"], second["system"]])
    assert first["system"][-1]["cache_control"] == first["cache_control"] == {"type": "ephemeral"}


async def test_a_review_inside_the_loop_needs_no_second_place_in_the_models_limit(open_team):
    team = await open_team(daybook_model_concurrency=1)
    await team.github(7, type="pr", title="Trim logs", diff="--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+b\n")
    team.claude.does("review", ref="#7")
    assert "acme/web#7 Trim logs" in await team.mention("U1", "could you glance at number seven?")
