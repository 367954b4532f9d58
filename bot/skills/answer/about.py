"""`/daybook about NAME`: the page of a project, a service or a person, made for this audience."""

from collections.abc import Sequence
from datetime import datetime

from bot.reply import Reply, Row, Span, row, say
from bot.reply.catalogue import Localizer
from bot.reply.plain import plain
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.facts import Fact
from memory.domain.graph.entities import plain as plain_name
from memory.domain.graph.network import Network
from memory.domain.graph.page import Page, busiest, page_of
from memory.domain.tasks import find_tasks
from memory.domain.words import shorten
from memory.graph import GraphError
from memory.recall.evidence import Evidence, distinct, identity

MOST_ROWS, MOST_CHANGES, MOST_TOPICS, MOST_PAGES = 10, 5, 5, 2


@skill("about", command="about|소개", up_to_date=True, costly=True)
async def about(request: Request) -> Reply:
    if not request.argument.strip():
        return overview(Network(fact for fact in await request.view.facts() if not fact.withheld), request.i18n)
    return await page_for(request, request.argument)


async def page_for(
    request: Request, name: str, true_at: datetime | None = None, known_at: datetime | None = None
) -> Reply:
    i18n, refs = request.i18n, find_tasks(name, (await request.services.channels.get(request.to.channel)).repository)
    name = refs[0] if refs else request.asker.name if name.strip().casefold() in ("me", "나") else name
    try:
        pages = await request.view.pages(name, true_at, known_at)
    except GraphError:
        return say(i18n("note.graph"))
    if len({plain_name(page.entity.name) for page in pages}) > 1 and len(pages) > MOST_PAGES:
        return say(i18n("page.which", names=", ".join(shorten(page.entity.name, 60) for page in pages)))
    replies = [rendered(page, i18n) for page in pages[:MOST_PAGES]] or [say(i18n("page.none", name=shorten(name, 80)))]
    return Reply(tuple(line for one in replies for line in one.rows), tuple(k for one in replies for k in one.shown))


def rendered(page: Page, i18n: Localizer) -> Reply:
    rows, shown = [row("heading", shorten(page.entity.name, 150))], list[Evidence]()
    rows += [row("note", i18n("page.aliases", names=", ".join(page.aliases[:MOST_ROWS])))] if page.aliases else []
    for section, items in page.sections.items():
        most = MOST_CHANGES if section == "changes" else MOST_ROWS
        rows += [row("text", Span(i18n(f"page.{section}"), bold=True)), *_rows(items[:most], i18n)]
        rows += [row("note", i18n("answer.more", count=len(items) - most))] if len(items) > most else []
        shown += items[:most]
    return Reply(tuple(rows), tuple(map(identity, distinct(shown))))


def overview(network: Network, i18n: Localizer) -> Reply:
    """What is going on: for each of the busiest things, who owns it, what was last decided, and what is open."""
    rows, shown = list[Row](), dict[str, Evidence]()
    for page in (page_of(network, entity) for entity in busiest(network)):
        wanted = {"owners": 3, "decisions": 1, "depends_on": 2, "promises": 3, "changes": 1}
        items = [item for name, most in wanted.items() for item in page.sections.get(name, ())[:most]]
        if fresh := distinct(items or next(iter(page.sections.values()), ())[:1], shown):
            rows += [row("heading", shorten(page.entity.name, 150)), *_rows(fresh, i18n)]
            shown |= {identity(item): item for item in fresh}
        if sum(line.style == "heading" for line in rows) == MOST_TOPICS:
            break
    return Reply(tuple(rows), tuple(shown)) if rows else say(i18n("home.empty"))


def _rows(items: Sequence[Evidence], i18n: Localizer) -> list[Row]:
    """A relation's text names both its ends."""
    return [plain(item, i18n, named=not (isinstance(item, Fact) and item.first.relation)) for item in items]
