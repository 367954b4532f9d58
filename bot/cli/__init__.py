"""The `daybook` command. Each command imports its work only when it runs, so that `--help` is instant."""

import gc
import io
import logging
import sys
from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.help import Grouped
from bot.core.errors import ExpectedError
from bot.core.places import LOCAL_USER

if TYPE_CHECKING:
    from bot.core.settings import Settings

app = typer.Typer(
    help="A Slack bot that remembers what was promised, decided and done.",
    no_args_is_help=True,
    cls=Grouped,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

User = Annotated[str, typer.Option(metavar="ID", help="Act as this person, by Slack id.")]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Home = Annotated[Path | None, typer.Option(metavar="DIR", help="The data folder to use, in place of any server.")]
AsOf = Annotated[str | None, typer.Option(metavar="WHEN", help="As things stood then: a day, or an ISO time.")]
KnownAt = Annotated[str | None, typer.Option(metavar="WHEN", help="Using only what Daybook had been told by then.")]


def _run[*Arguments](
    command: "Callable[[Settings, *Arguments], Awaitable[None]]", *arguments: *Arguments, **options: Any
) -> None:
    from bot.cli.runtime import run

    run(command, *arguments, **options)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"daybook {version('daybook')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def init() -> None:
    """Make the Slack app, check each token as you paste it, and write .env."""
    from bot.cli.commands import init
    from bot.core import logs

    gc.enable()
    logs.configure(logging.ERROR)
    init.init()


@app.command()
def serve(home: Home = None) -> None:
    """Run the bot on Socket Mode, with its queue and its timers."""
    from bot.cli import runtime

    _run(runtime.serve, level=logging.INFO, home=home, may_create=True)


@app.command()
def demo(home: Home = None) -> None:
    """Play a fictional team's three days through the real app. Needs no keys."""
    from bot.cli.commands import replay

    _run(replay.demo, home)


@app.command()
def replay(file: Path, as_json: Json = False, home: Home = None) -> None:
    """Play a script through the real app, on a virtual clock."""
    from bot.cli.commands import replay

    _run(replay.replay, file, as_json, home)


@app.command()
def ask(question: list[str], user: User = LOCAL_USER, home: Home = None) -> None:
    """Ask the assistant, and get its answer with sources. With no model, it lists what it finds."""
    from bot.cli.commands import ask

    _run(ask.ask, question, user, level=logging.ERROR, home=home)


@app.command()
def chat(user: User = LOCAL_USER, home: Home = None) -> None:
    """Talk to the bot in this terminal, on your own data and keys, without Slack."""
    from bot.cli.commands import chat

    _run(chat.chat, user, level=logging.ERROR, home=home, may_create=True)


@app.command()
def ingest(
    files: list[Path],
    candidates_file: Annotated[Path | None, typer.Option(help="Take the candidates from this JSON file.")] = None,
    print_prompt: Annotated[
        bool, typer.Option("--print-prompt", help="Print a prompt to paste into any chat.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Accept all that passes the validator.")] = False,
    date: Annotated[str | None, typer.Option(metavar="DAY", help="The notes' date, in place of their own.")] = None,
    user: User = LOCAL_USER,
    home: Home = None,
) -> None:
    """Read markdown notes, files or folders. Nothing is kept without a yes."""
    from bot.cli.commands import notes

    if print_prompt:
        _run(notes.print_prompt, files, date)
    else:
        _run(notes.ingest, files, candidates_file, date, yes, user, home=home, may_create=True)


@app.command()
def query(
    text: str,
    limit: Annotated[int, typer.Option(min=1, max=1000)] = 10,
    user: User = LOCAL_USER,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Search memory."""
    from bot.cli.commands import queries

    _run(queries.read, partial(queries.query, text, limit), user, as_of, known_at, as_json, "search", home=home)


@app.command()
def path(
    start: str,
    end: str,
    user: User = LOCAL_USER,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Show how two people, subjects or tasks are connected."""
    from bot.cli.commands import queries

    _run(queries.read, partial(queries.path, start, end), user, as_of, known_at, as_json, "journal", home=home)


@app.command()
def about(
    name: str,
    user: User = LOCAL_USER,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Print the page of a project, a service or a person."""
    from bot.cli.commands import queries

    _run(queries.read, partial(queries.about, name), user, as_of, known_at, as_json, "graph", home=home)


@app.command()
def summary(
    user: User = LOCAL_USER, as_of: AsOf = None, known_at: KnownAt = None, as_json: Json = False, home: Home = None
) -> None:
    """Tell what is going on, and count what is remembered."""
    from bot.cli.commands import queries

    _run(queries.read, queries.summary, user, as_of, known_at, as_json, "journal", home=home)


@app.command()
def context(
    topic: Annotated[str, typer.Argument()] = "",
    max_tokens: Annotated[int, typer.Option(min=100)] = 2000,
    user: User = LOCAL_USER,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Print a compact snapshot, with sources and confidence, to paste into any chat."""
    from bot.cli.commands import queries

    needs: queries.Needs = "search" if topic.strip() else "journal"
    _run(queries.read, partial(queries.context, topic, max_tokens), user, as_of, known_at, as_json, needs, home=home)


@app.command()
def plan(user: User = LOCAL_USER, as_json: Json = False, home: Home = None) -> None:
    """Print today's plan."""
    from bot.cli.commands import queries

    _run(queries.read, queries.plan, user, None, None, as_json, "prose", home=home)


@app.command()
def worklog(
    period: Annotated[str, typer.Argument()] = "this week",
    user: User = LOCAL_USER,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Print the work of a day or a period."""
    from bot.cli.commands import queries

    _run(queries.read, partial(queries.worklog, period), user, None, None, as_json, "prose", home=home)


@app.command()
def review(pull_request: str, user: User = LOCAL_USER, as_json: Json = False, home: Home = None) -> None:
    """Review a pull request, such as acme/web#42. Nothing is posted."""
    from bot.cli.commands import queries

    _run(queries.read, partial(queries.review, pull_request), user, None, None, as_json, home=home)


@app.command()
def doctor(home: Home = None) -> None:
    """Check each setting, token and scope, and say how to fix what is wrong."""
    from bot.cli.commands import doctor

    _run(doctor.doctor, home=home)


@app.command()
def export(user: User = LOCAL_USER, home: Home = None) -> None:
    """Print one person's messages, claims, facts and settings as JSON."""
    from bot.cli import runtime

    _run(runtime.export, user, home=home)


@app.command()
def reindex(home: Home = None) -> None:
    """Rebuild the graph from the journal, with no model call."""
    from bot.cli import runtime

    _run(runtime.reindex, home=home)


@app.command()
def backup(file: Path, home: Home = None) -> None:
    """Write the whole journal to one file. Safe while the bot runs."""
    from bot.cli.commands import backups

    _run(backups.backup, file, home=home)


@app.command()
def restore(
    file: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the data that is there.")] = False,
    home: Home = None,
) -> None:
    """Load a backup into SQLite or PostgreSQL. What has been forgotten there stays forgotten."""
    from bot.cli.commands import backups

    _run(backups.restore, file, overwrite, home=home, may_create=True)


@app.command()
def status(as_json: Json = False, home: Home = None) -> None:
    """Show the queue, failed jobs, the index's lag, and the model's tokens and cost by skill."""
    from bot.cli.commands import operations

    _run(operations.status, as_json, home=home)


@app.command()
def retry(
    name: Annotated[str | None, typer.Argument(help="A job's name or id. By default, all.")] = None, home: Home = None
) -> None:
    """Have the running server try failed jobs again now."""
    from bot.cli.commands import operations

    _run(operations.retry, name, home=home)


imports = typer.Typer(help="Bring in history from elsewhere.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(imports, name="import")


@imports.command("slack")
def import_slack(
    path: Path,
    as_json: Json = False,
    url: Annotated[str | None, typer.Option(help="The workspace, for links: https://team.slack.com")] = None,
    home: Home = None,
) -> None:
    """Read a Slack export, zipped or not, with no model call. Safe to repeat."""
    from bot.cli.commands import history

    _run(history.import_slack, path, as_json, url, home=home, may_create=True)


@app.command()
def learn(
    since: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="Only from this day on.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Also reread what was read before. People's verdicts stay.")
    ] = False,
    home: Home = None,
) -> None:
    """Learn promises and facts from imported history, after stating the cost."""
    from bot.cli.commands import history

    _run(history.learn, since and since.astimezone(), yes, again, home=home)


@app.command()
def viz(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Write the page to this file.")],
    user: User = LOCAL_USER,
    home: Home = None,
) -> None:
    """Draw what one person may see as a single HTML file that works offline."""
    from bot.cli.commands import viz

    _run(viz.viz, out, user, home=home)


@app.command()
def mcp(
    user: User = LOCAL_USER,
    http: Annotated[bool, typer.Option("--http", help="Serve MCP and the HTTP API on DAYBOOK_HTTP_PORT.")] = False,
    home: Home = None,
) -> None:
    """Serve memory to an AI tool, as an MCP server on standard input and output."""
    from bot.cli.commands import api

    _run(api.mcp_on_http if http else api.mcp_on_stdio, user, level=logging.INFO, home=home, may_create=True)


@app.command()
def token(
    user: User = LOCAL_USER,
    revoke: Annotated[bool, typer.Option("--revoke", help="End all of this person's tokens.")] = False,
    home: Home = None,
) -> None:
    """Print a new token for the HTTP API. It is shown only once."""
    from bot.cli.commands import api

    _run(api.token, user, revoke, home=home)


@app.command()
def link(login: str, user: User = LOCAL_USER, home: Home = None) -> None:
    """Link a person to a GitHub login. Your word is proof, so it opens what that account can read."""
    from bot.cli.commands import link

    _run(link.link, login, user, home=home)


@app.command("eval")
def evaluate(
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before spending on the model.")] = False,
    as_json: Json = False,
    only: Annotated[str | None, typer.Option(metavar="CATEGORY", help="Run one category, such as negations.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="Run at most this many cases.")] = None,
) -> None:
    """Score your model, or else the rules, on fictional Korean and English cases. States the cost first."""
    from bot.cli.commands import evaluation

    _run(evaluation.evaluate, only, limit, yes, as_json)


def main() -> None:
    # Python's collector would spend a second on the imports.
    gc.disable()  # until the command has its imports
    gc.set_threshold(100_000, 20, 100)
    # SQLite lets go of the GIL at each row, and by default waits 5 ms to get it back from a busy event loop.
    sys.setswitchinterval(0.0002)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except ExpectedError as error:
        print(f"daybook: {error}", file=sys.stderr)
        sys.exit(error.status)
