"""The calls of a review: a pull request, its code and its comments."""

from collections.abc import Sequence

from integrations.github import parse
from integrations.github.calls import ABSENT, Calls, path_of
from integrations.github.errors import checked
from integrations.github.values import Comment, CommentKind, File, Pull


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
    async def checks(self, pull: Pull) -> dict[str, str]:
        """Each check's outcome by name, leaving out those that the token may not read."""
        commit = f"/repos/{pull.item.repo}/commits/{pull.head_sha}"
        statuses = await self._list_if_allowed(f"{commit}/status", "statuses")
        runs = await self._list_if_allowed(f"{commit}/check-runs", "check_runs")
        outcomes = [(status["context"], status["state"]) for status in statuses]
        outcomes += [(run["name"], run["conclusion"] or run["status"]) for run in runs]
        return {parse.string(name): parse.string(outcome) for name, outcome in outcomes}

    @checked
    async def content(self, repo: str, path: str, ref: str) -> str | None:
        """A file's text; None if it is absent, binary or too large."""
        response = await self._transport.get(f"/repos/{repo}/contents/{path}", ref=ref)
        if response.status in ABSENT or (response.status == 403 and "too_large" in response.text):
            return None
        return parse.text(response.json())

    @checked
    async def post_review(self, pull: Pull, body: str, comments: Sequence[tuple[str, int, str]]) -> str:
        """Returns the review's URL. One (path, line, body) outside a hunk has the whole review refused."""
        review = {
            "event": "COMMENT",  # without one it would stay pending, seen by nobody
            "commit_id": pull.head_sha,
            "body": body,
            "comments": [{"path": path, "line": line, "side": "RIGHT", "body": text} for path, line, text in comments],
        }
        response = await self._transport.post(f"{path_of(pull.item, 'pulls')}/reviews", review)
        return parse.string(response.json()["html_url"])
