"""`daybook doctor`: each check says what it found, or how to fix it."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, nullcontext, suppress

from sqlalchemy.exc import DBAPIError

from bot.app import wall_clock
from bot.cli.commands.doctor_github import check_github
from bot.cli.runtime import open_local
from bot.core.data_folder import journal_name
from bot.core.errors import ExpectedError, first_line
from bot.core.models.prices import UNLISTED, listed
from bot.core.providers import open_embedder, open_models
from bot.core.settings import Settings
from bot.slack.connection import sign_in
from bot.slack.manifest import OPTIONAL_SCOPES, SCOPES
from memory.graph import GraphError
from memory.ports import EmbedderDownError, ModelDownError, ModelOutputError
from prompts.doctor import ready


async def doctor(settings: Settings) -> None:
    checks: dict[str, Callable[[Settings], Awaitable[str]]] = {
        "Memory": _memory,
        "Embedder": _embedder,
        "Slack": _slack,
        "Model": check_model,
        "GitHub": check_github,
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
    return f"{journal_name(settings)} opens, and the graph is {lag} change{'s' * (lag != 1)} behind it"


async def _embedder(settings: Settings) -> str:
    try:
        if embedder := await open_embedder(settings, wall_clock):
            await embedder.embed(["hello"])
    except EmbedderDownError as error:
        fix = "Allow huggingface.co once" if settings.daybook_embedder == "local" else "Check its key, URL and model"
        raise ExpectedError(f"It could not be used ({error}). {fix}, or set DAYBOOK_EMBEDDER=off.") from None
    return embedder.name if embedder else "off, so search is by keyword"


async def _slack(settings: Settings) -> str:
    if not (settings.slack_bot_token or settings.slack_app_token):
        return "no tokens, so only the terminal commands work. `daybook init` sets Slack up"
    slack = await sign_in(settings)
    return f"both tokens work for {slack.url}, {check_scopes(slack.scopes)}"


def check_scopes(granted: frozenset[str]) -> str:
    if missing := SCOPES - granted - OPTIONAL_SCOPES.keys():
        raise ExpectedError(
            f"The bot token lacks {', '.join(sorted(missing))}. "
            "Paste manifest.yml under App Manifest, and reinstall the app."
        )
    lacking = [f"{scope}, so {loss}" for scope, loss in OPTIONAL_SCOPES.items() if scope not in granted]
    return "with every scope" + (f" but {'; '.join(lacking)}" if lacking else "")


async def check_model(settings: Settings) -> str:
    if (models := open_models(settings)) is None:
        return "no ANTHROPIC_API_KEY, so rules read plain sentences and there are no line reviews"
    async with AsyncExitStack() as stack:
        for model in models:
            stack.push_async_callback(model.close)
        for setting, model in zip(("DAYBOOK_MODEL", "DAYBOOK_EXTRACTION_MODEL"), models, strict=True):
            try:
                with suppress(ModelOutputError):  # only a real call meets a spend limit, and any answer will do
                    await model.ask(ready(), (), nullcontext)
            except ModelDownError as error:
                suspect = _suspect(
                    error, setting, "ANTHROPIC" if settings.daybook_provider == "anthropic" else "OPENAI"
                )
                raise ExpectedError(f"{model.model}: {error.explained()}. Check {suspect}.") from None
    found = " and ".join(model.model for model in models)
    unlisted = sorted({model.model for model in models if not listed(model.model)})
    if not unlisted or settings.daybook_model_price or settings.daybook_provider == "ollama":
        return found
    return (
        f"{found}; I know no price for {' or '.join(unlisted)}, so the budget counts "
        f"${UNLISTED.input:g} in and ${UNLISTED.output:g} out for a million tokens. Set DAYBOOK_MODEL_PRICE"
    )


def _suspect(error: ModelDownError, model_setting: str, vendor: str) -> str:
    said = error.explanation.lower()
    if "anthropic-workspace-id" in said or (
        vendor == "ANTHROPIC" and error.status in (403, 404) and "workspace" in said
    ):
        return "ANTHROPIC_WORKSPACE_ID"
    match error.status:
        case 401 | 403:
            return f"{vendor}_API_KEY"
        case 404:
            return model_setting
        case 400:
            return f"the account's credit and limits, and {model_setting}"
        case 402 | 429:
            return "the account's credit and limits"
    return f"{vendor}_BASE_URL"
