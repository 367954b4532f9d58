"""The questions that Daybook asks GitHub, and its writes."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from integrations.github import parse
from integrations.github.calls import ABSENT_OR_FORBIDDEN, path_of
from integrations.github.errors import checked
from integrations.github.graph.calls import GraphCalls
from integrations.github.history import history
from integrations.github.parse import Json
from integrations.github.permissions import PermissionCalls
from integrations.github.pulls import PullCalls
from integrations.github.values import Account, Change, Item, Repository


class GitHub(PullCalls, GraphCalls, PermissionCalls):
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
    async def repositories(self, owners: Collection[str]) -> list[Repository]:
        """All that the token has been given, and the public ones of these owners."""
        rows = [] if self._is_app else await self._list_if_allowed("/user/repos")
        rows = rows or await self._list_if_allowed("/installation/repositories", "repositories")
        for owner in sorted(owners):
            rows += await self._list_if_allowed(f"/users/{owner}/repos")
        return list({found.id: found for found in map(parse.repository, rows)}.values())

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
        """Raises if the token may not ask."""

        def granted(raw: Json) -> bool:
            # The login may have passed to someone else since it was linked.
            return raw["permission"] in ("read", "write", "admin") and parse.author(raw).id == account.id

        path = f"/repos/{repo}/collaborators/{account.login}/permission"
        return bool(await self._find(path, granted))

    @checked
    async def readable(self, account: Account, repositories: Sequence[Repository]) -> dict[str, bool]:
        """By name, in one query for each hundred. Those for which GitHub would not say are left out."""
        if (current := await self.account_by_id(account.id)) is None:  # a login can be renamed, and then reused
            return {repository.name: False for repository in repositories}
        names = {repository.node: repository.name for repository in repositories}
        return {
            names[node]: await self.can_read(names[node], current) if answer is None else answer
            for node, answer in (await self.collaborates(current, list(names))).items()
        }

    @checked
    async def requested_teams(self, item: Item) -> list[str]:
        """Each as `organisation/slug`."""
        slugs = await self._find(
            f"{path_of(item, 'pulls')}/requested_reviewers",
            lambda raw: [parse.string(team["slug"]) for team in raw["teams"]],
            absent=ABSENT_OR_FORBIDDEN,
        )
        return [f"{item.repo.partition('/')[0]}/{slug}" for slug in slugs or ()]

    @checked
    async def members(self, team: str) -> frozenset[int]:
        """With those of its child teams. Nobody, if the token may not see them."""
        rows = await self._list_if_allowed("/orgs/{}/teams/{}/members".format(*team.split("/")))
        return frozenset(parse.account(raw).id for raw in rows)

    @checked
    async def search(self, words: str, within: str, *, pulls: bool) -> tuple[list[Item], bool]:
        """The best hundred matches in one owner or repository, and whether GitHub searched to the end.

        The words are never read as qualifiers.
        """
        phrases = " ".join(f'"{word}"' for word in words.replace('"', " ").replace("\\", " ").split())
        query = f"{phrases} {'is:pull-request' if pulls else 'is:issue'} {'repo' if '/' in within else 'user'}:{within}"
        page = (await self._transport.get("/search/issues", q=query, per_page=100)).json()
        return list(map(parse.item, parse.rows(page["items"]))), not page["incomplete_results"]

    @checked
    async def item(self, repo: str, number: int, *, patient: bool = False) -> Item | None:
        return await self._find(f"/repos/{repo}/issues/{number}", parse.item, patient=patient)

    @checked
    async def changes(self, item: Item, *, events: bool = True, reviews: bool = True) -> list[Change]:
        """The item's history, oldest first. Its events and its reviews each take a call."""
        return history(
            item,
            await self._list(f"{path_of(item, 'issues')}/events") if events else [],
            await self._list(f"{path_of(item, 'pulls')}/reviews") if reviews and item.is_pr else [],
        )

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
