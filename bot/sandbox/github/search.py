"""Answers an issue search. A query that GitHub would refuse, or that is not modelled, is a ValueError."""

import operator
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta

from bot.sandbox.github.records import Item, User
from bot.sandbox.github.world import World

type Test = Callable[[Item], bool]

_PEOPLE: dict[str, Callable[[Item], Iterable[User]]] = {
    "author": lambda item: [item.author],
    "assignee": lambda item: item.assignees,
    "involves": lambda item: [item.author, *item.assignees, *(comment.user for comment in item.comments)],
    "reviewed-by": lambda item: [review.user for review in item.reviews],
    "review-requested": lambda item: item.reviewers,
}
_FLAGS: dict[str, Test] = {
    "is:issue": lambda item: not item.is_pr,
    "is:pull-request": lambda item: item.is_pr,
    "is:pr": lambda item: item.is_pr,
    "is:open": lambda item: item.state == "open",
    "is:closed": lambda item: item.state != "open",
    "is:merged": lambda item: item.state == "merged",
    "is:unmerged": lambda item: item.is_pr and item.state != "merged",
    "is:draft": lambda item: item.draft,
    "draft:true": lambda item: item.draft,
    "draft:false": lambda item: not item.draft,
}
_DATES = ("created", "updated", "closed", "merged")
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
    if not {"is:issue", "is:pull-request", "is:pr"} & set(terms):
        raise ValueError("Query must include 'is:issue' or 'is:pull-request'")
    repos = {term.removeprefix("repo:").lower() for term in terms if term.startswith("repo:")}
    if repos and not repos & world.repositories.keys():
        raise ValueError("The listed repositories cannot be searched")
    excluded = [_test(world, term[1:]) for term in terms if term.startswith("-")]
    # Several repositories, or several authors, are alternatives; every other term must hold.
    required: dict[str, list[Test]] = defaultdict(list)
    for term in terms:
        if not term.startswith("-"):
            name = term.partition(":")[0]
            required[name if name in ("repo", "author") else term].append(_test(world, term))
    return lambda item: (
        all(any(test(item) for test in choices) for choices in required.values())
        and not any(test(item) for test in excluded)
    )


def _test(world: World, term: str) -> Test:
    name, _, value = term.partition(":")
    if term in _FLAGS:
        return _FLAGS[term]
    if name == "repo":
        return lambda item: item.repo.lower() == value.lower()
    if name in ("user", "org"):
        prefix = f"{value.lower()}/"
        if not any(repo.startswith(prefix) for repo in world.repositories):
            raise ValueError("The listed users cannot be searched")
        return lambda item: item.repo.lower().startswith(prefix)
    if name == "is" and value in ("public", "private"):
        return lambda item: (world.repositories[item.repo.lower()].visibility == "public") == (value == "public")
    if name in _PEOPLE:
        if (user := world.users.get(value.lower())) is None:
            raise ValueError("The listed users cannot be searched")
        return lambda item: user in _PEOPLE[name](item)
    if name in _DATES:
        bounds = _bounds(value)
        return lambda item: (
            (at := getattr(item, f"{name}_at")) is not None and all(holds(at, to) for holds, to in bounds)
        )
    if value or term in ("AND", "OR", "NOT"):
        raise ValueError(f"The sandbox does not model {term!r}")
    return lambda item: term.lower() in f"{item.title}\n{item.body}".lower()


def _bounds(value: str) -> list[tuple[Callable[[datetime, datetime], bool], datetime]]:
    sign, rest = re.findall(r"^([<>]?=?)(.*)", value)[0]
    if sign.startswith(">"):
        return [(operator.ge, _span(rest)[0 if sign == ">=" else 1])]
    if sign.startswith("<"):
        return [(operator.lt, _span(rest)[1 if sign == "<=" else 0])]
    ends = value.split("..")
    sides = ((operator.ge, ends[0], 0), (operator.lt, ends[-1], 1))
    return [(holds, _span(text)[side]) for holds, text, side in sides if text != "*"]


def _span(text: str) -> tuple[datetime, datetime]:
    """The day or second that a date names, with its end excluded. Without an offset it is UTC."""
    start = datetime.fromisoformat(text)
    start = start.replace(tzinfo=start.tzinfo or UTC)
    return start, start + (timedelta(seconds=1) if "T" in text else timedelta(days=1))
