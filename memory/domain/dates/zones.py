"""A time zone that no rule knows. It costs the hour, and the day stays."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from memory.domain.dates.when import Clock, Piece, View

AREA = re.compile(r"(?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific|US)/[A-Z][A-Za-z_/]+")
_ZONE = (
    r"(?P<own>(?i:(?:my|our)(?: local)? time(?: ?zone)?|local(?: time)?)|[제내] 시간)"
    r"|(?!(?:in|on|the|this|that|next|any|some) )(?:[A-Z][a-z]+ )?[A-Za-z]+(?:['’]s)? [Tt]ime(?: ?zone)?"
    rf"|{AREA.pattern}|(?:[A-Z]{{1,4}}T|MSK|WIB)(?! (?!기준)[가-힣])|(?!but|not|get|let|out|yet|put|set)[a-z]{{2}}t"
    r"|[+-]\d\d:?\d\d|[가-힣]{2,8} ?시[간각](?=\)|까지|으로| 기준)"
)
_AFTER = re.compile(rf"(?:,? (?:in )?|(?P<bracket> ?\())(?:{_ZONE})(?![A-Za-z\d])(?: 기준)?(?(bracket)\))")
_BEFORE = re.compile(r"(?:[가-힣]{2,8} ?시[간각]|[A-Z]{2,4}T(?= 기준))(?P<sure>(?: 기준)?(?:으로)?),? $")
_GAP = len(", on ")


def with_zones(pieces: list[Piece], text: str) -> list[Piece]:
    """Each hour takes in the zone that follows it or its day, so that the two still meet."""
    found: list[Piece] = []
    for previous, piece, following in zip([None, *pieces], pieces, [*pieces[1:], None], strict=False):
        start, end, clock = piece.start, piece.end, piece.clock
        if clock or (previous and previous.clock and start - previous.end <= _GAP):
            zone = _AFTER.match(text, end, following.start if following else len(text))
            if zone:
                end, clock = zone.end(), clock if zone["own"] else partial(_elsewhere, clock)
        if clock or (following and following.clock and following.start - end <= _GAP):
            named = _BEFORE.search(text, max(start - 20, found[-1].end if found else 0), start)
            if named:
                # By itself, "응답 시간" may as well be what the work is about, and so stays in its name.
                sure = named["sure"] or (previous and previous.end + 1 == named.start())
                start, clock = named.start() if sure else start, partial(_elsewhere, clock)
        found.append(replace(piece, start=start, end=end, clock=clock))
    return found


def _elsewhere(clock: Callable[[View], Clock] | None, view: View) -> Clock:
    return replace(clock(view) if clock else Clock(), unknown_zone=True)
