"""What a review's claims carry besides their words."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["high", "medium", "low"]


@dataclass(frozen=True, kw_only=True)
class Remark:
    """One problem, at one line of a commit."""

    number: int = 0
    commit: str
    path: str
    line: int
    severity: Severity
    problem: str
    fix: str
    rests_on: tuple[str, ...] = ()
    """The facts that it contradicts. With any, it was written in sight of memory."""
    recurs: tuple[str, ...] = ()
    """The same problem's findings on other changes."""


@dataclass(frozen=True, kw_only=True)
class Reviewed:
    """What one review looked at. A later one compares contents, since a force-push can keep every date."""

    commit: str
    contents: tuple[tuple[str, str], ...]
    """Each changed file's path, with a hash of its content."""
    summary: str = ""
    unread: int = 0
    checked: bool = False
    """Whether a second pass went through its findings."""
