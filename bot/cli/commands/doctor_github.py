"""What `daybook doctor` can learn of the GitHub token's rights, without writing."""

from bot.core.errors import ExpectedError
from bot.core.providers import open_github
from bot.core.settings import Settings
from integrations.github import Account, GitHub, GitHubError, Repository
from integrations.github.parse import GHOST

_SAMPLE, _NAMED = 3, 5
_NEEDED = {"issues": "Issues", "pulls": "Pull requests", "contents": "Contents"}
_WANTED = {"checks": "Checks", "statuses": "Commit statuses"}


async def check_github(settings: Settings) -> str:
    if (github := open_github(settings)) is None:
        return "no GITHUB_TOKEN, so there are no issues, pull requests or reviews"
    try:
        if settings.github_app_id:
            await github.check()
            account, notes = GHOST, [f"signed in as app {settings.github_app_id}"]
            notes += [] if await github.app_may_review() else ["to post reviews, it needs Pull requests: write"]
        else:
            account, scopes = await github.whoami()
            notes = [f"signed in as {account.login}", *_about_scopes(scopes)]
        return "; ".join([*notes, *await _about_reading(github, account)])
    except GitHubError as error:
        renew = (
            "Check the GITHUB_APP settings" if settings.github_app_id else "Make a new token and put it in GITHUB_TOKEN"
        )
        fixes = {"auth": renew, "rate_limit": "Its limit is used up: try again later"}
        fix = fixes.get(error.cause, "Check GITHUB_API_URL and the network")
        raise ExpectedError(f"GitHub could not be read ({error.cause}). {fix}.") from None
    finally:
        github.close()


def _about_scopes(scopes: frozenset[str] | None) -> list[str]:
    if scopes is None:
        return ["GitHub does not say whether this token may post reviews, which takes Pull requests: write"]
    if "repo" in scopes:
        return []
    return [
        "add the repo scope to read private repositories" + ("" if "public_repo" in scopes else " and post reviews")
    ]


async def _about_reading(github: GitHub, account: Account) -> list[str]:
    """Raises for what Daybook cannot work without. Only a private repository shows what a token lacks."""
    repositories = sorted(await github.repositories(()), key=lambda one: (one.public, one.name))
    private = [one for one in repositories if not one.public]
    answered = await github.collaborates(account, [one.node for one in private])
    faults = []
    if unchecked := [one for one in private if one.node not in answered]:
        faults.append(
            f"It may not ask who can read {_names(unchecked)}, so nobody is shown what is there. Give a classic "
            "token's account write access, or give a fine-grained token or an app Metadata: read."
        )
    refused = {one: await github.refused_reads(one.name) for one in repositories[:_SAMPLE]}
    lacking = {right: [one for one in refused if right in refused[one]] for right in (*_NEEDED, *_WANTED)}
    faults += [f"It needs {name}: read for {_names(lacking[r])}." for r, name in _NEEDED.items() if lacking[r]]
    if faults:
        raise ExpectedError(" ".join(faults))
    notes = [
        f"without {name}: read, CI is not fully known for {_names(lacking[r])}"
        for r, name in _WANTED.items()
        if lacking[r]
    ]
    owners = sorted({one.name.partition("/")[0] for one in repositories})[:_SAMPLE]
    if hidden := [owner for owner in owners if await github.hides_teams(owner)]:
        notes.append(f"without Members: read (read:org) for {', '.join(hidden)}, a team's review requests reach nobody")
    return notes


def _names(repositories: list[Repository]) -> str:
    more = len(repositories) - _NAMED
    return ", ".join(one.name for one in repositories[:_NAMED]) + (f" and {more} more" if more > 0 else "")
