"""A repository's tarball as one SQLite file. No name in the archive is ever used as a path on disk."""

import gzip
import io
import sqlite3
import tarfile
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO

from integrations.github.errors import GitHubError

FILE_BYTES = 1024 * 1024  # as for a file that is fetched by itself
MOST_MEMBERS = 200_000
PAGE_BYTES = 4096


class TooLargeError(Exception):
    pass


class Copy:
    """It stays readable after its file is removed, so expiry never cuts a review short."""

    def __init__(self, file: Path) -> None:
        self._turn = threading.Lock()  # the parts of a review read it from several threads
        self._db = sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False)
        try:
            self.paths = frozenset(self._column("SELECT path FROM files"))
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._db.interrupt()
        with self._turn:
            self._db.close()

    def text(self, path: str) -> str | None:
        """None if it is absent, binary or too large."""
        return next(iter(self._column("SELECT text FROM files WHERE path = ?", path)), None)

    def containing(self, words: str) -> list[str]:
        """The files with these words, in any ASCII letter case."""
        literal = words.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        return self._column("SELECT path FROM files WHERE text LIKE ? ESCAPE '!'", f"%{literal}%")

    def _column(self, query: str, *values: str) -> list[str]:
        with self._turn:
            return [value for (value,) in self._db.execute(query, values)]


def unpack(tarball: IO[bytes], file: Path, most_bytes: int) -> None:
    try:
        with closing(sqlite3.connect(file)) as db:
            db.executescript(f"""
                PRAGMA page_size = {PAGE_BYTES};
                PRAGMA max_page_count = {most_bytes // PAGE_BYTES};
                PRAGMA journal_mode = OFF;
                CREATE TABLE files (path TEXT PRIMARY KEY, text TEXT);
            """)
            db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?)", _files(tarball, most_bytes))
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


def _files(tarball: IO[bytes], most_bytes: int) -> Iterator[tuple[str, str | None]]:
    with _Capped(fileobj=tarball, mode="rb") as stream:
        stream.most_bytes = most_bytes
        with tarfile.open(fileobj=stream, mode="r|", encoding="utf-8", errors="replace") as archive:
            for count, member in enumerate(archive):
                if count == MOST_MEMBERS:
                    raise TooLargeError
                path = member.name.partition("/")[2]  # GitHub puts everything in one folder
                if member.isfile() and not member.issparse() and is_inside(member.name) and path:
                    content = archive.extractfile(member) if member.size <= FILE_BYTES else None
                    data = content.read() if content else b"\0"
                    yield path, None if b"\0" in data else data.decode(errors="replace")
        while stream.read(io.DEFAULT_BUFFER_SIZE):  # only the checksum at the end shows that nothing is missing
            pass
