"""Answers an issue search. A query that GitHub would refuse, or that Daybook has no use for, is a ValueError."""

import shlex
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from bot.sandbox.github.records import Item, User
from bot.sandbox.github.world import World

type Test = Callable[[Item], bool]

_PEOPLE: dict[str, Callable[[Item], Iterable[User]]] = {
    "author": lambda item: [item.author],
    "assignee": lambda item: item.assignees,
    "reviewed-by": lambda item: [review.user for review in item.reviews],
    "review-requested": lambda item: item.reviewers,
}
_FLAGS: dict[str, Test] = {
    "is:issue": lambda item: not item.is_pr,
    "is:pull-request": lambda item: item.is_pr,
    "is:open": lambda item: item.state == "open",
    "is:closed": lambda item: item.state != "open",
    "is:merged": lambda item: item.state == "merged",
}
_LONGEST_QUERY = 256


def search(world: World, query: str, indexed_until: datetime) -> list[Item]:
    """Matches items as they were when last indexed, and returns them as they are now."""
    if len(query) > _LONGEST_QUERY:
        raise ValueError(f"The search is longer than {_LONGEST_QUERY} characters")
    test = _compile(world, shlex.split(query))
    found = []
    for repository in world.repositories.values():
        for versions in repository.versions.values():
            indexed = [item for item in versions if item.updated_at <= indexed_until]
            if indexed and test(indexed[-1]):
                found.append(versions[-1])
    return found


def _compile(world: World, terms: list[str]) -> Test:
    if not {"is:issue", "is:pull-request"} & set(terms):
        raise ValueError("Query must include 'is:issue' or 'is:pull-request'")
    tests = [_test(world, term) for term in terms]
    return lambda item: all(test(item) for test in tests)


def _test(world: World, term: str) -> Test:
    name, _, value = term.lower().partition(":")
    if term in _FLAGS:
        return _FLAGS[term]
    if name in ("repo", "user"):
        repos = {repo for repo in world.repositories if value == (repo if name == "repo" else repo.partition("/")[0])}
        if not repos:
            raise ValueError("The listed users and repositories cannot be searched")
        return lambda item: item.repo.lower() in repos
    if name == "is" and value in ("public", "private"):
        return lambda item: (world.repositories[item.repo.lower()].visibility == "public") == (value == "public")
    if name in _PEOPLE:
        if (user := world.users.get(value)) is None:
            raise ValueError("The listed users cannot be searched")
        return lambda item: user in _PEOPLE[name](item)
    if name == "updated" and value.startswith(">="):
        since = datetime.fromisoformat(value[2:].upper())
        return lambda item: item.updated_at >= since.replace(tzinfo=since.tzinfo or UTC)
    if value or term in ("AND", "OR", "NOT"):
        raise ValueError(f"The sandbox does not model {term!r}")
    return lambda item: name in f"{item.title}\n{item.body}".lower()
