"""Failures that the terminal reports in one line, with the exit status that goes with each."""


class ExpectedError(Exception):
    status = 1


class BadInputError(ExpectedError):
    status = 2


def first_line(error: object) -> str:
    """PostgreSQL goes on with hints, and with a failing row."""
    return str(error).partition("\n")[0]
