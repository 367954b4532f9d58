"""Korean dates: what korean_datetime reads, and rules for what it lacks or reads otherwise."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache, partial

import korean_datetime as library

from memory.domain.dates.when import (
    DAY,
    END_OF_DAY,
    Clock,
    Days,
    Kind,
    Lean,
    Need,
    Piece,
    Rule,
    View,
    from_now,
    number,
    one,
)

_WEEKDAYS = "월화수목금토일"
_AHEAD = {"지난": -1, "저번": -1, "이번": 0, "다음": 1, "담": 1}
_COUNTS = {"한": 1, "두": 2, "세": 3, "네": 4, "일": 1, "삼": 3, "사": 4, "오": 5}
_COUNTS |= {"하루": 1, "이틀": 2, "사흘": 3, "나흘": 4, "닷새": 5, "열흘": 10, "보름": 15}
_UNITS = {"주": "week", "주일": "week", "달": "month", "개월": "month"}
_LENGTH = (
    r"(?P<n>하루|이틀|사흘|나흘|닷새|열흘|보름|\d{1,3}|[한두세네일삼사오])"
    r"(?:(?<=[루틀흘새름])| ?(?P<unit>영업일|일|주일?|달|개월))"
)
_WITHIN = r"(?:이내|안(?=에|으로)|내(?=로|에|\b))"
_HOURS = rf"(?P<n>\d{{1,3}}|[한두세네]) ?(?P<unit>시간|분)(?: ?(?P<more>반|\d\d?(?=분))분?)? ?(?:후|뒤|{_WITHIN})"
_WEEKDAY = rf"(?P<weekday>[{_WEEKDAYS}])(?:요일|욜)"
_OPTIONS = {
    lean: library.ParseOptions(cycle=cycle, ambiguous_hour=library.AmbiguousHour.DAYTIME)
    for lean, cycle in (("future", library.Cycle.FUTURE), ("past", library.Cycle.PAST))
}
# Hidden from the library, so that ranges are joined in one place for both languages.
_PARTICLES = re.compile(r"(?:으?로)?부터|(?<!\d)~|내로|중(?!순)|안으로|안에|이내|내에")
_HOLIDAY = re.compile(r"크리스마스|추석|설|신정|현충일|[절날]$")
_DAY_OF_MONTH = re.compile(r"[\d~일이삼사오육칠팔구십]+ ?일")


def _length(m: re.Match[str]) -> tuple[int, str]:
    unit = "business day" if "영업일" in m[0] else _UNITS.get(m["unit"], "day")
    return _COUNTS.get(m["n"]) or int(m["n"]), unit


def _lasting(m: re.Match[str], view: View) -> Days:
    return view.today, view.after(*_length(m)) - DAY


def _elapsed(m: re.Match[str]) -> timedelta:
    minutes = (_COUNTS.get(m["n"]) or int(m["n"])) * (60 if m["unit"] == "시간" else 1)
    return timedelta(minutes=minutes + (30 if m["more"] == "반" else int(m["more"] or 0)))


def _weekday(m: re.Match[str], view: View) -> Days:
    which = m.groupdict().get("which", "")
    if which.endswith("오는"):
        view = view.on(view.after(1), "future")
    return view.weekday(_WEEKDAYS.index(m["weekday"]), _AHEAD.get(which))


RULES = [
    # The library never takes a bare weekday for today. It keeps "셋째 토요일".
    Rule("weekday", rf"(?<!째 )(?<!마지막 )(?:(?<=주)|(?<![가-힣])){_WEEKDAY}", _weekday),
    Rule("day", rf"(?P<which>지난|저번|이번|다음|담|(?:다가|돌아)?오는) ?{_WEEKDAY}", _weekday),
    Rule(
        "weekday",
        rf"(?:(?<=주)|(?<![가-힣\d]))(?P<weekday>[{_WEEKDAYS}])"
        r"(?=까지|부터|(?<!일)에| ?(?:[-~).,]|오[전후]|\d\d?시|$)|(?<=~.)\b)",
        _weekday,
        need=Need.COMPANY,
    ),
    Rule(
        "span",
        rf"(?<![월달] )(?<![가-힣])(?:영업일 (?:기준(?:으로)? )?)?{_LENGTH} ?{_WITHIN}",
        lambda m, v: (v.today, v.after(*_length(m))),
    ),
    Rule(
        "offset",
        rf"(?:영업일 (?:기준(?:으로)? )?|(?=\d+ ?영업일)){_LENGTH} ?(?:후|뒤)",
        lambda m, v: one(v.after(*_length(m))),
    ),
    Rule("day", r"(?:다음|익) ?영업일", lambda m, v: one(v.after(1, "business day"))),
    Rule(
        "span",
        rf"(?:최근|지난(?! ?\d+일(?:에|부터|까지))) ?{_LENGTH}(?: ?간| ?동안)?",
        lambda m, v: v.recent(*_length(m)),
    ),
    from_now(_HOURS, _elapsed),
    Rule(
        "date",
        r"(?:(\d{4})년 ?)?(1[0-2]|0?[1-9])월 ?(\d\d?)일? ?[-–~] ?(\d\d?)일",
        lambda m, v: v.dated(number(m[1]), int(m[2]), int(m[3]), int(m[4])),
    ),
    Rule("shift", r"(?<![가-힣])전날", lambda m, v: one(v.after(-1)), need=Need.COMPANY),
    Rule("shift", rf"(?<=부터 ){_LENGTH} ?(?:간|동안)", _lasting, need=Need.COMPANY),
    Rule("shift", r"다음 ?날", lambda m, v: one(v.after(1)), need=Need.COMPANY),
    Rule("clock", r"(?:퇴근|업무 종료) ?(?:전|시간|때|(?=까지))", clock=lambda m, v: Clock()),
    Rule("clock", r"(?:밤 ?)?자정|밤 ?12시(?! ?[\d반])|24시(?!간)", clock=lambda m, v: Clock(END_OF_DAY)),
]


@lru_cache(maxsize=256)
def _parse(words: str, now: datetime, lean: Lean) -> library.TemporalExpression:
    found = library.parse(words, now, _OPTIONS[lean])
    if found is None:
        raise ValueError("no such day")
    return found


def _has_hour(words: str) -> bool:
    return re.search(r"시|정오|\d:\d", words) is not None


def _days(words: str, view: View) -> Days:
    found = _parse(words, view.now.replace(tzinfo=None), view.lean)
    first, last = found.start.date(), (found.end - timedelta.resolution).date()
    if found.kind is not library.Kind.DATE:
        return one(first)
    if words.endswith("말") and not re.search(r"주 ?말", words):  # the library takes the last ten days
        return one(found.end.date() - DAY)
    return first, last


def _clock(words: str, view: View) -> Clock:
    if not _has_hour(words):
        return Clock(half="am" if re.search("오전|아침|새벽|점심", words) else "pm")
    found = _parse(words, view.now.replace(tzinfo=None), view.lean)
    at = (found.end if found.is_range else found.start).time()
    return Clock(at, loose=library.Ambiguity.MERIDIEM in found.ambiguities)


def _classify(found: library.TemporalExpression) -> tuple[Kind, Need]:
    words = found.text
    if found.kind is library.Kind.TIME:
        cued = Need.CUE if words in ("오전", "오후", "저녁") else Need.COMPANY
        return "clock", Need.NOTHING if _has_hour(words) else cued
    if re.search(r"(?<![오이])[전후]$|뒤$", words):
        return "offset", Need.NOTHING
    if _DAY_OF_MONTH.fullmatch(words):  # "3일" is as often three days
        return "monthday", Need.CUE
    if _HOLIDAY.search(words):  # "추석 이벤트" names a thing
        return "day", Need.CUE
    if found.grain is library.Grain.WEEK:
        return "week", Need.NOTHING
    if found.grain is library.Grain.MONTH:
        return "month", Need.NOTHING
    return "date" if re.search(r"[월달].*일", words) else "day", Need.NOTHING


def library_pieces(text: str, view: View) -> Iterator[Piece]:
    """What korean_datetime finds in a text from which the rules' matches are blanked."""
    text = _PARTICLES.sub(lambda m: "|" * len(m[0]), text)
    for run in re.finditer(r"[^|\n]+", text):
        if not re.search("[가-힣]", run[0]):
            continue
        try:
            expressions = library.parse_all(run[0], view.now.replace(tzinfo=None), _OPTIONS[view.lean])
        except (ValueError, OverflowError):
            continue
        for found in expressions:
            words = found.text
            if not re.search("[가-힣]", words) or re.match("지금|현재|방금|이제", words):
                continue
            kind, need = _classify(found)
            days = None if kind == "clock" else partial(_days, words)
            clock = None if found.kind is library.Kind.DATE else partial(_clock, words)
            yield Piece(run.start() + found.span[0], run.start() + found.span[1], kind, days, clock, need)
