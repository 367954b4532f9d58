"""The form `remind WHEN TEXT`, read with no model. WHEN is read whole, or the command is not read at all."""

import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from memory.domain.dates import english, find_dates
from memory.domain.dates.when import DAY, END_OF_DAY, View
from memory.domain.dates.zones import AREA
from memory.domain.words import pattern

COMMAND = r"remind|리마인드|리마인더"
FOR_LATER = pattern(
    r"remind (?!(?:me|us),? (?:wh|how|if|of|about|again))", r"리마인. (?:\d|매[일주월달년]|격주|평일|오늘|내일|모레)"
)
"""A mention that means the command, even if its time cannot be read."""
MORNING = 9
Every = Literal["day", "workday", "week", "month"]

_NUMBERS = {
    word: number
    for words in (
        "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve",
        "한|두|세|네|다섯|여섯|일곱|여덟|아홉|열|열한|열두",
    )
    for number, word in enumerate(words.split("|"), 1)
}
_NUMBER = "|".join(sorted(_NUMBERS, key=len, reverse=True))
# A part of the day has a usual hour, and the first of the twelve hours among which a named one falls.
_PARTS = {
    "morning|아침|오전": (MORNING, 0),
    "새벽": (6, 0),
    "lunch ?time|점심(?: ?때| ?시간)?|낮": (12, 9),
    "afternoon|오후": (14, 12),
    "eod|eob|cob|end of (?:the )?day|퇴근 ?(?:전|때)": (17, 12),
    "evening|저녁(?: ?때)?": (18, 15),
    "night|밤": (20, 18),
}
_PART = "|".join(_PARTS)
_HOUR = (
    r"(?P<noon>(?:12 )?noon|midday|정오)|(?P<midnight>midnight|자정)"
    rf"|(?P<hour>\d\d?|{_NUMBER})(?:(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])(?:m|\.m\.?)|:(?P<digits>\d\d)"
    r"| ?시(?: ?(?P<분>\d\d?)분| ?(?P<반>반)| 정각)?| o'clock|(?<=at \d)|(?<=at \d\d))"
)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_AND = r"(?>,? and | to | through | ?[-–~,/&·] ?|(?:과|이랑|하고|부터| 및)? )"
_KOREAN_DAY = "[월화수목금토일]"
_DAYS = (
    rf"{_WEEKDAY}s?(?:{_AND}{_WEEKDAY}s?){{0,6}}|weekends?|주말"
    rf"|(?:{_KOREAN_DAY}{_AND}?){{0,6}}{_KOREAN_DAY}요일(?:{_AND}{_KOREAN_DAY}요일){{0,6}}"
    rf"|{_KOREAN_DAY}(?:{_AND}?{_KOREAN_DAY}){{0,6}}"
)
_NTH = r"(?:the )?(?:(?P<nth>\d\d?)(?:st|nd|rd|th|일|(?= \d| at ))|last day|말일?|마지막 ?날)"
_END = pattern(r"(?:쯤|경)?(?:에는?|엔|까지)?(?=[:.!]?(?:\s|$)|,|(?<=[가-힣])\d)")
# As a word that comes later, "daily" may as well begin the text.
_ADVERB = r"(?:(?<![\s\S]){0}|{0}(?= to |$))"


def _word(words: str, lead: str = "(?:on |at |by |around )?") -> re.Pattern[str]:
    return pattern(rf",?\s*{lead}(?:{words}){_END.pattern}")


_REPEATS: list[tuple[Every, re.Pattern[str]]] = [
    ("workday", _word(r"(?:every|each) (?:week|work(?:ing)? ?|business )day|weekdays|(?:매일 |매주 )?평일(?:마다)?")),
    ("day", _word(rf"every ?day|each day|{_ADVERB.format('daily')}|매일|날마다|(?:every|each)(?= (?:{_PART})\b)")),
    ("week", _word(rf"(?:(?:every week|weekly) (?:on )?|every |each |매주 ?)(?P<days>{_DAYS})(?:마다)?")),
    ("week", _word(rf"(?=(?:{_WEEKDAY}|weekend)s\b|(?:{_DAYS})마다)(?P<days>{_DAYS})(?:마다)?")),
    ("week", _word(rf"(?:every week|{_ADVERB.format('weekly')}|매주)(?= \d| at | to | 오[전후]|$)")),
    ("month", _word(rf"(?:every month|each month|monthly|매[달월]) ?(?:on )?(?P<day>{_NTH})(?:마다)?")),
    ("month", _word(rf"(?P<day>{_NTH}) of (?:every|each) month")),
    ("month", _word(rf"(?:every month|{_ADVERB.format('monthly')}|매[달월])(?= \d\d?[:시]| at | to | 오[전후]|$)")),
]
_LENGTH = (
    rf"(\d{{1,4}}(?:\.\d\d?)?|half an?|an?|반|{_NUMBER}) ?"
    r"(?:(hours?|hrs?|h|시간)|(minutes?|mins?|m|분)|seconds?|secs?|s|초)( and a half| ?반(?! ?시간))?"
)
_LENGTHS = rf"{_LENGTH}(?:(?:,? and |,? )?{_LENGTH}){{0,2}}"
_ELAPSED = _word(rf"(?:in|after) {_LENGTHS}(?: from now)?|{_LENGTHS} ?(?:from now|later|후|뒤|[있이][다따]가?)", "")
_HOURS = _word(_HOUR)
_DAY_PART = _word(rf"(?P<lead>in the |at |(?P<today>this |to(?=night)))?(?P<part>{_PART})(?P<daily>마다)?", "(?:by )?")
_TIME_OF_DAY = pattern(rf"(?<![a-z\d])(?:at |this |to(?=night))?(?:{_HOUR}|{_PART})(?![a-z])")
_ZONE = _word(
    rf"\(?(?P<zone>(?-i:{AREA.pattern})|(?:UTC|GMT) ?[-+]\d\d?(?::?\d\d)?|한국 ?시간|[a-z]+(?: time)?)\)?"
    r"(?: 기준)?(?:으로)?",
    "",
)
_LEAD = pattern(r",?\s*(?P<on>on |by )?(?:the (?=\d|[a-z]+(?:st|nd|rd|th)\b))?")
_ALSO_A_WORD = pattern(rf"\w+(?:st|nd|rd|th)|{english.MONTH}")
_BEGINS = pattern(r"next (?:week|month)|(?:this |next )?weekend|(?:다음|담) ?[주달]|(?:이번 ?|다음 ?)?주말")

# How a text begins when WHEN goes on in words that the grammar lacks.
_TIMELIKE = rf"(?:the |next |this )?(?:\d|(?:{_WEEKDAY}s?|{english.MONTH}|{_NUMBER}|noon|week|month|to[dmn]\w+)\b)"
_GOES_ON = pattern(
    rf"\s*(?:(?:[-–~,&/]|and|or|to|at|on|in|of|for|from|after|before) ?){{1,3}}"
    rf"(?:{_TIMELIKE}|{_KOREAN_DAY}요일|오[전후])",
    r",?\s*(?:and|or|until|till|through|starting|except|unless|but|[ap]\.?m|ish)\b",
    r",?\s*(?:(?:전|이?후|뒤|중)에?|부터|까지|빼고|말고|먹고|먹은|그리고|또는)\b",
    rf",?\s*(?:(?:every|each) (?:other|day|weekday|{_TIMELIKE})|격주|매년)",
    r",?\s*(?:\d\d?분(?!기)|반(?:부터|까지)|\S+ (?:빼고|제외))",
)
_OTHER_ZONE = pattern(
    rf",?\s*(?:in )?\(?(?:(?-i:{AREA.pattern}|[A-Z]{{1,2}}T)|(?:[a-z]|a[cekw]|nz|ee|sa)[sd]t|sgt|hkt|msk|wib|utc"
    r"|(?!(?:log|book|track|find|block|make|take|check|to) )(?-i:[A-Z]\w+ )?[a-z]+(?:'s)? time|[+-]\d\d:?\d\d"
    r"|[가-힣]+ ?시간(?:으로| 기준|(?=\))))\b"
)
_OTHER_HOUR = pattern(
    rf",?\s*(?:(?:at|around|after|before|from|first thing|early|late|half past|quarter)\b|\d+(?![\d가-힣])"
    rf"|(?:\S+ ?시간 )?(?:\d+|{_NUMBER}) ?시(?!간))"
)
_OTHER_DAY = pattern(rf"(?:daily|weekly|monthly|every|each|매[주달월]|(?:{english.MONTH}) \d\d?)\b")
_GOVERNS = pattern(r"(?:\b(?:for|to|of|about|from|until|till|before|after|since|and|or|other|next|last|the)|[-~])$")


@dataclass(frozen=True)
class Wanted:
    text: str
    due: datetime
    """On the wall clock of `zone`, or else the asker's. One that recurs starts no earlier."""
    zone: str
    every: Every | None
    weekdays: tuple[int, ...]
    monthday: int
    leads: bool
    """WHEN came first, as the command has it."""


def read_reminder(words: str, now: datetime, holidays: Container[date] = ()) -> Wanted | None:
    """WHEN stands first or, after "to", last. None unless there is a text, and a time that is read whole."""
    view, words = View(now, "future", holidays), re.sub(r"(\s{3})\s+", r"\1", words.strip())
    rest = re.sub(r"(?i)^me\b[ ,]*", "", words)
    try:
        when = _When(rest, view)
        lead, text = rest[: when.end], rest[when.end :]
        if lead and when.goes_on(text[:80]):
            return None
        text = re.sub(r"^(?:[\s,:.]|[-–] )+", "", text)
        if to := re.match(r"(?i)to\s+", text):
            when, text = _with_ending(when, lead, text[to.end() :], view)
        text = re.sub(r"(?i)^that\s+", "", text)
        return when.wanted(text, bool(lead) and rest == words) if when.end and text else None
    except (ValueError, OverflowError, KeyError):  # no such hour, day or zone
        return None


def _with_ending(when: "_When", lead: str, text: str, view: View) -> tuple["_When", str]:
    """The text's last words are WHEN, or the part of it that `lead` lacks."""
    for space in [*re.finditer(r",?\s+", text)][-12:]:
        before, ending = text[: space.start()], text[space.end() :].rstrip(".! ")
        if not ending or _When(ending, view).end < len(ending):
            continue
        both = _When(words := f"{lead} {ending}".strip(), view)
        if both.end < len(words) or _GOVERNS.search(before):
            break
        dated = any(not before.startswith(("'s", "’s"), found.end) for found in find_dates(before[:1000], view.now))
        if re.search(r"(?i)\b(?:every|each)\b", before) or (dated and not (both.day and both.hour)):
            raise ValueError("more of the time may stand in the text")
        return both, before
    return when, text


class _When:
    """The longest beginning of the words that names each of these once at most."""

    def __init__(self, words: str, view: View) -> None:
        self._words, self._view, self.end = words[:200], view, 0
        self.elapsed: timedelta | None = None
        self.every: Every | None = None
        self.repeat: dict[str, str] = {}
        self.day: date | None = None
        self.day_words = ""
        self.part: tuple[int, int] | None = None
        self.hour: re.Match[str] | None = None
        self.zone: str | None = None
        if found := self._take(_ELAPSED):
            self.elapsed = _elapsed(found[0])
        while not found and (self._repeat() or self._part() or self._hour() or self._zone() or self._day()):
            pass

    def _take(self, wording: re.Pattern[str]) -> re.Match[str] | None:
        if found := wording.match(self._words, self.end):
            self.end = found.end()
        return found

    def _repeat(self) -> bool:
        for every, wording in () if self.every or self.day else _REPEATS:
            if found := self._take(wording):
                self.every, self.repeat = every, found.groupdict()
                return True
        return False

    def _part(self) -> bool:
        found = _DAY_PART.match(self._words, self.end)
        if self.part or not found or ((found["today"] or found["daily"]) and (self.day or self.every)):
            return False
        alone = not self.end and re.search("ing|noon|night", found["part"].lower())  # "say good morning"
        if not found["lead"] and (alone or (self.hour and self.hour.end() == self.end)):  # "7:00 morning run"
            return False
        self.part = next(hours for names, hours in _PARTS.items() if re.fullmatch(names, found["part"].lower()))
        self.day = self._view.today if found["today"] else self.day
        self.every = "day" if found["daily"] else self.every
        self.end = found.end()
        return True

    def _hour(self) -> bool:
        if found := None if self.hour else self._take(_HOURS):
            self.hour = found
        return bool(found)

    def _zone(self) -> bool:
        found = _ZONE.match(self._words, self.end)
        if self.zone is not None or not found or self._words.endswith("에", 0, self.end):
            return False
        # Before Korean words, PT, CT and MT are as often what is to be done.
        if len(found["zone"]) == 2 and "기준" not in found[0] and re.match(" [가-힣]", self._words[found.end() :]):
            return False
        self.zone = _zone_named(found["zone"], self._view)
        self.end = self.end if self.zone is None else found.end()
        return self.zone is not None

    def _day(self) -> bool:
        lead = _LEAD.match(self._words, self.end)
        if self.day or self.every or not lead:
            return False
        rest = self._words[lead.end() :]
        if (self.hour or self.part) and re.match(r"\d*[가-힣]", rest):  # Korean names the day before the hour
            return False
        hour = _TIME_OF_DAY.search(rest, 0, 60)
        head = rest[: hour.start()].rstrip() if hour else rest
        for end in reversed([*_END.finditer(head, 0, 80)][:8]):
            words = head[: end.start()]
            found = find_dates(f"on {words}", self._view.now, holidays=self._view.holidays)
            if not found or found[0].words != words or found[0].at:
                continue
            if _ALSO_A_WORD.fullmatch(words) and not (lead["on"] or (hour and words == head)):
                return False
            if found[0].first != found[0].last and not _BEGINS.fullmatch(words):
                raise ValueError("several days")
            self.day, self.day_words, self.end = found[0].first, words, lead.end() + end.end()
            return True
        return False

    def goes_on(self, text: str) -> bool:
        """Whether the text begins with more of the time."""
        if _GOES_ON.match(text) or (self.hour and self._words[self.end - 1] != "에" and _OTHER_ZONE.match(text)):
            return True
        text = text.lstrip(", ")
        first = next((found for found in find_dates(text, self._view.now) if not found.start), None)
        if self.every and first and (text.startswith(("까지", "부터"), first.end) or self._lacks_its_day):
            return True
        if not (self.day or self.every) and _OTHER_DAY.match(text):
            return self.elapsed is None
        if self.elapsed is not None or (self.hour and not (self.hour["digits"] or self.hour["half"])):
            return bool(re.match(r"[0-5]\d\s", text))  # its minutes
        return not self.hour and bool(_OTHER_HOUR.match(text) or (first and first.at))

    @property
    def _lacks_its_day(self) -> bool:
        return self.every in ("week", "month") and not self.repeat

    def wanted(self, text: str, leads: bool) -> Wanted:
        if self.elapsed is not None:
            due = self._view.now.astimezone(UTC) + self.elapsed
            return Wanted(text, due.replace(tzinfo=None), "UTC", None, (), 0, leads)
        now = (self._view.now.astimezone(ZoneInfo(self.zone)) if self.zone else self._view.now).replace(tzinfo=None)
        since_midnight, either = self._clock()
        due = datetime.combine(self.day or now.date(), time()) + since_midnight
        monthday = int(self.repeat.get("nth") or (31 if self.repeat.get("day") else now.day))
        if self.every:
            if not 0 < monthday < 32 or (since_midnight >= DAY and self.every != "day"):
                raise ValueError("no such day")
            due = datetime.combine(now.date(), due.time())
        elif not (self.hour or self.part) and (not self.day or (due <= now and not self._is_weekday)):
            raise ValueError("no hour")
        elif due <= now and self._is_weekday:
            due += 7 * DAY
        elif either and due <= now < due + DAY / 2:  # "at 9", said at ten, is tonight
            due += DAY / 2
        elif not self.day:
            due += DAY * (1 + (now - due) // DAY)
        weekdays = _weekdays(self.repeat.get("days", "")) or (now.weekday(),)
        return Wanted(text, due, self.zone or "", self.every, weekdays, monthday, leads)

    @property
    def _is_weekday(self) -> bool:
        return bool(re.fullmatch(rf"(?i){_WEEKDAY}|{_KOREAN_DAY}(?:요일|욜)", self.day_words))

    def _clock(self) -> tuple[timedelta, bool]:
        """The time since midnight, and whether the same hour of the evening could be meant."""
        if (found := self.hour) is None:
            return timedelta(hours=self.part[0] if self.part else MORNING), False
        named = found["hour"] or ("12" if found["noon"] else "24")
        hour = _NUMBERS.get(named.lower()) or int(named)
        minute = int(found["minute"] or found["digits"] or found["분"] or (30 if found["반"] else 0))
        if minute > 59 or hour * 60 + minute > 24 * 60 or (found["half"] and not 0 < hour < 13):
            raise ValueError("no such hour")
        sure = bool(found["half"] or found["noon"]) or hour > 12 or named.startswith("0")
        hour = hour % 12 + (12 if found["half"] in "pP" else 0) if found["half"] else hour
        bare = not (sure or found["digits"] or self.part)
        if self.part:
            within = self.part[1] + (hour - self.part[1]) % 12
            if sure and (within - hour) % 24:
                raise ValueError("not in that part of the day")
            hour = within
        elif bare and hour < 7:
            hour += 12
        if (hour, minute) == (24, 0):
            hour, minute = END_OF_DAY.hour, END_OF_DAY.minute
        return timedelta(hours=hour, minutes=minute), bare and hour < 12


def _elapsed(words: str) -> timedelta:
    seconds = 0.0
    for count, hours, minutes, half in re.findall(_LENGTH, re.sub(r"^\W*(?:in|after)", "", words.lower())):
        number = float(count) if count[0].isdigit() else _NUMBERS.get(count, 0.5 if count[0] in "h반" else 1)
        seconds += (number + (0.5 if half else 0)) * (3600 if hours else 60 if minutes else 1)
    return timedelta(seconds=seconds)


def _weekdays(words: str) -> tuple[int, ...]:
    names = ["mon", "tue", "wed", "thu", "fri", "sat", "sun", *"월화수목금토일"]
    words = re.sub("weekend|주말", "토일", words.lower().replace("요일", ""))
    days: list[int] = []
    for through, name in re.findall(rf"([-–~]|to|through|부터)? ?({'|'.join(names)})", words):
        day = names.index(name) % 7
        days += [(day - back) % 7 for back in reversed(range((day - days[-1]) % 7))] if through else [day]
    return tuple(sorted(set(days)))


def _zone_named(words: str, view: View) -> str | None:
    """Empty for the asker's own. CST is China's as well as Chicago's."""
    if AREA.fullmatch(words):
        return ZoneInfo(words).key
    if re.fullmatch("(?i)(?:my|local) time", words):
        return ""
    for rule in english.RULES if words.upper() != "CST" else ():
        found = rule.clock and re.fullmatch(rule.pattern, re.sub("(?i)(?<=t) time$", "", words), re.IGNORECASE)
        if rule.clock and found and (zone := rule.clock(found, view).zone):
            offset = (zone.utcoffset(None) or timedelta()) / timedelta(hours=1)
            return (zone if isinstance(zone, ZoneInfo) else ZoneInfo(f"Etc/GMT{-offset:+g}")).key
    return None
