"""A note on disk: its words, its own date, and the parts of it that have not been read."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.errors import BadInputError
from bot.textfile import read_text
from memory.domain.dates import find_dates
from memory.domain.episodes import digest
from memory.learn.redact import redact

MOST_BYTES = 5_000_000
PART_CHARACTERS = 4000
SUFFIXES = (".md", ".markdown", ".txt")
_DATE_LABEL = re.compile(r"[-*#> ]*(?:date|created|날짜|일시|일자|작성일)[* ]*[:：]", re.IGNORECASE)
_FIELD = re.compile(r"\s*[-*] |\D+[:：]")


def squeeze(text: str) -> str:
    """An excerpt is verbatim whatever the wrapping, the line ends or the way its Hangul is composed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


@dataclass(frozen=True)
class Note:
    path: Path
    text: str
    day: date
    dated: bool
    """False if the day is only when the file was last saved."""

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
    """Its date is the one given, else a labelled one near its top, else one in its title or name; a year wins."""
    text = redact(unicodedata.normalize("NFC", read_text(path, MOST_BYTES)))
    if "\0" in text:
        raise BadInputError(f"{path}: not UTF-8 text; save it as UTF-8")
    saved = datetime.fromtimestamp(path.stat().st_mtime, ZoneInfo(zone))
    top = [line[:200] for line in text.splitlines() if line.strip()][:15]
    labelled = [line[found.end() :] for line in top if (found := _DATE_LABEL.match(line))]
    titles = [line for line in top[:3] if line.startswith("#") or (len(line) < 30 and not _FIELD.match(line))]
    name = re.sub(r"(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)", r" \1-\2-\3 ", path.stem)
    for words in () if day else (*labelled, *sorted((*titles, name), key=lambda s: not re.search(r"\d{4}", s))):
        words = re.sub(r"(?<=\d)T(?=\d\d:).*", "", words)
        for when in find_dates(words, saved, "past"):
            deadline = re.search(r"\b(?:by|until|due) $", words[: when.start], re.I) or words[when.end :].startswith(
                "까지"
            )
            if re.search(r"\d", when.words) and not deadline:
                return Note(path, text, when.first, True)
        if words in labelled and re.search(r"\d", words):
            raise BadInputError(
                f"{path}: cannot tell which day {words.strip()!r} is; write it as YYYY-MM-DD, or give --date"
            )
    return Note(path, text, day or saved.date(), day is not None)
