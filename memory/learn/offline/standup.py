"""A stand-up with labelled parts: yesterday's items are reports, and today's are promises."""

import re
from collections.abc import Iterator
from datetime import timedelta

from memory.domain.absence import BLOCKER_LASTS
from memory.domain.claims import Act, Dated, Kind, Reading
from memory.domain.episodes import Episode
from memory.domain.tasks import find_tasks
from memory.learn.offline import vocabulary
from memory.learn.offline.dating import dated, dates_in, lies_ahead

HEADING = re.compile(
    r"(?:^|(?<=\s/\s))[ \t]{0,8}[-•*_\[]{0,3} ?"
    r"(?:(?P<yesterday>어제|yesterday)|(?P<today>오늘|today)|(?P<blockers>블로커|blockers?))(?: ?[한할] ?일)?"
    r"[*_]{0,2}(?: ?[:：\]][*_]{0,2}|[ \t]*$)",
    re.IGNORECASE | re.MULTILINE,
)
_ITEM_END = re.compile(r"\n|\s/\s|[•◦]|[,;] ")
_BULLET = re.compile(r"^(?:[-*]|\d+[.)])\s+")
_NOTHING = re.compile(
    r"(?:\S+ ){0,2}\S*없(?:음|습니다|어요?|다)\W*"
    r"|(?:none|nothing|nope|not really|no (?:\w+ )?(?:blockers?|issues?))\b.{0,30}|no\W*"
    r"|all (?:good|clear)\W*|n/?a|x|\W*"
    r"|(?:오[전후] )?(?:연차|반차|휴가)|off|pto|ooo|same|이어서",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"\s?(?:예정|(?P<done>완료|\(?done\)?))?\.?$", re.IGNORECASE)


def read_standup(episode: Episode) -> Iterator[Reading]:
    today = episode.speaker.local(episode.said_at).date()
    # On a Monday, a stand-up's "yesterday" is the last working day.
    yesterday = today - timedelta(days=3 if today.weekday() == 0 else 1)
    headings = list(HEADING.finditer(episode.text))
    for heading, following in zip(headings, [*headings[1:], None], strict=True):
        part = episode.text[heading.end() : following.start() if following else None]
        label = heading[heading.lastgroup or 0]
        for written in _ITEM_END.split(part.strip().split("\n\n")[0]):
            item = _BULLET.sub("", written.strip()).strip(" /")
            if _NOTHING.fullmatch(item) or vocabulary.is_unmeant(episode.text, item):
                continue
            suffix = _SUFFIX.search(item)
            text = item[: suffix.start()] if suffix else item
            kind, act, day = Kind.COMMITMENT, Act.ASSERT, today
            if heading["blockers"]:
                kind, text, day = Kind.STATE, f"{label}: {text}", today + BLOCKER_LASTS
            elif heading["yesterday"] or (suffix and suffix["done"]):
                act, day = Act.REPORT, yesterday if heading["yesterday"] else today
                if vocabulary.is_no_completion(item, item) or lies_ahead(item, episode):
                    continue
            elif vocabulary.is_no_promise(item, item) or vocabulary.split_condition(item)[1]:
                continue
            reading = Reading(
                kind=kind,
                act=act,
                text=text,
                subject=text,
                excerpt=item,
                owner=episode.speaker,
                tasks=find_tasks(item, episode.repository),
                when=Dated(label, day),
            )
            own = dates_in(item, episode) if (kind, act) == (Kind.COMMITMENT, Act.ASSERT) else []
            if text:
                yield dated(reading, own[-1]) if own else reading
