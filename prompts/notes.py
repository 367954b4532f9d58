"""The prompt to paste into any chat where no model is set up. Its schema is the format of a candidates file."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from prompts import DATA_RULE, AnyCase, Prompt

SYSTEM = f"""You read markdown notes, in Korean or English, and propose what is worth remembering. A person will \
accept or reject each proposal. {DATA_RULE}

kind: concept (what a term means here), decision, goal, idea, question (left open), commitment (someone will do \
something), event (it happened), state, preference, profile. A plan or a wish is never an event.
subject: the thing or topic, in a few words, spelled the same each time. text: one short sentence in the note's \
language. excerpt: the exact words of the note that say it. owner: who will do it, as the note names them, or "" \
for its author. when: the exact words of a deadline, or "". Never compute a date. reason: why, if the \
note says, or "".
relations join two subjects by a type such as serves, depends_on, part_of, replaces or blocks, each with its excerpt."""

_Kind = Literal[
    "concept", "decision", "goal", "idea", "question", "commitment", "event", "state", "preference", "profile"
]
_PROMISE = BeforeValidator(lambda kind: "commitment" if kind == "promise" else kind)


class Proposal(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    kind: Annotated[_Kind, _PROMISE, AnyCase]
    subject: str
    text: str
    excerpt: str
    confidence: Annotated[Literal["high", "medium", "low"], AnyCase] = "medium"
    owner: str = ""
    when: str = ""
    reason: str = ""


class Relation(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    source: str = Field(alias="from")
    type: str
    to: str
    excerpt: str


class Proposals(BaseModel):
    candidates: list[Proposal]
    relations: list[Relation]


def proposals(notes: list[dict[str, str]]) -> Prompt[Proposals]:
    return Prompt("notes", SYSTEM, {"notes": notes}, Proposals, max_tokens=16_000)
