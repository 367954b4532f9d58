"""A question gets an answer with its sources, or a plain "I don't know"."""

from bot.people import preferences
from bot.reply import Reply, Row, row
from bot.reply.check.sentences import checked
from bot.reply.plain import plain
from bot.reply.prompt_evidence import Entry, PromptEvidence
from bot.skills.answer.lookups import changed_since, lookups
from bot.skills.answer.question import Question, read_question
from bot.skills.common_buttons import promise_buttons
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.translation import translated
from memory.domain.claims import Kind
from memory.domain.episodes import Role, scope
from memory.domain.facts import Fact
from memory.domain.tasks import Task, find_tasks
from memory.domain.words import coverage, shorten
from memory.recall.evidence import Evidence, distinct, identity, words_of
from memory.recall.recipes import ANSWER, FACTS, Query
from memory.recall.relevance import relevant
from prompts.answer import sentences

PLAIN_ROWS = 5
LISTED_ROWS = 15
THREAD_TOKENS = 15_000


@skill("answer", rated=True)
async def answer(request: Request) -> Reply:
    question = read_question(request.argument, request.asker, request.i18n.now, request.holidays)
    earlier = [said for said in request.conversation if said.role is Role.REQUEST and said.text]
    runs = [said for said in request.conversation if said.role is Role.RUN and said.shown]
    followed = await request.view.evidence(runs[-1].shown) if runs and not question.is_dated else []
    thread = await request.view.spoken([said for said in request.conversation if said.role is Role.STATEMENT])
    text = question.text if question.topic or not earlier else f"{earlier[-1].text} {question.text}"
    query = _query(text, question, request)
    recall = await request.recall(ANSWER, query)
    facts = (await request.recall(FACTS, query)).evidence if request.services.model else []
    listed = await _listed(question, request)
    unread = await request.unread()

    prompt_evidence = PromptEvidence(ANSWER.tokens)
    near = [] if question.is_dated else [*unread, *followed[:PLAIN_ROWS]]
    searched = [*recall.evidence[: FACTS.limit], *facts, *recall.evidence[FACTS.limit :]]
    own = [] if question.is_dated else request.personal.facts
    evidence = prompt_evidence.add(distinct([*listed[:LISTED_ROWS], *near, *searched, *own]))
    read = [] if question.is_dated else _add_thread(prompt_evidence, thread, question)
    data = {
        **request.setting,
        "evidence": evidence,
        "thread": read,
        "conversation": [shorten(said.text, 500) for said in earlier[-4:]],
        "as_of": question.true_at and f"{request.asker.local(question.true_at):%a %Y-%m-%d}",
        "question": question.text,
    }
    if output := await request.ask(sentences("answer", data), lookups(request, prompt_evidence)):
        days = [request.asker.local(at).date() for at in (question.true_at, question.since) if at]
        rows, shown = checked(output.sentences, prompt_evidence, request.i18n, days)
        if rows or not output.sentences:
            if 0 < len(read) < len(thread):
                request.note("long_thread", count=len(thread) - len(read))
            cited = distinct(item for item in prompt_evidence.items.values() if identity(item) in shown)
            rows += await _quotations(request, cited)
            return _reply(request, question, rows, cited, buttons_for=cited)

    if question.wants_summary:
        found, most = [*thread[:1], *sorted(thread[1:], key=lambda item: not isinstance(item, Fact))], LISTED_ROWS
    elif listed or question.about_self or (question.is_dated and not question.topic):
        found, most = listed, LISTED_ROWS
    elif question.topic:
        candidates = distinct([*recall.evidence, *unread, *thread, *followed])
        found = relevant(question.topic, candidates, recall.similarity)[:PLAIN_ROWS]
        most = PLAIN_ROWS
    else:
        found, most = followed or thread[-PLAIN_ROWS:], PLAIN_ROWS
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


def _add_thread(prompt_evidence: PromptEvidence, thread: list[Evidence], question: Question) -> list[Entry]:
    """In order. If not all of it fits, its opening comes first, then what the question names, then the newest."""

    def urgency(number: int) -> tuple[bool, float, int]:
        return number == 0, coverage(question.topic, words_of(thread[number])), number

    prompt_evidence.budget += THREAD_TOKENS
    added = {
        number: prompt_evidence.add([thread[number]])
        for number in sorted(range(len(thread)), key=urgency, reverse=True)
    }
    entries = [entry for number in sorted(added) for entry in added[number]]
    prompt_evidence.budget = min(prompt_evidence.budget, ANSWER.tokens)  # for the lookups
    return entries


async def _quotations(request: Request, cited: list[Evidence]) -> list[Row]:
    """Where an answer rests on words in the other language: those words, and what they mean."""
    said = [item.first.excerpt if isinstance(item, Fact) else item.text for item in cited if not isinstance(item, Task)]
    meanings = await translated(request, (shorten(words, 300) for words in said[:PLAIN_ROWS]), request.i18n.language)
    return [row("quote", f"“{words}” → “{meaning}”") for words, meaning in meanings.items()]


def _query(text: str, question: Question, request: Request) -> Query:
    episode = request.episode
    tasks = find_tasks(text, episode.repository)
    return Query(
        text=text,
        people=(request.asker.id, *(person.id for person in episode.mentions)),
        tasks=tasks,
        scopes=(scope("user", request.asker.id), episode.scope, *(scope("task", ref) for ref in tasks)),
        true_at=question.true_at,
        known_at=question.known_at,
    )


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


def _reply(
    request: Request,
    question: Question,
    rows: list[Row],
    shown: list[Evidence],
    buttons_for: list[Evidence] | None = None,
) -> Reply:
    i18n = request.i18n
    if not rows:
        return Reply((row("text", i18n("answer.unchanged" if question.since else "answer.unknown")),))
    if then := question.true_at or question.since:
        key = "known_at" if question.known_at else "since" if question.since else "true_at"
        rows = [row("heading", i18n(f"answer.{key}", date=i18n.day(then))), *rows]
    promises = [item for item in buttons_for or () if isinstance(item, Fact) and item.commitment]
    buttons = promise_buttons(promises[0], i18n) if len(promises) == 1 and not question.true_at else ()
    last = row("note", buttons=(*buttons, i18n.button("why", request.run_id)))
    return Reply((*rows, last), tuple(map(identity, shown)))
