"""The DMs that the bot begins: the morning plan, and news of a GitHub link.

Each is a request with a key of its own, so the outbox sends it once, however often its job runs.
"""

from datetime import datetime, timedelta
from functools import partial

from bot.core.places import Destination
from bot.core.store.options import LinkNotice, PersonOptions
from bot.intake.intake import Intake
from bot.people.github_links import finish_linking
from bot.services import Services
from memory.learn.people import public_holidays

MORNING_LASTS = timedelta(hours=6)


class Notifications:
    def __init__(self, services: Services, intake: Intake) -> None:
        self._services, self._intake = services, intake

    async def mornings(self, _: str) -> None:
        """The key holds the local date, so a clock change neither skips a day nor repeats one."""
        services = self._services
        for user, options in (await services.people.all()).items():
            if options.morning is None:
                continue
            now = (await services.directory.profile(user)).person.local(services.clock())
            holiday = now.date() in public_holidays(options.country)
            begun = options.morning_from is None or options.morning_from <= now.date()
            late = now.replace(tzinfo=None) - datetime.combine(now.date(), options.morning)
            if begun and timedelta() <= late <= MORNING_LASTS and now.weekday() < 5 and not holiday:
                await self._send(user, "morning", str(now.date()))

    async def links(self, _: str) -> None:
        """For whoever gave their proof and did not come back to press the button, or had their link changed."""
        services = self._services
        if not services.serving:
            return
        for user, options in (await services.people.all()).items():
            if options.linking and await finish_linking(services, user) == "linked":
                profile = options.linking.profile
                login = profile.account.login if profile else "-"
                await self._send(user, "linked", login, f" {options.linking.expires_at}")
            if options.link_notices and user in await services.directory.everyone():
                for notice in options.link_notices:
                    await self._send(user, "link_changed", notice.model_dump_json())
                await services.people.update(user, partial(_without, options.link_notices))
                person = (await services.directory.profile(user)).person
                await services.people.set(user, unasked_on=person.local(services.clock()).date())

    async def _send(self, user: str, skill: str, value: str, occasion: str = "") -> None:
        person = (await self._services.directory.profile(user)).person
        await self._intake.press(f"{skill} {user} {value}{occasion}", person, skill, value, Destination(user=user))


def _without(told: tuple[LinkNotice, ...], options: PersonOptions) -> dict[str, object]:
    return {"link_notices": [notice for notice in options.link_notices if notice not in told]}
