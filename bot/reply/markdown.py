"""Rows as Markdown and back, so that a person can take a report away or edit it."""

import re
from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.reply import Row, Span, Style, row

_PREFIXES = {"heading": "\n### ", "bullet": "- ", "quote": "\n> "}
_STYLES: dict[str, Style] = {"heading": "heading", "list_item": "bullet", "blockquote": "quote"}
_SYNTAX = re.compile(r"[\\`*_\[\]<>&]|^[-+#]|(?<=^\d)\.|(?<=^\d\d)\.")


def to_markdown(rows: Iterable[Row]) -> str:
    def text(span: Span) -> str:
        escaped = _SYNTAX.sub(r"\\\g<0>", span.text)
        return f"[{escaped}]({span.url})" if span.url else escaped

    return "\n".join(
        _PREFIXES.get(line.style, "\n") + "".join(map(text, line.spans)) for line in rows if line.spans
    ).strip()


def from_markdown(text: str) -> list[Row]:
    def rows(node: SyntaxTreeNode, style: Style) -> list[Row]:
        if node.type == "inline":
            return [row(style, *spans(node, "", False))]
        if node.type in ("fence", "code_block"):
            return [row("code", node.content)]
        return [line for child in node.children for line in rows(child, _STYLES.get(node.type, style))]

    def spans(node: SyntaxTreeNode, url: str, bold: bool) -> list[Span]:
        if not node.children:
            return [Span("\n" if node.type.endswith("break") else node.content, url, bold)]
        href = str(node.attrs.get("href", url))
        return [
            s
            for child in node.children
            for s in spans(child, href if href.startswith("http") else "", bold or node.type == "strong")
        ]

    return rows(SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).parse(text)), "text")
