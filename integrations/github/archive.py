"""A repository's tarball as one SQLite file. No name in the archive is ever used as a path on disk.

Each text is encrypted, since it may hold a secret and masking a whole repository would take minutes.
"""

import gzip
import io
import os
import sqlite3
import tarfile
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from integrations.github.errors import GitHubError

FILE_BYTES = 1024 * 1024  # as for a file that is fetched by itself
MOST_MEMBERS = 200_000
PAGE_BYTES = 4096
NONCE_BYTES = 12


class TooLargeError(Exception):
    pass


class Copy:
    """It stays readable after its file is removed, so expiry never cuts a review short."""

    def __init__(self, file: Path, cipher: AESGCM) -> None:
        self._cipher = cipher
        self._turn = threading.Lock()  # the parts of a review read it from several threads
        self._db = sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False)
        try:
            self.paths = frozenset[str](path for (path,) in self._db.execute("SELECT path FROM files"))
            self.large = frozenset[str](path for (path,) in self._db.execute("SELECT path FROM files WHERE large"))
            """The text files that were too large to keep."""
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._db.interrupt()
        with self._turn:
            self._db.close()

    def text(self, path: str) -> str | None:
        """None if it is absent, binary, too large or damaged."""
        with self._turn:
            found = self._db.execute("SELECT text FROM files WHERE path = ?", (path,)).fetchone()
        data = self._decrypted(*found) if found else None
        return None if data is None else data.decode()

    def containing(self, words: str, *, any_case: bool = True) -> list[str]:
        """The files with these words. Only ASCII letters have another case."""
        fold: Callable[[bytes], bytes] = bytes.lower if any_case else bytes
        sought = fold(words.encode())
        with self._turn:
            rows = self._db.execute("SELECT path, text FROM files")
            return [path for path, stored in rows if sought in fold(self._decrypted(stored) or b"")]

    def _decrypted(self, stored: bytes | None) -> bytes | None:
        try:
            return stored and self._cipher.decrypt(stored[:NONCE_BYTES], stored[NONCE_BYTES:], None)
        except InvalidTag:
            return None


def unpack(tarball: IO[bytes], file: Path, most_bytes: int, cipher: AESGCM) -> None:
    def encrypted(text: str | None) -> bytes | None:
        nonce = os.urandom(NONCE_BYTES)
        return None if text is None else nonce + cipher.encrypt(nonce, text.encode(), None)

    rows = ((path, large, encrypted(text)) for path, large, text in _files(tarball, most_bytes))
    try:
        with closing(sqlite3.connect(file)) as db:
            db.executescript(f"""
                PRAGMA page_size = {PAGE_BYTES};
                PRAGMA max_page_count = {most_bytes // PAGE_BYTES};
                PRAGMA journal_mode = OFF;
                CREATE TABLE files (path TEXT PRIMARY KEY, large INTEGER, text BLOB);
            """)
            db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", rows)
            db.commit()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
            raise TooLargeError from None
        raise
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError) as error:
        raise GitHubError("down", f"unreadable tarball ({type(error).__name__})") from None


def is_inside(path: str) -> bool:
    return "\0" not in path and not {"", ".", ".."} & set(path.split("/"))


class _Capped(gzip.GzipFile):
    """It counts headers and skipped members too, where a small archive can also hide gigabytes."""

    most_bytes = 0

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() > self.most_bytes:
            raise TooLargeError
        return super().read(size)


def _files(tarball: IO[bytes], most_bytes: int) -> Iterator[tuple[str, bool, str | None]]:
    with _Capped(fileobj=tarball, mode="rb") as stream:
        stream.most_bytes = most_bytes
        with tarfile.open(fileobj=stream, mode="r|", encoding="utf-8", errors="replace") as archive:
            for count, member in enumerate(archive):
                if count == MOST_MEMBERS:
                    raise TooLargeError
                path = member.name.partition("/")[2]  # GitHub puts everything in one folder
                if member.isfile() and not member.issparse() and is_inside(member.name) and path:
                    content = archive.extractfile(member)
                    data = content.read(FILE_BYTES) if content else b"\0"
                    binary, large = b"\0" in data, member.size > FILE_BYTES
                    yield path, large and not binary, None if binary or large else data.decode(errors="replace")
        while stream.read(io.DEFAULT_BUFFER_SIZE):  # only the checksum at the end shows that nothing is missing
            pass
