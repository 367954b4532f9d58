"""The terminal as a newcomer meets it: help, `init`, `ask` and progress. The services are stand-ins on loopback."""

import asyncio
import json
import os
import pty
import re
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import typer.main
import yaml
from dotenv import dotenv_values
from typer.testing import CliRunner

from bot.app import wall_clock
from bot.cli import app
from bot.sandbox.github import GitHubSandbox
from bot.sandbox.slack import SlackSandbox
from bot.slack.manifest import EVENTS, SCOPES
from tests.support.process import DAYBOOK, daybook, services
from tests.support.scripted_reader import claim

TOKENS = ("SLACK_APP_TOKEN", "SLACK_BOT_TOKEN", "ANTHROPIC_API_KEY", "GITHUB_TOKEN")
TASKS = "# 2026-03-02\n- [ ] Dana: write the runbook by Thursday\n- [ ] Sam: book the room\n"


@pytest.fixture
async def outside(claude):
    """The services' addresses, and their tokens."""
    async with SlackSandbox(wall_clock, SCOPES, EVENTS) as slack, GitHubSandbox(wall_clock) as hub:
        settings = services(slack, hub, claude)
        yield settings, {name: settings.pop(name) for name in TOKENS}


async def at_a_terminal(*arguments, dialogue=(), **settings):
    """All that the screen was sent. Each answer is typed once its prompt is there."""
    ours, theirs = pty.openpty()
    usual = {"DAYBOOK_HOME": "home", "DAYBOOK_EMBEDDER": "off", "TERM": "xterm"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = os.environ | usual | settings
    process = await asyncio.create_subprocess_exec(
        DAYBOOK, *arguments, env=environment, start_new_session=True, **pipes
    )
    os.close(theirs)
    screen, answered, waiting = b"", 0, list(dialogue)
    with suppress(OSError):  # the other end has closed
        while chunk := await asyncio.to_thread(os.read, ours, 4096):
            screen += chunk
            if waiting and waiting[0][0].encode() in screen[answered:]:
                answered = len(screen)
                os.write(ours, f"{waiting.pop(0)[1]}\n".encode())
    os.close(ours)
    assert await process.wait() == 0, screen
    return screen.decode()


def test_help_gives_every_command_its_whole_description_and_version_gives_the_version():
    words = " ".join(CliRunner().invoke(app, ["--help"]).output.split())
    for name, command in typer.main.get_group(app).commands.items():
        assert f"{name} {command.help}" in words
    assert CliRunner().invoke(app, ["--version"]).output == f"daybook {version('daybook')}\n"


async def test_the_shell_completes_a_command():
    typed = {"_DAYBOOK_COMPLETE": "complete_bash", "COMP_WORDS": "daybook su", "COMP_CWORD": "1"}
    assert (await at_a_terminal(**typed)).split() == ["summary"]


async def test_init_takes_swapped_and_untidy_tokens_and_keeps_the_rest_of_the_file(outside):
    settings, tokens = outside
    Path(".env").write_text("\ufeff# ours\r\nSLACK_BOT_TOKEN=not a token\r\nDAYBOOK_DAILY_BUDGET=3")
    Path(".env").chmod(0o644)
    app_token, bot_token, key, github = tokens.values()
    typed = ["", "xoxp-mine", "xapp-wrong", f' "{bot_token}" ', f"SLACK_APP_TOKEN={app_token}\u200b", "sk-ant-bad", key]
    ended = await daybook("init", typed="\n".join([*typed, "wrong", f"“{github}”"]), **settings)
    assert (ended.status, ended.out.count("FAIL"), ended.out.count("ok  ")) == (0, 4, 4), ended
    assert dotenv_values(".env") == tokens | {"DAYBOOK_DAILY_BUDGET": "3"}
    assert Path(".env").read_text().startswith("# ours\n") and Path(".env").stat().st_mode & 0o777 == 0o600
    link = urlsplit(re.search(r"https://api.slack.com\S+", ended.out)[0])
    manifest = yaml.safe_load((Path(__file__).parents[3] / "manifest.yml").read_text())
    assert json.loads(parse_qs(link.query)["manifest_json"][0]) == manifest
    assert (await daybook("doctor", **settings)).status == 0


async def test_init_goes_on_where_it_was_stopped(outside):
    settings, tokens = outside
    stopped = await daybook("init", typed=tokens["SLACK_APP_TOKEN"], **settings)
    assert stopped.status == 1 and "run daybook init again" in stopped.err
    ended = await daybook("init", typed=tokens["SLACK_BOT_TOKEN"], **settings)
    assert ended.status == 0 and "daybook serve" in ended.out
    assert list(dotenv_values(".env")) == list(TOKENS[:2])


@pytest.mark.slow
async def test_init_shows_no_token_at_a_terminal(outside):
    settings, tokens = outside
    screen = await at_a_terminal("init", dialogue=[("): ", token) for token in tokens.values()], **settings)
    assert dotenv_values(".env") == tokens and not any(token in screen for token in tokens.values())


async def test_the_doctor_passes_someone_with_no_slack_and_fails_half_of_it(outside):
    assert (await daybook("doctor", **outside[0])).status == 0
    half = await daybook("doctor", SLACK_BOT_TOKEN=outside[1]["SLACK_BOT_TOKEN"], **outside[0])
    assert half.status == 1 and "SLACK_APP_TOKEN is not set" in half.out


async def test_ask_answers_with_its_sources_and_says_when_it_has_no_model(claude):
    Path("plan.md").write_text(TASKS)
    await daybook("ingest", "plan.md", "--yes")
    plain = await daybook("ask", "who", "writes", "the", "runbook?")
    assert "write the runbook — Dana" in plain.out and "plan.md" in plain.out
    assert plain.err.startswith("No model") and plain.err.count("\n") == 1 and "No model" not in plain.out
    model = {"ANTHROPIC_API_KEY": "sk-ant-fictional", "ANTHROPIC_BASE_URL": claude.url}
    claude.says("Dana does.", "runbook")
    prose = await daybook("ask", "who writes the runbook?", **model)
    assert re.match(r"Dana does. \[1\]\n1 .*plan.md · write the runbook", prose.out) and not prose.err
    claude.does("change_setting", name="token", value="")
    assert "daybook chat" in (await daybook("ask", "could you make me a token?", **model)).err


async def test_query_gives_the_reason_and_context_names_a_note_once(claude):
    Path("plan.md").write_text(f"{TASKS}\nThe export was cut. QA had no time.")
    await daybook("ingest", "plan.md", "--yes")
    claude.reads(claim("The export was cut", kind="decision", reason="QA had no time"))
    await daybook("ingest", "plan.md", "--yes", ANTHROPIC_API_KEY="sk-ant-fictional", ANTHROPIC_BASE_URL=claude.url)
    assert "reason: QA had no time" in (await daybook("query", "why was it cut")).out
    context = (await daybook("context")).out
    assert context.count("| [1]\n") == 3 and context.count("plan.md") == 1


@pytest.mark.slow
async def test_long_work_shows_progress_at_a_terminal_and_none_in_a_pipe():
    Path("plan.md").write_text(TASKS)
    for words, *command in (
        ("Reading plan.md, 1 of 1", "ingest", "plan.md", "--yes"),
        ("Packing", "backup", "backup.zip"),
        ("Restoring", "restore", "backup.zip", "--overwrite"),
        ("Indexing", "reindex"),
    ):
        assert words in await at_a_terminal(*command)
        piped = await daybook(*command)
        assert piped.status == 0 and words not in piped.out + piped.err


@pytest.mark.slow
async def test_a_read_loads_no_sdk_that_it_does_not_call_and_graphiti_still_has_all_its_names(claude):
    await daybook("status")  # so that there is a journal to read
    script = """
import sys
from bot.cli import app
app(["summary", "--home", "home"], standalone_mode=False)
print(sys.modules.keys() & {"anthropic", "openai", "slack_bolt", "aiohttp", "github", "neo4j._async", "tiktoken"})
from graphiti_core import Graphiti
from graphiti_core.embedder import OpenAIEmbedder
from neo4j import AsyncGraphDatabase
"""
    environment = os.environ | {"ANTHROPIC_API_KEY": "sk-ant-fictional", "ANTHROPIC_BASE_URL": claude.url}
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", script, env=environment, stdout=-1)
    assert (await process.communicate())[0].endswith(b"set()\n") and process.returncode == 0
