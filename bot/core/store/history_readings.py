"""The reading of a channel's recent history: what it would take, and how far it has come. It holds no words."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from bot.core.store.options import Options
from memory.sql.database import Database

HISTORY_DAYS, HISTORY_MESSAGES = 14, 1000
_NEVER = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class Survey:
    messages: int
    """At most: a thread's replies are counted without being fetched."""
    enclosures: int
    reactions: int
    dollars: float | None
    """None with no model, or with one whose price is unknown."""


class HistoryReading(BaseModel, frozen=True):
    """A channel's latest."""

    state: Literal["none", "running", "stopped", "done"] = "none"
    by: str = ""
    language: Literal["en", "ko"] = "en"
    since: datetime = _NEVER
    agreed_at: datetime = _NEVER
    """What is said after this is heard live."""
    announcement: str = ""
    """Its key in the outbox."""
    fetched: bool = False
    messages: frozenset[str] = frozenset()
    """With their forwards, files and reactions."""
    added: frozenset[str] = frozenset()
    """Those of `messages` that the journal did not have. The others were imported, and unread."""
    kept: frozenset[str] = frozenset()
    """The findings on which Keep was pressed."""


def history_readings(database: Database) -> Options[HistoryReading]:
    return Options(database, "history_reading", HistoryReading)
