"""Turns a unified diff into the file list that GitHub would show."""

import re
from dataclasses import dataclass
from hashlib import sha1

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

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
    lines: frozenset[int]  # those on the new side that a review may comment on
    text: str | None  # known only for an added file

    def text_after(self, before: str | None) -> str | None:
        """The file's text once its patch is applied to the base branch's."""
        if before is None or self.status != "modified" or not self.patch:
            return self.text
        lines = before.splitlines(keepends=True)
        for hunk in reversed(PatchSet(f"--- a/file\n+++ b/file\n{self.patch}\n")[0]):
            start = hunk.source_start - bool(hunk.source_length)
            lines[start : start + hunk.source_length] = [line.value for line in hunk.target_lines()]
        return "".join(lines)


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
    new_side = {line.target_line_no: line.value for hunk in file for line in hunk if line.target_line_no}
    text = "".join(new_side.values())
    if patch.endswith("\n\\ No newline at end of file"):
        text = text.removesuffix("\n")
    return ChangedFile(
        path=old if status == "removed" else new,
        previous_path=old if status in ("renamed", "copied") else None,
        status=status,
        additions=file.added,
        deletions=file.removed,
        patch=None if huge or not patch else patch,
        sha=digest(patch or str(file)),
        lines=frozenset(() if huge else new_side),
        text=text if status == "added" and not file.is_binary_file else None,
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
