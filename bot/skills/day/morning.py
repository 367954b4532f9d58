"""The DMs that the bot begins: the welcome and the morning plan."""

from dataclasses import replace
from datetime import timedelta

import holidays

from bot.phrases.commands import read_hour
from bot.reply import Reply, row, say
from bot.skills.day.plan import Item, plan
from bot.skills.day.team import catch_up
from bot.skills.day.today import just_back, plan_reply
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.absence import leaves
from memory.domain.claims import Kind
from memory.recall.evidence import identity


@skill("welcome")
async def welcome(request: Request) -> Reply:
    i18n, services = request.i18n, request.services
    unlinked = services.github and not (await services.people.get(request.asker.id)).github
    buttons = (*([i18n.button("link", "-")] if unlinked else []), i18n.button("morning_hour", "09:00"))
    intro, *lines = i18n("help.welcome", name=request.asker.name).strip().splitlines()
    return Reply((row("text", intro), *(row("bullet", line) for line in lines), row("note", buttons=buttons)))


@skill("morning")
async def morning(request: Request) -> Reply:
    """Empty, and so unsent, on leave and when there is nothing to say."""
    me, today, people = request.asker.id, request.i18n.today, request.services.people
    if leaves(await request.view.facts([Kind.STATE], [me], history=True), today, today, half_days=False):
        return Reply()
    items, asked = await plan(request.view, request.i18n, request.holidays), (await people.get(me)).asked_about

    def key(item: Item) -> str:
        return f"{identity(item.evidence)} {item.day}"

    overdue = {key(item) for item in items if item.reason in ("overdue", "stale")}
    await people.set(me, asked_about=overdue)
    items = [item for item in items if key(item) not in asked or item.reason not in ("overdue", "stale")]
    brief = await catch_up(replace(request, argument="")) if await just_back(request) else Reply()
    if all(item.reason == "chore" for item in items):
        return brief if brief.shown else Reply()
    reply = await plan_reply(request, items)
    return reply.plus(*brief.rows) if brief.shown else reply


@skill("morning_hour", command="morning|아침(?: 알림)?", arguments=r"(?:at |오[전후] )?\d[\w: ]{0,8}|off|끄기")
async def morning_hour(request: Request) -> Reply:
    i18n, people, words = request.i18n, request.services.people, request.argument.lower().removeprefix("at ")
    if words in ("off", "끄기"):
        await people.set(request.asker.id, morning=None)
        return say(i18n("morning.off"))
    if (at := read_hour(words)) is None:
        return say(i18n("morning.usage"))
    passed = request.asker.local(i18n.now).time() > at
    await people.set(request.asker.id, morning=at, morning_from=i18n.today + timedelta(days=passed))
    known = (await people.get(request.asker.id)).country
    return say(
        i18n("morning.on", time=f"{at:%H:%M}", zone=request.asker.zone)
        + ("" if known else f" {i18n('morning.country_usage')}")
    )


@skill("country", command="country|국가", arguments="[a-z]{2}|off|끄기")
async def country(request: Request) -> Reply:
    code = request.argument.upper()
    if code in ("OFF", "끄기"):
        await request.services.people.set(request.asker.id, country=None)
        return say(request.i18n("morning.no_country"))
    if code not in holidays.list_supported_countries():
        return say(request.i18n("morning.country_usage"))
    await request.services.people.set(request.asker.id, country=code)
    return say(request.i18n("morning.country", country=code))
