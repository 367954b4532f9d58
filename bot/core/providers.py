"""The model, the embedder and the GitHub client that the settings name. Each SDK is imported only if it is used."""

import re
import sys
from typing import TYPE_CHECKING

from pydantic import SecretStr

from bot.core.errors import BadInputError
from bot.core.settings import Settings
from bot.core.textfile import read_text
from integrations.github import GitHub, Installation
from memory.ports import Clock, Embedder

if TYPE_CHECKING:
    from integrations.models.claude import Claude
    from integrations.models.openai_compatible import OpenAICompatible

OPENAI_URL, OLLAMA_URL = "https://api.openai.com/v1", "http://127.0.0.1:11434/v1"


def open_models(settings: Settings) -> "tuple[Claude | OpenAICompatible, Claude | OpenAICompatible] | None":
    """The one that writes, and the small one that reads what people say."""
    writer, reader = settings.daybook_model, settings.daybook_extraction_model
    if settings.daybook_provider == "anthropic":
        if not (key := _plain(settings.anthropic_api_key)):
            return None
        from integrations.models.claude import Claude

        url, workspace = settings.anthropic_base_url, settings.anthropic_workspace_id
        if workspace and not re.fullmatch(r"[\w-]+", workspace, re.ASCII):
            raise BadInputError("ANTHROPIC_WORKSPACE_ID takes the workspace's id (`wrkspc_…`), not its name.")
        return (
            Claude(key, url, writer or "claude-sonnet-5-6", workspace),
            Claude(key, url, reader or "claude-haiku-5-5", workspace),
        )
    key, url = _openai(settings)
    if not writer or not (key or url != OPENAI_URL):
        raise BadInputError(
            f"DAYBOOK_PROVIDER={settings.daybook_provider} needs {'OPENAI_API_KEY' if writer else 'DAYBOOK_MODEL'}."
        )
    from integrations.models.openai_compatible import OpenAICompatible

    return OpenAICompatible(key or "none", url, writer), OpenAICompatible(key or "none", url, reader or writer)


async def open_embedder(settings: Settings, clock: Clock) -> Embedder | None:
    model = settings.daybook_embedding_model
    match settings.daybook_embedder:
        case "local":
            from integrations.embedders.loading import LoadingEmbedder

            embedder = LoadingEmbedder(clock)
            if isinstance(cause := await embedder.loading, str):
                print(f"The embedder could not be loaded ({cause}), so search is by keyword only.", file=sys.stderr)
            return embedder
        case "voyage":
            if not settings.voyage_api_key:
                raise BadInputError("DAYBOOK_EMBEDDER=voyage needs VOYAGE_API_KEY.")
            return _remote(_plain(settings.voyage_api_key), settings.voyage_base_url, model or "voyage-3.5")
        case "openai":
            key, url = _openai(settings)
            if not key and url == OPENAI_URL:
                raise BadInputError("DAYBOOK_EMBEDDER=openai needs OPENAI_API_KEY or OPENAI_BASE_URL.")
            return _remote(key, url, model or "text-embedding-3-small")
    return None


def open_github(settings: Settings) -> GitHub | None:
    app, installation, key = settings.github_app_id, settings.github_app_installation_id, settings.github_app_key_file
    if app and installation and key:
        return GitHub(Installation(app, installation, read_text(key, 1_000_000)), settings.github_api_url)
    if app or installation or key:
        raise BadInputError("A GitHub App needs GITHUB_APP_ID, GITHUB_APP_INSTALLATION_ID and GITHUB_APP_KEY_FILE.")
    return GitHub(_plain(settings.github_token), settings.github_api_url) if settings.github_token else None


def _remote(key: str, url: str, model: str) -> Embedder:
    from integrations.embedders.remote import RemoteEmbedder

    return RemoteEmbedder(key, url, model)


def _openai(settings: Settings) -> tuple[str, str]:
    usual = OLLAMA_URL if settings.daybook_provider == "ollama" else OPENAI_URL
    return _plain(settings.openai_api_key), settings.openai_base_url or usual


def _plain(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""
