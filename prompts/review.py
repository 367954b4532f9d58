"""The two passes of a review: one finds problems in a part of the diff, and one checks them against memory."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from prompts import DATA_RULE, AnyCase, Prompt

ROUNDS = 6

_FINDINGS = """In `code`, each line of the change's new side starts with its line number; the others are removed \
lines and surroundings. A finding has a path, a numbered line, that line's code copied as `quote`, the problem with \
its consequence, and a concrete fix, each in a sentence or two in `language`. One whose quote is not on its line is \
thrown away. Severity is high for what breaks ordinary use, loses data or is unsafe, medium for what fails in rare \
cases, and low for the rest. Its category is security if it exposes or lets in what it should not, logic if the \
program crashes or does the wrong thing, however rarely, and otherwise other. [masked] stands for a secret that is \
hidden from you."""

_FIND = f"""You review a pull request for its team. {DATA_RULE}

Report only real problems that this change brings in: bugs, security holes, lost data, a requirement of the \
linked `issues` that it gets wrong, and breaches of `guidelines`. Leave out style and praise. Leave out what \
`comments` already say too, unless it is a security or logic fault, or of high severity, and the code still has it. \
Few findings are better than many, and a sound change has none. `request` may name a \
focus: look there hardest. `code` may be one part of `files`, so do not take what you cannot see to be missing. \
That `checks` passed shows little, since you do not know what they run.

{_FINDINGS}

Give a `suggestion` only where the whole fix is certain and replaces a few adjacent numbered lines of `code`, the \
finding's among them. `old` is those lines and `new` is what takes their place, both whole and exactly indented, \
without numbers or signs. An empty `new` removes them. Otherwise it is null. `shown_by` names up to three other \
lines that you saw and that a colleague would need, to see that the finding is true.

The summary says in a sentence or two what the whole pull request does."""

_FOLLOW = f"""A change can be right in itself and break what it does not touch. Work out what it alters for the \
rest of the repository: a name, a signature, a returned value, a default, an error, an order, a format, a key. Then \
follow that to the callers, subclasses, tests and configuration that rely on the old behaviour, and check what the \
new code assumes of what it calls. `uses` already shows where some of the changed names occur outside `code`; with \
`more` or `limited`, that is not all of them. If that settles it, answer at once. Otherwise use the tools, which \
read the repository as this pull request leaves it. Make all the calls that you need at once: \
you have {ROUNDS} such rounds at most.

A finding may be on any line that you were shown with its number, also in a file that the change does not touch. \
Report each fault once, on the line that a fix would change, and say where it goes wrong and which part of the \
change causes it. Leave out what was \
wrong before, and what you suspect but have not seen."""

CHECK = f"""You check the draft of a pull request review against its code and the team's memory. {DATA_RULE}

`other_code` is from the repository as this pull request leaves it, and a file with no lines there is gone. Give \
each of `candidates` a ruling:
- repeats: it makes the point of one of `earlier` (open or dismissed), or of a candidate before it.
- unsupported: `code` and `other_code` do not bear it out, or it undoes the advice of `earlier` with no new cause.
- commented: it is true and repeats nothing, but one of `comments` makes its point.
- waived: it is true, but a convention, a decision or the asker's preference in `memory` says not to raise its \
kind. A rule for another `repository` does not count. Nothing waives a security or logic fault.
- stands: otherwise. Under `recurs`, list the ids in `elsewhere` that are the same mistake.

Under `fixed`, list the ids of the open `earlier` findings whose problem the code shows to be gone. Their line \
numbers may have moved. When in doubt, a finding is not fixed.

Under `conflicts`, add a finding wherever the change contradicts a decision, convention or promise in \
`memory`, with its ids as `evidence`, unless `earlier` has it already. Memory that is marked `replaced` or \
`ended` is history, and a plain `message` is only background: neither is a rule. Do not quote or date the \
evidence, since it is printed beside the finding.

{_FINDINGS}"""


class Point(BaseModel):
    path: str
    line: int
    quote: str
    severity: Annotated[Literal["high", "medium", "low"], AnyCase]
    category: Annotated[Literal["security", "logic", "other"], AnyCase]
    problem: str
    fix: str


class Place(BaseModel):
    path: str
    line: int


class Suggestion(BaseModel):
    old: str
    new: str


class Finding(Point):
    shown_by: list[Place]
    suggestion: Suggestion | None


class Review(BaseModel):
    summary: str
    findings: list[Finding]


class Ruling(BaseModel):
    id: str
    ruling: Annotated[Literal["stands", "unsupported", "repeats", "commented", "waived"], AnyCase]
    recurs: list[str]


class Conflict(Point):
    evidence: list[str]


class Check(BaseModel):
    rulings: list[Ruling]
    fixed: list[str]
    conflicts: list[Conflict]


_Words = Annotated[str, Field(min_length=2, max_length=200, pattern=r"^[^\n\x00]*$")]
_Path = Annotated[str, Field(max_length=1000)]


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class ReadFile(_Arguments):
    """Read a file's lines, up to 250 at a time."""

    path: _Path
    first: int = 1
    last: int = 0
    """0 reads on from `first`."""


class _Under(_Arguments):
    under: _Path = ""
    """A folder or a file. By default, the whole repository."""


class SearchText(_Under):
    """Find the lines that hold this text, in any letter case. It is literal, not a pattern."""

    text: _Words


class FindUses(_Under):
    """Find where a name is defined or used, as a whole word, with the lines round each place."""

    name: _Words


class ListFiles(_Under):
    """List the files, or where there are many, the next level of folders."""


def find(data: dict[str, object], *, with_tools: bool) -> Prompt[Review]:
    system = f"{_FIND}\n\n{_FOLLOW}" if with_tools else _FIND
    return Prompt("review", system, data, Review, max_tokens=16_000, effort="high", rounds=ROUNDS)


def check(data: dict[str, object]) -> Prompt[Check]:
    return Prompt("review_check", CHECK, data, Check, max_tokens=16_000, effort="high")
