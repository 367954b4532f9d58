"""How a connection to SQLite or PostgreSQL is set up."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa

WAIT_MS = 30_000
# secure_delete overwrites what is forgotten. synchronous=FULL makes an acked message survive a power cut.
SQLITE_SESSION = [
    f"PRAGMA {pragma}"
    for pragma in (
        f"busy_timeout={WAIT_MS}",
        "journal_mode=WAL",
        "synchronous=FULL",
        "secure_delete=ON",
        "foreign_keys=ON",
    )
]
# The server ends the transaction of a replica that has frozen or lost its network, within half a minute.
POSTGRESQL_SESSION = [
    f"SET {setting}"
    for setting in (
        f"lock_timeout={WAIT_MS}",
        f"idle_in_transaction_session_timeout={WAIT_MS}",
        "tcp_keepalives_idle=10",
        "tcp_keepalives_interval=5",
        "tcp_keepalives_count=3",
    )
]
POSTGRESQL_CLIENT = {
    "client_encoding": "utf8",
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "tcp_user_timeout": WAIT_MS,
}


def open_engine(home: Path, url: str | None, schema: str) -> sa.Engine:
    """In autocommit, so that a read is one round trip. A transaction begins with a BEGIN of its own."""
    if url:
        address = sa.make_url(url).set(drivername="postgresql+psycopg")
        session = [*POSTGRESQL_SESSION, f'SET search_path="{schema}"']
        extras: dict[str, Any] = {"pool_pre_ping": True, "connect_args": POSTGRESQL_CLIENT}
    else:
        address, session, extras = sa.URL.create("sqlite", database=str(home / "journal.db")), SQLITE_SESSION, {}
    # Parameters hold people's words, which must not reach a log through an exception.
    engine = sa.create_engine(address, hide_parameters=True, isolation_level="AUTOCOMMIT", pool_size=8, **extras)

    @sa.event.listens_for(engine, "connect")
    def begin_session(connection: Any, _: object) -> None:
        for statement in session:
            connection.execute(statement)

    return engine
