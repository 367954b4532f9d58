"""The offer to read a channel's recent history, and the answer to it."""

from datetime import UTC, datetime, timedelta
from math import ceil

from bot.core.places import Destination
from bot.core.store.history_readings import HISTORY_DAYS, HISTORY_MESSAGES, Survey, history_readings
from bot.reply import Button, Reply, row, say
from bot.skills.account.forgetting import privately
from bot.skills.account.history_findings import is_here, may_judge, undecided_rows
from bot.skills.account.settings import refusal_to_manage
from bot.skills.registry import skill
from bot.skills.request import Request

OFFER_LASTS = timedelta(days=1)


@skill("history", command="(?:read )?history|지난 ?대화(?: ?읽기| 읽어 ?(?:줘|주세요))?", costly=True)
async def history(request: Request) -> Reply:
    """Also for whoever invites Daybook."""
    if request.to.ephemeral and not await is_here(request):
        return Reply()
    reply = await _obstacle(request) or await _offer(request)
    return await privately(request, reply, say(request.i18n("forget.privately")))


@skill("confirm history")
async def agree(request: Request) -> Reply:
    _, language, seconds, listening = request.argument.split(":")
    request, offered_at = await request.speaking("ko" if language == "ko" else "en"), float(seconds)
    i18n, services, channel = request.i18n, request.services, request.to.channel
    async with services.locks.hold("history_offer", channel):
        if refusal := await _obstacle(request):
            return refusal
        if (await history_readings(services.channels.database).get(channel)).agreed_at.timestamp() >= offered_at:
            return say(i18n("history.answered"))
        options, offered = await services.channels.get(channel), datetime.fromtimestamp(offered_at, UTC)
        stopped = (listening == "on" and not options.listen) or (options.stopped_at or offered) > offered
        if stopped or i18n.now - offered > OFFER_LASTS:
            return say(i18n("history.changed")).plus(*(await _offer(request)).rows)
        await _begin(request, listens=options.listen)
    services.jobs.start("recent_history")
    return say(i18n("history.begun"))


@skill("cancel history")
async def decline(request: Request) -> Reply:
    request = await request.speaking("ko" if request.argument == "history:ko" else "en")
    return say(request.i18n("history.declined"))


async def _obstacle(request: Request) -> Reply | None:
    services, channel = request.services, request.to.channel
    if services.survey_history is None or not await is_here(request):
        return say(request.i18n("settings.invite_me"))
    if (await services.directory.channels())[channel].shared:
        return say(request.i18n("history.shared"))
    if await refusal_to_manage(request, admin=False):
        return say(request.i18n("history.members_only"))
    if (await history_readings(services.channels.database).get(channel)).state == "running":
        return say(request.i18n("history.running"))
    return None


async def _offer(request: Request) -> Reply:
    i18n, services, channel, days = request.i18n, request.services, request.to.channel, await _days(request)
    count = services.survey_history
    if (survey := count and await count(services, channel, i18n.now - timedelta(days))) is None:
        return say(i18n("history.unreachable"))
    listens = (await services.channels.get(channel)).listen
    if not survey.messages:
        rows = [row("text", i18n("history.nothing", days=days), "" if listens else f" {i18n('history.mentions')}")]
        return Reply((*rows, *await undecided_rows(request)))
    value = f"history:{i18n.language}"
    buttons = (
        Button(
            "confirm",
            i18n("history.yes" if listens else "history.yes_and_listen"),
            f"{value}:{i18n.now.timestamp()}:{'on' if listens else 'off'}",
        ),
        Button("cancel", i18n("history.no"), value),
    )
    terms = (
        i18n("history.extent", days=days, most=HISTORY_MESSAGES, count=survey.messages),
        i18n("history.besides", files=survey.enclosures, reactions=survey.reactions),
        *await _while_off(request, days),
        await _cost(request, survey),
        i18n("history.listens" if listens else "history.will_listen"),
        i18n("history.consent"),
    )
    rows = [row("text", i18n("history.offer")), *(row("bullet", term) for term in terms)]
    return Reply((*rows, row("note", i18n("history.not_yet"), buttons=buttons), *await undecided_rows(request)))


async def _cost(request: Request, survey: Survey) -> str:
    i18n, reader, spending = request.i18n, request.services.reader, request.services.spending
    if reader is None:
        return i18n("history.free")
    if survey.dollars is None:
        cost = i18n("history.unpriced", model=reader.model)
    else:
        cost = i18n("history.cost", model=reader.model, dollars=ceil(survey.dollars * 100) / 100)
    free = survey.dollars == 0
    short = not free and (
        await spending.exhausted() or await spending.today() + (survey.dollars or 0) > spending.budget
    )
    return f"{cost} {i18n('history.short')}" if short else cost


async def _while_off(request: Request, days: int) -> list[str]:
    """People who were told that Daybook had stopped listening spoke as if it had."""
    i18n, options = request.i18n, await request.services.channels.get(request.to.channel)
    resumed = (options.listen and options.announced_at) or i18n.now
    if options.stopped_at is None or resumed < i18n.now - timedelta(days):
        return []
    return [i18n("history.while_off", day=i18n.day(options.stopped_at))]


async def _days(request: Request) -> int:
    services = request.services
    own, usual = await services.channels.get(request.to.channel), await services.workspace.get("")
    return min(HISTORY_DAYS, own.retention_days or usual.retention_days or HISTORY_DAYS)


async def _begin(request: Request, *, listens: bool) -> None:
    i18n, services, channel, me = request.i18n, request.services, request.to.channel, request.asker
    key, days = f"notice-{request.episode.id}", await _days(request)
    notice = say(" ".join([i18n("history.announced", name=me.name, days=days), *await _while_off(request, days)]))
    if not listens:
        notice = notice.plus(row("text", i18n("consent.announced", name=me.name)))
    # The reading waits for it, so it is posted however late.
    await services.outbox.send(key, Destination(user=me.id, channel=channel, alone=False, due_at=i18n.now), notice)
    now, readings = services.clock(), history_readings(services.channels.database)
    if not listens:
        await services.channels.set(channel, listen=True, announced_at=now)
    earlier = await readings.get(channel)
    still_open = earlier.model_dump(include={"messages", "added", "kept"}) if may_judge(request, earlier) else {}
    await readings.reset(
        channel,
        state="running",
        by=me.id,
        language=i18n.language,
        since=now - timedelta(days),
        agreed_at=now,
        announcement=key,
        **still_open,
    )
