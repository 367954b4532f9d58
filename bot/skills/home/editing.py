"""What the Home's own buttons do: search, add, merge and compact."""

from dataclasses import replace

from bot.people import compaction
from bot.reply import Field, Form, Reply, row, say
from bot.reply.plain import plain
from bot.skills.home.facts import OWN_KINDS
from bot.skills.home.state import State
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.claims import Act, Dated, Kind, Reading
from memory.domain.dates import find_dates
from memory.domain.episodes import Role, digest
from memory.domain.tasks import find_tasks
from memory.domain.words import coverage, keywords, shorten
from memory.learn.compact import link
from memory.learn.offline.traits import with_traits

MOST_CHOICES = 100


@skill("home")
async def home(request: Request) -> Reply:
    return Reply(home=str(State.read(request.argument)))


@skill("search", opens_form=True)
async def search(request: Request) -> Reply:
    field = Field("query", request.i18n("home.query"), optional=True)
    return Reply(form=Form("searched", request.i18n("button.search"), request.i18n("button.search"), "-", (field,)))


@skill("searched")
async def searched(request: Request) -> Reply:
    return Reply(home=str(State("facts", query=shorten(request.answers["query"], 100))))


@skill("add", opens_form=True)
async def add(request: Request) -> Reply:
    i18n = request.i18n
    kinds = tuple((kind.value, i18n(f"kind.{kind}")) for kind in OWN_KINDS)
    fields = (
        Field("kind", i18n("home.kind"), choices=kinds),
        Field("text", i18n("verdict.text")),
        Field("date", i18n("home.date"), optional=True),
    )
    return Reply(form=Form("added", i18n("button.add"), i18n("button.save"), "-", fields))


@skill("added")
async def added(request: Request) -> Reply:
    i18n, answers = request.i18n, request.answers
    kind, text, words = Kind(answers["kind"]), answers["text"].strip(), answers["date"].strip()
    dates = find_dates(
        words, request.asker.local(i18n.now), "past" if kind is Kind.EVENT else "future", request.holidays
    )
    when = Dated(words, dates[-1].due, dates[-1].at) if dates else Dated(words) if words else None
    reading = Reading(
        kind=kind, text=text, excerpt=text, subject=text, owner=request.asker, when=when, tasks=find_tasks(text)
    )
    return await _record(request, request.own_place, with_traits(reading))


@skill("merge", opens_form=True)
async def merge(request: Request) -> Reply:
    i18n, fact = request.i18n, await request.unmuted.fact(request.argument)
    if fact is None or fact.owner != request.asker:
        return say(i18n("verdict.not_yours"))
    others = [
        f
        for f in await request.unmuted.facts([fact.first.kind], [request.asker.id])
        if f.id != fact.id and f.kind is fact.kind
    ]
    others = [other for other in others if other.first.act is Act.ASSERT and fact.first.act is Act.ASSERT]
    if not others:
        return say(i18n("home.nothing_to_merge"))
    others.sort(key=lambda other: -coverage(keywords(fact.text), other.text))
    choices = tuple((other.id, shorten(other.text, 75)) for other in others[:MOST_CHOICES])
    return Reply(
        form=Form(
            "merged",
            i18n("button.merge"),
            i18n("button.merge"),
            fact.id,
            (Field("other", i18n("home.same_as"), choices=choices),),
        )
    )


@skill("merged")
async def merged(request: Request) -> Reply:
    found = [await request.unmuted.fact(key) for key in (request.argument, request.answers["other"])]
    facts = sorted((fact for fact in found if fact and fact.owner == request.asker), key=lambda fact: fact.first.order)
    if len(facts) < 2 or facts[0].kind is not facts[1].kind:
        return say(request.i18n("verdict.not_yours"))
    older, newer = facts
    # Facts from two places are one only in the eyes of someone who sees both.
    place = older.first.place if older.first.place == newer.first.place else request.own_place
    return await _record(request, place, link(older, newer, Act.MERGE))


@skill("compact", command="compact|기억 정리", costly=True)
async def compact(request: Request) -> Reply:
    result = await compaction.compact(request.services, request.view, request.asker.id)
    return say(
        request.i18n("home.compacted_at", time=request.i18n.moment(result.at), **result.model_dump(exclude={"at"}))
    )


async def _record(request: Request, place: str, reading: Reading) -> Reply:
    episode = replace(
        request.episode, id=digest(request.episode.id, "made"), role=Role.ACTION, place=place, text="", transient=False
    )
    await request.services.memory.record(episode, [reading])
    (claim,) = await request.view.claims(episodes=[episode.id])
    fact = await request.unmuted.fact(reading.other or claim.id)
    undo = (request.i18n.button("undo", claim.id),)
    return Reply(
        (row("text", request.i18n("remember.noted")), *([plain(fact, request.i18n, buttons=undo)] if fact else []))
    )
