"""The Home's list of projects and services, and the page of each."""

from collections.abc import Sequence

from bot.reply import Row, row
from bot.skills.answer.about import rendered
from bot.skills.home.facts import paged
from bot.skills.home.state import State
from bot.skills.request import Request
from memory.domain.episodes import digest
from memory.domain.graph.entities import Entity
from memory.domain.graph.network import SUBJECT, Network
from memory.domain.graph.page import busiest, page_of
from memory.domain.words import shorten


async def topics(request: Request, state: State) -> list[Row]:
    network = Network(fact for fact in await request.view.facts(history=True) if not fact.withheld)
    things = [entity for entity in busiest(network) if entity.type != SUBJECT]
    if chosen := next((entity for entity in things if digest(*entity.atom) == state.query), None):
        return list(rendered(page_of(network, chosen, await request.view.tasks_for(network)), request.i18n).rows)

    def rows(some: Sequence[Entity]) -> list[Row]:
        return [
            row(
                "bullet",
                shorten(" · ".join(network.identities.names(entity)), 200),
                buttons=(State("topics", query=digest(*entity.atom)).button(request.i18n("page.open")),),
            )
            for entity in some
        ]

    return paged(things, state, request.i18n, rows)
