"""Turns an item's GraphQL object into values."""

from datetime import datetime

from integrations.github import parse
from integrations.github.parse import GHOST, Json
from integrations.github.values import Account, Checks, Decision, Details, Item, Repository, State, Status
from memory.domain.tasks import find_tasks

_CHECKS: dict[str, Checks] = {"SUCCESS": "passing", "FAILURE": "failing", "ERROR": "failing"}
_PULL_STATES: dict[str, State] = {"OPEN": "open", "MERGED": "merged", "CLOSED": "abandoned"}
_ISSUE_STATES: dict[str, State] = {"OPEN": "open", "CLOSED": "closed"}


def repository(raw: Json) -> Repository:
    return Repository(raw["nameWithOwner"].lower(), raw["visibility"] == "PUBLIC", raw["databaseId"], raw["id"])


def status(raw: Json) -> Status:
    milestone = raw["milestone"] or {}
    return Status(
        updated_at=parse.time(raw["updatedAt"]),
        ci=_checks(raw),
        conflicts=None if raw.get("mergeable") == "UNKNOWN" else raw.get("mergeable") == "CONFLICTING",
        milestone=milestone.get("title", ""),
        milestone_due=parse.time(milestone["dueOn"]).date() if milestone.get("dueOn") else None,
    )


def details(raw: Json) -> Details:
    item, events = _item(raw), nodes(raw, "timelineItems")
    reviews = [review for review in nodes(raw, "reviews") if review["submittedAt"]]
    requested, comments = _requested(raw, events), nodes(raw, "comments")
    decision, decided_at = _decision(raw, requested)
    origins = [event["fromRepository"]["databaseId"] for event in events if event.get("fromRepository")]
    return Details(
        node=raw["id"],
        repository=repository(raw["repository"]),
        item=item,
        status=status(raw),
        labels=tuple(label["name"] for label in nodes(raw, "labels")),
        closes=_closes(raw, item),
        decision=decision,
        decided_at=decided_at,
        requested=requested,
        reviewed_by=frozenset(_id(review["author"]) or GHOST.id for review in reviews),
        bot_spoke_at=next((parse.time(last["createdAt"]) for last in comments if _is_bot(last["author"])), None),
        last_event=events[-1]["id"] if events else "",
        last_review=f"{len(reviews)} {max(review['submittedAt'] for review in reviews)}" if reviews else "",
        came_from=origins[-1] if origins else None,
    )


def nodes(raw: Json, connection: str) -> list[Json]:
    return [node for node in (raw.get(connection) or {}).get("nodes") or () if node]


def _checks(raw: Json) -> Checks | None:
    if rollup := raw.get("statusCheckRollup"):
        return _CHECKS.get(rollup["state"], "pending")
    return "unknown" if "statusCheckRollup" in raw["refused"] else None


def _id(actor: Json | None) -> int | None:
    return actor.get("databaseId") if actor else None


def _is_bot(actor: Json | None) -> bool:
    return actor is not None and actor["__typename"] == "Bot"


def _account(actor: Json) -> Account:
    return Account(actor["databaseId"], actor["login"]) if _id(actor) else GHOST


def _item(raw: Json) -> Item:
    is_pr = "pullState" in raw
    state = _PULL_STATES[raw["pullState"]] if is_pr else _ISSUE_STATES[raw["state"]]
    return Item(
        repo=raw["repository"]["nameWithOwner"].lower(),
        number=raw["number"],
        is_pr=is_pr,
        title=raw["title"],
        body=raw["body"],
        url=raw["url"],
        author=_account(raw["author"]),
        state="abandoned" if state == "closed" and (raw["stateReason"] or "").lower() in parse.UNFINISHED else state,
        draft=raw.get("isDraft", False),
        assignees=tuple(map(_account, nodes(raw, "assignees"))),
        created_at=parse.time(raw["createdAt"]),
        updated_at=parse.time(raw["updatedAt"]),
    )


def _closes(raw: Json, item: Item) -> tuple[str, ...]:
    """An issue elsewhere counts only if the description names it: its repository may be a secret here."""
    named = find_tasks(item.body, item.repo)
    issues = nodes(raw, "closingIssuesReferences")
    refs = (f"{issue['repository']['nameWithOwner'].lower()}#{issue['number']}" for issue in issues)
    return tuple(ref for ref in refs if ref.startswith(f"{item.repo}#") or ref in named)


def _requested(raw: Json, events: list[Json]) -> dict[int | None, datetime]:
    """A request on a draft counts from when the draft was ready."""
    ready: str = raw["createdAt"]
    asked: dict[int | None, str] = {}
    for event in events:
        if event["__typename"] == "ReadyForReviewEvent":
            ready = event["createdAt"]
        elif event["__typename"] == "ReviewRequestedEvent":
            asked[_id(event["requestedReviewer"])] = event["createdAt"]
    waiting = (_id(request["requestedReviewer"]) for request in nodes(raw, "reviewRequests"))
    return {who: max(parse.time(ready), parse.time(asked.get(who, ready))) for who in waiting}


def _decision(raw: Json, requested: dict[int | None, datetime]) -> tuple[Decision | None, datetime | None]:
    """GitHub gives none where no review is required, and keeps to "changes requested" after a new request."""
    opinions = [review for review in nodes(raw, "latestOpinionatedReviews") if review["submittedAt"]]
    standing = [review for review in opinions if (_id(review["author"]) or GHOST.id) not in requested]

    def times(reviews: list[Json], state: str) -> list[datetime]:
        return [parse.time(review["submittedAt"]) for review in reviews if review["state"] == state]

    if objections := times(standing, "CHANGES_REQUESTED"):
        return "changes_requested", max(objections)
    stated = raw.get("reviewDecision")
    if stated == "APPROVED" or (
        not stated and times(standing, "APPROVED") and not times(opinions, "CHANGES_REQUESTED")
    ):
        return "approved", max(times(opinions, "APPROVED"), default=None)
    return None, None
