"""The traits of a claim that no model has read: one from the rules, a form, a program or release 0.1."""

import re
from dataclasses import replace

from memory.domain.claims import Kind, Reading, Trait
from memory.domain.matching import topic
from memory.domain.tasks import REFERENCE
from memory.domain.words import pattern
from memory.learn.offline.vocabulary import NEGATION

# The word has to be what is said of the person. In "the holiday banner" and "휴가 신청 API" it names a thing.
_IS = r"(?:^|['’]m |\b(?:am|is|be|still|currently) )"
_LEAVE = re.compile(
    rf"(?:(?:{_IS}(?:on )?|\b(?:going on|tak(?:e|es|ing)) )(?:an? )?"
    r"(?:(?:\w+ )?leave|vacation|holidays?|pto|ooo|sick(?: day)?|half[- ]day)"
    rf"|{_IS}(?:out of (?:the )?office|(?:out|off|away)(?: sick)?)"
    r"|\b(?:\w*days?|tomorrow|weeks?|morning|afternoon|take|taking) off)"
    r"(?=\W*$|[,:]| [(\d]| (?:until|till|through|from|to|on|for|in|this|next|all|and|with|today|tomorrow|starting"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri)(?:day)?|[a-z]+ \d+)\b)"
    r"|(?:연차|휴가|휴무|휴직|병가|월차|반차|부재)(?:[를을]? ?(?:중(?!\w)|중[이입]|입니|이에|예요|이야|임\b"
    r"|사용(?!자)|예정|[갑갈씁쓸써냅냈]|가요|다녀)|(?:로|이?라서?) |\W*$| ?[(\d])|쉽니다|쉬어요|쉴게요",
    re.IGNORECASE,
)
_HALF_DAY = re.compile(r"반차|half[- ]day|(?:morning|afternoon) off", re.IGNORECASE)
_BLOCKED = re.compile(
    rf"^(?:blockers?|블로커)|{_IS}(?:blocked|stuck|waiting (?:on|for))\b|(?<!not )(?<!longer )\bblocked (?:on|by)\b"
    r"|(?<!안 )막[혀힘혔]|(?<!온콜 )대기(?: ?중\S*)?\W*$|기다리[는고]",
    re.IGNORECASE,
)
_BACK = re.compile(rf"{_IS}back(?: from .+| at work)?\W*$|복귀(?:했\S*)?\W*$", re.IGNORECASE)
_UNBLOCKED = re.compile(r"\bunblocked\b|\bno longer blocked\b", re.IGNORECASE)
# Work on or about a task, which the task's own end does not finish: reviewing it, testing it, writing it up.
_BESIDE_A_TASK = re.compile(
    r"(?:^|['’]ll |\b(?:will|going to|also|finish) )(?:re-?)?(?:review|test|qa|verify|check|read|look"
    r"|take a look|investigat|triag|discuss"
    r"|document|summari[sz]|present|demo|announc|comment|repro|reproduc|estimat|monitor|analy[sz])(?:e|ed|ing)? "
    r"(?!.*\b(?:and|then) (?:merge|fix|close|land|ship)\b)"
    r"|\b(?:post-?mortem|retro\w*|write-?up|incident report|summary|notes?|docs|documentation|tests?"
    r"|test plan|review|feedback"
    r"|announcement|rca|follow-?up) (?:for|of|on) (?:the )?(?:pr |issue )?\S*(?:#|/pull/|/issues/)\d"
    r"|\b(?:about|regarding) (?:pr |issue )?\S*(?:#|/pull/|/issues/)\d"
    r"|(?:리뷰|검토|테스트|QA|검증|확인|조사|분석|재현|논의|문서화)[을를]?(?: ?(?:[하할해]|진행|예정|완료)\S*){0,2}$"
    r"|(?:회고|포스트 ?모템|보고서|노트|공지|테스트|(?:관련|대한) \S+)\S{0,2}(?: \S+)? (?:작성|정리|공유"
    r"|[쓰쓸]|올[리릴])\S*(?: 예정\S*)?$",
    re.IGNORECASE,
)
_LANDS = pattern(
    r"^(?:i(?:'ll| will) )?(?:merg|land|fix|clos|resolv)(?:e|ed|ing)? ",
    r"(?:머지|병합|수정|해결|고치기)[을를]?(?: ?(?:[하할해]|예정|완료)\S*){0,2}\W*$",
)
_AND_MORE = pattern(
    r"(?:\b(?:and|then)\b|[,;&+→])(?! ?(?:and )?(?:#|merge|land|close))|^(?!merg|land).*# (?:in|on|to) ",
    r"(?:[하치]고|[해쳐]서| 및| 후에?| 뒤에?) (?!머지|병합)",
)
_REVIEWS = pattern(r"review|look at", "리뷰|검토")
_ABOUT_REVIEWS = pattern(r"review|\bnits?\b|\bPRs?\b|pull request", "리뷰")
_ON_REPLIES = pattern(
    r"\b(?:answers?|repl(?:y|ies)|responses?|respond|summar(?:y|ies)|reports?)\b", r"답|응답|요약|보고서"
)
_REJECTED = pattern(r" (?:over|rather than|instead of|not) .*", r".*(?:보다|말고|대신)")
_DISLIKED = pattern(r"\b(?:hate|dislike)", r"싫|말아|마세요")
_STYLES = {
    Trait.KOREAN: pattern(r"korean|한국어|한글"),
    Trait.ENGLISH: pattern(r"english|영어"),
    Trait.SHORT: pattern(r"short|brief|concise|terse|짧|간결|간단"),
    Trait.DETAILED: pattern(r"detail|long|thorough|자세|상세|길게|긴 "),
    Trait.BULLETS: pattern(r"bullet|list|불릿|목록|개조식"),
    Trait.PROSE: pattern(r"prose|paragraph|문장|문단|서술"),
}


def with_traits(reading: Reading) -> Reading:
    if reading.linked:
        return reading
    traits = traits_of(reading.kind, reading.text, reading.excerpt, reading.subject)
    return replace(reading, traits=tuple(t for t in traits if t is not Trait.MERGE_FINISHES or _lands(reading.text)))


def _lands(work: str) -> bool:
    """Whether the work is surely the task itself. Deploying it, or anything that the rules do not know, may be more."""
    work = REFERENCE.sub("#", work[:400])
    return not topic(work) or bool(_LANDS.search(work) and not _AND_MORE.search(work))


def traits_of(kind: Kind, text: str, excerpt: str, subject: str) -> tuple[Trait, ...]:
    """As release 0.1 found them, which its claims keep."""
    found: dict[Trait, object] = {}
    if kind is Kind.COMMITMENT:
        beside = any(_BESIDE_A_TASK.search(words[:400]) for words in (text, excerpt))
        found = {Trait.MERGE_FINISHES: not beside, Trait.REVIEW: _REVIEWS.search(text)}
    elif kind is Kind.STATE:
        found = {Trait.BLOCKED: _BLOCKED.search(text), Trait.BACK: _BACK.search(text)}
        away = _LEAVE.search(text) and not any(found.values())
        found |= {Trait.HALF_DAY if _HALF_DAY.search(text) else Trait.AWAY: away}
        found |= {Trait.UNBLOCKED: _UNBLOCKED.search(text)}
    elif kind is Kind.PREFERENCE:
        found, wanted = {Trait.REVIEW: _ABOUT_REVIEWS.search(text)}, _REJECTED.sub("", text)
        if _ON_REPLIES.search(f"{subject} {text}") and not (NEGATION.search(wanted) or _DISLIKED.search(wanted)):
            found |= {trait: cue.search(wanted) for trait, cue in _STYLES.items()}
    return tuple(trait for trait, holds in found.items() if holds)
