"""Which day a note is from, and which of its dates hold when that is not known."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from enum import IntEnum
from itertools import pairwise
from pathlib import Path

from bot.core.errors import BadInputError
from memory.domain.claims import Reading
from memory.domain.dates import When, find_dates

TOP_LINES = 40
WRITE_UP_DAYS = 7
TEMPLATE_DAYS = 180
"""A date this long before another is taken for a template's."""
_MEETING = (
    r"(?:\b(?:meeting|minutes|notes?|sync|stand-?up|call|session|planning|retro|weekly|daily|1:1)\b"
    r"|회의록?|미팅|스크럼|스탠드업|일지|노트|메모)"
)
# Labels are compared without their spaces and marks.
_OWN = re.compile(
    r"(?:meeting|note|session|call|event)?(?:date|day)(?:(?:and)?time|of(?:the)?meeting|held)?|dated|when|held(?:on)?"
    r"|time(?:and)?date|(?:회의|미팅|개최|진행)(?:일|일정)|(?:회의|미팅|개최|진행)?(?:일시|일자|날짜)(?:및?(?:장소|시간))?"
)
_CREATED = re.compile(
    r"(?:date)?(?:created|creation|written|published?|pub)(?:at|on|date|time)?|(?:작성|생성|등록)(?:일[시자]?|날짜)"
)
_LATER_SECTION = re.compile(r"next|upcoming|action|follow|schedule|timeline|다음|차기|향후|일정|액션|할 ?일", re.I)
_PREPOSITION = re.compile(r"\b(?:(by|until|till|due|before|after|since|to|deadline)|for|of|on|from):?(?: the)?$", re.I)
_SEPARATORS = tuple(",:-–—|/·()[]")
_TICKET = re.compile(
    r"(?:(?<![A-Za-z])(?=[A-Z]{2,10}-\d{8}|[A-Za-z-]+\d{6}(?!\d))(?P<name>(?i:stand-)?[A-Za-z]+)-?|(?<=\s)#)\d{6,8}(?!\d)"
)
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*$", re.S | re.M)


class Rank(IntEnum):
    """Where a date stands, the surest first."""

    LABEL = 0
    BARE_LABEL = 1
    """At the top of the text, but it does not say whose date it is."""
    NAME = 2
    """In the file's name, or set apart in the title."""
    LATER_LABEL = 3
    TOPIC = 4
    """Beside a topic, in a meeting's title or further down: the day of the meeting, or of what it is about."""
    TITLE_EDGE = 5
    CREATED = 6


@dataclass(frozen=True, order=True)
class _Found:
    rank: Rank
    yearless: bool
    day: date


def own_dates(path: Path, text: str, saved: datetime) -> list[date]:
    """None, one, or two if it could be from either, the likelier first.

    Where its title and its name disagree, the earlier day: the other is a plan's, or that of a download.
    """
    name = _without_tickets(path.stem)
    name = re.sub(r"(?<!\d)(\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)(?![-_.]\d)", lambda m: _short(m, saved), name)
    name = re.sub(r"_|(?<!\d)-|-(?!\d)", " ", _tidy(name))
    found = [_found(Rank.NAME, when) for when in _dates(re.sub(r"(?<=\d)[A-Z]\d+", "", name), saved)[:1]]
    korean = bool(re.search("[가-힣]", text[:2000]))
    labelled = set[Rank]()
    for rank, words in _places(text):
        words = _without_tickets(words) if rank is None else words
        if korean:  # the year comes first
            words = re.sub(r"(?<![\d./-])(\d\d)[./-] ?(\d\d?)[./-] ?(\d\d?)(?!\d)", lambda m: _short(m, saved), words)
        words = _tidy(re.sub(r"(?<!\d)(\d\d)(\d\d)(\d\d)(?!\d)", lambda m: _short(m, saved), words))
        dates = _dates(words, saved)
        if rank is None:
            found += [_found(place, when) for when in dates if (place := _in_title(words, when))]
        elif dates and rank not in labelled:
            labelled.add(rank)
            found.append(_found(rank, dates[0]))
        elif rank < Rank.NAME and re.search(r"\d+[-./]\d+[-./]\d", words) and not dates:
            raise BadInputError(f"{path}: cannot tell which day {words!r} is; write it as YYYY-MM-DD, or give --date")
    if not found:
        return []
    best = min(found)
    same = [other for other in found if (other.day.month, other.day.day) == (best.day.month, best.day.day)]
    day = min(same, key=lambda other: (other.yearless, other.rank)).day
    rivals = (other for other in found if len(same) == 1 and _disputes(other, best))
    if not (rival := min(rivals, default=None)):
        return [day]
    return [rival.day, day] if rival.rank is Rank.CREATED or rival.day < day else [day, rival.day]


def _disputes(other: _Found, best: _Found) -> bool:
    """Whether a date that stands in a less sure place is still as likely."""
    earlier = (best.day - other.day).days
    if other.rank is Rank.CREATED and best.rank in (Rank.TOPIC, Rank.TITLE_EDGE):
        return earlier < -WRITE_UP_DAYS or 0 < earlier < TEMPLATE_DAYS
    close = (best.rank, other.rank) in ((Rank.BARE_LABEL, Rank.NAME), (Rank.NAME, Rank.TOPIC))
    return close and 0 < earlier < TEMPLATE_DAYS


def without_guessed_dates[T: Reading](reading: T) -> T:
    """For a note with no date: only a day that is written in full holds. Of any other, the words stay."""
    when = reading.when
    words = f"{reading.excerpt}\n{when.words if when else ''}"
    early, late = (
        {day for one in find_dates(words, datetime(year, 6, 15, tzinfo=UTC)) for day in (one.first, one.due, one.last)}
        for year in (1980, 2180)
    )
    if when and when.day not in early & late:
        when = replace(when, day=None, at=None, earliest=None)
    return replace(reading, when=when, starts=reading.starts if reading.starts in early & late else None)


def _places(text: str) -> Iterator[tuple[Rank | None, str]]:
    """The words that may hold its date. A title has no rank yet."""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        for label, value in re.findall(r"^([^:=\n]+)[:=](?:[ \t]*\n[ \t]+-)?(.*)", front[2], re.M):
            if (label := _bare(label)) in ("title", "제목"):
                yield None, value[:200]
            elif (rank := _rank(label, Rank.LABEL)) is not None:
                yield rank, value[:200]
    lines = [line.strip()[:400] for line in text.splitlines() if line.strip()][:TOP_LINES]
    later, under_topic, begun, wanted = False, False, False, True
    for number, line in enumerate(lines):
        heading = line.startswith("#")
        if heading and number:
            later, wanted = begun, not _LATER_SECTION.search(line)
        begun |= not heading and number > 0
        pairs = list(_labelled(line, lines[number + 1 : number + 4])) if wanted else []
        for label, value, own_line in pairs:
            if re.search(_MEETING, label, re.I):
                own = Rank.LATER_LABEL if later else Rank.LABEL
            else:
                own = Rank.TOPIC if later or under_topic else Rank.BARE_LABEL
            if (found := _rank(_bare(label), own if own_line else max(own, Rank.LATER_LABEL))) is not None:
                yield found, value
        if heading or not re.search(r"[:：|]|^\W*$", line):
            under_topic = number > 0 and not heading and not re.search(_MEETING, line, re.I)
        if number < 3 and wanted and (heading or _is_plain_title(line, first=number == 0)):
            yield None, line


def _is_plain_title(line: str, *, first: bool) -> bool:
    """Not an item, a sentence or a field. Under the first line, only a date on a line of its own."""
    if re.match(r"[-*+] |\||.*(?:[a-z가-힣]|[-/]\d+)[.!?]$", line):
        return False
    if re.match(r"\D+[:：]", line):
        return first and bool(re.match(rf"\D*{_MEETING}\W*[:：]", line, re.I))
    return first or bool(re.match(r"\W*(?:[A-Z]\w+(?:day,)? (?:[A-Z]\w+ (?=\d\d?\b))?(?!\d{4}))?\d", line))


def _labelled(line: str, following: list[str]) -> Iterator[tuple[str, str, bool]]:
    """Each label with its value, and whether it is more than a column's name."""
    cells = line.strip("|").split("|")
    for cell in cells:
        for label, value in re.findall(r"(?:^|[,;·/] )([^:：,;]+)[:：](?=(.*))", cell):
            yield label, value, True
    yield from ((label, value, True) for label, value in pairwise(cells))
    if len(cells) == 1 and following:
        yield line, following[0], True
    rows = [row.strip("|").split("|") for row in following[1:] if "|" in row]
    if len(rows) == 1 and re.fullmatch(r"[-|: ]+", following[0]):
        yield from ((label, value, False) for label, value in zip(cells, rows[0], strict=False))


def _bare(label: str) -> str:
    return re.sub(r"^\W*[가나다라]\.|\(.*?\)|<[^>]*>|[\W\d_]", "", label).casefold()


def _rank(label: str, own: Rank) -> Rank | None:
    return own if _OWN.fullmatch(label) else Rank.CREATED if _CREATED.fullmatch(label) else None


def _in_title(title: str, when: When) -> Rank | None:
    """None for a date that the title only mentions."""
    before, after = title[: when.start].strip(), title[when.end :].strip(" .")
    if _LATER_SECTION.match(before) or re.match("까지|부터|마감", after):
        return None
    opens, closes = not before or before.endswith(_SEPARATORS), not after or after.startswith(_SEPARATORS)
    # Planning is for some day, so it counts as a topic.
    topics = len(re.findall(r"[^\W\d]{2,}", re.sub(rf"(?i)(?!planning){_MEETING}", "", f"{before} {after}")))
    if re.match(_MEETING, after, re.I) and (opens or not _is_deadline(before)):
        if topics < 2 or re.search(rf"(?i){_MEETING} (?:of|from|on)(?: the)?$", before):
            return Rank.NAME
        return Rank.TOPIC if opens or not after.lower().startswith("planning") else None
    if preposition := _PREPOSITION.search(before):
        of_meeting = re.search(rf"{_MEETING}(?: held)? $", before[: preposition.start()], re.I)
        return Rank.NAME if closes and of_meeting and not preposition[1] else None
    if closes and (opens or re.search(rf"{_MEETING}$", before, re.I)):
        return Rank.NAME
    if (not before or closes) and re.search(_MEETING, title, re.I):
        return Rank.NAME if topics < 2 else Rank.TOPIC
    return Rank.TITLE_EDGE if (not before or closes) and re.search(r"\d{4}", when.words) else None


def _is_deadline(before: str) -> bool:
    return bool((found := _PREPOSITION.search(before)) and found[1])


def _without_tickets(words: str) -> str:
    """PROJ-250114 is a ticket's key, though its number could be a date. sync-250114 is none."""
    return _TICKET.sub(lambda key: key[0] if re.fullmatch(_MEETING, key["name"] or "", re.I) else "ticket", words)


def _short(match: re.Match[str], saved: datetime) -> str:
    """260302 as a date. Most six digits are none, so it has to be a recent one."""
    with suppress(ValueError):
        day = date(2000 + int(match[1]), int(match[2]), int(match[3]))
        if -10 <= day.year - saved.year <= 1 and not re.search(r"\d[-_.]?$", match.string[: match.start()]):
            return f" {day} "
    return match[0]


def _tidy(words: str) -> str:
    """Without marks or the time of day, whose zone must not move the day as it is written."""
    words = re.sub(r"(?<=\d)T\d\d:?\d\d\S*|\d\d?:\d\d\S*(?: ?[ap]m\b)?|\d\d? ?[ap]m\b", " ", words, flags=re.I)
    words = re.sub(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)", r" \1-\3-\4 ", words)
    return " ".join(
        re.sub(r"""[*_`"#@]|\[\[|\]\]|(?<!\w)'|'(?!\w)""", " ", unicodedata.normalize("NFKC", words)).split()
    )


def _dates(words: str, saved: datetime) -> list[When]:
    """Single days that are named by their number."""
    found = find_dates(words, saved, "past")
    return [when for when in found if re.search(r"\d", when.words) and (when.last - when.first).days < 7]


def _found(rank: Rank, when: When) -> _Found:
    return _Found(rank, not re.search(r"\d{4}", when.words), when.first)
