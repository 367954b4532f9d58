"""Checks what the model says is in the code: a finding's quoted line, and the lines that a suggestion replaces."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence

from bot.skills.review.codebase import Codebase
from bot.skills.review.diff import LINE_CHARACTERS, Piece
from bot.skills.review.masking import Source
from memory.domain.findings import Replacement
from memory.domain.words import MASK
from memory.redact import redact
from prompts import review as prompt

MISCOUNTED_BY = 5
TELLING_CHARACTERS = 12
"""A quotation has this many, or is half of its lines."""
MOST_OCCURRENCES = 50
SUGGESTED_LINES, SUGGESTED_CHARACTERS = 10, 1500


def in_diff(shown: Iterable[Piece], path: str) -> dict[int, str]:
    return {number: code for piece in shown if piece.path == path for number, code in piece.lines.items()}


def located(lines: Mapping[int, str], near: int, quote: str) -> int | None:
    """The nearest line of the quotation. Further off than a miscount, it has to be in only one place."""
    found = _occurrences(lines, quote)
    nearest = min((number for span in found for number in span), key=lambda number: abs(number - near), default=None)
    if nearest is None or abs(nearest - near) <= MISCOUNTED_BY:
        return nearest
    exact = [span for span in found if _squeezed("".join(lines[number] for number in span)) == _squeezed(quote)]
    return (exact or found)[0][0] if len(exact or found) == 1 else None


async def lines_quoted(codebase: Codebase, path: str, near: int, quote: str) -> dict[int, str]:
    """The masked lines wherever the quotation may be. Masking all of a file would be slow."""
    lines = await lines_round(codebase, path, near, MISCOUNTED_BY + quote.count("\n"))
    if codebase.reach != "diff" and (source := await codebase.source(path)):
        for span in (await asyncio.to_thread(_occurrences, dict(enumerate(source.raw, 1)), quote))[:MOST_OCCURRENCES]:
            lines |= await asyncio.to_thread(source.lines, span[0], span[-1], LINE_CHARACTERS)
    return lines


def _occurrences(lines: Mapping[int, str], quote: str) -> list[list[int]]:
    """Each run of lines that holds all the quoted lines, whatever their spacing. Blank ones count for nothing."""
    quoted = list(filter(None, map(_squeezed, quote.split("\n"))))
    code = {number: _squeezed(line) for number, line in lines.items()}
    numbers = sorted(number for number, line in code.items() if line)
    length = len("".join(quoted).replace(MASK, ""))

    def holds(span: list[int]) -> bool:
        # The model may have seen more of a line masked.
        if not all(part in code[n] for n, line in zip(span, quoted, strict=True) for part in line.split(MASK)):
            return False
        whole = "".join(code[number] for number in span)
        telling = length >= TELLING_CHARACTERS or 2 * length >= len(whole.replace(MASK, ""))
        return telling and all(number in code for number in range(span[0], span[-1]))

    spans = (numbers[first : first + len(quoted)] for first in range(len(numbers) - len(quoted) + 1))
    return list(filter(holds, spans)) if quoted else []


def _squeezed(code: str) -> str:
    return "".join(code.split())


async def lines_round(codebase: Codebase, path: str, line: int, distance: int) -> dict[int, str]:
    source = None if codebase.reach == "diff" else await codebase.source(path)
    return await asyncio.to_thread(source.lines, line - distance, line + distance, LINE_CHARACTERS) if source else {}


def moved_to(source: Source, line: int, code: str) -> int:
    """Where an earlier finding's line is now, or else where it was."""
    same = (number for number, raw in enumerate(source.raw, 1) if raw.strip() == code)
    return min(same, key=lambda number: abs(number - line), default=min(line, source.length))


def replacement(shown: Sequence[Piece], path: str, line: int, offered: prompt.Suggestion | None) -> Replacement | None:
    """One press on GitHub commits it, so the lines have to be exactly those that the model meant."""
    if offered is None:
        return None
    old, new = [code.rstrip() for code in offered.old.removesuffix("\n").split("\n")], offered.new.removesuffix("\n")
    small = max(len(old), new.count("\n") + 1) <= SUGGESTED_LINES and len(new) <= SUGGESTED_CHARACTERS
    plain = MASK not in offered.old + new and redact(new) == new and "\r" not in new
    if not (small and plain) or "\n".join(old) == new:
        return None
    lines = {number: code.rstrip() for number, code in in_diff(shown, path).items() if len(code) < LINE_CHARACTERS}
    starts = {start for piece in shown if piece.path == path for start in piece.hunk_starts}
    for first in range(line, line - len(old), -1):
        numbers = range(first, first + len(old))
        if [lines.get(number) for number in numbers] == old and starts.isdisjoint(numbers[1:]):
            return Replacement(first, numbers[-1], new)
    return None
