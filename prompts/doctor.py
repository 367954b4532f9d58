"""The smallest real call, by which `doctor` learns whether the account may use a model."""

from pydantic import BaseModel

from prompts import Prompt


class Ready(BaseModel):
    ready: bool


def ready() -> Prompt[Ready]:
    return Prompt("doctor", "Say that you are ready.", {}, Ready, max_tokens=50, effort="low")
