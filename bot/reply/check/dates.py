"""Whether a sentence's dates and numbers are its evidence's, each in the role that it has there."""

import re
from collections.abc import Collection
from datetime import date

from bot.reply.catalogue import Localizer
from bot.reply.check.outcomes import BREAK, names_an_outcome
from bot.reply.prompt_evidence import describe
from memory.domain.claims import Claim
from memory.domain.commitments import Commitment
from memory.domain.dates import When, find_dates
from memory.domain.facts import Fact
from memory.domain.words import pattern
from memory.learn.offline.dating import BARE_WEEKDAY
from memory.recall.evidence import Evidence, MessageEvidence
from prompts import as_json

_EARLIER = pattern(r"\b(?:first|original(?:ly)?|initial(?:ly)?|earlier|was)\b", r"처음|원래|최초|당초|기존|였|이었")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# In these § stands for the date.
_AS_TARGET = pattern(
    r"\b(?:due(?: on)?|by|to|until|(?:aims?|planned|promised(?: it)?|set|scheduled) for) §",
    r"\b(?:target|deadline|date)(?: is| was| of| passed on|:)(?: now)? §",
    r"§(?:까지|으?로|[이가을를] (?:목표|기한|마감))|(?:목표일?|기한|마감일?|날짜)[은는이가] §",
)
_AS_SAID = pattern(
    r"\b(?:promised|said|moved|postponed|changed|reported|saw|seen|checked|confirmed|verified|dropped|cancell?ed)"
    r"(?: it| so| this)?(?: as)?(?: done| live)?(?: by \S+)?(?: on)? §",
    r"^on §,? \S+ (?:promised|said|moved|postponed|reported|saw|checked|confirmed)|\b(?:as of|since) §",
    r"§에? (?:\S+ 님이 )?(?:완료를? |직접 )?(?:약속|말|보고|확인|미[뤘루]|연기|변경|취소|기준|현재)",
)


def days_hold(text: str, cited: list[Evidence], source: str, i18n: Localizer, days: Collection[date]) -> bool:
    known = {*days, *_days_of(cited)}
    promises = [item.commitment for item in cited if isinstance(item, Fact) and item.commitment]
    # Where other evidence is cited too, a date may be that evidence's.
    free = (
        set() if len(promises) == len(cited) else _days_of([i for i in cited if not (isinstance(i, Fact) and i.status)])
    )
    now, rest, named = i18n.reader.local(i18n.now), text, set[date]()
    dates, undated = find_dates(text, now, "future"), text
    for when in dates:  # the comma inside another date ends no clause
        undated = undated.replace(when.words, "_" * len(when.words))
    for ahead, behind in zip(dates, find_dates(text, now, "past"), strict=False):
        meant = {day for day in known if _may_mean(ahead, behind, day)}
        if not meant or (ahead.at and f"{ahead.at:%H:%M}" not in source and ahead.words not in source):
            return False
        marked = f"{undated[: ahead.start]}§{undated[ahead.end :].removeprefix(',')}"
        clause = next(part for part in BREAK.split(marked) if "§" in part)
        if promises and not meant & (free | _days_in_role(clause.strip(), promises, days)):
            return False
        named |= meant
        rest = rest.replace(ahead.words, " ")
    for commitment in promises:
        old = {target.when.day for target in commitment.targets} - {commitment.target.day}
        if named & old and commitment.target.day not in named and not _EARLIER.search(text):
            return False
    return set(re.findall(r"\d+", rest)) <= set(re.findall(r"\d+", _ISO_DAY.sub("", source)))


def _days_of(cited: list[Evidence]) -> set[date]:
    known = set(map(date.fromisoformat, _ISO_DAY.findall(as_json([_dates_only(item) for item in cited]))))
    for item in cited:
        if isinstance(item, MessageEvidence):
            said = item.episode.speaker.local(item.episode.said_at)
            known |= {day for when in find_dates(item.text, said) for day in (when.first, when.last)}
    return known


def _days_in_role(clause: str, promises: list[Commitment], asked: Collection[date]) -> set[date | None]:
    """The days that the date in this clause may be: a target, the day of some words, or the day it was done."""
    targets = {target.when.day for promise in promises for target in promise.targets}
    reports = [promise.report for promise in promises if promise.report]
    done = {report.when.day if report.when else _said_on(report) for report in reports}
    done |= {_said_on(seen) for promise in promises for seen in promise.finished}
    if _AS_SAID.search(clause):
        said = {_said_on(claim) for promise in promises for claim in promise.claims}
        return {*said, *asked, *(done if names_an_outcome(clause) else targets)}
    if done and names_an_outcome(clause):
        return done
    return targets if _AS_TARGET.search(clause) else {*targets, *done, *asked}


def _said_on(claim: Claim) -> date:
    return claim.speaker.local(claim.said_at).date()


def _dates_only(item: Evidence) -> object:
    """What code wrote of an item. People's own words may hold something that only looks like a date."""
    entry = describe(item)
    history = entry.get("history")
    steps = [(step.get("on"), step.get("for")) for step in history] if isinstance(history, list) else []
    return [
        steps,
        *(entry.get(key) for key in ("on", "since", "replaced", "ended", "expected_end", "target", "first_target")),
    ]


def _may_mean(ahead: When, behind: When, day: date) -> bool:
    if any(when.first <= day <= when.last for when in (ahead, behind)):
        return True
    return bool(BARE_WEEKDAY.fullmatch(ahead.words)) and ahead.last.weekday() == day.weekday()
