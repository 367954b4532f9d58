"""What a task's labels say of its priority: the usual ones, and those that the team has explained."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from memory.domain.claims import Kind, Trait
from memory.domain.graph.entities import plain
from memory.domain.tasks import Task
from memory.recall.view import View

type Level = Literal["urgent", "high", "low"]

_USUAL: dict[Level, str] = {
    "urgent": "p0|sev[01]|s0|critical|urgent|highest|(?:release)?blocker|emergency|incident|hotfix|긴급",
    "high": "p1|sev2|s1|high|important(?:soon)?|높음",
    "low": "p[3-9]|low(?:est)?|minor|trivial|backlog|chore|nicetohave|낮음",
}
_AFFIX = "priority|prio|severity|우선순위|type|kind"
_TAG = re.compile(r"\[([^]]{1,20})]")
_TAUGHT: dict[Trait, Level] = {Trait.URGENT: "urgent", Trait.CAN_WAIT: "low"}


async def taught_labels(view: View) -> dict[str, Level]:
    """The last word on each label counts."""
    said = await view.claims(kinds=[Kind.CONCEPT, Kind.DECISION])
    facts = (await view.effect([claim for claim in said if _TAUGHT.keys() & claim.traits])).facts
    return {
        plain(label.name): _TAUGHT[trait]
        for fact in facts
        for trait in fact.first.traits
        for label in fact.first.entities
        if trait in _TAUGHT and not fact.valid_to
    }


def priority(tasks: Sequence[Task], taught: Mapping[str, Level]) -> tuple[Level | None, str]:
    """The highest among them, with its label. A tag that opens a title, as in "[P0] …", counts as a label."""
    tags = (found[1] for task in tasks if (found := _TAG.match(task.title)))
    labels = [*(label for task in tasks for label in task.labels), *tags]
    levels = {taught.get(plain(label)) or _usual(label): label for label in reversed(labels)}
    return next(((level, levels[level]) for level in _USUAL if level in levels), (None, ""))


def _usual(label: str) -> Level | None:
    """Whole labels only: "not urgent" and "high effort" say nothing."""
    name = re.sub(r"(?:priority|prio)(?=\d)", "p", plain(label)).replace("severity", "sev", 1)
    name = re.sub(rf"^(?:{_AFFIX}|sev(?!\d))|(?:{_AFFIX}|sev)$", "", name)
    either = "|".join(_USUAL.values())
    return next((level for level, words in _USUAL.items() if re.fullmatch(f"(?:{words})(?:{either})?", name)), None)
