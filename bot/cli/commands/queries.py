"""Reading memory at a terminal, as one person would in a DM."""

import json
import sys
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from bot.assistant.registry import Outcome, outcome_of, tools
from bot.assistant.tools.work import as_text
from bot.cli.runtime import open_local, view_of
from bot.cli.terminal import Terminal, printable
from bot.cli.times import read_moment
from bot.core.errors import BadInputError, ExpectedError
from bot.core.settings import Settings
from bot.reply import Row, row
from bot.reply.catalogue import Localizer
from bot.reply.context import describe
from bot.reply.json_rows import hit_row
from bot.reply.markdown import to_markdown
from bot.reply.prompt_evidence import OUTDATED
from bot.services import Services
from bot.skills.answer.about import overview
from memory.domain.dates import read_range
from memory.domain.episodes import Person
from memory.domain.facts import Fact
from memory.domain.graph.entities import Entity, plain
from memory.domain.graph.network import Network
from memory.domain.graph.page import called
from memory.domain.tasks import find_tasks
from memory.domain.words import shorten
from memory.recall.evidence import Evidence
from memory.recall.view import View


@dataclass(frozen=True)
class Reader:
    view: View
    person: Person
    now: datetime
    true_at: datetime | None
    known_at: datetime | None
    services: Services

    async def call(self, name: str, /, **arguments: Any) -> Outcome:
        """The terminal's options have their own limits, which are wider than a program's."""
        tool = tools()[name]
        asked = tool.takes.model_construct(true_at=self.true_at, known_at=self.known_at, **arguments)
        return await outcome_of(self.services, self.person.id, tool, asked)

    async def facts(self) -> list[Fact]:
        return [
            fact for fact in await self.view.facts(true_at=self.true_at, known_at=self.known_at) if not fact.withheld
        ]


Read = Callable[[Reader], Awaitable[tuple[object, str | list[Row]]]]
"""Returns its result as JSON data, and for a person."""

Needs = Literal["journal", "graph", "search", "prose", "all"]
"""What a read waits for. `prose` is all if there is a model, which a search briefs, and otherwise the journal."""


async def read(
    settings: Settings,
    what: Read,
    user: str,
    as_of: str | None,
    known_at: str | None,
    as_json: bool,
    needs: Needs = "all",
) -> None:
    if needs not in ("prose", "all"):
        settings = settings.model_copy(update={"daybook_provider": "anthropic", "anthropic_api_key": None})
    elif needs == "prose" and settings.daybook_provider == "anthropic" and not settings.anthropic_api_key:
        needs = "journal"
    if needs in ("journal", "graph"):
        settings = settings.model_copy(update={"daybook_embedder": "off"})
    async with open_local(settings, user) as daybook:
        services = daybook.services
        person = (await services.directory.profile(user)).person
        times = read_moment("--as-of", as_of, person.zone), read_moment("--known-at", known_at, person.zone)
        if needs != "journal":
            await services.jobs.start("index")
        data, text = await what(Reader(await view_of(daybook, user), person, services.clock(), *times, services))
    if as_json:
        print(json.dumps(data, ensure_ascii=False))
    elif isinstance(text, str):
        print(printable(text))
    else:
        terminal = Terminal()
        for line in text:
            if line.spans or not line.buttons:
                terminal.print(replace(line, buttons=()))


async def query(text: str, limit: int, reader: Reader) -> tuple[object, str]:
    recall = (await reader.call("search", query=text, limit=limit)).recall
    if not (recall and recall.searched):
        raise ExpectedError("The graph could not be searched. Run daybook doctor.")
    if recall.by_keyword:
        print("The embedder could not be reached, so this is by keyword only.", file=sys.stderr)
    if recall.complete and not recall.bears_on(text):
        return {"hits": []}, f"Nothing in memory is about {text!r}."
    matches = recall.relevant(text)
    loose = [line for item in recall.evidence if item not in matches for line in _lines(item)]
    lines = [*(line for item in matches for line in _lines(item)), *(["Loosely related:", *loose] if loose else ())]
    return {"hits": list(map(_hit, recall.evidence))}, "\n".join(
        lines
    ) or "Nothing found yet: the search index is still being built."


def _hit(item: Evidence) -> dict[str, Any]:
    return hit_row(item) | ({"reason": item.reason} if isinstance(item, Fact) and item.reason else {})


def _lines(item: Evidence) -> list[str]:
    def said(line: dict[str, Any]) -> str:
        return f"    {line['at'][:16].replace('T', ' ')} {line['by']}: {shorten(line['text'], 200)}"

    excerpt = item.stated.excerpt if isinstance(item, Fact) and item.stated.excerpt not in item.text else ""
    return [
        describe(item),
        *([f"    “{shorten(excerpt, 300)}”"] if excerpt else []),
        *(said(line) + OUTDATED * line["outdated"] for line in hit_row(item).get("conversation", ())),
    ]


async def about(name: str, reader: Reader) -> tuple[object, list[Row]]:
    return _rows(await reader.call("entity", name=name))


async def path(start: str, end: str, reader: Reader) -> tuple[object, str]:
    network = Network(await reader.facts())
    ends = _entity(start, network), _entity(end, network)
    rows = [
        {
            "from": shorten(link.source.name, 80),
            "type": link.type,
            "to": shorten(link.target.name, 80),
            "excerpt": fact.first.excerpt,
            "sources": fact.sources,
        }
        for link, fact in network.path(*ends)
    ]
    lines = (f"{row['from']} —{row['type']}→ {row['to']}   “{row['excerpt']}”" for row in rows)
    return {"path": rows}, "\n".join(lines) or ("They are one thing." if ends[0] == ends[1] else "No path joins them.")


async def summary(reader: Reader) -> tuple[object, list[Row]]:
    facts = await reader.facts()
    network = Network(facts)
    things = Counter(
        {
            shorten(e.name, 80): len(network.around(e))
            for e in network.entities
            if e.type not in ("person", "repository")
        }
    )
    counts = {
        "kinds": dict(Counter(fact.kind.value for fact in facts).most_common()),
        "statuses": dict(Counter(fact.status.value for fact in facts if fact.status).most_common()),
        "subjects": dict(things.most_common(10)),
    }
    lines = (
        f"{name}: " + ", ".join(f"{key} {n}" for key, n in found.items()) for name, found in counts.items() if found
    )
    chosen = (await reader.services.people.get(reader.person.id)).language
    i18n = Localizer(chosen or "en", reader.person, reader.true_at or reader.now)
    story = [row("text", ""), *overview(network, i18n).rows] if facts else []
    rows = [*(row("text", line) for line in (f"facts: {len(facts)}", *lines)), *story]
    return {"facts": len(facts), **counts, "overview": to_markdown(story)}, rows


async def context(topic: str, max_tokens: int, reader: Reader) -> tuple[object, str]:
    text = str((await reader.call("context", topic=topic, max_tokens=max_tokens)).data["text"])
    return {"context": text}, text


async def plan(reader: Reader) -> tuple[object, list[Row]]:
    return _rows(await reader.call("plan"))


async def worklog(words: str, reader: Reader) -> tuple[object, list[Row]]:
    if (period := read_range(words, reader.person.local(reader.now))) is None:
        raise BadInputError(f"{words!r} is no day or period. Try 'last week', or 2026-03-02..2026-03-06.")
    return _rows(await reader.call("worklog", first=period.first, last=period.last))


async def review(ref: str, reader: Reader) -> tuple[object, list[Row]]:
    return _rows(await reader.call("review", ref=ref))


def _rows(outcome: Outcome) -> tuple[object, list[Row]]:
    return as_text(outcome).model_dump(), outcome.rows


def _entity(name: str, network: Network) -> Entity:
    found = called(network, next(iter(find_tasks(name)), name))
    if len(found) == 1 or (found and plain(found[0].name) == plain(name)):
        return found[0]
    options = ", ".join(shorten(one.name, 80) for one in found[:8])
    raise BadInputError(
        f"{name!r} could mean: {options}" if found else f"Nothing in memory is called {name!r}. See daybook summary."
    )
