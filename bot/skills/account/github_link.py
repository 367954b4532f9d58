"""`/daybook link`: people prove their own GitHub account, and an admin's word links its public work."""

from dataclasses import replace
from datetime import timedelta

from bot.core.store.options import Linking, LinkNotice
from bot.people.github_links import LOGIN, finish_linking, follow_up, profile_code, set_link
from bot.reply import Reply, Row, Span, row, say
from bot.skills.registry import skill
from bot.skills.request import Request
from integrations.github import Account, GitHubError
from memory.domain.episodes import Person

CODE_LASTS = timedelta(minutes=15)  # as long as one of GitHub's device codes


@skill("link", command="link|계정 연결(?! 해제)", arguments=r"@.+ [\w-]+")
async def link(request: Request) -> Reply:
    i18n, services, asker = request.i18n, request.services, request.asker
    if (github := services.github) is None:
        return say(i18n("review.no_github"))
    person = next(iter(request.episode.mentions), asker)
    own, admin = person.id == asker.id, (await services.directory.profile(asker.id)).admin
    if not (own or admin):
        return say(i18n("settings.admins_only"))
    words = request.argument.removeprefix(f"@{person.name}").strip() if request.episode.mentions else request.argument
    try:
        if own and not words.strip("-"):
            options = await services.people.get(asker.id)
            return await _ask_for_proof(request, options.github if options.github_unproven else None)
        if (login := LOGIN.fullmatch(words)) is None:
            return say(i18n("link.usage" if own else "settings.link_usage"))
        if (account := await github.account(login[1])) is None:
            return say(i18n("settings.no_such_login", login=login[1]))
        if admin or request.to.terminal:
            return await _vouch(request, person, account)
        return await _ask_for_proof(request, account)
    except GitHubError:
        return say(i18n("note.github_failed"))


@skill("linked")
async def linked(request: Request) -> Reply:
    i18n, state = request.i18n, await finish_linking(request.services, request.asker.id)
    if state == "pending":
        return say(i18n("link.pending"), i18n.button("linked", request.argument))
    account = (await request.services.people.get(request.asker.id)).proven_github
    if state == "expired" or account is None:
        return say(i18n("link.expired"), i18n.button("link", request.argument))
    return say(i18n("settings.linked", name=request.asker.name, login=account.login))


@skill("unlink", command="unlink|계정 연결 해제")
async def unlink(request: Request) -> Reply:
    await request.services.people.set(request.asker.id, github=None, github_unproven=False, linking=None)
    return say(request.i18n("link.unlinked"))


@skill("link_changed")
async def link_changed(request: Request) -> Reply:
    i18n, notice = request.i18n, LinkNotice.model_validate_json(request.argument)
    prove, undo = replace(i18n.button("link", notice.login), label=i18n("link.prove")), i18n.button("unlink", "-")
    buttons = {"linked": (prove, undo), "operator": (undo,)}.get(notice.what, (prove,))
    return say(i18n(f"link_notice.{notice.what}", login=notice.login, name=notice.by), *buttons)


async def _vouch(request: Request, person: Person, account: Account) -> Reply:
    """Whoever types at the terminal is the operator, who holds the GitHub token anyway."""
    services = request.services
    outcome = await set_link(services, person.id, account, proven=request.to.terminal, by=request.asker)
    if outcome in ("linked", "proposed"):
        follow_up(services.jobs, person.id)
    names = {"name": person.name, "login": account.login}
    if outcome in ("held", "proposed"):
        reply = say(request.i18n(f"link.{outcome}", **names))
    elif (await services.people.get(person.id)).github_unproven:
        reply = say(request.i18n("link.unproven", **names))
    else:
        return say(request.i18n("settings.linked", **names))
    return reply.plus(*(await _ask_for_proof(request, account)).rows) if person.id == request.asker.id else reply


async def _ask_for_proof(request: Request, account: Account | None) -> Reply:
    """Each code is kept with the person who asked for it, so it can link nobody else."""
    i18n, services = request.i18n, request.services
    if not request.to.alone:  # whoever entered the code first would be linked to the asker
        return say(i18n("link.privately"))
    if not (account or services.device_flow):
        return say(i18n("link.usage"))
    rows: list[Row] = []
    try:
        device = await services.device_flow.begin() if services.device_flow else None
    except GitHubError:
        if account is None:
            return say(f"{i18n('link.no_device_flow')} {i18n('link.usage')}")
        device = None
    if device:
        code = Span(device.user_code, bold=True)
        rows.append(row("text", i18n("link.enter"), code, " · ", Span(device.url, device.url)))
    profile = profile_code(request.asker, account) if account else None
    if profile:
        words = i18n("link.or_profile" if device else "link.profile", login=profile.account.login)
        rows += [row("text", words), row("code", profile.code)]
    linking = Linking(device_code=device and device.device_code, profile=profile, expires_at=i18n.now + CODE_LASTS)
    await services.people.set(request.asker.id, linking=linking)
    return Reply((*rows, row("note", buttons=(i18n.button("linked", account.login if account else "-"),))))
