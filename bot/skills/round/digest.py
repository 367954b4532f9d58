"""A day's digest: blockers, then each person, then who is away. It never says who has not answered."""

from collections.abc import Sequence
from datetime import date

from bot.people.standups import Standup
from bot.reply import Row, Span, row
from bot.reply.catalogue import Localizer
from bot.reply.outbox import Board, masked
from bot.skills.round.draft import spans, standup_rows
from memory.domain.absence import days_of
from memory.domain.claims import Trait
from memory.domain.facts import Fact


def board(
    day: date, answers: Sequence[Standup], away: Sequence[Fact], earlier: Sequence[Row], i18n: Localizer
) -> Board:
    """`away` has to be what the channel may know. It gets the days, and never the words."""
    blockers = [
        row("bullet", Span(one.episode.speaker.name, bold=True), ": ", *spans(line, i18n))
        for one in answers
        for line in one.lines
        if line.section == "blockers"
    ]
    head = [
        row("heading", i18n("round.digest", date=i18n.day(day))),
        *([row("heading", i18n("round.blockers")), *blockers] if blockers else []),
        *([] if answers else [row("text", i18n("round.nobody_yet"))]),
    ]
    entries = [
        [row("heading", one.episode.speaker.name), *rows]
        for one in answers
        if (rows := list(standup_rows(one.lines, i18n, ("done", "today", "notes"))))
    ]
    absent = sorted({f"{fact.owner.name} · {_absence(fact, i18n)}" for fact in away})
    entries += [[row("heading", i18n("round.away")), *(row("bullet", words) for words in absent)]] if absent else []
    entries += [list(earlier)] if earlier else []
    return Board(masked(head), list(map(masked, entries)), row("note", i18n("round.in_thread")))


def _absence(fact: Fact, i18n: Localizer) -> str:
    return i18n("round.half_day") if Trait.HALF_DAY in fact.first.traits else i18n.period(*days_of(fact))
