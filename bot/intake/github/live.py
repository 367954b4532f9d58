"""Asking GitHub now, for a request: a refresh, an item that memory lacks, or a search."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import replace

from bot.core.store.tracked import TrackedRepository
from bot.intake.github.people import People
from bot.intake.github.snapshot import FRESH, REFRESH
from bot.intake.github.tasks import task_of
from bot.services import Services
from integrations.github import GitHub, GitHubError
from memory.domain.tasks import Task

PATIENCE_SECONDS = 8
MOST_OWNERS, MOST_FOUND = 3, 20


async def read_soon(services: Services, key: str) -> None:
    """A request waits only so long. The job goes on without it."""
    await asyncio.wait([services.jobs.start("github", key)], timeout=PATIENCE_SECONDS)


async def refresh(services: Services) -> bool:
    """Whether memory is now as good as live."""
    asked = services.clock()

    async def is_fresh() -> bool:
        read_at = (await services.workspace.get("")).github_read_at
        return read_at is not None and asked - read_at < FRESH

    if not await is_fresh():
        await read_soon(services, REFRESH if (await services.workspace.get("")).github_tried_at else "")
    return await is_fresh()


async def look_up(services: Services, github: GitHub, refs: Sequence[str]) -> list[Task]:
    """Nothing is stored, and access is for the caller to check."""
    answers = await github.details(refs)
    if len(answers) < len(set(refs)):
        raise GitHubError("down", "an item was not read")
    people, rows = await People.read(services), await TrackedRepository.all(services.people.database)
    return [
        replace(task, opener="") if found.item.author.id in people.opted_out else task
        for found in answers.values()
        if found and (task := task_of(found, people.at(rows.get(str(found.repository.id))), (), None))
    ]


async def search(github: GitHub, words: str, among: Collection[str], pulls: Collection[bool]) -> tuple[list[str], bool]:
    """The best matches in these repositories, and whether all of them were searched to the end.

    A query has room for few names, so it names an owner, and what it finds is sifted here.
    """
    owners = sorted({name.partition("/")[0] for name in among})
    refs, complete = list[str](), len(owners) <= MOST_OWNERS
    for within in among if len(among) == 1 else owners[:MOST_OWNERS]:
        for is_pull in pulls:
            items, whole = await github.search(words, within, pulls=is_pull)
            refs += [item.ref for item in items if item.repo in among][:MOST_FOUND]
            complete = complete and whole
    return refs, complete
