"""`daybook doctor`: each check says what it found, or how to fix it."""

import asyncio
from collections.abc import Awaitable, Callable

from sqlalchemy.exc import DBAPIError

from bot.app import open_github
from bot.cli.running import open_local
from bot.errors import ExpectedError
from bot.settings import Settings
from bot.slack.connection import sign_in
from bot.slack.manifest import SCOPES
from integrations.claude import Claude
from integrations.embedder import MODEL, load_local
from integrations.github import GitHubError
from memory.graph import GraphError
from memory.ports import ModelDownError


async def doctor(settings: Settings) -> None:
    checks: dict[str, Callable[[Settings], Awaitable[str]]] = {
        "Memory": _memory,
        "Embedder": _embedder,
        "Slack": _slack,
        "Claude": _claude,
        "GitHub": _github,
    }
    failed = []
    for name, check in checks.items():
        try:
            print(f"ok    {name}: {await check(settings)}")
        except ExpectedError as error:
            print(f"FAIL  {name}: {error}")
            failed.append(name)
    if failed:
        raise ExpectedError(f"to fix: {', '.join(failed)}")


async def _memory(settings: Settings) -> str:
    try:
        async with open_local(settings.model_copy(update={"daybook_embedder": "off"})) as daybook:
            lag = await daybook.services.memory.index.lag()
    except GraphError as error:
        raise ExpectedError(f"{error}. Check DAYBOOK_GRAPH_URL, or unset it to use the built-in server.") from None
    except DBAPIError as error:
        raise ExpectedError(
            f"The journal in {settings.daybook_home} cannot be opened ({error.orig}). Restore a backup."
        ) from None
    return f"the journal in {settings.daybook_home} opens, and the graph is {lag} changes behind it"


async def _embedder(settings: Settings) -> str:
    if settings.daybook_embedder == "off":
        return "off, so search is by keyword"
    try:
        await asyncio.to_thread(load_local)
    except Exception as error:
        raise ExpectedError(
            f"{MODEL} could not be downloaded ({type(error).__name__}). "
            "Allow huggingface.co once, or set DAYBOOK_EMBEDDER=off."
        ) from None
    return MODEL


async def _slack(settings: Settings) -> str:
    slack = await sign_in(settings)
    if missing := SCOPES - slack.scopes:
        raise ExpectedError(
            f"The bot token lacks {', '.join(sorted(missing))}. "
            "Paste manifest.yml under App Manifest, and reinstall the app."
        )
    return f"both tokens work for {slack.url}, with every scope"


async def _claude(settings: Settings) -> str:
    if settings.anthropic_api_key is None:
        return "no ANTHROPIC_API_KEY, so rules read plain sentences and there are no line reviews"
    models = {
        "DAYBOOK_MODEL": settings.daybook_model,
        "DAYBOOK_EXTRACTION_MODEL": settings.daybook_extraction_model,
    }
    for setting, model in models.items():
        claude = Claude(settings.anthropic_api_key.get_secret_value(), settings.anthropic_base_url, model)
        try:
            await claude.check()
        except ModelDownError as error:
            suspect = (
                setting
                if "404" in str(error)
                else "ANTHROPIC_API_KEY"
                if "HTTP 40" in str(error)
                else "ANTHROPIC_BASE_URL and the network"
            )
            raise ExpectedError(f"{model}: {error}. Check {suspect}.") from None
        finally:
            await claude.close()
    return " and ".join(models.values())


async def _github(settings: Settings) -> str:
    if (github := open_github(settings)) is None:
        return "no GITHUB_TOKEN, so there are no issues, pull requests or reviews"
    try:
        if settings.github_app_id:
            await github.check()
            return f"signed in as app {settings.github_app_id}"
        account, scopes = await github.whoami()
    except GitHubError as error:
        renew = (
            "Check the GITHUB_APP settings" if settings.github_app_id else "Make a new token and put it in GITHUB_TOKEN"
        )
        fix = renew if error.cause == "auth" else "Check GITHUB_API_URL and the network"
        raise ExpectedError(f"GitHub could not be read ({error.cause}). {fix}.") from None
    finally:
        github.close()
    limited = scopes is not None and "repo" not in scopes
    return f"signed in as {account.login}" + ("; add the repo scope to read private repositories" if limited else "")
