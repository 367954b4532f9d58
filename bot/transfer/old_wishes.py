"""What people asked about their privacy in a channel's history, when Daybook was not there to hear it."""

from collections.abc import Sequence
from datetime import timedelta

from bot.core.places import Destination
from bot.people.consent import hold_thread
from bot.people.withdrawals import NO_END, NO_START, add_pause
from bot.phrases.privacy_requests import ASIDE, LAST, ME, THREAD, privacy_request
from bot.reply import Reply, Span, row
from bot.services import Services
from bot.skills.account.consent import pause_hours
from bot.skills.request import localizer_for
from bot.skills.router import Route, route_of
from memory.domain.episodes import Episode, digest
from memory.domain.words import coverage, keywords


async def heed_old_wishes(services: Services, said: Sequence[Episode]) -> None:
    """Before any of `said` is stored. Each wish is heeded once, and none that would have more kept."""
    memory, said = services.memory, sorted(said, key=lambda message: message.said_at)
    known = {entry.id for entry in await memory.journal.entries([message.id for message in said])}
    for number, wish in enumerate(said):
        if wish.id not in known and await _heed(services, wish, [e for e in said[:number] if e.id not in known]):
            await memory.forget([wish.id])


async def _heed(services: Services, wish: Episode, earlier: Sequence[Episode]) -> bool:
    memory, asked = services.memory, route_of(wish, wish.said_at)
    if not wish.addressed and privacy_request(wish.text) == ("off_record", ""):
        asked = Route("off_record")
    match asked.skill:
        case "off_record" | "isolate" if asked.argument != ASIDE:
            await hold_thread(services, wish, "isolated" if asked.skill == "isolate" else "off_record")
            await memory.forget([e.id for e in await (await memory.everywhere()).episodes(copies_of=[wish.thread])])
        case "opt_out" | "pause":
            await _pause(services, wish, asked)
        case "forget_words" if asked.argument == ME:
            await add_pause(services.people, wish.speaker.id, NO_START, wish.said_at)
        case "forget_words":
            await memory.forget([message.id for message in _meant(wish, asked.argument, earlier)])
        case _:
            return False
    return True


async def _pause(services: Services, wish: Episode, asked: Route) -> None:
    """They are told of one that still holds, since they may have long given up on it."""
    me, now, until = wish.speaker, services.clock(), NO_END
    if asked.skill == "pause":
        hours = pause_hours(asked.argument)
        until = wish.said_at + timedelta(hours=hours) if hours else now
    if until > now and not (await services.people.get(me.id)).opted_out:
        i18n = await localizer_for(services, me, now)
        state = i18n("consent.opted_out") if until == NO_END else i18n("consent.paused", time=i18n.moment(until))
        notice = row("text", i18n("history.heeded"), " ", Span(f"[{i18n('fact.source')}]", wish.source), f" {state}")
        await services.outbox.send(digest(wish.id, "heeded"), Destination(user=me.id), Reply((notice,)))
    await add_pause(services.people, me.id, wish.said_at, until)


def _meant(wish: Episode, words: str, earlier: Sequence[Episode]) -> list[Episode]:
    """Nobody is there to press Forget, so it is all that they would have been offered."""
    if words == THREAD:
        return [message for message in earlier if message.thread == wish.thread]
    own = [message for message in earlier if message.speaker == wish.speaker]
    if words == LAST:
        return [message for message in own if message.thread == wish.thread or not wish.in_reply][-1:]
    return [message for message in own if coverage(keywords(words), message.text) >= 0.5]
