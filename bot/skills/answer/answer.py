"""With no model, a question gets the evidence that bears on it, or a plain "I don't know"."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from bot.people import preferences
from bot.reply import Reply, Row, row
from bot.reply.plain import plain
from bot.skills.answer.about import rendered
from bot.skills.answer.question import Question, read_question
from bot.skills.common_buttons import promise_buttons
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.team import risks
from memory.domain.claims import Kind
from memory.domain.dates import find_dates
from memory.domain.episodes import Role, scope
from memory.domain.facts import Fact
from memory.domain.tasks import find_tasks
from memory.domain.words import coverage, keywords
from memory.graph import GraphError
from memory.recall.evidence import Evidence, distinct, identity, words_of
from memory.recall.recipes import ANSWER, Query
from memory.recall.relevance import relevant

PLAIN_ROWS = 5
LISTED_ROWS = 15


@skill("answer", rated=True)
async def answer(request: Request) -> Reply:
    question = read_question(request.argument, request.asker, request.i18n.now, request.holidays)
    earlier = [said for said in request.conversation if said.role is Role.REQUEST and said.text]
    runs = [said for said in request.conversation if said.role is Role.RUN and said.shown]
    followed = await request.view.evidence(runs[-1].shown) if runs and not question.is_dated else []
    thread = await request.view.spoken([said for said in request.conversation if said.role is Role.STATEMENT])
    text = question.text if question.topic or not earlier else f"{earlier[-1].text} {question.text}"
    query = replace(query_for(request, text), true_at=question.true_at, known_at=question.known_at)
    recall, listed, unread = (
        await request.recall(ANSWER, query),
        await _listed(question, request),
        await request.unread(),
    )
    if request.services.model is None:
        await request.note_no_model()
    if recall.linked and not (question.is_dated or question.wants_summary) and (page := await _page(request, question)):
        return page
    if question.wants_summary:
        found, most = [*thread[:1], *sorted(thread[1:], key=lambda item: not isinstance(item, Fact))], LISTED_ROWS
    elif listed or question.about_self or (question.is_dated and not question.topic):
        found, most = listed, LISTED_ROWS
    elif question.topic:
        candidates = distinct([*recall.evidence, *unread, *thread, *followed])
        worded = relevant(question.topic, candidates, recall.similarity)
        most = LISTED_ROWS if any(map(_relates, recall.evidence)) and recall.linked else PLAIN_ROWS
        found = [
            item for item in candidates if item in worded or (most > PLAIN_ROWS and identity(item) in recall.linked)
        ][:most]
    else:
        found, most = followed or thread[-PLAIN_ROWS:], PLAIN_ROWS
    ahead = find_dates(request.argument, request.asker.local(request.i18n.now), holidays=request.holidays)
    at_risk = await risks.risks_by(request, ahead[0].last) if ahead and not question.since else []
    if at_risk and (not found or any(identity(item) == risk.work.id for item in found for risk in at_risk)):
        return risks.listed(at_risk, request.i18n)
    current = not question.true_at
    rows = [
        plain(
            item,
            request.i18n,
            buttons=promise_buttons(item, request.i18n) if isinstance(item, Fact) and current else (),
        )
        for item in found[:most]
    ]
    if len(found) > most:
        rows.append(row("note", request.i18n("answer.more", count=len(found) - most)))
    return _reply(request, question, rows and [row("text", request.i18n("answer.found")), *rows], found[:most])


async def _page(request: Request, question: Question) -> Reply | None:
    """For a question that is only the name of something with relations."""
    with suppress(GraphError):
        for page in await request.view.pages(question.text):
            named = any(question.topic <= keywords(name) for name in (page.entity.name, *page.aliases))
            if named and (page.aliases or any(_relates(item) for items in page.sections.values() for item in items)):
                return rendered(page, request.i18n)
    return None


def _relates(item: Evidence) -> bool:
    return isinstance(item, Fact) and bool(item.first.relation)


def query_for(request: Request, text: str) -> Query:
    episode = request.episode
    tasks = find_tasks(text, episode.repository)
    return Query(
        text=text,
        people=(request.asker.id, *(person.id for person in episode.mentions)),
        tasks=tasks,
        scopes=(scope("user", request.asker.id), episode.scope, *(scope("task", ref) for ref in tasks)),
    )


async def changed_since(request: Request, since: datetime) -> list[Fact]:
    said = await request.view.claims(since=since, kinds=set(Kind) - {Kind.FINDING})
    recent = {claim.id for claim in said}
    promises = await request.view.facts([Kind.COMMITMENT])
    others = await request.view.evidence(
        [c.id for c in said if c.reader != "tracker" and c.kind is not Kind.COMMITMENT]
    )
    facts = [
        *(p for p in promises if any(c.id in recent for c in p.claims)),
        *(f for f in others if isinstance(f, Fact)),
    ]
    return sorted(facts, key=lambda fact: fact.claims[-1].order, reverse=True)


async def _listed(question: Question, request: Request) -> list[Evidence]:
    """A question about a time and no topic needs everything of that time, which a search cannot promise."""
    if question.about_self:
        return [*await request.view.facts(preferences.KINDS, [request.asker.id])]
    if question.since:
        facts = await changed_since(request, question.since)
    elif question.true_at and not question.topic:
        kinds = [Kind.COMMITMENT, Kind.DECISION, Kind.STATE]
        facts = await request.view.facts(kinds, true_at=question.true_at, known_at=question.known_at)
        facts = [
            f.as_current() for f in reversed(facts) if not f.withheld and (not f.commitment or f.commitment.is_open)
        ]
    else:
        return []
    wanted = (fact for fact in facts if not question.topic or coverage(question.topic, words_of(fact)) >= 0.5)
    return [fact for fact in wanted if not question.mine or fact.owner == request.asker]


def _reply(request: Request, question: Question, rows: list[Row], shown: list[Evidence]) -> Reply:
    i18n = request.i18n
    if not rows:
        return Reply((row("text", i18n("answer.unchanged" if question.since else "answer.unknown")),))
    if then := question.true_at or question.since:
        key = "known_at" if question.known_at else "since" if question.since else "true_at"
        rows = [row("heading", i18n(f"answer.{key}", date=i18n.day(then))), *rows]
    last = row("note", buttons=(i18n.button("why", request.run_id),))
    return Reply((*rows, last), tuple(map(identity, shown)))
