"""An entity's page."""

from bot.assistant.registry import Call, Outcome, tool
from bot.assistant.shapes import AsOf, Words
from bot.assistant.tools.work import as_text
from bot.skills.answer.about import page_for


class Named(AsOf):
    name: Words
    """Any of its names."""


@tool("reads", as_text)
async def entity(call: Call, asked: Named) -> Outcome:
    """The page of a project, a service, a team or a person: what it is, its other names, who owns it, what it depends
    on and what depends on it, its decisions, open promises and recent changes."""
    page = await page_for(call.request, asked.name, asked.true_at, asked.known_at)
    return Outcome(evidence=await call.request.view.evidence(page.shown), listing=page)
