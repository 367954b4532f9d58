"""A prompt's ids change with ranking. So a recording names what it cites, as `{{decision: Use Postgres}}`."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from bot.sandbox.slack.blocks import Json, nodes

_NAME = re.compile(r"\{\{(.+?)\}\}")
_MARK = re.compile(r"(?<=\[)\w+(?=\])")


def with_names(answer: Json, request: Json) -> Json:
    """An id stands alone in a field, or as a mark in prose."""
    names = {label: "{{" + name + "}}" for name, label in reversed(list(_shown(request)))}
    return _rewritten(answer, lambda text: names.get(text) or _MARK.sub(lambda m: names.get(m[0], m[0]), text))


def with_ids(answer: Json, request: Json) -> Json:
    """Raises KeyError, with the name, for what this request does not show."""
    labels = dict(reversed(list(_shown(request))))
    return _rewritten(answer, lambda text: _NAME.sub(lambda m: labels[m[1]], text))


def _shown(request: Json) -> Iterator[tuple[str, str]]:
    """The name and id of each message, fact, GitHub item and entity, in the prompt and in what its tools returned."""
    results = (block["content"] for block in nodes(request["messages"]) if block.get("type") == "tool_result")
    for node in nodes([json.loads(text) for text in (request["messages"][0]["content"], *results)]):
        if "id" in node and (words := node.get("ref") or node.get("text")):
            yield f"{node.get('kind', 'message')}: {words}", node["id"]
        if isinstance(entities := node.get("entities"), dict):
            yield from ((f"entity: {name}", label) for label, names in entities.items() for name in names)


def _rewritten(answer: Json, rewrite: Callable[[str], str]) -> Json:
    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: walk(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [walk(inner) for inner in value]
        return rewrite(value) if isinstance(value, str) else value

    return {key: walk(value) for key, value in answer.items()}
