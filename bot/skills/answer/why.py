""" "Why do you think that?": the original message, the stored claim and the answer, side by side."""

from collections.abc import Collection, Iterator, Sequence

from bot.reply import Reply, Row, Span, row, say
from bot.reply.catalogue import Localizer
from bot.reply.plain import author, plain
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.claims import Claim
from memory.domain.episodes import Episode, Role
from memory.domain.facts import Fact
from memory.domain.refusals import Reason
from memory.domain.words import shorten
from memory.journal.rows import Learning

MOST_FACTS = 8
MOST_CLAIMS = 10


@skill("why", up_to_date=True)
async def why(request: Request) -> Reply:
    """The argument is a run's id or a fact's. Typed, it means the last reply or statement in this conversation."""
    i18n, view = request.i18n, request.view
    runs = await view.episodes(ids=[request.argument], roles=[Role.RUN]) if request.argument else request.conversation
    run = next((said for said in reversed(runs) if said.role is Role.RUN and said.shown), None)
    last = next((said for said in reversed(runs) if said.role is Role.STATEMENT and (said.text or said.left_out)), None)
    for said in runs:
        if request.episode.in_reply or (last and said.id in (last.id, last.part_of)):
            note_left_out(request, said)
    if last and not (run and (last.id in run.uses or last.said_at < run.said_at)):
        return await _message(request, last)
    evidence = (await view.evidence(run.shown if run else [request.argument]))[:MOST_FACTS]
    if not evidence:
        return say(i18n("why.nothing"))
    claims = [claim for item in evidence if isinstance(item, Fact) for claim in item.claims]
    originals = await _originals(request, claims)
    rows = (
        [row("heading", i18n("why.answer")), row("quote", run.text)]
        if run and run.skill == "answer" and run.text
        else []
    )
    for item in evidence:
        rows += [row("heading", i18n("why.now")), plain(item, i18n)]
        for claim in item.claims[-MOST_CLAIMS:] if isinstance(item, Fact) else ():
            rows += _step(claim, originals, i18n)
    for key in dict.fromkeys(claim.episode for claim in claims):
        rows += await refusal_rows(request, key)
    return Reply(tuple(rows))


def note_left_out(request: Request, episode: Episode) -> None:
    for one in episode.left_out:
        request.notes[request.i18n(f"left_out.{one.reason}", name=one.name, line=one.line)] = None


async def refusal_rows(request: Request, episode_id: str, only: Collection[str] = ()) -> list[Row]:
    """What was read from a message and not kept, and why."""
    i18n, rows = request.i18n, []
    for refusal in dict.fromkeys(await request.services.memory.unread.refusals([episode_id])):
        if refusal.reason is Reason.CONSENT and not request.to.alone:  # a colleague's setting is no news for a channel
            continue
        if refusal.part in only or not (only or refusal.part == "stretch"):
            keys = {"claim": "refused", "message": "unread", "dates": "left_out_date", "sentence": "skipped"}
            key = keys.get(refusal.part, "left_out")
            claim = f"{i18n(f'kind.{refusal.kind}')} · {i18n(f'act.{refusal.act}')}" if refusal.kind else "–"
            rows.append(
                row(
                    "note",
                    i18n(f"why.{key}", claim=claim, field=refusal.part, reason=i18n(f"reason.{refusal.reason}")),
                )
            )
    return rows


async def _message(request: Request, message: Episode) -> Reply:
    """One that got no answer and gave no fact, or that was only overheard."""
    i18n, view = request.i18n, request.view
    claims = [c for c in await view.claims(episodes=[message.id]) if not (c.withdrawal or view.viewer.hides(c))]
    originals = await _originals(request, claims)
    rows = [line for claim in claims for line in _step(claim, originals, i18n)]
    if not rows:
        rows = [line for said in await view.readable([message]) if said.text for line in _quotation(said, i18n)]
        entry = await request.services.memory.journal.entry(message.id)
        unread = entry is None or entry.learning in (Learning.PENDING, Learning.IMPORTED)
        by_rules = entry is not None and entry.learning == Learning.PROVISIONAL
        rows.append(row("note", i18n("why.not_read" if unread else "why.by_rules" if by_rules else "why.no_claim")))
    return Reply((*rows, *await refusal_rows(request, message.id)))


async def _originals(request: Request, claims: Sequence[Claim]) -> dict[str, Episode]:
    ids = {key for claim in claims for key in (claim.episode, *claim.borrowed)}
    said = await request.view.readable(await request.view.episodes(ids=ids, roles=[Role.STATEMENT, Role.ACTION]))
    return {message.id: message for message in said if message.role is Role.STATEMENT or message.via}


def _quotation(message: Episode, i18n: Localizer) -> Iterator[Row]:
    said = Span(
        i18n("why.said", name=author(message, i18n), time=i18n.moment(message.as_written().said_at)), message.source
    )
    yield row("quote", said, f"\n{shorten(message.text, 800)}")


def _step(claim: Claim, originals: dict[str, Episode], i18n: Localizer) -> Iterator[Row]:
    """Each message is quoted once: it is taken out of `originals`."""
    for key in [key for key in originals if key in claim.borrowed]:
        yield from _quotation(originals.pop(key), i18n)
    if original := originals.pop(claim.episode, None):
        yield from _quotation(original, i18n)
    else:
        yield row(
            "quote", Span(i18n("why.said", name=claim.speaker.name, time=i18n.moment(claim.said_at)), claim.source)
        )
    stored = [
        i18n(f"kind.{claim.kind}"),
        i18n.act(claim),
        shorten(claim.text, 300),
    ]
    if claim.when:
        stored.append(f"“{claim.when.words}” → {i18n.dated(claim.when, claim.owner)}")
    reading = i18n(f"why.{claim.reader}", time=i18n.moment(claim.recorded_at))
    yield row("note", i18n("why.stored", claim=" · ".join(filter(None, stored)), reading=reading))
