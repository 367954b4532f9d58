"""Which other apps' posts a channel lets Daybook keep."""

from bot.core.places import Destination
from bot.core.store.options import AllowedApp
from bot.reply import Reply, row, say
from bot.skills.account.forgetting import withdraw
from bot.skills.account.settings import refusal_to_manage
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.words import fold_case, shorten

MOST_LISTED = 30
_NAME = r"\S+(?: \S+){0,2}"


@skill("allow_app", command="allow app|앱 허용(?! 해제| 취소)", arguments=_NAME)
async def allow_app(request: Request) -> Reply:
    services, i18n, channel = request.services, request.i18n, request.to.channel
    if isinstance(found := await named_app(request, allowed=False), Reply):
        return found
    (key, name), options = found, await services.channels.get(channel)
    if key not in options.apps:
        await _announce(request, i18n("apps.announced", name=request.asker.name, app=name, id=key))
        app = AllowedApp(name=name, zone=request.asker.zone, since=services.clock())
        await services.channels.update(channel, lambda old: {"apps": old.apps | {key: app}})
    return say(i18n("apps.allowed" if options.listen else "apps.allowed_unheard", app=name))


@skill("disallow_app", command="disallow app|앱 (?:허용 )?(?:해제|취소)", arguments=_NAME)
async def disallow_app(request: Request) -> Reply:
    if isinstance(found := await named_app(request, allowed=True), Reply):
        return found
    await withdraw(request, channel=request.to.channel, app=found[0])
    await _announce(request, request.i18n("apps.stopped", name=request.asker.name, app=found[1]))
    return say(request.i18n("apps.disallowed", app=found[1]))


@skill("apps", command="apps|앱 목록")
async def apps(request: Request) -> Reply:
    i18n, channel = request.i18n, request.to.channel
    if channel not in await request.services.directory.channels():
        return say(i18n("settings.invite_me"))
    options = await request.services.channels.get(channel)
    if not options.apps:
        return say(i18n("apps.none"))
    heading = i18n("apps.list" if options.listen else "apps.list_unheard")
    return _listed(heading, {key: app.name for key, app in options.apps.items()})


async def named_app(request: Request, *, allowed: bool) -> tuple[str, str] | Reply:
    """The id and name of the one app that the argument means, among those that are `allowed` or all. Else a refusal."""
    services, i18n, channel = request.services, request.i18n, request.to.channel
    if refusal := await refusal_to_manage(request, admin=False):
        return refusal
    known = {key: app.name for key, app in (await services.channels.get(channel)).apps.items()}
    known |= {} if allowed else await services.directory.apps(channel)
    if not (wanted := fold_case(request.argument.strip().removeprefix("@"))):
        return _listed(i18n("apps.usage"), known)
    fitting = {key: name for key, name in known.items() if fold_case(key) == wanted}  # an app can be named like an id
    fitting = fitting or {key: name for key, name in known.items() if fold_case(name) == wanted}
    if len(fitting) == 1:
        return next(iter(fitting.items()))
    text = "apps.which" if fitting else "apps.not_allowed" if allowed else "apps.unknown"
    return _listed(i18n(text, app=shorten(request.argument, 80)), fitting or known)


def _listed(heading: str, names: dict[str, str]) -> Reply:
    shown = sorted(f"{name} ({key})" for key, name in names.items())[:MOST_LISTED]
    return Reply((row("text", heading), *(row("bullet", line) for line in shown)))


async def _announce(request: Request, text: str) -> None:
    to = Destination(user=request.asker.id, channel=request.to.channel, alone=False)
    await request.services.outbox.send(f"notice-{request.episode.id}", to, say(text))
