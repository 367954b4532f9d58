"""A transcript's turns, told by the labels of their speakers."""

import re
from collections.abc import Collection

from memory.domain.words import HANGUL, RUN, fold_case

_TIME = re.compile(r"(?i)(?:오[전후] ?)?(?:\d[\d./-]{4,10}[ ,t]+)?\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[ap]m\b)?")
_NAME = r"[^\W\d_][^:：\0]{0,60}?"
# With \0 for each time: "\0 Dana: …", "Dana (\0): …", "[Dana] [\0] …", and "Dana \0" above her words.
_LABEL = re.compile(
    rf"[\W\d_]{{0,20}}(?i:from )?(?P<name>{_NAME})(?:(?:\0\W{{0,4}}?)?[:：]|\] ?\[\0\]|\0\W*$)(?P<words>.*)"
)
_ITEM = re.compile(r"(?:[-*+•#]+|\d+[.)]) ")


def turns_of(names: Collection[str], lines: list[str]) -> list[bool]:
    """For each line, whether it is under a label with one of these names.

    A turn ends at the next label or blank line, and in a list at the next item.
    """
    found, theirs, begun, listed = [], False, False, False
    for line in lines:
        if label := _LABEL.match(_TIME.sub("\0", line)):
            theirs = any(_is_named(label["name"], name) for name in names)
            begun, listed = bool(RUN.search(label["words"])), bool(_ITEM.match(line))
        elif (begun and not line.strip()) or line.startswith("#") or (listed and _ITEM.match(line)):
            theirs = False
        else:
            begun = begun or bool(line.strip())
        found.append(theirs)
    return found


def _is_named(label: str, name: str) -> bool:
    """By the given name, which in Korean comes last."""
    words, first = RUN.findall(fold_case(label)), next(iter(RUN.findall(fold_case(name))), "")
    return any(first[-2:] in word for word in words) if HANGUL.match(first) else words[:1] == [first]
