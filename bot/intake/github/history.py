"""An item's changes, as small episodes at their real times."""

from collections.abc import Iterable, Mapping

from bot.core.places import repository_place
from bot.intake.github.people import STRANGER
from integrations.github import Change, Item
from integrations.github.parse import GHOST
from memory.domain.claims import OUTCOMES, Act, Kind, Reading
from memory.domain.episodes import Episode, Person, Role, digest, scope
from memory.domain.graph.network import task_entity
from memory.domain.tasks import closed_by
from memory.memory import Memory
from memory.redact import redact
from prompts import as_json


async def record(
    memory: Memory, key: str, item: Item, changes: Iterable[Change], people: Mapping[int, Person], opener: str
) -> None:
    """`key` stays the same when the item gets another name, so nothing is kept twice, or again once forgotten.

    `opener` is empty if its author is not to be named.
    """
    title = redact(item.title)
    for change in changes:
        for owner in _credited(item, change, people, opener):
            episode = Episode(
                id=digest("github", key, change.key, owner.id),
                role=Role.OBSERVATION,
                place=repository_place(item.repo),
                scope=scope("task", item.ref),
                speaker=owner,
                said_at=change.at,
                text=as_json(
                    {"task": item.ref, "change": change.what, "title": title, "detail": redact(change.detail)}
                ),
                source=item.url,
            )
            reading = Reading(
                kind=Kind.EVENT,
                act=Act(change.what),
                text=f"{change.what.replace('_', ' ')} {item.ref}: {title}",
                excerpt=title,
                owner=owner,
                tasks=(item.ref,),
                entities=tuple(map(task_entity, closed_by(item.body, item.repo))) if item.is_pr else (),
            )
            await memory.record(episode, [reading])


def _credited(item: Item, change: Change, people: Mapping[int, Person], opener: str) -> list[Person]:
    """Whose work a change is. What settles a task is kept even if it is nobody's whom Daybook knows."""
    assignees = [people[account.id] for account in item.assignees if account.id in people]
    if change.what in OUTCOMES and not item.is_pr and assignees:
        return assignees
    who = item.author if item.is_pr and change.what in OUTCOMES else change.who
    if who and who.id in people:
        return [people[who.id]]
    who = who or item.author
    who = GHOST if who.id == item.author.id and not opener else who
    return [Person(f"{STRANGER}{who.id}", who.login)] if change.what in (*OUTCOMES, "opened", "renamed") else []
