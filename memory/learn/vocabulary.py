"""The wording that keeps a sentence from being a plain promise or completion.

The rules and the validator share it. It only vetoes: wording that it does not know passes.
"""

import re

from memory.domain.words import HANGUL, sentences, widen


def pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives).replace("'", "['’]"), re.IGNORECASE)


QUESTION = pattern(
    r"[?？][\s!.~)]*$",
    r"^(?:(?:and|so|but|hey|hi|ok),? )?(?:what|who|why|how|which|where|whose)\b(?! a\b)",
    r"^when (?:is|are|was|were|do|does|did|will|should|can)\b",
    r"^(?:is|are|was|were|does|has|(?:do|did|have|will|can|could|should|would) (?:i|you|we|they|he|she|the|anyone))\b",
    r"(?:나요|까요|[습됩입합]니까|[인한는은던]가요?|냐|[었았했됐]니|뭐\S*|어때요?)[\s.!~]*$",
    r"(?:^|\s)(?:언제(?!든)|어디(?!든)|누구(?!든|나)|누가|무슨|어떻게(?!든)|왜|몇)(?:.*(?:[야지어까니돼]|[예에어]요))[\s.!~]*$",
)
REQUEST = pattern(
    r"^(?:please |pls )?(?:tell|show|list|give|find|search|summari[sz]e|explain|remind me (?:what|when|who)|look up)\b",
    r"(?:알려|보여|찾아|요약해|정리해|설명해|말해|검색해)\s?(?:줘|줄래|주세요|주실래|봐)\S*[\s.!~]*$",
)
NEGATION = pattern(
    r"\b(?:not|never|cannot|nobody|unable|failed to|forgot to|yet to)\b|n't\b|\b(?:havent|didnt|wont|isnt|cant)\b",
    r"(?:^|\s)(?:안|못)\s+\S+\W*$|(?:안|못)(?:[했됐돼함됨끝하할])\S*\W*$|(?:않|아니[에었]|아닙|없[습어겠었])\S*\W*$|아직|미완",
)
WISH = pattern(
    r"\b(?:wish|hope|hopefully|hoping|want(?:ed)? to|would|might|maybe|perhaps|probably|should|could|thinking)\b",
    r"\b(?:i think|i guess|supposed to|try(?:ing)? to|tried)\b|\bi'd\b",
    r"싶|좋겠|좋았|생각[이입중]|아마|것 ?같|듯|지도|텐데|려고|려 했|[어아야]야 [했하할합]|뻔|줄 알|척",
)
PARTIAL = pattern(
    r"\b(?:almost|nearly|half(?:way)?|partly|partially|most(?:ly| of)|part of|some of|started|began|continued?)\b",
    r"\b(?:work(?:ed|ing) on|in progress|wip|still|except)\b",
    r"거의|절반|반쯤|일부|시작|착수|계속|빼고|진행\W*$|\S\s?중(?:입니다|이에요|이야|임)?\W*$|(?<!100)(?<=\d)\s?%\s?(?:완료|진행|done)",
)
PLAN = pattern(
    r"'ll\b|\b(?:will|going to|gonna|plan(?:s|ning)? to|aim(?:s|ing)? to|about to|needs? to|have to)\b",
    r"겠|게요|예정|계획[이입]|목표|[할될] (?:거|것|게)|기로",
)
CONDITION = pattern(
    r"\b(?:if|once|unless|as soon as|provided that|assuming|when)\b",
    # 화면, 측면 and their like are nouns.
    r"(?<![화측전표정장지라후단수서])면(?=[\s,])|[다으]라?면(?=[\s,])|[는되]는? ?대로",
)
JOKE = pattern(r"\b(?:just kidding|kidding|jk|just joking|in my dreams|yeah right)\b|\s/s\b", r"농담|뻥|거짓말|장난이")
HEARSAY = pattern(
    r"\b(?:(?!i\b)\w+ (?:said|says|wrote|told \w+)|according to|apparently)\b",
    r"[다라]고 (?:합니다|해요|하네요|하셨|했(?!잖)|들었|적|썼)|[했됐한된]대요?\W*$|[했됐한]답니다",
)
SMALL_TALK = pattern(
    r":[\w+-]+:|\b(?:thanks?|thx|ty|lol|haha|nice|cool|great|sure|yep|yeah|np|hi|hello|morning|got it)\b",
    r"[ㄱ-ㅣ]+|(?:감사|고맙|고마워|알겠|안녕|수고|좋아요|좋네요|넵|넹|오케이)[가-힣]*",
)
FIRST_PERSON = pattern(r"\bi\b|제가|내가|저는|나는|겠습니다|겠어요|게요")
QUOTATION = re.compile(r"```.*?```|\"[^\"\n]*\"|“[^“”]*”|「[^「」]*」|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
CLAUSE_END = pattern(r"[\n;]|(?<=[.!?])\s|\s/\s|,? (?:but|and|so) |(?<=[었았했됐]고),? |(?<=지만|는데),? |(?<=니다)\s")
# What follows these describes the thing, not the doing: "fixed the bug where login doesn't work".
_DESCRIPTION = pattern(r"(?<=\w) (?:where|that|which|because|since)\b.*")


def asks(sentence: str) -> bool:
    return bool(QUESTION.search(sentence) or REQUEST.search(sentence))


def only_asks(text: str) -> bool:
    """Whether a message to the bot is nothing but a request. A greeting beside it does not count."""
    parts = sentences(text)
    return any(map(asks, parts)) and all(asks(part) or len(part.split()) < 3 for part in parts)


def is_quoted(text: str, excerpt: str) -> bool:
    """Whether the excerpt is someone else's words. A quoted name inside one's own sentence is not."""
    own = QUOTATION.sub(lambda quote: "\0" * len(quote[0]), text)
    start = text.index(excerpt)
    return not re.search(r"\w", own[start : start + len(excerpt)]) or bool(HEARSAY.search(widen(text, excerpt)))


def main_clause(text: str, excerpt: str) -> str:
    clause = widen(text, excerpt, CLAUSE_END)
    return clause if HANGUL.search(clause) else _DESCRIPTION.sub("", clause)


def is_unmeant(text: str, excerpt: str) -> bool:
    """A question, a quotation or a stated joke."""
    asked = QUESTION.search(widen(text, excerpt, CLAUSE_END))
    return bool(asked or is_quoted(text, excerpt) or JOKE.search(text, text.index(excerpt)))


def is_no_promise(text: str, excerpt: str) -> bool:
    clause = main_clause(text, excerpt)
    return is_unmeant(text, excerpt) or bool(
        NEGATION.search(CONDITION.split(clause)[-1 if HANGUL.search(clause) else 0])
    )


def is_no_completion(text: str, excerpt: str) -> bool:
    clause = main_clause(text, excerpt)
    return is_unmeant(text, excerpt) or any(veto.search(clause) for veto in (NEGATION, WISH, PARTIAL, PLAN, CONDITION))
