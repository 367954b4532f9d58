"""Settings, from the environment or `.env`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, StringConstraints, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from redis.asyncio import ConnectionPool
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from bot.core.errors import BadInputError
from memory.domain.tasks import REPOSITORY

Url = Annotated[str, StringConstraints(pattern=r"^https?://[^\s/]+\S*$"), AfterValidator(lambda url: url.rstrip("/"))]
_LOWER = BeforeValidator(lambda value: value.strip().lower())


def _token(token: SecretStr) -> SecretStr:
    value = token.get_secret_value().strip()
    if not (value.isascii() and value.isprintable()) or " " in value:
        raise ValueError("a token has no spaces and only ASCII characters; copy it again")
    return SecretStr(value)


def _postgresql(url: str) -> str:
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        raise ValueError("it is not a valid URL") from None
    if address.get_backend_name() not in ("postgres", "postgresql") or not address.database:
        raise ValueError("it names no PostgreSQL database")
    return address.set(drivername="postgresql").render_as_string(hide_password=False)


def _falkordb(url: str) -> str:
    url = re.sub("^falkor", "redis", url)
    try:
        ConnectionPool.from_url(url).make_connection()  # type: ignore[no-untyped-call]
    except (ValueError, TypeError):  # its message can quote the password
        raise ValueError("it is not a valid URL; in a password, write / as %2F and @ as %40") from None
    return url


def _amount(value: object) -> object:
    return value.strip().removeprefix("$") if isinstance(value, str) else value


def _repositories(value: object) -> object:
    if not isinstance(value, str):
        return value
    names = [name.removesuffix("/*") for name in value.lower().replace(",", " ").split()]
    for name in names:
        if not REPOSITORY.fullmatch(name if "/" in name else f"{name}/any"):
            raise ValueError(f"{name!r} is neither an owner nor owner/repo")
    return names


def _pair(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


Dollars = Annotated[float, BeforeValidator(_amount), Field(ge=0, allow_inf_nan=False)]
Token = Annotated[SecretStr, AfterValidator(_token)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
    )

    slack_bot_token: Token | None = None
    """The Bot User OAuth Token (`xoxb-…`), under OAuth & Permissions."""
    slack_app_token: Token | None = None
    """An app-level token (`xapp-…`) with `connections:write`, under Basic Information."""
    slack_api_url: Url = "https://slack.com/api"
    """Slack's Web API."""
    anthropic_api_key: Token | None = None
    """With no key there is no model: rules read plain sentences, and replies list their evidence."""
    anthropic_workspace_id: str | None = None
    """The workspace to bill, which a key that belongs to the whole organisation has to name."""
    anthropic_base_url: Url = "https://api.anthropic.com"
    """Anthropic's API."""
    daybook_provider: Annotated[Literal["anthropic", "openai", "ollama"], _LOWER] = "anthropic"
    """Whose model to use. `openai` and `ollama` need `DAYBOOK_MODEL`."""
    daybook_model: str | None = None
    """Answers, plans, logs and reviews. With Anthropic, by default `claude-sonnet-5-6`."""
    daybook_extraction_model: str | None = None
    """Reads the stored messages. By default `claude-haiku-5-5`, or with another provider `DAYBOOK_MODEL`."""
    daybook_pause_seconds: Annotated[int, Field(ge=0, le=240)] = 120
    """How long a channel is quiet before the model reads what was overheard there. Shorter costs more calls."""
    daybook_daily_budget: Dollars = 25
    """Dollars that the model may cost in a day (UTC), over all replicas. Past it, Daybook works without the model."""
    daybook_model_price: Annotated[tuple[Dollars, Dollars] | None, NoDecode, BeforeValidator(_pair)] = None
    """For a model whose price Daybook does not know: dollars for a million tokens in and out, as `2,10`."""
    daybook_model_concurrency: Annotated[int, Field(ge=1)] = 8
    """Model calls at once, on each replica. A 429 halves it for a while."""
    daybook_requests_per_minute: Annotated[int, Field(ge=1, le=1_000_000)] = 20
    """Questions, plans, logs and reviews that one person may ask of each replica in a minute."""
    openai_api_key: Token | None = None
    """For the `openai` provider or embedder."""
    openai_base_url: Url | None = None
    """Any OpenAI-compatible server. By default OpenAI's, or for `ollama` the one on this machine."""
    github_token: Token | None = None
    """Reads issues, pull requests and contents. With no token there is no GitHub."""
    github_repositories: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_repositories)] = ()
    """Public work to follow besides the token's own, its organisations' and bound repositories: `owner,owner/repo`."""
    github_api_url: Url = "https://api.github.com"
    """For GitHub Enterprise Server, `https://HOST/api/v3`."""
    github_client_id: str | None = None
    """An app's client id, with the device flow enabled. People can then prove a login with no code in their bio."""
    github_app_id: int | None = None
    """A GitHub App in place of the token. It needs the next two settings."""
    github_app_installation_id: int | None = None
    """The number at the end of the installation's settings URL."""
    github_app_key_file: Path | None = None
    """The path of the app's private key."""
    daybook_repository_mb: Annotated[int, Field(ge=0, le=100_000)] = 300
    """The largest repository that a review copies. Past it, files are fetched one by one. With 0, only the diff."""
    daybook_repository_cache_mb: Annotated[int, Field(ge=0)] = 2000
    """Room for all such copies in the data folder. With 0, none is made, and files are fetched one by one."""
    daybook_home: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: user_data_path("daybook")
    )
    """The data folder. By default, the platform's user data folder."""
    daybook_graph_url: Annotated[str, AfterValidator(_falkordb)] | None = Field(None, repr=False)
    """A FalkorDB server, as `redis://HOST:6379`. Unset: Daybook runs its own."""
    daybook_database_url: Annotated[str, AfterValidator(_postgresql)] | None = Field(None, repr=False)
    """PostgreSQL, as `postgresql://USER:PASSWORD@HOST/DATABASE`. Unset: SQLite, in the data folder."""
    daybook_embedder: Annotated[Literal["local", "voyage", "openai", "off"], _LOWER] = "local"
    """`local` downloads a 220 MB model once. With `off`, search is by keyword. After a change, all is embedded anew."""
    daybook_embedding_model: str | None = None
    """By default `voyage-3.5` or `text-embedding-3-small`."""
    voyage_api_key: Token | None = None
    """For the `voyage` embedder."""
    voyage_base_url: Url = "https://api.voyageai.com/v1"
    """Voyage's API."""
    daybook_http_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """The port of the HTTP API, MCP over HTTP, health and metrics. Unset: none is served."""
    daybook_api_requests_per_minute: Annotated[int, Field(ge=1, le=1_000_000)] = 120
    """Calls that one person's tokens may make to each replica in a minute."""
    daybook_http_host: str = "127.0.0.1"
    """The address that they listen on. Beyond loopback, put a proxy with TLS in front."""


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        unfit = fault["type"] == "string_pattern_mismatch"
        cause = "it is not a valid URL" if unfit else fault["msg"].removeprefix("Value error, ")
        raise BadInputError(f"{name.upper()}: {cause}. {Settings.model_fields[name].description}") from None
    except UnicodeDecodeError:
        raise BadInputError(".env is not UTF-8 text. Save it as UTF-8.") from None
