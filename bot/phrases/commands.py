"""The plain ways to ask for a plan, a log, a stand-up or a reason, and to dismiss a finding."""

from datetime import time

from memory.domain.words import pattern

HOUR = pattern(r"(오전|아침|오후|저녁)? ?(\d{1,2})(?:[:.시] ?(?:(\d\d?)분?|(반))?)? ?(?:([ap])\.?m\.?)?")
_PLEASE = (
    r"(?: 초안)?(?: ?(?:좀 |작성 )?(?:(?:보여|알려|정리해|작성해|써|만들어) ?(?:줘|주세요|줄래요?)"
    r"|부탁(?:해요?|합니다|드려요|드립니다)?)|,? please)?"
)
_WRITE = (
    r"(?:(?:can|could) you )?(?:please )?(?:(?:show|write|give|draft|make|prepare)(?: me)? )?"
    r"(?:my |the |an? |[내제] )?"
)
STANDUP = f"{_WRITE}(?:today.s |오늘 (?:[내제] )?)?(?:stand-?up|스탠드 ?업)(?: for today)?{_PLEASE}"
TODAY = pattern(
    rf"(?:/today\b.*|today|(?:my |today's )?plan(?: for today)?|what should i (?:do|work on) today"
    r"|what(?:'s| is) (?:on )?my (?:plan|plate)(?: for)? today|what do i have today|my to-?dos?"
    rf"|(?:[내제] )?/?오늘(?: ?(?:[내제]가? )?(?:할 ?일|계획)(?:은|이)?(?: ?뭐\S*)?"
    rf"| 뭐 ?(?:해야 ?\S*|하지|할까))?){_PLEASE}"
)
_LOG_NAME = (
    r"work ?log|(?:weekly |(?<=team ))report|(?<=팀 )(?:업무 ?)?보고서?"
    r"|업무 ?(?:로그|일지|기록)|워크 ?로그|주간 ?(?:업무 ?)?보고서?"
)
WORKLOG = pattern(
    rf"{_WRITE}(?P<slash>/)?"
    rf"(?:(?P<before>.*?) ?)(?:(?<= )[내제] )?(?:{_LOG_NAME})[을를]?(?: (?:for )?(?P<after>.*?))??{_PLEASE}"
)
TEAM = pattern(r"(?<!\S)(?:(?:our |우리 ?)?(?:team(?:'s)?|팀의?))(?!\S)")
WHAT_I_DID = pattern(
    rf"what (?:did i (?:do|get done|work on)|have i done) (?P<after>.+)"
    rf"|(?P<before>.+?) (?:내가 )?(?:한 일|뭐 ?했\S*){_PLEASE}"
)
DISMISS = pattern(
    r"(?:please )?dismiss (?:finding )?#?(\d{1,4})(?:[,:.]? (?:[-–—] |because )?(.*))?",
    r"(\d{1,4})번(?: 지적)?[은을]? 무시(?:해 ?(?:줘|주세요)|해|할게요|합니다)?(?:[,:.]? (.*))?",
)
WHY = pattern(
    r"why|why do you (?:think|say|believe) (?:that|so)|how do you know(?: that)?|sources?",
    r"왜|왜 그렇게 \S+|(?:근거|출처)[가는]?(?: 뭐\S*)?",
)


def read_hour(words: str) -> time | None:
    """A time of day by itself, such as 9:30, 9am or 오전 9시 반."""
    if (found := HOUR.fullmatch(words.lower())) is None:
        return None
    half, hour, minute = found[1] or found[5], int(found[2]), 30 if found[4] else int(found[3] or 0)
    late = half in ("오후", "저녁", "p")
    if hour > (12 if half and not late else 23) or minute > 59:
        return None
    return time(hour % 12 + 12 * late if half else hour, minute)
