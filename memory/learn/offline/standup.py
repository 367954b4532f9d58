"""A stand-up with labelled parts: yesterday's items are reports, and today's are promises."""

import re
from collections.abc import Iterator
from datetime import date

from memory.domain.absence import BLOCKER_LASTS
from memory.domain.claims import Act, Dated, Kind, Reading
from memory.domain.dates.when import FRIDAY, View
from memory.domain.episodes import Episode
from memory.domain.tasks import find_tasks
from memory.learn.offline import vocabulary
from memory.learn.offline.clauses import is_past
from memory.learn.offline.dating import dated, dates_in, lies_after, own_dates
from memory.learn.offline.layout import Part
from memory.learn.offline.marks import BOX, CROSS, NOTE, TICK, has_note, is_unticked, tags_in

NOTHING = re.compile(
    r"(?:\S+ ){0,2}\S*없(?:음|습니다|어요?|다)\W*"
    r"|(?:none|nothing|nope|not really|no (?:\w+ )?(?:blockers?|issues?))\b.{0,30}|no\W*"
    r"|all (?:good|clear)\W*|n/?a\W*|x|\W*"
    r"|(?:오[전후] )?(?:연차|반차|휴가)|off|pto|ooo|same|이어서",
    re.IGNORECASE,
)
_SUFFIX = re.compile(
    r"\s?(?:예정|(?P<ticked>\((?:완료|done)\)|[-–—] (?:완료|done))|(?P<done>완료|\bdone))?\.?$", re.IGNORECASE
)
_TITLE_WORDS = 3


def read_part(part: Part, episode: Episode, calendar: View) -> Iterator[Reading]:
    section, label, today = part.heading.section, part.heading.words, calendar.today
    day = _yesterday(calendar) if section == "yesterday" else today
    doubt = False  # whether a heading that no format shows may have gone by
    for item in part.items:
        words = item.text
        if NOTHING.fullmatch(vocabulary.SMALL_TALK.sub("", words).strip()) or vocabulary.is_unmeant(words, words):
            continue
        bare, whole = TICK.sub("", words).strip(), f"{item.marks} {words}"
        suffix = _SUFFIX.search(bare)
        assert suffix
        text, kind, act = bare[: suffix.start()], Kind.COMMITMENT, Act.ASSERT
        ticked = suffix["ticked"] or (TICK.search(item.marks) and BOX.search(item.marks))
        if section == "blockers":
            kind, text, day = Kind.STATE, f"{label}: {text}", today + BLOCKER_LASTS
        elif section != "today" or ticked or is_past(words):
            act, sure = Act.REPORT, ticked or is_past(words) or (item.sure and not doubt and not has_note(item.marks))
            later, undone = lies_after(words, day, calendar), vocabulary.is_no_completion(words, words)
            titles = undone and len(words.split()) <= _TITLE_WORDS
            doubt |= ((later or titles) and not item.bulleted) or ((later or is_past(words)) and not part.closed)
            noted = has_note(text) or any(map(vocabulary.is_open_mark, NOTE.findall(item.marks)))
            if later or undone or is_unticked(whole) or noted or not sure:
                continue
        # Among today's plans, "배포 완료" is as often the aim as the outcome.
        elif suffix["done"] or _is_no_plan(words, whole):
            continue
        if text and (tags := tags_in(item.marks)) and kind is Kind.COMMITMENT:
            text = f"{tags} {text}"
        reading = Reading(
            kind=kind,
            act=act,
            text=text,
            subject=text,
            excerpt=words,
            owner=episode.speaker,
            tasks=find_tasks(whole, episode.repository),
            when=Dated(label, day),
        )
        promises = (kind, act) == (Kind.COMMITMENT, Act.ASSERT)
        own = own_dates(words, dates_in(words, calendar), calendar) if promises else []
        if text:
            yield dated(reading, own[-1]) if own else reading


def _is_no_plan(words: str, with_marks: str) -> bool:
    ended = any(vocabulary.says(note, vocabulary.FAILURE) for note in NOTE.findall(with_marks))
    marked = ended or TICK.search(with_marks) or CROSS.search(with_marks)
    return bool(marked or vocabulary.is_no_promise(words) or vocabulary.split_condition(words)[1])


def _yesterday(calendar: View) -> date:
    """On a working day, it is the one before."""
    works = calendar.today.weekday() <= FRIDAY and calendar.today not in calendar.holidays
    return calendar.after(-1, "business day" if works else "day")
