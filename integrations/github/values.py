"""What the client returns. Times are aware UTC; a repository is a lower-case "owner/name".

The fields are validated, so that a body of the wrong shape fails inside the client and not in whatever reads it.
"""

from dataclasses import field
from datetime import date, datetime
from typing import Literal

from pydantic.dataclasses import dataclass

type State = Literal["open", "merged", "closed", "abandoned"]
type What = Literal[
    "opened", "assigned", "review_requested", "reviewed",
    "merged", "closed", "abandoned", "reopened", "renamed",
]  # fmt: skip
type Checks = Literal["passing", "failing", "pending", "unknown"]
type Decision = Literal["approved", "changes_requested"]
type CommentKind = Literal["review", "line", "issue"]


@dataclass(frozen=True)
class Account:
    id: int  # a login can be renamed and reused; the id cannot
    login: str


@dataclass(frozen=True)
class Repository:
    name: str
    public: bool
    id: int
    node: str


@dataclass(frozen=True)
class Item:
    """An issue or a pull request. `closed` is a completed issue; `abandoned` ended without a result."""

    repo: str
    number: int
    is_pr: bool
    title: str
    body: str
    url: str
    author: Account
    state: State
    draft: bool
    assignees: tuple[Account, ...]
    created_at: datetime
    updated_at: datetime

    @property
    def ref(self) -> str:
        return f"{self.repo}#{self.number}"


@dataclass(frozen=True)
class Listed:
    repository: str  # its node id
    node: str
    number: int
    updated_at: datetime


@dataclass(frozen=True)
class Status:
    """When an item was updated, and what can change without that time moving."""

    updated_at: datetime
    ci: Checks | None
    conflicts: bool | None  # None while GitHub works it out
    milestone: str
    milestone_due: date | None


@dataclass(frozen=True)
class Details:
    node: str
    repository: Repository
    item: Item
    status: Status
    labels: tuple[str, ...]
    closes: tuple[str, ...]
    decision: Decision | None
    decided_at: datetime | None
    requested: dict[int | None, datetime]  # since when a review is awaited from each account; None is any team
    reviewed_by: frozenset[int]
    bot_spoke_at: datetime | None  # if the last comment is a bot's
    # These two change when there is more history to read.
    last_event: str
    last_review: str
    came_from: int | None  # the repository that it was transferred from


@dataclass(frozen=True)
class Change:
    key: str  # stable, and unique within the item
    what: What
    at: datetime
    who: Account | None  # the author, assignee or reviewer concerned, else the actor; None for a team
    url: str
    detail: str = ""  # a review's state, or the new title


@dataclass(frozen=True)
class File:
    path: str
    previous_path: str | None
    status: str
    additions: int
    deletions: int
    patch: str | None  # hunks only; None if the file is binary, huge or has no changed line
    sha: str


@dataclass(frozen=True)
class Comment:
    kind: CommentKind
    author: str
    body: str
    url: str
    at: datetime
    path: str | None
    line: int | None


@dataclass(frozen=True)
class Pull:
    item: Item
    head_sha: str
    base_sha: str
    base_ref: str
    changed_files: int
    additions: int
    deletions: int


@dataclass(frozen=True)
class Installation:
    """A GitHub App as it is installed in one organisation."""

    app_id: int
    id: int
    private_key: str = field(repr=False)
