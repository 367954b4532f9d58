"""Three things to try, for someone who has yet to use Daybook. None of them needs a model."""

from bot.reply import Row, Span, row
from bot.skills.request import Request
from memory.domain.episodes import Role

STEPS = ("promise", "plan", "reminder")


async def first_steps(request: Request) -> list[Row]:
    if await _has_used_daybook(request):
        return []
    i18n = request.i18n
    steps = (row("bullet", i18n(f"first.{s}"), " ", Span(i18n(f"first.{s}_words"), bold=True)) for s in STEPS)
    return [row("heading", i18n("first.heading")), *steps]


async def _has_used_daybook(request: Request) -> bool:
    """To be overheard is no use of it. The answer is noted, since the messages that show it may be erased."""
    people, me = request.services.people, request.asker.id
    options = await people.get(me)
    if options.has_used or options.paused:  # what is said in a pause or an opt-out leaves no trace
        return True
    said = await request.view.episodes(speakers=[me], roles=[Role.STATEMENT, Role.REQUEST, Role.ACTION])
    if used := any(one.addressed and (one.role is Role.ACTION or not one.skill) for one in said):
        await people.set(me, has_used=True)
    return used
