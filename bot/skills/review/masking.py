"""A file's lines with secrets masked. The mask is slow, so it runs only on the parts that are looked at."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from memory.domain.words import MASK
from memory.redact import redact

BLOCK_LINES = 30
OVERLAP = 8
"""A label can stand a few lines from its value."""
_CREDENTIALS = re.compile(
    r"(?i)(?:^|/)(?:[._]netrc|pgpass\.conf|\.(?:pgpass|htpasswd|git-credentials|pypirc|dockercfg|vault-token)"
    r"|\.aws/credentials|id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|\.env[._-][^/]+)$|\.(?:env|pem|key|p8|ppk)$"
)
_NOT_REAL = re.compile(r"(?i)(?:^|[._-])(?:example|sample|template|tpl|dist)(?:\.env)?$|\.(?:[cm]?[jt]s|md)$")


def holds_credentials(path: str) -> bool:
    """By its name. No rule would know every secret in such a file, so none of it is shown."""
    return bool(_CREDENTIALS.search(path)) and not _NOT_REAL.search(path.rpartition("/")[2])


def hidden(line: str) -> str:
    return MASK if line.strip() else line


def masked_lines(lines: Sequence[str]) -> list[str]:
    """Always as many as it was given."""
    masked = redact("\n".join(lines)).split("\n")
    if len(masked) == len(lines):
        return masked
    untouched = set(masked)
    return [line if line in untouched else MASK for line in lines]


class Source:
    """Blocks depend on the file alone, so a line reads the same whatever led to it."""

    def __init__(self, path: str, text: str) -> None:
        self.raw = list(map(hidden, text.split("\n"))) if holds_credentials(path) else text.split("\n")
        """Never for a prompt."""
        self.length = len(self.raw) - (not self.raw[-1])
        self._starts, self._blocks = [0], dict[int, list[str]]()
        # A table ends at a blank line. A key may hold one.
        for index, line in enumerate(self.raw if "PRIVATE KEY" not in text else ()):
            if index - self._starts[-1] >= BLOCK_LINES and not line.strip():
                self._starts.append(index)
        self._starts.append(len(self.raw))

    def line(self, number: int) -> str:
        block = bisect_right(self._starts, number - 1) - 1
        start, end = self._starts[block : block + 2]
        before = min(start, OVERLAP)
        if block not in self._blocks:
            self._blocks[block] = masked_lines(self.raw[start - before : end + OVERLAP])
        return self._blocks[block][before + number - 1 - start]

    def lines(self, first: int, last: int, characters: int) -> dict[int, str]:
        numbers = range(max(first, 1), min(last, self.length) + 1)
        return {number: self.line(number).rstrip()[:characters] for number in numbers}
