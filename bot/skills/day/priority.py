"""What a task's labels say of its priority: the usual ones, and those that the team has explained."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from memory.domain.claims import Kind, Trait
from memory.domain.graph.entities import plain
from memory.domain.tasks import Task
from memory.journal.ties import seeking_labels
from memory.recall.view import View

type Level = Literal["urgent", "high", "low"]

_USUAL: dict[Level, str] = {
    "urgent": "p0|sev[01]|s0|d0|critical|urgent|highest|veryhigh|blocker|showstopper|emergency|incident|outage|hotfix"
    "|긴급|장애|핫픽스|최상",
    "high": "p1|sev2|s1|d1|high|severitymajor|important(?:soon)?|높음|중요|상",
    "low": "p[3-9]|low(?:est)?|minor|trivial|backlog|chore|nicetohave|낮음|하",
}
_CODE = re.compile(r"\b(?:(p)(?:ri|rio|riority)?|(sev)(?:erity)?) ?(\d)\b")
_BESIDE = re.compile(r"p|prio|priority|sev|severity|type|kind|status|bug|release|fire|우선순위|수정")
_TAGS = re.compile(r"(?:\[[^]]{1,20}] ?)+|[Pp]\d(?=:)")
_TAUGHT: dict[Trait, Level] = {Trait.URGENT: "urgent", Trait.CAN_WAIT: "low"}


async def taught_labels(view: View) -> dict[str, Level]:
    """The last word on each label counts."""
    said = await view.claims_tied(seeking_labels())
    facts = (await view.effect([claim for claim in said if claim.kind in (Kind.CONCEPT, Kind.DECISION)])).facts
    return {
        plain(label.name): _TAUGHT[trait]
        for fact in facts
        for trait in fact.first.traits
        for label in fact.first.entities
        if trait in _TAUGHT and not fact.valid_to
    }


def priority(tasks: Sequence[Task], taught: Mapping[str, Level]) -> tuple[Level | None, str]:
    """The highest among them, with its label. Where no label tells, a tag that opens a title, as "[P0]", does."""
    tags = [
        tag for task in tasks if (found := _TAGS.match(task.title)) for tag in re.findall(r"[^][ ][^][]*", found[0])
    ]
    labels = [label for task in tasks for label in task.labels]
    for names in (labels, tags):
        levels = {taught.get(plain(name)) or _usual(name): name for name in reversed(names)}
        if level := next((level for level in _USUAL if level in levels), None):
            return level, levels[level]
    return None, ""


def _usual(label: str) -> Level | None:
    """A code counts anywhere in it, and a word only alone: "not urgent" and "high effort" say nothing."""
    words = re.findall(r"[^\W_]+", label.casefold())
    code = _CODE.search(" ".join(words))
    rest = "".join(word for word in words if not _BESIDE.fullmatch(word)).lstrip("0123456789")
    names = ["".join(code.groups(""))] if code else [rest, "".join(words)]
    either = "|".join(_USUAL.values())
    fits = (
        (level, re.fullmatch(f"(?:{usual})(?:{either})?", name)) for level, usual in _USUAL.items() for name in names
    )
    return next((level for level, found in fits if found), None)
