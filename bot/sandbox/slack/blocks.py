"""Reads Block Kit as a person sees it: text, buttons and inputs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bot.sandbox.slack.markup import escape

type Json = dict[str, Any]
type Entry = str | list[str]

_INLINE = {
    "user": "<@{user_id}>",
    "channel": "<#{channel_id}>",
    "usergroup": "<!subteam^{usergroup_id}>",
    "broadcast": "<!{range}>",
    "emoji": ":{name}:",
}
# For each input: the key of its initial value, and the key of its value in a payload.
_INPUTS = {
    "plain_text_input": ("initial_value", "value"),
    "datepicker": ("initial_date", "selected_date"),
    "timepicker": ("initial_time", "selected_time"),
    "users_select": ("initial_user", "selected_user"),
    "static_select": ("initial_option", "selected_option"),
    "radio_buttons": ("initial_option", "selected_option"),
    "checkboxes": ("initial_options", "selected_options"),
}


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
        case "context":
            return " ".join(map(_text, children))
        case "rich_text":
            return shown_text(children)
        case "rich_text_section" | "rich_text_preformatted":
            return "".join(map(_text, children))
        case "rich_text_list":
            return "\n".join(f"• {_text(item)}" for item in children)
        case "rich_text_quote":
            return "\n".join(f"> {line}" for line in "".join(map(_text, children)).splitlines())
        case other:
            return _INLINE.get(other, "").format_map(node)


def controls(blocks: Sequence[Json]) -> Iterator[tuple[Json, Json]]:
    """Each interactive element, after its block. Slack names a block that has no id."""
    for position, block in enumerate(blocks):
        named = {"block_id": f"block{position}", **block}
        yield from ((named, node) for node in nodes(block) if "action_id" in node)


def action(block: Json, element: Json, **state: object) -> Json:
    return {"type": element["type"], "block_id": block["block_id"], "action_id": element["action_id"]} | state


def buttons(blocks: Sequence[Json]) -> Iterator[tuple[str, str, Json]]:
    """The name, value and action of each button and overflow option."""
    for block, element in controls(blocks):
        if element["type"] == "button":
            face = {key: element[key] for key in ("text", "value") if key in element}
            yield element["action_id"].split(":")[0], face.get("value", ""), action(block, element, **face)
        elif element["type"] == "overflow":
            for option in element["options"]:
                value = option["value"]
                yield value.split(":")[0], value, action(block, element, selected_option=option)


def input_state(element: Json, entry: Entry | None) -> Json:
    """What an input holds once `entry` is typed or picked; None leaves it untouched."""
    initial, key = _INPUTS[element["type"]]
    value: object = element.get(initial) if entry is None else entry
    if entry and key.startswith("selected_option"):
        offered = {node["value"]: node for node in nodes(element) if "value" in node}
        picked = [offered[choice] for choice in ([entry] if isinstance(entry, str) else entry)]
        value = picked if key == "selected_options" else picked[0]
    return {key: value or ([] if key == "selected_options" else None)}


def filled(view: Json, entries: Mapping[str, Entry]) -> Json:
    """The view as a payload carries it, with `entries` in its inputs by block id."""
    values: Json = {}
    for block, element in controls(view["blocks"]):
        if element["type"] in _INPUTS:
            state = input_state(element, entries.get(block["block_id"]))
            values.setdefault(block["block_id"], {})[element["action_id"]] = {"type": element["type"]} | state
    if unknown := entries.keys() - values.keys():
        raise LookupError(f"The view has no input {sorted(unknown)}")
    return view | {"state": {"values": values}}
