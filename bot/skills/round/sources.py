"""Which lines of a stand-up still stand, once a source has been edited or erased, or the channel has changed."""

from collections.abc import Sequence
from dataclasses import replace

from bot.people.standups import Line, Standup
from bot.skills.request import Request
from bot.skills.round.draft import Turn, known_lines
from bot.skills.round.lines import blocker_line, done_line, planned_line
from bot.skills.team.readers import for_channel, still_sees
from memory.recall.evidence import episodes_behind
from memory.recall.view import View


async def holds(view: View, line: Line) -> bool:
    return bool(line.text) and (not line.evidence or await still_sees(view, line.evidence, line.sources))


async def standing(turn: Turn, standup: Standup) -> tuple[list[Line], list[Line]]:
    """The lines that stand, and those that are lost. One that its sources still give to the letter is restored."""
    request, kept, lost = await for_channel(turn.request, turn.channel.id), [], []
    for line in standup.lines:
        if await holds(request.view, line):
            kept.append(line)
        elif again := await _written_again(request, turn.channel.id, standup, line):
            await turn.store.restore(standup, again)
            kept.append(again)
        else:
            lost.append(line)
    return kept, lost


async def successors(turn: Turn, kept: Sequence[Line], lost: Sequence[Line]) -> list[Line]:
    """What the sources of lost lines say now."""
    sources, listed = {key for one in lost for key in one.sources}, {key for one in kept for key in one.evidence}
    found = await known_lines(turn) if sources else []
    return [line for line in found if sources.intersection(line.sources) and line.evidence[0] not in listed]


async def _written_again(request: Request, channel: str, standup: Standup, line: Line) -> Line | None:
    """As of the draft, since the work may have moved on."""
    about, i18n = standup.about, replace(request.i18n, language=standup.about.language, now=standup.about.asked_at)
    for fact in await request.view.facts(owners=[request.asker.id], true_at=about.asked_at, history=True):
        if set(line.sources).intersection(episodes_behind([fact])):
            for again in (
                *(done_line(fact, how, i18n) for how in ("", "unmerged")),
                planned_line(fact, "", about.day, i18n),
                await blocker_line(replace(request, i18n=i18n), channel, fact),
            ):
                if again.mark == line.mark:
                    return replace(again, section=line.section, clears=line.clears, id=line.id)
    return None
