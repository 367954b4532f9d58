"""`daybook status` and `daybook retry`."""

from pydantic import TypeAdapter

from bot.cli.runtime import open_local
from bot.cli.terminal import Terminal
from bot.core.errors import BadInputError
from bot.core.places import LOCAL_USER
from bot.core.settings import Settings
from bot.reply.catalogue import Localizer, language_of
from bot.skills.home.operations import status_rows
from bot.skills.home.status import Status, read_status

WITHOUT_SEARCH = {"daybook_embedder": "off"}


async def status(settings: Settings, as_json: bool) -> None:
    async with open_local(settings.model_copy(update=WITHOUT_SEARCH)) as daybook:
        services = daybook.services
        found, profile = await read_status(services), await services.directory.profile(LOCAL_USER)
    if as_json:
        print(TypeAdapter(Status).dump_json(found).decode())
        return
    terminal = Terminal()
    for line in status_rows(found, Localizer(language_of("", profile.locale), profile.person, services.clock())):
        terminal.print(line)


async def retry(settings: Settings, name: str | None) -> None:
    async with open_local(settings.model_copy(update=WITHOUT_SEARCH)) as daybook:
        count = await daybook.jobs.failures.retry_now(name and name.strip().lower())
    if name and not count:
        raise BadInputError(f"No failed job has the name or id {name}. `daybook status` lists them.")
    print(f"Failed jobs that a running server now tries again: {count}.")
