"""The DMs that the bot begins: the morning plan, a blocker that has cleared, and a GitHub link that is complete.

Each is a request with a key of its own, so the outbox sends it once, however often its job runs.
"""

from datetime import datetime, timedelta

import holidays

from bot.intake import Intake
from bot.places import Destination
from bot.services import Services
from bot.skills.linking import finish_linking
from memory.domain.claims import Act, Kind

FRESH = timedelta(days=1)
MORNING_LASTS = timedelta(hours=6)
WAITS = timedelta(days=90)


class Nudges:
    def __init__(self, services: Services, intake: Intake) -> None:
        self._services, self._intake = services, intake

    async def mornings(self, _: str) -> None:
        """The key holds the local date, so a clock change neither skips a day nor repeats one."""
        services = self._services
        for user, options in (await services.people.all()).items():
            if options.morning is None:
                continue
            now = (await services.directory.profile(user)).person.local(services.clock())
            holiday = options.country and now.date() in holidays.country_holidays(options.country, years=now.year)
            begun = options.morning_from is None or options.morning_from <= now.date()
            late = now.replace(tzinfo=None) - datetime.combine(now.date(), options.morning)
            if begun and timedelta() <= late <= MORNING_LASTS and now.weekday() < 5 and not holiday:
                await self._send(user, "morning", str(now.date()))

    async def unblocked(self, _: str) -> None:
        view, now = await self._services.everywhere(), self._services.clock()
        seen = await view.claims(kinds=[Kind.EVENT], since=now - FRESH)
        finished = {claim.tasks[0]: claim for claim in seen if claim.act in (Act.MERGED, Act.CLOSED, Act.ABANDONED)}
        for claim in await view.claims(kinds=[Kind.COMMITMENT, Kind.STATE], since=now - WAITS) if finished else ():
            for ref in claim.blockers or (claim.tasks if claim.kind is Kind.STATE else ()):
                if ref in finished and claim.said_at <= finished[ref].said_at and claim.known(now):
                    # One that was given up may be reopened and merged, which is news again.
                    occasion = " abandoned" if finished[ref].act is Act.ABANDONED else ""
                    await self._send(claim.owner.id, "unblocked", ref, occasion)

    async def links(self, _: str) -> None:
        """For whoever entered their code at GitHub and did not come back to press the button."""
        for user, options in (await self._services.people.all()).items():
            if options.linking and await finish_linking(self._services, user) == "linked":
                await self._send(user, "linked", str(options.linking.expires_at))

    async def _send(self, user: str, skill: str, value: str, occasion: str = "") -> None:
        person = (await self._services.directory.profile(user)).person
        await self._intake.press(f"{skill} {user} {value}{occasion}", person, skill, value, Destination(user=user))
