"""People's reactions to the messages that are kept, from events and after an outage from the history."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.core.places import channel_place
from bot.intake.stretches import stored_episode
from bot.people.consent import with_consent
from bot.services import Services
from bot.slack.connection import Slack
from bot.slack.history import where_of
from bot.slack.manifest import REACTIONS_SCOPE
from bot.slack.messages import Messages, Payload
from memory.domain.episodes import Episode, Role, Via, digest, scope
from memory.learn.reactions import ACCEPTS, REPORTS, beside

OVERTAKES = timedelta(minutes=10)
"""For how long Slack may still deliver the message that a reaction is on."""
_OTHER_TICKS = ("heavy_check_mark", "ballot_box_with_check")
_MEANINGS = {"+1": ACCEPTS, "thumbsup": ACCEPTS} | dict.fromkeys(("white_check_mark", *_OTHER_TICKS), REPORTS)


class Reactions:
    def __init__(self, services: Services, slack: Slack, messages: Messages) -> None:
        self._services, self._slack, self._messages = services, slack, messages

    async def start(self) -> None:
        workspace, heard = self._services.workspace, REACTIONS_SCOPE in self._slack.scopes
        if heard != bool((await workspace.get("")).reactions_since):
            await workspace.set("", reactions_since=self._services.clock() if heard else None)

    async def heard(self, event: Payload) -> None:
        services, item, user = self._services, event["item"], event["user"]
        if item.get("type") != "message" or self._slack.bot_user in (user, event.get("item_user")):
            return
        channel, at = item["channel"], datetime.fromtimestamp(float(event["event_ts"]), UTC)
        key, listens = self._messages.id_of(channel, item["ts"]), (await services.channels.get(channel)).listen
        message = await stored_episode(services.memory, key)
        early = services.clock().timestamp() - float(item["ts"]) < OVERTAKES.total_seconds()
        if (reaction := await self._episode(channel, item["ts"], user, event["reaction"], at)) is None:
            return
        reaction = beside(reaction, message) if message else reaction
        wanted = (listens or message.addressed) and not message.transient if message else listens and early
        if event["type"] == "reaction_removed":
            await self._take_off(reaction, at, wanted=wanted)
        elif wanted:
            await self._put(reaction)

    async def compare(self, messages: Sequence[tuple[Episode, Payload]], since: datetime, asked_at: datetime) -> None:
        """The history does not date a reaction. One that may be from a pause, or from before consent, stays out."""
        services = self._services
        if (heard_since := (await services.workspace.get("")).reactions_since) is None:
            return
        view = await services.memory.everywhere()
        stored = await view.episodes(parts_of=[message.id for message, _ in messages], roles=[Role.ACTION])
        standing = {reaction.id: reaction for reaction in stored if reaction.text}
        for message, shown in messages:
            present = self._listed(message, shown)
            cut = {_emoji(one["name"]) for one in shown.get("reactions", ()) if one["count"] > len(one["users"])}
            for reaction in standing.values():
                if reaction.part_of == message.id and reaction.id not in present and reaction.text not in cut:
                    await self._take_off(reaction, asked_at, wanted=True)
            missed = [put for key, put in present.items() if key not in standing]
            if missed and message.said_at >= heard_since and await self._was_heard(message):
                # If the message was edited meanwhile, nobody knows which words they answered.
                revision = since if message.revision > max(since, message.said_at).timestamp() else asked_at
                await self._put_undated(message, missed, since, revision)

    async def put_old(self, messages: Sequence[tuple[Episode, Payload]]) -> list[str]:
        """Those on a history that is being read, and returns their ids. They count for the words as they are now."""
        if REACTIONS_SCOPE not in self._slack.scopes:  # it would never hear that one is taken off
            return []
        ids = list[str]()
        for message, shown in messages:
            ids += (listed := self._listed(message, shown))
            await self._put_undated(message, listed.values(), message.said_at, self._services.clock())
        return ids

    def _listed(self, message: Episode, shown: Payload) -> dict[str, tuple[str, str]]:
        """Who has put which, by its id."""
        put = ((user, one["name"]) for one in shown.get("reactions", ()) for user in one["users"])
        return {_id(message.id, user, name): (user, name) for user, name in put if user != self._slack.bot_user}

    async def _was_heard(self, message: Episode) -> bool:
        options = await self._services.channels.get(where_of(message.origin)[0])
        return message.addressed or (options.listen and (options.announced_at or message.said_at) <= message.said_at)

    async def _put_undated(
        self, message: Episode, put: Iterable[tuple[str, str]], since: datetime, revision: datetime
    ) -> None:
        """Each is dated as early as it can be, and a tick after a thumb."""
        channel, ts = where_of(message.origin)
        for user, name in put:
            at = max(since, message.said_at) + timedelta(microseconds=1 + (_emoji(name) == REPORTS))
            paused = any(end > message.said_at for _, end in (await self._services.people.get(user)).paused)
            if not paused and (reaction := await self._episode(channel, ts, user, name, at)):
                await self._put(replace(beside(reaction, message), revision=revision.timestamp()))

    async def _episode(self, channel: str, ts: str, user: str, name: str, at: datetime) -> Episode | None:
        if (profile := await self._messages.profile(user)).bot:
            return None
        message_id = self._messages.id_of(channel, ts)
        return Episode(
            id=_id(message_id, user, name),
            role=Role.ACTION,
            via=Via.REACTION,
            place=channel_place(channel),
            scope=scope("channel", channel),
            speaker=profile.person,
            said_at=min(at, self._services.clock()),
            revision=at.timestamp(),
            text=_emoji(name),
            thread=f"{channel}:{ts}",
            in_reply=True,
            part_of=message_id,
        )

    async def _put(self, reaction: Episode) -> None:
        if not (reaction := await with_consent(self._services, reaction)).transient:
            await self._record(reaction)

    async def _take_off(self, reaction: Episode, at: datetime, *, wanted: bool) -> None:
        """It leaves an empty record, so that the event which put it cannot do so again by coming late."""
        taken = await with_consent(self._services, replace(reaction, text="", revision=at.timestamp()))
        if (wanted and not taken.transient) or await self._services.memory.journal.entry(reaction.id):
            await self._record(replace(taken, transient=False))

    async def _record(self, reaction: Episode) -> None:
        if await self._services.memory.record(reaction, to_read=True):
            self._services.jobs.start("reacted", reaction.part_of)


def _id(message_id: str, user: str, name: str) -> str:
    """Each skin tone, and each kind of tick, is a reaction of its own."""
    return digest(message_id, user, _emoji(name), name if name in _OTHER_TICKS else name.partition("::")[2])


def _emoji(name: str) -> str:
    plain = name.partition("::")[0]
    return _MEANINGS.get(plain, f":{plain}:")
