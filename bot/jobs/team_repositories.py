"""Which repositories are the team's. What its people do elsewhere on GitHub is their own business."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import batched

import structlog

from bot.core.places import repositories_among, repository_place
from bot.core.store.options import ChannelOptions, Options
from integrations.github import GitHub, GitHubError, Item
from memory.domain.audience import Viewer
from memory.domain.claims import Kind
from memory.domain.episodes import Role, scope
from memory.memory import Memory

STRANGER = "github:"
"""How the id begins of someone on GitHub who is taken for nobody in Slack."""
_SHELF = "outside:"
"""A place that no audience is given."""
_MOVED_AT_ONCE = 200

log = structlog.get_logger()


@dataclass
class TeamRepositories:
    """For one snapshot: these owners and repositories, and every private repository that the token reads."""

    github: GitHub
    names: frozenset[str]
    _public: dict[str, bool | None] = field(default_factory=dict)

    @classmethod
    async def read(
        cls, channels: Options[ChannelOptions], github: GitHub, added: Collection[str]
    ) -> "TeamRepositories":
        bound = (name for options in (await channels.all()).values() for name in options.repositories)
        names = {*await github.owners(), *bound, *added}
        return cls(github, frozenset(name for name in names if "/" not in name or _owner(name) not in names))

    async def is_public(self, repository: str) -> bool | None:
        """None if the token cannot see it."""
        if repository not in self._public:
            found = await self.github.repository(repository)
            self._public[repository] = found.public if found else None
        return self._public[repository]

    async def is_outside(self, repository: str) -> bool | None:
        return self.names.isdisjoint((repository, _owner(repository))) and await self.is_public(repository)

    async def search(self, query: str, *, private: bool) -> list[Item]:
        """One search, sifted here: a query has room for few names, and GitHub joins them by OR or by AND by version.

        Only if it finds more than GitHub will list is there a search for each name.
        """
        query = query if private else f"{query} is:public"
        try:
            found = await self.github.search(query, patient=True)
        except GitHubError as error:
            if error.cause != "incomplete":
                raise
            found = await self.github.search(f"{query} is:private", patient=True) if private else []
            for name in sorted(self.names):
                found += await self.github.search_in(name, query)
        return [item for item in found if await self.is_outside(item.repo) is False]

    async def shelve(self, memory: Memory) -> set[str]:
        """Put what is stored of outside repositories out of sight, and bring back what has become the team's.

        An item that a promise names stays in sight, as nobody's work. Returns those that must be read again for that.
        """
        places = await memory.journal.places()
        shelved = {place.removeprefix(_SHELF) for place in places if place.startswith(_SHELF)}
        outside: dict[str, bool] = {}
        for repository in sorted({*shelved, *repositories_among(places)}):
            try:
                answer = await self.is_outside(repository)
            except GitHubError as error:
                log.warning("repository not read", repository=repository, cause=error.cause)
                continue
            if answer or (answer is False and repository in shelved):
                outside[repository] = answer
        if not outside:
            return set()
        promised = await (await memory.everywhere()).claims(kinds=[Kind.COMMITMENT, Kind.STATE])
        named = {ref for claim in promised for ref in (*claim.tasks, *claim.blockers)}
        return {ref for name, answer in outside.items() for ref in await _move(memory, name, answer, named)}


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


def _owner(repository: str) -> str:
    return repository.partition("/")[0]
