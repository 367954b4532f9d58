"""Who holds which GitHub account, and how they prove it. Only a proven link opens private repositories."""

import re
import secrets
import uuid
from typing import Literal

from bot.core.job_runner import Jobs
from bot.core.store.options import Linking, LinkNotice, Options, PersonOptions, ProfileCode
from bot.services import Services
from integrations.github import Account, GitHub, GitHubError
from integrations.github.device import DeviceFlow
from memory.domain.episodes import Person

LOGIN = re.compile(r"@?([A-Za-z0-9][\w-]{0,38})", re.ASCII)
type Outcome = Literal["linked", "stands", "held", "proposed"]


async def set_link(services: Services, user: str, account: Account, *, proven: bool, by: Person | None) -> Outcome:
    """`by` is None for the operator. Whoever else is affected is told.

    An unproven link takes no account that is `held` by another person, and beside a proven link is only `proposed`.
    """
    async with services.locks.hold("links"):
        everyone = await services.people.all()
        own = await services.people.get(user)
        holders = {other for other, options in everyone.items() if options.github and options.github.id == account.id}
        if user in holders and not (proven and (own.github_unproven or len(holders) > 1)):
            return "stands"
        if holders and not proven:
            return "held"
        outcome: Outcome = "proposed" if own.proven_github and not proven else "linked"
        if outcome == "linked":
            for other in holders - {user}:
                await _tell(services.people, other, "taken", account, (await services.directory.profile(user)).person)
                await services.people.set(other, github=None, github_unproven=False)
            await services.people.set(
                user, github=account, github_unproven=not proven, github_read_at=None, github_failed=False
            )
        if by is None or by.id != user:
            await _tell(services.people, user, "operator" if by is None else outcome, account, by)
        return outcome


def profile_code(person: Person, account: Account) -> ProfileCode:
    """The name in it warns an owner who is asked to put someone else's code on their profile."""
    name = "-".join(re.findall(r"[^\W_]+", person.name))[:30] or person.id
    return ProfileCode(account=account, code=f"daybook-for-{name}-{secrets.token_hex(6)}")


async def finish_linking(services: Services, user: str) -> Literal["linked", "pending", "expired"] | None:
    """None if no proof is under way."""
    async with services.locks.hold("proof", user):
        if (linking := (await services.people.get(user)).linking) is None:
            return None
        try:
            found = (
                await _proof(services.github, services.device_flow, linking)
                if services.clock() < linking.expires_at
                else "expired"
            )
        except GitHubError:
            return "pending"
        if isinstance(found, Account):
            await set_link(services, user, found, proven=True, by=(await services.directory.profile(user)).person)
            follow_up(services.jobs, user)
        if found != "pending":
            await services.people.update(user, lambda now: {"linking": None} if now.linking == linking else {})
        return "linked" if isinstance(found, Account) else found


def follow_up(jobs: Jobs, user: str) -> None:
    """Without waiting for the timers, read the person's work and tell whoever has to be told."""
    for job in ("github", "links"):
        jobs.put(job, once=f"{user}-{uuid.uuid4().hex}")


async def _proof(
    github: GitHub | None, device_flow: DeviceFlow | None, linking: Linking
) -> Account | Literal["pending", "expired"]:
    asked = linking.profile
    if asked and github and asked.code in await github.profile_text(asked.account):
        return asked.account
    if linking.device_code and device_flow:
        found = await device_flow.poll(linking.device_code)
        if isinstance(found, Account) or not asked:
            return found
    return "pending" if asked else "expired"


async def _tell(people: Options[PersonOptions], user: str, what: str, account: Account, by: Person | None) -> None:
    """It waits in the journal, since the operator's command has no Slack, and no server may be running."""
    notice = LinkNotice(id=uuid.uuid4().hex, what=what, login=account.login, by=by.name if by else "")
    await people.update(user, lambda old: {"link_notices": (*old.link_notices, notice)})
