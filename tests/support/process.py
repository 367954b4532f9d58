"""The `daybook` command as a real process."""

import asyncio
import os
import sys
from dataclasses import dataclass
from pathlib import Path

DAYBOOK = Path(sys.executable).with_name("daybook")


@dataclass
class Ended:
    status: int
    out: str
    err: str


async def start(*arguments, **settings):
    env = os.environ | {"DAYBOOK_HOME": "home", "DAYBOOK_EMBEDDER": "off", "COLUMNS": "200"} | settings
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    return await asyncio.create_subprocess_exec(DAYBOOK, *arguments, env=env, **pipes)


async def daybook(*arguments, typed="", **settings):
    process = await start(*arguments, **settings)
    out, err = await process.communicate(typed.encode())
    return Ended(process.returncode, out.decode(), err.decode())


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
