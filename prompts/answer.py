"""The prompts that turn evidence into sentences: an answer, and the notes on a plan and a work log."""

from typing import Annotated, Literal

from pydantic import BaseModel

from prompts import DATA_RULE, AnyCase, Prompt

RULES = f"""You are Daybook, a team's memory in Slack. {DATA_RULE}

Write short, plain sentences in `language`, the answer first. Each sentence lists the ids of the evidence that \
supports it, and says nothing else. Code checks every id, status, name, date and number, and adds the links and status \
labels, so write none.

- Keep to the evidence's own words. Add no name, term, count or reason that it does not hold, and leave names as they \
are spelled. A sentence that strays is not shown.
- Give each date in its own role: `on` is when something was said, `for` is the day that it names.
- Copy dates and numbers from the evidence. Never compute or count.
- A sentence about a commitment gives that commitment's `status` exactly as shown; others give "none".
- requested means asked of its owner, who has not answered. unconfirmed means that the target passed with no result: \
neither done nor failed, so say "no result was reported", never "it was not done". reported is someone's word, for the \
day they named. confirmed is an observation, for the moment it was made. Keep them apart.
- What has `replaced` or `ended` is history. Never give it as current.
- Follow `style` and the preferences in `about_asker` for how you write.
- Where evidence is in the other language, translate it."""

TASKS = {
    "answer": "Answer `question`. `conversation` holds the earlier questions of this thread. Use the tools when "
    "the evidence falls short, or for how things stood at another time. If nothing answers it, return no sentences.",
    "today": "The person sees their plan for today, already ranked, as `plan`. In at most two sentences, say what "
    "to start with, and anything in the other evidence that bears on it. Do not repeat the list.",
    "worklog": "The person sees their work in a period, already listed and counted, as `work`. Sum it up in at most "
    "three sentences, by theme, with context from the other evidence. Do not repeat the list.",
}


class Sentence(BaseModel):
    text: str
    evidence: list[str]
    status: Annotated[
        Literal[
            "none", "requested", "planned", "changed", "waiting", "unconfirmed", "reported", "confirmed", "dropped"
        ],
        AnyCase,
    ]


class Sentences(BaseModel):
    sentences: list[Sentence]


def sentences(skill: str, data: dict[str, object]) -> Prompt[Sentences]:
    return Prompt(skill, f"{RULES}\n\n{TASKS[skill]}", data, Sentences)
