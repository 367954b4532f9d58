"""The routes that the client uses."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Literal

from aiohttp import web
from aiohttp.web import Request, Response, json_response

from bot.sandbox.github import payloads
from bot.sandbox.github.graph.endpoint import answer
from bot.sandbox.github.records import Item, Json, Repository, User
from bot.sandbox.github.search import search
from bot.sandbox.github.world import World

TOKEN_OWNER = "daybook-bot"
COST = "X-Sandbox-Cost"
_SEARCH_CAP = 1000


def refusal(status: int, message: str) -> Response:
    return json_response({"message": message, "status": str(status)}, status=status)


class Routes(World):
    def __init__(self, clock: Callable[[], datetime]) -> None:
        super().__init__(clock)
        self.search_lag = timedelta()
        self.search_times_out = False
        self.token_kind: Literal["classic", "fine_grained"] = "classic"
        self._owner = self.user(TOKEN_OWNER)

    def routes(self) -> list[web.RouteDef]:
        repo = "/repos/{owner}/{name}"
        issue, pull = repo + r"/issues/{number:\d+}", repo + r"/{pulls:pulls}/{number:\d+}"
        return [
            web.post("/graphql", self._query),
            web.get("/user", self._get_owner),
            web.get("/user/orgs", self._list_organisations),
            web.get("/user/repos", self._list_own_repositories),
            web.get("/installation/repositories", self._list_installed),
            web.get(r"/user/{id:\d+}", self._get_user_by_id),
            web.get("/users/{login}", self._get_user),
            web.get("/users/{login}/repos", self._list_public_repositories),
            web.get("/orgs/{org}/teams", self._list_teams),
            web.get("/orgs/{org}/teams/{slug}/members", self._list_members),
            web.get("/search/issues", self._search),
            web.get(repo, self._get_repository),
            web.get(repo + "/collaborators/{login}/permission", self._get_permission),
            web.get(repo + "/issues", self._list_issues),
            web.post(repo + "/issues", self._post_issue),
            web.post(issue + "/comments", self._post_comment),
            web.get(issue, self._get_issue),
            web.get(issue + "/events", self._list_events),
            web.get(issue + "/comments", self._list_comments),
            web.get(pull + "/comments", self._list_comments),
            web.get(pull + "/reviews", self._list_reviews),
            web.get(pull + "/requested_reviewers", self._list_requested),
        ]

    async def _query(self, request: Request) -> Response:
        asked = await request.json()
        body, cost = answer(self, asked["query"], asked.get("variables") or {})
        return json_response(body, headers={COST: str(cost)})

    async def _get_owner(self, request: Request) -> Response:
        scopes = {"X-OAuth-Scopes": "repo"} if self.token_kind == "classic" else {}
        return json_response(vars(self._owner), headers=scopes)

    async def _list_organisations(self, request: Request) -> Response:
        owners = {row["owner"]["login"]: row["owner"] for row in self._own_repositories()}
        return paged(request, list(owners.values()) if self.token_kind == "classic" else [])

    async def _list_own_repositories(self, request: Request) -> Response:
        if request.query.get("affiliation") == "organization_member":
            return paged(request, self._own_repositories())
        own = {repo.id for repo in self.own_repositories()}
        return paged(
            request,
            [
                self._listed(repo)
                for name, repo in self.repositories.items()
                if repo.id in own or repo.visibility != "public" or name.startswith(f"{TOKEN_OWNER}/")
            ],
        )

    async def _list_public_repositories(self, request: Request) -> Response:
        owner = request.match_info["login"].lower()
        theirs = [repo for name, repo in self.repositories.items() if name.startswith(f"{owner}/")]
        found(theirs or self.users.get(owner))
        return paged(request, [self._listed(repo) for repo in theirs if repo.visibility == "public"])

    async def _list_teams(self, request: Request) -> Response:
        teams = (name.split("/") for name in self.teams)
        return paged(request, [{"slug": slug} for org, slug in teams if org == request.match_info["org"]])

    async def _list_members(self, request: Request) -> Response:
        logins = found(self.teams.get("{org}/{slug}".format_map(request.match_info)))
        return paged(request, [vars(self.user(login)) for login in logins])

    async def _list_requested(self, request: Request) -> Response:
        asked = self._item(request).reviewers
        teams = [{"id": one.id, "slug": one.login.partition("/")[2]} for one in asked if "/" in one.login]
        return json_response({"users": [vars(one) for one in asked if "/" not in one.login], "teams": teams})

    async def _list_installed(self, request: Request) -> Response:
        """An app is installed in one account: here, the first organisation."""
        rows = self._own_repositories()
        rows = [row for row in rows if row["owner"] == rows[0]["owner"]]
        return paged(request, rows, "repositories", total_count=len(rows))

    async def _get_user(self, request: Request) -> Response:
        return self._profile(self.users.get(request.match_info["login"].lower()))

    async def _get_user_by_id(self, request: Request) -> Response:
        return self._profile({user.id: user for user in self.users.values()}.get(int(request.match_info["id"])))

    async def _search(self, request: Request) -> Response:
        try:
            items = search(self, request.query.get("q", ""), self.now() - self.search_lag)
        except ValueError as error:
            return refusal(422, str(error))
        items.sort(key=lambda item: item.updated_at, reverse=True)
        rows = [payloads.issue(item, str(request.url.origin())) for item in items[:_SEARCH_CAP]]
        return paged(request, rows, "items", total_count=len(items), incomplete_results=self.search_times_out)

    async def _get_repository(self, request: Request) -> Response:
        return json_response(payloads.repository(self._repository(request)))

    async def _get_permission(self, request: Request) -> Response:
        user = found(self.users.get(request.match_info["login"].lower()))
        permission = "read" if self._repository(request).readable_by(user) else "none"
        return json_response({"permission": permission, "user": vars(user)})

    async def _get_issue(self, request: Request) -> Response:
        return json_response(payloads.issue(self._item(request), str(request.url.origin())))

    async def _list_issues(self, request: Request) -> Response:
        since = datetime.fromisoformat(request.query.get("since", "1970-01-01T00:00:00Z"))
        items = self._repository(request).items
        return paged(request, [payloads.issue(i, str(request.url.origin())) for i in items if i.updated_at >= since])

    async def _post_issue(self, request: Request) -> Response:
        repo, issue = self._repository(request), await request.json()
        if not issue.get("title"):
            return refusal(422, "Validation Failed")
        number = max(repo.versions, default=0) + 1
        self.put(repo.name, number, type="issue", author=TOKEN_OWNER, **issue)
        return json_response(payloads.issue(repo.versions[number][-1], str(request.url.origin())), status=201)

    async def _post_comment(self, request: Request) -> Response:
        item = self._item(request)
        self.put(item.repo, item.number, comment={"by": TOKEN_OWNER, **await request.json()})
        return json_response(payloads.comment(item, self._item(request).comments[-1]), status=201)

    async def _list_events(self, request: Request) -> Response:
        return paged(request, [payloads.event(entry) for entry in self._item(request).events])

    async def _list_comments(self, request: Request) -> Response:
        item, on_lines = self._item(request), "pulls" in request.match_info
        entries = [entry for entry in item.comments if ("path" in entry.fields) == on_lines]
        return paged(request, [payloads.comment(item, entry) for entry in entries])

    async def _list_reviews(self, request: Request) -> Response:
        item = self._item(request)
        return paged(request, [payloads.review(item, entry) for entry in item.reviews])

    def _profile(self, user: User | None) -> Response:
        user = found(user)
        return json_response(vars(user) | {"bio": self.bios.get(user.login.lower())})

    def _own_repositories(self) -> list[Json]:
        return list(map(self._listed, self.own_repositories()))

    def _listed(self, repo: Repository) -> Json:
        permissions = {"pull": True, "push": "collaborators" not in self.refused}
        return payloads.repository(repo) | {"owner": self.owner(repo.name), "permissions": permissions}

    def _repository(self, request: Request) -> Repository:
        name = "{owner}/{name}".format_map(request.match_info)
        repository = found(self.find(name))
        if repository.name.lower() != name.lower():
            raise _moved(request, request.path.replace(name, repository.name, 1))
        return repository

    def _item(self, request: Request) -> Item:
        repository, number = self._repository(request), int(request.match_info["number"])
        if isinstance(moved := self.node(self.transferred.get((repository.id, number), "")), Item):
            raise _moved(request, f"/repos/{moved.repo}/issues/{moved.number}")
        item = found(repository.versions.get(number))[-1]
        return found(item if item.is_pr or "pulls" not in request.match_info else None)


def _moved(request: Request, path: str) -> web.HTTPMovedPermanently:
    return web.HTTPMovedPermanently(request.url.with_path(path).with_query(request.query))


def found[T](value: T | None) -> T:
    if value is None:
        raise web.HTTPNotFound
    return value


def paged(request: Request, rows: list[Json], key: str | None = None, **envelope: object) -> Response:
    size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
    shown = rows[(page - 1) * size : page * size]
    response = json_response({**envelope, key: shown} if key else shown)
    if page * size < len(rows):
        links = {"next": page + 1, "last": -(-len(rows) // size)}
        response.headers["Link"] = ", ".join(
            f'<{request.url.update_query(page=number)}>; rel="{rel}"' for rel, number in links.items()
        )
    return response
