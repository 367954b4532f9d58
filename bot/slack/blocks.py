"""The one renderer from a Reply to Block Kit.

Everything is rich text, where words are data and styles are attributes. So nobody's text can ping, link or
format, and bold works beside Korean, where mrkdwn's asterisks fail.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import groupby
from typing import Any

from bot.reply import Button, Field, Form, Row, Span, row

Block = dict[str, Any]
MESSAGE_BLOCKS, VIEW_BLOCKS = 50, 100
MESSAGE_CHARACTERS = 11_000
BLOCK_CHARACTERS = 2900
_ELEMENTS = {"quote": "rich_text_quote", "code": "rich_text_preformatted"}


def messages(rows: Iterable[Row], *, thumbs: bool = False) -> list[list[Block]]:
    """As many messages as it takes. A row stays with its buttons. `thumbs` are the agent surface's, for a rating."""
    pages: list[list[Block]] = []
    size = 0
    for group in _groups(rows):
        length, blocks = sum(map(_length, group)), _blocks(group, thumbs=thumbs)
        if not pages or size + length > MESSAGE_CHARACTERS or len(pages[-1]) + len(blocks) > MESSAGE_BLOCKS:
            pages.append([])
            size = 0
        pages[-1] += blocks
        size += length
    return pages


def paged(head: Sequence[Row], entries: Sequence[Sequence[Row]], more: Row) -> list[list[Block]]:
    """One message if all fits. Otherwise `head` ends with `more`, and the entries follow it, each in one piece.

    So a change to the head, or a further entry, leaves most messages as they are.
    """
    if len(whole := messages([*head, *(line for entry in entries for line in entry)])) == 1:
        return whole
    pages: list[list[Row]] = [[]]
    for entry in entries:
        pages += [[]] if len(messages([*pages[-1], *entry])) > 1 else []
        pages[-1] += entry
    return [blocks for rows in ([*head, more], *pages) for blocks in messages(rows)]


def preview(rows: Iterable[Row]) -> str:
    """The text of a notification, which Slack reads as markup."""
    first = next((line.text for line in rows if line.text), "Daybook")[:150]
    return escape(first, quote=False)


def modal(form: Form, metadata: str) -> Block:
    inputs = [
        {
            "type": "input",
            "block_id": field.name,
            "label": plain_text(field.label),
            "optional": field.optional,
            "element": _input(field) | {"action_id": field.name},
        }
        for field in form.fields
    ]
    return {
        "type": "modal",
        "callback_id": form.name,
        "private_metadata": metadata,
        "title": plain_text(form.title[:24]),
        "submit": plain_text(form.submit),
        "blocks": inputs,
    }


def notice(text: str) -> Block:
    """A window with nothing to fill in."""
    return {"type": "modal", "title": plain_text("Daybook"), "blocks": _blocks([row("text", text[:BLOCK_CHARACTERS])])}


def home(rows: Iterable[Row], state: str) -> Block:
    blocks = [block for group in _groups(rows) for block in _blocks(group)]
    return {"type": "home", "private_metadata": state, "blocks": blocks[:VIEW_BLOCKS]}


def _input(field: Field) -> Block:
    if field.choices:
        return {
            "type": "static_select",
            "options": [{"value": value, "text": plain_text(label)} for value, label in field.choices],
        }
    initial = {"initial_value": field.initial[:3000]} if field.initial else {}
    return {"type": "plain_text_input", "multiline": field.multiline or len(field.initial) > 100, **initial}


def plain_text(text: str) -> Block:
    return {"type": "plain_text", "text": text}


def _groups(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Rows that share one block."""
    group: list[Row] = []
    for piece in (piece for line in rows for piece in _pieces(line)):
        apart = group and (group[-1].buttons or "source" in (group[-1].style, piece.style))
        if group and (apart or sum(map(_length, [*group, piece])) > BLOCK_CHARACTERS):
            yield group
            group = []
        group.append(piece)
    if group:
        yield group


def _pieces(line: Row) -> Iterator[Row]:
    """A row that is too long for a block, cut into rows that are not."""
    step = BLOCK_CHARACTERS // 8  # escaping can make a character five
    cuts = (
        replace(span, text=span.text[at : at + step]) for span in line.spans for at in range(0, len(span.text), step)
    )
    spans: list[Span] = []
    for span in line.spans if _length(line) <= BLOCK_CHARACTERS else cuts:
        if spans and _length(Row(line.style, (*spans, span))) > BLOCK_CHARACTERS:
            yield Row(line.style, tuple(spans))
            spans = []
        spans.append(span)
    yield replace(line, spans=tuple(spans))


def _length(line: Row) -> int:
    return sum(len(span.text) + 4 * sum(map(span.text.count, "&<>")) + len(span.url) + 3 for span in line.spans) + 4


def _blocks(group: list[Row], *, thumbs: bool = False) -> list[Block]:
    if group[0].style == "source":
        return [{"type": "context", "elements": list(_small(group[0]))}]
    elements: list[Block] = []
    for line in filter(lambda line: line.spans, group):
        section = {
            "type": _ELEMENTS.get(line.style, "rich_text_section"),
            "elements": [_span(s, line) for s in line.spans],
        }
        if line.style != "bullet":
            elements.append(section)
        elif elements and elements[-1]["type"] == "rich_text_list":
            elements[-1]["elements"].append(section)
        else:
            elements.append({"type": "rich_text_list", "style": "bullet", "elements": [section]})
    rating = [button for button in group[-1].buttons if thumbs and button.name in ("helpful", "unhelpful")]
    buttons = [_button(button, number) for number, button in enumerate(group[-1].buttons) if button not in rating]
    kinds = ("rich_text", elements), ("actions", buttons), ("context_actions", [_thumbs(*rating)] if rating else [])
    return [{"type": kind, "elements": parts} for kind, parts in kinds if parts]


def _small(line: Row) -> Iterator[Block]:
    """Small type has no rich text. So words are plain text, and only code's own labels are links."""
    for url, spans in groupby(line.spans, lambda span: span.url):
        text = "".join(span.text for span in spans).strip()
        link = f"<{escape(url, quote=False).replace('|', '%7C')}|{escape(text, quote=False)}>"
        yield {"type": "mrkdwn", "text": link, "verbatim": True} if url else plain_text(text) | {"emoji": False}


def _thumbs(up: Button, down: Button) -> Block:
    faces = {
        f"{side}_button": {"text": plain_text(button.label), "value": f"{button.name}:{button.value}"}
        for side, button in (("positive", up), ("negative", down))
    }
    return {"type": "feedback_buttons", "action_id": "feedback", **faces}


def _span(span: Span, line: Row) -> Block:
    element: Block = {"type": "link", "url": span.url} if span.url else {"type": "text"}
    style = (
        {"bold": True} if span.bold or line.style == "heading" else {"italic": True} if line.style == "note" else None
    )
    return element | {"text": span.text} | ({"style": style} if style else {})


def _button(button: Button, number: int) -> Block:
    return {
        "type": "button",
        "action_id": f"{button.name}:{number}",
        "text": plain_text(button.label[:75]),
        "value": button.value,
    }
