"""Tasks: a repository and a number, and how people refer to one."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Literal

_NAME = r"[A-Za-z0-9][A-Za-z0-9-]{0,38}/[A-Za-z0-9_.-]{1,100}"
REPOSITORY = re.compile(_NAME)
REFERENCE = re.compile(
    rf"https?://[^/\s]+/(?P<linked>{_NAME})/(?:pull|issues)/(?P<page>\d{{1,9}})(?!\d)[!-~]*(?<![.,)])"
    rf"|(?<![A-Za-z0-9/&])(?P<named>{_NAME})?#(?P<number>\d{{1,9}})(?![A-Za-z0-9])"
)
_CLOSING = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(\S+)", re.IGNORECASE)
MOST_CLOSED = 50


@dataclass(frozen=True, kw_only=True)
class Task:
    """A task's latest known state."""

    ref: str
    place: str
    title: str
    url: str
    is_change: bool
    """A pull request, as opposed to an issue."""
    state: Literal["open", "merged", "closed", "abandoned"]
    draft: bool = False
    updated_at: datetime
    author: str | None = None
    assignees: frozenset[str] = frozenset()
    reviewers: frozenset[str] = frozenset()
    """Asked for a review, and yet to give it."""
    opener: str = ""
    """Its author's name on the tracker, whether or not they are anyone here."""
    created_at: datetime | None = None
    labels: tuple[str, ...] = ()
    milestone: str = ""
    milestone_due: date | None = None
    closes: tuple[str, ...] = ()
    """The issues that its merge closes."""
    ci: Literal["passing", "failing", "pending", "unknown"] | None = None
    """None if it has no checks, and unknown if they may not be read."""
    conflicts: bool = False
    decision: Literal["approved", "changes_requested"] | None = None
    """What its reviews come to. None while one is still needed."""
    decided_at: datetime | None = None
    asked_at: tuple[tuple[str, datetime], ...] = ()
    """When each of `reviewers` was last asked."""
    waiting_since: datetime | None = None
    """When the oldest review that it still waits for was asked for, of anyone or any team."""
    touched: tuple[datetime, ...] = ()
    """When a person last changed it, in each of its latest weeks with a change. A bot's comment is none."""

    @property
    def last_touched(self) -> datetime:
        return self.touched[-1] if self.touched else self.updated_at

    def without(self, person: str) -> "Task":
        return replace(
            self,
            author=None if self.author == person else self.author,
            opener="" if self.author == person else self.opener,
            assignees=self.assignees - {person},
            reviewers=self.reviewers - {person},
            asked_at=tuple(asked for asked in self.asked_at if asked[0] != person),
        )


def find_tasks(text: str, repository: str | None = None) -> tuple[str, ...]:
    """Each reference as `owner/name#42`. A bare `#42` counts only where a repository is given."""
    refs = (
        f"{name.lower()}#{int(found['page'] or found['number'])}"
        for found in REFERENCE.finditer(text)
        if (name := found["linked"] or found["named"] or repository)
    )
    return tuple(dict.fromkeys(refs))


def closed_by(description: str, repository: str) -> tuple[str, ...]:
    """The issues that a pull request names after one of GitHub's closing keywords."""
    return find_tasks(" ".join(_CLOSING.findall(description)), repository)[:MOST_CLOSED]


def bare_numbers(text: str) -> list[int]:
    return [int(found["number"]) for found in REFERENCE.finditer(text) if found["number"] and not found["named"]]


def split_ref(ref: str) -> tuple[str, int]:
    repository, number = ref.split("#")
    return repository, int(number)
