"""The questions that Daybook asks GitHub, and its writes."""

from collections.abc import Sequence
from datetime import UTC, datetime

from integrations.github import parse
from integrations.github.calls import ABSENT_OR_FORBIDDEN, path_of
from integrations.github.errors import GitHubError, checked
from integrations.github.history import history
from integrations.github.parse import Json
from integrations.github.pulls import PullCalls
from integrations.github.values import Account, Change, Item, Repository

_SEARCH_CAP = 1000


class GitHub(PullCalls):
    """Every failure is a GitHubError, never an empty result. A `patient` call waits out a short limit."""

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
        return bool(await self._find(path, granted, absent=ABSENT_OR_FORBIDDEN))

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
        events = await self._list(f"{path_of(item, 'issues')}/events", patient=patient)
        reviews = await self._list(f"{path_of(item, 'pulls')}/reviews", patient=patient) if item.is_pr else []
        return history(item, events, reviews)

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
        path = f"{path_of(item, 'issues')}/comments"
        earlier = [raw for raw in await self._list(path) if marker in (raw["body"] or "")]
        raw = earlier[0] if earlier else (await self._transport.post(path, {"body": f"{body}\n\n{marker}"})).json()
        return parse.string(raw["html_url"])
