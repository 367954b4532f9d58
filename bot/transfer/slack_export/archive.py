"""The JSON files of a zip or a folder, within limits. Nothing is unpacked to disk."""

import json
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from bot.core.errors import BadInputError

MOST_BYTES = 20_000_000_000
MOST_FILE_BYTES = 200_000_000
MOST_FILES = 1_000_000


class UnreadableError(Exception):
    pass


@dataclass(frozen=True)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def rows(self) -> list[Any]:
        try:
            with self.open() as stream:
                rows = json.loads(stream.read(self.size))  # no more than was checked, whatever it really holds
        except json.JSONDecodeError as error:
            raise UnreadableError(f"not JSON at line {error.lineno} ({error.msg})") from None
        except UnicodeDecodeError:
            raise UnreadableError("not UTF-8 text; save it as UTF-8") from None
        except (OSError, EOFError, ValueError, RuntimeError, BadZipFile, zlib.error) as error:
            raise UnreadableError(f"damaged or locked ({type(error).__name__})") from None
        if not isinstance(rows, list | None):
            raise UnreadableError("not a JSON list")
        return rows or []


@contextmanager
def open_archive(path: Path) -> Iterator[dict[PurePosixPath, File]]:
    with ExitStack() as stack:
        try:
            # Slack writes names in UTF-8 without setting the zip's flag for that.
            found = (
                _in_folder(path)
                if path.is_dir()
                else _in_zip(stack.enter_context(ZipFile(path, metadata_encoding="utf-8")))
            )
            files = _within_limits(found)
        except UnreadableError as error:
            raise BadInputError(f"{path}: {error}") from None
        except UnicodeDecodeError:
            raise BadInputError(f"{path}: its file names are not UTF-8. Unzip it, and import the folder.") from None
        except (BadZipFile, NotImplementedError):
            raise BadInputError(f"{path}: neither a folder nor a complete zip") from None
        except OSError as error:
            raise BadInputError(f"{path}: {error.strerror}") from None
        yield files


def _in_zip(archive: ZipFile) -> Iterator[File]:
    for entry in archive.infolist():
        name = PureWindowsPath(entry.filename)  # it knows both kinds of separator, and drives
        if name.anchor or ".." in name.parts:
            raise UnreadableError(f"{entry.filename!r} is a path outside the archive")
        if entry.flag_bits & 1 or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            # zipfile puts no bound on how far the other methods expand.
            raise UnreadableError("encrypted, or not compressed as Slack does. Unzip it, and import the folder.")
        yield File(name.as_posix(), entry.file_size, partial(archive.open, entry))


def _in_folder(folder: Path) -> Iterator[File]:
    inside = folder.resolve()
    for path in folder.rglob("*.json"):
        name = path.relative_to(folder).as_posix()
        if not path.resolve().is_relative_to(inside):
            raise UnreadableError(f"{name!r} links to a path outside the folder")
        if path.is_file():
            yield File(name, path.stat().st_size, partial(FileIO, path))


def _within_limits(found: Iterable[File]) -> dict[PurePosixPath, File]:
    files, total = {}, 0
    for count, file in enumerate(found, 1):
        total += file.size
        if count > MOST_FILES:
            raise UnreadableError(f"holds more than the limit of {MOST_FILES:,} files")
        if total > MOST_BYTES:
            raise UnreadableError(f"expands past the limit of {MOST_BYTES // 10**9} GB")
        name = PurePosixPath(unicodedata.normalize("NFC", file.name))
        if name.suffix == ".json" and not name.name.startswith(".") and "__MACOSX" not in name.parts:
            if file.size > MOST_FILE_BYTES:
                raise UnreadableError(f"{file.name!r} is larger than the limit of {MOST_FILE_BYTES // 10**6} MB a file")
            files[name] = file
    return files
