"""What the token may do, as far as that can be learned without writing."""

from typing import Literal

from integrations.github import parse
from integrations.github.calls import Calls
from integrations.github.errors import checked

type Right = Literal["issues", "pulls", "contents", "checks", "statuses"]

_PROBES: dict[Right, str] = {
    "issues": "issues",
    "pulls": "pulls",
    "contents": "commits",
    "checks": "commits/HEAD/check-runs",
    "statuses": "commits/HEAD/status",
}


class PermissionCalls(Calls):
    @checked
    async def refused_reads(self, repo: str) -> list[Right]:
        return [right for right, path in _PROBES.items() if await self._is_refused(f"/repos/{repo}/{path}")]

    @checked
    async def hides_teams(self, owner: str) -> bool:
        return await self._is_refused(f"/orgs/{owner}/teams")

    @checked
    async def app_may_review(self) -> bool:
        return parse.string((await self._transport.app_permissions()).get("pull_requests", "")) == "write"

    async def _is_refused(self, path: str) -> bool:
        return (await self._transport.get(path, per_page=1)).status == 403
