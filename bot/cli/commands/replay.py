"""`daybook replay` and `daybook demo`."""

import sys
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.app import wall_clock
from bot.core.errors import ExpectedError
from bot.core.settings import Settings
from bot.sandbox.replay.script import read_script
from bot.sandbox.replay.stage import open_stage
from bot.sandbox.replay.steps import App
from bot.sandbox.replay.transcript import Transcript, json_line

DEMO = Path(str(files("bot.sandbox.replay") / "demo.jsonl"))
TIMELESS = datetime(2026, 1, 5, 9, tzinfo=UTC)
"""When a script with no time of its own is played to a model, so that its prompts are the same each day."""


async def demo(settings: Settings, home: Path | None) -> None:
    await replay(
        settings.model_copy(update={"anthropic_api_key": None, "daybook_provider": "anthropic"}), DEMO, False, home
    )


async def replay(settings: Settings, file: Path, as_json: bool, home: Path | None) -> None:
    script = read_script(file)
    if home and settings.daybook_database_url:
        print(
            f"DAYBOOK_DATABASE_URL is set, so this plays on a throwaway schema and {home} keeps nothing.",
            file=sys.stderr,
        )
    first = next((step.at for step in script if step.at), None)
    with TemporaryDirectory(prefix="daybook-") as scratch:
        settings = settings.model_copy(update={"daybook_home": home or Path(scratch)})
        modelled = settings.anthropic_api_key or settings.daybook_provider != "anthropic"
        async with open_stage(
            settings, first or (TIMELESS if modelled else wall_clock().replace(microsecond=0))
        ) as stage:
            stage.started = first is None
            for name in (step.app for step in script if isinstance(step, App)):
                stage.slack.install(name)  # so that it can be allowed before its first post
            transcript = Transcript(stage)
            for number, step in enumerate(script, 1):
                try:
                    outcome = await stage.play(step)
                except (ValueError, LookupError, TimeoutError) as error:
                    raise ExpectedError(f"{file}, step {number}: the sandbox refused it: {error}") from None
                if as_json:
                    print(json_line(number, outcome), flush=True)
                else:
                    transcript.show(step, outcome)
            if home:
                await stage.read_overheard()
                await stage.leave_roster()
