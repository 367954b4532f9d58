"""App Home: the screen where a person sees and controls what is remembered."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot.reply import Reply, Row, row
from bot.skills.day import reminders
from bot.skills.day.today import today
from bot.skills.home import account, facts
from bot.skills.home.first_steps import first_steps
from bot.skills.home.operations import is_admin, operations
from bot.skills.home.state import TABS, State, Tab
from bot.skills.home.topics import topics
from bot.skills.request import Request

BANNER_ROWS = 6


async def _today(request: Request, _: State) -> list[Row]:
    plan = await today(replace(request, argument="", brief=True))  # it costs no model call
    return [*await first_steps(request), *plan.rows]


async def _reminders(request: Request, state: State) -> list[Row]:
    return facts.paged(await reminders.listing(request), state, request.i18n, list)


PAGES: dict[Tab, Callable[[Request, State], Awaitable[list[Row]]]] = {
    "today": _today,
    "reminders": _reminders,
    "topics": topics,
    "waiting": facts.waiting,
    "latest": facts.latest,
    "facts": facts.everything,
    "compacted": facts.compacted,
    "statistics": account.statistics,
    "settings": account.settings,
    "operations": lambda request, _: operations(request),
}


async def screen(request: Request, outcome: Reply) -> Reply:
    """The Home after a press, with what the press did on top."""
    i18n, state = request.i18n, State.read(outcome.home or request.to.home)
    waiting = len(await facts.waiting_claims(request))

    def label(tab: Tab) -> str:
        name = i18n(f"tab.{tab}") + (f" ({waiting})" if tab == "waiting" and waiting else "")
        return f"▸ {name}" if tab == state.tab else name

    offered = [tab for tab in TABS if tab != "operations" or await is_admin(request)]
    tabs = row("note", buttons=tuple(State(tab).button(label(tab)) for tab in offered))
    if len(outcome.rows) > BANNER_ROWS:
        return replace(outcome, rows=(tabs, *outcome.rows), home=str(state))
    return replace(outcome, rows=(tabs, *outcome.rows, *await PAGES[state.tab](request, state)), home=str(state))
