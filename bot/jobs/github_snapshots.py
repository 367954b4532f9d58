"""The job that keeps GitHub's work in memory."""

from collections.abc import Collection

from bot.intake.github.snapshot import REFRESH, Snapshot
from bot.services import Services


class Snapshots:
    def __init__(self, services: Services, added: Collection[str]) -> None:
        self._services, self._added = services, added
        if services.github:
            services.github.limits.clock = services.clock

    async def take(self, key: str) -> None:
        services = self._services
        if key not in ("", REFRESH) and "#" not in key:
            # Release 0.1 queued one for each person. They share a snapshot, and none holds a worker while it waits.
            services.jobs.start("github")
        elif services.github:
            await Snapshot(services, services.github, self._added).take(key)
            services.jobs.start("unblocked")
            services.jobs.start("reminders", "events")
