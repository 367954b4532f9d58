"""Forgetting a fact, a message, a thread or everything about oneself, with a receipt."""

from collections.abc import Sequence
from dataclasses import replace

from bot.export import export
from bot.privacy_requests import LAST, ME, THREAD
from bot.reply import Attachment, Button, Reply, Row, row, say
from bot.reply.plain import plain
from bot.services import Services
from bot.skills import Request
from memory.domain.claims import Act, Claim, Kind
from memory.domain.episodes import Episode, Role, digest
from memory.domain.facts import Fact
from memory.domain.words import coverage, keywords, without_sentences
from memory.recall.evidence import Said

MOST_ROWS = 10
_TYPED = (Role.STATEMENT, Role.REQUEST)


async def forget(request: Request) -> Reply:
    """A button, whose value names what to forget."""
    kind, _, key = request.argument.partition(":")
    if kind == "me":
        return await _forget_me(request)
    if kind == "message":
        return await _erase(request, await own_message(request, key), [])
    return await _erase(request, [], await own_claims(request, key))


async def own_message(request: Request, key: str) -> list[Episode]:
    """This episode, if the asker said it or keeps it privately."""
    said = await (await request.services.everywhere()).episodes(ids=[key], speakers=[request.asker.id])
    return said or await request.view.episodes(ids=[key], places=[request.own_place])


async def own_claims(request: Request, key: str) -> list[Claim]:
    """The part of this fact that is the asker's to forget."""
    fact = await request.unmuted.fact(key)
    return [claim for claim in fact.claims if _is_ones_own(claim, fact, request)] if fact else []


async def erase(services: Services, episodes: Sequence[Episode], claims: Sequence[Claim]) -> bool:
    """False if the graph is down, and still has its copies."""
    await services.memory.excise(claims)
    await services.memory.forget([episode.id for episode in episodes])
    return await services.memory.erase_from_graph()


async def forget_words(request: Request) -> Reply:
    """The typed request. Short of a whole thread, the person sees what would go, and presses a button."""
    voice, words = request.voice, request.argument.strip()
    if words == ME:
        return say(voice("forget.everything"), Button("forget", voice("forget.confirm"), f"me:{request.asker.id}"))
    if words == THREAD:
        return (
            await _erase(request, await thread_episodes(request), [])
            if request.episode.in_reply
            else say(voice("consent.in_a_thread"))
        )
    rows = await (_last_message(request) if words == LAST else _matches(request, words))
    reply = Reply((row("text", voice("forget.which")), *rows[:MOST_ROWS])) if rows else say(voice("forget.nothing"))
    if len(rows) > MOST_ROWS:
        reply = reply.plus(row("note", voice("forget.more", count=len(rows) - MOST_ROWS)))
    return await privately(request, reply, say(voice("forget.privately")))


async def privately(request: Request, reply: Reply, in_public: Reply | None = None) -> Reply:
    """In a channel, the reply goes to the asker alone."""
    if request.to.alone:
        return reply
    aside = replace(request.to, alone=True, ephemeral=True, message=None)
    await request.services.outbox.send(digest(request.episode.id, "privately"), aside, reply)
    return in_public or Reply()


async def export_mine(request: Request) -> Reply:
    view = await request.private_view()
    file = Attachment("daybook-export.json", await export(request.services, request.asker.id, view))
    return Reply((row("text", request.voice("forget.exported")),), attachment=file)


async def thread_episodes(request: Request) -> list[Episode]:
    """The whole thread for whoever started it and for an admin; for anyone else, their own part of it."""
    said = await request.view.episodes(threads=[request.episode.thread])
    started = any(not e.in_reply and e.speaker == request.asker for e in (*said, *request.conversation))
    whole = started or (await request.services.directory.profile(request.asker.id)).admin
    return [e for e in said if e.id != request.episode.id and (whole or e.speaker == request.asker)]


async def _last_message(request: Request) -> list[Row]:
    episode, channel = request.episode, request.to.channel
    said = await (await request.services.everywhere()).episodes(
        speakers=[request.asker.id], roles=_TYPED, threads=[episode.thread] if episode.in_reply else None
    )
    here = [e for e in said if e.text and not e.passing and (not channel or e.thread.startswith(f"{channel}:"))]
    return [_message_row(request, last, last.text) for last in here[-1:]]


async def _matches(request: Request, words: str) -> list[Row]:
    """From the journal, since search leaves out questions, what waits or was undone, and places that one has left."""
    me, voice, wanted = request.asker.id, request.voice, keywords(words)
    everywhere, roles = await request.services.everywhere(), (*_TYPED, Role.ACTION, Role.NOTE)
    seen = replace(request, view=await request.private_view()).unmuted

    def fit(text: str) -> float:
        return share if (share := coverage(wanted, text)) >= 0.5 else 0

    made = [c for c in await everywhere.claims(speakers=[me]) if c.kind is not Kind.FINDING and fit(_words(c))]
    about = [claim for claim in await seen.claims(owners=[me]) if fit(claim.text)]
    folded = await seen.effect(about)
    facts = {fact.id: fact for claim in about if (fact := folded.fact_of(claim.id)) and fit(fact.text)}
    own = {key: [c for c in fact.claims if _is_ones_own(c, fact, request)] for key, fact in facts.items()}
    found = [
        (fit(fact.text), plain(fact, voice, buttons=(voice.button("forget", f"fact:{key}"),)))
        for key, fact in facts.items()
        if own[key]
    ]
    offered = [claim for claims in own.values() for claim in claims]
    unoffered = {claim.episode: _words(claim) for claim in made if claim not in offered}
    said = await everywhere.episodes(speakers=[me], roles=roles)
    said += await everywhere.episodes(places=[request.own_place], roles=roles)
    for episode in reversed({e.id: e for e in said if not e.passing}.values()):
        rest = without_sentences(episode.text, [claim.excerpt for claim in offered if claim.episode == episode.id])
        if text := episode.text if fit(rest) else unoffered.get(episode.id):
            found.append((fit(text), _message_row(request, episode, text)))
    return [line for _, line in sorted(found, key=lambda pair: -pair[0])]


def _words(claim: Claim) -> str:
    parts = claim.text, claim.reason, claim.condition, claim.criterion, claim.when.words if claim.when else ""
    return " · ".join(filter(None, parts))


def _message_row(request: Request, episode: Episode, text: str) -> Row:
    button = request.voice.button("forget", f"message:{episode.id}")
    return plain(Said(episode, text, (episode.source,)), request.voice, buttons=(button,))


def _is_ones_own(claim: Claim, fact: Fact, request: Request) -> bool:
    if claim.reader == "tracker":
        return claim is fact.first and claim.owner == request.asker
    if claim.cause:  # its words are those of another fact
        return False
    return claim.speaker == request.asker or (claim.owner == request.asker and claim.act in (Act.ASSERT, Act.REQUEST))


async def _forget_me(request: Request) -> Reply:
    services, me = request.services, request.asker.id
    if request.argument != f"me:{me}":
        return say(request.voice("verdict.not_yours"))
    view = await services.everywhere()
    said = [*await view.episodes(speakers=[me]), *await view.episodes(places=[request.own_place])]
    about = [claim for claim in await view.claims(owners=[me]) if claim.speaker.id != me]
    about += [claim for claim in await view.claims(counterparts=[me]) if claim.act is Act.OFFER]
    options = await services.people.get(me)
    await services.people.reset(me, opted_out=options.opted_out, paused=options.paused)
    await services.memory.forget_verdicts(me)
    seen = (await request.private_view()).viewer.places  # the rest is left out of the receipt's count
    await services.memory.excise(about, only=True)
    episodes = list({episode.id: episode for episode in said}.values())
    return await _erase(
        request, episodes, [], besides=sum(claim.place in seen and not claim.withdrawal for claim in about)
    )


async def _erase(request: Request, episodes: Sequence[Episode], claims: Sequence[Claim], besides: int = 0) -> Reply:
    voice = request.voice
    if not episodes and not claims:
        return say(voice("forget.nothing"))
    ids = [episode.id for episode in episodes]
    made = [*claims, *await (await request.services.everywhere()).claims(episodes=ids)]
    messages = {e.id for e in episodes if e.role in _TYPED and e.text} | {c.episode for c in claims if c.excerpt}
    if not await erase(request.services, episodes, claims):
        request.note("graph_erasure")
    return Reply(
        (
            row("text", voice("forget.receipt", messages=len(messages), claims=len(made) + besides)),
            row("note", voice("forget.elsewhere")),
        )
    )
