"""A pull request's files as numbered pieces of text, in the order and the amount in which they are read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchSet

from bot.skills.review.masking import Source, hidden, holds_credentials, masked_lines
from integrations.github import File
from memory.domain.episodes import digest
from memory.domain.words import MASK
from prompts import tokens

PIECE_TOKENS = 6000
LINE_CHARACTERS = 1000
SURROUNDING_LINES = 20
_ENCODED = re.compile(r"[A-Za-z0-9+/=]{40,}")
_GENERATED = re.compile(
    r"(?:^|/)(?:vendor|node_modules|dist|generated|__generated__|__snapshots__)/"
    r"|(?:\.lock|\.lockb|-lock\.json|-lock\.yaml|go\.sum|\.min\.\w+|\.map|\.snap|\.svg|\.pb\.go|_pb2\.pyi?)$"
)


@dataclass(frozen=True)
class Piece:
    path: str
    text: str
    lines: dict[int, str]
    """The new side's lines that lie in a hunk. Only these can be commented on in GitHub."""
    hunk_starts: frozenset[int]
    edits: list[tuple[int, str, str]]
    """Each added or removed line: where it is on the new side, its sign and its code."""


@dataclass(frozen=True)
class _Row:
    code: str
    """It starts with its sign."""
    at: int = 0
    """On the new side. For a removed line, that of the line after it."""
    numbered: bool = False


def is_generated(path: str) -> bool:
    return bool(_GENERATED.search(path))


def is_withheld(file: File) -> bool:
    return holds_credentials(file.path) or holds_credentials(file.previous_path or "")


def content_hash(file: File) -> str:
    return (file.sha or digest(file.patch or ""))[:12]


def pieces(file: File, whole: Source | None = None) -> list[Piece]:
    """Empty for a binary, a pure rename, a mode change or a huge file. `whole` is the file's new text."""
    try:
        hunks = list(PatchSet(f"--- a/file\n+++ b/file\n{file.patch}\n")[0]) if file.patch else []
    except UnidiffParseError:
        return []
    raw = list(_rows(hunks, whole.raw if whole else []))
    rows = map(_hidden, raw) if is_withheld(file) else _masked(raw, whole)
    return [
        Piece(
            file.path,
            "\n".join(f"{row.at if row.numbered else ''} {row.code}" for row in group),
            {row.at: row.code[1:] for row in group if row.numbered},
            frozenset(hunk.target_start for hunk in hunks),
            [(row.at, row.code[0], row.code[1:]) for row in group if row.code.startswith(("+", "-"))],
        )
        for group in batches(((row, tokens(row.code) + 2) for row in rows), PIECE_TOKENS)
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


def _rows(hunks: list[Hunk], whole: list[str]) -> Iterator[_Row]:
    def surrounding(first: int, end: int) -> Iterator[_Row]:
        return (_Row(f" {line.rstrip()}", at) for at, line in enumerate(whole[first:end], first + 1))

    # A hunk that leaves no line on the new side is numbered by the line before it.
    starts = [hunk.target_start - bool(hunk.target_length) for hunk in hunks]
    shown = 0
    for hunk, start, following in zip(hunks, starts, [*starts[1:], len(whole)], strict=False):
        end, at = start + hunk.target_length, start + 1
        yield _Row(f"@@ {hunk.section_header}".rstrip(), at)
        yield from surrounding(max(shown, start - SURROUNDING_LINES), start)
        for line in hunk:
            yield _Row(line.line_type + line.value.rstrip("\r\n"), at, numbered=bool(line.target_line_no))
            at += bool(line.target_line_no)
        shown = min(end + SURROUNDING_LINES, following)
        yield from surrounding(end, shown)


def _hidden(row: _Row) -> _Row:
    return replace(row, code="@@" if row.code.startswith("@@") else row.code[0] + hidden(row.code[1:]))


def _masked(rows: list[_Row], whole: Source | None) -> Iterator[_Row]:
    """Before numbers go between the lines of a key. The whole file can show a secret that a hunk alone does not."""
    for row, code in zip(rows, masked_lines([row.code[: 4 * LINE_CHARACTERS] for row in rows]), strict=True):
        if whole and row.at and code == row.code:
            if code.startswith(("+", " ")):
                if row.at <= whole.length and whole.line(row.at) != whole.raw[row.at - 1]:
                    code = code[0] + whole.line(row.at).rstrip()
            elif _ENCODED.search(code) and MASK in "".join(whole.lines(row.at - 1, row.at, LINE_CHARACTERS).values()):
                code = code[0] + _ENCODED.sub(MASK, code[1:])  # a removed line, or a heading, from the middle of a key
        yield replace(row, code=code[: LINE_CHARACTERS + 1])
