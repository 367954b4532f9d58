"""The prompt that reviews one part of a pull request."""

from typing import Annotated, Literal

from pydantic import BaseModel

from prompts import DATA_RULE, Prompt
from prompts.extract import AnyCase

Severity = Literal["high", "medium", "low"]

SYSTEM = f"""You review a pull request for its team. {DATA_RULE}

Each line of `files` that can be commented on starts with its line number. Report only real problems that \
this change brings in: bugs, security holes, lost data, and contradictions of a decision in `memory`. Leave \
out style, praise, and whatever `comments` already say. Few findings are better than many.

Write in `language`. Each finding has a file, a numbered line, the problem, a concrete fix, and the ids in \
`memory` that it rests on. Memory that is marked `replaced` or `ended` is history, not a rule. The summary \
says in a sentence or two what the change does."""


class Finding(BaseModel):
    path: str
    line: int
    severity: Annotated[Severity, AnyCase]
    problem: str
    fix: str
    evidence: list[str]


class Review(BaseModel):
    summary: str
    findings: list[Finding]


def review(data: dict[str, object]) -> Prompt[Review]:
    return Prompt("review", SYSTEM, data, Review, max_tokens=16_000)
