"""Rescores messages by the talk round them: a subject is named in a few turns, and discussed in those between."""

import numpy as np

from memory.graph.scores import Floats, Mask, Rows, Scores
from memory.graph.search import SearchState
from memory.graph.terms import terms

SEEDS = 40
MOST_MESSAGES, REACH = 40, 300
"""A match reaches this many terms along its conversation: over many short turns, or a few long ones."""
BACKWARDS = 0.6
"""A subject is mostly discussed after it is named."""
# What a message passes on to those beside it. A question passes more to the next one, which answers it.
AFTER, AFTER_A_QUESTION, BEFORE = (0.25, 0.25), (0.75, 0.25), (0.25, 0.125)
STRETCH, BORROWED = 0.3, 0.75
"""How much the matches round a message count, and the query's words that they hold and it lacks."""
BREVITY, FULL_LENGTH = 0.15, 30
"""A turn of fewer terms says less of its stretch's subject, and "yeah, right" says nothing."""
OPENING = 0.4
"""What opens a conversation brings its news, and the replies take that as known."""


def in_conversation(
    found: SearchState, own: Scores, text: str, per_keyword: float, weight: float
) -> tuple[Rows, Floats]:
    """The candidates and the messages near them, with their scores.

    `own` is each row's score by itself, in which a point of BM25 for `text` counts `per_keyword`.
    """
    candidates = np.array(found.rows)
    seeds = candidates[np.argsort(-own[candidates], kind="stable")[:SEEDS]]
    if not (weight and len(seeds := seeds[own[seeds] > 0])):
        return candidates, own[candidates]
    rows, nearness, passed, opens = _reach(found, seeds)
    best, beside = own[seeds[0]], own[seeds] @ passed
    # Squared, so that a few good matches outweigh many faint ones.
    stretch = STRETCH * own[seeds] ** 2 / best @ nearness
    at = rows.searchsorted(seeds)
    reached = np.count_nonzero(nearness, axis=0) > np.isin(rows, seeds)  # by a match other than itself
    for term in found.matches.by_term(terms(text), rows) if found.matches and reached.any() else ():
        holding = np.flatnonzero(term[at])
        lent = (term[at[holding], None] * nearness[holding]).max(axis=0, initial=0)
        stretch += BORROWED * per_keyword * np.maximum(lent - term, 0)
    stretch += BREVITY * best * np.log(found.mirror["length"][rows].clip(1, FULL_LENGTH) / FULL_LENGTH) * reached
    scores = own[rows] + weight * (beside + stretch + OPENING * np.maximum(own[rows], 0) * opens)
    # Much talk must not bury a fact or a lone note: the best match by itself ties with the best in its stretch.
    scores = np.maximum(scores, own[rows] * max(scores.max() / best, 1))
    # A stretch lifts a message that is relevant itself, or next to one that is. It admits no other.
    kept = (beside > 0) | (own[rows] > 0) | np.isin(rows, candidates)
    return rows[kept], scores[kept]


def _reach(found: SearchState, seeds: Rows) -> tuple[Rows, Floats, Floats, Mask]:
    """The rows, and for each seed and row: how near they are, from 1 to 0, and the share that the seed passes on.

    Last, which of the rows open a conversation.
    """
    mirror = found.mirror
    walks = [
        (number, step, np.array(others))
        for number, seed in enumerate(seeds.tolist())
        for step in (1, -1)
        if (others := list(mirror.around(seed, step, MOST_MESSAGES, found.admitted)))
    ]
    rows = np.unique(np.concatenate([found.rows, *(walk for *_, walk in walks)]))
    nearness, passed = np.zeros((2, len(seeds), len(rows)), np.float32)
    nearness[np.arange(len(seeds)), rows.searchsorted(seeds)] = 1
    for number, step, walk in walks:
        at, lengths = rows.searchsorted(walk), mirror["length"][walk]
        fading = np.maximum(1 - (lengths.cumsum() - lengths) / REACH, 0)
        nearness[number, at] = fading if step > 0 else fading * BACKWARDS
        shares = BEFORE if step < 0 else AFTER_A_QUESTION if mirror["asks"][seeds[number]] else AFTER
        passed[number, at[: len(shares)]] = shares[: len(at)]
    before = {number: walk for number, step, walk in walks if step < 0}
    firsts = [walk[-1] for walk in before.values() if len(walk) < MOST_MESSAGES]
    firsts += [seeds[number] for number, *_ in walks if number not in before]
    return rows, nearness, passed, np.isin(rows, firsts)
