"""The demo, and its recorded answers."""

import json
import re
from pathlib import Path

import pytest

from bot.core.errors import ExpectedError
from bot.core.settings import Settings
from bot.sandbox.demo.record import record
from bot.sandbox.demo.recording import ANSWERS, Playback
from bot.sandbox.demo.references import with_ids, with_names
from bot.sandbox.replay.transcript import Transcript
from tests.support.process import daybook
from tests.support.scripted_claude import KEY


async def test_the_demo_shows_what_it_promises_with_every_recorded_answer():
    """Playback raises for a call that has no answer, and for a citation that the prompt does not show."""
    playback, story = Playback(), []
    await playback.play(Settings(), story.append)
    assert playback.unused == []

    def reply(*words):
        """The one reply with these words, when it came, and the messages that it links, in order."""
        [(played, found)] = [(p, r) for p in story for r in p.outcome.replies if all(w in r.text for w in words)]
        said = {f"{p.at.timestamp():.6f}": p.step.say for p in story if hasattr(p.step, "say")}
        links = re.findall(r"/p(\d{10})(\d{6})\|", found.text)
        return found, played.at, [said[".".join(stamp)] for stamp in links]

    warning, _, sources = reply("At risk: The pilot opens", "tentative · due Mon, Mar 23")
    assert (warning.to, warning.user) == ("dm", "U1")
    assert "can't open without" in sources[0] and "금요일쯤" in sources[-2] and "23일" in sources[-1]

    answer, _, sources = reply("Not as things stand")
    assert answer.to == "channel" and "on the 19th" in sources[0] and "23일" in sources[2]
    reply("Your plan for", "Start with the floor plan", "Your review holds up a colleague")
    reply("둘 중 하나만", "jammed doors · 결과 확인", "courier guide · 결과 미확인")

    reminder, at, _ = reply("⏰ SMS 업체에 전화하기")
    assert (reminder.user, f"{at:%d %H:%M}") == ("U2", "10 15:00")

    digest, _, _ = reply("Stand-up, Wed, Mar 11", "Theo", "Shipped", "지우", "픽업 코드 개발")
    assert digest.to == "channel" and "Maya" not in digest.text  # she did not press Post

    _, _, sources = reply("lockers/codes.py:8", "never the plain code” — Maya, Mon, Mar 9")
    assert len(sources) == 1 and "hashes only" in sources[0]


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("{{commitment: 픽업 코드 개발}}", "{{commitment: paint it}}", "step 11: .* cites 'commitment: paint it'"),
        ("[{{goal: The pilot opens}}]", "[E99]", "step 12: no Prose answer"),
    ],
)
async def test_a_recording_that_cites_something_unknown_stops_the_demo(old, new, fault):
    Path("answers.jsonl").write_text(ANSWERS.read_text().replace(old, new))
    with pytest.raises(ExpectedError, match=fault):
        await Playback(Path("answers.jsonl")).play(Settings(), lambda _: None)


def test_a_citation_follows_its_evidence_to_another_id_or_into_a_tools_result():
    def request(prompt, result):
        returned = [{"type": "tool_result", "content": json.dumps(result)}]
        return {"messages": [{"content": json.dumps(prompt)}, {"content": returned}]}

    goal, said = {"kind": "goal", "text": "open"}, {"text": "open"}
    then = request({"evidence": [{"id": "E1", **goal}, {"id": "E2", **said}], "entities": {"N1": ["kiln"]}}, {})
    now = request(
        {"evidence": [{"id": "E1", **said}], "entities": {"N4": ["가마", "kiln"]}}, {"facts": [{"id": "X7", **goal}]}
    )
    recorded = with_names({"text": "Gate E1 opens [E1][E2]", "json": {"about": ["E2", "N1", "c1"]}}, then)
    assert with_ids(recorded, now) == {"text": "Gate E1 opens [X7][E1]", "json": {"about": ["E1", "N4", "c1"]}}


@pytest.mark.slow
async def test_a_new_recording_plays_back_as_it_was_made(claude, capsys):
    await record(Settings(anthropic_api_key=KEY, anthropic_base_url=claude.url), Path("answers.jsonl"))
    live, playback = capsys.readouterr().out, Playback(Path("answers.jsonl"))
    assert len(playback.unused) == len(claude.asked) > 5
    await playback.play(Settings(), Transcript().show)
    assert capsys.readouterr().out == live and playback.unused == []


@pytest.mark.slow
async def test_with_no_key_it_says_that_the_answers_are_recorded_and_needs_no_embedder():
    ended = await daybook("demo", DAYBOOK_EMBEDDER="voyage", DAYBOOK_DAILY_BUDGET="0")  # either would stop it
    assert (ended.status, ended.err) == (0, "")
    assert "recorded" in ended.out.splitlines()[0] and "Daybook to Maya: At risk" in ended.out


@pytest.mark.slow
async def test_with_a_key_the_model_answers(claude):
    claude.will("Prose", "Ask me on Thursday.")
    ended = await daybook("demo", ANTHROPIC_API_KEY=KEY, ANTHROPIC_BASE_URL=claude.url)
    assert ended.status == 0 and "Ask me on Thursday." in ended.out and "recorded" not in ended.out
