"""A statement to the bot gets a receipt: what was understood, with a way to take it back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.core.places import user_place
from bot.reply import Button, Reply, Row, row, say
from bot.reply.catalogue import Localizer
from bot.reply.plain import plain
from bot.skills.answer.answer import answer
from bot.skills.answer.why import note_left_out, refusal_rows
from bot.skills.common_buttons import answer_buttons, leave_warnings, unshared_move
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.claims import Act, Claim, Kind
from memory.domain.episodes import Episode, Role, Via
from memory.domain.fold import Folded
from memory.domain.words import shorten
from memory.journal.rows import Learning
from memory.learn.offline.rules import questions

MOST_CHOICES = 5


@skill("remember", up_to_date=True)
async def remember(request: Request) -> Reply:
    """For a message to the bot, or one that the "Remember this" shortcut names."""
    i18n, view = request.i18n, request.unmuted
    key = request.argument if request.episode.skill else request.episode.id
    episode = next(iter(await view.episodes(ids=[key], roles=[Role.STATEMENT])), None)
    if episode is None:
        return say(i18n("consent.not_kept"))
    note_left_out(request, episode)
    kept = await noted(request, episode)
    if episode.left_out and not (episode.text or kept.rows):
        return say(i18n("remember.nothing"))
    rows = list(kept.rows)
    entry = await request.services.memory.journal.entry(episode.id)
    if by_rules := entry is not None and entry.learning == Learning.PROVISIONAL:
        spent = await request.services.spending.exhausted()
        why = "budget_reading" if spent else "model_reading"
        request.note(why) if request.services.model else await request.note_no_model()
    if request.episode.asks:
        answered = await answer(replace(request, argument=questions(episode) if by_rules else episode.text))
        return Reply((*rows, *answered.rows), (*kept.shown, *answered.shown))
    # The rules cannot tell a request from a remark.
    if (unsure := by_rules and not request.episode.skill) and not rows:
        request.note("only_commands")
    *rows, last = rows or [row("text", i18n("remember.only_kept" if unsure else "remember.kept"))]
    return Reply((*rows, replace(last, buttons=(*last.buttons, i18n.button("forget", f"message:{key}")))), kept.shown)


async def noted(request: Request, episode: Episode) -> Reply:
    kept = await receipt(request, episode)
    return replace(kept, rows=(row("text", request.i18n("remember.noted")), *kept.rows)) if kept.shown else kept


async def receipt(request: Request, episode: Episode) -> Reply:
    """What was read from a message. Empty if nothing was."""
    i18n, view = request.i18n, request.unmuted
    parts = await view.episodes(parts_of=[episode.id], roles=[Role.STATEMENT]) if episode.encloses else []
    claims = [claim for claim in await view.claims(episodes=[e.id for e in (episode, *parts)]) if not claim.withdrawal]
    folded, forwarded = await view.effect(claims), {part.id for part in parts if part.via is Via.FORWARD}
    rows = [
        replace(line, buttons=()) if claim.episode in forwarded else line  # those are its author's to press
        for claim in claims
        if not (claim.cause and claim.waits)
        for line in _receipt(claim, folded, i18n)
    ]
    rows = list(_once_each(rows))
    kept = (i18n(f"remember.{part.via}", name=part.title or part.speaker.name) for part in parts)
    rows += [row("text", text) for text in dict.fromkeys(kept)]
    rows += await leave_warnings(
        request, [fact for claim in claims if claim.when and (fact := folded.fact_of(claim.id))], episode.mentions
    )
    rows += await refusal_rows(request, episode.id, only={"claim", "dates", "sentence"})
    return Reply(tuple(rows), tuple(fact.id for claim in claims if (fact := folded.fact_of(claim.id))))


def _once_each(rows: Sequence[Row]) -> Iterator[Row]:
    """Two claims on one promise print it alike. One Undo then takes back both."""
    for spans in dict.fromkeys(line.spans for line in rows):
        first, *_ = alike = [line for line in rows if line.spans == spans]
        undone = " ".join(one.value for line in alike for one in line.buttons if one.name == "undo")
        buttons = (replace(one, value=undone) if one.name == "undo" else one for one in first.buttons)
        yield from [replace(first, buttons=tuple(buttons))] if undone else alike


@skill("masked")
async def masked(request: Request) -> Reply:
    return say(request.i18n("note.masked"))


def waiting_row(claim: Claim, i18n: Localizer) -> Row:
    parts = [i18n(f"kind.{claim.kind}"), i18n(f"act.{claim.act}"), claim.owner.name]
    parts += [i18n.dated(claim.when, claim.owner)] if claim.when else []
    buttons = tuple(i18n.button(name, claim.id) for name in ("accept", "edit", "reject"))
    return row(
        "bullet",
        i18n("remember.waits", text=shorten(claim.text, 2000)),
        f" ({' · '.join(parts)})",
        buttons=buttons,
    )


def _receipt(claim: Claim, folded: Folded, i18n: Localizer) -> Iterator[Row]:
    undo = i18n.button("undo", claim.id)
    if claim.waits:
        yield waiting_row(claim, i18n)
    elif fact := folded.fact_of(claim.id):
        asks = claim.act is Act.REQUEST or (claim.act is Act.OFFER and claim.counterpart)
        answers = answer_buttons(fact, i18n) if asks and claim.place != user_place(i18n.reader.id) else ()
        yield plain(fact, i18n, named=fact.owner != i18n.reader, buttons=(*answers, *(() if claim.cause else (undo,))))
        if unshared_move(fact, user_place(i18n.reader.id)) == claim:
            yield row("note", i18n("remember.unshared"), buttons=(i18n.button("share", claim.id),))
    elif choices := folded.doubts.get(claim.id):
        yield row("text", i18n("remember.which"))
        for fact in filter(None, map(folded.fact_of, choices[-MOST_CHOICES:])):
            yield plain(
                fact,
                i18n,
                named=False,
                buttons=(Button("pick", i18n("button.pick"), f"{claim.id} {fact.id}"),),
            )
    elif claim.stands_alone and claim.act is not Act.ASSERT and not claim.cause:
        yield row(
            "text",
            i18n(
                "remember.unmatched" if claim.kind is Kind.COMMITMENT else "remember.unknown",
                text=shorten(claim.excerpt, 200),
            ),
            buttons=(undo,),
        )
