"""Rows as Markdown and back, so that a person can take a report away or edit it."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.reply import Row, Span, Style, row

_PREFIXES = {"heading": "\n### ", "bullet": "- ", "quote": "\n> "}
_STYLES: dict[str, Style] = {"heading": "heading", "list_item": "bullet", "blockquote": "quote"}
_SYNTAX = re.compile(r"[\\`*\[\]<>&]|(?<![^\W_])_|_(?![^\W_])|^ *(?:[-+#=~]|\d+[.)])", re.MULTILINE)
# Without text_join, an escaped asterisk stays a token of its own, and so is never taken for a marker.
_PARSER = MarkdownIt("commonmark", {"html": False}).disable("text_join")


def to_markdown(rows: Iterable[Row]) -> str:
    def text(span: Span) -> str:
        escaped = _SYNTAX.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", span.text)
        return f"[{escaped}]({span.url})" if span.url else escaped

    return "\n".join(
        _PREFIXES.get(line.style, "\n") + "".join(map(text, line.spans)) for line in rows if line.spans
    ).strip()


def from_markdown(text: str) -> list[Row]:
    def rows(node: SyntaxTreeNode, style: Style, number: str = "") -> list[Row]:
        if node.type == "list_item" and node.info:  # it may be a date, as in "2026. 3. 5. 배포"
            number += f"{node.info}{node.markup} "
        if node.type == "inline" or (number and not node.children):
            return [row(style, number, *_joined(spans(node, "", False)))]
        if node.type in ("fence", "code_block"):
            return [row("code", node.content)]
        style = _STYLES.get(node.type, style)
        return [line for at, child in enumerate(node.children) for line in rows(child, style, "" if at else number)]

    def spans(node: SyntaxTreeNode, url: str, bold: bool) -> list[Span]:
        if node.type == "text":  # CommonMark leaves "**5일(목)**까지" as it stands
            parts = re.split(r"\*\*(\S(?:.*?\S)??)\*\*", node.content)
            return [Span(part, url, bold or bool(at % 2)) for at, part in enumerate(parts)]
        if not node.children:
            return [Span("\n" if node.type.endswith("break") else node.content, url, bold)]
        href = str(node.attrs.get("href", url))
        return [
            s
            for child in node.children
            for s in spans(child, href if href.startswith("http") else "", bold or node.type == "strong")
        ]

    return rows(SyntaxTreeNode(_PARSER.parse(text)), "text")


def _joined(spans: Iterable[Span]) -> Iterator[Span]:
    """An escaped character is a token of its own, and must not become a link of its own."""
    for (url, bold), run in groupby((span for span in spans if span.text), key=lambda span: (span.url, span.bold)):
        texts = [span.text for span in run]
        yield from (Span(text, url, bold) for text in (["".join(texts)] if url else texts))
