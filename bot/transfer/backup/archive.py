"""A backup file: a zip with a manifest and the journal as a SQLite file, whichever database it came from.

So an old backup is opened by the same migrations as an old data folder.
"""

import shutil
import zlib
from datetime import datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from pydantic import BaseModel

from bot.core.errors import BadInputError, ExpectedError
from bot.transfer.outfile import whole_file
from memory.journal.migrating import NewerFormatError

FORMAT = 1
MANIFEST, JOURNAL = "daybook.json", "journal.db"
MANIFEST_BYTES = 65_536


class Manifest(BaseModel):
    format: int
    made_at: datetime | None = None


def pack(folder: Path, file: Path, now: datetime) -> None:
    with whole_file(file) as raw, ZipFile(raw, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, Manifest(format=FORMAT, made_at=now).model_dump_json())
        archive.write(folder / JOURNAL, JOURNAL)


def unpack(file: Path, folder: Path) -> Manifest:
    """The zip's checksums are verified on the way."""
    try:
        with ZipFile(file) as archive:
            with archive.open(MANIFEST) as entry:
                manifest = Manifest.model_validate_json(entry.read(MANIFEST_BYTES))
            if manifest.format > FORMAT:
                raise NewerFormatError
            if archive.getinfo(JOURNAL).file_size > shutil.disk_usage(folder).free:
                raise ExpectedError(f"{folder.parent} has no room to unpack {file}. Nothing was changed.")
            archive.extract(JOURNAL, folder)
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError):
        raise damaged(file) from None
    return manifest


def is_backup(file: Path) -> bool:
    if not is_zipfile(file):
        return False
    with ZipFile(file) as archive:
        return MANIFEST in archive.namelist()


def damaged(file: Path) -> BadInputError:
    return BadInputError(f"{file} is damaged, or is not a Daybook backup. Nothing was changed.")
