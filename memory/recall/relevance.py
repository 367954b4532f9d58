"""Search always has a best hit. Where no model reads the hits, this judges which of them bear on the question."""

from collections.abc import Mapping, Sequence

from memory.domain.facts import Fact
from memory.domain.words import HANGUL, coverage
from memory.recall.evidence import Evidence, identity, words_of

# What shares few of a question's words counts only if its vector is this close.
# Translations score lower than paraphrases, and can share no words at all.
CLOSE, CLOSE_IN_TRANSLATION = 0.87, 0.83


def relevant(topic: frozenset[str], evidence: Sequence[Evidence], similarity: Mapping[str, float]) -> list[Evidence]:
    covered = {identity(item): coverage(topic, words_of(item)) for item in evidence}
    best, korean = max(covered.values(), default=0), any(map(HANGUL.match, topic))

    def fits(item: Evidence) -> bool:
        if covered[identity(item)] >= max(0.5, best * 0.75):
            return True
        foreign = korean != bool(HANGUL.search(words_of(item).partition(" ")[2]))
        close = similarity.get(identity(item), 0) >= (CLOSE_IN_TRANSLATION if foreign else CLOSE)
        return close and (foreign or best < 0.5)

    fitting = [item for item in evidence if fits(item)]
    wanted = {*map(identity, fitting), *(item.replaced_by for item in fitting if isinstance(item, Fact))}
    return [item for item in evidence if identity(item) in wanted]
