"""The first pass's tools on the repository, and the record of what they showed."""

import asyncio
from collections.abc import Awaitable, Callable, Container
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bot.skills.review.codebase import Codebase, Search
from memory.ports import Tool
from memory.redact import redact
from prompts import as_json, tokens
from prompts import review as prompt

MOST_CALLS, TOTAL_TOKENS = 40, 50_000
RESULT_TOKENS = 6000
READ_LINES, LISTED = 250, 200
LINE_CHARACTERS = 300
AROUND_A_USE = 2

type Result = dict[str, object]


@dataclass
class Looked:
    """Over all parts of one review."""

    files: set[str] = field(default_factory=set)
    unfinished: set[str] = field(default_factory=set)
    """The names and words that occur in more places than were shown."""
    ran_out: bool = False


class Lookups:
    """For one part of the diff, with a budget of its own, so that its prompts do not depend on the other parts'."""

    def __init__(self, codebase: Codebase, looked: Looked) -> None:
        self._codebase, self._looked = codebase, looked
        self._calls = self._spent = 0

    @property
    def tools(self) -> list[Tool]:
        offered = (
            ("read_file", prompt.ReadFile, self._read),
            ("search", prompt.SearchText, self._search),
            ("find_uses", prompt.FindUses, self._find_uses),
            ("list_files", prompt.ListFiles, self._list),
        )
        return [Tool(name, takes.__doc__ or "", takes, partial(self._use, run)) for name, takes, run in offered]

    async def uses(self, name: str, most: int, budget: int, known: Container[tuple[str, int]]) -> Result:
        return await self._found(Search(name, is_name=True, most=most, known=known), AROUND_A_USE, budget)

    async def _use(self, run: Callable[[Any], Awaitable[Result]], asked: object) -> str:
        self._calls += 1
        if self._calls > MOST_CALLS or self._spent > TOTAL_TOKENS:
            self._looked.ran_out = True
            return as_json({"error": "That is all that one review may read. Answer with what you have."})
        result = as_json(await run(asked))
        self._spent += tokens(result)
        return result

    async def _read(self, asked: prompt.ReadFile) -> Result:
        path = _tidy(asked.path)
        if (source := await self._codebase.source(path)) is None:
            failed = path in self._codebase.failed
            return {"error": "It could not be fetched." if failed else "No text file of at most 1 MB has that path."}
        first = max(asked.first, 1)
        last = min(asked.last or source.length, first + READ_LINES - 1)
        lines = await asyncio.to_thread(source.lines, first, last, LINE_CHARACTERS)
        self._looked.files.add(path)
        return {"length": source.length, "lines": _within(lines, RESULT_TOKENS)}

    async def _search(self, asked: prompt.SearchText) -> Result:
        return await self._found(Search(asked.text, under=_tidy(asked.under)), 0, RESULT_TOKENS)

    async def _find_uses(self, asked: prompt.FindUses) -> Result:
        search = Search(asked.name, is_name=True, under=_tidy(asked.under))
        return await self._found(search, AROUND_A_USE, RESULT_TOKENS)

    async def _list(self, asked: prompt.ListFiles) -> Result:
        folder = _tidy(asked.under)
        paths, whole = await self._codebase.paths(folder)
        if len(paths) > LISTED:
            depth = folder.count("/") + 1 + bool(folder)
            paths = sorted({"/".join(p.split("/")[:depth]) + "/" * (p.count("/") >= depth) for p in paths})
        listed = _within(dict(enumerate(map(redact, paths[:LISTED]))), RESULT_TOKENS)
        return {"paths": list(listed.values())} | ({} if whole and len(listed) == len(paths) else {"more": True})

    async def _found(self, search: Search, around: int, budget: int) -> Result:
        found, files = await self._codebase.find(search), []
        for path, (source, numbers) in found.hits.items():
            lines: dict[int, str] = {}
            for number in numbers:
                lines |= await asyncio.to_thread(source.lines, number - around, number + around, LINE_CHARACTERS)
            if shown := _within(lines, budget - tokens(path)):
                files.append({"path": redact(path), "lines": shown})
                budget -= tokens(as_json(files[-1]))
                self._looked.files.add(path)
            if len(shown) < len(lines):
                found.more = True
                break
        if found.more or found.limited:
            self._looked.unfinished.add(search.words)
        elif not search.under:
            self._looked.unfinished.discard(search.words)
        result: Result = {"found": files}
        if found.more:
            result["more"] = True
        if found.limited:
            result["limited"] = "Only some files were searched, those nearest the change. Name others with `under`."
        return result


def _tidy(path: str) -> str:
    return "" if path == "." else path.removeprefix("./").strip("/")


def _within(lines: dict[int, str], budget: int) -> dict[int, str]:
    kept = {}
    for number, line in lines.items():
        if (budget := budget - tokens(as_json(line)) - 2) < 0:
            break
        kept[number] = line
    return kept
