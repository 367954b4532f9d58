"""A note on disk: its words, its own date, and the parts of it that have not been read."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.core.errors import BadInputError
from bot.core.textfile import read_text
from bot.transfer.notes.dates import own_dates
from memory.domain.episodes import digest
from memory.redact import redact

MOST_BYTES = 5_000_000
PART_CHARACTERS = 4000
SUFFIXES = (".md", ".markdown", ".txt")


def squeeze(text: str) -> str:
    """An excerpt is verbatim whatever the wrapping, the line ends or the way its Hangul is composed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


@dataclass(frozen=True)
class Note:
    path: Path
    text: str
    day: date
    dated: bool
    """False if the day is only when the file was last saved, or the likelier of two."""
    other_day: date | None = None

    @cached_property
    def flat(self) -> str:
        return squeeze(self.text)

    @cached_property
    def lines(self) -> dict[str, str]:
        """Each line by its hash. The hashes are all that is kept of what was not accepted."""
        return {digest(line): line for line in map(squeeze, self.text.splitlines()) if line}

    def unread_paragraphs(self, read: Collection[str]) -> Iterator[str]:
        """Those that have a new line, each under its heading, and cut where it is too long for a prompt."""
        heading = ""
        for paragraph in re.split(r"\n\s*\n", self.text):
            if any(digest(line) not in read for line in map(squeeze, paragraph.splitlines()) if line):
                for part in re.findall(rf"(?s).{{1,{PART_CHARACTERS}}}(?:\n|\Z)|.{{{PART_CHARACTERS}}}", paragraph):
                    yield f"{'' if part.startswith('#') else heading[:200]}\n{part}".strip()
            heading = next(reversed(re.findall(r"^#+ .*", paragraph, re.MULTILINE)), heading)


def find_notes(paths: Sequence[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise BadInputError(f"{path}: no such file or folder")
        inside = (
            p for p in sorted(path.rglob("*")) if not any(part.startswith(".") for part in p.relative_to(path).parts)
        )
        found += [p for p in inside if p.suffix.lower() in SUFFIXES and p.is_file()] if path.is_dir() else [path]
    if not found:
        raise BadInputError(f"{paths[0]}: no notes ({', '.join(SUFFIXES)}) in it")
    return list({path.resolve(): path for path in found}.values())


def read_note(path: Path, zone: str, day: date | None) -> Note:
    text = redact(unicodedata.normalize("NFC", read_text(path, MOST_BYTES)))
    if "\0" in text:
        raise BadInputError(f"{path}: not UTF-8 text; save it as UTF-8")
    saved = datetime.fromtimestamp(path.stat().st_mtime, ZoneInfo(zone))
    days = [day] if day else own_dates(path, text, saved)
    return Note(path, text, days[0] if days else saved.date(), len(days) == 1, *days[1:])
