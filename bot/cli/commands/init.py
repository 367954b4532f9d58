"""`daybook init`: from nothing to a `.env` whose tokens work."""

import asyncio
import getpass
import os
import re
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import SecretStr

from bot.cli.commands.doctor import check_model, check_scopes
from bot.cli.commands.doctor_github import check_github
from bot.core.errors import BadInputError, ExpectedError
from bot.core.settings import Settings, load_settings
from bot.core.textfile import read_text
from bot.slack.connection import check_app_token, check_bot_token, scopes_of
from bot.slack.manifest import new_app_link
from bot.transfer.outfile import whole_file

ENV = Path(".env")
LAST_STEPS = """
Your first reply:
  1. Run `daybook serve` in this folder, and leave it running.
  2. In Slack, open Daybook under Apps and send it: I'll write the runbook by Friday
  3. Type /today to see it in your plan. In a channel, type /invite @Daybook.
The first start downloads the embedder. `daybook doctor` checks all of this again."""


@dataclass(frozen=True)
class Wanted:
    setting: str
    name: str
    prefixes: tuple[str, ...]
    where: str
    check: Callable[[Settings], Awaitable[str]]
    optional: bool = False


async def _app(settings: Settings) -> str:
    await check_app_token(settings)
    return "it opens a connection"


async def _bot(settings: Settings) -> str:
    me = await check_bot_token(settings)
    return f"it works for {me['url']}, {check_scopes(scopes_of(me))}"


APP = Wanted(
    "SLACK_APP_TOKEN",
    "app-level token",
    ("xapp-",),
    "Under Basic Information → App-Level Tokens, generate one with the scope connections:write.",
    _app,
)
BOT = Wanted(
    "SLACK_BOT_TOKEN",
    "bot token",
    ("xoxb-",),
    "Under Install App, install it to your workspace, and copy the Bot User OAuth Token.",
    _bot,
)
CLAUDE = Wanted(
    "ANTHROPIC_API_KEY",
    "Anthropic key",
    ("sk-ant-",),
    "Optional: a key from https://console.anthropic.com lets Daybook read loose talk and answer in prose.\n"
    "Checking it takes two very short model calls.",
    check_model,
    optional=True,
)
GITHUB = Wanted(
    "GITHUB_TOKEN",
    "GitHub token",
    ("ghp_", "github_pat_", "gho_"),
    "Optional: a GitHub token that reads issues, pull requests and contents brings them into plans and reviews.",
    check_github,
    optional=True,
)
ALL = (APP, BOT, CLAUDE, GITHUB)


def init() -> None:
    """Off the event loop, so that Ctrl-C at a hidden prompt gives the terminal its echo back."""
    stored = dotenv_values(stream=StringIO(_env_text()))
    settings = load_settings(**{wanted.setting.lower(): None for wanted in ALL})  # a bad one is asked for again
    held = {wanted: os.environ.get(wanted.setting) or stored.get(wanted.setting) for wanted in ALL}
    if not (held[APP] and held[BOT]):
        print("Open this link, pick your workspace, and create the Slack app. Its manifest is filled in.\n")
        print(f"{new_app_link()}\n\nThen paste each token here. What you paste is not shown.")
    settled = {CLAUDE} if settings.daybook_provider != "anthropic" else set()
    settled |= {GITHUB} if settings.github_app_id else set()
    try:
        for wanted in ALL:
            if wanted not in settled:
                _settle(wanted, held[wanted], settings, settled)
    except (EOFError, KeyboardInterrupt):
        raise ExpectedError("stopped before the end. Tokens that worked are in .env; run daybook init again.") from None
    if ENV.exists():
        _write(_env_text())
        print(f"\nThe settings are in {ENV.resolve()}, which only you can read.")
    print(LAST_STEPS)


def _settle(wanted: Wanted, held: str | None, settings: Settings, settled: set[Wanted]) -> None:
    print()
    if held and _owner(held := held.strip(), wanted) is wanted and _works(wanted, held, settings):
        print(f"{wanted.setting} was set already, and is kept.")
        return
    print(wanted.where)
    while wanted not in settled:
        hint = "Enter skips it" if wanted.optional else f"{wanted.prefixes[0]}…"
        if not (token := _pasted(f"Paste the {wanted.name} ({hint}): ", wanted.optional)):
            if wanted.optional:
                return
        elif (owner := _owner(token, wanted)) is None:
            print(f"FAIL  That is not the {wanted.name}, which starts with {wanted.prefixes[0]}")
        else:
            if owner is not wanted:
                print(f"That is the {owner.name}, so it is checked as that.")
            if _works(owner, token, settings):
                _save(owner.setting, token)
                settled.add(owner)


def _owner(token: str, wanted: Wanted) -> Wanted | None:
    """Whose it is by its prefix, so that no service is sent another's token. A proxy's key may have any prefix."""
    unknown = wanted if wanted.optional and not token.startswith(("xox", "sk-")) else None
    return next((one for one in ALL if token.startswith(one.prefixes)), unknown)


def _pasted(prompt: str, optional: bool) -> str:
    """Without what a copy brings along: spaces, quotes, invisible marks, or the setting's name."""
    try:
        line = getpass.getpass(prompt) if sys.stdin.isatty() else input(f"{prompt}\n")
    except EOFError:
        if optional:
            return ""
        raise
    line = re.sub("[\u200b\ufeff]|\x1b\\[20[01]~", "", line)
    return re.sub(r"^\s*(?:export )?[A-Z_]+ ?=", "", line).strip().strip("\"'`“”‘’").strip()


def _works(wanted: Wanted, token: str, settings: Settings) -> bool:
    async def check() -> str:
        if not re.fullmatch(r"[\w.+/=-]+", token, re.ASCII):
            raise BadInputError("it holds a space or a character that no token has. Copy it again.")
        return await wanted.check(settings.model_copy(update={wanted.setting.lower(): SecretStr(token)}))

    try:
        print(f"ok    {wanted.setting}: {asyncio.run(check())}")
    except ExpectedError as error:
        print(f"FAIL  {wanted.setting}: {str(error).partition(' Put it in .env')[0]}")
        return False
    return True


def _env_text() -> str:
    return read_text(ENV, 1_000_000) if ENV.exists() else ""


def _save(setting: str, token: str) -> None:
    """Every other line stays as it is."""
    entries, line = list(parse_stream(StringIO(_env_text()))), f"{setting}={token}\n"
    text = "".join(
        re.sub(r"(?s)\S.*", line, entry.original.string) if entry.key == setting else entry.original.string
        for entry in entries
    )
    if all(entry.key != setting for entry in entries):
        text += line if not text or text.endswith("\n") else f"\n{line}"
    _write(text)
    if os.environ.get(setting, token) not in ("", token):
        print(f"Your shell sets another {setting}, which comes before .env. Run: unset {setting}")


def _write(text: str) -> None:
    try:
        with whole_file(ENV) as file:
            file.write(text.encode())
    except OSError as error:
        raise ExpectedError(f"{ENV.resolve()} could not be written: {error.strerror}") from None
