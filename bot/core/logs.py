"""Logs hold ids and never people's words, so an exception is logged by its type and stack, without its message."""

import logging
import secrets
import sys
import traceback
from pathlib import Path

import structlog

log = structlog.get_logger()


def report(error: BaseException, **ids: str) -> str:
    """Log a failure, and return the reference by which it can be found."""
    reference = secrets.token_hex(4)
    stack = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    log.error("failure", reference=reference, error=type(error).__name__, stack=stack[-8:], **ids)
    return reference


class _Libraries(logging.Handler):
    """A library's message can quote a payload. Keep only where it came from."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[0].__name__ if record.exc_info and record.exc_info[0] else None
        log.warning("library", logger=record.name, at=f"{record.filename}:{record.lineno}", error=error)


def configure(level: int) -> None:
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[structlog.processors.add_log_level, structlog.processors.TimeStamper("iso"), renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_Libraries()], force=True)
