"""The two passes. The first never sees memory, so its words, and only its words, may be posted to GitHub."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from bot.reply.prompt_evidence import PromptEvidence
from bot.skills.request import Request
from bot.skills.review.diff import Piece, parts
from bot.skills.review.findings import Finding
from bot.skills.review.related_memory import elsewhere
from bot.skills.review.sources import Change
from memory.domain.facts import Fact
from memory.domain.findings import Remark, Severity
from memory.recall.evidence import Evidence
from memory.recall.recipes import REVIEW
from prompts import review as prompt

MOST_CANDIDATES = 12
CHECK_TOKENS = 90_000
TEXT = 550


@dataclass(frozen=True)
class Draft:
    summary: str
    remarks: list[Remark]
    read: list[Piece]
    failed: set[str]
    """The paths in the parts for which the model gave nothing."""
    checked: bool = False
    fixed: list[Finding] = field(default_factory=list)
    spare: int = 0
    """How many candidates there were beyond those that are checked."""


async def first_pass(
    request: Request, background: dict[str, object], split: list[list[Piece]], commit: str
) -> Draft | None:
    outputs = await asyncio.gather(*(request.ask(prompt.find(background | _code(part))) for part in split))
    answered = [(part, output) for part, output in zip(split, outputs, strict=True) if output]
    if not answered:
        return None
    remarks = [r for part, output in answered for found in output.findings if (r := _remark(found, part, commit))]
    return Draft(
        summary=answered[0][1].summary[: TEXT * 2],
        remarks=_by_severity(remarks)[:MOST_CANDIDATES],
        spare=len(_by_severity(remarks)[MOST_CANDIDATES:]),
        read=[piece for part, _ in answered for piece in part],
        failed={piece.path for part, output in zip(split, outputs, strict=True) if not output for piece in part},
    )


async def second_pass(
    request: Request,
    change: Change,
    background: dict[str, object],
    draft: Draft,
    earlier: Sequence[Finding],
    memory: Sequence[Evidence],
) -> Draft:
    """It chooses among the first pass's remarks and cannot reword them. What it adds must rest on memory."""
    commit, prompt_evidence = change.pull.head_sha, PromptEvidence(2 * REVIEW.tokens)
    candidates, before = _labelled("C", draft.remarks), _labelled("F", earlier)
    others = _labelled("R", await elsewhere(request, change.pull.item, draft.remarks))
    revisited = {finding.remark.path for finding in earlier if not finding.ending}

    def urgency(piece: Piece) -> tuple[bool, bool]:
        return not any(code_at([piece], r) is not None for r in draft.remarks), piece.path not in revisited

    split = list(parts(sorted(draft.read, key=urgency), CHECK_TOKENS))
    data = {
        **background,
        **request.setting,
        "memory": prompt_evidence.add(memory),
        "earlier": [
            _entry(key, f.remark) | {"status": f.status, "reason": f.ending and f.ending.reason}
            for key, f in before.items()
        ],
        "elsewhere": [_entry(key, finding.remark) for key, finding in others.items()],
    }

    async def check(code: list[Piece]) -> prompt.Check | None:
        here = {key: _entry(key, remark) for key, remark in candidates.items() if code_at(code, remark) is not None}
        output = await request.ask(prompt.check(data | {"candidates": list(here.values())} | _code(code)))
        return output and output.model_copy(update={"rulings": [each for each in output.rulings if each.id in here]})

    outputs = await asyncio.gather(*map(check, split))
    answered = [(code, output) for code, output in zip(split, outputs, strict=True) if output]
    rulings = {ruling.id: ruling for _, output in answered for ruling in output.rulings}
    # With nobody to tell one point from another, a line is not raised twice.
    raised = {(finding.remark.path, finding.claim.excerpt) for finding in earlier if finding.status != "fixed"}
    unruled = [
        r for key, r in candidates.items() if key not in rulings and (r.path, code_at(draft.read, r)) not in raised
    ]
    remarks = [
        replace(remark, recurs=tuple(others[other].claim.id for other in rulings[key].recurs if other in others))
        for key, remark in candidates.items()
        if key in rulings and rulings[key].ruling == "stands"
    ] + unruled
    fixed: set[str] = set()
    for code, output in answered:
        for conflict in output.conflicts:
            cited = [prompt_evidence.items.get(label) for label in dict.fromkeys(conflict.evidence)]
            current = tuple(fact.id for fact in cited if isinstance(fact, Fact) and in_force(fact, request))
            if current and len(current) == len(cited) and (remark := _remark(conflict, code, commit)):
                remarks.insert(0, replace(remark, rests_on=current))
        # A fix takes a new commit, and code that was in sight or has left the change.
        hidden = {file.path for file in change.files} - {piece.path for piece in code}
        hidden |= draft.failed | {piece.path for part in split if part is not code for piece in part}
        fixed |= {key for key in output.fixed if key in before and before[key].remark.path not in hidden}
    said = {(finding.remark.path, finding.remark.problem) for finding in earlier if finding.status != "fixed"}
    return replace(
        draft,
        remarks=_by_severity(remark for remark in remarks if (remark.path, remark.problem) not in said),
        checked=not unruled and len(answered) == len(split),
        fixed=[f for key, f in before.items() if key in fixed and not f.ending and f.remark.commit != commit],
    )


def in_force(fact: Fact, request: Request) -> bool:
    return fact.holds(request.services.clock()) and not (fact.commitment and fact.commitment.drop)


def code_at(read: Iterable[Piece], at: Remark | prompt.Finding) -> str | None:
    return next(
        (piece.lines[at.line].strip() for piece in read if piece.path == at.path and at.line in piece.lines), None
    )


def _remark(found: prompt.Finding, shown: Sequence[Piece], commit: str) -> Remark | None:
    if code_at(shown, found) is None or not found.problem.strip():
        return None
    problem, fix = found.problem.strip()[:TEXT], found.fix.strip()[:TEXT]
    return Remark(commit=commit, path=found.path, line=found.line, severity=found.severity, problem=problem, fix=fix)


def _by_severity(remarks: Iterable[Remark]) -> list[Remark]:
    return sorted(dict.fromkeys(remarks), key=lambda remark: get_args(Severity).index(remark.severity))


def _labelled[T](prefix: str, items: Iterable[T]) -> dict[str, T]:
    return {f"{prefix}{number}": item for number, item in enumerate(items, 1)}


def _entry(key: str, remark: Remark) -> dict[str, object]:
    return {"id": key, "path": remark.path, "line": remark.line, "problem": remark.problem, "fix": remark.fix}


def _code(shown: Iterable[Piece]) -> dict[str, object]:
    return {"code": [{"path": piece.path, "diff": piece.text} for piece in shown]}
