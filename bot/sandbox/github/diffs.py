"""Turns a unified diff into the file list that GitHub would show."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha1
from io import StringIO
from itertools import zip_longest

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

_NO_FILE = "/dev/null"
_HUGE_LINES = 20_000
_HUGE_BYTES = 500_000
# A changed line, as opposed to a file header or the "-- " that signs off a mailed patch.
_CHANGED_LINE = re.compile(r"(?!--- |\+\+\+ |-- ?$)[-+]")


@dataclass(frozen=True)
class ChangedFile:
    path: str
    previous_path: str | None
    status: str
    additions: int
    deletions: int
    patch: str | None
    sha: str
    hunks: tuple[Hunk, ...] = field(compare=False)
    binary: bool

    def takes_comment(self, first: int, last: int) -> bool:
        """Only on the new side of one hunk that GitHub shows."""
        spans = ((hunk.target_start, hunk.target_start + hunk.target_length) for hunk in self.hunks)
        return bool(self.patch) and any(start <= first <= last < end for start, end in spans)

    def text_after(self, before: str | None) -> str | None:
        """The file's text once its patch is applied to the base branch's."""
        if self.status == "removed" or self.binary or (before is None and self.status != "added"):
            return None
        lines = [] if self.status == "added" else StringIO(before, newline="\n").readlines()
        for hunk in reversed(self.hunks):
            start = hunk.source_start - bool(hunk.source_length)
            lines[start : start + hunk.source_length] = [
                line.value.removesuffix("\n") if following and following.line_type == "\\" else line.value
                for line, following in zip_longest(hunk, hunk[1:])
                if line.target_line_no
            ]
        return "".join(lines)


def applied(base: Mapping[str, str], changes: Sequence[ChangedFile]) -> dict[str, str]:
    """A head's files. A changed file that the base lacks has no known text, and is left out."""
    moved = {file.previous_path for file in changes if file.status == "renamed"}
    files: dict[str, str | None] = {path: text for path, text in base.items() if path not in moved}
    files |= {file.path: file.text_after(base.get(file.previous_path or file.path)) for file in changes}
    return {path: text for path, text in files.items() if text is not None}


def digest(*parts: object) -> str:
    return sha1(repr(parts).encode(), usedforsecurity=False).hexdigest()


def files_of(diff: str) -> list[ChangedFile]:
    """Raises ValueError, naming the cause, if the diff cannot be parsed."""
    if not diff.strip():
        return []
    diff = diff.removesuffix("\n") + "\n"
    try:
        files = PatchSet(diff)
    except UnidiffParseError as error:
        raise ValueError(f"the diff cannot be parsed: {str(error).strip()}") from error
    if not files:
        raise ValueError("the diff cannot be parsed: it has no file header")
    # unidiff drops, without a word, the lines that a hunk's header did not count.
    lines = diff.split("\n")
    ends = (max(line.diff_line_no or 0 for line in hunk) for file in files for hunk in file if hunk)
    if any(_CHANGED_LINE.match(lines[end]) for end in ends):
        raise ValueError("the diff cannot be parsed: Hunk is longer than expected")
    return [_changed_file(file) for file in files]


def _changed_file(file: PatchedFile) -> ChangedFile:
    old, new = _unquoted(file.source_file), _unquoted(file.target_file)
    if old.startswith(("a/", _NO_FILE)) and new.startswith(("b/", _NO_FILE)):
        old, new = old.removeprefix("a/"), new.removeprefix("b/")
    status = _status(file, old, new)
    patch = "\n".join(str(hunk).rstrip("\n") for hunk in file)
    huge = patch.count("\n") > _HUGE_LINES or len(patch.encode()) > _HUGE_BYTES
    return ChangedFile(
        path=old if status == "removed" else new,
        previous_path=old if status in ("renamed", "copied") else None,
        status=status,
        additions=file.added,
        deletions=file.removed,
        patch=None if huge or not patch else patch,
        sha=digest(patch or str(file)),
        hunks=tuple(file),
        binary=file.is_binary_file,
    )


def _status(file: PatchedFile, old: str, new: str) -> str:
    header = str(file.patch_info or "")
    # Only git always says so when a file is new or gone; otherwise the hunk's range has to tell.
    by_range = "diff --git " not in header
    if old == _NO_FILE or (by_range and file.is_added_file):
        return "added"
    if new == _NO_FILE or (by_range and file.is_removed_file):
        return "removed"
    if old != new:
        return "copied" if "\ncopy from " in header else "renamed"
    return "modified" if file or file.is_binary_file else "changed"


def _unquoted(name: str) -> str:
    """Git quotes an unusual path as a C string, with its UTF-8 bytes in octal."""
    if not name.startswith('"'):
        return name
    return name[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
