"""`daybook replay` and `daybook demo`."""

import sys
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from bot.core.data_folder import has_journal
from bot.core.errors import BadInputError, first_line
from bot.core.settings import Settings
from bot.sandbox.demo.recording import STORY, Playback
from bot.sandbox.replay.play import has_model, play
from bot.sandbox.replay.transcript import Transcript, print_json
from bot.transfer.backup.tables import holds_data
from memory.sql.database import Database

RECORDED = """No model is set, so the model's answers are recorded ones. A model wrote them, standing in for Claude
through a relay. All else runs now: the real app, with stand-ins for Slack and GitHub on this machine."""
LIVE = """Your model reads and answers this story, in about 15 calls, so its words will differ from run to run.
The real app runs, with stand-ins for Slack and GitHub on this machine."""


async def demo(settings: Settings, home: Path | None) -> None:
    if home and await _holds_data(home):
        raise BadInputError(
            f"--home: {home} already holds data, and the demo would add fiction to it. Name a new folder."
        )
    _warn_if_not_kept(settings, home)
    if has_model(settings):
        print(LIVE, flush=True)
        await play(settings, STORY, Transcript().show, home)
    else:
        print(RECORDED, flush=True)
        await Playback().play(settings, Transcript().show, home)


async def replay(settings: Settings, file: Path, as_json: bool, home: Path | None) -> None:
    _warn_if_not_kept(settings, home)
    await play(settings, file, print_json if as_json else Transcript().show, home)


async def _holds_data(home: Path) -> bool:
    """The journal is not migrated, so that a refusal leaves it as it was."""
    if not has_journal(home):
        return False
    try:
        async with Database(home) as database:
            return await database.transact(holds_data)
    except DBAPIError as error:
        raise BadInputError(f"--home: the journal in {home} could not be read: {first_line(error.orig)}") from None


def _warn_if_not_kept(settings: Settings, home: Path | None) -> None:
    if home and settings.daybook_database_url:
        print(
            f"DAYBOOK_DATABASE_URL is set, so this plays on a throwaway schema and {home} keeps nothing.",
            file=sys.stderr,
        )
