""" "Why do you think that?": the original message, the stored claim and the answer, side by side."""

from collections.abc import Iterator

from bot.reply import Reply, Row, Span, row, say
from bot.reply.catalogue import Voice
from bot.reply.plain import plain
from bot.skills import Request
from memory.domain.claims import Claim
from memory.domain.episodes import Episode, Role
from memory.domain.facts import Fact
from memory.domain.words import shorten

MOST_FACTS = 8
MOST_CLAIMS = 10


async def why(request: Request) -> Reply:
    """The argument is a run's id or a fact's. Typed, it means the last reply in this conversation."""
    voice, view = request.voice, request.view
    runs = await view.episodes(ids=[request.argument], roles=[Role.RUN]) if request.argument else request.conversation
    run = next((said for said in reversed(runs) if said.role is Role.RUN and said.shown), None)
    evidence = (await view.evidence(run.shown if run else [request.argument]))[:MOST_FACTS]
    if not evidence:
        return say(voice("why.nothing"))
    claims = [claim for item in evidence if isinstance(item, Fact) for claim in item.claims]
    originals = await view.readable(
        await view.episodes(ids={claim.episode for claim in claims}, roles=[Role.STATEMENT])
    )
    rows = (
        [row("heading", voice("why.answer")), row("quote", run.text)]
        if run and run.skill == "answer" and run.text
        else []
    )
    for item in evidence:
        rows += [row("heading", voice("why.now")), plain(item, voice)]
        for claim in item.claims[-MOST_CLAIMS:] if isinstance(item, Fact) else ():
            rows += _step(claim, next((said for said in originals if said.id == claim.episode), None), voice)
    return Reply(tuple(rows))


def _step(claim: Claim, original: Episode | None, voice: Voice) -> Iterator[Row]:
    said = Span(voice("why.said", name=claim.speaker.name, time=voice.moment(claim.said_at)), claim.source)
    yield row("quote", said, f"\n{shorten(original.text, 800)}" if original else "")
    stored = [voice(f"kind.{claim.kind}"), voice(f"act.{claim.act}"), shorten(claim.text, 300)]
    if claim.when:
        stored.append(f"“{claim.when.words}” → {voice.dated(claim.when, claim.owner)}")
    reading = voice(f"why.{claim.reader}", time=voice.moment(claim.recorded_at))
    yield row("note", voice("why.stored", claim=" · ".join(filter(None, stored)), reading=reading))
