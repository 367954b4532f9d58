"""Decides who gets the day's one unasked DM, and with what. The rest of their news waits for the next day."""

from datetime import date, timedelta

from bot.core.places import Destination
from bot.intake.intake import Intake
from bot.services import Services
from bot.skills.request import Request, open_request
from bot.skills.team.heads_up import ENDINGS, FRESH, cleared_blockers, warnings
from bot.skills.team.risks import STALLS_AFTER, dependencies, working_days_ago
from memory.domain.absence import leaves
from memory.domain.claims import Kind

WORKING_HOURS = range(9, 18)
WAITS = timedelta(days=90)
REMEMBERED = timedelta(days=180)
MOST_NEWS = 8


class HeadsUps:
    def __init__(self, services: Services, intake: Intake) -> None:
        self._services, self._intake = services, intake

    async def unblocked(self, _: str) -> None:
        view, now = await self._services.memory.everywhere(), self._services.clock()
        seen = await view.claims(kinds=[Kind.EVENT], since=now - FRESH)
        ended = {claim.tasks[0] for claim in seen if claim.act in ENDINGS}
        said = await view.claims(kinds=[Kind.COMMITMENT, Kind.STATE], since=now - WAITS) if ended else []
        await self._tell({c.owner.id for c in said if ended & {*(c.tasks if c.kind is Kind.STATE else c.blockers)}})

    async def warn(self, _: str) -> None:
        """All of memory only picks whose own view is worth a look."""
        now = self._services.clock()
        found = await dependencies(await self._services.memory.everywhere(), now.date() - timedelta(days=1))
        risks = found.risks(working_days_ago(now, STALLS_AFTER - 1))
        await self._tell({user for risk in risks for user in found.people_behind(risk.work)})
        await self.unblocked("")

    async def _tell(self, users: set[str]) -> None:
        services = self._services
        for user, profile in sorted((await services.directory.everyone()).items()) if users else ():
            if user in users and services.serving and not profile.deactivated:
                async with services.locks.hold("heads_up", user):
                    options, today = await services.people.get(user), profile.person.local(services.clock()).date()
                    if options.consents(services.clock()) and (options.unasked_on or date.min) < today:
                        episode = self._intake.private("heads_up", profile.person)
                        await self._tell_one(await open_request(services, episode, "", Destination(user=user)))

    async def _tell_one(self, request: Request) -> None:
        """Only a blocker that has cleared this very day is told outside working hours."""
        i18n, me, people = request.i18n, request.asker, self._services.people
        at_work, told = await _is_at_work(request), (await people.get(me.id)).told
        news = [*await cleared_blockers(request.view, i18n), *(await warnings(request) if at_work else ())]
        due = (one for one in news if at_work or (one.cleared and me.local(one.cleared.said_at).date() == i18n.today))
        if keys := [one.key for one in due if one.key not in told][:MOST_NEWS]:
            # First, so that a crash before the next line repeats a request that is ignored.
            await self._intake.press(f"heads_up {me.id} {i18n.today}", me, "heads_up", " ".join(keys), request.to)
            kept = {key: day for key, day in told.items() if day > i18n.today - REMEMBERED}
            await people.set(me.id, told=kept | dict.fromkeys(keys, i18n.today), unasked_on=i18n.today)


async def _is_at_work(request: Request) -> bool:
    now = request.asker.local(request.i18n.now)
    if now.hour not in WORKING_HOURS or now.weekday() > 4 or now.date() in request.holidays:
        return False
    states = await request.view.facts([Kind.STATE], [request.asker.id], history=True)
    return not leaves(states, now.date(), now.date(), half_days=False)
