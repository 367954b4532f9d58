"""The calls of a review: a pull request, its code and its comments."""

from collections.abc import Sequence
from dataclasses import dataclass

from integrations.github import parse
from integrations.github.calls import ABSENT, ABSENT_OR_FORBIDDEN, Calls, path_of
from integrations.github.errors import GitHubError, checked
from integrations.github.values import Comment, CommentKind, File, Pull

_LINK_MODE = "120000"


@dataclass(frozen=True)
class Checks:
    outcomes: dict[str, str]
    """By name."""
    refused: tuple[str, ...] = ()
    """The permissions that the token lacks to read the rest, as GitHub names them."""


class PullCalls(Calls):
    @checked
    async def pull(self, repo: str, number: int) -> Pull | None:
        return await self._find(f"/repos/{repo}/pulls/{number}", parse.pull)

    @checked
    async def files(self, pull: Pull) -> list[File]:
        """At most 3,000: `pull.changed_files` tells whether there are more."""
        return [parse.file(raw) for raw in await self._list(f"{path_of(pull.item, 'pulls')}/files")]

    @checked
    async def comments(self, pull: Pull) -> list[Comment]:
        """Reviews, line comments and the conversation, oldest first."""
        lists: dict[CommentKind, str] = {
            "review": f"{path_of(pull.item, 'pulls')}/reviews",
            "line": f"{path_of(pull.item, 'pulls')}/comments",
            "issue": f"{path_of(pull.item, 'issues')}/comments",
        }
        found = [parse.comment(kind, raw) for kind, path in lists.items() for raw in await self._list(path)]
        return sorted((comment for comment in found if comment), key=lambda comment: comment.at)

    @checked
    async def checks(self, pull: Pull) -> Checks:
        commit = f"/repos/{pull.item.repo}/commits/{pull.head_sha}"
        refused: list[str] = []

        async def listed(path: str, key: str, permission: str) -> list[parse.Json]:
            try:
                return await self._list(f"{commit}/{path}", key)
            except GitHubError as error:
                if error.cause != "refused" or error.status not in ABSENT_OR_FORBIDDEN:
                    raise
                refused.append(permission)
                return []

        statuses = await listed("status", "statuses", "Commit statuses")
        runs = await listed("check-runs", "check_runs", "Checks")
        outcomes = [(status["context"], status["state"]) for status in statuses]
        outcomes += [(run["name"], run["conclusion"] or run["status"]) for run in runs]
        return Checks({parse.string(name): parse.string(outcome) for name, outcome in outcomes}, tuple(refused))

    @checked
    async def tarball_link(self, repo: str, commit: str) -> str:
        """It works for five minutes, with no token."""
        response = await self._transport.get(f"/repos/{repo}/tarball/{commit}")
        if response.status != 302:
            raise GitHubError("refused", f"HTTP {response.status}", response.status)
        return response.headers["location"]

    @checked
    async def tree(self, repo: str, commit: str) -> tuple[dict[str, int], bool]:
        """Its files' sizes by path, without links and submodules, and whether GitHub listed them all."""
        raw = (await self._transport.get(f"/repos/{repo}/git/trees/{commit}", recursive=1)).json()
        files = (row for row in parse.rows(raw["tree"]) if row["type"] == "blob" and row["mode"] != _LINK_MODE)
        return {parse.string(row["path"]): int(row["size"]) for row in files}, not raw["truncated"]

    @checked
    async def content(self, repo: str, path: str, ref: str) -> str | None:
        """A file's text; None if it is absent, binary or too large."""
        response = await self._transport.get(f"/repos/{repo}/contents/{path}", ref=ref)
        if response.status in ABSENT or (response.status == 403 and "too_large" in response.text):
            return None
        return parse.text(response.json())

    @checked
    async def post_review(self, pull: Pull, body: str, comments: Sequence[tuple[str, int | range, str]]) -> str:
        """Returns the review's URL. One (path, lines, body) outside a hunk has the whole review refused."""
        review = {
            "event": "COMMENT",  # without one it would stay pending, seen by nobody
            "commit_id": pull.head_sha,
            "body": body,
            "comments": [{"path": path, **_place(lines), "body": text} for path, lines, text in comments],
        }
        response = await self._transport.post(f"{path_of(pull.item, 'pulls')}/reviews", review)
        return parse.string(response.json()["html_url"])


def _place(lines: int | range) -> parse.Json:
    first, last = (lines, lines) if isinstance(lines, int) else (lines[0], lines[-1])
    return {"line": last, "side": "RIGHT"} | ({"start_line": first, "start_side": "RIGHT"} if first < last else {})
