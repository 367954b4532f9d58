"""The team questions that code answers exactly: a cue, and no word that names a topic. The rest go to `answer`."""

from datetime import datetime

from memory.domain.dates import find_dates
from memory.domain.words import pattern

# Words that name no topic. "It", "when" and "why" are not among them, since they ask about one thing.
_FILLER = pattern(
    r"(?:what|who)(?:'?s)?|which|is|are|was|were|will|be|do|does|did|have|has|any(?:one|body|thing)?|some(?:one|body)"
    r"|there|the|we|our|team|else|all|on|for|by|in|of|before|since|and|right|now|currently|still|open|coming|up"
    r"|hey|hi|please|can|could|you|show|list|tell|me|§\S*",
    r"(?:누가|누구|뭐|뭔|무슨|어떤|있[어나는지습을니]|알려|보여|사람|팀원)\S*|(?:[거것게일건]|일정|목록|우리|팀)[은는이들에]{0,2}"
    r"|[가된인한]|가는|중\S*|지금|현재|혹시|좀|줘|주세요|줄래요?",
)
_MINE = r"i|my|[내제]가?|[나저]"
_WHO = r"(?=.*(?:\b(?:whos?|any\w*|some(?:one|body))\b|누가|누구|사람))"
_AWAY = r"out|off|away|ooo|leave|vacation|holiday|pto"

# Each question's cue, and the words that it may have besides the fillers. The first that fits wins.
_QUESTIONS = {
    "catch_up": (
        r"what (?:did|have) i miss|^catch (?:me )?up|catch me up|what.*(?:changed|happened|new) (?:while|since) i\b"
        r"|놓친|(?:휴가|연차|비운|없는).*(?:동안|사이|중|다녀|복귀).*(?:뭐|무슨|바뀐|있었던)",
        rf"{_MINE}|{_AWAY}|i'm|am|back|from|miss(?:ed)?|catch|changed|happened|new|while|during|gone|left|sick|office|#\S+"
        r"|자리|에서?|(?:놓친|휴가|연차|비운|없는|동안|사이|다녀|복귀|바[뀌뀐]|있었)\S*",
    ),
    "waiting_on_me": (
        r"(?:waiting|blocked) (?:on|for|by) (?:me|my review)|am i blocking|needs? my review"
        r"|(?:^| )(?:[나저]를?|날|절|[나저] ?때문에|[내제] 리뷰를?|[내제]가) (?:기다|막[혀힌혔고]|대기)",
        rf"{_MINE}|am|waiting|block(?:ed|ing)|needs?|review|prs?|[나저]를|날|절|[나저]?때문에|(?:리뷰|기다|막|대기)\S*",
    ),
    "due": (
        r"\b(?:(?:over)?due|deadlines|promises)\b|what (?:did|have) (?:i|we) promise"
        r"|마감|기한|약속|해야 ?[할하]|할 ?일",
        rf"{_MINE}|(?:over)?due|past|deadlines|promise[sd]?|(?:마감|기한|약속|할?일)[은는이인한]?|지난|해야|(?:해야)?(?:할|하는)",
    ),
    "blocked": (
        rf"^{_WHO}.*(?:blocked|stuck|막[혀혔힌]|블[로락록]|대기)|\bblockers\b|블로커",
        r"blocked|blockers|stuck|블로커[가는]?|(?:막[혀혔힌]|블[락록]|블로킹|대기)\S*",
    ),
    "out": (
        rf"^{_WHO}.*(?:\b(?:{_AWAY})\b|휴가|연차|반차|부재|쉬)|(?:휴가|연차|부재)자",
        rf"{_AWAY}|sick|office|taking|(?:휴가|연차|반차|부재|쉬|[가쓰써])(?:[자야인는어요중이나가예에]|입니까)*",
    ),
}
_CUES = {name: (pattern(cue), pattern(words)) for name, (cue, words) in _QUESTIONS.items()}
_TELLS = pattern(r"^(?:i|we|there|some(?:one|body)) (?!.*(?:what|catch))")
_KEEPS_SCORE = pattern(
    r"^(?=who\b.*\b(?:most|often|always|usually|worst)\b|rank\b|how many (?:deadlines|promises|times)\b)"
    r"(?:.*\b(?:overdue|late(?=$| (?:the|most|more|with|on|§)))|(?=.*\b(?:deadline|promise)).*\b(?:miss|br[eo]a?k))",
    r"^(?=.*(?:누가|누구))(?=.*(?:제일|가장|자주|많이)).*(?:늦(?!게)|지각|미[루뤄뤘]|어[겼기긴겨]|못 ?지[키켰켜])",
    r"마감.*몇 ?번.*(?:어[겼기긴겨]|놓[쳤친])",
)


def team_question(text: str, now: datetime) -> str | None:
    for when in reversed(find_dates(text, now)):
        text = f"{text[: when.start]}§{text[when.end :]}"
    if _KEEPS_SCORE.search(text):
        return "lateness"
    words = (word.strip(",.!?") for word in text.split())
    rest = [word for word in words if not _FILLER.fullmatch(word)]
    fitting = (name for name, (cue, own) in _CUES.items() if cue.search(text) and all(map(own.fullmatch, rest)))
    return None if _TELLS.match(text) else next(fitting, None)
