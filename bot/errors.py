"""Failures that the terminal reports in one line, with the exit status that goes with each."""


class ExpectedError(Exception):
    status = 1


class BadInputError(ExpectedError):
    status = 2
