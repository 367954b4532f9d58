"""`daybook viz`."""

from pathlib import Path

from bot.cli.runtime import open_local, view_of
from bot.core.errors import BadInputError
from bot.core.settings import Settings
from bot.people.preferences import personal
from bot.reply.catalogue import NAMES, Localizer, language_of
from bot.transfer.outfile import check_target, whole_file
from bot.transfer.viz.data import picture
from bot.transfer.viz.page import is_page, page


async def viz(settings: Settings, out: Path, user: str) -> None:
    check_target(settings, out, "a picture of Daybook's", is_page)
    settings = settings.model_copy(update={"daybook_embedder": "off"})
    async with open_local(settings, user) as daybook:
        services = daybook.services
        profile, options = await services.directory.profile(user), await services.people.get(user)
        view = await view_of(daybook, user)
        preferred = (await personal(view, user, private=True)).style.get("language")
        chosen = options.language or next((language for language in NAMES if language == preferred), None)
        i18n = Localizer(language_of("", profile.locale, chosen), profile.person, services.clock())
        facts = await view.facts(history=True)
    drawn = picture(facts, i18n)
    html = page(drawn).encode(errors="replace")
    try:
        with whole_file(out) as file:
            file.write(html)
    except OSError as error:
        raise BadInputError(f"--out: {out} cannot be written: {error.strerror}") from None
    print(i18n("viz.wrote", file=out, facts=len(drawn["facts"])))
    if remark := drawn["notice"] if facts else i18n("viz.empty"):
        print(remark)
