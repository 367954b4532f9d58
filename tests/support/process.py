"""The `daybook` command as a real process."""

import asyncio
import multiprocessing
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.cli import main

DAYBOOK = Path(sys.executable).with_name("daybook")
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["bot.cli.runtime", "bot.slack.listeners", "bot.skills.home.screen", "bot.sandbox.replay.stage", "anthropic"]
)


@dataclass
class Ended:
    status: int
    out: str
    err: str


def _environment(settings):
    return os.environ | {"DAYBOOK_HOME": "home", "DAYBOOK_EMBEDDER": "off", "COLUMNS": "200"} | settings


async def start(*arguments, **settings):
    """The installed command, for a test that talks to it or signals it."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    return await asyncio.create_subprocess_exec(DAYBOOK, *arguments, env=_environment(settings), **pipes)


async def daybook(*arguments, typed="", **settings):
    """Runs to its end, in a fork of a process that has done the five seconds of imports."""
    with TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("in", "out", "err")]
        files[0].write_text(typed, "utf-8", newline="")
        process = _FORKS.Process(target=_main, args=(arguments, _environment(settings), Path.cwd(), files))
        await asyncio.to_thread(process.start)
        await asyncio.to_thread(process.join)
        return Ended(process.exitcode, *(file.read_bytes().decode() for file in files[1:]))


def _main(arguments, environment, folder, files):
    for number, file in enumerate(files):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY), number)
    sys.stdin, sys.argv = os.fdopen(0), ["daybook", *map(str, arguments)]
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    main()


def services(slack, hub, claude):
    return {
        "SLACK_API_URL": slack.api_url,
        "SLACK_BOT_TOKEN": slack.bot_token,
        "SLACK_APP_TOKEN": slack.app_token,
        "GITHUB_API_URL": hub.url,
        "GITHUB_TOKEN": hub.token,
        "ANTHROPIC_BASE_URL": claude.url,
        "ANTHROPIC_API_KEY": "sk-ant-fictional",
    }


def type_in(monkeypatch, typed):
    """Standard input for a command that runs in this process."""
    reading, writing = os.pipe()
    os.write(writing, typed.encode())
    os.close(writing)
    monkeypatch.setattr("sys.stdin", os.fdopen(reading))
