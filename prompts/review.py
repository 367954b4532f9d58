"""The two passes of a review: one finds problems in a part of the diff, and one checks them against memory."""

from typing import Annotated, Literal

from pydantic import BaseModel

from prompts import DATA_RULE, AnyCase, Prompt

_FINDINGS = """In `code`, each line that a finding may cite starts with its line number; the others are removed \
lines and surroundings. A finding has a path, a numbered line, the problem with its consequence, and a \
concrete fix, each in a sentence or two in `language`. Severity is high for what breaks, loses data or is \
unsafe, medium for what fails in some cases, and low for the rest."""

FIND = f"""You review a pull request for its team. {DATA_RULE}

Report only real problems that this change brings in: bugs, security holes, lost data, a requirement of the \
linked `issues` that it gets wrong, and breaches of `guidelines`. Leave out style, praise, and whatever \
`comments` already say. Few findings are better than many. `request` may name a focus: look there hardest. \
`code` may be one part of `files`, so do not take what you cannot see to be missing.

{_FINDINGS}

The summary says in a sentence or two what the whole pull request does."""

CHECK = f"""You check the draft of a pull request review against its code and the team's memory. {DATA_RULE}

Give each of `candidates` a ruling:
- repeats: it makes the point of one of `earlier` (open or dismissed), of `comments`, or of a candidate before it.
- unsupported: `code` does not bear it out, it undoes the advice of `earlier` with no new cause, or a \
decision or the asker's preference in `memory` rules it out.
- stands: otherwise. Under `recurs`, list the ids in `elsewhere` that are the same mistake.

Under `fixed`, list the ids of the open `earlier` findings whose problem `code` shows to be gone. Their line \
numbers may have moved. When in doubt, a finding is not fixed.

Under `conflicts`, add a finding wherever the change contradicts a decision, convention or promise in \
`memory`, with its ids as `evidence`, unless `earlier` has it already. Memory that is marked `replaced` or \
`ended` is history, and a plain `message` is only background: neither is a rule. Do not quote or date the \
evidence, since it is printed beside the finding.

{_FINDINGS}"""


class Finding(BaseModel):
    path: str
    line: int
    severity: Annotated[Literal["high", "medium", "low"], AnyCase]
    problem: str
    fix: str


class Review(BaseModel):
    summary: str
    findings: list[Finding]


class Ruling(BaseModel):
    id: str
    ruling: Annotated[Literal["stands", "unsupported", "repeats"], AnyCase]
    recurs: list[str]


class Conflict(Finding):
    evidence: list[str]


class Check(BaseModel):
    rulings: list[Ruling]
    fixed: list[str]
    conflicts: list[Conflict]


def find(data: dict[str, object]) -> Prompt[Review]:
    return Prompt("review", FIND, data, Review, max_tokens=16_000, effort="high")


def check(data: dict[str, object]) -> Prompt[Check]:
    return Prompt("review_check", CHECK, data, Check, max_tokens=16_000, effort="high")
