"""Changes the sandbox's records as people on GitHub would, logging the events that GitHub logs."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import count
from typing import Any, Literal
from zlib import crc32

from bot.sandbox.github.diffs import digest, files_of
from bot.sandbox.github.records import Entry, Item, Json, Milestone, Repository, User

_STATES = ("open", "merged", "closed", "not_planned")


class World:
    def __init__(self, clock: Callable[[], datetime]) -> None:
        self._clock = clock
        self._ids = count(1001)
        self._nodes = count(1)
        self._located: dict[str, tuple[Repository, int | None]] = {}
        self._former: dict[str, Repository] = {}
        self.transferred: dict[tuple[int, int], str] = {}
        """By a repository's id and a number that it once had, the node that the issue became."""
        self.teams: dict[str, list[str]] = {}
        """The logins in each `organisation/slug`."""
        self.refused: set[str] = set()
        """What the token may not read: `collaborators`, `checks`, `contents`, `issues`, `pulls` or `teams`."""
        self.merges_unknown = False
        """As while GitHub works out, after a push, what conflicts."""
        self.users: dict[str, User] = {}
        self.repositories: dict[str, Repository] = {}
        self.bios: dict[str, str] = {}
        self.other_organisations: set[str] = set()
        """The token belongs to every organisation but these. A user's login names no organisation."""

    def now(self) -> datetime:
        return self._clock().astimezone(UTC).replace(microsecond=0)

    def user(self, login: str) -> User:
        if login.lower() not in self.users:
            self.users[login.lower()] = User(next(self._ids), login)
        return self.users[login.lower()]

    def account(self, login: str) -> int:
        """The user's numeric id; a new login is created."""
        return self.user(login).id

    def owner(self, name: str) -> Json:
        """The owner of a repository with this name."""
        login = name.partition("/")[0].lower()
        if user := self.users.get(login):
            return vars(user) | {"type": "User"}
        return {"id": crc32(login.encode()), "login": login, "type": "Organization"}

    def own_repositories(self) -> list[Repository]:
        """Those of the token's organisations."""
        others = self.users.keys() | self.other_organisations
        return [repo for name, repo in self.repositories.items() if name.partition("/")[0] not in others]

    def find(self, name: str) -> Repository | None:
        """An old name leads to its repository, until another takes it."""
        return self.repositories.get(name.lower()) or self._former.get(name.lower())

    def node(self, id: str) -> Repository | Item | None:
        repository, number = self._located.get(id, (None, None))
        return repository.versions[number][-1] if repository and number else repository

    def rename(self, old: str, new: str) -> None:
        """Also a transfer to another owner. Neither updates an item."""
        repository = self._former[old.lower()] = self.repositories.pop(old.lower())
        repository.name, self.repositories[new.lower()] = new, repository
        for versions in repository.versions.values():
            versions[:] = [replace(item, repo=new) for item in versions]

    def transfer(self, repo: str, number: int, to: str) -> None:
        """The issue gets a new id, and the next number there."""
        self.put_repository(to)
        source, target = self.repositories[repo.lower()], self.repositories[to.lower()]
        before, new = source.versions[number][-1], max(target.versions, default=0) + 1
        self.delete(repo, number)
        item = replace(before, node=self._node(target, new), repo=target.name, number=new, updated_at=self.now())
        self._log(item, "transferred", from_repository=source.node)
        target.versions[new], self.transferred[source.id, number] = [item], item.node

    def delete(self, repo: str, number: int | None = None) -> None:
        """An item, or the whole repository."""
        repository = self.repositories[repo.lower()]
        for gone in [number] if number else list(repository.versions):
            del self._located[repository.versions.pop(gone)[-1].node]
        if number is None:
            del self.repositories[repo.lower()], self._located[repository.node]

    def put_repository(
        self,
        repo: str,
        *,
        private: bool | None = None,
        readers: Iterable[str] | None = None,
        internal: bool | None = None,
    ) -> None:
        if (repository := self.repositories.get(repo.lower())) is None:
            repository = self.repositories[repo.lower()] = Repository(next(self._nodes), repo)
            self._located[repository.node] = repository, None
        _assign(repository, private=private, internal=internal)
        if readers is not None:
            repository.readers = set(map(self.user, readers))

    def put(
        self,
        repo: str,
        number: int,
        *,
        type: str | None = None,
        title: str | None = None,
        author: str | None = None,
        state: str | None = None,
        body: str | None = None,
        assignees: Iterable[str] | None = None,
        reviewers: Iterable[str] | None = None,
        review: Mapping[str, Any] | None = None,
        diff: str | None = None,
        private: bool | None = None,
        readers: Iterable[str] | None = None,
        draft: bool | None = None,
        comment: Mapping[str, Any] | None = None,
        checks: Mapping[str, str] | None = None,
        files: Mapping[str, str] | None = None,
        labels: Iterable[str] | None = None,
        milestone: Mapping[str, Any] | Literal[False] | None = None,
        conflicts: bool | None = None,
    ) -> None:
        """Creates or updates an item at the clock's time, changing only the fields given."""
        if type not in (None, "pr", "issue"):
            raise ValueError(f"the type must be pr or issue, not {type!r}")
        if state not in (None, *_STATES):
            raise ValueError(f"the state must be one of {', '.join(_STATES)}, not {state!r}")
        files_of(diff or "")  # a bad diff changes nothing
        self.put_repository(repo, private=private, readers=readers)
        repository, now = self.repositories[repo.lower()], self.now()
        if files and not files.items() <= repository.files.items():
            repository.files.update(files)
            _rebase(repository)

        versions = repository.versions.get(number, [])
        if versions:
            item = copy(versions[-1])
        else:
            opener, head = self.user(author or "ghost"), _commit(repository, number, "")
            node = self._node(repository, number)
            item = Item(node, repository.name, number, opener, title or f"Item {number}", now, now, head)
        if item.draft and draft is False:
            self._log(item, "ready_for_review")
        _assign(item, body=body, draft=draft, checks=checks and dict(checks), conflicts=conflicts)
        _assign(item, labels=None if labels is None else tuple(dict.fromkeys(labels)))
        if milestone is not None:
            item.milestone = _milestone(**milestone) if milestone else None
        _assign(item, author=author and self.user(author), is_pr=type and type == "pr")
        if title not in (None, item.title):
            self._log(item, "renamed", rename={"from": item.title, "to": title})
            _assign(item, title=title)
        if diff is not None:
            item.head_sha = _commit(repository, number, diff)
        self._staff(item, assignees, reviewers)
        repository.participants |= {item.author, *item.assignees, *(u for r in item.reviewers for u in self.members(r))}
        if review:
            entry = self._entry(review["by"], state=review["state"].upper(), body=review.get("body") or "")
            item.reviews += (entry,)
            item.reviewers = tuple(user for user in item.reviewers if entry.user not in self.members(user))
            repository.participants.add(entry.user)
        if comment:
            place = {"path": comment["path"], "line": comment.get("line")} if comment.get("path") else {}
            item.comments += (self._entry(comment["by"], body=comment["body"], **place),)
        if state:
            self._move(item, state)
        if versions and item != versions[-1]:
            item.updated_at = now
        repository.versions[number] = [*versions, item]

    def members(self, reviewer: User) -> list[User]:
        return list(map(self.user, self.teams.get(reviewer.login, ()))) if "/" in reviewer.login else [reviewer]

    def _node(self, repository: Repository, number: int) -> str:
        self._located[node := f"I_{next(self._nodes)}"] = repository, number
        return node

    def _staff(self, item: Item, assignees: Iterable[str] | None, reviewers: Iterable[str] | None) -> None:
        for field, logins, role, added, removed in (
            ("assignees", assignees, "assignee", "assigned", "unassigned"),
            ("reviewers", reviewers, "requested_reviewer", "review_requested", "review_request_removed"),
        ):
            if logins is None:
                continue
            old, new = getattr(item, field), tuple(dict.fromkeys(map(self.user, logins)))
            for user in (*old, *new):
                if (user in old) != (user in new):
                    key = "requested_team" if "/" in user.login else role
                    self._log(item, added if user in new else removed, **{key: vars(user)})
            setattr(item, field, new)

    def _move(self, item: Item, state: str) -> None:
        if state == "merged" and not item.is_pr:
            raise ValueError("an issue cannot be merged")
        if state == "not_planned" and item.is_pr:
            state = "closed"
        if state == item.state:
            return
        if item.state != "open":
            self._log(item, "reopened")
        if state == "merged":
            self._log(item, "merged")
        item.state, item.closed_at = state, None if state == "open" else self.now()
        if state != "open":
            self._log(item, "closed", state_reason=item.state_reason)

    def _log(self, item: Item, event: str, **fields: object) -> None:
        item.events += (self._entry(item.author.login, event=event, **fields),)

    def _entry(self, login: str, **fields: object) -> Entry:
        return Entry(next(self._ids), self.user(login), self.now(), fields)


def _commit(repository: Repository, number: int, diff: str) -> str:
    sha = digest(repository.base_sha, number, diff)
    repository.diffs[sha] = diff, files_of(diff)
    return sha


def _rebase(repository: Repository) -> None:
    """A head is the base with a diff applied, so a new base makes a new head."""
    for number, versions in repository.versions.items():
        diff, _ = repository.diff_at(versions[-1].head_sha)
        versions.append(replace(versions[-1], head_sha=_commit(repository, number, diff)))


def _milestone(title: str, due: date | str | None = None) -> Milestone:
    return Milestone(title, date.fromisoformat(due) if isinstance(due, str) else due)


def _assign(record: object, **fields: object) -> None:
    for name, value in fields.items():
        if value is not None:
            setattr(record, name, value)
