"""The two passes. The first never sees memory, so its words, and only its words, may be posted to GitHub."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from bot.reply.prompt_evidence import PromptEvidence
from bot.skills.request import Request
from bot.skills.review.codebase import Codebase
from bot.skills.review.diff import Piece, parts
from bot.skills.review.findings import Finding
from bot.skills.review.quotes import in_diff, lines_quoted, lines_round, located, moved_to, replacement
from bot.skills.review.related_memory import elsewhere
from bot.skills.review.sources import Change
from bot.skills.review.tools import LINE_CHARACTERS, Looked, Lookups
from bot.skills.review.uses import changed_uses
from memory.domain.facts import Fact
from memory.domain.findings import Remark, Severity
from memory.recall.evidence import Evidence
from memory.recall.recipes import REVIEW
from prompts import review as prompt

MOST_CANDIDATES = 12
CHECK_TOKENS = 90_000
TEXT = 550
EXCERPT_LINES, MOST_PLACES = 12, 3


@dataclass(frozen=True)
class Candidate:
    remark: Remark
    code: str
    """Its line, as the repository has it."""
    places: tuple[tuple[str, int], ...] = field(default=(), compare=False)
    """Other lines that show it to be true."""


@dataclass(frozen=True)
class Draft:
    summary: str
    candidates: list[Candidate]
    read: list[Piece]
    failed: set[str]
    """The paths in the parts for which the model gave nothing."""
    looked: Looked
    checked: bool = False
    fixed: list[Finding] = field(default_factory=list)
    spare: int = 0
    """How many candidates there were beyond those that are checked."""
    misquoted: int = 0


async def first_pass(
    request: Request, codebase: Codebase, background: dict[str, object], split: list[list[Piece]], commit: str
) -> Draft | None:
    looked = Looked()

    async def find(part: list[Piece]) -> prompt.Review | None:
        if codebase.reach == "diff":
            return await request.ask(prompt.find(background | _code(part), with_tools=False))
        lookups = Lookups(codebase, looked)
        data = background | _code(part) | {"uses": await changed_uses(codebase, lookups, part)}
        return await request.ask(prompt.find(data, with_tools=True), lookups.tools)

    outputs = await asyncio.gather(*map(find, split))
    answered = [(part, output) for part, output in zip(split, outputs, strict=True) if output]
    if not answered:
        return None
    read = [piece for part, _ in answered for piece in part]
    found = [await _candidate(each, read, codebase, commit) for _, output in answered for each in output.findings]
    candidates = _by_severity(filter(None, found))
    return Draft(
        summary=answered[0][1].summary[: TEXT * 2],
        candidates=candidates[:MOST_CANDIDATES],
        spare=len(candidates[MOST_CANDIDATES:]),
        misquoted=found.count(None),
        read=read,
        failed={piece.path for part, output in zip(split, outputs, strict=True) if not output for piece in part},
        looked=looked,
    )


async def second_pass(
    request: Request,
    change: Change,
    codebase: Codebase,
    background: dict[str, object],
    draft: Draft,
    earlier: Sequence[Finding],
    memory: Sequence[Evidence],
) -> Draft:
    """It chooses among the first pass's remarks and cannot reword them. What it adds must rest on memory."""
    commit, prompt_evidence = change.pull.head_sha, PromptEvidence(2 * REVIEW.tokens)
    candidates, before = _labelled("C", draft.candidates), _labelled("F", earlier)
    others = _labelled("R", await elsewhere(request, change.pull.item, [each.remark for each in draft.candidates]))
    still_open = [finding for finding in earlier if not finding.ending]
    revisited = {finding.remark.path for finding in still_open}

    def urgency(piece: Piece) -> tuple[bool, bool]:
        return not any(_lies_in([piece], each.remark) for each in draft.candidates), piece.path not in revisited

    split = list(parts(sorted(draft.read, key=urgency), CHECK_TOKENS))
    afar = await _places_now(codebase, [finding for finding in still_open if finding.remark.outside])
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
    remembers = bool(memory or request.personal.facts or any(f.status == "dismissed" for f in earlier))
    # A dismissed nit settles no fault.
    faults = {key: f for key, f in before.items() if f.remark.is_fault and f.status != "fixed"}
    blank = {"memory": [], "elsewhere": [], "earlier": [_entry(k, f.remark) for k, f in faults.items()]}

    async def check(code: list[Piece]) -> prompt.Check | None:
        first = code is split[0]
        here = {key: c for key, c in candidates.items() if (first if c.remark.outside else _lies_in(code, c.remark))}
        if not (here or memory or still_open):
            return prompt.Check(rulings=[], fixed=[], conflicts=[])
        output = await _ask(request, codebase, data | _code(code), here, afar if first else ())
        if output is None:
            return None
        rulings = {each.id: each for each in output.rulings}
        # Whatever cause it names, a call that saw memory cannot drop a fault. One that sees none rules on it again.
        doubted = {
            key: here[key]
            for key, each in rulings.items()
            if remembers and here[key].remark.is_fault and each.ruling in ("unsupported", "repeats")
            if not (each.ruling == "repeats" and _was_raised(here[key], faults.values()))
        }
        if doubted:
            again = await _ask(request, codebase, background | blank | _code(code), doubted)
            rulings = {key: each for key, each in rulings.items() if key not in doubted}
            rulings |= {each.id: each for each in (again.rulings if again else ())}
        return output.model_copy(update={"rulings": list(rulings.values())})

    outputs = await asyncio.gather(*map(check, split))
    answered = [(code, output) for code, output in zip(split, outputs, strict=True) if output]
    rulings = {ruling.id: ruling for _, output in answered for ruling in output.rulings}
    # With nobody to tell one point from another, a line is not raised twice.
    unruled = [each for key, each in candidates.items() if key not in rulings and not _was_raised(each, earlier)]
    kept: list[Candidate] = []
    for key, candidate in candidates.items():
        if (ruled := rulings.get(key)) and _stays(candidate, ruled, earlier, [*kept, *unruled]):
            recurs = tuple(others[other].claim.id for other in ruled.recurs if other in others)
            raised = ruled.ruling in ("commented", "repeats") and bool(background["comments"])
            kept.append(replace(candidate, remark=replace(candidate.remark, recurs=recurs, raised=raised)))
    kept += unruled
    fixed, misquoted = set[str](), draft.misquoted
    for code, output in answered:
        for conflict in output.conflicts:
            cited = [prompt_evidence.items.get(label) for label in dict.fromkeys(conflict.evidence)]
            current = tuple(fact.id for fact in cited if isinstance(fact, Fact) and in_force(fact, request))
            found = _quoted(conflict, in_diff(code, conflict.path), commit)
            misquoted += not found
            if current and len(current) == len(cited) and found:
                kept.insert(0, replace(found, remark=replace(found.remark, rests_on=current)))
        # A fix takes a new commit, and code that was in sight or has left the change.
        hidden = {file.path for file in change.files} - {piece.path for piece in code}
        hidden |= draft.failed | {piece.path for part in split if part is not code for piece in part}
        seen_afar = {path for path, _ in afar if code is split[0]}
        for key in before.keys() & output.fixed:
            remark = before[key].remark
            if remark.path in seen_afar if remark.outside else remark.path not in hidden:
                fixed.add(key)
    said = {(finding.remark.path, finding.remark.problem) for finding in earlier if finding.status != "fixed"}
    return replace(
        draft,
        candidates=_by_severity(each for each in kept if (each.remark.path, each.remark.problem) not in said),
        misquoted=misquoted,
        checked=not unruled and len(answered) == len(split),
        fixed=[f for key, f in before.items() if key in fixed and not f.ending and f.remark.commit != commit],
    )


def in_force(fact: Fact, request: Request) -> bool:
    return fact.holds(request.services.clock()) and not (fact.commitment and fact.commitment.drop)


async def _ask(
    request: Request,
    codebase: Codebase,
    data: dict[str, object],
    candidates: Mapping[str, Candidate],
    places: Iterable[tuple[str, int]] = (),
) -> prompt.Check | None:
    excerpts: dict[str, dict[int, str]] = {}
    for path, line in (*(place for each in candidates.values() for place in each.places), *places):
        excerpts.setdefault(path, {}).update(await lines_round(codebase, path, line, EXCERPT_LINES))
    shown = {
        "candidates": [_entry(key, each.remark) for key, each in candidates.items()],
        "other_code": [
            {"path": path, "lines": {number: lines[number][:LINE_CHARACTERS] for number in sorted(lines)}}
            for path, lines in excerpts.items()
        ],
    }
    output = await request.ask(prompt.check(data | shown))
    return output and output.model_copy(update={"rulings": [each for each in output.rulings if each.id in candidates]})


async def _places_now(codebase: Codebase, findings: Iterable[Finding]) -> list[tuple[str, int]]:
    """Those that can be seen again, if only to be gone."""
    places = []
    for finding in findings if codebase.reach != "diff" else ():
        path, line = finding.remark.path, finding.remark.line
        source = await codebase.source(path)
        if path not in codebase.failed:
            places.append((path, moved_to(source, line, finding.claim.excerpt) if source else line))
    return places


async def _candidate(found: prompt.Finding, read: Sequence[Piece], codebase: Codebase, commit: str) -> Candidate | None:
    diff = in_diff(read, found.path)
    lines = await lines_quoted(codebase, found.path, found.line, found.quote) | diff
    if (candidate := _quoted(found, lines, commit)) is None:
        return None
    path, line = found.path, candidate.remark.line
    remark = replace(
        candidate.remark, outside=line not in diff, replacement=replacement(read, path, line, found.suggestion)
    )
    cited = [(place.path, place.line) for place in found.shown_by[:MOST_PLACES]]
    places = [(path, line)] * remark.outside + [place for place in cited if await lines_round(codebase, *place, 0)]
    return Candidate(remark, candidate.code, tuple(places))


def _quoted(found: prompt.Point, lines: Mapping[int, str], commit: str) -> Candidate | None:
    line = located(lines, found.line, found.quote)
    if line is None or not found.problem.strip():
        return None
    remark = Remark(
        commit=commit,
        path=found.path,
        line=line,
        severity=found.severity,
        category=found.category,
        problem=found.problem.strip()[:TEXT],
        fix=found.fix.strip()[:TEXT],
    )
    return Candidate(remark, lines[line].strip())


def _lies_in(code: Iterable[Piece], remark: Remark) -> bool:
    return remark.line in in_diff(code, remark.path)


def _stays(candidate: Candidate, ruled: prompt.Ruling, earlier: Sequence[Finding], kept: Sequence[Candidate]) -> bool:
    """A true fault is left out only if the verdict counts it already."""
    if ruled.ruling in ("stands", "unsupported"):
        return ruled.ruling == "stands"
    counted = [*(finding.remark for finding in earlier if finding.status != "fixed"), *(each.remark for each in kept)]
    repeated = ruled.ruling == "repeats" and any(remark.is_fault for remark in counted)
    return candidate.remark.is_fault and not (repeated or _was_raised(candidate, earlier))


def _was_raised(candidate: Candidate, earlier: Iterable[Finding]) -> bool:
    return any(
        (finding.remark.path, finding.claim.excerpt) == (candidate.remark.path, candidate.code)
        for finding in earlier
        if finding.status != "fixed" and (finding.remark.is_fault or not candidate.remark.is_fault)
    )


def _by_severity(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(dict.fromkeys(candidates), key=lambda each: get_args(Severity).index(each.remark.severity))


def _labelled[T](prefix: str, items: Iterable[T]) -> dict[str, T]:
    return {f"{prefix}{number}": item for number, item in enumerate(items, 1)}


def _entry(key: str, remark: Remark) -> dict[str, object]:
    return {"id": key} | {name: getattr(remark, name) for name in ("path", "line", "category", "problem", "fix")}


def _code(shown: Iterable[Piece]) -> dict[str, object]:
    return {"code": [{"path": piece.path, "diff": piece.text} for piece in shown]}
