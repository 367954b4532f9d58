"""What a review's claims carry besides their words."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["high", "medium", "low"]
Category = Literal["security", "logic", "other"]
Reach = Literal["diff", "files", "repository"]
"""What a review could read: only its diff, files fetched one by one, or a copy of the whole."""


@dataclass(frozen=True)
class Replacement:
    """New text for whole lines of one hunk. Empty text removes them."""

    first: int
    last: int
    text: str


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
    category: Category = "logic"
    """One that was stored without it counts as a fault."""
    outside: bool = False
    """Its line is not in the diff."""
    replacement: Replacement | None = None
    rests_on: tuple[str, ...] = ()
    """The facts that it contradicts. With any, it was written in sight of memory."""
    recurs: tuple[str, ...] = ()
    """The same problem's findings on other changes."""
    raised: bool = False
    """A comment on the pull request makes its point already."""

    @property
    def is_fault(self) -> bool:
        """No convention can waive it."""
        return self.category != "other" or self.severity == "high"


@dataclass(frozen=True, kw_only=True)
class Reviewed:
    """What one review looked at. A later one compares contents, since a force-push can keep every date."""

    commit: str
    contents: tuple[tuple[str, str], ...]
    """Each changed file's path, with a hash of its content."""
    summary: str = ""
    unread: int = 0
    reach: Reach = "diff"
    checked: bool = False
    """Whether a second pass went through its findings."""
    more: int = 0
    """How many of its first pass's findings were beyond the cap."""
    earlier: tuple[str, ...] = ()
    """The findings of earlier reviews that its audience saw as open."""
