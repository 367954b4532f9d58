"""Which of someone's drafts a DM may be a reply to."""

import re
from dataclasses import dataclass

from bot.core.logs import report
from bot.people.standups import Standup, Standups
from bot.skills.conversation import SITTING
from bot.skills.request import Request
from bot.skills.round.answers import turn_of
from bot.skills.round.calendar import ASKS_FOR
from bot.skills.round.draft import Turn
from memory.domain.episodes import Role


@dataclass(frozen=True)
class Candidate:
    turn: Turn
    draft: Standup
    expected: bool
    """The DM is in its thread, or the first since it came. With no model, only then do plain words count."""


async def waiting(request: Request) -> list[tuple[Turn, Standup]]:
    """The newest version in each round, unless it was skipped or has been left for long."""
    own = sorted(await Standups(request.services.memory).of(request.asker.id), key=lambda one: one.about.day)
    latest = {one.about.round: one for one in own}.values()
    fresh = (one for one in latest if request.i18n.now - one.episode.said_at <= ASKS_FOR)
    found = [(turn, one) for one in fresh if one.about.state != "skipped" and (turn := await turn_of(request, one))]
    return sorted(found, key=lambda pair: pair[0].channel.name)


async def candidates(request: Request, *, labelled: bool) -> list[Candidate]:
    """The one whose thread it is in, or else those whose channel it names, or else all that it can be meant for."""
    if (shown := await _in_thread(request)) and (turn := await turn_of(request, shown)):
        return [Candidate(turn, await turn.latest() or shown, expected=True)]
    pairs, found = await waiting(request), []
    for turn, draft in [pair for pair in pairs if _names(request.argument, pair[0])] or pairs:
        unposted = draft.about.state == "draft"
        first = unposted and await _is_first(request, draft)
        recent = unposted or request.i18n.now - draft.episode.said_at <= SITTING
        if labelled or first or (request.services.model and recent):
            found.append(Candidate(turn, draft, first))
    return found


def _names(words: str, turn: Turn) -> bool:
    """A private channel can come as its id."""
    return bool(re.search(rf"#(?:{re.escape(turn.channel.name)}|{turn.channel.id})(?![A-Za-z\d_-])", words, re.I))


async def _is_first(request: Request, draft: Standup) -> bool:
    said = await request.view.episodes(
        places=[request.own_place],
        roles=[Role.STATEMENT, Role.REQUEST],
        since=draft.about.asked_at,
        until=request.episode.said_at,
    )
    return not any(one.origin and one.addressed and one.id != request.episode.id for one in said)


async def _in_thread(request: Request) -> Standup | None:
    """A draft's message is known by its buttons."""
    if not (request.episode.in_reply and (own := await Standups(request.services.memory).of(request.asker.id))):
        return None
    try:
        messages = await request.services.directory.thread(*request.episode.thread.split(":"))
    except Exception as error:  # it is then taken like any other DM
        report(error, episode=request.episode.id)
        return None
    shown = str([message.get("blocks") for message in messages])
    return next((one for one in reversed(own) if f"round:{one.episode.id}" in shown), None)
