"""A sentence's clauses and their main predicates, so that a task's name or a neighbour is not judged."""

import re

from memory.domain.words import coverage, keywords, pattern, widen
from memory.learn.offline.verbs import IRREGULAR, PAST_SYLLABLE

AUXILIARY = (
    r"\b(?:am|is|are|was|were|has|have|had|does|did|will|would|should|could|can(?:not)?|might|must|\w+n't"
    r"|havent|didnt|wont|isnt|cant)\b|'(?:ll|ve|m|re|d)\b|\b(?:it|that)'s\b"
)
# After an article, or with a capital in mid-sentence, a participle is part of a name.
PAST_VERB = (
    r"(?<!\bthe )(?<!\ban )(?<!\ba )(?:^|(?-i:(?=[a-z])))\b"
    rf"(?:[a-z]+[a-df-z]ed|agreed|done|got|went|said|saw|forgot|broke|thought|redid|{'|'.join(IRREGULAR)})\b"
)
PAST = pattern(PAST_VERB, r"\b(?:was|were|did)\b", rf"{PAST_SYLLABLE}|(?:완료|끝|함|됨)(?:입니다|요)?\W*$")
_SAME_IN_THE_PAST = "|".join(past for past, base in IRREGULAR.items() if past == base)
_TENSED = pattern(
    rf"^(?:[^:]+: )?(?:i(?:'ve| have)? |we )?(?:just |also |already )?"
    rf"(?!(?:{_SAME_IN_THE_PAST}|done|embed)\b){PAST_VERB}",
    rf"{PAST_SYLLABLE}(?:습니다|어요?|다|음|네요)\W*$",
)
FINITE = pattern(AUXILIARY)
_VERB = pattern(AUXILIARY, PAST_VERB, r"^(?!\w*thing)[a-z]{2,}ing(?= (?:the|a|an|my|our|it|this|on|to|up|out)\b)")
_STANDS = pattern(
    r"^(?:not|still|please|let's|i|we)\b|\b(?:tomorrow|next|todo|pending|wip|in progress|works|fails|looks)\b",
    r"^(?:ok(?:ay)?|alright|cool|deal|sounds? good)\?",
    r"(?:[다요고만데음함됨중끝]|으니|끝나서|완료|예정|실패|[았었했됐]어)\W*$",
)
_REACH = 600  # characters; no clause is longer, and a message may be
_LEADS = pattern(r"^(?:if|once|when|unless|as soon as|assuming|provided)\b")
_FULL_STOP = pattern(r"[\n;]|(?<=[.!?])\s|\s/\s|(?<=니다|[어아게네해]요)\s(?!라[고는며]|하[고던])")
_JOINT = pattern(
    r"(?:,? (?:but|and|so)|,| [-–—]) (?!\w+n't \w+\?)",
    r"(?:(?<=[었았했됐렸쳤냈났않]고|지만|는데)|(?<=[었았했됐]으니|끝나서|니다만)|(?<=[안못] 하고)),? ",
)
CLAUSE_END = re.compile(f"{_FULL_STOP.pattern}|{_JOINT.pattern}", re.IGNORECASE)
# What follows these describes the thing, not the doing: "fixed the bug where login doesn't work".
_DESCRIPTION = pattern(r"(?<=\w) (?:where|that|which|because|since|when|after|before)\b")
_AFTER_AUXILIARY = pattern(r"(?: (?!(?:the|a|an|my|our|to|with|for|fix|add|handle|remove)\b)\S+){0,3}(?: to\b)?")
_AFTER_VERB = pattern(
    r"(?<=got) \w+|(?<=ran) out", r"(?: (?:to|on|into|half|most|part|some|none|nothing|no|almost)\b(?: of\b)?)?"
)
_THING = pattern(r"(?:the|my|our) (?:(?!(?:it|the|half|part|if|once)\b)\S+ ){1,6}")
_NAMED = re.compile(r"(?<=\w )(?:[A-Z][a-z]+ )+|(?<=\d )not \w+ ")


def is_korean(clause: str) -> bool:
    """By its last letter, since a Korean predicate comes last."""
    letters = re.findall(r"[가-힣a-zA-Z]", re.sub(r":[a-z_+]+:|https?://[!-~]+|\([^()]*\)", "", clause))
    return bool(letters) and not letters[-1].isascii()


def is_past(words: str) -> bool:
    """Whether its own verb says so. "Export done" and "배포 완료" have no tense, and may be aims."""
    return bool(_TENSED.search(words))


def has_predicate(words: str) -> bool:
    return bool(_VERB.search(words) or _STANDS.search(words))


def clause_spans(text: str) -> list[tuple[int, int]]:
    """Words with no predicate of their own, such as the items of a list, stay with their neighbour."""
    spans: list[tuple[int, int]] = []
    for start, end in _between(_FULL_STOP, text, 0, len(text)):
        first, unfinished = len(spans), False
        for left, right in _between(_JOINT, text, start, end):
            piece = text[left:right].strip()
            stands, leads = has_predicate(piece), bool(_LEADS.match(piece))
            if len(spans) > first and (unfinished or leads or not (stands or is_korean(piece))):
                spans[-1] = (spans[-1][0], right)
                unfinished = unfinished and (leads or not stands)
            else:
                spans.append((left, right))
                unfinished = leads or not stands
    return spans


def clauses_of(text: str, excerpt: str) -> list[str]:
    """The clauses that the excerpt touches."""
    at = text.index(excerpt)
    sentence = widen(text[max(at - _REACH, 0) : at + len(excerpt) + _REACH], excerpt, _FULL_STOP)
    start = max(sentence.find(excerpt), 0)
    spans = [(left, right) for left, right in clause_spans(sentence) if left < start + len(excerpt) and start < right]
    return [sentence[left:right].strip() for left, right in spans] or [excerpt]


def main_clause(text: str, excerpt: str, topic: str = "") -> str:
    """Of the excerpt's clauses, the first that says most of the topic."""
    return max(clauses_of(text, excerpt), key=lambda clause: coverage(keywords(topic), clause))


def predicate(clause: str) -> str:
    """Korean: the clause, ending on its last word, for patterns that look at the end. English: up to its verb."""
    if is_korean(clause):
        words = re.sub(r"[A-Za-z]+", "_", re.sub(r":[a-z_+]+:|https?://[!-~]+|\([^()]*\)", "", clause))
        return re.sub(r"(?<=[가-힣])[^가-힣]+$", "", words)[-200:]
    head, *description = _DESCRIPTION.split(clause.lstrip("-•*◦ "), maxsplit=1)
    if description and not _VERB.search(head):
        # The description belongs to the subject, so the predicate comes after it.
        last = [found.start() for found in FINITE.finditer(description[0])][-1:]
        head += "".join(f" {description[0][at:]}" for at in last)
    if verb := _VERB.search(head):
        rest = (_AFTER_AUXILIARY if FINITE.fullmatch(verb[0]) else _AFTER_VERB).match(head, verb.end())
        named = FINITE.fullmatch(verb[0]) and _THING.fullmatch(head, 0, verb.start())
        head = head[verb.start() if named else 0 : (rest or verb).end()]
    return _NAMED.sub("", head)


def _between(boundary: re.Pattern[str], text: str, start: int, end: int) -> list[tuple[int, int]]:
    edges = [start, *(edge for found in boundary.finditer(text, start, end) for edge in found.span()), end]
    return list(zip(edges[::2], edges[1::2], strict=True))
