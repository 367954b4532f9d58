"""The one call per message that proposes claims."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from prompts import DATA_RULE, Prompt

# Some models drift in the letter case of an enum's value.
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

SYSTEM = f"""You read one chat message from an engineering team, in Korean or English, and list what is worth \
remembering. Small talk gives no claims. {DATA_RULE} Read only `message`; `thread` and `known` are context.

kind: commitment (someone will do something; "금요일을 목표로 한다" counts), state (holds for a while: leave, \
maintenance, a stand-up's blocker), event (happened, and is nobody's own work), decision, goal, idea \
("공개할 생각이다", "might"), question (left open), preference, profile (team, role, name), concept (what a term \
means here).
act: assert (new, or a new value for a known topic), correct (the earlier reading was wrong: "I said \
Thursday"; not a postponement), drop (withdrawn or ended). For commitments also: move, report (says that \
work is done, promised or not), check (saw the result for themselves, and it meets the criterion if there \
is one), resume (not done after all), block, unblock, set_criterion, offer (hands it to `counterpart`), \
accept (takes it over).

- A plan, wish, question, request, failure, joke, partial progress or denial is never a report or a check. \
A date that has passed proves nothing.
- Quoted or forwarded words are their author's, not the speaker's.
- A stand-up gives a claim per item: yesterday's are reports, today's are commitments, dated by the heading.
- A short reply such as "넵, 내일까지 할게요" takes its task from the thread.
- text: a short phrase in the message's own language and words, without dates, keeping any "not". \
subject: the thing or topic \
("pricing page", "answer length"). excerpt: the exact words of the one clause that says it.
- owner, counterpart: ids from `people`. The owner of a commitment is who has to do it.
- about: the id in `known` that this continues or replaces, else "". If two fit, leave it "" and do not \
guess the subject.
- when: the exact words for the target, a state's period or end, or the day that a report names. since: the \
exact words for when a state or value starts. Never compute a date.
- condition ("승인되면"), criterion (what the owner says counts as done, unless that is just the merge), \
reason: exact words.
- Use "" for what does not apply. asks: whether the message asks the bot for information."""


class Candidate(BaseModel):
    kind: Annotated[
        Literal[
            "commitment",
            "state",
            "event",
            "decision",
            "goal",
            "idea",
            "question",
            "preference",
            "profile",
            "concept",
        ],
        AnyCase,
    ]
    act: Annotated[
        Literal[
            "assert", "correct", "drop", "move", "report", "check", "resume", "block", "unblock",
            "set_criterion", "offer", "accept",
        ],
        AnyCase,
    ]  # fmt: skip
    text: str
    subject: str
    excerpt: str
    owner: str
    about: str
    when: str
    since: str
    condition: str
    criterion: str
    reason: str
    counterpart: str
    confidence: Annotated[Literal["high", "medium", "low"], AnyCase]


class Extraction(BaseModel):
    claims: list[Candidate]
    asks: bool


def extraction(
    message: dict[str, str], people: dict[str, str], thread: list[dict[str, str]], known: list[dict[str, str]]
) -> Prompt[Extraction]:
    return Prompt(
        "extract",
        SYSTEM,
        {"people": people, "known": known, "thread": thread, "message": message},
        Extraction,
    )
