"""The calls of a snapshot and of an access check. What could not be read is left out of the answer."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from integrations.github import parse
from integrations.github.calls import Calls
from integrations.github.errors import checked
from integrations.github.graph import details, queries
from integrations.github.graph.batches import MOST, by_alias, by_ids
from integrations.github.values import Account, Details, Listed, Repository, Status

DETAILS_AT_ONCE = 25
_GLANCE, _FULL_PAGES_AT_ONCE = 5, 25


class _Page(NamedTuple):
    repository: str
    kind: str
    open_only: bool
    after: str = ""


class GraphCalls(Calls):
    @checked
    async def repositories_named(self, names: Sequence[str]) -> dict[str, Repository | None]:
        """An old name leads to its repository, until another takes it."""
        found = await by_alias(self._transport, names, queries.repository)
        return {name: details.repository(raw) if raw else None for name, raw in found.items()}

    @checked
    async def repositories_by_node(self, nodes: Sequence[str]) -> dict[str, Repository | None]:
        found = await by_ids(self._transport, nodes, f"... on Repository {{ {queries.REPOSITORY} }}")
        return {node: details.repository(raw) if raw else None for node, raw in found.items()}

    @checked
    async def collaborates(self, account: Account, nodes: Sequence[str]) -> dict[str, bool | None]:
        """By repository. None where this does not settle it: all of an enterprise can read an internal one."""
        answers: dict[str, bool | None] = {}
        for node, raw in (await by_ids(self._transport, nodes, queries.collaborator(account.login))).items():
            if raw is None:
                answers[node] = False
            elif raw["collaborators"] is not None:
                listed = any(user["databaseId"] == account.id for user in details.nodes(raw, "collaborators"))
                answers[node] = listed or (None if raw["visibility"] == "INTERNAL" else False)
        return answers

    @checked
    async def updated(self, since: Mapping[str, datetime], with_open: Collection[str]) -> tuple[list[Listed], set[str]]:
        """The items of each repository that were updated since its time, and the repositories not read to the end.

        For those in `with_open`, every open item too. Unlike a search, these lists do not lag.
        """
        found: list[Listed] = []
        unread: set[str] = set()
        pages = [
            _Page(node, kind, open_only)
            for node in since
            for kind in ("issues", "pullRequests")
            for open_only in ((False, True) if node in with_open else (False,))
        ]
        size, at_once = _GLANCE, MOST
        while pages:

            def field(page: _Page, size: int = size) -> str:
                return queries.listing(page.repository, page.kind, size, page.after, open_only=page.open_only)

            answers, asked, pages = await by_alias(self._transport, pages, field, at_once), pages, []
            for page in asked:
                if (raw := answers.get(page)) is None or None in raw["page"]["nodes"]:
                    unread.add(page.repository)
                    continue
                rows = [
                    Listed(page.repository, row["id"], row["number"], parse.time(row["updatedAt"]))
                    for row in raw["page"]["nodes"]
                ]
                found += (wanted := [row for row in rows if page.open_only or row.updated_at >= since[row.repository]])
                if raw["page"]["pageInfo"]["hasNextPage"] and len(wanted) == len(rows):
                    pages.append(page._replace(after=raw["page"]["pageInfo"]["endCursor"]))
            size, at_once = MOST, _FULL_PAGES_AT_ONCE
        return found, unread

    @checked
    async def statuses(self, nodes: Sequence[str]) -> dict[str, Status | None]:
        found = await by_ids(self._transport, nodes, queries.STATUS)
        return {node: details.status(raw) if raw else None for node, raw in found.items()}

    @checked
    async def details(self, keys: Sequence[str]) -> dict[str, Details | None]:
        """Each key is a node id, or `owner/name#42`."""
        found = await by_alias(self._transport, keys, queries.item, DETAILS_AT_ONCE, queries.DETAILS)
        return {key: details.details(raw) if raw else None for key, raw in found.items()}
