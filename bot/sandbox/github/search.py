"""Answers an issue search. A query that GitHub would refuse, or that Daybook has no use for, is a ValueError."""

import shlex
from collections.abc import Callable
from datetime import datetime

from bot.sandbox.github.records import Item
from bot.sandbox.github.world import World

type Test = Callable[[Item], bool]

_FLAGS: dict[str, Test] = {
    "is:issue": lambda item: not item.is_pr,
    "is:pull-request": lambda item: item.is_pr,
}
_LONGEST_QUERY = 256


def search(world: World, query: str, indexed_until: datetime) -> list[Item]:
    """Matches items as they were when last indexed, and returns them as they are now."""
    if len(query) > _LONGEST_QUERY:
        raise ValueError(f"The search is longer than {_LONGEST_QUERY} characters")
    test = _compile(world, shlex.split(query, posix=False))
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
    if term.startswith('"'):
        return lambda item: term.strip('"').lower() in f"{item.title}\n{item.body}".lower()
    name, _, value = term.lower().partition(":")
    if term in _FLAGS:
        return _FLAGS[term]
    if name in ("repo", "user"):
        repos = {repo for repo in world.repositories if value == (repo if name == "repo" else repo.partition("/")[0])}
        if not repos:
            raise ValueError("The listed users and repositories cannot be searched")
        return lambda item: item.repo.lower() in repos
    raise ValueError(f"The sandbox does not model {term!r}")
