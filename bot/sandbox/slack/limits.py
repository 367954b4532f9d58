"""The sizes past which Slack refuses a call."""

import math
from typing import Any

from bot.sandbox.slack.blocks import Json, nodes, shown_text

_BLOCKS = {"actions", "context", "divider", "header", "input", "rich_text", "section"}
# The least and greatest length of a field, by the type of object that holds it.
_LENGTHS: dict[str, dict[str, tuple[int, float]]] = {
    "actions": {"elements": (1, 25)},
    "button": {"text": (1, 75), "value": (0, 2000), "url": (0, 3000)},
    "context": {"elements": (1, 10)},
    "header": {"text": (1, 150)},
    "home": {"blocks": (0, 100), "private_metadata": (0, 3000)},
    "input": {"label": (1, 2000), "element": (1, math.inf)},
    "link": {"url": (1, 3000)},
    "markdown": {"text": (1, 12_000)},
    "message": {"blocks": (0, 50)},
    "modal": {"blocks": (0, 100), "private_metadata": (0, 3000), "title": (1, 24), "submit": (0, 24)},
    "mrkdwn": {"text": (1, 3000)},
    "option": {"text": (1, 75), "value": (1, 150)},
    "plain_text": {"text": (1, 3000)},
    "section": {"fields": (0, 10)},
    "static_select": {"options": (0, 100)},
    "text": {"text": (1, math.inf)},
}


class Refusal(Exception):
    """Slack's `ok: false`."""

    def __init__(self, error: str, *, status: int = 200, retry_after: int = 1, **details: object) -> None:
        super().__init__(error)
        self.status = status
        self.body = {"ok": False, "error": error} | details
        self.headers = {"Retry-After": str(retry_after)} if status == 429 else {}


def check_message(text: str, blocks: list[Json]) -> None:
    if not text and not blocks:
        raise Refusal("no_text")
    _check({"type": "message", "blocks": blocks}, _BLOCKS | {"markdown", "context_actions"}, "invalid_blocks")
    if len(shown_text(blocks)) > 13_000:
        raise Refusal("msg_blocks_too_long")


def check_view(view: Json, kind: str) -> None:
    if view.get("type") != kind:
        raise Refusal("invalid_arguments")
    _check(view, _BLOCKS, "invalid_arguments")


def _check(surface: Json, allowed: set[str], error: str) -> None:
    try:
        faults = _faults(surface, allowed)
        shown_text(surface["blocks"])
    except (AttributeError, KeyError, TypeError) as cause:
        faults = [f"malformed block: {cause!r}"]
    if faults:
        raise Refusal(error, response_metadata={"messages": faults})


def _faults(surface: Json, allowed: set[str]) -> list[str]:
    faults = _id_faults(surface["blocks"], "block_id")
    for block in surface["blocks"]:
        faults += _id_faults(block, "action_id")
        if block["type"] not in allowed:
            faults.append(f"unsupported block type: {block['type']}")
        if block["type"] == "section" and not (block.get("text") or block.get("fields")):
            faults.append("a section needs text or fields")
        if block["type"] == "input" and surface["type"] == "modal" and "submit" not in surface:
            faults.append("a modal with inputs needs submit")
    for node in nodes(surface):
        kind = node.get("type", "option" if "value" in node else "")
        for key, (least, most) in _LENGTHS.get(kind, {}).items():
            if not least <= _length(node.get(key, "")) <= most:
                faults.append(f"the length of {kind}.{key} must be from {least} to {most}")
    return faults


def _length(value: Any) -> int:
    return len(value.get("text", value) if isinstance(value, dict) else value)


def _id_faults(tree: object, key: str) -> list[str]:
    ids = [node[key] for node in nodes(tree) if key in node]
    return [f"{key} {id} is repeated or too long" for id in ids if ids.count(id) > 1 or len(id) > 255]
