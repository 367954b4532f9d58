"""What free words to the bot are: a request for a review, a question, or something to remember."""

from typing import Literal

from memory.domain.tasks import REFERENCE
from memory.learn.vocabulary import only_asks, pattern

_REVIEW_WORD = pattern(r"\b(?:re-?)?review\b|리뷰")
_ASKS_FOR_REVIEW = pattern(
    r"^(?:please |(?:can|could|would) you (?:please )?)?(?:re-?)?review\b(?! (?:is|was|of|meeting)\b)",
    r"리뷰\S* ?(?:좀|다시|부탁|해 ?(?:줘|주|줄|봐))|^(?:다시 |재)리뷰$",
)
_ABOUT_A_REVIEW = pattern(
    r"\b(?:i|we|who|what|when|why|is|was|did|has)\b(?! (?:need|want|would like))|\b(?:done|finished)\b",
    r"겠|게요|예정|했|완료|끝|중입|누가|언제|왜|어떻게|됐|미[루룹]|취소|[되나]면",
)


def intent(text: str) -> Literal["review", "answer", "remember"]:
    line = " ".join(text.split()).rstrip("?.!~ ")
    rest = REFERENCE.sub("", line).strip()
    if _ASKS_FOR_REVIEW.search(rest) or (
        rest != line and _REVIEW_WORD.search(rest) and not _ABOUT_A_REVIEW.search(rest)
    ):
        return "review"
    return "answer" if only_asks(text) else "remember"
