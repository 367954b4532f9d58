"""The published tools, as another program calls them for one person."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel
from slack_sdk.errors import SlackApiError

from bot.assistant.registry import Tool, outcome_of, tools
from bot.core.logs import report
from bot.services import Services
from bot.slack.connection import UNREACHABLE

OPERATIONS = {name: tool for name, tool in tools().items() if tool.publish}
_FIELDS = {name for operation in OPERATIONS.values() for name in operation.takes.model_fields}


class RefusedError(Exception):
    """Its text goes to the caller, so it holds nobody's words."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


async def run(services: Services, user: str, tool: Tool, arguments: BaseModel) -> BaseModel:
    if tool.effect == "reviews" and not services.rate_limit.admits(user):
        raise RefusedError(429, f"That is more than {services.rate_limit.most} requests to the model in a minute.")
    try:
        if tool.publish and not (await services.directory.profile(user)).deactivated:
            return tool.publish(await outcome_of(services, user, tool, arguments))
    except (SlackApiError, *UNREACHABLE) as error:
        if not (isinstance(error, SlackApiError) and error.response.get("error") == "user_not_found"):
            reference = report(error, operation=tool.name)
            raise RefusedError(503, f"Access could not be checked. Try again. Reference: {reference}") from None
    except Exception as error:
        raise RefusedError(500, f"It failed. Reference: {report(error, operation=tool.name)}") from None
    raise RefusedError(401, "This person is deactivated, or unknown to Slack.")


def faults(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors without the input that they quote. An unknown field's name is input too."""
    lines = (f"{next((part for part in e['loc'] if part in _FIELDS), 'body')}: {e['msg']}" for e in errors)
    return "; ".join(dict.fromkeys(lines))
