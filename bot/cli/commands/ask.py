"""`daybook ask`: one question to the assistant, as in a DM."""

import sys
import unicodedata
import uuid
from dataclasses import replace

from bot.cli.commands.chat import MOST_CHARACTERS
from bot.cli.progress import working
from bot.cli.runtime import open_local
from bot.cli.terminal import Terminal
from bot.core.errors import BadInputError
from bot.core.places import Destination
from bot.core.settings import Settings
from bot.reply import Button, Reply, Row, row
from bot.reply.catalogue import NAMES, catalogue
from memory.domain.episodes import Episode, Role
from memory.learn.offline import rules
from memory.learn.offline.vocabulary import QUESTION, REQUEST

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
    if not 0 < len(text := unicodedata.normalize("NFC", " ".join(words).strip())) <= MOST_CHARACTERS:
        raise BadInputError(f"Give a question, of at most {MOST_CHARACTERS:,} characters.")
    terminal = _Collected()
    async with open_local(settings, user, terminal) as daybook:
        services, intake = daybook.services, daybook.intake
        if services.model is None:
            print(NO_MODEL, file=sys.stderr)
            await services.people.set(user, told_of_no_model=True)  # or the reply would say it again
        question = replace(intake.private(uuid.uuid4().hex, (await services.directory.profile(user)).person), text=text)
        if services.model is None and not rules.read(question):
            question = replace(question, role=Role.REQUEST)
        with working("Thinking"):
            await services.jobs.start("index")
            await intake.message(question, Destination(user=user, terminal=True))
            await services.jobs.idle()
        # For a plain question, NO_MODEL has said enough of what cannot be done.
        plain = services.model is None and QUESTION.search(text) and not REQUEST.search(text)
        needless = [catalogue(language)["note.only_commands"] for language in NAMES] if plain else []
        for line in terminal.rows:
            if line.spans and line.text not in needless:
                terminal.print(replace(line, buttons=()))
        if any(_waits(button, question) for line in terminal.rows for button in line.buttons):
            print("That needs a button to be pressed. Ask it in `daybook chat`, which has them.", file=sys.stderr)


def _waits(button: Button, question: Episode) -> bool:
    """A receipt's own Forget only offers to take back what has been done."""
    if button.name == "forget":
        return button.value != f"message:{question.id}"
    return button.name in ("pick", "reject") or button.value.startswith("act:")
