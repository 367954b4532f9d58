"""Forgetting a fact, a message, a thread or everything about oneself, with a receipt."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from bot.core.places import Destination
from bot.people import withdrawals
from bot.people.export import export
from bot.people.reminders import Reminders
from bot.people.standups import Standups
from bot.people.withdrawals import Withdrawal
from bot.phrases.privacy_requests import LAST, ME, THREAD
from bot.reply import Attachment, Button, Reply, Row, Span, row, say
from bot.reply.plain import plain
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.claims import Act, Claim, Kind
from memory.domain.episodes import Episode, Role, Via, digest
from memory.domain.facts import Fact
from memory.domain.words import coverage, keywords, without_sentences
from memory.recall.evidence import Evidence, MessageEvidence

MOST_ROWS = 10
_TYPED = (Role.STATEMENT, Role.REQUEST)


@skill("forget")
async def forget(request: Request) -> Reply:
    """A button, whose value names what to forget."""
    if request.argument.startswith("me:"):
        return await _forget_me(request)
    episodes, claims = list[Episode](), list[Claim]()
    for kind, _, key in (value.partition(":") for value in request.argument.split()):
        episodes += await own_message(request, key) if kind == "message" else []
        claims += [] if kind == "message" else await own_claims(request, key)
    return await erase(request, episodes, await with_history(request, episodes, claims))


@skill("receipt")
async def receipt(request: Request) -> Reply:
    return say(request.i18n("receipt.explained"))


async def withdraw(request: Request, **what: Any) -> list[Row]:
    """Returns the receipt, if the reply stays in their DM and so can carry it."""
    services, to, me = request.services, request.to, request.asker.id
    withdrawal = Withdrawal(id=digest(request.episode.id, "receipt"), at=request.episode.said_at, **what)
    if not await withdrawals.apply_withdrawal(services, me, withdrawal):
        request.note("graph_erasure")
    if to.alone and to.message:
        return withdrawals.receipt(withdrawal, request.i18n)
    await withdrawals.send_receipt(services, me, withdrawal, request.i18n)
    return []


async def own_message(request: Request, key: str) -> list[Episode]:
    """This episode, if the asker said it or keeps it privately. Of one that was not kept, the reminders that it set."""
    said = await (await request.services.memory.everywhere()).episodes(ids=[key], speakers=[request.asker.id])
    said = said or await request.view.episodes(ids=[key], places=[request.own_place])
    said = said or [one for one in await _forwarded(request, key) if one.speaker == request.asker]
    return said or [
        one.episode for one in await Reminders(request.services.memory).of(request.asker) if key in one.episode.uses
    ]


async def own_claims(request: Request, key: str) -> list[Claim]:
    """The part of this fact that is the asker's to forget."""
    fact = await request.unmuted.fact(key)
    return [claim for claim in fact.claims if _is_ones_own(claim, fact, request)] if fact else []


async def with_history(
    request: Request,
    episodes: Sequence[Episode],
    claims: Sequence[Claim],
    may_go: Callable[[Claim, Fact, Request], bool] | None = None,
) -> list[Claim]:
    """With the asker's part of each fact that these have ended, which would otherwise hold again."""
    view, found, may_go = request.unmuted, list(claims), may_go or _is_ones_own
    going = [*claims, *await view.claims(episodes=[episode.id for episode in episodes])]
    while going:
        ids, facts = {claim.id for claim in going}, (await view.effect(going)).facts
        own = (c for fact in facts if ids & _ended_by(fact) for c in fact.claims if may_go(c, fact, request))
        found += (going := [claim for claim in own if claim not in found])
    return [claim for claim in found if claim.episode not in {episode.id for episode in episodes}]


def _ended_by(fact: Fact) -> set[str | None]:
    if promise := fact.commitment:
        return {claim.id for claim in (promise.drop, None if promise.confirmation else promise.report) if claim}
    merely_settled = fact.kind in (Kind.QUESTION, Kind.GOAL, Kind.IDEA) and fact.claims[-1].cause
    return {fact.replaced_by or fact.claims[-1].id} if fact.valid_to and not merely_settled else set()


@skill("forget_words")
async def forget_words(request: Request) -> Reply:
    """The typed request. Short of a whole thread, the person sees what would go, and presses a button."""
    i18n, words = request.i18n, request.argument.strip()
    if words == ME:
        return say(i18n("forget.everything"), Button("forget", i18n("forget.confirm"), f"me:{request.asker.id}"))
    if words == THREAD:
        if not request.episode.in_reply:
            return say(i18n("consent.in_a_thread"))
        await tell_of_reminders(request, said := await thread_episodes(request))
        return await erase(request, said, [])
    return await (_offered(request, await _last_message(request)) if words == LAST else offer(request, [words]))


async def offer(request: Request, wordings: Sequence[str], named: Sequence[Evidence] = ()) -> Reply:
    """What is the asker's own among these, and what has these words, each with its button."""
    rows, going = [], list[Claim]()
    for item in named:
        if isinstance(item, Fact) and (own := await own_claims(request, item.id)):
            rows.append(plain(item, request.i18n, buttons=(request.i18n.button("forget", f"fact:{item.id}"),)))
            going += own
        elif isinstance(item, MessageEvidence):
            rows += [_message_row(request, said, said.text) for said in await own_message(request, item.id)]
    found = [(1.0, line) for line in rows] + (await _matches(request, wordings, going) if wordings else [])
    best = {line.buttons for fit, line in found if fit == found[0][0]}
    return await _offered(request, list({line.buttons: line for _, line in found}.values()), len(best))


async def _offered(request: Request, rows: list[Row], best: int = 1) -> Reply:
    """One press takes only the `best` that lead: a looser match may be about something else, and nothing undoes it."""
    i18n, shown = request.i18n, rows[:MOST_ROWS]
    reply = Reply((row("text", i18n("forget.which")), *shown)) if rows else say(i18n("forget.nothing"))
    if len(rows) > MOST_ROWS:
        reply = reply.plus(row("note", i18n("forget.more", count=len(rows) - MOST_ROWS)))
    if len(together := shown[:best]) > 1:
        label = i18n("forget.all" if together == shown else "forget.first", count=len(together))
        reply = reply.with_buttons(Button("forget", label, " ".join(line.buttons[0].value for line in together)))
    return await privately(request, reply, say(i18n("forget.privately")))


async def privately(request: Request, reply: Reply, in_public: Reply | None = None) -> Reply:
    """In a channel, the reply goes to the asker alone."""
    if request.to.alone:
        return reply
    aside = replace(request.to, alone=True, ephemeral=True, message=None)
    await request.services.outbox.send(digest(request.episode.id, "privately"), aside, reply)
    return in_public or Reply()


@skill("export_mine")
async def export_mine(request: Request) -> Reply:
    view = await request.private_view()
    file = Attachment(
        "daybook-export.json", await export(request.services.memory, request.services.people, request.asker.id, view)
    )
    return Reply((row("text", request.i18n("forget.exported")),), attachment=file)


async def thread_episodes(request: Request) -> list[Episode]:
    """The whole thread for whoever started it and for an admin; for anyone else, their own part of it."""
    thread = request.episode.thread
    stored = await request.view.episodes(threads=[thread])
    fetched = [replace(e, text="") for e in request.conversation if e.thread == thread]
    started = any(not (e.in_reply or e.via) and e.speaker == request.asker for e in (*stored, *request.conversation))
    whole = started or (await request.services.directory.profile(request.asker.id)).admin
    said = {e.id: e for e in (*fetched, *await _forwarded(request, thread), *stored)}
    return [e for e in said.values() if e.id != request.episode.id and (whole or e.speaker == request.asker)]


async def _forwarded(request: Request, source: str) -> list[Episode]:
    """The originals of what was forwarded from this message or thread. The journal may have only the forwards."""
    forwards = await (await request.services.memory.everywhere()).episodes(copies_of=[source])
    return list({e.copy_of: replace(e, id=e.copy_of, part_of="", source="") for e in forwards}.values())


async def tell_of_reminders(request: Request, going: Sequence[Episode]) -> None:
    """A colleague counts on a reminder that goes with their message. They are told of it, in none of its words."""
    services, ids = request.services, {episode.id for episode in going}
    for person in dict.fromkeys(episode.speaker for episode in going if episode.speaker != request.asker):
        theirs = await Reminders(services.memory).of(person)
        if lost := [one.episode for one in theirs if ids.intersection(one.episode.uses) and not one.schedule.ended_at]:
            i18n = await request.localizer_for(person)
            notice = row(
                "text", i18n("forget.reminders", count=len(lost)), " ", Span(f"[{i18n('fact.source')}]", lost[0].source)
            )
            await services.outbox.send(
                digest(request.episode.id, person.id), Destination(user=person.id), Reply((notice,))
            )


async def _last_message(request: Request) -> list[Row]:
    episode, channel = request.episode, request.to.channel
    said = await (await request.services.memory.everywhere()).episodes(
        speakers=[request.asker.id], roles=_TYPED, threads=[episode.thread] if episode.in_reply else None
    )
    here = [e for e in said if (e.text or e.encloses) and not (e.transient or e.via)]
    here = [e for e in here if not channel or e.thread.startswith(f"{channel}:")]
    if not here:
        return []
    last = here[-1]
    files = dict.fromkeys(e.title for e in said if e.part_of == last.id and e.title)
    words = " · ".join(filter(None, (*files, last.text))) or request.i18n("forget.enclosed")
    return [_message_row(request, last, words)]


async def _matches(request: Request, wordings: Sequence[str], going: Sequence[Claim]) -> list[tuple[float, Row]]:
    """From the journal, since search leaves out questions, what waits or was undone, and places that one has left.

    The best fit first. A message is left out if its words would go with a fact that is offered, or with `going`.
    """
    me, i18n, wanted = request.asker.id, request.i18n, list(map(keywords, wordings))
    everywhere, roles = await request.services.memory.everywhere(), (*_TYPED, Role.ACTION, Role.NOTE)
    seen = replace(request, view=await request.private_view()).unmuted

    def fit(text: str) -> float:
        share = max(coverage(words, text) for words in wanted)
        return share if share >= 0.5 else 0

    made = [c for c in await everywhere.claims(speakers=[me]) if c.kind is not Kind.FINDING and fit(_words(c))]
    about = [claim for claim in await seen.claims(owners=[me]) if fit(claim.text)]
    folded = await seen.effect(about)
    facts = {fact.id: fact for claim in about if (fact := folded.fact_of(claim.id)) and fit(fact.text)}
    own = {key: [c for c in fact.claims if _is_ones_own(c, fact, request)] for key, fact in facts.items()}
    found = [
        (fit(fact.text), plain(fact, i18n, buttons=(i18n.button("forget", f"fact:{key}"),)))
        for key, fact in facts.items()
        if own[key]
    ]
    offered = [*going, *(claim for claims in own.values() for claim in claims)]
    unoffered = {claim.episode: _words(claim) for claim in made if claim not in offered}
    said = await everywhere.episodes(speakers=[me], roles=roles)
    said += await everywhere.episodes(places=[request.own_place], roles=roles)
    said += [one.episode for one in await Standups(request.services.memory).of(me)]
    asked = {episode.id for episode in said if not episode.transient and fit(episode.text)}
    reminders = await everywhere.episodes(speakers=[me], roles=[Role.REMINDER])
    said += [reminder for reminder in reminders if asked.isdisjoint(reminder.uses)]  # the others go with their message
    for episode in reversed({e.id: e for e in said if not e.transient}.values()):
        rest = without_sentences(episode.text, [claim.excerpt for claim in offered if claim.episode == episode.id])
        if text := episode.text if fit(rest) else unoffered.get(episode.id):
            unseen = episode.via is Via.FORWARD and episode.place not in seen.viewer.places
            found.append((fit(text), _message_row(request, replace(episode, source="") if unseen else episode, text)))
    return sorted(found, key=lambda pair: -pair[0])


def _words(claim: Claim) -> str:
    parts = claim.text, claim.reason, claim.condition, claim.criterion, claim.when.words if claim.when else ""
    return " · ".join(filter(None, parts))


def _message_row(request: Request, episode: Episode, text: str) -> Row:
    button = request.i18n.button("forget", f"message:{episode.id}")
    return plain(MessageEvidence(episode, text, (episode.source,)), request.i18n, buttons=(button,))


def _is_ones_own(claim: Claim, fact: Fact, request: Request) -> bool:
    if claim.reader == "tracker":
        return claim is fact.first and claim.owner == request.asker
    if claim.cause:  # its words are those of another fact
        return False
    return claim.speaker == request.asker or (claim.owner == request.asker and claim.act in (Act.ASSERT, Act.REQUEST))


async def _forget_me(request: Request) -> Reply:
    services, me = request.services, request.asker.id
    if request.argument != f"me:{me}":
        return say(request.i18n("verdict.not_yours"))
    view, seen = await services.memory.everywhere(), (await request.private_view()).viewer.places
    said = {e.id: e for e in (*await view.episodes(speakers=[me]), *await view.episodes(places=[request.own_place]))}
    # What was said of them where they cannot see is left out of the count.
    about = sum(
        claim.place in seen and not claim.withdrawal for claim in await withdrawals.said_about(services.memory, me)
    )
    return (await _counted(request, list(said.values()), [], about)).plus(*await withdraw(request, everything=True))


async def erase(request: Request, episodes: Sequence[Episode], claims: Sequence[Claim]) -> Reply:
    if not episodes and not claims:
        return say(request.i18n("forget.nothing"))
    reply, messages = await _counted(request, episodes, claims), tuple(episode.id for episode in episodes)
    return reply.plus(*await withdraw(request, messages=messages, claims=withdrawals.ids_of(claims)))


async def _counted(request: Request, episodes: Sequence[Episode], claims: Sequence[Claim], besides: int = 0) -> Reply:
    i18n = request.i18n
    view = await request.services.memory.everywhere()
    episodes = [*episodes, *await view.episodes(parts_of=[e.id for e in episodes if e.encloses], roles=_TYPED)]
    made = [*claims, *await view.claims(episodes=[e.id for e in episodes])]
    messages = {e.part_of or e.id for e in episodes if e.role in _TYPED and e.text}
    messages |= {c.episode for c in claims if c.excerpt}
    messages |= {next(iter(e.uses), e.id) for e in episodes if e.role is Role.REMINDER}
    counts = i18n("forget.receipt", messages=len(messages), claims=len(made) + besides)
    return Reply((row("text", counts), row("note", i18n("forget.elsewhere"))))
