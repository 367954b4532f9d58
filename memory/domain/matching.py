"""Which commitment a claim is about where no reader has linked it: by task, then thread, then subject."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from memory.domain.claims import Act, Claim
from memory.domain.commitments import Commitment
from memory.domain.tasks import REFERENCE
from memory.domain.words import HANGUL, coverage, covers, keywords, unspaced

# Words that say nothing about which work is meant.
_GENERIC = keywords("work task job thing stuff all everything pr issue finish complete done 작업 일 업무 완료 예정 다")
_REVISITS_RESULT = frozenset({Act.CHECK, Act.RESUME, Act.REPORT})

Clue = tuple[str, ...]


@lru_cache(maxsize=8192)
def topic(text: str) -> frozenset[str]:
    return keywords(REFERENCE.sub(" ", text)) - _GENERIC


def candidates(claim: Claim, commitments: Sequence[Commitment]) -> list[Commitment]:
    """All that fit equally well. More than one is a doubt for a person to settle."""
    if _is_a_promise(claim):
        return [c for c in commitments if c.is_open and _repeats(claim, c) and may_change(claim, c)][-1:]
    if claim.reader == "person":
        return []
    words = topic(claim.subject)

    def is_live(commitment: Commitment) -> bool:
        going = commitment.is_open or (claim.act in _REVISITS_RESULT and not commitment.drop)
        return (
            going and may_change(claim, commitment) and _same_verb(claim, commitment) and _same_tasks(claim, commitment)
        )

    def by_task(commitment: Commitment) -> bool:
        return not set(claim.tasks).isdisjoint(commitment.tasks)

    def by_thread(commitment: Commitment) -> bool:
        shared = bool(claim.thread) and claim.thread in commitment.threads
        return shared and (not words or coverage(words, commitment.wording) > 0.5)

    def by_subject(commitment: Commitment) -> bool:
        if words:
            return covers(words, commitment.wording)
        # "It's done" in some other thread is about that thread.
        return not claim.in_reply and not claim.tasks and here(commitment)

    def here(commitment: Commitment) -> bool:
        return commitment.claims[0].place == claim.place

    def fitting(test: Callable[[Commitment], bool], among: Sequence[Commitment]) -> list[Commitment]:
        return [commitment for commitment in among if test(commitment)]

    tests = (by_task, by_thread, by_subject) if claim.tasks else (by_thread, by_subject)
    found = next(filter(None, (fitting(is_live, fitting(test, commitments)) for test in tests)), [])
    for prefer in (lambda commitment: commitment.is_open, by_subject, here):
        found = fitting(prefer, found) or found
    if claim.act is Act.CORRECT and not words:
        return sorted(found, key=lambda commitment: commitment.claims[-1].order)[-1:]
    return found


def clues_sought(claim: Claim) -> list[Clue]:
    """Each of its `candidates` that has not changed hands has a claim with one of these among its `clues_in`."""
    who, words = (claim.speaker if claim.act is Act.ACCEPT else claim.owner).id, topic(claim.subject)
    if _is_a_promise(claim):
        return [("same", who, *sorted(topic(claim.text)), *claim.tasks)]
    if claim.reader == "person":
        return []
    word = max(sorted(words), key=len, default="")  # all of them have to be there, so one will do
    by_subject = ("word", who, word[:2] if HANGUL.match(word) else word) if word else ("place", who, claim.place)
    return [*whereabouts(claim), *([by_subject] if word or not (claim.in_reply or claim.tasks) else [])]


def clues_in(claim: Claim) -> list[Clue]:
    who, wording = claim.owner.id, f"{claim.text} {claim.subject}"
    joined = "" if wording.isascii() else unspaced(wording)
    words = {word for word in keywords(wording) if len(word) == 1 or not HANGUL.match(word)}
    words |= {joined[start : start + 2] for start, letter in enumerate(joined) if HANGUL.match(letter)}
    same = ("same", who, *sorted(topic(claim.text)), *claim.tasks)
    return [*whereabouts(claim), same, ("place", who, claim.place), *(("word", who, word) for word in words)]


def whereabouts(claim: Claim) -> list[Clue]:
    return [*(("task", task) for task in claim.tasks), *([("thread", claim.thread)] if claim.thread else [])]


def _is_a_promise(claim: Claim) -> bool:
    # "I'll ship it once #41 is merged" adds a wait to the promise to ship something.
    adds_a_wait = claim.condition and claim.verb and not (topic(claim.subject) or claim.tasks)
    return claim.act is Act.ASSERT and not adds_a_wait


def may_change(claim: Claim, commitment: Commitment) -> bool:
    """Only the person to whom it was offered can take a commitment over."""
    if claim.act is Act.ACCEPT:
        offered = commitment.offer is not None and commitment.offer.counterpart == claim.speaker
        return offered or (commitment.request is not None and commitment.owner == claim.speaker)
    return claim.owner == commitment.owner


def _repeats(claim: Claim, commitment: Commitment) -> bool:
    first = commitment.claims[0]
    return bool(topic(claim.text) or claim.tasks) and (topic(claim.text), claim.tasks) == (
        topic(first.text),
        first.tasks,
    )


def _same_verb(claim: Claim, commitment: Commitment) -> bool:
    return not claim.verb or claim.verb == commitment.claims[0].verb or claim.verb in keywords(commitment.wording)


def _same_tasks(claim: Claim, commitment: Commitment) -> bool:
    return not (claim.tasks and commitment.tasks and set(claim.tasks).isdisjoint(commitment.tasks))
