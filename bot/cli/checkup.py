"""`daybook doctor`: each check says what it found, or how to fix it."""

from collections.abc import Awaitable, Callable

from sqlalchemy.exc import DBAPIError

from bot.cli.running import open_local
from bot.errors import ExpectedError, first_line
from bot.folder import journal_name
from bot.providers import open_embedder, open_github, open_models
from bot.settings import Settings
from bot.slack.connection import sign_in
from bot.slack.manifest import SCOPES
from integrations.github import GitHubError
from memory.graph import GraphError
from memory.ports import EmbedderDownError, ModelDownError


async def doctor(settings: Settings) -> None:
    checks: dict[str, Callable[[Settings], Awaitable[str]]] = {
        "Memory": _memory,
        "Embedder": _embedder,
        "Slack": _slack,
        "Model": _model,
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
        async with open_local(
            Settings.model_construct(
                **settings.model_dump(include={"daybook_home", "daybook_graph_url", "daybook_database_url"}),
                daybook_embedder="off",
            )
        ) as daybook:
            lag = await daybook.services.memory.index.lag()
    except GraphError as error:
        raise ExpectedError(f"{error}. Check DAYBOOK_GRAPH_URL, or unset it to use the built-in server.") from None
    except DBAPIError as error:
        fix = "Check the URL and the server" if settings.daybook_database_url else "Restore a backup"
        raise ExpectedError(f"{journal_name(settings)} cannot be opened ({first_line(error.orig)}). {fix}.") from None
    return f"{journal_name(settings)} opens, and the graph is {lag} changes behind it"


async def _embedder(settings: Settings) -> str:
    try:
        if embedder := await open_embedder(settings):
            await embedder.embed(["hello"])
    except EmbedderDownError as error:
        fix = "Allow huggingface.co once" if settings.daybook_embedder == "local" else "Check its key, URL and model"
        raise ExpectedError(f"It could not be used ({error}). {fix}, or set DAYBOOK_EMBEDDER=off.") from None
    return embedder.name if embedder else "off, so search is by keyword"


async def _slack(settings: Settings) -> str:
    slack = await sign_in(settings)
    if missing := SCOPES - slack.scopes:
        raise ExpectedError(
            f"The bot token lacks {', '.join(sorted(missing))}. "
            "Paste manifest.yml under App Manifest, and reinstall the app."
        )
    return f"both tokens work for {slack.url}, with every scope"


async def _model(settings: Settings) -> str:
    if (models := open_models(settings)) is None:
        return "no ANTHROPIC_API_KEY, so rules read plain sentences and there are no line reviews"
    vendor = "ANTHROPIC" if settings.daybook_provider == "anthropic" else "OPENAI"
    for setting, model in zip(("DAYBOOK_MODEL", "DAYBOOK_EXTRACTION_MODEL"), models, strict=True):
        try:
            await model.check()
        except ModelDownError as error:
            suspect = (
                setting
                if "404" in str(error)
                else f"{vendor}_API_KEY"
                if "HTTP 40" in str(error)
                else f"{vendor}_BASE_URL"
            )
            raise ExpectedError(f"{model.model}: {error}. Check {suspect}.") from None
        finally:
            await model.close()
    return " and ".join(model.model for model in models)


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
