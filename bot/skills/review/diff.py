"""A pull request's files as numbered text, within a token budget."""

from collections.abc import Sequence
from dataclasses import dataclass

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from integrations.github import File
from prompts import tokens


@dataclass(frozen=True)
class Numbered:
    file: File
    text: str
    lines: dict[int, str]
    """The new side's lines that lie in a hunk. Only these can be cited, or commented on in GitHub."""


def numbered(file: File) -> Numbered | None:
    """None where GitHub gives no patch: a binary, a pure rename, a mode change, or a huge file."""
    try:
        hunks = PatchSet(f"--- a/file\n+++ b/file\n{file.patch}\n")[0] if file.patch else []
    except UnidiffParseError:
        return None
    rows, lines = [], {}
    for hunk in hunks:
        rows.append(f"@@ {hunk.section_header}".rstrip())
        for line in hunk:
            code = line.value.rstrip("\r\n")
            rows.append(f"{line.target_line_no or ''} {line.line_type}{code}")
            if line.target_line_no:
                lines[line.target_line_no] = code
    return Numbered(file, "\n".join(rows), lines) if rows else None


def within(files: Sequence[File], budget: int) -> tuple[list[Numbered], list[File]]:
    """The files that fit, and those that were not read."""
    read, unread = [], []
    for file in files:
        shown = numbered(file)
        if shown and tokens(shown.text) <= budget:
            budget -= tokens(shown.text)
            read.append(shown)
        else:
            unread.append(file)
    return read, unread
