"""A pull request's files as numbered pieces of text, in the order and the amount in which they are read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchSet

from integrations.github import File
from memory.domain.episodes import digest
from prompts import tokens

PIECE_TOKENS = 6000
LINE_CHARACTERS = 1000
SURROUNDING_LINES = 20
_GENERATED = re.compile(
    r"(?:^|/)(?:vendor|node_modules|dist|generated|__generated__|__snapshots__)/"
    r"|(?:\.lock|\.lockb|-lock\.json|-lock\.yaml|go\.sum|\.min\.\w+|\.map|\.snap|\.svg|\.pb\.go|_pb2\.pyi?)$"
)


@dataclass(frozen=True)
class Piece:
    path: str
    text: str
    lines: dict[int, str]
    """The new side's lines that lie in a hunk. Only these can be cited, or commented on in GitHub."""


def is_generated(file: File) -> bool:
    return bool(_GENERATED.search(file.path))


def content_hash(file: File) -> str:
    return (file.sha or digest(file.patch or ""))[:12]


def pieces(file: File, whole: str | None = None) -> list[Piece]:
    """Empty for a binary, a pure rename, a mode change or a huge file. `whole` is the file's new text."""
    try:
        hunks = list(PatchSet(f"--- a/file\n+++ b/file\n{file.patch}\n")[0]) if file.patch else []
    except UnidiffParseError:
        return []
    rows = _rows(hunks, whole.split("\n") if whole else [])
    return [
        Piece(
            file.path,
            "\n".join(f"{number or ''} {code}" for number, code in group),
            {number: code[1:] for number, code in group if number},
        )
        for group in batches(((row, tokens(row[1]) + 2) for row in rows), PIECE_TOKENS)
    ]


def parts(ordered: Iterable[Piece], budget: int) -> Iterator[list[Piece]]:
    return batches(((piece, tokens(piece.path + piece.text)) for piece in ordered), budget)


def batches[T](costed: Iterable[tuple[T, int]], budget: int) -> Iterator[list[T]]:
    batch: list[T] = []
    spent = 0
    for item, cost in costed:
        if batch and spent + cost > budget:
            yield batch
            batch, spent = [], 0
        batch.append(item)
        spent += cost
    if batch:
        yield batch


def _rows(hunks: list[Hunk], whole: list[str]) -> Iterator[tuple[int | None, str]]:
    # A hunk that leaves no line on the new side is numbered by the line before it.
    starts = [hunk.target_start - bool(hunk.target_length) for hunk in hunks]
    shown = 0
    for hunk, start, following in zip(hunks, starts, [*starts[1:], len(whole)], strict=False):
        end = start + hunk.target_length
        yield None, f"@@ {hunk.section_header[:LINE_CHARACTERS]}".rstrip()
        yield from _surrounding(whole[max(shown, start - SURROUNDING_LINES) : start])
        for line in hunk:
            yield line.target_line_no, line.line_type + line.value.rstrip("\r\n")[:LINE_CHARACTERS]
        shown = min(end + SURROUNDING_LINES, following)
        yield from _surrounding(whole[end:shown])


def _surrounding(lines: list[str]) -> Iterator[tuple[None, str]]:
    return ((None, f" {line.rstrip()[:LINE_CHARACTERS]}") for line in lines)
