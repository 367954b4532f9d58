"""Slack's formatting. Bold, italic and code marks mean nothing, and what is struck out was not said."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

_INVISIBLE = dict.fromkeys(map(ord, "\x00\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_SPACES = re.compile(r"[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_LINE_ENDS = re.compile(r"\r\n?|[\u2028\u2029]")
# A mark opens and closes at the edge of a word, but a Korean particle follows with no space.
_MARKED = re.compile(
    r"(?P<address>https?://[^\s*~`]*[^\s*~`_])"
    r"|`(?P<code>[^`\n]+)`"
    r"|(?<![^\W_가-힣])(?P<mark>[*_~])(?!(?P=mark))(?P<inner>\S(?:(?:(?!(?P=mark)).){0,1000}?\S)??)(?P=mark)(?![^\W_가-힣])"
)
_DOUBLED = re.compile(r"(?<![\w*])\*\*([^*\s](?:[^*\n]*[^*\s])?)\*\*(?![*A-Za-z0-9])")


def tidy(text: str) -> str:
    """One kind of space and of line end, composed Hangul, and nothing that cannot be seen or stored."""
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode().translate(_INVISIBLE))
    return _LINE_ENDS.sub("\n", _SPACES.sub(" ", text))


def unmarked(text: str, blocks: Sequence[Any] = ()) -> str:
    """A code block keeps its fence, since what is pasted there is not the speaker's own promise.

    A tilde is also a range and a friendly ending. The message's `blocks` tell which, where it has them.
    """
    rich = [block for block in blocks if block.get("type") == "rich_text"]
    struck = [tidy(words).strip() for words in _struck(rich)] if rich else None

    def plain(found: re.Match[str]) -> str:
        mark, inner = found["mark"], found["inner"]
        if not mark:
            return found["address"] or found["code"]
        before, after = found.string[: found.start()][-1:], found.string[found.end() :][:1]
        in_a_word = before.isalnum() or after.isalnum()
        if mark == "~":
            is_struck = not in_a_word if struck is None else any(words in inner for words in struck if words)
            return "" if is_struck else f"~{_MARKED.sub(plain, inner)}~"
        if mark == "_" and (before.isalnum() or "_" in before + after):  # part of a name
            return found[0]
        return _MARKED.sub(plain, inner)

    parts = re.split(r"(```(?s:.*?)```)", text)
    parts[::2] = (_closed_up(part, _MARKED.sub(plain, _DOUBLED.sub(r"\1", part))) for part in parts[::2])
    return "".join(parts)


def _closed_up(marked: str, text: str) -> str:
    return re.sub(r"(?<=\S)  +(?=\S)", " ", text) if marked.count("~") > text.count("~") else text


def _struck(elements: list[Any]) -> Iterator[str]:
    for element in elements:
        if isinstance(style := element.get("style"), dict) and style.get("strike"):
            yield element.get("text", "")
        yield from _struck(element.get("elements", []))
