"""Where in the Home a person is. It travels with the view, so that Daybook need not store what they searched for."""

from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import TypeAdapter

from bot.reply import Button
from memory.domain.claims import Kind

Tab = Literal[
    "today", "reminders", "topics", "waiting", "latest", "facts", "compacted", "statistics", "settings", "operations"
]
TABS: tuple[Tab, ...] = get_args(Tab)


@dataclass(frozen=True)
class State:
    tab: Tab = "today"
    page: int = 0
    kind: Kind | None = None
    query: str = ""

    @staticmethod
    def read(text: str | None) -> "State":
        return _STATE.validate_json(text or "{}")

    def __str__(self) -> str:
        return _STATE.dump_json(self, exclude_defaults=True).decode()

    def button(self, label: str) -> Button:
        return Button("home", label, str(self))


_STATE = TypeAdapter(State)
