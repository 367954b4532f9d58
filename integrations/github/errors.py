"""The one error that a call to GitHub can end in."""

from typing import Literal

type Cause = Literal["auth", "rate_limit", "down", "incomplete", "refused"]


class GitHubError(Exception):
    """Its message never quotes a request or a response, so it is safe to log."""

    def __init__(self, cause: Cause, message: str = "", status: int | None = None) -> None:
        super().__init__(cause, message)
        self.cause = cause
        self.status = status

    def __str__(self) -> str:
        return ": ".join(filter(None, self.args))
