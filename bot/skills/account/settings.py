"""`/daybook …`: help, and what people and admins can set."""

import re
from dataclasses import replace

from bot.core.places import Destination
from bot.core.store.options import ChannelOptions
from bot.people.preferences import KINDS
from bot.reply import Reply, row, say
from bot.skills.account.forgetting import withdraw
from bot.skills.registry import skill, skills
from bot.skills.request import Request
from integrations.github import GitHubError
from memory.domain.episodes import digest
from memory.domain.tasks import REPOSITORY

_LANGUAGES = {
    "en": "en",
    "english": "en",
    "영어": "en",
    "ko": "ko",
    "korean": "ko",
    "한국어": "ko",
    "auto": None,
    "자동": None,
}
_PERSONAL = {
    **dict.fromkeys(("", "all", "전체"), KINDS),
    **dict.fromkeys(("profile", "프로필"), KINDS[:1]),
    **dict.fromkeys(("preference", "preferences", "선호"), KINDS[1:]),
}
SWITCH = {"on": True, "켜기": True, "off": False, "끄기": False}
_ON_OR_OFF = "|".join(SWITCH)


@skill("show_help", command="help|도움말|도움|사용법|hi|hello|안녕|안녕하세요")
async def show_help(request: Request) -> Reply:
    intro, *lines = request.i18n("help.text").strip().splitlines()
    return Reply((row("text", intro), *(row("bullet", line) for line in lines)))


@skill("language", command="language|언어", arguments="en|ko|auto|english|korean|영어|한국어|자동")
async def language(request: Request) -> Reply:
    if (word := request.argument.lower()) not in _LANGUAGES:
        return say(request.i18n("settings.language_usage"))
    await request.services.people.set(request.asker.id, language=_LANGUAGES[word])
    return say(request.i18n("settings.language_set", language=word))


@skill("listen", command="listen|듣기", arguments=_ON_OR_OFF)
async def listen(request: Request) -> Reply:
    services, channel = request.services, request.to.channel
    if (on := SWITCH.get(request.argument.lower())) is None:
        return say(request.i18n("settings.listen_usage"))
    if refusal := await refusal_to_manage(request, admin=False):
        return refusal
    if (await services.channels.get(channel)).listen != on:
        notice = say(request.i18n("consent.announced" if on else "consent.stopped", name=request.asker.name))
        await services.outbox.send(
            f"notice-{request.episode.id}", Destination(user=request.asker.id, channel=channel, alone=False), notice
        )
        await services.channels.set(channel, listen=on, announced_at=services.clock())
        if not on:
            await withdraw(request, channel=channel)
    elif not on:
        await services.channels.set(channel, stopped_at=services.clock())
    return say(request.i18n("settings.listening" if on else "settings.not_listening"))


@skill("review_all", command=f"(?:review|검토)(?= (?:{_ON_OR_OFF})$)", arguments=_ON_OR_OFF)
async def review_all(request: Request) -> Reply:
    if (on := SWITCH.get(request.argument.lower())) is None:
        return say(request.i18n("consent.review_usage"))
    await request.services.people.set(request.asker.id, review_all=on)
    return say(request.i18n("consent.review_on" if on else "consent.review_off"))


@skill("use", command="use|사용", arguments=rf"(?:\S+ )?(?:{_ON_OR_OFF})")
async def use(request: Request) -> Reply:
    """Switch profile or preferences on or off. Off means stored, but in no prompt."""
    i18n, people = request.i18n, request.services.people
    name, _, switch = request.argument.lower().rpartition(" ")
    if name not in _PERSONAL or switch not in SWITCH:
        return say(i18n("consent.use_usage"))
    muted = (await people.get(request.asker.id)).muted
    muted = muted.difference(_PERSONAL[name]) if SWITCH[switch] else muted.union(_PERSONAL[name])
    await people.set(request.asker.id, muted=muted)
    used, unused = (
        ", ".join(i18n(f"kind.{k}") for k in KINDS if (k in muted) is off) or i18n("consent.none")
        for off in (False, True)
    )
    return say(i18n("consent.used", used=used, unused=unused))


@skill("undo setting")
async def undo_setting(request: Request) -> Reply:
    _, user, state, name, argument = request.argument.split(":", 4)
    if user != request.asker.id:
        return say(request.i18n("verdict.not_yours"))
    if state != await state_of(request, name):
        return say(request.i18n("settings.over"))
    return await skills()[name].run(replace(request, argument=argument))


async def state_of(request: Request, name: str) -> str:
    """A digest of what the skill `name` would change, so that an old Undo cannot end a later choice."""
    options = await request.services.people.get(request.asker.id)
    states = {
        "language": options.language,
        "morning_hour": options.morning,
        "country": options.country,
        "review_all": options.review_all,
        "use": sorted(options.muted),
        "opt_in": (
            [(start.timestamp(), end.timestamp()) for start, end in options.paused],
            options.consents(request.i18n.now),
        ),
    }
    return digest(str(states.get(name)))


@skill("bind", command="bind|저장소 연결", arguments=r"\S+/\S+")
async def bind(request: Request) -> Reply:
    return await set_binding(request, bound=True)


@skill("unbind", command="unbind|저장소 해제", arguments=r"\S+/\S+")
async def unbind(request: Request) -> Reply:
    return await set_binding(request, bound=False)


async def refusal_to_manage(request: Request, *, admin: bool, channel: bool = True) -> Reply | None:
    """A channel's settings are changed from inside it, by a full member."""
    directory = request.services.directory
    profile = await directory.profile(request.asker.id)
    if profile.outsider or (admin and not profile.admin):
        return say(request.i18n("settings.admins_only" if admin else "settings.members_only"))
    if channel and request.to.channel not in await directory.channels():
        return say(request.i18n("settings.invite_me"))
    return None


async def set_binding(request: Request, *, bound: bool, dry_run: bool = False) -> Reply:
    """A dry run returns the refusal, or else an empty reply."""
    i18n, services, channel = request.i18n, request.services, request.to.channel
    name = re.sub(r"^https?://[^/]+/|(?:\.git)?/?$", "", request.argument.lower())
    if not REPOSITORY.fullmatch(name):
        return say(i18n("settings.bind_usage"))
    if refusal := await refusal_to_manage(request, admin=True):
        return refusal
    if bound and services.github is None:
        return say(i18n("review.no_github"))
    try:
        found = await services.access.readable_now(name, request.asker.id) if bound else None
    except GitHubError as error:
        return say(i18n("note.github_unchecked" if error.cause == "refused" else "note.github_failed"))
    if bound and found is None:
        return say(i18n("settings.no_such_repository", repository=name))
    name = found.name if found else name
    if dry_run:
        return Reply()

    def change(old: ChannelOptions) -> dict[str, object]:
        others = [other for other in old.repositories if other != name]
        binders = {other: user for other, user in old.bound_while_public.items() if other != name}
        return {
            "repositories": [*others, name] if bound else others,
            "bound_while_public": binders | ({name: request.asker.id} if found and found.public else {}),
        }

    if not bound and name in (await services.channels.get(channel)).repositories:
        await withdraw(request, channel=channel, repository=name)
    await services.channels.update(channel, change)
    return say(i18n("settings.bound" if bound else "settings.unbound", repository=name))
