"""What following each kind of link finds out. A question is ranked against these as against any other text."""

import math
from collections.abc import Collection

import numpy as np
from cachetools import LRUCache

from memory.domain.words import HANGUL
from memory.graph.terms import terms
from memory.ports import Embedder, EmbedderDownError

Move = tuple[str, bool]
"""A link's type, and whether it is followed forwards."""

ENGLISH: dict[Move, str] = {
    ("depends_on", True): "What does it depend on, rely on or need? What is blocking it?",
    ("depends_on", False): "What breaks or is affected if it fails or slips? What depends on it?",
    ("owns", False): "Who owns it? Who is responsible for it, or in charge?",
    ("owns", True): "What do they own, or look after?",
    ("knows_about", False): "Who knows about it? Which expert can I ask?",
    ("knows_about", True): "What do they know well?",
    ("part_of", True): "Which project is it part of? Where does it belong?",
    ("part_of", False): "What are its parts? What does it include?",
    ("replaces", True): "What did it replace? What was used before it?",
    ("replaces", False): "What replaced it? What is its successor?",
    ("waits_on", True): "Whom are they waiting on?",
    ("waits_on", False): "Who is waiting on them?",
    ("commitment", False): "Who is working on it? Who will finish or unblock it, and when?",
    ("decision", False): "What was decided about it? Why did we choose it?",
}
KOREAN: dict[Move, str] = {
    ("depends_on", True): "무엇에 의존하나? 무엇이 필요한가? 무엇 때문에 막혀 있나?",
    ("depends_on", False): "그것이 멈추거나 늦어지면 무엇이 영향을 받나?",
    ("owns", False): "누가 담당하나? 담당자나 책임자는 누구인가?",
    ("owns", True): "그 사람은 무엇을 맡고 있나? 무엇을 담당하나?",
    ("knows_about", False): "누가 잘 아나? 누구에게 물어볼까? 전문가는?",
    ("knows_about", True): "그 사람은 무엇을 잘 아나?",
    ("part_of", True): "어느 프로젝트에 속하나? 소속은 어디인가?",
    ("part_of", False): "무엇으로 구성되나? 무엇이 포함되나?",
    ("replaces", True): "무엇을 대체했나? 그 전에는 무엇을 썼나?",
    ("replaces", False): "무엇으로 교체됐나? 후속은 무엇인가?",
    ("waits_on", True): "누구를 기다리고 있나?",
    ("waits_on", False): "누가 그 사람을 기다리나?",
    ("commitment", False): "누가 작업하고 있나? 누가 언제까지 끝내나?",
    ("decision", False): "무엇을 결정했나? 왜 그것을 골랐나?",
}
WORDS, LEAST = 0.5, 0.15
EITHER_WAY = 0.6
"""Neither words nor vectors tell a link's direction well."""

_vectors = LRUCache[tuple[str, str], list[float]](1000)
"""By embedder and text."""


async def affinities(question: str, moves: Collection[Move], embedder: Embedder | None) -> dict[Move, float]:
    """From 1, for the moves that the question is most like, down to `LEAST`. Any other link goes by its name."""
    described = KOREAN if HANGUL.search(question) else ENGLISH
    texts = described | {move: move[0].replace("_", " ") for move in sorted(moves) if move not in described}
    asked = set(terms(question))
    shared = np.array([len(asked & set(terms(text))) for text in texts.values()])
    scores = WORDS * (np.minimum(shared, 2) + 2.0 * (shared > 0))
    if (cosines := await _cosines(embedder, question, list(texts.values()))) is not None:
        usual = cosines[: len(described)]
        scores += (cosines - usual.mean()) / max(float(usual.std()), 0.01)
    # A question asks about two or three links, so the second and third best still count nearly in full.
    level = float(np.sort(scores)[-3:].mean())
    own = {move: math.exp(min(0, score - level)) for move, score in zip(texts, scores, strict=True)}
    return {move: max(LEAST, own[move], EITHER_WAY * own.get((move[0], not move[1]), 0)) for move in own}


async def _cosines(embedder: Embedder | None, question: str, texts: list[str]) -> np.ndarray | None:
    if embedder is None:
        return None
    known = {text: _vectors[embedder.name, text] for text in texts if (embedder.name, text) in _vectors}
    new = [text for text in dict.fromkeys(texts) if text not in known]
    try:
        asked, *vectors = await embedder.embed([question, *new])
    except EmbedderDownError:
        return None
    known |= zip(new, vectors, strict=True)
    _vectors.update({(embedder.name, text): known[text] for text in new})
    return np.asarray(np.array([known[text] for text in texts]) @ np.array(asked))
