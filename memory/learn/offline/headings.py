"""The headings that the rules know, and the marks that make a heading of any other words."""

import re
from dataclasses import dataclass
from typing import Literal, cast

from memory.domain.dates.english import WEEKDAY
from memory.domain.words import pattern

Section = Literal["yesterday", "done_today", "today", "blockers"]

COLON = re.compile(r"[:：](?=[\s\0가-힣]|I\b|$)|(?<=[^\W\d])[\]】](?!\()")
BULLET = re.compile(r"[ \t]*(?:[•◦▪·]|(?:[-*–]|\d\d?[.)])(?=\s))")
EMOJI = re.compile(r"(?<![A-Za-z\d]):[a-z\d_+-]+:|:[a-z_]+:")
_DID = r" ?(?:완료)?한 ?(?:일|것|거)"
_NAMES = {
    "yesterday": r"(?:what (?:i did|did (?:i|you) do) |done )?yesterday|(?:last|previous) working day"
    rf"|(?:어제|전일)(?:{_DID}| ?업무)?",
    "done_today": rf"(?:what i did|done) today|(?:오늘|금일){_DID}",
    "today": r"(?:(?:my )?plans? for |what will (?:i|you) do )?today(?:(?:'s)? plans?)?"
    r"|(?:오늘|금일)의?(?: ?(?:할 ?(?:일|것|거)|계획|업무|예정))?",
    "blockers": r"(?:any )?blockers?|블로커",
}
_DAY = (
    rf"(?:(?:{WEEKDAY}|mon|wed|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+(?= \d)|(?<=\d )[a-z]{{3}})\b"
    r"|\d++(?:st|nd|rd|th)?|[월화수목금토일](?:요일)?)"
)
_DATE = rf"{_DAY}(?:[ ,./(-]{{0,2}}{_DAY}){{0,5}}\){{0,2}}"
_HEADING = pattern(
    rf"(?<![^\W_])(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _NAMES.items())})[*_]{{0,2}}"
    rf"(?:(?:,? | ?\(| [-–] ){_DATE})?[ \t*_?\1☀-➿🌀-🫿\ufe0f]*+"
    r"(?:(?:[:：]|[\]】>]:?)[*_]{0,2}|(?P<dash>[-–—→]+>?(?=\s)|[-=]>)|(?P<alone>(?=\n|$)))"
)
_DECORATION = r"(?:[^\w\n\0]|_)*"
_OPENS_A_LINE = pattern(rf"{_DECORATION}(?:{_DATE}{_DECORATION})?")
_SEPARATED = re.compile(rf"(?:[.!?,;:] |\s[-–—/·•→]\s|\||[\[【\1☀-➿🌀-🫿]){_DECORATION}$")
_REACH = 80  # characters of decoration


@dataclass(frozen=True)
class Heading:
    section: Section
    words: str
    start: int
    end: int
    bullet: str


def bullet_of(line: str) -> str:
    """The mark that a line starts with, and its indent. All numbers are one mark."""
    found = BULLET.match(line)
    return re.sub(r"\d+", "1", found[0]) if found else ""


def _same_case(heading: Heading, words: str) -> bool:
    return heading.words[0].islower() == words[0].islower()


def find_headings(text: str) -> list[Heading]:
    """A stand-up's headings, each at the start of a line or after the section before it."""
    text = EMOJI.sub(lambda emoji: "\1" * len(emoji[0]), text)
    found: list[Heading] = []
    dashes = 0
    for match in _HEADING.finditer(text):
        section = cast(Section, next(name for name in _NAMES if match[name]))
        before = text[max(match.start() - _REACH, 0) : match.start()].rpartition("\n")[2]
        if _OPENS_A_LINE.fullmatch(before):
            start, bullet = match.start() - len(before), bullet_of(before)
        elif match["alone"] is not None:
            continue
        elif separator := _SEPARATED.search(before):
            start, bullet = match.start() - len(separator[0]), ""
        # With no separator, only its case sets it off, and "Left From Yesterday:" would be one too.
        elif found and section in ("today", "blockers") and not match["dash"] and _same_case(found[-1], match[0]):
            start, bullet = match.start(), ""
        else:
            continue
        found.append(Heading(section, match[section], max(start, found[-1].end if found else 0), match.end(), bullet))
        dashes += bool(match["dash"])
    return [] if len(found) == dashes == 1 else found  # "Today - what a day"
