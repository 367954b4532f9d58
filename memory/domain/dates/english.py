"""The English and the all-digit ways to write a date or an hour."""

import re
from datetime import date, time, timedelta, timezone
from zoneinfo import ZoneInfo

from memory.domain.dates.when import END_OF_DAY, Clock, Days, Need, Rule, View, from_now, number, one

_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CARDINALS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen"
    "|seventeen|eighteen|nineteen|twenty"
)
_ORDINALS = (
    "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth"
    "|fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth"
)
_NUMBERS = {word: n for words in (_CARDINALS, _ORDINALS) for n, word in enumerate(words.split("|"), 1)}
_NUMBERS |= {"thirty": 30, "thirtieth": 30, "couple": 2}
_AHEAD = {"last": -1, "previous": -1, "past": -1, "this": 0, "current": 0, "next": 1}
_ZONES = {
    "Asia/Seoul": "KST|한국 ?시간(?: 기준)?(?:으로)?",
    "Asia/Tokyo": "JST",
    "UTC": "UTC|GMT",
    "America/Los_Angeles": "P[SD]?T|Pacific(?: time)?",
    "America/Denver": "M[SD]?T",
    "America/Chicago": "C[SD]?T",
    "America/New_York": "E[SD]?T|Eastern(?: time)?",
    "Europe/London": "BST",
    "Europe/Berlin": "CES?T",
}
_NAMED_DAYS = {
    "today": 0,
    "tomorrow|tmrw?": 1,
    "yesterday|last night": -1,
    "(?:the )?day after tomorrow": 2,
    "(?:the )?day before yesterday": -2,
}

WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|tues?|thu(?:rs?)?|fri|(?-i:Mon|Wed|Sat(?! down| in| with))"
_ANY_WEEKDAY = rf"(?P<weekday>{WEEKDAY}|mon|weds?|sat|sun)"
MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May)|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_TENS = r"(?:(?:twenty|thirty)[ -])?"
_COUNT = rf"(?:\d{{1,3}}(?:-| to | or ))?(?P<n>\d{{1,3}}|{_TENS}(?:{_CARDINALS})|thirty|(?:a )?couple(?: of)?|an?)"
_LENGTH = rf"{_COUNT} (?P<unit>(?:business |working |work ?)?day|week|month|year)s?"
_NTH = rf"\d\d?(?:st|nd|rd|th)|{_TENS}(?:{_ORDINALS})|thirtieth"
_DAY = rf"(?P<day>{_NTH}|\d\d?)(?: ?[-–~] ?(?P<until>\d\d?)(?:st|nd|rd|th)?)?"
_YEAR = r"(?:(?:,? |,|[-/]| of | in )(?P<year>(?:19|20)\d\d))?"
_NO_AMOUNT = r"(?![:.,]\d|%| ?(?:[ap]\.?m|days?|weeks?|hours?|times)\b)"
# What may follow "the 3rd" or "at 3" when it is not counting a noun.
_NO_NOUN = r"(?! (?!(?:at|of|by|and|or|to|if|so|but|as|for|in|on|i|we|through|until|tomorrow|today|\w+day)\b)[a-z])"
_SLASHED = r"(?!24/7)(?P<a>\d\d?)/(?P<b>\d\d?)(?:[-~](?P<until>\d\d?))?(?![/\d])"
_IN_A_YEAR = rf"(?:(?:(?:the )?\d\d?(?:st|nd|rd|th)? (?:of )?)?(?:{MONTH})\b|\d\d?/\d|\d\d?월)"
_HOURS = rf"(?:in|within) {_COUNT} ?(?P<unit>hours?|hrs?|h|minutes?|mins?)"


def _count(words: str) -> int:
    parts = re.findall(r"\d+|[a-z]+", words.lower())
    return int(parts[0]) if parts[0].isdigit() else sum(_NUMBERS.get(part, 0) for part in parts) or 1


def _length(m: re.Match[str], sign: int = 1) -> tuple[int, str]:
    unit = m["unit"].lower()
    return sign * _count(m["n"] or "1"), "business day" if unit.startswith(("bus", "work")) else unit


def _elapsed(m: re.Match[str]) -> timedelta:
    return timedelta(minutes=_count(m["n"]) * (60 if m["unit"][0] in "hH" else 1))


def _weekday(m: re.Match[str], view: View) -> Days:
    which = m.groupdict().get("which", "").lower()
    if which.endswith("coming"):
        view = view.on(view.after(1), "future")
    return view.weekday(_WEEKDAYS.index(m["weekday"][:3].lower()), _AHEAD.get(which))


def _whole(m: re.Match[str], view: View) -> Days:
    return view.whole(m["unit"].lower(), _AHEAD.get(m["which"].lower(), 1))


def _named_month(m: re.Match[str], view: View) -> Days:
    month, year = _MONTHS.index(m["month"][:3].lower()) + 1, number(m["year"])
    if "day" in m.re.groupindex:
        return view.dated(year, month, _count(m["day"]), number(m["until"]))
    first, _ = view.on(view.today.replace(day=1), view.lean).dated(year, month, 1)
    return view.on(first, view.lean).whole("month")


def _year_last(m: re.Match[str], _: View) -> Days:
    a, b, year = int(m["a"]), int(m["b"]), int(m["year"])
    if a != b and max(a, b) <= 12:
        raise ValueError("either number could be the month")
    return one(date(year if year > 99 else 1969 + (year - 69) % 100, min(a, b), max(a, b)))


def _slashed(m: re.Match[str], view: View) -> Days:
    a, b = int(m["a"]), int(m["b"])
    month, day = (b, a) if a > 12 else (a, b)
    if not month:
        raise ValueError("no such month")
    return view.dated(None, month, day, number(m["until"]))


def _hour(m: re.Match[str], _: View) -> Clock:
    found = m.groupdict()
    hour, minute, half = int(m["hour"]), int(found.get("minute") or 0), (found.get("half") or "").lower()
    if (hour, minute) == (24, 0):
        return Clock(END_OF_DAY)
    if half and hour <= 12:
        return Clock(time(hour % 12 + (12 if half == "p" else 0), minute))
    loose = hour < 12 and not m["hour"].startswith("0")
    return Clock(time(hour + (12 if loose and hour < 7 else 0), minute), loose)


def _named_day(pattern: str, ahead: int) -> Rule:
    return Rule("day", pattern, lambda m, v: one(v.after(ahead)))


def _zone(name: str, pattern: str) -> Rule:
    return Rule("clock", pattern, clock=lambda m, v: Clock(zone=ZoneInfo(name)), need=Need.COMPANY)


def _offset(m: re.Match[str], _: View) -> Clock:
    ahead = timedelta(hours=int(m["hours"]), minutes=int(m["minutes"] or 0))
    return Clock(zone=timezone(ahead if m["sign"] == "+" else -ahead))


def _year(m: re.Match[str], _: View) -> Days:
    year = int(m["year"]) + (2000 if len(m["year"]) == 2 else 0)
    return date(year, 1, 1), date(year, 12, 31)


def _month_rules(names: str, need: Need) -> list[Rule]:
    month = f"(?P<month>{names})"
    day_first = rf"{_DAY}(?: of |\.? |-)?{month}(?! \d\d?\b(?!:| ?[ap]m))(?:\.(?= \d))?{_YEAR}"
    return [
        Rule("date", rf"{month}(?:\.? (?:the )?|[-./]){_DAY}{_NO_AMOUNT}{_YEAR}", _named_month, need=need),
        Rule("date", day_first, _named_month, need=need),
        Rule("month", rf"{month},? (?P<year>(?:19|20)\d\d)", _named_month, need=need),
    ]


def _part_of_day(m: re.Match[str], _: View) -> Clock:
    return Clock(half="am" if m[0].lower().endswith("morning") else "pm")


# The earliest match wins, then the longest, then the first listed. A space stands for one to three.
RULES = [
    *(_named_day(pattern, ahead) for pattern, ahead in _NAMED_DAYS.items()),
    Rule("day", r"tonight|this (?:morning|afternoon|evening)", lambda m, v: one(v.today), _part_of_day),
    Rule("weekday", rf"(?P<weekday>{WEEKDAY})", _weekday),
    Rule("weekday", rf"(?<!\bwe )(?<!\bI )(?<!he )(?<!they ){_ANY_WEEKDAY}", _weekday, need=Need.CUE),
    Rule("day", rf"(?:this )?(?P<which>last|past|previous|this|next|(?:up)?coming) {_ANY_WEEKDAY}", _weekday),
    Rule("week", r"(?P<which>last|previous|this|current|next|coming) (?P<unit>week)", _whole),
    Rule("week", r"(?:the )?week after next(?: week)?(?! (?:sprint|release))", lambda m, v: v.whole("week", 2)),
    Rule("month", r"(?P<which>last|previous|this|current|next|coming) (?P<unit>month)", _whole),
    Rule("span", r"(?P<which>last|this|next) (?P<unit>weekend|year)", _whole),
    Rule(
        "span",
        r"weekend",
        lambda m, v: v.whole("weekend", -(v.lean == "past" and v.now.weekday() < 5)),
        need=Need.CUE,
    ),
    Rule("day", r"eow|end[ -]of[ -](?:the )?week", lambda m, v: one(v.week_ends(*v.whole("week")))),
    Rule("day", r"eom|end[ -]of[ -](?:the )?month|month[ -]end", lambda m, v: one(v.whole("month")[1])),
    Rule("day", r"eoy|end[ -]of[ -](?:the )?year|year[ -]end", lambda m, v: one(v.whole("year")[1])),
    Rule("edge", r"end of|(?:start|beginning|middle) of|early|mid|late", need=Need.COMPANY),
    Rule(
        "offset",
        rf"(?:in|after) {_LENGTH}(?:'? time)?(?! (?:from|after|before))",
        lambda m, v: one(v.after(*_length(m))),
    ),
    Rule("offset", rf"{_LENGTH} (?:from now|later)", lambda m, v: one(v.after(*_length(m)))),
    Rule("offset", rf"{_LENGTH} ago", lambda m, v: one(v.after(*_length(m, -1)))),
    Rule("day", r"next (?:business |working |work ?)day", lambda m, v: one(v.after(1, "business day"))),
    Rule(
        "span",
        rf"(?:within|(?:with)?in the next|next) {_LENGTH}",
        lambda m, v: (v.today, v.after(*_length(m))),
    ),
    Rule(
        "span",
        rf"(?:last|past) (?:{_COUNT} |(?<=past ))(?P<unit>day|week|month)s?",
        lambda m, v: v.recent(*_length(m)),
    ),
    Rule(
        "shift",
        rf"(?:{_COUNT}|the) (?P<unit>(?:business )?day|week|month|year)s? (?:after|from)",
        lambda m, v: one(v.after(*_length(m))),
        need=Need.COMPANY,
    ),
    Rule(
        "shift",
        rf"(?:{_COUNT}|the) (?P<unit>(?:business )?day|week|month|year)s? before",
        lambda m, v: one(v.after(*_length(m, -1))),
        need=Need.COMPANY,
    ),
    from_now(_HOURS, _elapsed),
    # A year that comes first. With a word between them, it is as often a number: "ticket 2031 by March 5".
    Rule("span", rf"(?P<year>(?:19|20)\d\d)(?=(?:[,.]? |-){_IN_A_YEAR})", _year, need=Need.COMPANY),
    Rule("span", rf"(?<=\bin )(?P<year>20\d\d)(?=,? (?:on|by) {_IN_A_YEAR})", _year, need=Need.COMPANY),
    Rule("span", rf"(?!\d{{4}}년 \d+월)(?P<year>(?:20)?[2-9]\d)년도?(?=의? {_IN_A_YEAR})", _year, need=Need.COMPANY),
    *_month_rules(MONTH, Need.NOTHING),
    *_month_rules("may", Need.CUE),  # in lower case it is mostly a verb
    Rule(
        "month",
        rf"(?P<month>{MONTH}|may)(?! \d|['’]s| {_TENS}(?:{_CARDINALS})\b)(?P<year>)",
        _named_month,
        need=Need.CUE,
    ),
    Rule(
        "monthday",
        rf"(?P<day>{_NTH}|(?<=day )\d\d?(?=[.,!?]? ?$)){_NO_NOUN}(?! (?:{WEEKDAY}))",
        lambda m, v: v.dated(None, None, _count(m["day"])),
        need=Need.CUE,
    ),
    Rule(
        "date",
        r"((?:19|20)\d\d)([-/]|\. ?)(\d\d?)(?:[-/]|\. ?)(\d\d?)(?:T(?=\d)|(?!\.\d))",
        lambda m, v: one(date(int(m[1]), int(m[3]), int(m[4]))),
    ),
    Rule(
        "date",
        r"(2\d)\.(\d\d)\.(\d\d)(?!\.\d)",
        lambda m, v: one(date(2000 + int(m[1]), int(m[2]), int(m[3]))),
        need=Need.CUE,
    ),
    Rule("date", r"(?P<a>\d\d?)([-/.])(?P<b>\d\d?)\2(?P<year>(?:19|20)\d\d|(?<!\.)\d\d)", _year_last),
    # 1/2 and 7/10 are more often fractions and scores; 3/15 and 03/04 are not.
    Rule(
        "date",
        rf"(?!(?:1/[2-5]|2/[35]|3/[45]|4/5|\d+/10|(\d+)/\1|1[3-9]/\d+|[2-9]\d/\d+)\b){_SLASHED}",
        _slashed,
    ),
    Rule("date", _SLASHED, _slashed, need=Need.CUE),
    Rule("clock", r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])(?:m|\.m\.?)", clock=_hour),
    Rule("clock", r"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::\d\d)?| o['’]clock)", clock=_hour, need=Need.CUE),
    Rule(
        "clock",
        rf"(?<=\bat |\bby )(?P<hour>\d\d?){_NO_AMOUNT}{_NO_NOUN}(?![-/가-힣])",
        clock=_hour,
        need=Need.COMPANY,
    ),
    Rule("clock", r"(?:12 )?noon|midday", clock=lambda m, v: Clock(time(12))),
    Rule("clock", r"midnight", clock=lambda m, v: Clock(END_OF_DAY)),
    Rule(
        "clock",
        r"eod|cob|eob|end[ -]of[ -](?:the )?(?:work ?|business )?day|(?:close|end) of business",
        clock=lambda m, v: Clock(),
    ),
    Rule("clock", r"morning|afternoon|evening|night", clock=_part_of_day, need=Need.COMPANY),
    Rule(
        "clock",
        r"(?:UTC|GMT) ?(?P<sign>[-+−])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?",
        clock=_offset,
        need=Need.COMPANY,
    ),
    *(_zone(name, pattern) for name, pattern in _ZONES.items()),
]
