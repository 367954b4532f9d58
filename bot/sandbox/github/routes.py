"""The REST routes that the client uses."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Literal

from aiohttp import web
from aiohttp.web import Request, Response, json_response

from bot.sandbox.github import payloads
from bot.sandbox.github.records import BASE_BRANCH, Item, Json, Repository, User
from bot.sandbox.github.search import search
from bot.sandbox.github.world import World

_TOKEN_OWNER = "daybook-bot"
_SEARCH_CAP = 1000
_FILE_CAP = 3000
_WHOLE_DIFF_FILES = 300
_WHOLE_DIFF_LINES = 20_000
_STATUS_STATES = ("pending", "error")  # only a commit status can be in these; other checks are runs


def refusal(status: int, message: str) -> Response:
    return json_response({"message": message, "status": str(status)}, status=status)


class Routes(World):
    def __init__(self, clock: Callable[[], datetime]) -> None:
        super().__init__(clock)
        self.reviews: list[Json] = []
        self.search_lag = timedelta()
        self.search_times_out = False
        self.token_kind: Literal["classic", "fine_grained"] = "classic"
        self._owner = self.user(_TOKEN_OWNER)

    def routes(self) -> list[web.RouteDef]:
        repo = "/repos/{owner}/{name}"
        issue, pull = repo + r"/issues/{number:\d+}", repo + r"/{pulls:pulls}/{number:\d+}"
        return [
            web.get("/user", self._get_owner),
            web.get("/user/orgs", self._list_organisations),
            web.get("/user/repos", self._list_own_repositories),
            web.get("/installation/repositories", self._list_installed),
            web.get(r"/user/{id:\d+}", self._get_user_by_id),
            web.get("/users/{login}", self._get_user),
            web.get("/search/issues", self._search),
            web.get(repo, self._get_repository),
            web.get(repo + "/collaborators/{login}/permission", self._get_permission),
            web.get(repo + "/contents/{path:.+}", self._get_content),
            web.get(repo + "/commits/{sha}/check-runs", self._list_check_runs),
            web.get(repo + "/commits/{sha}/status", self._list_statuses),
            web.get(repo + "/issues", self._list_issues),
            web.post(repo + "/issues", self._post_issue),
            web.post(issue + "/comments", self._post_comment),
            web.get(issue, self._get_issue),
            web.get(issue + "/events", self._list_events),
            web.get(issue + "/comments", self._list_comments),
            web.get(pull, self._get_pull),
            web.get(pull + "/files", self._list_files),
            web.get(pull + "/comments", self._list_comments),
            web.get(pull + "/reviews", self._list_reviews),
            web.post(pull + "/reviews", self._post_review),
        ]

    async def _get_owner(self, request: Request) -> Response:
        scopes = {"X-OAuth-Scopes": "repo"} if self.token_kind == "classic" else {}
        return json_response(vars(self._owner), headers=scopes)

    async def _list_organisations(self, request: Request) -> Response:
        owners = {row["owner"]["login"]: row["owner"] for row in self._own_repositories()}
        return _page(request, list(owners.values()) if self.token_kind == "classic" else [])

    async def _list_own_repositories(self, request: Request) -> Response:
        if request.query.get("affiliation") != "organization_member":
            return refusal(422, "The sandbox lists only the repositories of the token's organisations")
        return _page(request, self._own_repositories())

    async def _list_installed(self, request: Request) -> Response:
        """An app is installed in one account: here, the first organisation."""
        rows = self._own_repositories()
        rows = [row for row in rows if row["owner"] == rows[0]["owner"]]
        return _page(request, rows, "repositories", total_count=len(rows))

    async def _get_user(self, request: Request) -> Response:
        return self._profile(self.users.get(request.match_info["login"].lower()))

    async def _get_user_by_id(self, request: Request) -> Response:
        return self._profile({user.id: user for user in self.users.values()}.get(int(request.match_info["id"])))

    async def _search(self, request: Request) -> Response:
        try:
            items = search(self, request.query.get("q", ""), self.now() - self.search_lag)
        except ValueError as error:
            return refusal(422, str(error))
        items.sort(key=lambda item: item.created_at, reverse=request.query.get("order") != "asc")
        rows = [payloads.issue(item, str(request.url.origin())) for item in items[:_SEARCH_CAP]]
        return _page(request, rows, "items", total_count=len(items), incomplete_results=self.search_times_out)

    async def _get_repository(self, request: Request) -> Response:
        return json_response(payloads.repository(self._repository(request)))

    async def _get_permission(self, request: Request) -> Response:
        user = _found(self.users.get(request.match_info["login"].lower()))
        permission = "read" if self._repository(request).readable_by(user) else "none"
        return json_response({"permission": permission, "user": vars(user)})

    async def _get_content(self, request: Request) -> Response:
        ref, path = request.query.get("ref", BASE_BRANCH), request.match_info["path"]
        return json_response(payloads.content(_found(self._repository(request).text_at(ref, path))))

    async def _list_check_runs(self, request: Request) -> Response:
        runs = [payloads.check_run(*check) for check in self._checks(request, statuses=False)]
        return _page(request, runs, "check_runs", total_count=len(runs))

    async def _list_statuses(self, request: Request) -> Response:
        rows = [{"context": name, "state": state} for name, state in self._checks(request, statuses=True)]
        return _page(request, rows, "statuses", total_count=len(rows))

    async def _get_issue(self, request: Request) -> Response:
        return json_response(payloads.issue(self._item(request), str(request.url.origin())))

    async def _list_issues(self, request: Request) -> Response:
        since = datetime.fromisoformat(request.query["since"])
        items = (versions[-1] for versions in self._repository(request).versions.values())
        return _page(request, [payloads.issue(i, str(request.url.origin())) for i in items if i.updated_at >= since])

    async def _post_issue(self, request: Request) -> Response:
        repo, issue = self._repository(request), await request.json()
        if not issue.get("title"):
            return refusal(422, "Validation Failed")
        number = max(repo.versions, default=0) + 1
        self.put(repo.name, number, type="issue", author=_TOKEN_OWNER, **issue)
        return json_response(payloads.issue(repo.versions[number][-1], str(request.url.origin())), status=201)

    async def _post_comment(self, request: Request) -> Response:
        item = self._item(request)
        self.put(item.repo, item.number, comment={"by": _TOKEN_OWNER, **await request.json()})
        return json_response(payloads.comment(item, self._item(request).comments[-1]), status=201)

    async def _list_events(self, request: Request) -> Response:
        return _page(request, [payloads.event(entry) for entry in self._item(request).events])

    async def _list_comments(self, request: Request) -> Response:
        item, on_lines = self._item(request), "pulls" in request.match_info
        entries = [entry for entry in item.comments if ("path" in entry.fields) == on_lines]
        return _page(request, [payloads.comment(item, entry) for entry in entries])

    async def _get_pull(self, request: Request) -> Response:
        repo, item = self._repository(request), self._item(request)
        if "diff" not in request.headers.get("Accept", ""):
            return json_response(payloads.pull(item, repo))
        diff, files = repo.diff_at(item.head_sha)
        if len(files) > _WHOLE_DIFF_FILES or diff.count("\n") > _WHOLE_DIFF_LINES:
            return refusal(406, "Sorry, the diff exceeded the maximum size")
        return Response(text=diff)

    async def _list_files(self, request: Request) -> Response:
        _, files = self._repository(request).diff_at(self._item(request).head_sha)
        return _page(request, [payloads.file(file) for file in files[:_FILE_CAP]])

    async def _list_reviews(self, request: Request) -> Response:
        item = self._item(request)
        return _page(request, [payloads.review(item, entry) for entry in item.reviews])

    async def _post_review(self, request: Request) -> Response:
        item, review = self._item(request), await request.json()
        comments = review.get("comments", [])
        _, files = self._repository(request).diff_at(review.get("commit_id", item.head_sha))
        lines = {file.path: file.lines for file in files}
        if review.get("event") != "COMMENT" or not review.get("body"):
            return refusal(422, "The sandbox takes only a COMMENT review, which needs a body")
        if any(comment.get("line") not in lines.get(comment["path"], ()) for comment in comments):
            return refusal(422, "Line could not be resolved")
        self.reviews.append({"repo": item.repo.lower(), "number": item.number, **review})
        by = {"by": _TOKEN_OWNER}
        self.put(item.repo, item.number, review=by | {"state": "commented", "body": review["body"]})
        for comment in comments:
            self.put(item.repo, item.number, comment=by | comment)
        return json_response(payloads.review(item, self._item(request).reviews[-1]))

    def _profile(self, user: User | None) -> Response:
        user = _found(user)
        return json_response(vars(user) | {"bio": self.bios.get(user.login.lower())})

    def _own_repositories(self) -> list[Json]:
        return [payloads.repository(repo) | {"owner": self.owner(repo.name)} for repo in self.own_repositories()]

    def _repository(self, request: Request) -> Repository:
        return _found(self.repositories.get("{owner}/{name}".format_map(request.match_info).lower()))

    def _item(self, request: Request) -> Item:
        item = _found(self._repository(request).versions.get(int(request.match_info["number"])))[-1]
        return _found(item if item.is_pr or "pulls" not in request.match_info else None)

    def _checks(self, request: Request, *, statuses: bool) -> list[tuple[str, str]]:
        histories = self._repository(request).versions.values()
        by_head = {item.head_sha: item.checks for versions in histories for item in versions}
        checks = _found(by_head.get(request.match_info["sha"]))
        return [(name, state) for name, state in checks.items() if (state in _STATUS_STATES) == statuses]


def _found[T](value: T | None) -> T:
    if value is None:
        raise web.HTTPNotFound
    return value


def _page(request: Request, rows: list[Json], key: str | None = None, **envelope: object) -> Response:
    size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
    shown = rows[(page - 1) * size : page * size]
    response = json_response({**envelope, key: shown} if key else shown)
    if page * size < len(rows):
        links = {"next": page + 1, "last": -(-len(rows) // size)}
        response.headers["Link"] = ", ".join(
            f'<{request.url.update_query(page=number)}>; rel="{rel}"' for rel, number in links.items()
        )
    return response
