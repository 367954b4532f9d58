"""What the sandbox knows about users, repositories and items."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from bot.sandbox.github.diffs import ChangedFile, digest

type Json = dict[str, Any]

BASE_BRANCH = "main"


@dataclass(frozen=True)
class User:
    """Or a team, whose login is `organisation/slug`."""

    id: int
    login: str


@dataclass(frozen=True)
class Entry:
    """An event, review or comment: who, when, and the fields that its kind adds."""

    id: int
    user: User
    at: datetime
    fields: Json


@dataclass(frozen=True)
class Milestone:
    title: str
    due: date | None


@dataclass
class Item:
    """Its fields are replaced, never changed in place, so a shallow copy is a snapshot."""

    node: str
    repo: str
    number: int
    author: User
    title: str
    created_at: datetime
    updated_at: datetime
    head_sha: str
    is_pr: bool = True
    body: str = ""
    draft: bool = False
    state: str = "open"
    closed_at: datetime | None = None
    assignees: tuple[User, ...] = ()
    reviewers: tuple[User, ...] = ()  # asked, and yet to review
    events: tuple[Entry, ...] = ()
    reviews: tuple[Entry, ...] = ()
    comments: tuple[Entry, ...] = ()
    labels: tuple[str, ...] = ()
    milestone: Milestone | None = None
    # As on GitHub, neither of these is an update.
    checks: Mapping[str, str] = field(default_factory=dict, compare=False)
    conflicts: bool = field(default=False, compare=False)

    @property
    def merged_at(self) -> datetime | None:
        return self.closed_at if self.state == "merged" else None

    @property
    def state_reason(self) -> str | None:
        return None if self.is_pr else {"closed": "completed", "not_planned": "not_planned"}.get(self.state)

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repo}/{'pull' if self.is_pr else 'issues'}/{self.number}"


@dataclass
class Repository:
    id: int
    name: str
    private: bool = False
    internal: bool = False
    requires_review: bool = False
    readers: set[User] | None = None
    participants: set[User] = field(default_factory=set)
    files: dict[str, str] = field(default_factory=dict)
    versions: dict[int, list[Item]] = field(default_factory=dict)  # all kept, for a search index that lags
    diffs: dict[str, tuple[str, list[ChangedFile]]] = field(default_factory=dict)  # by head sha

    @property
    def node(self) -> str:
        return f"R_{self.id}"

    @property
    def items(self) -> list[Item]:
        return [versions[-1] for versions in self.versions.values()]

    @property
    def visibility(self) -> str:
        return "internal" if self.internal else "private" if self.private else "public"

    @property
    def base_sha(self) -> str:
        return digest(self.id, self.files)

    def readable_by(self, user: User) -> bool:
        readers = self.participants if self.readers is None else self.readers
        return self.visibility == "public" or user in readers

    def diff_at(self, sha: str) -> tuple[str, list[ChangedFile]]:
        return self.diffs.get(sha, ("", []))

    def text_at(self, ref: str, path: str) -> str | None:
        heads = (item.head_sha for versions in self.versions.values() for item in versions)
        if ref not in (BASE_BRANCH, "HEAD", self.base_sha) and ref not in heads:
            return None
        for file in self.diff_at(ref)[1]:
            if path == file.path or (path == file.previous_path and file.status == "renamed"):
                return file.text_after(self.files.get(path))
        return self.files.get(path)
