"""Whose work on GitHub is kept, and under whose name."""

from dataclasses import dataclass, field

from bot.core.store.tracked import TrackedRepository
from bot.services import Services
from integrations.github import Account
from memory.domain.episodes import Person

STRANGER = "github:"
"""How the id begins of someone on GitHub who is taken for nobody in Slack."""


@dataclass
class People:
    """By the id of their account."""

    linked: dict[int, Person] = field(default_factory=dict)
    proven: dict[int, Person] = field(default_factory=dict)
    logins: dict[int, str] = field(default_factory=dict)
    opted_out: set[int] = field(default_factory=set)

    @classmethod
    async def read(cls, services: Services) -> "People":
        people = cls()
        for user, options in sorted((await services.people.all()).items()):
            if (account := options.github) is None:
                continue
            if options.opted_out:
                people.opted_out.add(account.id)
            elif (profile := await services.directory.profile(user)).deactivated:
                await services.deactivate(user)
            else:
                people.linked[account.id], people.logins[account.id] = profile.person, account.login
                if options.proven_github:
                    people.proven[account.id] = profile.person
        return people

    def at(self, repository: TrackedRepository | None) -> dict[int, Person]:
        """Who may be credited with work there."""
        if repository is None or repository.standing != "team":
            return {}
        return self.linked if repository.public else self.proven

    async def follow_login(self, services: Services, account: Account) -> None:
        if self.logins.get(account.id, account.login) != account.login:
            self.logins[account.id] = account.login
            await services.people.update(
                self.linked[account.id].id,
                lambda now: {"github": account} if now.github and now.github.id == account.id else {},
            )
