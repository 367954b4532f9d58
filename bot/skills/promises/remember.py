"""A statement to the bot gets a receipt: what was understood, with a way to take it back."""

from collections.abc import Iterator
from dataclasses import replace

from bot.core.places import user_place
from bot.reply import Button, Reply, Row, row, say
from bot.reply.catalogue import Voice
from bot.reply.plain import plain
from bot.skills.answer.answer import answer
from bot.skills.answer.why import refusal_rows
from bot.skills.common_buttons import answer_buttons, leave_warnings, unshared_move
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.claims import Act, Claim, Kind
from memory.domain.episodes import Role
from memory.domain.fold import Folded
from memory.domain.words import shorten
from memory.journal.rows import Learning
from memory.learn.offline.rules import questions

MOST_CHOICES = 5


@skill("remember", up_to_date=True)
async def remember(request: Request) -> Reply:
    """For a message to the bot, or one that the "Remember this" shortcut names."""
    voice, view = request.voice, request.unmuted
    key = request.argument if request.episode.skill else request.episode.id
    episode = next(iter(await view.episodes(ids=[key], roles=[Role.STATEMENT])), None)
    if episode is None:
        return say(voice("consent.not_kept"))
    claims = [claim for claim in await view.claims(episodes=[episode.id]) if not claim.withdrawal]
    folded = await view.effect(claims)
    rows = [line for claim in claims if not (claim.cause and claim.waits) for line in _receipt(claim, folded, voice)]
    rows += await leave_warnings(
        request, [fact for claim in claims if claim.when and (fact := folded.fact_of(claim.id))], episode.mentions
    )
    shown = tuple(fact.id for claim in claims if (fact := folded.fact_of(claim.id)))
    if any(folded.fact_of(claim.id) for claim in claims):
        rows.insert(0, row("text", voice("remember.noted")))
    entry = await request.services.memory.journal.entry(episode.id)
    rows += await refusal_rows(request, episode.id, only={"claim", "dates", "sentence"})
    if by_rules := entry is not None and entry.learning == Learning.PROVISIONAL:
        spent = await request.services.spending.exhausted()
        why = "budget_reading" if spent else "model_reading"
        request.note(why) if request.services.model else await request.note_no_model()
    if request.episode.asks:
        answered = await answer(replace(request, argument=questions(episode) if by_rules else episode.text))
        return Reply((*rows, *answered.rows), (*shown, *answered.shown))
    *rows, last = rows or [row("text", voice("remember.kept"))]
    return Reply((*rows, replace(last, buttons=(*last.buttons, voice.button("forget", f"message:{key}")))), shown)


@skill("masked")
async def masked(request: Request) -> Reply:
    return say(request.voice("note.masked"))


def waiting_row(claim: Claim, voice: Voice) -> Row:
    parts = [voice(f"kind.{claim.kind}"), voice(f"act.{claim.act}"), claim.owner.name]
    parts += [voice.dated(claim.when, claim.owner)] if claim.when else []
    buttons = tuple(voice.button(name, claim.id) for name in ("accept", "edit", "reject"))
    return row(
        "bullet",
        voice("remember.waits", text=shorten(claim.text, 2000)),
        f" ({' · '.join(parts)})",
        buttons=buttons,
    )


def _receipt(claim: Claim, folded: Folded, voice: Voice) -> Iterator[Row]:
    undo = voice.button("undo", claim.id)
    if claim.waits:
        yield waiting_row(claim, voice)
    elif fact := folded.fact_of(claim.id):
        asks = claim.act is Act.REQUEST or (claim.act is Act.OFFER and claim.counterpart)
        answers = answer_buttons(fact, voice) if asks and claim.place != user_place(voice.reader.id) else ()
        yield plain(
            fact, voice, named=fact.owner != voice.reader, buttons=(*answers, *(() if claim.cause else (undo,)))
        )
        if unshared_move(fact, user_place(voice.reader.id)) == claim:
            yield row("note", voice("remember.unshared"), buttons=(voice.button("share", claim.id),))
    elif choices := folded.doubts.get(claim.id):
        yield row("text", voice("remember.which"))
        for fact in filter(None, map(folded.fact_of, choices[-MOST_CHOICES:])):
            yield plain(
                fact,
                voice,
                named=False,
                buttons=(Button("pick", voice("button.pick"), f"{claim.id} {fact.id}"),),
            )
    elif claim.stands_alone and claim.act is not Act.ASSERT and not claim.cause:
        yield row(
            "text",
            voice(
                "remember.unmatched" if claim.kind is Kind.COMMITMENT else "remember.unknown",
                text=shorten(claim.excerpt, 200),
            ),
            buttons=(undo,),
        )
