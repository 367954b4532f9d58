"""`daybook link`: the operator's word proves whose a GitHub account is."""

from bot.cli.runtime import open_local
from bot.core.errors import BadInputError, ExpectedError
from bot.core.places import LOCAL_USER
from bot.core.settings import Settings
from bot.people.github_links import LOGIN, set_link
from integrations.github import GitHubError


async def link(settings: Settings, login: str, user: str) -> None:
    if (name := LOGIN.fullmatch(login.strip())) is None:
        raise BadInputError(f"{login!r} is not a GitHub login.")
    if settings.slack_bot_token and user == LOCAL_USER:
        raise BadInputError("Name the person with --user and their Slack id.")
    async with open_local(settings.model_copy(update={"daybook_embedder": "off"}), user) as daybook:
        services = daybook.services
        if services.github is None:
            raise BadInputError("GitHub is not set up. Set GITHUB_TOKEN, or the GITHUB_APP settings.")
        if (profile := await services.directory.profile(user)).deactivated:
            raise BadInputError(f"--user: {user} is deactivated.")
        try:
            account = await services.github.account(name[1])
        except GitHubError as error:
            raise ExpectedError(f"GitHub could not be read ({error.cause}). `daybook doctor` says more.") from None
        if account is None:
            raise BadInputError(f"GitHub has no user {name[1]}.")
        await set_link(services, user, account, proven=True, by=None)
    print(f"{profile.person.name} is linked to {account.login} on GitHub, with its private repositories.")
