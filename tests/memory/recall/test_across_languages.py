"""Finding what plain search would miss: the other language, and the few facts among much talk."""

import numpy as np
import pytest

from integrations.embedders.local import load_local
from tests.memory.learn.test_rules import read

PLACES = ["roof", "lobby", "garage", "kitchen", "annex", "library", "studio", "garden"]
THINGS = ["printer", "heater", "clock", "lamp", "router"]


async def test_the_embedder_gives_the_cosines_that_its_model_card_publishes():
    song = (
        "Achy Breaky Heart is a country song written by Don Von Tress. "
        "Originally titled Don't Tell My Heart and performed by The Marcy Brothers in 1991."
    )
    questions = ["What is the tallest mountain in Japan?", "Wer hat das Lied Achy Breaky Heart geschrieben?"]
    passage, *asked = np.array(await load_local().embed([song, *questions]))
    assert asked @ passage == pytest.approx([0.6658, 0.9577], abs=0.01)  # its products are rounded to 8 bits


async def test_any_text_has_a_vector():
    vectors = await load_local().embed(["", "\x00\x1b[0m \U0010ffff", "<|return|>", "\ud800", "가" * 9000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=0.001)


async def test_a_message_in_the_other_language_stands_out_from_much_talk(open_team):
    team = await open_team(daybook_embedder="local")
    await team.say("U2", "주차 등록은 안내 데스크에서 하시면 됩니다", "C2", id="parking")
    for place in PLACES:
        for thing in THINGS:
            await team.say("U1", f"the {thing} in the {place} is noisy", "C2")
    assert (await team.hits("U3", "where do I register my car?"))[0] == "parking"


async def test_an_answer_sees_a_fact_that_talk_would_crowd_out(open_team):
    team = await open_team()
    team.claude.down = True
    await team.say("U1", "I'll rewrite the long and outdated billing runbook by Friday", "C2")
    for number in range(35):
        await team.say("U3", f"billing runbook folder {number}", "C2", at="03-03 10:00")
    team.claude.down = False
    await team.mention("U3", "what about the billing runbook?")
    assert "commitment" in {entry["kind"] for entry in team.claude.asked[-1].data["evidence"]}


async def test_a_plan_sees_what_was_said_of_a_promise_since_it_was_made(open_team):
    team = await open_team()
    team.claude.down = True
    await team.say("U3", "the old pricing page was ugly", "C2")
    await team.say("U1", "I'll publish the pricing page by Friday", "C2", at="03-03 10:00")
    await team.say("U3", "legal wants a look at the pricing page", "C2", at="03-03 14:00")
    team.claude.down = False
    await team.say("U1", "/today")
    (remark,) = team.claude.asked[-1].data["said_since"]
    assert "legal wants a look" in remark["text"]


async def test_a_past_week_keeps_a_postponement_of_what_was_finished_later(team):
    await team.say("U1", "I'll write the runbook by March 10")
    await team.say("U1", "I'm moving the runbook to March 12", at="03-04 10:00")
    await team.say("U1", "I finished the runbook", at="03-11 10:00")
    assert "Slipped: write the runbook" in await team.say("U1", "/worklog last week")


@pytest.mark.parametrize(
    "words",
    [
        "Spoke too soon, the export is still failing",
        "The export isn't done after all",
        "I thought the export was fixed, but it isn't",
        "export 끝난 줄 알았는데 아직이네요",
    ],
)
async def test_the_rules_let_a_report_be_taken_back(team, words):
    await team.say("U1", "I'll fix the export by Friday")
    await team.say("U1", "I fixed the export", at="03-03 10:00")
    await team.say("U1", words, at="03-04 10:00")
    assert [fact["status"] for fact in await team.facts("U1")] == ["planned"]


@pytest.mark.parametrize(
    "words",
    [
        "Spoke too soon, the export is not slow",
        "The export isn't done after all?",
        "Dana said the export isn't done after all",
        "export 안 된 줄 알았는데 아니었네요",
        "export 실패한 줄 알았는데 아니었네요",
    ],
)
def test_what_only_sounds_like_a_retraction_is_none(words):
    assert read(words) == []
