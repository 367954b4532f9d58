"""Reading memory at a terminal, as one person would in a DM."""

import json
import sys
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bot.api.operations import outcome_of
from bot.assistant.registry import Outcome, tools
from bot.assistant.tools.work import as_text
from bot.cli.runtime import open_local, view_of
from bot.cli.terminal import printable
from bot.cli.times import read_moment
from bot.core.errors import BadInputError, ExpectedError
from bot.core.settings import Settings
from bot.reply.context import describe
from bot.reply.json_rows import hit_row
from bot.services import Services
from bot.transfer import network
from memory.domain.dates import read_range
from memory.domain.episodes import Person
from memory.domain.facts import Fact
from memory.domain.tasks import find_tasks
from memory.domain.words import coverage, fold_case, keywords
from memory.recall.view import View


@dataclass(frozen=True)
class Reader:
    view: View
    person: Person
    now: datetime
    true_at: datetime | None
    known_at: datetime | None
    services: Services

    async def call(self, name: str, **arguments: Any) -> Outcome:
        """The terminal's options have their own limits, which are wider than a program's."""
        tool = tools()[name]
        asked = tool.takes.model_construct(true_at=self.true_at, known_at=self.known_at, **arguments)
        return await outcome_of(self.services, self.person.id, tool, asked)

    async def facts(self) -> list[Fact]:
        return [
            fact for fact in await self.view.facts(true_at=self.true_at, known_at=self.known_at) if not fact.withheld
        ]


Read = Callable[[Reader], Awaitable[tuple[object, str]]]
"""Returns its result as JSON data and as text."""


async def read(
    settings: Settings, what: Read, user: str, as_of: str | None, known_at: str | None, as_json: bool
) -> None:
    async with open_local(settings, user) as daybook:
        services = daybook.services
        person = (await services.directory.profile(user)).person
        times = read_moment("--as-of", as_of, person.zone), read_moment("--known-at", known_at, person.zone)
        await services.jobs.start("index")
        data, text = await what(Reader(await view_of(daybook, user), person, services.clock(), *times, services))
    print(json.dumps(data, ensure_ascii=False) if as_json else printable(text))


async def query(text: str, limit: int, reader: Reader) -> tuple[object, str]:
    recall = (await reader.call("search", query=text, limit=limit)).recall
    if not (recall and recall.searched):
        raise ExpectedError("The graph could not be searched. Run daybook doctor.")
    if recall.by_keyword:
        print("The embedder could not be reached, so this is by keyword only.", file=sys.stderr)
    matches = recall.relevant(text)
    loose = [describe(item) for item in recall.evidence if item not in matches]
    lines = [*map(describe, matches), *(["Loosely related:", *loose] if loose else ())]
    return {"hits": list(map(hit_row, recall.evidence))}, "\n".join(lines) or "Nothing found."


async def path(start: str, end: str, reader: Reader) -> tuple[object, str]:
    links = list(network.links(await reader.facts()))
    steps = network.shortest_path(links, _node(start, links), _node(end, links))
    rows = [
        {
            "from": s.source.label,
            "type": s.label,
            "to": s.target.label,
            "excerpt": s.fact.first.excerpt,
            "sources": s.fact.sources,
        }
        for s in steps
    ]
    lines = (f"{row['from']} —{row['type']}→ {row['to']}   “{row['excerpt']}”" for row in rows)
    return {"path": rows}, "\n".join(lines) or "No path joins them."


async def summary(reader: Reader) -> tuple[object, str]:
    facts = await reader.facts()
    nodes = Counter(
        node.label for link in network.links(facts) for node in (link.source, link.target) if node.type != "person"
    )
    counts = {
        "kinds": dict(Counter(fact.kind.value for fact in facts).most_common()),
        "statuses": dict(Counter(fact.status.value for fact in facts if fact.status).most_common()),
        "subjects": dict(nodes.most_common(10)),
    }
    lines = (
        f"{name}: " + ", ".join(f"{key} {n}" for key, n in found.items()) for name, found in counts.items() if found
    )
    return {"facts": len(facts), **counts}, "\n".join([f"facts: {len(facts)}", *lines])


async def context(topic: str, max_tokens: int, reader: Reader) -> tuple[object, str]:
    text = str((await reader.call("context", topic=topic, max_tokens=max_tokens)).data["text"])
    return {"context": text}, text


async def plan(reader: Reader) -> tuple[object, str]:
    return _text(await reader.call("plan"))


async def worklog(words: str, reader: Reader) -> tuple[object, str]:
    if (period := read_range(words, reader.person.local(reader.now))) is None:
        raise BadInputError(f"{words!r} is no day or period. Try 'last week', or 2026-03-02..2026-03-06.")
    return _text(await reader.call("worklog", first=period.first, last=period.last))


async def review(ref: str, reader: Reader) -> tuple[object, str]:
    return _text(await reader.call("review", ref=ref))


def _text(outcome: Outcome) -> tuple[object, str]:
    result = as_text(outcome)
    return result.model_dump(), result.text


def _node(name: str, links: list[network.Link]) -> str:
    nodes = {node.id: node.label for link in links for node in (link.source, link.target)}
    ids = {network.subject(name).id, f"person:{name}", *(f"task:{ref}" for ref in find_tasks(name))}
    exact = [key for key, label in nodes.items() if key in ids or fold_case(label) == fold_case(name)]
    found = exact[:1] or [key for key, label in nodes.items() if coverage(keywords(name), label) == 1]
    if len(found) != 1:
        options = ", ".join(nodes[key] for key in found[:8])
        raise BadInputError(
            f"{name!r} could mean: {options}"
            if found
            else f"Nothing in memory is called {name!r}. See daybook summary."
        )
    return found[0]
