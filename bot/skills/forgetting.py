"""Forgetting a fact, a message, a thread or everything about oneself, with a receipt."""

from collections.abc import Sequence

from bot.export import export
from bot.reply import Attachment, Button, Reply, Row, row, say
from bot.reply.plain import plain
from bot.services import Services
from bot.skills import Request
from memory.domain.claims import Act, Claim
from memory.domain.episodes import Episode, Role
from memory.domain.facts import Fact
from memory.domain.words import coverage, keywords
from memory.learn.vocabulary import pattern
from memory.recall.evidence import Said, words_of
from memory.recall.recipes import ANSWER, Query

_ME = pattern(
    r"me|everything(?: about me)?|all(?: about me)?",
    r"(?:[나저내제]\S* )?(?:[대관]한 |정보\S* |기록\S* )?(?:전부|모두|다|모든 ?\S*)|[나저][를는]?",
)
_THREAD = pattern(r"(?:this|the) (?:thread|conversation)|(?:이 ?)?(?:스레드|쓰레드|대화)\S*(?: 전부| 다)?")
_LAST = pattern(r"|that|this|it|(?:that|this|the last|my last) message|(?:방금\S*|그거|이거|그건|이건)(?: \S+)?")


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
    """The typed request. Where the words could mean several things, the person picks."""
    voice, words = request.voice, request.argument.strip()
    if _ME.fullmatch(words):
        return say(voice("forget.everything"), Button("forget", voice("forget.confirm"), f"me:{request.asker.id}"))
    if _THREAD.fullmatch(words):
        return (
            await _erase(request, await thread_episodes(request), [])
            if request.episode.in_reply
            else say(voice("consent.in_a_thread"))
        )
    if _LAST.fullmatch(words):
        own = [said for said in request.conversation if said.role is Role.STATEMENT and said.speaker == request.asker]
        return await _erase(request, await request.view.episodes(ids=[said.id for said in own[-1:]]), [])
    found = (await request.unmuted.recall(ANSWER, Query(text=words, people=(request.asker.id,)))).evidence
    rows: list[Row] = []
    for item in found:
        if coverage(keywords(words), words_of(item)) >= 0.5:
            if isinstance(item, Fact) and any(_is_ones_own(claim, item, request) for claim in item.claims):
                rows.append(plain(item, voice, buttons=(voice.button("forget", f"fact:{item.id}"),)))
            elif isinstance(item, Said) and item.episode.speaker == request.asker:
                rows.append(plain(item, voice, buttons=(voice.button("forget", f"message:{item.id}"),)))
    return Reply((row("text", voice("forget.which")), *rows[:5])) if rows else say(voice("forget.nothing"))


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


def _is_ones_own(claim: Claim, fact: Fact, request: Request) -> bool:
    if claim.reader == "tracker":
        return claim is fact.first and claim.owner == request.asker
    return claim.speaker == request.asker or (claim.owner == request.asker and claim.act is Act.ASSERT)


async def _forget_me(request: Request) -> Reply:
    services, me = request.services, request.asker.id
    if request.argument != f"me:{me}":
        return say(request.voice("verdict.not_yours"))
    view = await services.everywhere()
    said = [*await view.episodes(speakers=[me]), *await view.episodes(places=[request.own_place])]
    about = [claim for claim in await view.claims(owners=[me]) if claim.speaker.id != me]
    options = await services.people.get(me)
    await services.people.reset(me, opted_out=options.opted_out, paused=options.paused)
    await services.memory.forget_verdicts(me)
    await services.memory.excise(about)  # left out of the receipt's count: they may lie where this person cannot see
    return await _erase(request, list({episode.id: episode for episode in said}.values()), [])


async def _erase(request: Request, episodes: Sequence[Episode], claims: Sequence[Claim]) -> Reply:
    voice = request.voice
    if not episodes and not claims:
        return say(voice("forget.nothing"))
    ids = [episode.id for episode in episodes]
    made = [*claims, *await (await request.services.everywhere()).claims(episodes=ids)]
    messages = {e.id for e in episodes if e.role in (Role.STATEMENT, Role.REQUEST) and e.text} | {
        c.episode for c in claims if c.excerpt
    }
    if not await erase(request.services, episodes, claims):
        request.note("graph_erasure")
    return Reply(
        (
            row("text", voice("forget.receipt", messages=len(messages), claims=len(made))),
            row("note", voice("forget.elsewhere")),
        )
    )
