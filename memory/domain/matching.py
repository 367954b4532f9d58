"""Which commitment a claim is about where no reader has linked it: by task, then thread, then subject."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from memory.domain.claims import Act, Claim
from memory.domain.commitments import Commitment
from memory.domain.tasks import REFERENCE
from memory.domain.words import coverage, covers, keywords

# Words that say nothing about which work is meant.
_GENERIC = keywords("work task job thing stuff all everything pr issue finish complete done 작업 일 업무 완료 예정 다")
_REVISITS_RESULT = frozenset({Act.CHECK, Act.RESUME, Act.REPORT})


@lru_cache(maxsize=8192)
def topic(text: str) -> frozenset[str]:
    return keywords(REFERENCE.sub(" ", text)) - _GENERIC


def candidates(claim: Claim, commitments: Sequence[Commitment]) -> list[Commitment]:
    """All that fit equally well. More than one is a doubt for a person to settle."""
    allowed = [commitment for commitment in commitments if may_change(claim, commitment)]
    # "I'll ship it once #41 is merged" adds a wait to the promise to ship something.
    adds_a_wait = claim.condition and claim.verb and not (topic(claim.subject) or claim.tasks)
    if claim.act is Act.ASSERT and not adds_a_wait:
        return [commitment for commitment in allowed if commitment.is_open and _repeats(claim, commitment)][-1:]
    if claim.reader == "person":
        return []
    live = [c for c in allowed if c.is_open or (claim.act in _REVISITS_RESULT and not c.drop)]
    if claim.verb or claim.tasks:
        live = [commitment for commitment in live if _same_verb(claim, commitment) and _same_tasks(claim, commitment)]
    words = topic(claim.subject)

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

    def fitting(test: Callable[[Commitment], bool], among: list[Commitment]) -> list[Commitment]:
        return [commitment for commitment in among if test(commitment)]

    found = fitting(by_task, live) or fitting(by_thread, live) or fitting(by_subject, live)
    for prefer in (lambda commitment: commitment.is_open, by_subject, here):
        found = fitting(prefer, found) or found
    if claim.act is Act.CORRECT and not words:
        return sorted(found, key=lambda commitment: commitment.claims[-1].order)[-1:]
    return found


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
