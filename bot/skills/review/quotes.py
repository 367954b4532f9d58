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
SUGGESTED_LINES, SUGGESTED_CHARACTERS = 10, 1500


def in_diff(shown: Iterable[Piece], path: str) -> dict[int, str]:
    return {number: code for piece in shown if piece.path == path for number, code in piece.lines.items()}


def located(lines: Mapping[int, str], near: int, quote: str) -> int | None:
    """The nearest line with the quotation, whatever its spacing. The model may have seen more of it masked."""
    first = next((line for line in quote.split("\n") if line.strip()), "")
    parts = "".join(first.split()).split(MASK)

    def holds(number: int) -> bool:
        return any(parts) and all(part in "".join(lines[number].split()) for part in parts)

    close = (number for number in lines if abs(number - near) <= MISCOUNTED_BY)
    return min(filter(holds, close), key=lambda number: abs(number - near), default=None)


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
