"""What free words to the bot are: a request for a review, a question, or something to remember."""

from typing import Literal

from memory.domain.tasks import REFERENCE
from memory.domain.words import pattern
from memory.learn.offline.vocabulary import CLAUSE_END, only_asks

_NUMBERED = pattern(r"\b(?:pr|pull request) ?(\d{1,9})(?!\d)|(?<![#\d])(\d{1,9})번 ?(?:pr|풀 ?리퀘스트)")
# Matched against one clause, in which § stands for each reference to a pull request.
_REVIEW = r"(?:re-?|code )?review"
_ASKS_FOR_REVIEW = pattern(
    r"(?:^|§ |^(?:hey|hi|ok|also|now) )(?:please |pls "
    rf"|(?:can|could|would|will) you (?:please |also |do a |give (?:it|this|§) a )?){_REVIEW}\b",
    rf"^(?:§:? )?(?:now |quick )?{_REVIEW}:?(?:$| §| (?:this|it|that|again|the|my|pr|pull|please|pls|once more)\b)",
    r"^(?:i need|i want|i'd like|i would like|need|can i get|could i get|do) (?:a |another |your "
    rf"|you to ){_REVIEW}\b.*§",
    r"리뷰[를도]?(?: ?(?:좀|다시|한 ?번|더))* ?(?:해 ?(?:줘(?!서)|주세요|주실|주시겠|줄래|줄 수|봐(?!야))|해$"
    r"|부탁(?:$|해|합니|드려요|드립|드릴))",
    r"^(?:§\S* |이거 |이 ?PR )?(?:다시 ?|재|코드 ?)?리뷰(?: ?(?:좀|다시|요청))?(?: §)?$",
    r"^(?:pr )?§\S* (?:\S+ ){0,2}(?:위주로|중심으로) (?:리뷰|검토)$|^review (?:\w+ ){1,3}(?:of|in) (?:pr )?§$",
    r"§\S* (?:\S+ ){0,3}(?:검토(?: 좀)? ?(?:해 ?(?:줘|주세요|줄래요?)|부탁(?:해요?|합니다|드려요|드립니다)?)"
    r"|봐 ?(?:줘|주세요|줄래요?))$",
    r"^(?:ptal:? (?:at )?|(?:please |(?:can|could) you )(?:take a )?look at |take a look at )(?:pr )?§|^§ ptal$",
)
_COMMAND = pattern(r"(?:review|리뷰) (?:pr )?§|§ 리뷰|review again|다시 리뷰")
_NOT_FOR_THE_BOT = pattern(r"^@|^\S+ ?님,? ", r"\bi(?:'ll| will) [^.!?\n]{0,200} and review\b")


def with_references(text: str) -> str:
    """With "PR 7" written as "#7"."""
    return _NUMBERED.sub(lambda found: f"#{found[1] or found[2]}", text)


def is_review_command(text: str) -> bool:
    return bool(_COMMAND.fullmatch(REFERENCE.sub("§", with_references(text)).strip().rstrip(".!")))


def intent(text: str) -> Literal["review", "answer", "remember"]:
    marked = REFERENCE.sub("§", with_references(text)).strip()
    clauses = (" ".join(clause.split()).rstrip("?.!~ ") for clause in CLAUSE_END.split(marked))
    if any(map(_ASKS_FOR_REVIEW.search, clauses)) and not _NOT_FOR_THE_BOT.search(marked):
        return "review"
    return "answer" if only_asks(text) else "remember"
