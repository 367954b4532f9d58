"""Finds the dates in a text, and leaves out whatever only looks like one."""

import re
import unicodedata
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time
from functools import partial

from memory.domain.dates import english, korean
from memory.domain.dates.joining import join
from memory.domain.dates.when import DAY, Clock, Days, Lean, Need, Piece, Rule, View, When, number
from memory.domain.dates.zones import AREA, with_zones


def _compile(rule: Rule, before: str, after: str, flags: int = 0) -> tuple[re.Pattern[str], Rule]:
    # A lookbehind must have a fixed width, so its spaces stay single.
    spaced = re.sub(
        r"(\(\?<[=!][^)]*\)|\[[^]]*\])| (\?)?",
        lambda m: m[1] or f"(?: {{{0 if m[2] else 1},3}})",
        rule.pattern,
    )
    return re.compile(f"{before}(?:{spaced}){after}", re.I | flags), rule


_RULES = [
    *(
        _compile(rule, r"(?:(?<![a-z\d/$#])(?<!\d[.:])|(?<=\dT))", r"(?:(?![a-z\d])|(?<=\dT))", re.ASCII)
        for rule in english.RULES
    ),
    *(_compile(rule, r"(?<!\d)(?<!\d\.)", "") for rule in korean.RULES),
]
_NOT_PROSE = re.compile(
    r"```.*?```|`[^`\n]*`|https?://[^\s|>]*|\b(?:black|good|cyber|patch|happy|casual|taco|super) \w{3,6}day"
    r"|usa today|at the end of the day,|오늘의 ?집|내일의 ?집",
    re.I | re.S,
)
_IDENTIFIER = re.compile(r"[a-z]\.[a-z]{2}|[a-z]/|/[a-z]|[^\W_]_[^\W_]|\w@|^[@#]", re.I)
_CUE_BEFORE = re.compile(
    r"\b(?:by|on|until|till?|due|before|since|through|over|(?:mov|push|slipp?)\w* (?:it )?to|deadline|eta"
    r"|마감|기한)(?: is|[은는:])? (?:the )?$",
    re.I,
)
_PART_OF_A_YEAR = re.compile(
    r"(?P<which>this|current|last|previous|이번|지난|저번|전) ?(?:quarter|분기)"
    r"|(?:(?P<before>20\d\d)년?[ -]?)?(?:q(?P<q>[1-4])|(?P<nth>[1-4]) ?(?:q|분기)|h(?P<half>[12]))"
    r"(?:,?[ -]?(?P<after>20\d\d))?",
    re.I,
)
_CUE_OF_KIND = {"month": " in ", "clock": " at "}
_CUE_AFTER = re.compile(
    r"까지|까진|부터|날|엔|\(|에(?! ?(?:한|\d) ?번| 걸)|쯤(?! 걸)"
    r"| ?(?:전까지|전에|중|마감|배포|출시|오픈)|로 ?(?:변경|미|옮|연기|바)"
)
_EVENT = r"(?:출시|배포|런칭|론칭|릴리[스즈]|오픈|회의|미팅|행사|마감|승인|머지|종료|완료|시작|계약|스프린트)일?"
_HAS_OWN_ANCHOR = r"(?:(?<![가-힣])[후뒤]|이후|[한된난은] (?:지|후|뒤)|끝나고|나서|(?<!지금)(?<!지금으)로부터)"
# Words around an expression that change its meaning in a way that no rule reads. ⟦ and ⟧ mark its ends.
_READ_IN_PART = re.compile(
    # Part of an identifier, a fraction or a name.
    r"[a-z\d]-⟦|⟧-[a-z\d]|⟧/\w|⟧ ?%|⟧배\b|⟧[+-]\d|by ⟦Jan⟧"
    r"|⟦\d\d?/\d\d?⟧ ?(?:(?:of|done|completed?|tests?|checks?)\b|pass|fail|완료|통과|정도|개\b|\])"
    r"|\b(?:step|part|page|attempt|retry|score|passed|phase):? ⟦\d\d?/"
    # Recurring.
    r"|\b(?:every|each|every other) ⟦|(?:매주|격주) ⟦|⟦매[주월달년]"
    # Counted from something that is no date.
    r"|\b(?:days?|weeks?|months?) (?:after|before|from|since) (?:\w+ on )?⟦|\bfor ⟦[^⟧]*s from"
    rf"|\b(?:first|second|third|fourth|following|\d(?:st|nd|rd|th)) ⟦(?:{english.WEEKDAY})\b"
    rf"|\bthe ⟦(?:{english.WEEKDAY})⟧ before|⟦(?:\w+ )?(?:{english.WEEKDAY})⟧ (?:of\b|following"
    r"|after (?!(?:the |our |my )?(?:lunch|work|stand-?up|meeting|call|sync|I |we |\d)))"
    r"|⟦(?:in|within|after|next|last) [^⟧]*(?:day|week|month|year|hour)s?⟧"
    r" (?:of|after|before|from(?! now)|since|or two|and (?:a|\d)|\d+ days?)\b"
    r"|(?:week|half|day) of ⟦(?:(?:next|this) (?:month|year)|[a-z]{3,9})⟧(?<!day⟧)"
    rf"|(?:{_EVENT}|{_HAS_OWN_ANCHOR}) ⟦[^⟧]*(?:(?<![오근])[전후]|뒤)⟧|{_HAS_OWN_ANCHOR} ⟦[^⟧]*[안내]⟧"
    rf"|\bnext (?:sprint|quarter)(?:['’]s|,| on)? ⟦(?:{english.WEEKDAY})⟧"
    rf"|⟦(?:{english.WEEKDAY})⟧,? (?:in )?next (?:sprint|quarter)"
    r"|⟦[^⟧]*일 ?전⟧까지|(?:스프린트의?|그 주) ⟦.(?:요일|욜)|⟦그 ?다음|\b그 ?⟦다음"
    # With a year or a larger unit left unread.
    r"|(?:years?|months?|weeks?)(?:,| and)? ⟦[^⟧]*(?:ago|later)⟧|(?:개월|년), ⟦"
    r"|⟦[^⟧]*\d일?⟧,? ?(?:19|20)\d\d(?:에|\b(?![-/.]\d))|⟧,? (?:nineteen|two thousand)",
    re.I,
)
_VAGUE = re.compile(
    r"\b(?:(?:end of )?(?:next|this) (?:sprint|quarter)|next release|end of (?:the )?(?:sprint|quarter)"
    r"|asap|as soon as (?:possible|I can)|(?<!as )soon|shortly|eventually|some ?day|at some point"
    r"|(?<!days )(?<!weeks )later(?! (?:today|tonight|this|than))|when I (?:can|get a chance)"
    r"|in a (?:bit|while|day or two|few (?:days|weeks)))(?![a-z])"
    r"|(?:다음|이번|차기) ?(?:스프린트|릴리[스즈])|조만간|나중에|추후|언젠가|(?:최대한|가능한 한?) ?빨리"
    r"|빠른 시일 (?:내|안)|며칠 (?:내|안|뒤|후)|시간 (?:날|될) ?때|\b(?:곧|금방|이따가?)\b",
    re.I,
)
_FILLERS = re.compile(r"^(?:(?:for|from|on|in|of|during|the) )+|(?: ?(?:의|에|까지|동안))+$", re.I)
_SINCE = re.compile(r"^since | ?(?:부터|이후)$", re.I)


def find_dates(text: str, now: datetime, lean: Lean = "future", holidays: Container[date] = ()) -> list[When]:
    """Every date or period in the text, in order. `now` is aware, in the speaker's zone."""
    view, prose = View(now, lean, holidays), _prose(text)
    found = []
    for piece in join(with_zones(_pieces(prose, view), prose), prose, view):
        if _stands(piece, prose):
            with suppress(ValueError, OverflowError):
                found.append(_resolve(piece, text, view))
    return found


def vague_words(text: str) -> str | None:
    """The deadline words in the text that name no date."""
    found = _VAGUE.search(_prose(text))
    return text[found.start() : found.end()] if found else None


def read_range(text: str, now: datetime, holidays: Container[date] = ()) -> When | None:
    """The day or period that the whole text names, leaning to the past."""
    words = _FILLERS.sub("", " ".join(unicodedata.normalize("NFC", text).split()).rstrip(" .,!?…")[:100])
    words, since = _SINCE.subn("", words)
    if days := _part_of_a_year(words, View(now, "past")):
        return When(text, 0, len(text), days[0], now.date() if since else days[1])
    # The second try reads two dates with only a space between them as a range.
    for attempt in (words, re.sub(r"(?<=[\d일]) (?=\d+[-./월년]|[A-Za-z]+ \d)", "~", words, count=1)):
        found = find_dates(attempt, now, "past", holidays)
        if len(found) == 1 and found[0].words == attempt and found[0].at is None:
            when = found[0]
            if since:
                when = replace(when, last=now.date(), last_workday=None)
            start = text.find(words)
            verbatim, start = (words, start) if start >= 0 else (text, 0)
            when = replace(when, words=verbatim, start=start, end=start + len(verbatim))
            return when if when.first <= when.last else None
    return None


def _part_of_a_year(words: str, view: View) -> Days | None:
    """In talk, "Q3" may be a fiscal one. As a command's range it is the calendar's."""
    if not (found := _PART_OF_A_YEAR.fullmatch(words)):
        return None
    months = 6 if found["half"] else 3
    back = found["which"] is not None and found["which"].lower() not in ("this", "current", "이번")
    near = view.after(-months * back, "month")
    month = (int(found["half"] or found["q"] or found["nth"] or (near.month + 2) // 3) - 1) * months + 1
    first, _ = view.dated(near.year if found["which"] else number(found["before"] or found["after"]), month, 1)
    return first, view.on(first, "past").after(months, "month") - DAY


def _blank(match: re.Match[str]) -> str:
    return "|" * len(match[0])


def _prose(text: str) -> str:
    """The text with its code, links, paths and names blanked, and every offset kept."""
    text = re.sub(r"[^\S\n]", " ", _NOT_PROSE.sub(_blank, text))
    return re.sub(
        r"[\w./@#-]+", lambda m: _blank(m) if _IDENTIFIER.search(m[0]) and not AREA.match(m[0]) else m[0], text
    )


def _pieces(text: str, view: View) -> list[Piece]:
    matches = [(match, rule) for pattern, rule in _RULES for match in pattern.finditer(text)]
    pieces: list[Piece] = []
    rest = list(text)
    for match, rule in sorted(matches, key=lambda found: (found[0].start(), -found[0].end())):
        start, end = match.span()
        if not pieces or start >= pieces[-1].end:
            days, clock = rule.days and partial(rule.days, match), rule.clock and partial(rule.clock, match)
            pieces.append(Piece(start, end, rule.kind, days, clock, rule.need))
            rest[start:end] = _blank(match)
    return sorted([*pieces, *korean.library_pieces("".join(rest), view)], key=lambda piece: piece.start)


def _stands(piece: Piece, text: str) -> bool:
    before, after = text[max(piece.start - 30, 0) : piece.start], text[piece.end : piece.end + 30]
    if piece.need is Need.COMPANY or _READ_IN_PART.search(f"{before}⟦{text[piece.start : piece.end]}⟧{after}"):
        return False
    if piece.need is Need.NOTHING or not (before or after):
        return True
    own_cue = piece.kind in _CUE_OF_KIND and f" {before.lower()}".endswith(_CUE_OF_KIND[piece.kind])
    return bool(own_cue or _CUE_BEFORE.search(before) or _CUE_AFTER.match(after))


def _resolve(piece: Piece, text: str, view: View) -> When:
    first, last = piece.days(view) if piece.days else (view.today, view.today)
    if first > last:
        raise ValueError("a reversed range")
    at = None
    clock = piece.clock(view) if piece.clock else Clock()
    if clock.unknown_zone and not clock.zone:
        if clock.at and not piece.days:
            raise ValueError("the hour may fall on either day")
    elif clock.at or clock.half == "am":
        moment = _moment(clock, last if piece.days else None, view)
        first = moment.date() if first == last else min(first, moment.date())
        last, at = moment.date(), moment.time().replace(second=0, microsecond=0)
    end = piece.end + (
        text.count("(", piece.start, piece.end) > text.count(")", piece.start, piece.end)
        and text.startswith(")", piece.end)
    )
    workday = view.last_workday(first, last) if piece.kind == "week" and not at else None
    return When(text[piece.start : end], piece.start, end, first, last, at, workday, only_hour=not piece.days)


def _moment(clock: Clock, day: date | None, view: View) -> datetime:
    """The stated hour on `day`, or else its nearest occurrence, in the speaker's zone."""
    at, zone = clock.at or time(12), clock.zone or view.now.tzinfo
    hours = [at.hour]
    if clock.loose and clock.half:
        hours = [at.hour % 12 + (12 if clock.half == "pm" else 0)]
    elif clock.loose and at.hour < 12 and view.lean == "future":  # "by 9", said at ten, is tonight
        hours.append(at.hour + 12)
    days = [day] if day else [view.now.astimezone(zone).date() + DAY * ahead for ahead in (-1, 0, 1)]
    moments = [datetime.combine(d, at.replace(hour=h), zone).astimezone(view.now.tzinfo) for d in days for h in hours]
    if view.lean == "past":
        return max((moment for moment in moments if moment <= view.now), default=moments[0])
    return min((moment for moment in moments if moment >= view.now), default=moments[0])
