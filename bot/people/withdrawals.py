"""What a person takes back: words, or their consent to being recorded.

Each withdrawal leaves a receipt in their DM, whose button holds it as ids. Slack outlives this machine, so a journal
that is restored from an older backup can carry it out again.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import batched, zip_longest

from pydantic import BaseModel

from bot.core.places import LOCAL_USER, Destination, user_place
from bot.core.store import tracked
from bot.core.store.options import ChannelOptions, Options, PersonOptions
from bot.reply import Reply, Row, row
from bot.reply.catalogue import Localizer
from bot.services import Services
from memory.domain.claims import Act, Claim
from memory.domain.episodes import Episode, Role, Via, digest
from memory.journal.quotations import erase_turns, unquote
from memory.memory import Memory

RECEIPT = "receipt"
NO_START, NO_END = datetime(1970, 1, 1, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)
IDS_A_BUTTON = 20


class Withdrawal(BaseModel, frozen=True):
    """A stored format: receipts stay in Slack."""

    id: str
    at: datetime
    messages: tuple[str, ...] = ()
    claims: tuple[tuple[str, str], ...] = ()
    """Each with its message."""
    spares_forwards: bool = False
    """It takes back a reading of these messages, and not their words."""
    everything: bool = False
    paused_until: datetime | None = None
    resumed: bool = False
    opted_in: bool = False
    channel: str = ""
    """It is no longer listened to. With `repository` or `app`, it only gives that up."""
    repository: str = ""
    app: str = ""


async def apply_withdrawal(services: Services, person: str, withdrawal: Withdrawal) -> bool:
    """False if the graph is down, and still has its copies."""
    memory, at = services.memory, withdrawal.at
    if withdrawal.everything:
        await erase_turns(memory.journal.database, (await services.directory.profile(person)).names)
        await _forget_person(memory, services.people, person, at)
    if withdrawal.paused_until:
        await _stop_recording(memory, services.people, person, at, withdrawal.paused_until)
    if withdrawal.resumed or withdrawal.opted_in:
        await services.people.update(person, lambda old: _resumed(old, at, withdrawal.opted_in))
    if withdrawal.channel:
        await services.channels.update(withdrawal.channel, lambda old: _narrowed(old, withdrawal))
    known = await (await memory.everywhere()).claims(ids=dict(withdrawal.claims))
    await memory.erase_claims(known, forwards=(forwards := not withdrawal.spares_forwards))
    unread = {message for _, message in withdrawal.claims} - {claim.episode for claim in known}
    # A tombstone under its own id shows that this journal has carried it out.
    await memory.forget({*withdrawal.messages, *unread, *(part.id for part in _parts(withdrawal))}, forwards=forwards)
    return await memory.erase_from_graph()


def receipt(withdrawal: Withdrawal, i18n: Localizer) -> list[Row]:
    values = (part.model_dump_json(exclude_defaults=True) for part in _parts(withdrawal))
    text = i18n("receipt.line", time=i18n.moment(withdrawal.at))
    return [row("note", text, buttons=(i18n.button(RECEIPT, value),)) for value in values]


async def send_receipt(services: Services, person: str, withdrawal: Withdrawal, i18n: Localizer) -> None:
    """A command beside the server leaves the posting to the server."""
    if person != LOCAL_USER and (services.serving or (await services.presence.get("")).heard_until):
        await services.outbox.add_pending(
            withdrawal.id, Destination(user=person), Reply(tuple(receipt(withdrawal, i18n)))
        )
        if services.serving:
            services.jobs.start("respond", withdrawal.id)


async def said_about(memory: Memory, person: str) -> list[Claim]:
    view = await memory.everywhere()
    offers = [claim for claim in await view.claims(counterparts=[person]) if claim.act is Act.OFFER]
    return [*(claim for claim in await view.claims(owners=[person]) if claim.speaker.id != person), *offers]


def ids_of(claims: Sequence[Claim]) -> tuple[tuple[str, str], ...]:
    return tuple(dict.fromkeys((claim.id, claim.episode) for claim in claims))


def _parts(withdrawal: Withdrawal) -> list[Withdrawal]:
    batches = zip_longest(
        batched(withdrawal.messages, IDS_A_BUTTON), batched(withdrawal.claims, IDS_A_BUTTON), fillvalue=()
    )
    return [
        withdrawal.model_copy(
            update={
                "id": digest(withdrawal.id, str(number)) if number else withdrawal.id,
                "messages": messages,
                "claims": claims,
            }
        )
        for number, (messages, claims) in enumerate(batches)
    ] or [withdrawal]


async def _forget_person(memory: Memory, people: Options[PersonOptions], person: str, at: datetime) -> None:
    """What they had said by then stays out too, should an import or Slack's history bring it."""
    view, old = await memory.everywhere(), await people.get(person)
    said = await view.episodes(speakers=[person])
    await people.reset(person, opted_out=old.opted_out, paused=(*old.paused, (NO_START, at)))
    await memory.forget_verdicts(person)
    await memory.journal.database.transact(tracked.forget, person)
    for task in await view.tasks():
        if (anonymous := task.without(person)) != task:
            await memory.journal.put_task(anonymous)
    await memory.erase_claims(await said_about(memory, person), only=True)
    unsaid = (Role.RUN, Role.PROPOSAL, Role.DRAFT)
    await unquote(memory.journal.database, [message for message in said if message.role not in unsaid])
    await memory.forget({episode.id for episode in (*said, *await view.episodes(places=[user_place(person)]))})


async def add_pause(people: Options[PersonOptions], person: str, since: datetime, until: datetime) -> None:
    await people.update(
        person, lambda old: {"paused": (*old.paused, (since, until)), "opted_out": old.opted_out or until == NO_END}
    )


async def _stop_recording(
    memory: Memory, people: Options[PersonOptions], person: str, since: datetime, until: datetime
) -> None:
    await add_pause(people, person, since, until)
    # After an outage, what they said later may have arrived first.
    view = await memory.everywhere()
    later = await view.episodes(speakers=[person], roles=[Role.STATEMENT, Role.ACTION], since=since, until=until)
    await memory.forget([said.id for said in later if said.said_at > since and _is_from_slack(said)])


def _is_from_slack(said: Episode) -> bool:
    return said.via is Via.REACTION or (said.role is Role.STATEMENT and bool(said.origin))


def _resumed(old: PersonOptions, at: datetime, opted_in: bool) -> dict[str, object]:
    """One that was missed in an outage ends nothing that was asked for after it."""
    paused = [
        (start, min(end, at) if start <= at and (opted_in or end != NO_END) else end) for start, end in old.paused
    ]
    return {"paused": paused, "opted_out": any(end == NO_END for _, end in paused)}


def _narrowed(old: ChannelOptions, withdrawal: Withdrawal) -> dict[str, object]:
    if withdrawal.repository:
        return {"repositories": tuple(name for name in old.repositories if name != withdrawal.repository)}
    if withdrawal.app:
        return {"apps": {key: app for key, app in old.apps.items() if key != withdrawal.app}}
    return {"listen": False, "stopped_at": withdrawal.at}
