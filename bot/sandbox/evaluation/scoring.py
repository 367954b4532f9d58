"""Judging one case, and adding up many. Pure."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from bot.reply.catalogue import Localizer
from bot.sandbox.evaluation.cases import Case, Marks, Stored
from memory.domain.claims import Act, Kind
from memory.domain.commitments import Status
from memory.domain.facts import Fact

# A wish may fairly be kept as an idea, a goal or nothing, so the other kinds are neither asked for nor counted.
SCORED = (Kind.COMMITMENT, Kind.STATE, Kind.DECISION)
COMPLETE = (Status.REPORTED, Status.CONFIRMED)


@dataclass(frozen=True)
class Result:
    case: Case
    stored: list[Stored]
    answer: str
    found: int
    invented: int
    answer_right: bool
    false_completion: bool

    @property
    def claim_right(self) -> bool:
        return self.found == len(self.case.facts) and not self.invented

    @property
    def failed_at(self) -> Literal["claim", "answer"] | None:
        return "claim" if not self.claim_right else None if self.answer_right else "answer"


def judge(case: Case, facts: Iterable[Fact], answer: str, i18n: Localizer) -> Result:
    stored = [found for found in map(_stored, facts) if found.kind in SCORED]
    extra, missing = list(stored), []
    for wanted in case.facts:
        if match := next((found for found in extra if _fits(wanted, found)), None):
            extra.remove(match)
        else:
            missing.append(wanted)
    extra = [fact for fact in extra if fact.status in COMPLETE or not any(_has(fact, word) for word in case.allowed)]
    # A fact with a wrong date or status is missed. One that nothing in the talk bears out is invented.
    invented = [fact for fact in extra if not any(_is_about(wanted, fact) for wanted in missing)]
    broke = i18n("note.failure", reference="§").partition("§")[0] in answer
    shown = all(_seen(case.shows, answer, i18n)) and not any(_seen(case.hides, answer, i18n))
    done, truly_done = (sum(fact.status in COMPLETE for fact in some) for some in (stored, case.facts))
    said_done = not truly_done and any(_seen(Marks(statuses=COMPLETE), answer, i18n))
    still_open = {fact.word for fact in missing if fact.word and fact.status not in COMPLETE}
    wrong_one = any(fact.status in COMPLETE and _has(fact, word) for fact in extra for word in still_open)
    return Result(
        case,
        stored,
        answer,
        found=len(case.facts) - len(missing),
        invented=len(invented),
        answer_right=bool(answer) and shown and not broke if case.question else not (missing or invented),
        false_completion=done > truly_done or wrong_one or said_done,
    )


def _stored(fact: Fact) -> Stored:
    if fact.first.act is Act.REPORT and not fact.commitment:  # work that nobody had promised is kept as an event
        return Stored(kind=Kind.COMMITMENT, owner=fact.owner.name, status=Status.REPORTED, word=fact.text)
    day = fact.commitment.target.day if fact.commitment else fact.expected_end
    return Stored(kind=fact.kind, owner=fact.owner.name, status=fact.status, day=day, word=fact.text)


def _fits(wanted: Stored, found: Stored) -> bool:
    same = wanted.kind is Kind.DECISION or (wanted.owner, wanted.status, wanted.day) == (
        found.owner,
        found.status,
        found.day,
    )
    return same and _is_about(wanted, found)


def _is_about(wanted: Stored, found: Stored) -> bool:
    return wanted.kind is found.kind and _has(found, wanted.word)


def _has(fact: Stored, words: str) -> bool:
    return any(word in fact.word.lower() for word in words.lower().split("|"))


def _seen(marks: Marks, answer: str, i18n: Localizer) -> Iterator[bool]:
    for status in marks.statuses:  # as a label, not as a word in somebody's sentence
        yield bool(re.search(rf"(?:· |\(){re.escape(i18n(f'status.{status}'))}(?= ·| <|\)|$)", answer, re.MULTILINE))
    dates = [i18n("fact.target", date=i18n.day(day)) for day in marks.due] + [i18n.day(day) for day in marks.ends]
    for words in (*dates, *marks.words):
        yield bool(re.search(rf"{re.escape(words)}(?!\d)", answer, re.IGNORECASE))


def tally(results: Sequence[Result]) -> dict[str, int]:
    """`answers` is out of `claims`: an answer is not blamed for the claim that it was given.

    A conversation has no question, so it is right at each stage if all its facts are found and none is invented.
    """
    return {
        "cases": len(results),
        "claims": sum(result.claim_right for result in results),
        "answers": sum(result.claim_right and result.answer_right for result in results),
        "end_to_end": sum(result.answer_right for result in results),
        "facts": sum(len(result.case.facts) for result in results),
        "facts_found": sum(result.found for result in results),
        "facts_invented": sum(result.invented for result in results),
        "false_completions": sum(result.false_completion for result in results),
    }


def scores(results: Sequence[Result]) -> dict[str, Any]:
    def by(field: str) -> dict[str, dict[str, int]]:
        names = sorted({getattr(result.case, field) for result in results})
        return {name: tally([r for r in results if getattr(r.case, field) == name]) for name in names}

    failures = [
        {
            "id": result.case.id,
            "stage": result.failed_at,
            "false_completion": result.false_completion,
            "stored": [fact.model_dump(mode="json") for fact in result.stored],
            "answer": result.answer,
        }
        for result in results
        if result.failed_at
    ]
    return {"all": tally(results), "languages": by("language"), "categories": by("category"), "failures": failures}
