"""The operations as HTTP routes, with MCP beside them, behind a bearer token."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Annotated, Any

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from bot.api.health import health_routes
from bot.api.mcp import Call, mcp_server
from bot.api.operations import OPERATIONS, RefusedError, faults, run
from bot.assistant.registry import Tool
from bot.assistant.shapes import Problem
from bot.core.errors import ExpectedError
from bot.core.rate_limit import WINDOW
from bot.people import tokens
from bot.services import Services
from bot.slack.connection import Socket

BODY_BYTES = 65_536
DRAIN_SECONDS = 5
_BEARER = HTTPBearer(auto_error=False, description="From `/daybook token` or `daybook token`.")
_RESPONSES: dict[int | str, dict[str, Any]] = {
    400: {"model": Problem, "description": "The body is not text."},
    401: {
        "model": Problem,
        "description": "The token is missing, wrong, revoked or lapsed, or its person is deactivated.",
    },
    413: {"description": f"The body is over {BODY_BYTES:,} bytes."},
    422: {"model": Problem, "description": "A field is wrong."},
    429: {"model": Problem, "description": "This person has made too many calls in a minute."},
    503: {"model": Problem, "description": "Slack could not say what this person may see."},
}


def application(services: Services, slack: Socket | None = None) -> FastAPI:
    mcp = _Mcp(services)
    app = FastAPI(
        title="Daybook",
        version="1",
        routes=[Route("/mcp", mcp), *health_routes(services, slack)],
        lifespan=lambda _: mcp.sessions.run(),
        max_body_size=BODY_BYTES,
        # Both pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        # Its records of rejected requests would quote them.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )

    @app.exception_handler(RefusedError)
    async def refused(_: Request, error: RefusedError) -> JSONResponse:
        headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": str(WINDOW.seconds)}}
        return JSONResponse({"detail": str(error)}, error.status, headers.get(error.status))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse({"detail": faults(error.errors())}, 422)

    # Every route is a POST, so that nobody's words end up in a URL, and so in a proxy's log.
    for name, operation in OPERATIONS.items():
        app.post(
            f"/v1/{name}",
            name=name,
            operation_id=name,
            description=operation.description,
            response_model=operation.returns,
            responses=_RESPONSES,
            dependencies=[Depends(_BEARER)],  # for the spec
        )(_endpoint(services, operation))
    return app


@asynccontextmanager
async def listening(services: Services, host: str, port: int, slack: Socket | None = None) -> AsyncIterator[int]:
    """Serves until the block ends. Yields the port."""
    with _bind(host, port) as bound:
        config = uvicorn.Config(
            application(services, slack),
            log_config=None,
            access_log=False,
            ws="none",
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        server = _Server(config)
        serving = asyncio.create_task(server.serve([bound]))
        try:
            yield bound.getsockname()[1]
        finally:
            server.should_exit = True
            await serving


async def _user(services: Services, request: Request) -> str:
    bearer = await _BEARER(request)
    if bearer and (user := await tokens.holder(services.memory, services.people, bearer.credentials)):
        if not services.api_rate_limit.admits(user):
            raise RefusedError(
                429, f"That is more than {services.api_rate_limit.most} calls in a minute. Wait, and try again."
            )
        return user
    raise RefusedError(401, "The bearer token is missing, wrong, revoked or lapsed. `/daybook token` makes one.")


def _endpoint(services: Services, operation: Tool) -> Callable[..., Awaitable[BaseModel]]:
    async def authenticated(request: Request) -> str:
        return await _user(services, request)

    async def endpoint(arguments: BaseModel, user: Annotated[str, Depends(authenticated)]) -> BaseModel:
        return await run(services, user, operation, arguments)

    endpoint.__annotations__["arguments"] = operation.takes  # FastAPI reads the body's shape from here
    return endpoint


class _Mcp:
    """Stateless, so that no session outlives its token."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self.sessions = StreamableHTTPSessionManager(
            mcp_server(services, self._user_of),
            json_response=True,
            stateless=True,
            # No web page may call it. Any Host will do, as a proxy needs, since a rebound name has no token.
            security_settings=TransportSecuritySettings(validate_host=False),
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["user"] = await _user(self._services, Request(scope))
        await self.sessions.handle_request(scope, receive, send)

    @staticmethod
    def _user_of(call: Call) -> str:
        assert call.request is not None
        return str(call.request.user)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command handles signals, since it has more than this server to stop."""
        yield


def _bind(host: str, port: int) -> socket.socket:
    """Uvicorn would log a failure here and exit the process."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        cause = "no such host"
    except OSError as error:
        cause = os.strerror(error.errno or 0)
    raise ExpectedError(f"Cannot listen on {host}:{port}: {cause}. Change DAYBOOK_HTTP_PORT or DAYBOOK_HTTP_HOST.")
