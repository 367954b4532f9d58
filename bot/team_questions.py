"""The wordings of the team questions that code answers exactly. Any other question goes to the answer skill."""

from datetime import datetime

from memory.domain.dates import find_dates
from memory.learn.vocabulary import pattern

_WHEN = r"(?: ?(?:by |on |for |since )?§\S*)?"  # § stands where the question had a date
_WHO = r"(?:who(?:'s| is| are| will be)|is any(?:one|body))"
_ASKING = r"(?: (?:[거것게일건]|사람|뭐|누구|있|중|알려|보여)\S*)*(?: 줘)?"

QUESTIONS = {
    "due": pattern(
        rf"(?:what(?:'s|s| is| do (?:i|we) have) due|(?:any )?deadlines|what (?:did|have) (?:i|we) promised?){_WHEN}",
        rf"(?:what are |show |list )?(?:my|our|the) (?:open )?(?:promises|deadlines){_WHEN}",
        rf"(?:[내제]가? |우리 )?{_WHEN} ?(?:[내제]가? )?(?:마감|기한|약속|해야 ?[할하]|할 ?일)\S*(?= ){_ASKING}",
    ),
    "blocked": pattern(
        rf"{_WHO} (?:blocked|stuck)(?: right)?(?: now)?{_WHEN}|(?:any|what are the) blockers{_WHEN}",
        rf"(?:지금 )?(?:누가 (?:막혀|막혔|블로|대기)|막힌|막혀 ?있는|블로커(?=\S* ))\S*{_ASKING}",
    ),
    "out": pattern(
        rf"{_WHO} (?:out|off|away|ooo|on (?:leave|vacation|holiday|pto))(?: of(?: the)? office)?{_WHEN}",
        rf"{_WHEN} ?(?:누가 (?:휴가|연차|쉬|부재)|(?:휴가|연차|부재|쉬는)\S*(?: \S+)? (?:사람|누구))\S*"
        rf"(?: 가\S*)?{_ASKING}",
    ),
    "waiting_on_me": pattern(
        rf"(?:{_WHO}|what(?:'s| is)) waiting (?:on|for) me|(?:who|what) am i blocking",
        rf"(?:누가 )?(?:[나저]를?|날|절|[나저] ?때문에) (?:기다|막[혀힌혔]|대기)\S*{_ASKING}",
    ),
    "catch_up": pattern(
        rf"what (?:did|have) i miss(?:ed)?(?: \w+){{0,6}}{_WHEN}|catch me up{_WHEN}",
        r"(?:[내제]가 )?(?:휴가|연차|자리 비운|없는) ?(?:동안|사이|중)\S* (?:뭐|무슨|바뀐|놓친)\S*(?: \S+){0,3}",
    ),
    "lateness": pattern(
        r"who\b(?=.*\b(?:most|often|always|usually)\b).*\b(?:late|overdue|deadlines?)\b.*",
        r"(?=.*(?:누가|누구)).*(?:제일|가장|자주) .*(?:늦|지각|미루|못 지).*",
    ),
}


def team_question(text: str, now: datetime) -> str | None:
    for when in reversed(find_dates(text, now)):
        text = f"{text[: when.start]}§{text[when.end :]}"
    return next((name for name, wording in QUESTIONS.items() if wording.fullmatch(text)), None)
