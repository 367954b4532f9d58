"""Builds an item's history from its issue events and reviews."""

from collections.abc import Iterator

from integrations.github import parse
from integrations.github.parse import Json
from integrations.github.values import Change, Item, What

# GitHub's times are whole seconds; this is the natural order within one. Changes of state come last.
_ORDER = {"opened": 0, "renamed": 1, "assigned": 1, "review_requested": 1, "reviewed": 2}


def history(item: Item, events: list[Json], reviews: list[Json]) -> list[Change]:
    changes = [
        Change("opened", "opened", item.created_at, item.author, item.url),
        *_edits(item, events),
        *_reviews(item, reviews),
        *_state_changes(item, events),
    ]
    return sorted(changes, key=lambda change: (change.at, _ORDER.get(change.what, 3)))


def _edits(item: Item, events: list[Json]) -> Iterator[Change]:
    for event in events:
        match event["event"]:
            case "assigned":
                yield _change(item, event, "assigned", role="assignee")
            case "review_requested":
                yield _change(item, event, "review_requested", role="requested_reviewer")
            case "renamed":
                yield _change(item, event, "renamed", detail=event["rename"]["to"])


def _reviews(item: Item, reviews: list[Json]) -> Iterator[Change]:
    for review in reviews:
        who = parse.author(review)
        # An author's reply to a line comment is filed as a review too.
        if review.get("submitted_at") and who.id != item.author.id:
            at, state = parse.time(review["submitted_at"]), review["state"].lower()
            yield Change(f"review-{review['id']}", "reviewed", at, who, review["html_url"], state)


def _state_changes(item: Item, events: list[Json]) -> Iterator[Change]:
    events = [event for event in events if event["event"] in ("merged", "closed", "reopened")]
    for index, event in enumerate(events):
        if event["event"] != "closed":
            yield _change(item, event, event["event"])
        elif not item.is_pr:
            reason = event.get("state_reason")
            # An event may lack the reason; the item still knows how its last closing went.
            inferred = reason is None and event is events[-1] and item.state == "abandoned"
            yield _change(item, event, "abandoned" if inferred or reason in parse.UNFINISHED else "closed")
        # A merge is logged with a closing beside it, in either order.
        elif all(near["event"] != "merged" for near in events[max(index - 1, 0) : index + 2]):
            yield _change(item, event, "abandoned")


def _change(item: Item, event: Json, what: What, *, role: str = "actor", detail: str = "") -> Change:
    key = f"event-{event['id']}"
    who = parse.account(event[role]) if event.get(role) else None
    return Change(key, what, parse.time(event["created_at"]), who, item.url, detail)
