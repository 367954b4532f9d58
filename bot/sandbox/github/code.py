"""The routes that a review uses: code, checks, and posting."""

import asyncio
import tarfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from pathlib import PurePosixPath

from aiohttp import web
from aiohttp.web import Request, Response, json_response

from bot.sandbox.github import payloads
from bot.sandbox.github.diffs import ChangedFile, applied, digest
from bot.sandbox.github.records import BASE_BRANCH, Json
from bot.sandbox.github.routes import TOKEN_OWNER, Routes, found, paged, refusal

_FILE_CAP = 3000
_TREE_CAP = 100_000
_LINK_SECONDS = 300
_WHOLE_DIFF_FILES = 300
_WHOLE_DIFF_LINES = 20_000
_STATUS_STATES = ("pending", "error")  # only a commit status can be in these; other checks are runs


class CodeRoutes(Routes):
    def __init__(self, clock: Callable[[], datetime]) -> None:
        super().__init__(clock)
        self.reviews: list[Json] = []
        self.downloads: list[Mapping[str, str]] = []
        """The headers of each request for a tarball's link."""
        self._hosts: set[asyncio.Task[None]] = set()

    def routes(self) -> list[web.RouteDef]:
        repo = "/repos/{owner}/{name}"
        pull = repo + r"/{pulls:pulls}/{number:\d+}"
        return [
            *super().routes(),
            web.get(repo + "/contents/{path:.*}", self._get_content),
            web.get(repo + "/git/trees/{ref}", self._get_tree),
            web.get(repo + "/tarball/{ref}", self._get_tarball),
            web.get(repo + "/commits/{sha}/check-runs", self._list_check_runs),
            web.get(repo + "/commits/{sha}/status", self._list_statuses),
            web.get(pull, self._get_pull),
            web.get(pull + "/files", self._list_files),
            web.post(pull + "/reviews", self._post_review),
        ]

    async def _get_content(self, request: Request) -> Response:
        files, path = self._files_at(request, request.query.get("ref", BASE_BRANCH)), request.match_info["path"]
        if path in files:
            return json_response(payloads.content(files[path]))
        inside = [row for row in _tree(files) if row["path"].rpartition("/")[0] == path]
        rows = [{"path": row["path"], "type": "file" if row["type"] == "blob" else "dir"} for row in inside]
        return json_response(found(rows or None))

    async def _get_tree(self, request: Request) -> Response:
        ref = request.match_info["ref"]
        rows = [r for r in _tree(self._files_at(request, ref)) if "recursive" in request.query or "/" not in r["path"]]
        return json_response({"sha": ref, "tree": rows[:_TREE_CAP], "truncated": len(rows) > _TREE_CAP})

    async def _get_tarball(self, request: Request) -> Response:
        """As on GitHub, it redirects to another server, which wants no token and serves the link for a while."""
        ref = request.match_info["ref"]
        folder = f"{self._repository(request).name.replace('/', '-')}-{ref[:7]}"
        body, served = await asyncio.to_thread(tarball, folder, self._files_at(request, ref)), asyncio.Event()

        async def download(asked: web.BaseRequest) -> Response:
            self.downloads.append(asked.headers)
            response = Response(body=body, content_type="application/x-gzip")
            with suppress(ConnectionError):
                await response.prepare(asked)
                await response.write_eof()
            served.set()
            return response

        runner = web.ServerRunner(web.Server(download, access_log=None))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self._hosts.add(host := asyncio.create_task(_serve_until(served, runner)))
        host.add_done_callback(self._hosts.discard)
        return Response(status=302, headers={"Location": f"http://127.0.0.1:{runner.addresses[0][1]}/{ref}"})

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
        if review.get("event") != "COMMENT" or not review.get("body"):
            return refusal(422, "The sandbox takes only a COMMENT review, which needs a body")
        if not all(any(_fits(comment, file) for file in files) for comment in comments):
            return refusal(422, "Line could not be resolved")
        self.reviews.append({"repo": item.repo.lower(), "number": item.number, **review})
        by = {"by": TOKEN_OWNER}
        self.put(item.repo, item.number, review=by | {"state": "commented", "body": review["body"]})
        for comment in comments:
            self.put(item.repo, item.number, comment=by | comment)
        return json_response(payloads.review(item, self._item(request).reviews[-1]))

    def _files_at(self, request: Request, ref: str) -> Mapping[str, str]:
        repo = self._repository(request)
        heads = {item.head_sha for versions in repo.versions.values() for item in versions}
        known = ref in (BASE_BRANCH, "HEAD", repo.base_sha, *heads)
        return applied(found(repo.files if known else None), repo.diff_at(ref)[1])

    def _checks(self, request: Request, *, statuses: bool) -> list[tuple[str, str]]:
        histories = self._repository(request).versions.values()
        by_head = {item.head_sha: item.checks for versions in histories for item in versions}
        checks = found(by_head.get(request.match_info["sha"]))
        return [(name, state) for name, state in checks.items() if (state in _STATUS_STATES) == statuses]


def tarball(folder: str, files: Mapping[str, str]) -> bytes:
    packed = BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        for path, text in sorted(files.items()):
            member, data = tarfile.TarInfo(f"{folder}/{path}"), text.encode()
            member.size = len(data)
            archive.addfile(member, BytesIO(data))
    return packed.getvalue()


async def _serve_until(served: asyncio.Event, runner: web.ServerRunner) -> None:
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(served.wait(), _LINK_SECONDS)
    finally:
        await runner.cleanup()


def _tree(files: Mapping[str, str]) -> list[Json]:
    folders = {str(folder) for path in files for folder in PurePosixPath(path).parents[:-1]}
    rows: list[Json] = [{"path": path, "mode": "040000", "type": "tree", "sha": digest(path)} for path in folders]
    for path, text in files.items():
        rows.append({"path": path, "mode": "100644", "type": "blob", "sha": digest(text), "size": len(text.encode())})
    return sorted(rows, key=lambda row: row["path"])


def _fits(comment: Json, file: ChangedFile) -> bool:
    last: int = comment.get("line", 0)
    first: int = comment.get("start_line", last)
    return file.path == comment["path"] and file.takes_comment(first, last) and comment.get("start_line") != last
