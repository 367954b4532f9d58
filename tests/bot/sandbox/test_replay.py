"""Replay scripts and the terminal."""

import asyncio
import json
import re
from pathlib import Path

import pytest

from bot.core.errors import BadInputError
from bot.sandbox.replay.script import read_script
from tests.support.process import daybook, start
from tests.support.scripted_claude import KEY, ScriptedClaude
from tests.support.team import CHANNELS, PEOPLE

USERS = '{"users": [{"id": "U1"}], "at": "2026-03-02T10:00:00Z"}'


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"user": "U1", "say": "hi"', "not valid JSON"),
        ("[]", "a step is a JSON object"),
        ('{"user": "U1", "sya": "hi"}', "a step needs one of"),
        ('{"user": "U1", "say": "hi", "chanel": "C1"}', "chanel: unknown key"),
        ('{"user": "U2", "say": "hi"}', "user: no earlier step brings in U2"),
        ('{"user": "U1", "say": "hi", "thread": "m9"}', "thread: no earlier step"),
        ('{"user": "U1", "say": "/tody"}', "/tody is not one of"),
        ('{"user": "U1", "say": "hi", "at": "2026-03-03T10:00:00"}', "timezone"),
        ('{"user": "U1", "say": "hi", "at": "2026-03-01T10:00:00Z"}', "never runs back"),
        ('{"users": [{"id": "U2", "tz": "Seoul"}]}', "not a time zone"),
        ('{"job": "evening"}', "job: Input should be"),
        ('{"github": {"repo": "a/b", "number": 1, "type": "issue", "state": "merged"}}', "cannot be merged"),
    ],
)
def test_a_bad_script_is_refused_with_its_line_and_cause(line, cause):
    Path("bad.jsonl").write_text(f"{USERS}\n\n{line}\n")
    with pytest.raises(BadInputError, match=f"line 3: .*{re.escape(cause)}"):
        read_script(Path("bad.jsonl"))


@pytest.mark.slow
async def test_replay_prints_a_json_line_per_step_and_reads_a_script_saved_on_windows():
    steps = [USERS, '{"user": "U1", "id": "m1", "say": "내일까지 초안 올릴게요"}', "", '{"user": "U1", "facts": {}}']
    Path("script.jsonl").write_text("\r\n".join(steps), "utf-8-sig")
    ended = await daybook("replay", "script.jsonl", "--json")
    first, said, listed = map(json.loads, ended.out.splitlines())
    assert (ended.status, first) == (0, {"step": 1, "replies": []})
    assert (said["replies"][0]["to"], said["replies"][0]["buttons"][0]) == ("dm", "undo")
    assert (listed["facts"][0]["sources"], listed["facts"][0]["target_date"]) == (["m1"], "2026-03-03")
    assert not Path("home").exists()
    missing = await daybook("replay", "absent.jsonl")
    assert (missing.status, missing.out, missing.err.count("\n")) == (2, "", 1)


@pytest.mark.slow
async def test_chat_uses_the_same_skills_and_its_memory_lasts():
    await daybook("chat", typed="I'll book the kiln by tomorrow\n내일까지 초안 올릴게요\n1\n")
    ended = await daybook("chat", typed="/today\n2\nin 20 days\n\nwhat about the kiln?\n")
    assert "Due soon: book the kiln" in ended.out and "초안" not in ended.out
    assert "book the kiln — local · changed" in ended.out


@pytest.mark.slow
async def test_equal_scripts_make_equal_prompts():
    """In two processes, whose sets are ordered differently, and with vectors, which are made in the background."""
    steps = [{"users": PEOPLE}, {"channels": [channel | {"listen": True} for channel in CHANNELS]}]
    steps += [{"github": {"repo": "acme/web", "number": n, "title": f"Fix {n}", "author": "sam"}} for n in (1, 2)]
    for number, work in enumerate(["export", "importer", "banner", "export docs", "mailer", "cache"] * 2):
        user, channel = f"U{1 + number % 2}", ["C1", "C2", "C3", None][number % 4]
        words = f"I'll ship the {work} by Friday" if number < 8 else f"I finished the {work}"
        steps += [
            {"user": user, "channel": channel, "say": words},
            {"user": "U3", "channel": "C1", "say": f"{work}, #1?"},
        ]
        steps += [{"user": user, "channel": channel, "say": f"@daybook is the {work} out?"}] * (number % 3 == 2)
    steps += [{"user": "U1", "click": "undo"}, *({"user": "U1", "say": name} for name in ("/today", "/worklog"))]
    Path("script.jsonl").write_text("\n".join(map(json.dumps, steps)))

    async def prompts(seed):
        async with ScriptedClaude() as claude:
            model = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": claude.url, "DAYBOOK_EMBEDDER": "local"}
            process = await start("replay", "script.jsonl", PYTHONHASHSEED=seed, **model)
            await process.communicate()
            assert process.returncode == 0
        return [asked.text for asked in claude.asked]

    first, second = await asyncio.gather(prompts("1"), prompts("2"))
    assert first == second and len(first) > 12 and "Mon 2026-01-05" in first[0]


async def test_a_mention_can_be_written_as_slack_sends_it(offline):
    for words in ("/daybook remind Friday 10:00 call <@U3>", "remind Friday 10:00 call <@U3>"):
        assert "call @Dana ·" in (await offline.say("U1", words)).text.replace("*", "")
