"""FalkorDB as a child process, from falkordblite's binaries.

falkordblite's own launcher can start two servers on one file and loses data on exit, so it is not used.
Whichever process holds the lock runs the server; others connect to it, and take over when it leaves.
"""

import asyncio
import os
import signal
import subprocess
from contextlib import suppress
from importlib.metadata import distribution
from math import inf
from pathlib import Path
from time import monotonic
from urllib.parse import quote

import structlog
from filelock import FileLock, Timeout
from redis.asyncio import Redis
from redis.exceptions import BusyLoadingError, RedisError

from memory.domain.episodes import digest
from memory.graph import GraphError

START_SECONDS = 120
LOAD_SECONDS = 60
"""With a second more for each megabyte, that is many times what a sound snapshot takes."""
LONGEST_SOCKET_PATH = 100

log = structlog.get_logger()


class EmbeddedServer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._folder.mkdir(exist_ok=True)
        self._lock = FileLock(self._folder / "server.lock", thread_local=False)
        self._child: subprocess.Popen[bytes] | None = None
        self._loaded_by = inf
        self.socket, self._suspect = self._folder / "socket", self._folder / "dump.suspect"
        if len(os.fsencode(self.socket)) > LONGEST_SOCKET_PATH:
            self.socket = _private_folder(Path(f"/tmp/daybook-{os.getuid()}")) / digest(str(self._folder))
        self.url = f"unix://{quote(str(self.socket))}"

    @property
    def is_ours(self) -> bool:
        return self._lock.is_locked

    async def ensure(self, *, loaded: bool = True) -> None:
        """Return once a server answers, or with `loaded` off, once one has begun to read its snapshot.

        One that a killed Daybook left behind is adopted.
        """
        starts = 0
        for _ in range(START_SECONDS * 50):
            if not self._lock.is_locked:
                with suppress(Timeout):
                    self._lock.acquire(blocking=False)
            try:
                await send(self.url, "PING")
                self._loaded_by = inf
                if self._lock.is_locked and self._suspect.exists():
                    log.warning("FalkorDB started only without its snapshot, so the graph is rebuilt from the journal")
                    self._suspect.unlink()
                return
            except BusyLoadingError:
                if not loaded:
                    return
            except (RedisError, OSError):
                if self._lock.is_locked and (self._child is None or self._child.poll() is not None):
                    starts += 1
                    self._start(starts)
                elif self._child and monotonic() > self._loaded_by:
                    self._child.kill()
                    await asyncio.to_thread(self._child.wait)
                    self._start(starts := max(starts + 1, 3))
            await asyncio.sleep(0.02)
        raise GraphError(f"FalkorDB did not answer within {START_SECONDS} s")

    async def stop(self) -> None:
        if not self._lock.is_locked:
            return
        with suppress(RedisError, OSError):
            await send(self.url, "SHUTDOWN", "SAVE")
        if self._child:
            # One that is stuck in its snapshot heeds no other signal, and has nothing to save.
            self._child.send_signal(signal.SIGTERM if self._loaded_by == inf else signal.SIGKILL)
            await asyncio.to_thread(self._child.wait)
        self._lock.release()

    def _start(self, attempt: int) -> None:
        """The third try is without the snapshot, which is given up only if that one starts."""
        log_file, snapshot = self._folder / "server.log", self._folder / "dump.rdb"
        with suppress(FileNotFoundError):
            if attempt == 3:
                snapshot.rename(self._suspect)
            else:
                self._suspect.rename(snapshot)
        if attempt > 3:
            raise GraphError(f"FalkorDB would not start; see {log_file}")
        for unfinished in self._folder.glob("temp-*.rdb"):  # it would keep words after they are erased
            unfinished.unlink(missing_ok=True)
        self._loaded_by = monotonic() + LOAD_SECONDS + (snapshot.stat().st_size / 1e6 if snapshot.exists() else 0)
        binaries = Path(str(distribution("falkordblite").locate_file("redislite/bin")))
        # A crash report and CMD_INFO's query log would both put people's words in the data folder.
        arguments = [
            *(
                binaries / "redis-server",
                "--port",
                "0",
                "--unixsocket",
                self.socket,
                "--unixsocketperm",
                "700",
            ),
            *("--save", "300 1", "--rdbcompression", "no", "--stop-writes-on-bgsave-error", "no"),
            *("--loglevel", "warning", "--crash-log-enabled", "no"),
            *("--loadmodule", binaries / "falkordb.so", "CMD_INFO", "no", "RESULTSET_SIZE", "-1"),
        ]
        with log_file.open("wb") as output:
            # Its own session keeps Ctrl-C from reaching it before Daybook has finished with it.
            self._child = subprocess.Popen(
                list(map(str, arguments)),
                cwd=self._folder,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )


async def send(url: str, *command: str) -> None:
    async with Redis.from_url(url, socket_connect_timeout=3) as client:
        await client.execute_command(*command)  # type: ignore[no-untyped-call]


def _private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, exist_ok=True)
    if path.lstat().st_uid != os.getuid():
        raise GraphError(f"{path} belongs to another user")
    return path
