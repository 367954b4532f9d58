"""Playing a whole script, on a stage of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.app import wall_clock
from bot.core.errors import ExpectedError
from bot.core.settings import Settings
from bot.sandbox.replay.script import read_script
from bot.sandbox.replay.stage import Outcome, open_stage
from bot.sandbox.replay.steps import App, Step

TIMELESS = datetime(2026, 1, 5, 9, tzinfo=UTC)
"""When a script with no time of its own is played to a model, so that its prompts are the same each day."""


@dataclass(frozen=True)
class Played:
    number: int
    step: Step
    at: datetime
    outcome: Outcome


def has_model(settings: Settings) -> bool:
    return bool(settings.anthropic_api_key) or settings.daybook_provider != "anthropic"


async def play(settings: Settings, file: Path, show: Callable[[Played], None], home: Path | None = None) -> None:
    """Without `home`, nothing is kept."""
    script = read_script(file)
    first = next((step.at for step in script if step.at), None)
    start = first or (TIMELESS if has_model(settings) else wall_clock().replace(microsecond=0))
    with TemporaryDirectory(prefix="daybook-") as scratch:
        async with open_stage(settings.model_copy(update={"daybook_home": home or Path(scratch)}), start) as stage:
            stage.started = first is None
            for name in (step.app for step in script if isinstance(step, App)):
                stage.slack.install(name)  # so that it can be allowed before its first post
            for number, step in enumerate(script, 1):
                try:
                    outcome = await stage.play(step)
                except (ValueError, LookupError, TimeoutError) as error:
                    raise ExpectedError(f"{file}, step {number}: the sandbox refused it: {error}") from None
                show(Played(number, step, stage.clock.now, outcome))
            if home:
                await stage.read_overheard()
                await stage.leave_roster()
