"""What is stored of a repository that is not the team's is put out of sight, and comes back if it becomes so."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import batched

from bot.core.places import repositories_among, repository_place
from bot.core.store.tracked import TrackedRepository
from bot.intake.github.people import STRANGER
from memory.domain.audience import Viewer
from memory.domain.claims import Kind
from memory.domain.episodes import Role, scope
from memory.memory import Memory

_SHELF = "outside:"
"""A place that no audience is given."""
_MOVED_AT_ONCE = 200


def stored_repositories(places: set[str]) -> set[str]:
    return {*repositories_among(places), *(place.removeprefix(_SHELF) for place in places if place.startswith(_SHELF))}


async def shelve(memory: Memory, repositories: Iterable[TrackedRepository], watched: set[str]) -> set[str]:
    """An item that a promise names stays in sight, as nobody's work. Returns those that must be read again for that."""
    places = await memory.journal.places()
    stored = stored_repositories(places)
    outside = {
        row.name: row.standing == "outside"
        for row in repositories
        if (row.standing == "outside" and row.name in stored)
        or (row.standing == "team" and _SHELF + row.name in places)
    }
    if not outside:
        return set()
    promised = await (await memory.everywhere()).claims(kinds=[Kind.COMMITMENT, Kind.STATE])
    named = watched | {ref for claim in promised for ref in (*claim.tasks, *claim.blockers)}
    return {ref for name, answer in sorted(outside.items()) for ref in await _move(memory, name, answer, named)}


async def _move(memory: Memory, repository: str, outside: bool, named: set[str]) -> set[str]:
    journal, shown, hidden = memory.journal, repository_place(repository), _SHELF + repository
    view = memory.view(Viewer.of(shown, hidden))
    tasks = await view.tasks()
    for task in tasks:  # first, since it is by its episodes that an interrupted move is found again
        if task.place != (place := hidden if outside and task.ref not in named else shown):
            await journal.put_task(replace(task, place=place))
    followed = [task for task in tasks if outside and task.ref in named]
    scopes, moves = {scope("task", task.ref) for task in followed}, defaultdict(list)
    for episode in await view.episodes(roles=[Role.OBSERVATION]):
        stays = not outside or (episode.scope in scopes and episode.speaker.id.startswith(STRANGER))
        if episode.place != (place := shown if stays else hidden):
            moves[place].append(episode.id)
    for place, ids in moves.items():
        for batch in batched(ids, _MOVED_AT_ONCE):
            await journal.relocate(batch, place)
    return {task.ref for task in followed if task.author or task.assignees or task.reviewers}
