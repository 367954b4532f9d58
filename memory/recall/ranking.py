"""One score from keywords, vectors, Graphiti's order, the talk round a message, graph distance, and who and when.

Scores are in deviations from the usual cosine, since raw cosines crowd into a narrow band.
"""

import re
from collections.abc import Collection
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from memory.domain.claims import day_end, day_start
from memory.domain.dates import find_dates
from memory.domain.words import HANGUL, fold_case
from memory.graph.scores import Floats, Rows, Scores
from memory.graph.search import SearchState
from memory.recall.contrast import contrasted
from memory.recall.conversation import in_conversation
from memory.recall.recipes import Query, Weights

TOLD_WITHIN = 7 * 86_400
"""What happened on a day is often told of in the days after it."""
LEAST_PEAK = 3.0
HALF_AT_PLACE = 10
"""Where a place in Graphiti's order is worth half of the first."""


def rank(found: SearchState, query: Query, centres: Collection[str], weights: Weights, now: datetime) -> list[int]:
    """The mirror's rows, best first."""
    if not found.rows:
        return []
    fused, found = found.rows, contrasted(found) if weights.contrast else found
    mirror, (own, per_keyword) = found.mirror, _relevance(found, weights, bool(HANGUL.search(query.text)))
    rows, scores = in_conversation(found, own, query.text, per_keyword, weights.neighbours)
    if weights.keywords:  # or they would come back in through the fused order
        credit = _fusion(fused, own, set(found.adjacent))
        scores += weights.fusion * np.array([credit.get(row, 0) for row in rows.tolist()])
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


def _relevance(found: SearchState, weights: Weights, korean: bool) -> tuple[Scores, float]:
    """By row, and what a point of BM25 counts in it. The best keyword match counts as much as the best vector."""
    peak = max(LEAST_PEAK, found.meaning.max() if found.meaning else 0)
    per_keyword = weights.keywords * peak / best if found.keyword and (best := found.keyword.max()) else 0

    def of(rows: Rows) -> Floats:
        scores = np.zeros(len(rows), np.float32)
        if found.meaning:
            # What is in the other language can match no keyword, so its vector speaks for both.
            foreign = found.mirror["korean"][rows] != korean
            scores += found.meaning[rows] * (weights.vectors + np.float32(weights.keywords) * foreign)
        if found.keyword:
            scores += per_keyword * found.keyword[rows]
        if found.adjacent:
            scores[np.isin(rows, found.adjacent)] += peak / 2
        return scores

    return Scores(len(found.admitted), of), per_keyword


def _fusion(fused: list[int], own: Scores, adjacent: set[int]) -> dict[int, float]:
    """From 1 for Graphiti's first row. Equal matches come in no real order, so they share a place: the newer wins."""
    first: dict[float, int] = {}
    scored = enumerate(zip(fused, own[np.array(fused)].tolist(), strict=True))
    places = (place if row in adjacent else first.setdefault(score, place) for place, (row, score) in scored)
    return {row: 1 / (1 + place / HALF_AT_PLACE) for row, place in zip(fused, places, strict=True)}


def _names(text: str, name: str) -> bool:
    """By the whole name or its first word. A Korean particle may follow it."""
    first = name.partition(" ")[0]
    return len(first) > 1 and first in text and bool(re.search(rf"(?<!\w){re.escape(first)}(?![a-z])", text))
