"""What all calls to GitHub share: the connection, an absent thing, and a list in pages."""

import asyncio
from collections.abc import Callable, Sequence

from integrations.github import parse
from integrations.github.errors import GitHubError
from integrations.github.parse import Json
from integrations.github.transport import Sleep, Transport
from integrations.github.values import Installation, Item

ABSENT = (404, 410)  # 410 is a deleted issue
ABSENT_OR_FORBIDDEN = (403, *ABSENT)


class Calls:
    def __init__(self, token: str | Installation, base_url: str, *, sleep: Sleep = asyncio.sleep) -> None:
        self._transport = Transport(token, base_url, sleep)
        self.limits = self._transport.limits
        self._is_app = isinstance(token, Installation)

    def close(self) -> None:
        self._transport.close()

    async def _find[T](
        self, path: str, read: Callable[[Json], T], *, absent: Sequence[int] = ABSENT, patient: bool = False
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
            if error.cause == "refused" and error.status in ABSENT_OR_FORBIDDEN:
                return []
            raise


def path_of(item: Item, collection: str) -> str:
    return f"/repos/{item.repo}/{collection}/{item.number}"
