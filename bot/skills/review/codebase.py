"""The repository at a pull request's head, as one review reads it: from a copy, or else file by file."""

import asyncio
import re
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Container, Iterable, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from functools import partial
from posixpath import commonprefix, splitext

import structlog

from bot.skills.review.diff import is_generated
from bot.skills.review.masking import Source
from integrations.github import GitHub, GitHubError, Pull
from integrations.github.archive import FILE_BYTES, Copy, TooLargeError, is_inside
from integrations.github.copies import Copies
from memory.domain.findings import Reach
from memory.domain.words import MASK

MOST_FETCHES = 200
SEARCHED_FILES = 30
"""By one search, when there is no copy."""
HITS_A_FILE = 6
SEARCH_SECONDS = 10

log = structlog.get_logger()


@dataclass(frozen=True)
class Search:
    words: str
    is_name: bool = False
    """A whole word, in its own letter case."""
    under: str = ""
    most: int = 40
    known: Container[tuple[str, int]] = ()
    """The lines to pass over."""


@dataclass
class Found:
    hits: dict[str, tuple[Source, list[int]]] = field(default_factory=dict)
    more: bool = False
    limited: bool = False
    """Only some of the files were searched."""


class Codebase:
    def __init__(self, github: GitHub, pull: Pull, changed: Sequence[str], reach: Reach, copy: Copy | None) -> None:
        self._github, self._repo, self._commit, self._copy = github, pull.item.repo, pull.head_sha, copy
        self._changed, self._suffixes = changed, {splitext(path)[1] for path in changed}
        self._fetches: dict[str, asyncio.Task[str | None]] = {}
        self._sources: dict[str, Source] = {}
        self._tree: tuple[list[str], bool] | None = None
        self.reach = reach
        self.failed: set[str] = set()
        """The files that may exist, and could not be fetched."""
        self.refused = False
        self._large = copy.large if copy else frozenset()
        self.unsearched: set[str] = set()
        """The files that a search passed over for their size."""

    async def source(self, path: str) -> Source | None:
        """None if it is absent, binary or too large."""
        if path not in self._sources and is_inside(path):
            # A tarball leaves out what is marked `export-ignore`.
            copy = self._copy if self._copy and path in self._copy.paths else None
            text = await (asyncio.to_thread(copy.text, path) if copy else self._fetched(path))
            if text is not None:
                self._sources.setdefault(path, Source(path, text))
        return self._sources.get(path)

    async def paths(self, under: str) -> tuple[list[str], bool]:
        """With whether those are all."""
        if self._tree is None and self._copy:
            self._tree = sorted(self._copy.paths), True
        elif self._tree is None:
            try:
                sizes, whole = await self._github.tree(self._repo, self._commit)
                self._tree = list(sizes), whole
                self._large = frozenset(path for path, size in sizes.items() if size > FILE_BYTES)
            except GitHubError as error:
                self.refused |= error.status == 403 and error.cause == "refused"
                self._tree = [], False
        return [path for path in self._tree[0] if _is_under(path, under)], self._tree[1]

    async def find(self, search: Search) -> Found:
        if copy := self._copy:
            paths = await asyncio.to_thread(copy.containing, search.words, any_case=not search.is_name)
            return await asyncio.to_thread(self._scan, search, paths, copy.text)
        every, whole = await self.paths(search.under)
        paths = (await asyncio.to_thread(sorted, every, key=self._relevance))[:SEARCHED_FILES]
        texts = dict(zip(paths, await asyncio.gather(*map(self._fetched, paths)), strict=True))
        found = await asyncio.to_thread(self._scan, search, paths, texts.get)
        found.limited = not whole or len(paths) < len(every) or not self.failed.isdisjoint(paths)
        return found

    def _scan(self, search: Search, paths: Iterable[str], text_of: Callable[[str], str | None]) -> Found:
        """Only a match in the masked line counts for anything, so no guess at a secret can be confirmed."""
        words, found, count = re.escape(search.words), Found(), 0
        # With the words first, `re` skips ahead to them. NUL stands for a mask.
        name = rf"{words}(?<![\w\0]{words})(?![\w\0])"
        pattern = re.compile(name) if search.is_name else re.compile(words, re.IGNORECASE | re.ASCII)
        self.unsearched.update([path for path in self._large if _is_under(path, search.under)])
        deadline = time.monotonic() + SEARCH_SECONDS
        for path in sorted((path for path in paths if _is_under(path, search.under)), key=self._relevance):
            if time.monotonic() > deadline:
                found.limited = True
                break
            if not pattern.search(text := text_of(path) or ""):
                continue
            source, numbers = self._sources.get(path) or Source(path, text), list[int]()
            for number, raw in enumerate(source.raw, 1):
                fresh = pattern.search(raw) and (path, number) not in search.known
                if fresh and pattern.search(source.line(number).replace(MASK, "\0")):
                    if count == search.most or len(numbers) == HITS_A_FILE:
                        found.more = True
                        break
                    numbers.append(number)
                    count += 1
            if numbers:
                found.hits[path] = self._sources.setdefault(path, source), numbers
            if count == search.most and found.more:
                break
        return found

    def _relevance(self, path: str) -> tuple[bool, bool, int, str]:
        """Code of the changed files' kind comes first, and of that the nearest."""
        shared = max((commonprefix([path, other]).count("/") for other in self._changed[:5]), default=0)
        return is_generated(path), splitext(path)[1] not in self._suffixes, -shared, path

    async def _fetched(self, path: str) -> str | None:
        if path not in self._fetches:
            if len(self._fetches) >= MOST_FETCHES:
                self.failed.add(path)
                return None
            self._fetches[path] = asyncio.create_task(self._fetch(path))
        return await self._fetches[path]

    async def _fetch(self, path: str) -> str | None:
        try:
            return await self._github.content(self._repo, path, self._commit)
        except GitHubError as error:
            self.failed.add(path)
            self.refused |= error.status == 403 and error.cause == "refused"
            return None


@asynccontextmanager
async def open_codebase(copies: Copies, github: GitHub, pull: Pull, changed: Sequence[str]) -> AsyncIterator[Codebase]:
    repo, commit, copy = pull.item.repo, pull.head_sha, None
    try:
        copy = await copies.open(repo, commit, partial(github.tarball_link, repo, commit)) if copies.allowed else None
    except (TooLargeError, GitHubError, OSError, sqlite3.Error) as error:
        log.info("a review has no copy of its repository", cause=getattr(error, "cause", type(error).__name__))
    if copy is None:
        yield Codebase(github, pull, changed, "files" if copies.allowed else "diff", None)
        return
    with closing(copy):
        yield Codebase(github, pull, changed, "repository", copy)


def _is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")
