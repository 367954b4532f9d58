"""One score from keywords, vectors, the conversation round a message, graph distance, and who and when.

Scores are in deviations from the usual cosine, since raw cosines crowd into a narrow band.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from memory.domain.claims import day_end, day_start
from memory.domain.dates import find_dates
from memory.domain.words import HANGUL, fold_case
from memory.graph.search import SearchState
from memory.recall.contrast import contrasted
from memory.recall.recipes import Query, Weights

SEEDS = 40
SITTING = 10
"""How many messages on each side count as the same conversation."""
# What a message passes on to those beside it. A question passes more to the next one, which answers it.
AFTER, AFTER_A_QUESTION, BEFORE, TO_ITS_SITTING = (0.25, 0.25), (0.75, 0.25), (0.25, 0.125), 0.25
TOLD_WITHIN = 7 * 86_400
"""What happened on a day is often told of in the days after it."""
LEAST_PEAK = 3.0


def rank(found: SearchState, query: Query, centres: Collection[str], weights: Weights, now: datetime) -> list[int]:
    """The mirror's rows, best first."""
    if not found.rows:
        return []
    found = contrasted(found) if weights.contrast else found
    mirror, own = found.mirror, _relevance(found, weights, bool(HANGUL.search(query.text)))
    context = _context(found, own) if weights.neighbours else {}
    rows = np.array(list(dict.fromkeys([*found.rows, *context])))
    scores = own[rows] + weights.neighbours * np.array([context.get(row, 0) for row in rows.tolist()])
    text = fold_case(query.text)
    named = [code for name, codes in mirror.names.items() if _names(text, name) for code in codes]
    scores += weights.speaker * np.isin(mirror["owner"][rows], named)
    said = mirror["since"][rows]
    for when in find_dates(query.text, now.astimezone(ZoneInfo(query.zone)), "past")[:1] if weights.time else ():
        first, last = day_start(when.first, query.zone).timestamp(), day_end(when.last, query.zone).timestamp()
        scores += weights.time * ((first <= said) & (said <= last + TOLD_WITHIN))
    # Nearness multiplies relevance, so it reorders what fits the query and cannot promote what does not.
    in_scope = np.array([mirror.scopes[row] in query.scopes for row in rows.tolist()])
    nearness = 2 - mirror.distances(centres, rows, found.admitted) + in_scope
    scores += np.maximum(scores, 0) * weights.distance * nearness
    return list(rows[np.lexsort((-said, -scores))].tolist())


def _relevance(found: SearchState, weights: Weights, korean: bool) -> np.ndarray:
    """By row. The best keyword match counts as much as the best vector."""
    scores, peak = np.zeros(len(found.admitted), np.float32), LEAST_PEAK
    if found.meaning is not None:
        peak = max(peak, float(found.meaning.max()))
        # What is in the other language can match no keyword, so its vector speaks for both.
        foreign = found.mirror["korean"][: len(scores)] != korean
        scores += found.meaning * (weights.vectors + np.float32(weights.keywords) * foreign)
    if found.keyword is not None and (best := float(found.keyword.max())):
        scores += weights.keywords * peak / best * found.keyword
    scores[found.adjacent] += peak / 2
    return scores


def _context(found: SearchState, own: np.ndarray) -> dict[int, float]:
    passed, sitting = defaultdict[int, float](float), dict[int, float]()
    asks = found.mirror["asks"]
    for seed in sorted(found.rows, key=lambda row: -own[row])[:SEEDS]:
        if (score := float(own[seed])) <= 0:
            break
        sitting.setdefault(seed, score)
        for step, shares in ((1, AFTER_A_QUESTION if asks[seed] else AFTER), (-1, BEFORE)):
            for distance, row in enumerate(found.mirror.around(seed, step, SITTING, found.admitted)):
                sitting.setdefault(row, score)  # seeds come best first
                passed[row] += score * shares[distance] if distance < len(shares) else 0
    # Sharing a sitting lifts a message that is relevant itself, or next to one that is. It admits no other.
    return {row: passed[row] + TO_ITS_SITTING * best for row, best in sitting.items() if passed[row] or own[row] > 0}


def _names(text: str, name: str) -> bool:
    """By the whole name or its first word. A Korean particle may follow it."""
    first = name.partition(" ")[0]
    return len(first) > 1 and first in text and bool(re.search(rf"(?<!\w){re.escape(first)}(?![a-z])", text))
