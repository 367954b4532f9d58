"""The sandbox's records as GraphQL objects. A function is a field that takes arguments, or is worked out when asked."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from graphql import GraphQLError

from bot.sandbox.github.payloads import time
from bot.sandbox.github.records import Entry, Item, Json, Repository, User
from bot.sandbox.github.world import World
from memory.domain.tasks import closed_by, split_ref

_EVENTS = {
    "assigned": "ASSIGNED_EVENT",
    "closed": "CLOSED_EVENT",
    "merged": "MERGED_EVENT",
    "ready_for_review": "READY_FOR_REVIEW_EVENT",
    "renamed": "RENAMED_TITLE_EVENT",
    "reopened": "REOPENED_EVENT",
    "review_requested": "REVIEW_REQUESTED_EVENT",
    "transferred": "TRANSFERRED_EVENT",
}
_PASSED, _UNFINISHED = {"success", "neutral", "skipped"}, {"pending", "queued", "in_progress"}


def root(world: World) -> Json:
    def node(_: object, id: str) -> Json | GraphQLError:
        match world.node(id):
            case Repository() as repository:
                return _repository(world, repository)
            case Item() as item:
                return _item(world, item)
        return _error("NOT_FOUND")

    def repository(_: object, owner: str, name: str) -> Json | GraphQLError:
        found = world.find(f"{owner}/{name}")
        return _repository(world, found) if found else _error("NOT_FOUND")

    return {"node": node, "nodes": lambda _, ids: [node(_, id) for id in ids], "repository": repository}


def _error(kind: str) -> GraphQLError:
    return GraphQLError(kind.replace("_", " ").capitalize(), extensions={"type": kind})


def _page[T](rows: Sequence[T], render: Callable[[T], Json], first: int = 0, last: int = 0, after: str = "") -> Json:
    start = max(len(rows) - last, 0) if last else int(after or 0)
    end = start + (first or last)
    return {
        "nodes": map(render, rows[start:end]),
        "pageInfo": {"hasNextPage": end < len(rows), "endCursor": str(end) if rows else None},
    }


def _connection[T](rows: Iterable[T], render: Callable[[T], Json]) -> Callable[..., Json]:
    return lambda _, first=0, last=0, **__: _page(list(rows), render, first, last)


def _user(user: User) -> Json:
    if "/" in user.login:
        return {"__typename": "Team", "slug": _error("INSUFFICIENT_SCOPES")}  # a token with `repo` alone
    return {"__typename": "Bot" if user.login.endswith("[bot]") else "User", "databaseId": user.id, "login": user.login}


def _repository(world: World, repo: Repository) -> Json:
    def listing(pulls: bool) -> Callable[..., Json | GraphQLError]:
        def page(_: object, states: Sequence[str] | None = None, orderBy: Json | None = None, **paging: Any) -> Any:
            if ("pulls" if pulls else "issues") in world.refused:
                return _error("FORBIDDEN")
            items = [i for i in repo.items if i.is_pr == pulls and (not states or _state(i) in states)]
            if orderBy:
                items.sort(key=lambda item: (item.updated_at, item.number), reverse=orderBy["direction"] == "DESC")
            return _page(items, lambda item: _item(world, item), **paging)

        return page

    def collaborators(_: object, first: int, login: str) -> Json | GraphQLError:
        if "collaborators" in world.refused:
            return _error("FORBIDDEN")
        user = world.users.get(login.lower())
        return _page([user] if user and repo.readable_by(user) else [], _user, first)

    def numbered(_: object, number: int) -> Json | GraphQLError:
        return _item(world, repo.versions[number][-1]) if number in repo.versions else _error("NOT_FOUND")

    return {
        "__typename": "Repository",
        "id": repo.node,
        "databaseId": repo.id,
        "nameWithOwner": repo.name,
        "visibility": repo.visibility.upper(),
        "collaborators": collaborators,
        "issueOrPullRequest": numbered,
        "issues": listing(pulls=False),
        "pullRequests": listing(pulls=True),
    }


def _state(item: Item) -> str:
    return "CLOSED" if item.state == "not_planned" else item.state.upper()


def _item(world: World, item: Item) -> Json:
    repo, milestone = world.repositories[item.repo.lower()], item.milestone

    def timeline(_: object, last: int, itemTypes: Sequence[str]) -> Json:
        events = [entry for entry in item.events if _EVENTS.get(entry.fields["event"]) in itemTypes]
        return _page(events, lambda entry: _event(world, entry), last=last)

    return {
        "__typename": "PullRequest" if item.is_pr else "Issue",
        "id": item.node,
        "repository": lambda _: _repository(world, repo),
        "number": item.number,
        "title": item.title,
        "body": item.body,
        "url": item.url,
        "author": _user(item.author),
        "createdAt": time(item.created_at),
        "updatedAt": time(item.updated_at),
        "state": _state(item),
        "stateReason": item.state_reason and item.state_reason.upper(),
        "milestone": milestone and {"title": milestone.title, "dueOn": milestone.due and f"{milestone.due}T00:00:00Z"},
        "labels": _connection(item.labels, lambda name: {"name": name}),
        "assignees": _connection(item.assignees, _user),
        "comments": _connection(
            (entry for entry in item.comments if "path" not in entry.fields),
            lambda entry: {"author": _user(entry.user), "createdAt": time(entry.at)},
        ),
        "timelineItems": timeline,
    } | (_pull(world, repo, item) if item.is_pr else {})


def _pull(world: World, repo: Repository, item: Item) -> Json:
    opinions = {r.user: r for r in item.reviews if r.fields["state"] in ("APPROVED", "CHANGES_REQUESTED")}.values()
    states = {review.fields["state"] for review in opinions}
    decision = next((state for state in ("CHANGES_REQUESTED", "APPROVED") if state in states), "REVIEW_REQUIRED")

    def closing(_: object, first: int) -> Json:
        named = ((world.find(name), number) for name, number in map(split_ref, closed_by(item.body, item.repo)))
        found = [other.versions[number][-1] for other, number in named if other and number in other.versions]
        return _page([issue for issue in found if not issue.is_pr], lambda issue: _item(world, issue), first)

    return {
        "isDraft": item.draft,
        "mergeable": "UNKNOWN" if world.merges_unknown else "CONFLICTING" if item.conflicts else "MERGEABLE",
        "reviewDecision": decision if repo.requires_review else None,
        "statusCheckRollup": _error("FORBIDDEN") if "checks" in world.refused else _rollup({*item.checks.values()}),
        "closingIssuesReferences": closing,
        "reviewRequests": _connection(item.reviewers, lambda user: {"requestedReviewer": _user(user)}),
        "reviews": _connection(item.reviews, _review),
        "latestOpinionatedReviews": _connection(opinions, _review),
    }


def _rollup(outcomes: set[str]) -> Json | None:
    state = "FAILURE" if outcomes - _PASSED - _UNFINISHED else "PENDING" if outcomes & _UNFINISHED else "SUCCESS"
    return {"state": state} if outcomes else None


def _review(entry: Entry) -> Json:
    state = entry.fields["state"]
    return {"author": _user(entry.user), "state": state, "submittedAt": None if state == "PENDING" else time(entry.at)}


def _event(world: World, entry: Entry) -> Json:
    asked = entry.fields.get("requested_reviewer") or entry.fields.get("requested_team")
    origin = world.node(entry.fields.get("from_repository", ""))
    return {
        "__typename": _EVENTS[entry.fields["event"]].title().replace("_", ""),
        "id": f"E_{entry.id}",
        "createdAt": time(entry.at),
        "requestedReviewer": asked and _user(User(**asked)),
        "fromRepository": _repository(world, origin) if isinstance(origin, Repository) else None,
    }
