"""Which repositories a reader may see. GitHub is asked about a hundred at a time, and doubt is a refusal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

from bot.core.store.options import Options, PersonOptions, WorkspaceOptions
from bot.core.store.tracked import TrackedRepository
from integrations.cache import TimedCache
from integrations.github import GitHub, GitHubError, Repository
from memory.ports import Clock


@dataclass(frozen=True, kw_only=True)
class Reader:
    """A person, or a channel."""

    user: str | None = None
    bound: Mapping[str, str | None] = field(default_factory=dict)
    """Each with the person whose access it rests on if it is private, or None if that was proven as it was bound."""
    bound_only: bool = False


class RepositoryAccess:
    def __init__(
        self, github: GitHub | None, people: Options[PersonOptions], workspace: Options[WorkspaceOptions], clock: Clock
    ) -> None:
        self._github, self._people, self._workspace = github, people, workspace
        self._answers = TimedCache(clock, timedelta(minutes=10))

    def clear(self) -> None:
        self._answers.clear()

    async def among(self, names: Sequence[str], reader: Reader, *, live: bool) -> tuple[set[str], GitHubError | None]:
        """Those that may be read, and why any is in doubt.

        A binding opens what is stored under its name. What is `live` under that name may be another repository's.
        """
        asked = [name for name in names if live or name in reader.bound or not reader.bound_only]
        proven = {name for name, binder in reader.bound.items() if binder is None}
        if (github := self._github) is None:
            played = (await self._workspace.get("")).played_repositories
            return {
                n for n in asked if n in proven or (n in played and (n in reader.bound or not reader.bound_only))
            }, None
        allowed = set() if live else proven.intersection(names)
        if not (asked := [name for name in asked if name not in allowed]):
            return allowed, None
        try:
            found = await self._answers.get(tuple(names), partial(self._look_up, github, names))
            doubt = None if found.keys() >= set(asked) else GitHubError("down", "a repository was not read")
            private: dict[str | None, dict[str, Repository]] = {}
            for name in asked:
                if (repository := found.get(name)) is None:
                    continue
                bound = name if name in reader.bound else repository.name
                if bound in proven or (repository.public and (bound in reader.bound or not reader.bound_only)):
                    allowed.add(name)
                elif not repository.public:
                    private.setdefault(reader.bound.get(bound, reader.user), {})[name] = repository
            for user, theirs in private.items():
                if user and (account := (await self._people.get(user)).proven_github):
                    ask = partial(github.readable, account, list(theirs.values()))
                    answers = await self._answers.get((account, *theirs), ask)
                    allowed |= {name for name, repository in theirs.items() if answers.get(repository.name)}
                    if any(repository.name not in answers for repository in theirs.values()):
                        doubt = GitHubError("refused", "GitHub would not say who may read")
        except GitHubError as error:
            return allowed, error
        return allowed, doubt

    async def afresh(self, name: str, user: str) -> Repository | None:
        if self._github is None or (found := await self._github.repository(name)) is None:
            return None
        if _has_changed_hands(name, found, await self._ids()):
            raise GitHubError("down", "the name has passed to another repository")
        account = (await self._people.get(user)).proven_github
        return found if found.public or (account and await self._github.can_read(found.name, account)) else None

    async def _look_up(self, github: GitHub, names: Sequence[str]) -> dict[str, Repository | None]:
        """A name that has passed to another repository is in doubt, until a snapshot has moved what it stood for."""
        found, ids = await github.repositories_named(names), await self._ids()
        return {name: one for name, one in found.items() if not (one and _has_changed_hands(name, one, ids))}

    async def _ids(self) -> dict[str, str]:
        return {row.name: row.id for row in (await TrackedRepository.all(self._people.database)).values()}


def _has_changed_hands(name: str, found: Repository, ids: Mapping[str, str]) -> bool:
    return any(ids.get(one, str(found.id)) != str(found.id) for one in (name, found.name))
