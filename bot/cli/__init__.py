"""The `daybook` command. Each command imports its work only when it runs, so that `--help` is instant."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.errors import ExpectedError

app = typer.Typer(
    help="A Slack bot that remembers what was promised, decided and done.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

User = Annotated[str, typer.Option(metavar="ID", help="Act as this person, by Slack id.")]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Home = Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the memory in this data folder.")]
LOCAL_USER = "local"


@app.command()
def serve() -> None:
    """Run the bot on Socket Mode, with its queue and its timers."""
    from bot.cli import running

    running.run(running.serve, level=logging.INFO)


@app.command()
def demo(home: Home = None) -> None:
    """Play a fictional team's two weeks through the real app. Needs no keys."""
    from bot.cli import playing, running

    running.run(playing.demo, home)


@app.command()
def replay(file: Path, as_json: Json = False, home: Home = None) -> None:
    """Play a script through the real app, on a virtual clock."""
    from bot.cli import playing, running

    running.run(playing.replay, file, as_json, home)


@app.command()
def chat(user: User = LOCAL_USER) -> None:
    """Talk to the bot in this terminal, on your own data and keys, without Slack."""
    from bot.cli import chatting, running

    running.run(chatting.chat, user, level=logging.ERROR)


@app.command()
def doctor() -> None:
    """Check each setting, token and scope, and say how to fix what is wrong."""
    from bot.cli import checkup, running

    running.run(checkup.doctor)


@app.command()
def export(user: User = LOCAL_USER) -> None:
    """Print one person's messages, claims, facts and settings as JSON."""
    from bot.cli import running

    running.run(running.export, user)


@app.command()
def reindex() -> None:
    """Rebuild the graph from the journal, with no model call."""
    from bot.cli import running

    running.run(running.reindex)


@app.command()
def mcp(
    user: User = LOCAL_USER,
    http: Annotated[bool, typer.Option("--http", help="Serve MCP and the HTTP API on DAYBOOK_HTTP_PORT.")] = False,
) -> None:
    """Serve memory to an AI tool, as an MCP server on standard input and output."""
    from bot.cli import running, serving

    running.run(serving.mcp_on_http if http else serving.mcp_on_stdio, user, level=logging.INFO)


@app.command()
def token(
    user: User = LOCAL_USER,
    revoke: Annotated[bool, typer.Option("--revoke", help="End all of this person's tokens.")] = False,
) -> None:
    """Print a new token for the HTTP API. It is shown only once."""
    from bot.cli import running, serving

    running.run(serving.token, user, revoke)


def main() -> None:
    try:
        app()
    except ExpectedError as error:
        print(f"daybook: {error}", file=sys.stderr)
        sys.exit(error.status)
