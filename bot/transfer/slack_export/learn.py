"""Learning from history: what it would cost, and doing it, in long stretches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import ceil

from bot.core.errors import ExpectedError
from bot.intake.stretches import StretchReader
from bot.services import Services
from memory.journal.rows import Learning
from memory.learn.reader import MOST_MESSAGES, STRETCH_CHARACTERS
from memory.memory import Memory
from memory.ports import Model
from prompts import as_json, tokens
from prompts.reader import reading

CONTEXT_TOKENS = 3000
"""An allowance for a stretch's people, known facts and earlier talk."""
ROW_TOKENS, ANSWER_TOKENS = 20, 60
"""For a message's speaker and time, and for its share of the answer."""


@dataclass(frozen=True)
class Estimate:
    tokens_in: int
    tokens_out: int


async def backlog(
    memory: Memory, reader: Model | None, since: datetime | None, *, again: bool = False
) -> list[Sequence[str]]:
    """Stretches, oldest first. A model also rereads what only the rules have read, and `again` everything."""
    states = [
        Learning.IMPORTED,
        *([Learning.PROVISIONAL] if reader else ()),
        *([Learning.DONE] if again else ()),
    ]
    return await memory.unread.stretches(states, since, MOST_MESSAGES)


async def estimate(memory: Memory, stretches: Sequence[Sequence[str]]) -> Estimate:
    view = await memory.everywhere()
    return estimate_texts([[episode.text for episode in await view.episodes(ids=ids)] for ids in stretches])


def estimate_texts(stretches: Iterable[Sequence[str]]) -> Estimate:
    empty, total, count = reading({}), 0, 0
    call = tokens(empty.system + as_json(empty.schema.model_json_schema())) + CONTEXT_TOKENS
    for texts in stretches:
        text, count = "".join(texts), count + len(texts)
        total += call * ceil(len(text) / STRETCH_CHARACTERS) + tokens(text) + ROW_TOKENS * len(texts)
    return Estimate(total, count * ANSWER_TOKENS)


async def mark_unread(memory: Memory, stretches: Sequence[Sequence[str]]) -> None:
    """Their claims stand until each is read, so a run that stops halfway loses nothing and can be resumed."""
    await memory.unread.mark([key for ids in stretches for key in ids], [Learning.DONE], Learning.IMPORTED)


async def learn_backlog(services: Services, stretches: Iterable[Sequence[str]]) -> None:
    """Each is settled by itself, so to resume is to ask for the backlog again."""
    reader = StretchReader(services, quiet=True)
    for ids in stretches:
        if not await reader.read_history(ids) and services.reader:
            spent = await services.spending.exhausted()
            cause = "Today's DAYBOOK_DAILY_BUDGET is spent" if spent else "The model is not answering"
            raise ExpectedError(f"{cause}. Run `daybook learn` to go on from here.")
