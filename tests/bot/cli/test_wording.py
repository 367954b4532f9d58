"""What `ask` and the reads print for a person, with no model."""

import json
from pathlib import Path

import pytest

from bot.app import wall_clock
from tests.support.process import daybook

TASKS = "# 2026-03-02\n- [ ] Dana: write the runbook by Thursday\n- [ ] 민지: 목요일까지 런북 작성\n"


async def test_ask_speaks_of_a_button_only_when_something_waits_for_one():
    noted = await daybook("ask", "I'll write the export by Friday")
    assert "Noted." in noted.out and "button" not in noted.err
    for words in ("/daybook forget export", "forget that", "forget me"):
        assert "needs a button" in (await daybook("ask", words)).err


@pytest.mark.parametrize(("words", "found"), [("runbook", "write the runbook — Dana"), ("런북 마감일", "런북 작성")])
async def test_words_that_tell_nothing_are_a_question_and_are_not_kept_as_evidence(words, found):
    Path("plan.md").write_text(TASKS)
    await daybook("ingest", "plan.md", "--yes")
    before = (await daybook("query", words, "--json")).out
    assert found in (await daybook("ask", words)).out
    assert (await daybook("query", words, "--json")).out == before


async def test_a_plain_question_is_not_told_that_nothing_was_set_and_a_request_is():
    for words in ("are we on track?", "일정대로 가고 있나요?"):
        ended = await daybook("ask", words)
        assert ended.out and "optout" not in ended.out
    for words in ("tell me when #12 merges", "don't keep anything I say from now on"):
        assert "Nothing was set" in (await daybook("ask", words)).out


@pytest.mark.parametrize("command", ["plan", "worklog"])
async def test_a_list_is_plain_for_a_person_and_markdown_in_json(command):
    Path("en.md").write_text("- [ ] write the [beta] runbook by today\n")
    await daybook("ingest", "en.md", "--yes", "--date", f"{wall_clock():%Y-%m-%d}")
    printed = (await daybook(command)).out
    assert "[beta]" in printed and "\\" not in printed
    assert r"\[beta\]" in json.loads((await daybook(command, "--json")).out)["text"]
