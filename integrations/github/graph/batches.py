"""Asks about many things in few queries, and tells apart what is absent from what could not be read."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from itertools import batched

from integrations.github.errors import GitHubError
from integrations.github.graph import queries
from integrations.github.parse import Json
from integrations.github.transport import Transport

type Answers[K] = dict[K, Json | None]
"""None for what is absent. What could not be read has no key."""

MOST = 100
_TIMED_OUT = (502, 504)
_PARTS = 5


async def by_ids(transport: Transport, ids: Sequence[str], fields: str) -> Answers[str]:
    return await _ask(
        transport, ids, MOST, lambda some: (queries.by_ids(fields), {"ids": some}), lambda index: ["nodes", index]
    )


async def by_alias[K: Hashable](
    transport: Transport, keys: Sequence[K], field: Callable[[K], str], size: int = MOST, fragments: str = ""
) -> Answers[K]:
    return await _ask(
        transport, keys, size, lambda some: (queries.aliased(map(field, some), fragments), {}), lambda n: [f"a{n}"]
    )


async def _ask[K: Hashable](
    transport: Transport,
    keys: Sequence[K],
    size: int,
    write: Callable[[Sequence[K]], tuple[str, Json]],
    path: Callable[[int], list[str | int]],
    *,
    split: bool = True,
) -> Answers[K]:
    async def one(some: Sequence[K]) -> Answers[K]:
        try:
            body = await transport.query(*write(some))
        except GitHubError as error:  # GitHub gives a query ten seconds
            if split and error.status in _TIMED_OUT and len(some) > 1:
                return await _ask(transport, some, -(-len(some) // _PARTS), write, path, split=False)
            raise
        return {key: found[0] for index, key in enumerate(some) if (found := _at(body, path(index)))}

    results = await asyncio.gather(*map(one, batched(keys, size)), return_exceptions=True)
    failures = [result for result in results if isinstance(result, BaseException)]
    for error in failures:
        if len(failures) == len(results) or not (isinstance(error, GitHubError) and error.cause == "down"):
            raise error
    return {key: raw for result in results if isinstance(result, dict) for key, raw in result.items()}


def _at(body: Json, path: list[str | int]) -> tuple[Json | None] | None:
    """A field that the token is refused is null, and named under `refused`. Any other error spoils the whole object."""
    raw = body["data"]
    for step in path:
        raw = raw[step]
    errors = [error for error in body.get("errors") or () if (error.get("path") or path)[: len(path)] == path]
    kinds = {error.get("type") for error in errors}
    if raw is None or raw == {"item": None}:
        return (None,) if kinds == {"NOT_FOUND"} else None
    refused = [step for error in errors for step in error.get("path") or ()]
    return (raw.get("item", raw) | {"refused": refused},) if kinds <= {"FORBIDDEN", "NOT_FOUND"} else None
