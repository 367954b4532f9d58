"""Copies of repositories, one private file for each commit, capped in size and removed in time."""

import asyncio
import os
import sqlite3
import time
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO
from weakref import WeakValueDictionary

from cachetools import TTLCache
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from integrations.github.archive import Copy, TooLargeError, unpack
from integrations.github.errors import GitHubError
from memory.ports import Clock

KEPT = timedelta(days=1)
DOWNLOAD_SECONDS = 120
DOWNLOADS_AT_ONCE = 2
ABANDONED_SECONDS = 3600
MEGABYTE = 1024 * 1024


class Copies:
    """The key is only in memory, so each process has its own copies. They may share the folder, and its room."""

    def __init__(self, folder: Path, clock: Clock, *, each_mb: int, total_mb: int, plain_http: bool = False) -> None:
        self._folder, self._clock = folder, clock
        self._cipher, self._owner = AESGCM(AESGCM.generate_key(256)), uuid.uuid4()
        self.allowed = each_mb > 0
        """Whether a review may read beyond its diff at all."""
        self._each, self._total = min(each_mb, total_mb) * MEGABYTE, total_mb * MEGABYTE
        self._schemes = ("https://", "http://") if plain_http else ("https://",)
        self._turns: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()
        self._downloads = asyncio.Semaphore(DOWNLOADS_AT_ONCE)
        # Or each new commit would be downloaded up to the cap.
        self._too_large: TTLCache[str, bool] = TTLCache(1000, KEPT.total_seconds(), lambda: clock().timestamp())

    async def open(self, repo: str, commit: str, link: Callable[[], Awaitable[str]]) -> Copy:
        """Raises TooLargeError past the cap, GitHubError, or the disk's own error. The caller closes it."""
        file = self._folder / f"{sha256(f'{self._owner} {repo} {commit}'.encode()).hexdigest()}.db"
        async with self._turns.setdefault(file, asyncio.Lock()):
            with suppress(OSError, sqlite3.Error):  # it is absent, or damaged
                return await asyncio.to_thread(self._use, file)
            if not self._each or repo in self._too_large:
                raise TooLargeError
            self._folder.mkdir(mode=0o700, exist_ok=True)
            async with self._downloads:
                try:
                    with TemporaryFile(dir=self._folder) as tarball:
                        await self._download(await link(), tarball)
                        return await asyncio.to_thread(self._keep, tarball, file)
                except TooLargeError:
                    self._too_large[repo] = True
                    raise

    def prune(self, keeping: Path | None = None) -> None:
        """Removes what has not been used for a day, and then the least recently used until the rest fits."""
        found = []
        for file in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                found.append((file, file.stat()))
        room, oldest = self._total if self.allowed else 0, (self._clock() - KEPT).timestamp()
        for file, status in sorted(found, key=lambda pair: (pair[0] == keeping, pair[1].st_mtime), reverse=True):
            if file.suffix == ".partial":
                stale = time.time() - status.st_mtime > ABANDONED_SECONDS
            else:
                room -= status.st_size
                stale = room < 0 or status.st_mtime < oldest
            if stale:
                file.unlink(missing_ok=True)

    def _use(self, file: Path) -> Copy:
        now = self._clock().timestamp()
        os.utime(file, (now, now))
        return Copy(file, self._cipher)

    def _keep(self, tarball: IO[bytes], file: Path) -> Copy:
        tarball.seek(0)
        with NamedTemporaryFile(dir=self._folder, suffix=".partial", delete_on_close=False) as partial:
            unpack(tarball, Path(partial.name), self._each, self._cipher)
            Path(partial.name).replace(file)
        copy = self._use(file)
        self.prune(keeping=file)
        return copy

    async def _download(self, url: str, tarball: IO[bytes]) -> None:
        """The link is on another host and carries its own permission, so no token goes with it."""
        import aiohttp  # slow to import, and only a review needs it

        if not url.startswith(self._schemes):
            raise GitHubError("down", "the tarball's link is not secure")
        timeout = aiohttp.ClientTimeout(DOWNLOAD_SECONDS)
        try:
            async with (
                aiohttp.ClientSession(trust_env=True, timeout=timeout, auto_decompress=False) as http,
                http.get(url, allow_redirects=False, headers={"Accept-Encoding": "identity"}) as response,
            ):
                if response.status != 200:
                    raise GitHubError("down", f"HTTP {response.status} for a tarball")
                async for chunk in response.content.iter_any():
                    if tarball.tell() + len(chunk) > self._each:
                        raise TooLargeError
                    tarball.write(chunk)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise GitHubError("down", type(error).__name__) from None  # the original quotes the link
