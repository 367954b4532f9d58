"""For the whole team: reports, risks, loose ends, hand-overs and how things came to be."""

from dataclasses import replace
from datetime import date
from typing import Literal

from bot.assistant.confirming import propose
from bot.assistant.registry import Call, NeedsConfirmError, Outcome, ToolError, tool, tools
from bot.assistant.shapes import Day, Phrase, Shape
from bot.assistant.tools.memory import channel_named
from bot.assistant.tools.messages import Nudge, nudge
from bot.assistant.tools.settings import NoArguments
from bot.assistant.tools.work import Period
from bot.reply import Reply, Span, row, say
from bot.reply.markdown import to_markdown
from bot.reply.plain import title_of
from bot.reply.prose import address_of
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.team.handover import handover_note
from bot.skills.team.heads_up import whom_to_ask
from bot.skills.team.readers import for_anyone, narrowed
from bot.skills.team.report import note_private, report_on, team_of, team_work
from bot.skills.team.risks import dependencies, listed, risks_in
from memory.domain.claims import Kind
from memory.domain.facts import Fact
from memory.domain.graph.network import Network
from memory.domain.graph.page import called
from memory.domain.graph.risks import day_of
from memory.domain.tasks import Task
from memory.recall.evidence import distinct, episodes_behind


class Report(Period):
    person: str = ""
    """One colleague's, by user id. By default the team's."""
    channel: str = ""
    """The team is its members. By default this channel's, or in a DM all who share one with the asker."""
    wishes: Phrase = ""
    """Its reader, length and focus, if the asker names any."""
    language: Literal["", "en", "ko"] = ""
    elsewhere: bool = False
    """It is for a reader who is not in this conversation, and so is made from public places only."""


@tool("reads")
async def team_report(call: Call, asked: Report) -> Outcome:
    """Write and print the report on the team or on a colleague: shipped, slipped, at risk, decided and next, by
    project. It is printed whole: leave your own text empty. Use it too for any status note about the team that is
    for someone else."""
    request, (first, last) = call.request, asked.days(call.request.i18n.today)
    request = replace(request, i18n=replace(request.i18n, language=asked.language or request.i18n.language))
    channel = await channel_named(call, asked.channel) if asked.channel else request.to.channel
    one = await call.person(asked.person) if asked.person else None
    people, shared = {one.id: one} if one else await team_of(request, channel), request
    if asked.elsewhere:
        shared = await for_anyone(request)
    log = await report_on(shared, people, first, last, wishes=asked.wishes, translating=bool(asked.language))
    own = narrowed(request, request.view.viewer.places - {request.own_place})
    if asked.elsewhere and (left_out := len((await team_work(own, people, first, last))[0]) - len(log.work)) > 0:
        call.request.note("left_out", count=left_out)
    elif not asked.elsewhere and request.to.alone:
        await note_private(call.request, log)
    return Outcome(printed=replace(log.reply, shown=(*log.reply.shown, *log.context)))


class Deadline(Shape):
    by: Day | None = None
    """Only work that is due by this day."""


@tool("reads")
async def on_track(call: Call, asked: Deadline) -> Outcome:
    """Whether dates will hold: the open promises and planned dates, with all that they depend on. Its list has each
    chain that is at risk from a moved date, a leave or a stalled pull request. Tell the chain that bears on the
    request, and print the list only if there are too many to tell."""
    request, by = call.request, asked.by or date.max
    found = await dependencies(request.view, request.i18n.today)
    work = [fact for fact in found.work if (day_of(fact) or date.max) <= by]
    work.sort(key=lambda fact: day_of(fact) != by)
    risks = [risk for risk in risks_in(found, request.i18n, request.holidays) if risk.work in work]
    risks.sort(key=lambda risk: day_of(risk.work) != by)
    chains = (step for fact in work for chain in found.chains(fact) for step in chain.steps)
    evidence = distinct((*(item for risk in risks for item in risk.evidence), *chains))
    return Outcome(evidence=evidence, listing=listed(risks, request.i18n))


@tool("reads")
async def waiting_for(call: Call, _: NoArguments) -> Outcome:
    """What the asker is waiting for: their requests and questions with no answer, blocked work, and pull requests."""
    reply = await call.skill("loose_ends")
    return Outcome(evidence=await call.request.view.evidence(reply.shown), listing=reply)


class Leave(Shape):
    first: Day | None = None
    last: Day | None = None
    """By default, their next leave."""
    wishes: Phrase = ""
    """Who covers, and whatever else the asker wants it to say."""


@tool("reads")
async def handover(call: Call, asked: Leave) -> Outcome:
    """Write and print the asker's hand-over note for a leave, from what their colleagues may see. It is printed whole,
    so leave your own text empty."""
    days = (asked.first or call.request.i18n.today, asked.last) if asked.last else None
    return Outcome(printed=await handover_note(call.request, days, asked.wishes))


class Topic(Shape):
    name: Phrase


@tool("reads")
async def history(call: Call, asked: Topic) -> Outcome:
    """How a project or a system came to be as it is: its decisions with those that they replaced, dates that moved,
    incidents, owners and results, with those of its parts and of what it needs, oldest first."""
    facts = await call.request.view.facts(set(Kind) - {Kind.FINDING, Kind.PREFERENCE}, history=True)
    network = Network(fact for fact in facts if not fact.withheld and fact.first.reader != "tracker")
    things = list(called(network, asked.name))
    for whole in things:
        parts = (link.source for link, _ in network.around(whole) if link.type == "part_of" and link.target == whole)
        things += [part for part in dict.fromkeys(parts) if part not in things]
    links = (link for thing in things for link, _ in network.around(thing) if link.source == thing)
    things += [link.target for link in links if link.type == "depends_on"]
    found = {fact.id: fact for thing in things for _, fact in network.around(thing)}
    successors = {fact.replaced_by for fact in found.values()}
    found |= {f.id: f for f in network.facts if f.id in successors or f.replaced_by in found}
    if not found:
        raise ToolError("Nothing has that name. Search for it.")
    # If not all of it fits, what goes is the promises that never moved.
    return Outcome(evidence=sorted(found.values(), key=lambda fact: (_is_routine(fact), fact.first.order)))


def _is_routine(fact: Fact) -> bool:
    return fact.commitment is not None and not fact.commitment.postponements


@skill("ask")
async def ask(request: Request) -> Reply:
    """A nudge for whoever is being waited for. It names only what is theirs, and waits for Confirm."""
    found = [item for item in await request.view.evidence([request.argument]) if isinstance(item, Fact | Task)]
    if not found or (user := whom_to_ask(found[0], request.asker.id)) is None:
        return say(request.i18n("promise.gone"))
    call = Call(request, asked_in=(request.episode.id,))
    call.shown.items["E1"] = item = found[0]
    try:
        theirs = await request.localizer_for(await call.person(user))
        words = row("text", theirs("loose.nudge"), " ", Span(title_of(item), address_of(item)))
        return (await nudge(call, Nudge(person=user, text=to_markdown([words])))).printed or Reply()
    except NeedsConfirmError as needs:
        return await propose(call, tools()["nudge"], needs, episodes_behind([item]), None)
    except ToolError:
        return say(request.i18n("proposal.refused"))
