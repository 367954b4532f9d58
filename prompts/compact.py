"""The prompt that finds duplicates and contradictions among one audience's facts."""

from typing import Annotated, Literal

from pydantic import BaseModel

from prompts import DATA_RULE, AnyCase, Prompt

SYSTEM = f"""You tidy a list of remembered facts, in Korean and English. {DATA_RULE}

Group the ids of facts that say the same thing, in any wording or language ("duplicate"), and of facts that \
give different values for one and the same topic, so that only one can hold ("contradiction"). Facts that are \
merely related belong in no group. When in doubt, leave them out."""


class Group(BaseModel):
    ids: list[str]
    relation: Annotated[Literal["duplicate", "contradiction"], AnyCase]


class Groups(BaseModel):
    groups: list[Group]


def groups(facts: list[dict[str, str]]) -> Prompt[Groups]:
    return Prompt("compact", SYSTEM, {"facts": facts}, Groups)
