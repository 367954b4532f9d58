"""The routes for an orchestrator and for Prometheus. They need no token, and show only counts."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy.exc import DBAPIError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from bot.services import Services
from bot.skills.home.status import DAYS, Status, read_status
from bot.slack.connection import Socket
from memory.graph import GraphError

PROBE_SECONDS = 2


def health_routes(services: Services, socket: Socket | None) -> list[Route]:
    """`socket` is None where Slack is not served."""

    async def health(_: Request) -> Response:
        """Failing, it asks for a restart, which would mend neither a database nor a graph."""
        dead = socket is not None and (await socket.dead() or socket.token_refused)
        return JSONResponse({"healthy": not dead}, 503 if dead else 200)

    async def readiness(_: Request) -> Response:
        parts = {"slack": await socket.connected() and not socket.token_refused} if socket else {}
        for name, probe in (("journal", services.memory.journal.head), ("graph", services.memory.index.lag)):
            try:
                await asyncio.wait_for(probe(), PROBE_SECONDS)
                parts[name] = True
            except (DBAPIError, GraphError, TimeoutError):
                parts[name] = False
        return JSONResponse(parts, 200 if all(parts.values()) else 503)

    async def metrics(_: Request) -> Response:
        try:
            status = await asyncio.wait_for(read_status(services, PROBE_SECONDS), 2 * PROBE_SECONDS)
        except (DBAPIError, TimeoutError):
            status = None
        gauges = _Gauges(status, socket is not None and await socket.connected())
        return Response(generate_latest(REGISTRY) + generate_latest(gauges), media_type=CONTENT_TYPE_LATEST)

    return [Route("/healthz", health), Route("/readyz", readiness), Route("/metrics", metrics)]


@dataclass
class _Gauges(Collector):
    status: Status | None
    connected: bool

    def collect(self) -> Iterator[Metric]:
        status = self.status
        yield GaugeMetricFamily("daybook_slack_connected", "This replica's WebSocket is open.", self.connected)
        yield GaugeMetricFamily("daybook_journal_up", "The database answers.", status is not None)
        if status is None:
            return
        for name, meaning, value in (
            ("graph_up", "FalkorDB answers.", status.index_lag is not None),
            ("replicas", "Replicas that are alive.", status.replicas),
            ("messages_waiting", "Messages that have yet to be learned from.", status.messages_waiting),
            ("replies_waiting", "Replies that are owed.", status.replies_waiting),
            ("failed_jobs", "Jobs that wait for a retry.", len(status.failures)),
            ("index_lag", "Changes that the graph lacks.", status.index_lag),
            ("model_dollars_today", "The model's cost today (UTC).", status.dollars_today),
            ("model_budget_dollars", "The daily budget.", status.daily_budget),
        ):
            yield GaugeMetricFamily(f"daybook_{name}", meaning, value)
        refused = GaugeMetricFamily("daybook_refusals", f"Over the last {DAYS} days.", labels=["part", "reason"])
        for part, counts in status.refusals.items():
            for reason, count in counts.items():
                refused.add_metric([part, reason], count)
        yield refused
        for name in ("calls", "input_tokens", "output_tokens", "dollars"):
            gauge = GaugeMetricFamily(f"daybook_model_{name}", f"Over the last {DAYS} days.", labels=["skill"])
            for spent in status.usage:
                gauge.add_metric([spent.skill], getattr(spent, name))
            yield gauge
