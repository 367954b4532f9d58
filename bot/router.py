"""Which skill a request is for."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from bot.skills import Skill, promises, settings, verdicts
from bot.skills.answer import answer
from bot.skills.remember import remember
from bot.skills.review import SKILLS as REVIEW_SKILLS
from bot.skills.today import today
from bot.skills.why import why
from bot.skills.worklog import worklog
from memory.domain.dates import read_range
from memory.domain.tasks import REFERENCE
from memory.learn.vocabulary import only_asks, pattern

SKILLS: dict[str, Skill] = {
    skill.__name__: skill
    for skill in (
        *(answer, remember, today, worklog, why, *REVIEW_SKILLS),
        *(promises.done, promises.move, promises.moved, promises.drop, promises.confirm, promises.share),
        *(verdicts.undo, verdicts.accept, verdicts.reject, verdicts.edit, verdicts.edited, verdicts.pick),
        *(
            settings.show_help,
            settings.language,
            settings.listen,
            settings.bind,
            settings.unbind,
            settings.link,
        ),
    )
} | {"more": today}

_PLEASE = r"(?: ?(?:좀 )?(?:보여|알려|정리해|작성해|써|만들어) ?(?:줘|주세요)| please)?"
_SWITCH = "on|off|켜기|끄기"
# Each `/daybook` subcommand: its names, and the arguments with which a bare mention means it too.
SUBCOMMANDS = {
    "show_help": ("help|도움말|도움|사용법|hi|hello|안녕|안녕하세요", ""),
    "language": ("language|언어", r"\S+"),
    "listen": ("listen|듣기", _SWITCH),
    "bind": ("bind|저장소 연결", r"\S+/\S+"),
    "unbind": ("unbind|저장소 해제", r"\S+/\S+"),
    "link": ("link|계정 연결", r"(?:@.+ )?[\w-]+"),
}
_TODAY = pattern(
    rf"(?:/today\b.*|today|(?:my |today's )?plan(?: for today)?|what should i (?:do|work on) today"
    r"|what's (?:on )?my plan(?: for)? today"
    rf"|/?오늘(?: ?(?:할 ?일|계획)(?:은|이)?(?: ?뭐\S*)?| 뭐 ?(?:해야 ?\S*|하지|할까))?){_PLEASE}"
)
_LOG_NAME = r"work ?log|업무 ?(?:로그|일지|기록)|워크 ?로그"
_WORKLOG = pattern(rf"(?P<slash>/)?(?:(?P<before>.*?) ?)(?:{_LOG_NAME})[을를]?(?: (?P<after>.*?))??{_PLEASE}")
_WHAT_I_DID = pattern(
    rf"what did i (?:do|get done|work on) (?P<after>.+)|(?P<before>.+?) (?:내가 )?(?:한 일|뭐 ?했\S*){_PLEASE}"
)
_WHY = pattern(
    r"why|why do you (?:think|say|believe) (?:that|so)|how do you know(?: that)?|sources?",
    r"왜|왜 그렇게 \S+|(?:근거|출처)[가는]?(?: 뭐\S*)?",
)
_REVIEW_WORD = pattern(r"\b(?:re-?)?review\b|리뷰")
_ASKS_FOR_REVIEW = pattern(
    r"^(?:please |(?:can|could|would) you (?:please )?)?(?:re-?)?review\b(?! (?:is|was|of|meeting)\b)",
    r"리뷰\S* ?(?:좀|다시|부탁|해 ?(?:줘|주|줄|봐))|^(?:다시 |재)리뷰$",
)
_ABOUT_A_REVIEW = pattern(
    r"\b(?:i|we|who|what|when|why|is|was|did|has)\b(?! (?:need|want|would like))|\b(?:done|finished)\b",
    r"겠|게요|예정|했|완료|끝|중입|누가|언제|왜|어떻게|됐|미[루룹]|취소|[되나]면",
)


@dataclass(frozen=True)
class Route:
    skill: str
    argument: str = ""


def route(text: str, now: datetime) -> Route:
    """For words put to the bot. Slash commands do not work in threads, so each also works as a mention."""
    text = unicodedata.normalize("NFC", text).strip()
    line = " ".join(text.split()).rstrip("?.!~ ")
    if len(line) <= 300 and (found := _command(line, now)):
        return found
    rest = REFERENCE.sub("", line).strip()
    if _ASKS_FOR_REVIEW.search(rest) or (
        rest != line and _REVIEW_WORD.search(rest) and not _ABOUT_A_REVIEW.search(rest)
    ):
        return Route("review", text)
    return Route("answer" if only_asks(text) else "remember", text)


def _command(line: str, now: datetime) -> Route | None:
    explicit = re.match(r"/daybook\b\s*", line, re.IGNORECASE)
    line = line[explicit.end() :] if explicit else line
    if _TODAY.fullmatch(line):
        return Route("today")
    if _WHY.fullmatch(line):
        return Route("why")
    if found := _WORKLOG.fullmatch(line) or _WHAT_I_DID.fullmatch(line):
        period = f"{found['before'] or ''} {found['after'] or ''}".strip()
        commanded = found.re is _WORKLOG and not found["before"] and (found["slash"] or len(period.split()) < 3)
        if commanded or read_range(period, now):
            return Route("worklog", period)
    for skill, (names, arguments) in SUBCOMMANDS.items():
        if found := re.fullmatch(rf"/?(?:{names})(?: ({'.*' if explicit else arguments}))?", line, re.IGNORECASE):
            return Route(skill, found[1] or "")
    if explicit and not only_asks(line):
        return Route("show_help")
    return None if line else Route("show_help")
