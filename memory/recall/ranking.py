"""One score from keywords, vectors and graph distance."""

from collections.abc import Collection, Sequence

from memory.graph.search import Found

# Nearness multiplies relevance, so it reorders what fits the query and cannot promote what does not.
BY_DISTANCE = {0: 0.2, 1: 0.1, None: 0.0}
IN_SCOPE = 0.1
ADJACENT = 1.0


def rank(found: Sequence[Found], scopes: Collection[str]) -> list[Found]:
    best = max((hit.keyword for hit in found), default=0) or 1
    cosines = [hit.similarity for hit in found if hit.similarity is not None]
    low, high = min(cosines, default=0), max(cosines, default=0)

    def score(hit: Found) -> float:
        # Cosines crowd into a narrow band, so only their spread among the candidates says anything.
        meaning = 0 if hit.similarity is None else (hit.similarity - low) / max(high - low, 0.1)
        relevance = hit.keyword / best + meaning + ADJACENT * hit.adjacent
        return relevance * (1 + BY_DISTANCE[hit.distance] + IN_SCOPE * (hit.scope in scopes))

    return sorted(found, key=score, reverse=True)
