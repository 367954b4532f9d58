"""Which skill a request is for."""

import re
from dataclasses import dataclass
from datetime import datetime

from bot.intent import intent
from bot.privacy_requests import privacy_request
from bot.team_questions import team_question
from memory.domain.dates import read_range
from memory.domain.words import pattern

_PREFIX = pattern(r"^/daybook\b\s*")
_PLEASE = (
    r"(?: 초안)?(?: ?(?:좀 |작성 )?(?:(?:보여|알려|정리해|작성해|써|만들어) ?(?:줘|주세요|줄래요?)"
    r"|부탁(?:해요?|합니다|드려요|드립니다)?)|,? please)?"
)
_WRITE = (
    r"(?:(?:can|could) you )?(?:please )?(?:(?:show|write|give|draft|make|prepare)(?: me)? )?"
    r"(?:my |the |an? |[내제] )?"
)
_SWITCH = "on|off|켜기|끄기"
# Each `/daybook` subcommand: its names, and the arguments with which a bare mention means it too.
SUBCOMMANDS = {
    "show_help": ("help|도움말|도움|사용법|hi|hello|안녕|안녕하세요", ""),
    "language": ("language|언어", "en|ko|auto|english|korean|영어|한국어|자동"),
    "listen": ("listen|듣기", _SWITCH),
    "bind": ("bind|저장소 연결", r"\S+/\S+"),
    "unbind": ("unbind|저장소 해제", r"\S+/\S+"),
    "link": ("link|계정 연결(?! 해제)", r"@.+ [\w-]+"),
    "context": ("context|컨텍스트", ""),
    "unlink": ("unlink|계정 연결 해제", ""),
    "morning_hour": ("morning|아침(?: 알림)?", r"(?:at |오[전후] )?\d[\w: ]{0,8}|off|끄기"),
    "country": ("country|국가", "[a-z]{2}"),
    "standup": (
        f"{_WRITE}(?:today.s |오늘 (?:[내제] )?)?(?:stand-?up|스탠드 ?업)(?: for today)?{_PLEASE}",
        "",
    ),
    "review_all": (f"(?:review|검토)(?= (?:{_SWITCH})$)", _SWITCH),
    "use": ("use|사용", rf"(?:\S+ )?(?:{_SWITCH})"),
    "retention": ("retention|보관 ?기간", r"(?:\S+ )?(?:\d+ ?\w*|off|끄기)"),
    "compact": ("compact|기억 정리", ""),
    "token": ("token|토큰", "revoke|폐기"),
    "waiting": ("waiting|대기 목록", ""),
}
_TODAY = pattern(
    rf"(?:/today\b.*|today|(?:my |today's )?plan(?: for today)?|what should i (?:do|work on) today"
    r"|what(?:'s| is) (?:on )?my (?:plan|plate)(?: for)? today|what do i have today|my to-?dos?"
    rf"|(?:[내제] )?/?오늘(?: ?(?:[내제]가? )?(?:할 ?일|계획)(?:은|이)?(?: ?뭐\S*)?"
    rf"| 뭐 ?(?:해야 ?\S*|하지|할까))?){_PLEASE}"
)
_LOG_NAME = r"work ?log|weekly report|업무 ?(?:로그|일지|기록)|워크 ?로그|주간 ?(?:업무 ?)?보고서?"
_WORKLOG = pattern(
    rf"{_WRITE}(?P<slash>/)?"
    rf"(?:(?P<before>.*?) ?)(?:(?<= )[내제] )?(?:{_LOG_NAME})[을를]?(?: (?:for )?(?P<after>.*?))??{_PLEASE}"
)
_WHAT_I_DID = pattern(
    rf"what (?:did i (?:do|get done|work on)|have i done) (?P<after>.+)"
    rf"|(?P<before>.+?) (?:내가 )?(?:한 일|뭐 ?했\S*){_PLEASE}"
)
_DISMISS = pattern(
    r"(?:please )?dismiss (?:finding )?#?(\d{1,4})(?:[,:.]? (?:[-–—] |because )?(.*))?",
    r"(\d{1,4})번(?: 지적)?[은을]? 무시(?:해 ?(?:줘|주세요)|해|할게요|합니다)?(?:[,:.]? (.*))?",
)
_WHY = pattern(
    r"why|why do you (?:think|say|believe) (?:that|so)|how do you know(?: that)?|sources?",
    r"왜|왜 그렇게 \S+|(?:근거|출처)[가는]?(?: 뭐\S*)?",
)


@dataclass(frozen=True)
class Route:
    skill: str
    argument: str = ""


def route(text: str, now: datetime) -> Route:
    """For words put to the bot. Slash commands do not work in threads, so each also works as a mention."""
    if private := privacy_request(text):
        return Route(*private)
    line = " ".join(text.split()).rstrip("?.!~ ")
    if len(line) <= 300 and (found := _command(line, now)):
        return found
    text = _PREFIX.sub("", text)
    return Route(intent(text), text)


def _command(line: str, now: datetime) -> Route | None:
    explicit = _PREFIX.match(line)
    line = line[explicit.end() :] if explicit else line
    line = re.sub(r"^report\b", "worklog", line, flags=re.IGNORECASE) if explicit else line
    if _TODAY.fullmatch(line):
        return Route("today")
    if _WHY.fullmatch(line):
        return Route("why")
    if found := _DISMISS.fullmatch(line):
        return Route("dismiss_words", " ".join(filter(None, found.groups())))
    if found := _WORKLOG.fullmatch(line) or _WHAT_I_DID.fullmatch(line):
        period = f"{found['before'] or ''} {found['after'] or ''}".strip()
        commanded = found.re is _WORKLOG and not found["before"] and (found["slash"] or explicit or not period)
        if commanded or read_range(period, now):
            return Route("worklog", period)
    if question := team_question(line, now):
        return Route(question, line)
    for skill, (names, arguments) in SUBCOMMANDS.items():
        if found := re.fullmatch(rf"/?(?:{names})(?: ({'.*' if explicit else arguments}))?", line, re.IGNORECASE):
            return Route(skill, found[1] or "")
    if explicit and intent(line) == "remember":
        return Route("show_help")
    return None if line else Route("show_help")
