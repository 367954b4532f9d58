"""The one error that a call to GitHub can end in."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Literal

type Cause = Literal["auth", "rate_limit", "down", "refused"]


class GitHubError(Exception):
    """Its message never quotes a request or a response, so it is safe to log."""

    def __init__(self, cause: Cause, message: str = "", status: int | None = None, wait: float = 0) -> None:
        super().__init__(cause, message)
        self.cause = cause
        self.status = status
        self.wait = wait  # seconds until a rate limit is lifted

    def __str__(self) -> str:
        return ": ".join(filter(None, self.args))


def checked[**P, T](call: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Reports a body of the wrong shape, such as a proxy's error page, as an outage."""

    @wraps(call)
    async def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await call(*args, **kwargs)
        except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            raise GitHubError("down", f"unreadable {call.__name__} ({type(error).__name__})") from None

    return wrapper
