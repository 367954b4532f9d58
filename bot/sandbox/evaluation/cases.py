"""The cases: fictional, and labelled by a model."""

from datetime import date, datetime
from importlib.resources import files
from itertools import zip_longest

from pydantic import AwareDatetime

from bot.core.errors import BadInputError
from bot.reply.catalogue import Language
from bot.sandbox.replay.steps import Part
from memory.domain.claims import Kind
from memory.domain.commitments import Status

FILES = ("cases.jsonl", "conversations.jsonl")
ZONE = "Asia/Seoul"
ASKED_AT = datetime.fromisoformat("2026-03-11T17:00:00+09:00")
"""One moment for every question, since the virtual clock never runs back."""


class Message(Part):
    speaker: str
    at: AwareDatetime
    text: str
    in_thread: bool = False
    """A reply to the case's first message."""


class Stored(Part):
    kind: Kind
    owner: str
    status: Status | None = None
    day: date | None = None
    """A commitment's target, or a state's expected end."""
    word: str = ""
    """A word of its text, or several with `|` between them, where the rest does not tell it from another fact."""


class Marks(Part):
    """What code prints in an answer, and names that no phrasing can do without."""

    statuses: tuple[Status, ...] = ()
    due: tuple[date, ...] = ()
    ends: tuple[date, ...] = ()
    words: tuple[str, ...] = ()


class Case(Part):
    id: str
    language: Language
    category: str
    messages: tuple[Message, ...]
    facts: tuple[Stored, ...]
    allowed: tuple[str, ...] = ()
    """Words of facts that may fairly be kept or left. They count neither as found nor as invented, unless done."""
    question: str = ""
    """A conversation has none: it is scored on what is stored."""
    shows: Marks = Marks()
    hides: Marks = Marks()


def read_cases(only: str | None = None, limit: int | None = None) -> list[Case]:
    """Categories and languages take turns, so that a limit gives a spread."""
    texts = ((files("bot.sandbox.evaluation") / name).read_text(encoding="utf-8") for name in FILES)
    lines = [line for text in texts for line in text.splitlines()[1:]]  # the first says where they come from
    groups: dict[tuple[str, str], list[Case]] = {}
    for case in map(Case.model_validate_json, lines):
        groups.setdefault((case.category, case.language), []).append(case)
    chosen = [groups[key] for key in sorted(groups) if only in (None, key[0])]
    if not chosen:
        raise BadInputError(f"--only: choose one of {', '.join(sorted({category for category, _ in groups}))}")
    return [case for turn in zip_longest(*chosen) for case in turn if case][:limit]
