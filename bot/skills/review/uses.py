"""Where the names that a diff changes are used. Given these at once, most reviews need few rounds of tools."""

import re
from collections.abc import Iterator, Sequence

from bot.skills.review.codebase import Codebase
from bot.skills.review.diff import Piece, is_generated
from bot.skills.review.masking import Source
from bot.skills.review.tools import Lookups, Result
from prompts import as_json, tokens

MOST_NAMES, MOST_FILES = 8, 20
USES_A_NAME, NAME_TOKENS, TOTAL_TOKENS = 15, 2500, 8000
_NAME = re.compile(r"[^\W\d]\w{3,79}")
# Only a head start: the model finds what this misses with its tools.
_DEFINITION = re.compile(
    r"\s*(?:\w+ ){0,3}(?:def|class|function|func|fun|fn|interface|struct|enum|type) (?:\([^()]*\) )?(?:self\.)?(\w+)"
    r"|(?:\w+ ){0,3}(\w+)(?:: [^=]+)? ?=(?!=)"
    r"|\s*(?:public|protected|private) [^=(]* (\w+)\("
)


async def changed_uses(codebase: Codebase, lookups: Lookups, part: Sequence[Piece]) -> dict[str, Result]:
    names: list[str] = []
    for piece in [piece for piece in part if not is_generated(piece.path)][:MOST_FILES]:
        names += _changed_names(piece, await codebase.source(piece.path))
    known = {(piece.path, number) for piece in part for number in piece.lines}
    uses, budget = {}, TOTAL_TOKENS
    for name in list(dict.fromkeys(names))[:MOST_NAMES]:
        uses[name] = await lookups.uses(name, USES_A_NAME, min(budget, NAME_TOKENS), known)
        budget -= tokens(as_json(uses[name]))
    return uses


def _changed_names(piece: Piece, source: Source | None) -> Iterator[str]:
    """What it redefines, what it changes the inside of, and what the file no longer mentions."""
    removed = [code for _, sign, code in piece.edits if sign == "-"]
    yield from filter(None, map(_defined, removed))
    if source is None:
        return
    added = {number for number, sign, _ in piece.edits if sign == "+"}
    for number, _, code in piece.edits:
        if code.strip() and (name := _enclosing(source, number, _indent(code), added)):
            yield name
    remaining = set(_NAME.findall("\n".join(source.raw)))
    for name in _NAME.findall("\n".join(removed)):
        # A plain word is more likely from a comment.
        if name not in remaining and ("_" in name or not name[1:].islower()):
            yield name


def _enclosing(source: Source, number: int, indent: int, added: set[int]) -> str | None:
    for at in range(min(number - 1, source.length), 0, -1):
        if not indent:
            break
        line = source.raw[at - 1]
        # A closing bracket, or a brace by itself, belongs to a signature further up.
        if _indent(line) < indent and line.lstrip()[:1].isidentifier():
            indent = _indent(line)
            if _defined(line) and at not in added:
                return _defined(source.line(at))
    return None


def _defined(code: str) -> str | None:
    """A constructor and the like are used by the name of their class."""
    found = _DEFINITION.match(code[:200])
    name = next(filter(None, found.groups())) if found else ""
    return name if len(name) > 1 and not name.endswith("__") else None


def _indent(code: str) -> int:
    return len(code) - len(code.lstrip())
