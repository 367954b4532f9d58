"""The one call that reads a stretch of conversation. It states every rule that `memory/learn/checks.py` holds."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from prompts import DATA_RULE, AnyCase, Prompt

SYSTEM = f"""You read a stretch of a team's chat, meeting or notes, in Korean or English, for Daybook, the team's \
memory. {DATA_RULE}

Read `messages`. `earlier` is context, and `known` is what is remembered. Ids give the order, and `at` is the \
speaker's own time. People answer outside threads too. `people`, and less likely `people_elsewhere`, are who may be \
meant, by any part of a name, a nickname or another script.

Return a claim for each thing that a teammate may look up next week, in the order said, and apart from what could \
change without it. Most talk has none: small talk, jokes, sarcasm, what-ifs, passing opinions, running the meeting, \
and requests to Daybook, which sets reminders itself.

kind: commitment (work that one person will do or did, promised or not), decision (settled, also a standing rule), \
goal (a need, requirement or planned date that is nobody's promise, or work asked of anyone or everyone), state (holds \
for a while: an absence, blocker, outage or duty), event (has happened or was found), profile (someone's role, team, \
skill, or what they own), concept (how things are: a term, a nickname, a system), preference, question (put to \
colleagues about the work, and still open), idea (a wish, or a serious proposal left open).
act: assert (new; with `about`, it replaces that fact), repeat (said again, or progress), correct (a slip put right: \
the slip gets its claim, and this is the whole right one), move (a new date), drop (withdrawn, declined, over, or of a \
known question, answered). \
For commitments also: request (asks the owner to do it), amend (the work itself has changed), accept (agrees to a \
request, or takes the work over), offer (hands a promise to `to`, who has yet to accept it themselves), report \
(says that it is done), check (has themselves seen the finished result work, and meet any criterion), resume (not \
done after all: rolled back, broken again, or reported by mistake), block, unblock, set_criterion.

- A hedged promise or move counts, as tentative. A plan, an attempt, progress, a cause found, an opened PR, thanks or \
a passed date is never a report or a check of the promised work.
- A short reply takes its meaning from what it answers. Agreeing to do something is an accept. Settling a proposal is \
a decision, on that message, with its reason.
- A stand-up has a claim for each item: finished ones are reports (its yesterday is workday -1), and today's are \
commitments due today.
- Quoted and relayed words are their author's: name that owner.
- Link what continues a known fact, however it is worded. Two facts on one subject that can both be true are not linked.

Fields, left out where they do not apply:
- message: an id from `messages`. excerpt: the words in that message that say it, copied exactly, no more than needed.
- text: short, clear by itself, in the conversation's language and names, without the deadline. For a commitment, just \
the work.
- owner: the id of who does it, decided it or whom it describes. "" if it is nobody's, or they are in neither \
list of people (only in a note, give their name).
- id: c1, c2… if something refers to it. about: the known fact or earlier claim that it continues; several only if you \
cannot tell which promise is meant. ends: the facts, other than commitments, that it settles or makes untrue. \
rests_on: other messages that it takes its meaning from.
- condition (what it waits for), criterion (what its owner says counts as done), reason, alternatives (those turned \
down): exact words from the messages, enough to be understood alone. \
to: who is offered it, or is waited on. refs: the issues and PRs that it is \
about, as written or from `refs`.
- traits: tentative; merge_finishes (it is to fix, land or work on its refs; never to deploy, release, review, test or \
write about them); review (a promise to review, or a preference about reviews); away (off work, which remote work is \
not), half_day, blocked; unplanned (work, or an event, that took its owner's time outside their plan, such as an \
incident or an interruption); for_anyone (a goal that asks for a volunteer: the promise of whoever takes it up \
ends it); urgent or can_wait (a concept that says how this team ranks a label on GitHub: its \
entities are just those labels); and for how someone wants Daybook's replies, the language, length or format.
- dates: the exact words, and their parts. Never compute a date. unit and count go from the message's day: tomorrow is \
day 1, this week is week 0, next Tuesday is week 1 with a weekday, the end of next month is month 1, in two weeks is \
day 14. A weekday or day alone is the coming one, or for what is done the latest. time is HH:MM, with a zone (IANA) \
only if one is named. Words that fix no day get no parts. role: on (a deadline, day or whole period), was (the same, \
but past), from or since (its start, ahead or past), until (its last day), before (the day of return), for (its \
length). A range, a choice of days or a part of a week is a from and an until; days off that lie apart are a claim \
each. Give a move only its new date.
- entities: the projects, systems and pieces of work that the claim is about, the main one first, by their exact \
words. Give the id from `entities` or `people` if it is that one, under whatever name or language. One that is new, or \
merely alike, gets n1, n2…, and keeps that id under any name in your later claims. A relation has two entities, in the \
order of a sentence: Kim owns search, the app depends_on the API. Give each ownership, dependency (also work that \
waits for other work), part of a project, expertise, replacement and stated alias (same_as) a claim of its own. A \
handover ends the old ownership. differs_from is for being told that two names are not one thing.

links: `later` holds claims that were read before this talk arrived, or without sight of `known`. For each that \
continues, repeats or replaces a known fact or a claim of yours, say which.
asks: the messages `to_daybook` that are more than news for it to keep: a question, a follow-up, thanks, or anything \
for it to do, such as to remind, send, schedule, forget, or stop or resume recording. english: those `to_daybook` that \
are written in English, whatever names or terms they hold. standups: the messages that are one. off_record: where a \
speaker wants words that they have just said not kept, quote that wish, and list the messages to erase, with that one \
("[3 words]" stands for a part of it that is withheld). A wish `to_daybook` about older words, all of them, or those \
to come is only an ask. secrets: each password, key or token in any message, exactly."""

# Each is added only where some message has that field, so plain talk pays for none.
_RULES = {
    "reactions": """`reactions` are the emoji on a message, with who put them. They show how it was received. Code \
records the 👍 that accepts a request and the ✅ that reports it done, so return no claim for a reaction.""",
    "forwarded": """A `forwarded` message is what `by` wrote elsewhere, `at` that time. The next one that is not \
forwarded is the comment of whoever shared it. It gives no commitment of any act, no question, and nobody's state, \
profile or preference.""",
    "file": """A message with a `file` is a passage of that document, which `by` shared. Its claims belong to whom it \
names, and an action item that it gives to someone is their commitment.""",
    "app": """A message with an `app` is a program's post. It gives only an event or a state, with no owner, and only \
if a teammate may look it up. Where it shows that the very work of a known promise is live where it was promised, \
return a check about that promise, and where it shows that rolled back, a resume. A build, a start, a failure or \
another environment is no check.""",
}


def _untitled(schema: dict[str, Any]) -> None:
    for field in schema["properties"].values():
        field.pop("title", None)
        field.pop("default", None)


def _or_none(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    with suppress(ValidationError):
        return validate(value)
    return None


class Part(BaseModel):
    # Titles and defaults would be a fifth of each call's schema.
    model_config = ConfigDict(str_strip_whitespace=True, json_schema_extra=_untitled)


class DateParts(Part):
    words: str
    role: Annotated[Literal["on", "was", "from", "since", "until", "before", "for"], AnyCase]
    unit: Annotated[Literal["", "minute", "hour", "day", "workday", "week", "month", "year"], AnyCase] = ""
    count: int = 0
    weekday: Annotated[Literal["", "mon", "tue", "wed", "thu", "fri", "sat", "sun"], AnyCase] = ""
    day: int = 0
    month: int = 0
    year: int = 0
    time: str = ""
    zone: str = ""


class Mention(Part):
    name: str
    type: Annotated[
        Literal["person", "team", "project", "service", "repository", "task", "organisation", "concept"], AnyCase
    ]
    id: str


_Kind = Literal[
    "commitment", "decision", "goal", "state", "event", "profile", "concept", "preference", "question", "idea"
]
_Act = Literal[
    "assert", "repeat", "correct", "move", "drop", "request", "amend", "accept", "offer", "report", "check", "resume",
    "block", "unblock", "set_criterion",
]  # fmt: skip
_Trait = Literal[
    "tentative", "merge_finishes", "review", "away", "half_day", "blocked", "korean", "english", "short", "detailed",
    "bullets", "prose", "unplanned", "for_anyone", "urgent", "can_wait",
]  # fmt: skip
_Relation = Literal["", "owns", "depends_on", "part_of", "knows_about", "replaces", "same_as", "differs_from"]


class Proposal(Part):
    message: str
    excerpt: str
    kind: Annotated[_Kind, AnyCase]
    act: Annotated[_Act, AnyCase]
    text: str
    owner: str
    id: str = ""
    about: list[str] = []
    ends: list[str] = []
    rests_on: list[str] = []
    condition: str = ""
    criterion: str = ""
    reason: str = ""
    alternatives: str = ""
    to: str = ""
    refs: list[str] = []
    traits: list[Annotated[_Trait, AnyCase]] = []
    dates: list[DateParts] = []
    entities: list[Mention] = []
    relation: Annotated[_Relation, AnyCase] = ""
    misshapen: SkipJsonSchema[list[str]] = Field(default_factory=list)

    @model_validator(mode="wrap")
    @classmethod
    def _without_misshapen_fields(cls, given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        """Not every provider enforces a schema. Without a required field, the second try fails too."""
        try:
            return validate(given)
        except ValidationError as error:
            if not isinstance(given, dict):
                raise
            bad = {str(fault["loc"][0]) for fault in error.errors()}
            return validate(
                {name: value for name, value in given.items() if name not in bad} | {"misshapen": sorted(bad)}
            )


class Link(Part):
    later: str
    to: str
    replaces: bool


class OffRecord(Part):
    message: str
    excerpt: str
    erase: list[str]


class Reading(Part):
    claims: list[Annotated[Proposal | SkipJsonSchema[None], WrapValidator(_or_none)]]
    links: list[Link]
    asks: list[str]
    english: list[str] = []
    standups: list[str]
    off_record: list[OffRecord]
    secrets: list[str]


def reading(data: dict[str, object]) -> Prompt[Reading]:
    talk = (rows for rows in (data.get("earlier"), data.get("messages")) if isinstance(rows, list))
    fields = {name for rows in talk for row in rows for name in row}
    system = "\n\n".join([SYSTEM, *(rule for name, rule in _RULES.items() if name in fields)])
    # It is metered under the name that operators' dashboards know.
    return Prompt("extract", system, data, Reading, max_tokens=16_000)
