"""Joins neighbouring pieces: a weekday to its week, an hour to its day, a start to its end."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import pairwise

from memory.domain.dates.english import MONTH
from memory.domain.dates.when import DAY, Clock, Days, Kind, Need, Piece, View, one

Reader = Callable[[View], Days]

_BESIDE = re.compile(r"\.?\)?,? {0,3}(?:(?:on|at|by|of|in|before|after|around|@|의|은|는|날|중) )?(?:the )?\(?", re.I)
_COUNTED_FROM = re.compile(r"\)?(?:의|(?:으?로)?부터)? {1,3}(?:the )?", re.I)
_THROUGH = re.compile(r"[.)]? {0,3}(?:[-–—~]|\.\.|to|through|thru|until|till|부터|에서) {0,3}(?:the )?", re.I)
# In "다음 주 월요일이나 화요일" the Tuesday is next week's too.
_LISTED = re.compile(r" ?(?:,|or|and|아니면|또는|이나|과|이랑) ?")
_YEAR = re.compile(r"\d{4}|\d+년도?|(?:last|this|next) +year|[내작금]년|올해", re.I)
_NAMES_A_MONTH = re.compile(rf"\b(?:{MONTH})\b|\d[/월]", re.I)
_HALF_YEAR = DAY * 183
# Where a part of a week and of a month begins and ends, in days from the period's first.
_EDGES = {
    "sta": (0, 0, 0, 0),
    "beg": (0, 0, 0, 0),
    "ear": (0, 1, 0, 9),
    "mid": (1, 3, 10, 19),
    "lat": (3, 4, 20, 30),
}


def join(pieces: list[Piece], text: str, view: View) -> list[Piece]:
    for combine in (_beside, _shifted, _ranged):
        joined: list[Piece] = []
        for piece in pieces:
            # No real expression is this long, and a chain without end would recurse without end.
            near = joined and piece.end - joined[-1].start < 100
            if near and (both := combine(joined[-1], piece, text, view)):
                joined[-1] = both
            else:
                joined.append(piece)
        pieces = joined
    for at, (a, b) in enumerate(pairwise(pieces), 1):
        listed = b.kind == "weekday" and _LISTED.fullmatch(text, a.end, b.start)
        if listed and a.kind == "day" and a.days and b.days and re.search("week|주", text[a.start : a.end]):
            pieces[at] = replace(b, days=partial(_inside, "week", a.days, b.days))
    return pieces


def _both(a: Piece, b: Piece, kind: Kind, days: Reader | None) -> Piece:
    def clock(view: View) -> Clock:
        x, y = (piece.clock(view) if piece.clock else Clock() for piece in (a, b))
        loose, unknown = y.loose if y.at else x.loose, x.unknown_zone or y.unknown_zone
        return Clock(y.at or x.at, loose, y.half or x.half, y.zone or x.zone, unknown)

    # Two doubtful pieces vouch for each other, but a mere "morning" vouches for nothing.
    mere = any(piece.kind == "clock" and piece.need is Need.COMPANY for piece in (a, b))
    need = Need(max(min(a.need, b.need) - (not mere), 0))
    return Piece(a.start, b.end, kind, days, clock if a.clock or b.clock else None, need)


def _beside(a: Piece, b: Piece, text: str, view: View) -> Piece | None:
    gap = text[a.end : b.start]
    if a.kind == "edge" and b.days and gap in (" ", "-", " the "):
        return _both(a, b, "span", partial(_edge, text[a.start : a.start + 3].lower(), b.kind, b.days))
    for year, day in ((a, b), (b, a)):
        dated = _YEAR.fullmatch(text, year.start, year.end) and _NAMES_A_MONTH.search(text, day.start, day.end)
        # In "the budget for next year by March 5", the year is the budget's.
        near = (gap == "-" or _BESIDE.fullmatch(gap)) if text[a.start].isdigit() else gap in (" ", ", ", " of ", " on ")
        if dated and near and year.days and day.days:
            return _both(a, b, day.kind, partial(_inside, "year", year.days, day.days))
    if not _BESIDE.fullmatch(gap) or {a.kind, b.kind} & {"edge", "shift"}:
        return None
    for x, y in ((a, b), (b, a)):
        if x.kind == "clock" and y.kind != "month":
            return _both(a, b, y.kind, y.days)
        if not (x.days and y.days):
            continue
        in_weeks = y.kind == "offset" and re.search("week|주", text[y.start : y.end], re.I)
        if x.kind == "weekday" and (y.kind == "week" or in_weeks) and "," not in gap:
            return _both(a, b, "day", partial(_inside, "week", y.days, x.days))
        if x.kind == "monthday" and y.kind == "month":
            return _both(a, b, "date", partial(_inside, "month", y.days, x.days))
        named = x.kind == "day" and text[x.start : x.end].lower().endswith(("day", "요일")) and "," not in gap
        if (x.kind == "weekday" or named) and y.kind in ("date", "monthday"):
            return _both(a, b, y.kind, partial(_agreed, y.days, x.days))
        if x.kind == "weekday" and y.kind == "day" and ("(" in gap or _agrees(y.days, x.days, view)):
            return _both(a, b, "day", partial(_agreed, y.days, x.days))
    return None


def _edge(edge: str, kind: Kind, period: Reader, view: View) -> Days:
    first, last = period(view)
    if edge == "end" or first == last:
        return one(view.week_ends(first, last) if kind == "week" else last)
    if kind not in ("week", "month"):
        raise ValueError("too vague a part")
    begins, ends = _EDGES[edge][:2] if kind == "week" else _EDGES[edge][2:]
    if kind == "week":
        last = max(view.week_ends(first, last), first + DAY * begins)
    return first + DAY * begins, min(first + DAY * ends, last)


def _inside(unit: str, period: Reader, day: Reader, view: View) -> Days:
    first, last = view.on(period(view)[0], "future").whole(unit)
    found = day(view.on(first, "future"))
    if found[1] > last:
        raise ValueError("no such day in the period")
    return found


def _agreed(day: Reader, weekday: Reader, view: View) -> Days:
    # The weekday may overrule the lean for a date nearby, but a year away it is likelier a slip.
    leaning, other = day(view), day(replace(view, lean="past" if view.lean == "future" else "future"))
    for days in (leaning, other) if abs(other[0] - view.today) < _HALF_YEAR else (leaning,):
        if days[0].weekday() == weekday(view)[0].weekday():
            return days
    raise ValueError("the weekday contradicts the date")


def _agrees(day: Reader, weekday: Reader, view: View) -> bool:
    try:
        return bool(_agreed(day, weekday, view))
    except (ValueError, OverflowError):
        return False


def _shifted(a: Piece, b: Piece, text: str, view: View) -> Piece | None:
    # English puts the distance before its anchor, and Korean after.
    korean = not text[b.start : b.end].isascii() and b.kind in ("shift", "offset")
    shift, anchor = (b, a) if korean else (a, b)
    distance, origin = shift.days, anchor.days
    if not ((korean or a.kind == "shift") and distance and origin) or anchor.kind == "shift":
        return None
    if not _COUNTED_FROM.fullmatch(text[a.end : b.start]):
        return None
    return _both(a, b, "day", lambda v: distance(v.on(origin(v)[1], v.lean)))


def _ranged(a: Piece, b: Piece, text: str, view: View) -> Piece | None:
    gap = text[a.end : b.start].lower()
    between = gap == " and " and text[max(a.start - 8, 0) : a.start].lower() == "between "
    if not (between or _THROUGH.fullmatch(gap)) or {a.kind, b.kind} & {"edge", "shift"}:
        return None
    if not (a.days and b.days):
        return _both(a, b, b.kind if b.days else a.kind, b.days or a.days)
    try:
        days = _range(a.days, b.days, view)
    except (ValueError, OverflowError):
        return None
    if days is None or (a.kind == "date" and b.kind == "monthday" and days[0].month != days[1].month):
        return None
    return Piece(a.start, b.end, "week" if b.kind == "week" else "span", lambda _: days, b.clock)


def _range(start: Reader, end: Reader, view: View) -> Days | None:
    def ending(first: date) -> date:
        return end(view.on(first, "future"))[1] if _repeats(end, view) else end(view)[1]

    first = start(view)[0]
    if _repeats(start, view):
        if not _repeats(end, view):
            first = start(view.on(end(view)[1], "past"))[0]
        elif ending(begun := start(view.on(view.today, "past"))[0]) > view.today:  # it is under way
            first = begun
    last = ending(first)
    guessed = _repeats(start, view) or _repeats(end, view)
    reversed_ = first > last or (guessed and first.year != last.year and last - first > _HALF_YEAR)
    return None if reversed_ else (first, last)


def _repeats(days: Reader, view: View) -> bool:
    """Whether the lean chooses among occurrences, as for "Friday" and not for "tomorrow"."""
    elsewhere = days(view)[1] + DAY
    return days(view.on(elsewhere, "future")) != days(view.on(elsewhere, "past"))
