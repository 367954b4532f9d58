"""Rescores the vectors closest to a query by what sets them apart from the rest of what the viewer may see.

Much of a cosine comes from what many texts share: their language, their tone, the date and the name before them.
So the query is whitened against a sample of the admitted vectors. It is to vectors what rarity is to keywords.
"""

from dataclasses import replace

import numpy as np

from memory.graph.scores import Floats
from memory.graph.search import SearchState, deviations
from memory.graph.vectors import even

LEAST, SAMPLE = 30, 512
RIDGE = 2
"""A direction counts half once it holds this many texts' worth of the sample."""
STEPS = 12


def contrasted(found: SearchState) -> SearchState:
    """The closest rows scored anew, and the best of them among the candidates."""
    embedded = found.embedded
    if found.meaning is None or found.vector is None or embedded is None or len(embedded) < LEAST:
        return found
    size, meaning = min(SAMPLE, len(embedded)), found.meaning.copy()
    sample = embedded[np.linspace(0, len(embedded) - 1, size, dtype=np.intp)]
    closest = found.closest[:size]
    candidates = np.array(found.rows)
    shortlist = np.union1d(closest, candidates[found.meaning[candidates] != 0])  # 0: it has no vector yet
    rows = np.concatenate([sample, shortlist])
    vectors = found.mirror.vectors.coarse(rows)
    cosines = vectors @ _whitened(even(found.vector), vectors[:size])
    meaning[shortlist] = deviations(cosines, found.mirror["korean"][rows], slice(size))[size:]
    best = shortlist[np.argsort(-meaning[shortlist], kind="stable")[: found.each]]
    return replace(found, meaning=meaning, rows=list(dict.fromkeys([*found.rows, *best.tolist()])))


def _whitened(query: Floats, sample: Floats) -> Floats:
    """Solves (sampleᵀ sample + RIDGE) x = query by conjugate gradients, at a sixth of a direct solver's cost."""
    solution, rest, direction = np.zeros_like(query), query.copy(), query
    for _ in range(STEPS):
        if (size := rest @ rest) < 1e-10:
            break
        image = sample @ direction @ sample + RIDGE * direction
        step = size / (direction @ image)
        solution += step * direction
        rest -= step * image
        direction = rest + direction * np.float32(rest @ rest / size)
    return solution / (np.linalg.norm(solution) or 1)
