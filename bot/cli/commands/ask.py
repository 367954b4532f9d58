"""`daybook ask`: one question to the assistant, as in a DM."""

import sys
import uuid
from dataclasses import replace

from bot.cli.commands.chat import MOST_CHARACTERS
from bot.cli.progress import working
from bot.cli.runtime import open_local
from bot.cli.terminal import Terminal
from bot.core.errors import BadInputError
from bot.core.places import Destination
from bot.core.settings import Settings
from bot.reply import Reply, Row, row

NO_MODEL = "No model is set up, so this lists what memory holds. With ANTHROPIC_API_KEY, the answer is in prose."


class _Collected(Terminal):
    """Holds the reply until the progress line is gone."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []

    async def working(self, to: Destination, busy: bool) -> None:
        pass

    async def post(self, key: str, to: Destination, reply: Reply, *, again: bool) -> None:
        self.rows += [*reply.rows, *([row("code", reply.attachment.text)] if reply.attachment else ())]


async def ask(settings: Settings, words: list[str], user: str) -> None:
    if not 0 < len(text := " ".join(words).strip()) <= MOST_CHARACTERS:
        raise BadInputError(f"Give a question, of at most {MOST_CHARACTERS:,} characters.")
    terminal = _Collected()
    async with open_local(settings, user, terminal) as daybook:
        services, intake = daybook.services, daybook.intake
        if services.model is None:
            print(NO_MODEL, file=sys.stderr)
            await services.people.set(user, told_of_no_model=True)  # or the reply would say it again
        question = replace(intake.private(uuid.uuid4().hex, (await services.directory.profile(user)).person), text=text)
        with working("Thinking"):
            await services.jobs.start("index")
            await intake.message(question, Destination(user=user, terminal=True))
            await services.jobs.idle()
        for line in terminal.rows:
            if line.spans:
                terminal.print(replace(line, buttons=()))
        if any(
            button.name == "forget" or button.value.startswith("act:")
            for line in terminal.rows
            for button in line.buttons
        ):
            print("That needs a button to be pressed. Ask it in `daybook chat`, which has them.", file=sys.stderr)
