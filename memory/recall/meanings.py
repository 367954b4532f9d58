"""What following each kind of link finds out. A question is ranked against these as against any other text."""

from collections.abc import Collection, Sequence

import numpy as np
from cachetools import LRUCache

from memory.domain.words import HANGUL, sentences
from memory.graph.terms import terms
from memory.ports import Embedder, EmbedderDownError

Move = tuple[str, bool]
"""A link's type, and whether it is followed forwards."""

ENGLISH: dict[Move, str] = {
    ("depends_on", True): "What does it depend on? What does it rely on? What does it need? What is blocking it? "
    "Which service does it use or call? What is its dependency?",
    ("depends_on", False): "What breaks if it fails? What is affected if it slips? What depends on it? "
    "What is built on it? Who uses it?",
    ("owns", False): "Who owns it? Who is its owner? Who is responsible for it? Who is in charge? Whose is it?",
    ("owns", True): "What do they own? What do they look after?",
    ("knows_about", False): "Who knows it well? Who is the expert? Whom can I ask for help?",
    ("knows_about", True): "What are they good at?",
    ("part_of", True): "Which project is it part of? Where does it belong?",
    ("part_of", False): "What are its parts? What does it include?",
    ("replaces", True): "What did it replace? What was there before? What was the old system?",
    ("replaces", False): "What replaced it? What is its successor?",
    ("waits_on", True): "Whom are they waiting on?",
    ("waits_on", False): "Who is waiting on them?",
    ("commitment", False): "Who is working on it? Who promised to do it? Who will fix or unblock it? When is it done?",
    ("decision", False): "What was decided about it? Why did we choose it?",
}
KOREAN: dict[Move, str] = {
    ("depends_on", True): "무엇에 의존하나? 무엇이 필요한가? 무엇 때문에 막혀 있나? 어떤 서비스를 쓰거나 호출하나?",
    ("depends_on", False): "그것이 멈추면 무엇이 영향을 받나? 그것이 늦어지면 무엇이 밀리나? "
    "무엇이 그것에 의존하나? 그것을 쓰는 곳은?",
    ("owns", False): "누가 담당하나? 책임자는 누구인가? 오너가 누구인가? 누가 맡고 있나?",
    ("owns", True): "그 사람은 무엇을 맡고 있나?",
    ("knows_about", False): "누가 잘 아나? 누구에게 물어볼까? 전문가는?",
    ("knows_about", True): "그 사람은 무엇을 잘하나?",
    ("part_of", True): "어느 프로젝트에 속하나? 소속은 어디인가?",
    ("part_of", False): "무엇으로 구성되나? 무엇이 포함되나?",
    ("replaces", True): "무엇을 대체했나? 그 전에는 무엇을 썼나? 예전 시스템은?",
    ("replaces", False): "무엇으로 교체됐나? 후속은 무엇인가?",
    ("waits_on", True): "누구를 기다리고 있나?",
    ("waits_on", False): "누가 그 사람을 기다리나?",
    ("commitment", False): "누가 작업하고 있나? 누가 하기로 약속했나? 누가 고치나? 언제 끝나나?",
    ("decision", False): "무엇을 결정했나? 왜 그것을 골랐나?",
}
WORDS, MOST_WORDS = 1.5, 1.5
EITHER_WAY = 0.3
"""Neither words nor vectors tell a link's direction well, so each direction gets some of the other's score."""
ALONE, EITHER_WAY_ALONE, UNASKED = 3, 0.9, -1
"""A kind of link this far ahead is all that is asked about, which leaves room for both its directions."""
NEARLY = 0.4
"""That sets in over this much of a lead, so that a cosine's rounding does not decide it."""

_vectors = LRUCache[tuple[str, str], list[float]](1000)
"""By embedder and text."""


async def affinities(question: str, moves: Collection[Move], embedder: Embedder | None) -> dict[Move, float]:
    """How like the question each move is, in deviations from the usual. Any other link goes by its name."""
    described = KOREAN if HANGUL.search(question) else ENGLISH
    texts = described | {move: move[0].replace("_", " ") for move in sorted(moves) if move not in described}
    shared = {move: set(terms(question)) & set(terms(text)) for move, text in texts.items()}

    def rarity(term: str) -> float:
        return 1 / len({move[0] for move, found in shared.items() if term in found})

    scores = WORDS * np.array([min(sum(map(rarity, sorted(found))), MOST_WORDS) for found in shared.values()])
    if (cosines := await _cosines(embedder, question, list(map(sentences, texts.values())))) is not None:
        usual = cosines[: len(described)]
        scores += (cosines - usual.mean()) / max(float(usual.std()), 0.01)
    own: dict[Move, float] = dict(zip(texts, scores.tolist(), strict=True))
    asked = max(own, key=lambda move: own[move])[0]
    lead = max(own.values()) - max(score for move, score in own.items() if move[0] != asked)
    alone = min(max(1 + (lead - ALONE) / NEARLY, 0), 1)

    def hedged(move: Move) -> float:
        gap = max(0, own.get((move[0], not move[1]), own[move]) - own[move])
        if_alone = own[move] + EITHER_WAY_ALONE * gap if move[0] == asked else min(own[move], UNASKED)
        return alone * if_alone + (1 - alone) * (own[move] + EITHER_WAY * gap)

    return {move: hedged(move) for move in own}


async def _cosines(embedder: Embedder | None, question: str, groups: Sequence[list[str]]) -> np.ndarray | None:
    """With the centre of each group of sentences."""
    if embedder is None:
        return None
    texts = dict.fromkeys(text for group in groups for text in group)
    known = {text: _vectors[embedder.name, text] for text in texts if (embedder.name, text) in _vectors}
    new = [text for text in texts if text not in known]
    try:
        asked, *vectors = await embedder.embed([question, *new])
    except EmbedderDownError:
        return None
    known |= zip(new, vectors, strict=True)
    _vectors.update({(embedder.name, text): known[text] for text in new})
    centres = np.array([np.mean([known[text] for text in group] or [asked], axis=0) for group in groups])
    return np.asarray(centres @ np.array(asked) / np.maximum(np.linalg.norm(centres, axis=1), 1e-9))
