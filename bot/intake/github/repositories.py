"""Which repositories are the team's, and what each is called now."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from bot.core.store import tracked
from bot.core.store.repository_names import rename
from bot.core.store.tracked import TrackedRepository
from bot.intake.github.shelf import stored_repositories
from bot.services import Services
from integrations.github import GitHub, Repository


@dataclass
class Repositories:
    services: Services
    github: GitHub
    rows: dict[str, TrackedRepository]

    @classmethod
    async def load(cls, services: Services, github: GitHub) -> "Repositories":
        return cls(services, github, await TrackedRepository.all(services.people.database))

    @property
    def team(self) -> list[TrackedRepository]:
        return [row for row in self.rows.values() if row.standing == "team"]

    async def discover(self, added: Collection[str]) -> None:
        """The token's owners, the `added` owners and repositories, bound ones, and every private one that it reads."""
        owners = {*await self.github.owners(), *(name for name in added if "/" not in name)}
        seen = {str(one.id): one for one in await self.github.repositories(owners)}
        unlisted = await self.github.repositories_by_node([r.node for r in self.rows.values() if r.id not in seen])
        seen |= {str(one.id): one for one in unlisted.values() if one}
        await self.meet(seen.values())

        stored = stored_repositories(await self.services.memory.journal.places())
        held = {row.name for row in self.rows.values() if row.id in seen or _is_displaced(row)}
        names = {*await self._bound(), *stored, *(name for name in added if "/" in name)} - held
        found = {name: one for name, one in (await self.github.repositories_named(sorted(names))).items() if one}
        seen |= {str(one.id): one for one in found.values()}
        await self.meet(found.values())
        await self._merge({name: one for name, one in found.items() if name != one.name}, stored)

        named = {*await self._bound(), *(found[name].name if name in found else name for name in added)}
        for_team = {key for key, r in self.rows.items() if not r.public or r.name in named or _owner(r.name) in owners}
        gone = {node for node, one in unlisted.items() if one is None}
        standings = {key: "gone" for key, row in self.rows.items() if row.node in gone}
        standings |= {key: "team" if key in for_team else "outside" for key in seen}
        changed = {key: now for key, now in standings.items() if self.rows[key].standing != now}
        await self.put([self.rows[key].changed(standing=now, read_at=None) for key, now in changed.items()])

    async def meet(self, repositories: Iterable[Repository]) -> None:
        """Take in what GitHub has said of these. Whatever had one of their names before gives it up."""
        found = {str(one.id): one for one in repositories}
        displaced: dict[str, TrackedRepository] = {}
        while rivals := self._rivals(found, displaced):
            now = await self.github.repositories_by_node([row.node for row in rivals])
            found |= {row.id: one for row in rivals if (one := now.get(row.node))}
            displaced |= {r.id: r.changed(name=_last_name(r), standing="gone") for r in rivals if r.id not in found}
        keys, rows = {row.key for row in self.rows.values()}, list(displaced.values())
        for key, one in found.items():
            said = {"node": one.node, "name": one.name, "public": one.public}
            first = {"id": key, "key": key if one.name in keys else one.name}
            rows.append(self.rows[key].changed(**said) if key in self.rows else TrackedRepository(**first | said))
        names = {old.name: row.name for row in rows if (old := self.rows.get(row.id)) and old.name != row.name}
        await self.put(rows, names, frozenset(self.rows[key].name for key in displaced))

    async def put(
        self,
        rows: Iterable[TrackedRepository],
        names: Mapping[str, str] | None = None,
        unbound: frozenset[str] = frozenset(),
    ) -> None:
        def write(connection: sa.Connection) -> None:
            tracked.put(connection, new.values())
            if names:
                rename(connection, names, unbound)

        if (new := {row.id: row for row in rows if row != self.rows.get(row.id)}) or names:
            await self.services.people.database.transact(write)
            self.rows |= new
        if names:
            self.services.access.repositories_changed()

    def _rivals(self, found: Mapping[str, Repository], settled: Collection[str]) -> list[TrackedRepository]:
        taken = {one.name for one in found.values()}
        return [row for key, row in self.rows.items() if row.name in taken and key not in found and key not in settled]

    async def _merge(self, redirected: Mapping[str, Repository], stored: Collection[str]) -> None:
        """Names that were in use before Daybook knew their ids. A name with a row of its own is never another's."""
        own = {row.name for row in self.rows.values()}
        moved = {name: self.rows[str(one.id)] for name, one in redirected.items() if name not in own}
        rows = [row.changed(key=name) for name, row in moved.items() if name in stored and row.name not in stored]
        in_use = {*stored, *await self._bound()}
        await self.put(rows, {name: row.name for name, row in moved.items() if name in in_use})

    async def _bound(self) -> set[str]:
        return {name for options in (await self.services.channels.all()).values() for name in options.repositories}


def _last_name(row: TrackedRepository) -> str:
    """For a repository that is gone, once another has its name."""
    return f"{row.name[:80]}.gone-{row.id}"


def _is_displaced(row: TrackedRepository) -> bool:
    return row.name.endswith(f".gone-{row.id}")


def _owner(repository: str) -> str:
    return repository.partition("/")[0]
