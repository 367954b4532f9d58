"""The plain first-person forms that the rules read, as data. Claude is the main path: keep this small.

Each pattern matches a whole sentence from which the date has been taken out. The first that fits wins.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

from memory.domain.claims import Act, Kind
from memory.learn.offline.clauses import AUXILIARY
from memory.learn.offline.verbs import FUTURE_SYLLABLE, IRREGULAR, OPEN_SYLLABLE, PAST_SYLLABLE


@dataclass(frozen=True)
class Form:
    kind: Kind
    act: Act
    pattern: re.Pattern[str]
    date: Literal["required", "optional", "never"] = "optional"
    topic: str = ""


def _form(kind: Kind, act: Act, text: str, *, dated: bool = False, topic: str = "") -> Form:
    compiled = re.compile(text.replace("'", "['’]"), re.IGNORECASE)
    return Form(kind, act, compiled, "required" if dated else "optional", topic)


def _work(act: Act, text: str, *, dated: bool = False) -> Form:
    return _form(Kind.COMMITMENT, act, text, dated=dated)


_WHAT = r"(?P<what>.*?)\s?"
_ENDING = r"(?:습니다|어요|어|다|음|네요)"
_DONE = rf"(?:\s?(?:했{_ENDING}|하였습니다|됐{_ENDING}|되었습니다|입니다|합니다|함|됨))"
_WILL = rf"(?:하겠{_ENDING}|할[게께]요?|드리겠습니다|드릴게요|(?:할 )?예정(?:입니다|이에요|임)?)"
_DOING = rf"(?:\s?(?:{_WILL}|했{_ENDING}|합니다|해요|됐{_ENDING}|되었습니다))?"
_POSTPONES = rf"미(?:룹니다|룬다|룸|뤄요|뤄집니다|룰[게께]요?|룰 예정\S*|(?:뤘|뤄졌|루겠|루기로 했){_ENDING})"
_I = r"i(?:'m| am|'ve| have|'ll| will)?(?: going to| have to| need to| had to)?"
_PAST = "|".join([r"[a-z]+ed", *IRREGULAR])
# Where the "I" is left out, a second verb shows that the first was a name: "Delayed jobs are piling up".
_THING = rf"(?!.*(?:{AUXILIARY}))(?P<what>.+?)"
_FINISHED = r"(?:done|finished|fixed|complete|resolved)"
_THOUGHT_DONE = r"(?:다 )?(?:(?:다 |완료|해결|수정)[된한]|끝난|끝낸|고친) ?줄 알았는데"
_UNDONE = (
    r"(?: is| are|'s|'re)(?: still (?:there|broken|failing|open|happening)"
    rf"|(?:n't| not| still not)(?: (?:actually |really )?{_FINISHED}|$))"
)


def _undated_state(text: str, topic: str = "") -> Form:
    return replace(_form(Kind.STATE, Act.ASSERT, text, topic=topic), date="never")


RETURN = "return"
"""The topic of a state that only ends another, and so is news for one day."""

FORMS = (
    _undated_state(r"i(?:'m| am) (?P<what>back(?: from (?:leave|vacation|holiday|pto))?|unblocked)(?: now)?", RETURN),
    _undated_state(rf"(?P<what>(?:(?:휴가|연차)\S* )?복귀)했{_ENDING}", RETURN),
    _undated_state(r"i(?:'m| am)(?: still)? (?P<what>(?:blocked (?:on|by)|stuck on|waiting on) .+)"),
    _undated_state(rf"(?!.*(?:[차길]|도로)[가이] ).*막(?:혔|혀 ?있){_ENDING}"),
    _form(
        Kind.STATE,
        Act.ASSERT,
        r"i(?:'m| am|'ll| will) (?P<what>tak(?:e|ing) (?:(?:a|the) (?:half[- ])?day )?(?:off|leave|pto)"
        r"|taking a half[- ]day)",
        dated=True,
    ),
    _form(
        Kind.STATE,
        Act.ASSERT,
        r"i(?:'ll| will) be (?P<what>on (?:leave|vacation|holiday|pto)|out(?: of office)?|off|ooo)",
        dated=True,
    ),
    _work(Act.CORRECT, r"(?:no,? )?i (?:said|meant)(?:,? not\b.*)?", dated=True),
    _work(Act.CORRECT, r"(?:아니\S*\s?)?(?:이?라고\s?(?:했|말했)(?:잖아요?|는데요?|어요?|습니다))", dated=True),
    # Taking a report back. "Soon" may have been taken out as a date.
    _work(Act.RESUME, rf"(?:i )?spoke too(?: soon)?\W+(?P<what>.+?){_UNDONE}.*"),
    _work(Act.RESUME, rf"(?:turns out )?(?P<what>.+?){_UNDONE} after all"),
    _work(Act.RESUME, rf"i thought (?P<what>.+?) (?:was|were) {_FINISHED},? but (?:it|they){_UNDONE}.*"),
    _work(Act.RESUME, rf"(?!.*(?:안|못) .*줄 알){_WHAT}{_THOUGHT_DONE},? (?:아니|아닙|아직|안 ).*"),
    _work(Act.MOVE, rf"{_I} (?:postpon|delay)(?:e|ed|ing)? (?P<what>.+?)"),
    _work(Act.MOVE, rf"(?:postpon|delay)(?:ed|ing) (?=(?:the|my|our|it|this)\b){_THING}"),
    _work(Act.MOVE, rf"{_I} (?:mov|push|reschedul)(?:e|ed|ing)? (?:back )?(?P<what>.+?)(?: back)?", dated=True),
    _work(Act.MOVE, rf"(?:mov|push|reschedul|postpon|delay)(?:ed|ing) (?:back )?{_THING}(?: back)?", dated=True),
    _work(Act.MOVE, rf"{_WHAT}(?:{_POSTPONES}|연기{_DOING})"),
    _work(Act.MOVE, rf"{_WHAT}변경{_DOING}", dated=True),
    _work(Act.DROP, rf"{_I} (?:dropp(?:ed|ing)|cancell?(?:ed|ing)) (?P<what>.+)"),
    # With a date, dropping a table or cancelling a contract is work to do.
    replace(
        _work(Act.DROP, r"i(?:'ll| will|'m going to| am going to) (?:drop|cancel) (?P<what>(?!(?:by|in|you)\b).+)"),
        date="never",
    ),
    _work(Act.DROP, rf"{_WHAT}취소(?:합니다|해요|했{_ENDING}|입니다|할게요|하겠습니다)?"),
    _work(Act.ASSERT, r"i(?:'ll| will|'m going to| am going to) (?:also |just )?(?P<verb>[a-z]+) (?P<what>.+)"),
    _work(Act.ASSERT, rf"{_WHAT}(?P<noun>[^\s]+?)\s?{_WILL}"),
    _work(Act.ASSERT, rf"{_WHAT}(?P<root>[가-힣]+)겠{_ENDING}"),
    _work(Act.ASSERT, rf"{_WHAT}(?P<root>[가-힣]*{FUTURE_SYLLABLE})(?:[게께]요| 예정(?:입니다|이에요))"),
    _work(Act.REPORT, r"(?:i(?:'ve| have|'m| am)? )?(?:just )?(?:finished|completed|done with) (?P<what>.+)"),
    _work(Act.REPORT, r"(?:(?P<what>.+?)(?: is| are|'s) (?:now )?|i'm |all )?(?:done|finished)"),
    _work(Act.REPORT, r"(?!well |\w+ly |.*\b(?:i|you|we|be|it)\b)(?P<what>\S+(?: \S+){0,3}) (?:done|finished)"),
    _work(Act.REPORT, rf"{_WHAT}(?:완료{_DONE}?|(?:끝냈|끝났|마쳤){_ENDING})"),
    _form(
        Kind.PROFILE,
        Act.ASSERT,
        r"i(?:'m| am)(?: now)? (?P<what>(?:on|in) the .+ team)(?: now)?",
        topic="team",
    ),
    _form(
        Kind.PROFILE,
        Act.ASSERT,
        r"(?:이제 )?(?P<what>\S+ ?팀)(?:이야|입니다|이에요| 소속입니다)",
        topic="team",
    ),
    _work(Act.REPORT, rf"i(?:'ve| have)? (?:just |already )?(?P<verb>{_PAST}) (?P<what>.+)"),
    _work(Act.REPORT, rf"(?:just )?(?!need )(?P<verb>{_PAST}) (?=(?:the|my|our|an?) |\S*#\d){_THING}"),
    _work(Act.REPORT, rf"{_WHAT}(?P<noun>[^\s]+?)\s?(?:했{_ENDING}|하였습니다)"),
    _work(Act.REPORT, rf"{_WHAT}(?P<root>[가-힣]*{PAST_SYLLABLE}){_ENDING}"),
    _form(
        Kind.STATE,
        Act.ASSERT,
        r"i(?:'m| am) (?P<what>on (?!it\b).+?|out(?: of office)?|off|ooo)(?:,? (?:and )?back)?",
        dated=True,
    ),
    _form(
        Kind.STATE, Act.ASSERT, r"(?P<what>.+ ?중|연차|휴가|(?:오[전후] ?)?반차)(?:입니다|이에요|예요|이야)", dated=True
    ),
    _form(Kind.PREFERENCE, Act.ASSERT, r"i (?:now |really )?(?P<what>prefer .+?)(?: now)?"),
    _form(Kind.PREFERENCE, Act.ASSERT, r"(?:이제는? )?(?P<what>.+ 선호)(?:합니다|해요?|한다)"),
)

# Work that is worth a line in the log even where it was never promised.
WORK_VERBS = "ship deploy merge release publish fix 배포 머지 공개 출시 수정"
# Said in the form of a promise, and promising nothing.
COURTESIES = re.compile(
    r"(?:알|모르|좋|감사하|고맙|먹|뵙|힘들|어렵|되|죽|미치|있|없|같|시|늦)겠"
    r"|(?:참고|명심|노력|주의|퇴근|출근|부탁|수고|식사|실례)\s?(?:하겠|할[게께]|드리|드릴)"
    # Coming, going and resting.
    r"|(?:^|\s)(?:들어|다녀|나|돌아|내려)?(?:(?:[오가쉬]|기다리|비우)겠|(?:[올갈쉴먹]을?|기다릴|비울)[게께])"
    r"|(?:^|\s)(?:들어)?가 ?(?:보겠|볼게)"
    r"|\bi(?:['’]ll| will|['’]m going to| am going to) (?:be|see|say|bet|admit|let|try|think|miss|need|have to|go"
    r"|grab|eat|join|head|leave|wait|drop (?:by|in)|take a (?:look|break))\b",
    re.IGNORECASE,
)
# -겠어요 is as often a guess, unless the sentence has an object or a deadline.
GUESS = re.compile(r"^(?!.*(?:[을를]|까지) ).*(?<![하리])겠(?:어요?|네요|다)\W*$|겠네요")
OPENERS = re.compile(
    r"^(?:[-•*◦]\s+|(?:ok(?:ay)?|sure|yes|yep|yeah|so|also|then|and|fyi|btw|sorry|actually|update|please remember|"
    r"remember(?: that)?|넵|네|예|그럼|그리고|참고로|죄송하지만)[,.:!]*\s+)+",
    re.IGNORECASE,
)
SELF = re.compile(r"(?:^|(?<=\s))(?:저는|나는|제가|내가|전|난)\s")
# A subject that is not the speaker. 가 is a particle only after a vowel and 이 only after a consonant, so that 재평가
# and 게이트웨이 are none. Before a passive or a describing verb ("팀에서 요청한 API") it is not the doer either.
SOMEONE_ELSE = re.compile(
    rf"(?:[님씨팀](?:[이가은는]|께서|에서)|^@\S+\s?[이가은는]"
    rf"|^(?:[A-Za-z]+[이가]|\S+{OPEN_SYLLABLE}가|\S+(?!{OPEN_SYLLABLE})[가-힣]이)(?!.*(?:됐|되었|됨|끝났|졌|집니)))"
    r"\s(?!.*\S[는던한된신준] |.*(?:[게께]요?|겠습니다)$)"
)
REASON = re.compile(
    r",? (?:because(?: of)?|due to) (?P<en>.+)$"
    r"|(?P<ko>\S+ (?:때문에|관계로)|\S+[이가] (?:\S+ )?\S+[어아해져돼라겨나]서),? ",
    re.I,
)
