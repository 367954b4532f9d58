"""Mask secrets in a message or a diff, leaving every other character and every line in place."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from memory.domain.words import MASK
from memory.redact import code, labels, shapes

_Spans = Iterable[tuple[int, int]]
_FINDERS: tuple[Callable[[str], _Spans], ...] = (
    shapes.private_keys,
    *shapes.RULES,
    code.defaults,
    code.logins,
    labels.labelled,
    labels.columns,
)


@lru_cache(maxsize=1)  # a message is masked as it is decoded, and again as it is admitted
def redact(text: str) -> str:
    """Replace each secret in `text` with `MASK`."""
    # A mask can expose its neighbour to a rule, so repeat; the cap keeps the time linear.
    for _ in range(5):
        before = text
        for find in _FINDERS:
            text = _masked(text, find(text))
        if text == before:
            break
    return text


def _masked(text: str, spans: _Spans) -> str:
    parts: list[str] = []
    done = 0
    for start, end in spans:
        if done <= start < end:
            parts += text[done:start], MASK
            done = end
    return "".join(parts) + text[done:]
