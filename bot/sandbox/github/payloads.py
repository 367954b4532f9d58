"""Renders the sandbox's records as GitHub's JSON."""

from base64 import encodebytes
from datetime import datetime

from bot.sandbox.github.diffs import ChangedFile
from bot.sandbox.github.records import BASE_BRANCH, Entry, Item, Json, Repository

_LARGEST_CONTENT = 1024 * 1024


def repository(repo: Repository) -> Json:
    return {
        "id": repo.id,
        "node_id": repo.node,
        "full_name": repo.name,
        "private": repo.visibility != "public",
        "visibility": repo.visibility,
    }


def issue(item: Item, api_url: str) -> Json:
    own = {"repository_url": f"{api_url}/repos/{item.repo}", "state_reason": item.state_reason}
    as_pull = {"draft": item.draft, "pull_request": {"merged_at": time(item.merged_at)}}
    return _item(item) | own | (as_pull if item.is_pr else {})


def pull(item: Item, repo: Repository) -> Json:
    _, files = repo.diff_at(item.head_sha)
    return _item(item) | {
        "draft": item.draft,
        "merged_at": time(item.merged_at),
        "head": {"sha": item.head_sha},
        "base": {"sha": repo.base_sha, "ref": BASE_BRANCH, "repo": repository(repo)},
        "changed_files": len(files),
        "additions": sum(file.additions for file in files),
        "deletions": sum(file.deletions for file in files),
    }


def _item(item: Item) -> Json:
    return {
        "number": item.number,
        "title": item.title,
        "body": item.body or None,
        "html_url": item.url,
        "user": vars(item.author),
        "state": "open" if item.state == "open" else "closed",
        "assignees": [vars(user) for user in item.assignees],
        "created_at": time(item.created_at),
        "updated_at": time(item.updated_at),
        "closed_at": time(item.closed_at),
    }


def event(entry: Entry) -> Json:
    return {"id": entry.id, "actor": vars(entry.user), "created_at": time(entry.at), **entry.fields}


def review(item: Item, entry: Entry) -> Json:
    submitted = {} if entry.fields["state"] == "PENDING" else {"submitted_at": time(entry.at)}
    return _remark(item, entry, "pullrequestreview-") | submitted


def comment(item: Item, entry: Entry) -> Json:
    anchor = "discussion_r" if "path" in entry.fields else "issuecomment-"
    return _remark(item, entry, anchor) | {"created_at": time(entry.at)}


def _remark(item: Item, entry: Entry, anchor: str) -> Json:
    url = f"{item.url}#{anchor}{entry.id}"
    return {"id": entry.id, "user": vars(entry.user), "html_url": url, **entry.fields}


def file(changed: ChangedFile) -> Json:
    fields = {
        "filename": changed.path,
        "previous_filename": changed.previous_path,
        "status": changed.status,
        "additions": changed.additions,
        "deletions": changed.deletions,
        "patch": changed.patch,
        "sha": changed.sha,
    }
    return {name: value for name, value in fields.items() if value is not None}


def check_run(name: str, outcome: str) -> Json:
    if outcome in ("queued", "in_progress"):
        return {"name": name, "status": outcome, "conclusion": None}
    return {"name": name, "status": "completed", "conclusion": outcome}


def content(text: str) -> Json:
    data = text.encode()
    if len(data) > _LARGEST_CONTENT:
        return {"type": "file", "encoding": "none", "content": ""}
    return {"type": "file", "encoding": "base64", "content": encodebytes(data).decode()}


def time(at: datetime | None) -> str | None:
    return at.strftime("%Y-%m-%dT%H:%M:%SZ") if at else None
