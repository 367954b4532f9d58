"""The Home's lists of facts: waiting, from the latest conversation, all of them, and compacted."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from bot.reply import Row, row
from bot.reply.catalogue import Localizer
from bot.reply.plain import plain
from bot.skills.conversation import SITTING
from bot.skills.home.state import State
from bot.skills.promises.remember import waiting_row
from bot.skills.promises.verdicts import may_take_back
from bot.skills.request import Request
from memory.domain.claims import LINKS, Claim, Kind
from memory.domain.episodes import Role, Via
from memory.domain.facts import Fact
from memory.domain.words import coverage, fold_case, keywords
from memory.learn.compact import KINDS
from memory.recall.evidence import words_of

PAGE = 15
OWN_KINDS: list[Kind] = [kind for kind in Kind if kind is not Kind.FINDING]


async def waiting_claims(request: Request) -> list[Claim]:
    me, claims = request.asker, await request.view.claims(waits=True)
    return [c for c in claims if not c.cause and (me.id in c.reviewers if c.reviewers else me in (c.owner, c.speaker))]


async def waiting(request: Request, state: State) -> list[Row]:
    claims = (await waiting_claims(request))[::-1]
    return paged(claims, state, request.i18n, lambda page: [waiting_row(claim, request.i18n) for claim in page])


async def latest(request: Request, state: State) -> list[Row]:
    """What was learned in the thread or the sitting where the person last said something."""
    view, me = request.unmuted, [request.asker.id]
    said = [e for e in await view.episodes(speakers=me, roles=[Role.STATEMENT], newest=100) if e.via is not Via.FORWARD]
    together = [
        episode.id
        for episode in said
        if episode.thread == said[-1].thread
        or (episode.place == said[-1].place and said[-1].said_at - episode.said_at < SITTING)
    ]
    facts = (await view.effect(await view.claims(episodes=together))).facts
    return _listed([fact for fact in facts if any(claim.episode in together for claim in fact.claims)], state, request)


async def everything(request: Request, state: State) -> list[Row]:
    i18n = request.i18n
    facts = await request.unmuted.facts(OWN_KINDS, [request.asker.id], history=True)
    facts = [fact for fact in facts if not fact.valid_to and _matches(fact, state.query)]
    counts = Counter(fact.kind for fact in facts)
    kinds = [
        replace(state, kind=kind, page=0).button(f"{i18n(f'kind.{kind}')} {counts[kind]}")
        for kind in Kind
        if counts[kind]
    ]
    everything = State("facts").button(i18n("home.all")) if state.query or state.kind else None
    tools = (i18n.button("search", "-"), i18n.button("add", "-"), *filter(None, [everything]), *kinds)
    found = (
        i18n("home.found", count=len(facts), query=state.query) if state.query else i18n("home.count", count=len(facts))
    )
    return [
        row("text", found, buttons=tools),
        *_listed([f for f in facts if state.kind in (None, f.kind)], state, request),
    ]


async def compacted(request: Request, state: State) -> list[Row]:
    i18n, view, me = request.i18n, request.unmuted, request.asker.id
    last = (await request.services.people.get(me)).compaction
    summary = (
        i18n("home.compacted_at", time=i18n.moment(last.at), **last.model_dump(exclude={"at"}))
        if last
        else i18n("home.never_compacted")
    )
    links = [
        claim
        for claim in await view.claims(kinds={*KINDS, Kind.COMMITMENT}, speakers=[me])
        if claim.act in LINKS and not claim.withdrawal
    ]
    facts = {claim.id: fact for fact in (await view.effect(links)).facts for claim in fact.claims}

    def rows(page: Sequence[Claim]) -> list[Row]:
        return [
            row(
                "bullet",
                i18n(f"act.{link.act}"),
                ": ",
                *plain(facts[link.other or ""], i18n, named=False).spans,
                buttons=(i18n.button("undo", link.id),),
            )
            for link in page
        ]

    shown = [link for link in reversed(links) if link.other in facts]
    return [row("text", summary, buttons=(i18n.button("compact", "-"),)), *paged(shown, state, i18n, rows)]


def paged[T](items: Sequence[T], state: State, i18n: Localizer, rows: Callable[[Sequence[T]], list[Row]]) -> list[Row]:
    if not items:
        return [row("note", i18n("home.empty"))]
    last = (len(items) - 1) // PAGE
    page = min(state.page, last)
    turns = [
        replace(state, page=to).button(i18n(f"home.{key}"))
        for key, to in (("back", page - 1), ("next", page + 1))
        if 0 <= to <= last
    ]
    footer = [row("note", i18n("home.page", page=page + 1, pages=last + 1), buttons=tuple(turns))] if last else []
    return rows(items[page * PAGE : (page + 1) * PAGE]) + footer


def _matches(fact: Fact, query: str) -> bool:
    words = words_of(fact)
    return fold_case(query) in fold_case(words) or coverage(keywords(query), words) == 1


def _listed(facts: list[Fact], state: State, request: Request) -> list[Row]:
    i18n, counts = request.i18n, Counter(fact.kind for fact in facts)

    def line(fact: Fact) -> Row:
        changes: tuple[str, ...] = () if fact.first.reader == "tracker" else ("edit", "merge")
        if fact.told_by and may_take_back(fact.first, request.asker):
            changes = ("edit", "reject")
        buttons = (*(i18n.button(name, fact.id) for name in changes), i18n.button("forget", f"fact:{fact.id}"))
        origin = i18n("home.manual" if fact.first.reader == "person" else "home.auto")
        return row(
            "bullet", *plain(fact, i18n, named=fact.owner != request.asker).spans, f" · {origin}", buttons=buttons
        )

    def rows(page: Sequence[Fact]) -> list[Row]:
        return [
            part
            for kind, group in groupby(page, key=lambda fact: fact.kind)
            for part in (row("heading", f"{i18n(f'kind.{kind}')} ({counts[kind]})"), *map(line, group))
        ]

    return paged(
        sorted(facts, key=lambda fact: (OWN_KINDS.index(fact.kind), -fact.valid_from.timestamp())), state, i18n, rows
    )
