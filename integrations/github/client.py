"""The questions that Daybook asks GitHub, and its writes."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from integrations.github import parse
from integrations.github.errors import GitHubError, checked
from integrations.github.history import history
from integrations.github.parse import Json
from integrations.github.transport import Sleep, Transport
from integrations.github.values import Account, Change, Comment, CommentKind, File, Installation, Item, Pull, Repository

_SEARCH_CAP = 1000
_ABSENT = (404, 410)  # 410 is a deleted issue
_ABSENT_OR_FORBIDDEN = (403, *_ABSENT)


class GitHub:
    """Every failure is a GitHubError, never an empty result. A `patient` call waits out a short limit."""

    def __init__(self, token: str | Installation, base_url: str, *, sleep: Sleep = asyncio.sleep) -> None:
        self._transport = Transport(token, base_url, sleep)
        self._is_app = isinstance(token, Installation)

    def close(self) -> None:
        self._transport.close()

    @checked
    async def check(self) -> None:
        """Raise unless GitHub accepts the credentials. An app's token has no user to ask about."""
        parse.rows((await self._transport.get("/search/issues", q="is:issue", per_page=1)).json()["items"])

    @checked
    async def whoami(self) -> tuple[Account, frozenset[str] | None]:
        """The token's owner, and its scopes if it is a classic token."""
        response = await self._transport.get("/user")
        header = response.headers.get("x-oauth-scopes")
        scopes = None if header is None else frozenset(header.replace(",", " ").split())
        return parse.account(response.json()), scopes

    @checked
    async def owners(self) -> set[str]:
        """The token's own account and its organisations, or the account in which an app is installed."""
        me = None if self._is_app else await self._find("/user", parse.account, absent=(403,), patient=True)
        if me is None:  # an installation's token, however it was come by, has no user
            response = await self._transport.get("/installation/repositories", patient=True, per_page=1)
            owners = [raw["owner"] for raw in parse.rows(response.json()["repositories"])]
            return {parse.account(raw).login.lower() for raw in owners}
        owners = await self._list_if_allowed("/user/orgs")
        if not owners:  # a fine-grained token is told of none, and a classic one without `read:org` may be refused
            repositories = await self._list_if_allowed("/user/repos", affiliation="organization_member")
            owners = [raw["owner"] for raw in repositories]
        return {account.login.lower() for account in (me, *map(parse.account, owners))}

    @checked
    async def profile_text(self, account: Account) -> str:
        """What only the account's owner can write. Empty if the login has passed to someone else."""

        def written(raw: Json) -> str:
            fields = ("bio", "name", "company", "location", "blog") if raw["id"] == account.id else ()
            return "\n".join(raw.get(name) or "" for name in fields)

        return await self._find(f"/users/{account.login}", written) or ""

    @checked
    async def account(self, login: str) -> Account | None:
        return None if "/" in login else await self._find(f"/users/{login}", parse.account)

    @checked
    async def account_by_id(self, id: int) -> Account | None:
        return await self._find(f"/user/{id}", parse.account)

    @checked
    async def repository(self, repo: str) -> Repository | None:
        return await self._find(f"/repos/{repo}", parse.repository)

    @checked
    async def can_read(self, repo: str, account: Account) -> bool:
        def granted(raw: Json) -> bool:
            # The login may have passed to someone else since it was linked.
            return raw["permission"] in ("read", "write", "admin") and parse.author(raw).id == account.id

        path = f"/repos/{repo}/collaborators/{account.login}/permission"
        return bool(await self._find(path, granted, absent=_ABSENT_OR_FORBIDDEN))

    @checked
    async def search(self, query: str, *, patient: bool = False) -> list[Item]:
        found: dict[str, Item] = {}
        # In order of creation, so that an edit cannot move an item between pages.
        pages = self._transport.pages("/search/issues", patient=patient, q=query, sort="created", order="asc")
        async for page in pages:
            if page["incomplete_results"]:
                raise GitHubError("incomplete", "the search timed out")
            if page["total_count"] > _SEARCH_CAP:
                raise GitHubError("incomplete", f"the search has over {_SEARCH_CAP} results")
            found |= {item.ref: item for item in map(parse.item, parse.rows(page["items"]))}
        return list(found.values())

    async def search_in(self, name: str, query: str) -> list[Item]:
        """Within one owner or repository. GitHub refuses a name under which the token can read nothing."""
        try:
            return await self.search(f"{query} {'repo' if '/' in name else 'user'}:{name}", patient=True)
        except GitHubError as error:
            if error.status == 422:
                return []
            raise

    @checked
    async def item(self, repo: str, number: int, *, patient: bool = False) -> Item | None:
        return await self._find(f"/repos/{repo}/issues/{number}", parse.item, patient=patient)

    @checked
    async def changes(self, item: Item, *, patient: bool = False) -> list[Change]:
        """The item's history, oldest first."""
        events = await self._list(f"{_path(item, 'issues')}/events", patient=patient)
        reviews = await self._list(f"{_path(item, 'pulls')}/reviews", patient=patient) if item.is_pr else []
        return history(item, events, reviews)

    @checked
    async def pull(self, repo: str, number: int) -> Pull | None:
        return await self._find(f"/repos/{repo}/pulls/{number}", parse.pull)

    @checked
    async def files(self, pull: Pull) -> list[File]:
        """At most 3,000: `pull.changed_files` tells whether there are more."""
        return [parse.file(raw) for raw in await self._list(f"{_path(pull.item, 'pulls')}/files")]

    @checked
    async def comments(self, pull: Pull) -> list[Comment]:
        """Reviews, line comments and the conversation, oldest first."""
        lists: dict[CommentKind, str] = {
            "review": f"{_path(pull.item, 'pulls')}/reviews",
            "line": f"{_path(pull.item, 'pulls')}/comments",
            "issue": f"{_path(pull.item, 'issues')}/comments",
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
        if response.status in _ABSENT or (response.status == 403 and "too_large" in response.text):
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
        response = await self._transport.post(f"{_path(pull.item, 'pulls')}/reviews", review)
        return parse.string(response.json()["html_url"])

    @checked
    async def open_issue(
        self, repo: str, title: str, body: str, assignees: Sequence[str], marker: str, since: datetime
    ) -> Item:
        """Once for each `marker`, which an earlier try may have left since then. Search would lag behind it."""
        path = f"/repos/{repo}/issues"
        recent = await self._list(path, state="all", since=f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}")
        if opened := [raw for raw in recent if marker in (raw["body"] or "")]:
            return parse.item(opened[0])
        issue = {"title": title, "body": f"{body}\n\n{marker}", "assignees": list(assignees)}
        return parse.item((await self._transport.post(path, issue)).json())

    @checked
    async def comment(self, item: Item, body: str, marker: str) -> str:
        """Once for each `marker`. Returns the comment's URL."""
        path = f"{_path(item, 'issues')}/comments"
        earlier = [raw for raw in await self._list(path) if marker in (raw["body"] or "")]
        raw = earlier[0] if earlier else (await self._transport.post(path, {"body": f"{body}\n\n{marker}"})).json()
        return parse.string(raw["html_url"])

    async def _find[T](
        self, path: str, read: Callable[[Json], T], *, absent: Sequence[int] = _ABSENT, patient: bool = False
    ) -> T | None:
        response = await self._transport.get(path, patient=patient)
        return None if response.status in absent else read(response.json())

    async def _list(self, path: str, key: str | None = None, *, patient: bool = False, **query: str) -> list[Json]:
        rows: list[Json] = []
        async for page in self._transport.pages(path, patient=patient, **query):
            rows += parse.rows(page[key] if key else page)
        return rows

    async def _list_if_allowed(self, path: str, key: str | None = None, **query: str) -> list[Json]:
        try:
            return await self._list(path, key, patient=False, **query)
        except GitHubError as error:
            if error.cause == "refused" and error.status in _ABSENT_OR_FORBIDDEN:
                return []
            raise


def _path(item: Item, collection: str) -> str:
    return f"/repos/{item.repo}/{collection}/{item.number}"
