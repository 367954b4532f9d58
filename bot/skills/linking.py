"""Linking a GitHub account: by device flow, or on an admin's word. A login that is merely typed grants nothing."""

import re
import uuid
from datetime import timedelta
from typing import Literal

from bot.reply import Reply, Span, row, say
from bot.services import Services
from bot.skills import Request
from bot.store.options import Linking
from integrations.github import Account, GitHubError


async def link(request: Request) -> Reply:
    voice, services = request.voice, request.services
    if services.github is None:
        return say(voice("review.no_github"))
    admin = (await services.directory.profile(request.asker.id)).admin
    try:
        if admin and request.argument.strip("-"):
            return await _vouch(request)
        if services.device_flow is None or request.episode.mentions:
            return say(voice("settings.link_usage" if admin else "settings.admins_only"))
        if not request.to.alone:  # whoever entered the code first would be linked to the asker
            return say(voice("link.privately"))
        code = await services.device_flow.begin()
    except GitHubError:
        return say(voice("note.github_failed"))
    expires_at = voice.now + timedelta(seconds=code.seconds)
    await services.people.set(request.asker.id, linking=Linking(device_code=code.device_code, expires_at=expires_at))
    parts = voice("link.enter"), Span(code.user_code, bold=True), " · ", Span(code.url, code.url)
    return Reply((row("text", *parts, buttons=(voice.button("linked", "-"),)),))


async def linked(request: Request) -> Reply:
    voice, state = request.voice, await finish_linking(request.services, request.asker.id)
    if state == "pending":
        return say(voice("link.pending"), voice.button("linked", "-"))
    account = (await request.services.people.get(request.asker.id)).github
    if state == "expired" or account is None:
        return say(voice("link.expired"), voice.button("link", "-"))
    return say(voice("settings.linked", name=request.asker.name, login=account.login))


async def unlink(request: Request) -> Reply:
    await request.services.people.set(request.asker.id, github=None, linking=None)
    return say(request.voice("link.unlinked"))


async def finish_linking(services: Services, user: str) -> Literal["linked", "pending", "expired"] | None:
    """None if no link is under way."""
    linking = (await services.people.get(user)).linking
    if linking is None or services.device_flow is None:
        return None
    try:
        found = (
            await services.device_flow.poll(linking.device_code) if services.clock() < linking.expires_at else "expired"
        )
    except GitHubError:
        return "pending"
    if isinstance(found, Account):
        await _link(services, user, found)
        return "linked"
    if found == "expired":
        await services.people.set(user, linking=None)
    return found


async def _vouch(request: Request) -> Reply:
    voice, github = request.voice, request.services.github
    person = next(iter(request.episode.mentions), request.asker)
    login = re.fullmatch(
        r"@?([A-Za-z0-9][\w-]{0,38})", request.argument.removeprefix(f"@{person.name}").strip(), re.ASCII
    )
    if login is None or github is None:
        return say(voice("settings.link_usage"))
    if (account := await github.account(login[1])) is None:
        return say(voice("settings.no_such_login", login=login[1]))
    await _link(request.services, person.id, account)
    return say(voice("settings.linked", name=person.name, login=account.login))


async def _link(services: Services, user: str, account: Account) -> None:
    for other, options in (await services.people.all()).items():
        if options.github and options.github.id == account.id:
            await services.people.set(other, github=None)
    await services.people.set(user, github=account, github_read_at=None, github_failed=False, linking=None)
    services.jobs.put("github", user, uuid.uuid4().hex)
