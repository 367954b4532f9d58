"""Reads Block Kit as a person sees it: text, buttons and inputs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bot.sandbox.slack.markup import escape

type Json = dict[str, Any]

# For each input: the key of its initial value, and the key of its value in a payload.
_INPUTS = {"plain_text_input": ("initial_value", "value"), "static_select": ("initial_option", "selected_option")}


def nodes(tree: object) -> Iterator[Json]:
    """Every object in a JSON tree, in reading order."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from nodes(branch)


def shown_text(blocks: Sequence[Json]) -> str:
    return "\n".join(text.removesuffix("\n") for text in map(_text, blocks) if text)


def _text(node: Json) -> str:
    children = node.get("elements", [])
    match node["type"]:
        case "text" | "plain_text":
            return escape(node["text"])
        case "mrkdwn" | "markdown":
            return str(node["text"])
        case "link":
            return "<" + "|".join(escape(node[key]) for key in ("url", "text") if node.get(key)) + ">"
        case "header" | "section" | "input":
            labels = [node[key] for key in ("text", "label", "hint") if key in node]
            return shown_text(labels + node.get("fields", []))
        case "rich_text":
            return shown_text(children)
        case "rich_text_section" | "rich_text_preformatted":
            return "".join(map(_text, children))
        case "rich_text_list":
            return "\n".join(f"• {_text(item)}" for item in children)
        case "rich_text_quote":
            return "\n".join(f"> {line}" for line in "".join(map(_text, children)).splitlines())
        case "context":
            return " ".join(map(_text, children))
        case "actions" | "context_actions" | "divider":
            return ""
    raise KeyError(node["type"])


def controls(blocks: Sequence[Json]) -> Iterator[tuple[Json, Json]]:
    """Each interactive element, after its block. Slack names a block that has no id."""
    for position, block in enumerate(blocks):
        named = {"block_id": f"block{position}", **block}
        yield from ((named, node) for node in nodes(block) if "action_id" in node)


def action(block: Json, element: Json, **state: object) -> Json:
    return {"type": element["type"], "block_id": block["block_id"], "action_id": element["action_id"]} | state


def buttons(blocks: Sequence[Json]) -> Iterator[tuple[str, str, Json]]:
    """The name, value and action of each button."""
    for block, element in controls(blocks):
        if element["type"] == "button":
            face = {key: element[key] for key in ("text", "value") if key in element}
            yield element["action_id"].split(":")[0], face.get("value", ""), action(block, element, **face)
        elif element["type"] == "feedback_buttons":
            for face in (element["positive_button"], element["negative_button"]):
                yield face["value"].split(":")[0], face["value"], action(block, element, **face)


def input_state(element: Json, entry: str | None) -> Json:
    """What an input holds once `entry` is typed or picked; None leaves it untouched."""
    initial, key = _INPUTS[element["type"]]
    if entry and key == "selected_option":
        return {key: {option["value"]: option for option in element["options"]}[entry]}
    return {key: (element.get(initial) if entry is None else entry) or None}


def filled(view: Json, entries: Mapping[str, str]) -> Json:
    """The view as a payload carries it, with `entries` in its inputs by block id."""
    values: Json = {}
    for block, element in controls(view["blocks"]):
        if element["type"] in _INPUTS:
            state = input_state(element, entries.get(block["block_id"]))
            values.setdefault(block["block_id"], {})[element["action_id"]] = {"type": element["type"]} | state
    if unknown := entries.keys() - values.keys():
        raise LookupError(f"The view has no input {sorted(unknown)}")
    return view | {"state": {"values": values}}
