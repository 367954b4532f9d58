"""The one model call per message, and the validation of what it proposes."""

import structlog

from memory.domain.claims import Reading
from memory.domain.facts import Fact
from memory.domain.words import shorten
from memory.learn.validate import Context, VetoError, validate
from memory.ports import Model
from prompts.extract import extraction

THREAD_MESSAGES = 8
THREAD_CHARACTERS = 300

log = structlog.get_logger()


async def extract(model: Model, context: Context) -> tuple[list[Reading], bool]:
    """The readings that passed, and whether the message asks the bot something."""
    episode = context.episode
    said = episode.speaker.local(episode.said_at)
    proposed = await model.ask(
        extraction(
            {"speaker": episode.speaker.id, "at": f"{said:%a %Y-%m-%d %H:%M}", "text": episode.text},
            {person.id: person.name for person in context.people.values()},
            [{"speaker": e.speaker.id, "text": shorten(e.text, THREAD_CHARACTERS)} for e in context.thread],
            [{"id": label, **_summary(fact)} for label, fact in context.known.items()],
        )
    )
    readings = []
    for candidate in proposed.claims:
        try:
            readings.append(validate(candidate, context))
        except VetoError as veto:
            log.info("claim vetoed", episode=episode.id, rule=str(veto))
    return list(dict.fromkeys(readings)), proposed.asks


def _summary(fact: Fact) -> dict[str, str]:
    row = {"kind": fact.kind.value, "owner": fact.owner.id, "subject": fact.first.subject, "text": fact.text}
    if commitment := fact.commitment:
        offered = commitment.offer and commitment.offer.counterpart
        row |= {
            "status": str(fact.status),
            "target": str(commitment.target.day or ""),
            "condition": commitment.condition,
            "criterion": commitment.criterion,
            "offered_to": offered.id if offered else "",
        }
    return {key: shorten(value, 160) for key, value in row.items() if value}
