"""Search always has a best hit. Where no model reads the hits, this judges which of them bear on the question."""

import math
from collections.abc import Mapping, Sequence

from memory.domain.facts import Fact
from memory.domain.words import HANGUL, coverage, keywords
from memory.graph.terms import terms
from memory.recall.evidence import Evidence, identity, words_of

# What shares few of a question's words counts only if its vector is this close.
# Translations score lower than paraphrases, and can share no words at all.
CLOSE, CLOSE_IN_TRANSLATION = 0.87, 0.83

MEASURED_WITH = "ibm-granite/granite-embedding-97m-multilingual-r2"
# The cosine that the closest of unrelated texts reaches by chance. It grows with their number.
CHANCE, PER_LOG_OF_COUNT, MOST_CHANCE = 0.765, 0.009, 0.835
ALLOWANCE, FEW_WORDS = 0.01, 2
"""A translation may be this much further, and so may the answer to a question of more than a few words."""
BRIEF, CLOSER_IF_BRIEF = 5, 0.02
"""A text of so few keywords, with its speaker's name, lies close to any query."""


def relevant(topic: frozenset[str], evidence: Sequence[Evidence], similarity: Mapping[str, float]) -> list[Evidence]:
    covered = {identity(item): coverage(topic, words_of(item)) for item in evidence}
    best, korean = max(covered.values(), default=0), any(map(HANGUL.match, topic))

    def fits(item: Evidence) -> bool:
        if covered[identity(item)] >= max(0.5, best * 0.75):
            return True
        foreign = korean != _in_korean(item)
        close = similarity.get(identity(item), 0) >= (CLOSE_IN_TRANSLATION if foreign else CLOSE)
        return close and (foreign or best < 0.5)

    fitting = [item for item in evidence if fits(item)]
    wanted = {*map(identity, fitting), *(item.replaced_by for item in fitting if isinstance(item, Fact))}
    return [item for item in evidence if identity(item) in wanted]


def bears_on(
    question: str, evidence: Sequence[Evidence], similarity: Mapping[str, float], compared: int, embedder: str
) -> bool:
    """Whether any hit is more than chance, among the `compared` vectors of the embedder of this name.

    It asks less than `relevant`, since a wrong "nothing" hides every hit.
    """
    topic, korean = keywords(question), bool(HANGUL.search(question))
    chance = min(CHANCE + PER_LOG_OF_COUNT * math.log(max(compared, 1)), MOST_CHANCE)

    def bears(item: Evidence) -> bool:
        shared = _shared(topic, words_of(item))
        if (cosine := similarity.get(identity(item))) is None:
            return shared > 0 or not topic
        if shared > 0.5 or embedder != MEASURED_WITH:  # another's cosines have another scale
            return True
        allowed = ALLOWANCE * ((korean != _in_korean(item)) + (len(topic) > FEW_WORDS))
        return cosine >= chance - allowed + CLOSER_IF_BRIEF * (len(keywords(words_of(item))) <= BRIEF)

    return any(map(bears, evidence))


def _shared(topic: frozenset[str], text: str) -> float:
    """The share of the words that the text holds. Korean endings vary, so half of a word's terms will do."""
    held = set(terms(text))
    parts = {word: set(terms(word)) for word in topic}
    found = (coverage([word], text) or len(own & held) * 2 >= len(own) > 0 for word, own in parts.items())
    return sum(found) / max(len(topic), 1)


def _in_korean(item: Evidence) -> bool:
    return bool(HANGUL.search(words_of(item).partition(" ")[2]))
