"""Turns GitHub's JSON into values."""

from base64 import b64decode
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter

from integrations.github.values import Account, Comment, CommentKind, File, Item, Pull, Repository, State

type Json = dict[str, Any]

GHOST = Account(10137, "ghost")  # GitHub's stand-in for a deleted account
UNFINISHED = ("not_planned", "duplicate")
rows = TypeAdapter(list[Json]).validate_python
string = TypeAdapter(str).validate_python


def time(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC)


def account(raw: Json) -> Account:
    return Account(raw["id"], raw["login"])


def author(raw: Json) -> Account:
    return account(raw["user"]) if raw["user"] else GHOST


def repository(raw: Json) -> Repository:
    public = raw["private"] is False and raw.get("visibility", "public") == "public"
    return Repository(raw["full_name"].lower(), public, raw["id"], raw["node_id"])


def item(raw: Json) -> Item:
    return _item(raw, "/".join(raw["repository_url"].split("/")[-2:]), raw.get("pull_request"))


def pull(raw: Json) -> Pull:
    base = raw["base"]
    return Pull(
        item=_item(raw, base["repo"]["full_name"], raw),
        head_sha=raw["head"]["sha"],
        base_sha=base["sha"],
        base_ref=base["ref"],
        changed_files=raw["changed_files"],
        additions=raw["additions"],
        deletions=raw["deletions"],
    )


def _item(raw: Json, repo: str, pull_request: Json | None) -> Item:
    return Item(
        repo=repo.lower(),
        number=raw["number"],
        is_pr=pull_request is not None,
        title=raw["title"],
        body=raw.get("body") or "",
        url=raw["html_url"],
        author=author(raw),
        state=_state(raw, pull_request),
        draft=bool(raw.get("draft")),
        assignees=tuple(map(account, raw.get("assignees") or ())),
        created_at=time(raw["created_at"]),
        updated_at=time(raw["updated_at"]),
    )


def _state(raw: Json, pull_request: Json | None) -> State:
    if raw["state"] == "open":
        return "open"
    if raw["state"] != "closed":  # read as an ending, it would confirm a promise
        raise ValueError("an unknown state")
    if pull_request is not None:
        return "merged" if pull_request.get("merged_at") else "abandoned"
    return "abandoned" if raw.get("state_reason") in UNFINISHED else "closed"


def file(raw: Json) -> File:
    return File(
        path=raw["filename"],
        previous_path=raw.get("previous_filename"),
        status=raw["status"],
        additions=raw["additions"],
        deletions=raw["deletions"],
        patch=raw.get("patch"),
        sha=raw["sha"] or "",
    )


def comment(kind: CommentKind, raw: Json) -> Comment | None:
    """None for a review that is still pending or has no words."""
    at = raw.get("submitted_at") if kind == "review" else raw["created_at"]
    if not (at and raw["body"]):
        return None
    login = author(raw).login
    return Comment(kind, login, raw["body"], raw["html_url"], time(at), raw.get("path"), raw.get("line"))


def text(raw: Json | list[Json]) -> str | None:
    """None for a folder, a submodule, a binary file, or one over 1 MB (which comes with no content)."""
    if isinstance(raw, list) or raw["type"] != "file" or raw["encoding"] != "base64":
        return None
    data = b64decode(raw["content"])
    return None if b"\0" in data else data.decode(errors="replace")
