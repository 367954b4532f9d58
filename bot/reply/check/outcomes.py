"""Whether what a sentence says came of a promise is what its status says. In doubt, it is not."""

import re
from collections.abc import Iterator

from memory.domain.commitments import Status
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import pattern
from memory.learn.offline.clauses import PAST_VERB
from memory.learn.offline.verbs import PAST_SYLLABLE
from memory.recall.evidence import Evidence

BREAK = pattern(
    r"[;\n]|(?<=[.!?])\s|, |,? (?:but|and|so|though|although|while) ",
    r"(?<=지만|는데|으나|으며|[었았했됐났않없]고) ",
)
REASON = pattern(
    r"\b(?:because|due to(?! be\b| \w+ (?:it|on|by)\b)|owing to|the reason (?:is|was)|as a result of)\b[^,;]*",
    r"(?:\S+ ){0,3}(?:\S*때문\S*|탓에|인해|\S+(?<!없)(?<!지나)[어아해져돼라겨나]서(?= ))|(?:이유|사유)는 .*",
)
_ENDS = r"(?= ?(?:[됐되돼됨했하함]|입니|이에|상태)|\W*$)"
_DONE = pattern(
    r"\b(?:done|finished|completed?|shipped|delivered|launched)\b",
    r"\b(?:is|are|'s) (?:now |already )?(?:live|out|up|ready|available|in production|in use)\b",
    rf"(?:완료|성공|끝){_ENDS}|(?:공개|배포|출시|운영|사용) ?(?:중|[돼되]어? 있|된 상태)",
)
_FAILED = pattern(r"\b(?:fail(?:ed|ure|s)|missed|broke)\b", rf"(?:실패|무산|불발){_ENDS}|놓쳤")
_DROPPED = pattern(
    r"\b(?:cancell?ed|dropped|abandoned|withdr[ae]wn?|scrapped|called off|gave up)\b",
    rf"(?:취소|철회|중단|포기){_ENDS}",
)
_VERIFIED = pattern(r"\b(?:confirmed|verified|checked|saw|seen)\b", r"(?:확인|검증)(?:[됐했됨]|되었|하였)")
_PAST = pattern(PAST_VERB, rf"[가-힣]*{PAST_SYLLABLE}")
# The past of telling and planning, which says nothing of the result.
_NEUTRAL = pattern(
    r"promised|planned|said|moved|postponed|pushed|delayed|slipped|changed|rescheduled|scheduled|passed|set|aimed"
    r"|targeted|expected|supposed|committed|agreed|unconfirmed|blocked|stated|named|mentioned|asked|offered|accepted"
    r"|handed|assigned|opened|requested|recorded|linked|related|noted|worked",
    r"(?:약속|말|변경|연기|계획|예정|조정|요청)\S+|미뤘|미뤄졌|바뀌었|바꿨|옮겼|밀렸|지났|잡았|잡혔|정했|없었"
    r"|않았|\S*(?:였|이었)",
)
# An outcome inside these is not asserted. English puts them before it, and Korean after.
_OPENED_BY = pattern(
    r"\b(?:whether|if|once|until|when|neither|rather than|waiting (?:for|on)|waits for)\b",
    r"\bno (?:\w+ )?(?:report|record|word|sign|evidence|confirmation|result|update)",
    r"(?:\b(?:nobody|no one|not|never)|n't) (?:has |have |yet |been )*(?:said|say|report|confirm|verif|mark"
    r"|know|clear)",
    r"\b(?:will|should|would|must|to) (?:be|have it|get it) $|\bto (?:have|get) ",
)
_CLOSED_BY = pattern(
    r"^\S* ?(?:여부|예정(?!대로)|목표)|^\S*(?:는지|인지|기로|[되하]면|어야|겠다)|^\S*다는 \S+ (?:아직 )?없"
)
_NEGATED = pattern(
    r"(?:\b(?:not|never|nobody|no one)|n't)(?: (?:has|have|yet|been))* (\w+)",
    r"(\S+지)[는도]? (?:않|못)|(?:^|\s)(?:안 |못 ?)(\S+)",
)
_KNOWING = pattern(
    r"report|confirm|verif|check|seen|know|sa(?:id|y)|clear|record|mark|pass|due|mov|chang|set|giv|§",
    r"확인|검증|보고|기록|알|지나|정해|바뀌|변경",
)


def names_an_outcome(clause: str) -> bool:
    return any(_asserted(_DONE, clause)) or any(_deeds(clause))


def outcomes_hold(text: str, cited: list[Evidence]) -> bool:
    promises = [item for item in cited if isinstance(item, Fact) and item.commitment]
    statuses = {promise.status for promise in promises}
    open_task = any(isinstance(item, Task) and item.state == "open" for item in cited)
    if not promises and not open_task:
        return True
    unfinished = open_task or not statuses <= {Status.REPORTED, Status.CONFIRMED}
    if any(claim.reason for promise in promises for claim in promise.claims):
        text = REASON.sub(" ", text)
    for name in (*(promise.text for promise in promises), *(item.title for item in cited if isinstance(item, Task))):
        # A name says nothing of the result, though its last word may run on into a verb: "결제 취소했습니다".
        text = re.sub(re.escape(name.rpartition(" ")[0] or "\0") + "(?= )", "it", text, flags=re.IGNORECASE)
    for clause in map(str.strip, BREAK.split(text)):
        wrong = (
            any(_asserted(_FAILED, clause)),
            any(_asserted(_DROPPED, clause)) and statuses != {Status.DROPPED},
            any(_asserted(_VERIFIED, clause)) and bool(statuses - {Status.CONFIRMED}),
            unfinished and names_an_outcome(clause),
            bool(promises) and statuses != {Status.DROPPED} and _denies(clause),
        )
        if any(wrong):
            return False
    return True


def _asserted(words: re.Pattern[str], clause: str) -> Iterator[re.Match[str]]:
    for found in words.finditer(clause):
        before, after = clause[: found.start()], clause[found.end() :]
        if not (_OPENED_BY.search(clause[: found.end()]) or _OPENED_BY.search(before) or _CLOSED_BY.search(after)):
            yield found


def _deeds(clause: str) -> Iterator[str]:
    """Any other verb in the past, in either language, may be the promised work."""
    for found in _asserted(_PAST, clause):
        word, before = found[0], clause[: found.start()]
        known = _NEUTRAL.fullmatch(word) or _DROPPED.search(word) or _VERIFIED.search(word)
        if not known and not before.endswith(("기로 ", "겠다고 ")):
            yield word


def _denies(clause: str) -> bool:
    """That nothing is known can be said. That nothing was done cannot."""
    return any(not _KNOWING.match(found[found.lastindex or 0]) for found in _asserted(_NEGATED, clause))
