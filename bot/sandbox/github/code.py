"""The routes that a review uses: code, checks, and posting."""

from collections.abc import Callable
from datetime import datetime

from aiohttp import web
from aiohttp.web import Request, Response, json_response

from bot.sandbox.github import payloads
from bot.sandbox.github.records import BASE_BRANCH, Json
from bot.sandbox.github.routes import TOKEN_OWNER, Routes, found, paged, refusal

_FILE_CAP = 3000
_WHOLE_DIFF_FILES = 300
_WHOLE_DIFF_LINES = 20_000
_STATUS_STATES = ("pending", "error")  # only a commit status can be in these; other checks are runs


class CodeRoutes(Routes):
    def __init__(self, clock: Callable[[], datetime]) -> None:
        super().__init__(clock)
        self.reviews: list[Json] = []

    def routes(self) -> list[web.RouteDef]:
        repo = "/repos/{owner}/{name}"
        pull = repo + r"/{pulls:pulls}/{number:\d+}"
        return [
            *super().routes(),
            web.get(repo + "/contents/{path:.+}", self._get_content),
            web.get(repo + "/commits/{sha}/check-runs", self._list_check_runs),
            web.get(repo + "/commits/{sha}/status", self._list_statuses),
            web.get(pull, self._get_pull),
            web.get(pull + "/files", self._list_files),
            web.post(pull + "/reviews", self._post_review),
        ]

    async def _get_content(self, request: Request) -> Response:
        ref, path = request.query.get("ref", BASE_BRANCH), request.match_info["path"]
        return json_response(payloads.content(found(self._repository(request).text_at(ref, path))))

    async def _list_check_runs(self, request: Request) -> Response:
        runs = [payloads.check_run(*check) for check in self._checks(request, statuses=False)]
        return paged(request, runs, "check_runs", total_count=len(runs))

    async def _list_statuses(self, request: Request) -> Response:
        rows = [{"context": name, "state": state} for name, state in self._checks(request, statuses=True)]
        return paged(request, rows, "statuses", total_count=len(rows))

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
        return paged(request, [payloads.file(file) for file in files[:_FILE_CAP]])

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
        by = {"by": TOKEN_OWNER}
        self.put(item.repo, item.number, review=by | {"state": "commented", "body": review["body"]})
        for comment in comments:
            self.put(item.repo, item.number, comment=by | comment)
        return json_response(payloads.review(item, self._item(request).reviews[-1]))

    def _checks(self, request: Request, *, statuses: bool) -> list[tuple[str, str]]:
        histories = self._repository(request).versions.values()
        by_head = {item.head_sha: item.checks for versions in histories for item in versions}
        checks = found(by_head.get(request.match_info["sha"]))
        return [(name, state) for name, state in checks.items() if (state in _STATUS_STATES) == statuses]
