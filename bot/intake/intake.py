"""What people say becomes an episode, in the journal before anyone is told that it arrived."""

import json
from dataclasses import replace

from bot.core.places import Destination, user_place
from bot.people.consent import admitted, wish_of
from bot.phrases.privacy_requests import ABOUT_PRIVACY
from bot.reply.outbox import STALE
from bot.services import Services
from bot.skills.router import route_of
from memory.domain.episodes import Episode, Person, Role, digest, scope
from memory.redact import redact


class Intake:
    def __init__(self, services: Services) -> None:
        self._services, self._jobs = services, services.jobs

    async def message(self, episode: Episode, to: Destination, *, missed: bool = False) -> None:
        """Safe to repeat: all of it happens once. `missed` is for one that was found in the history after an outage."""
        services, chosen = self._services, route_of(episode, episode.said_at)
        skill = chosen.skill
        episode = await admitted(services, episode, skill)
        answered = episode.addressed and not self._too_late(episode, skill, missed)
        if services.reader and (wish := wish_of(episode)) and await services.memory.record(wish, to_read=True):
            self._jobs.start("learn", wish.id)
        if episode.transient and (not answered or episode.revision):
            if episode.revision:  # what it said before the edit must not stay either
                await self.deleted(episode.id)
            return
        may_tell = bool(services.reader) and not (chosen.exact or episode.transient)
        record, outbox = services.memory.recording(episode, to_read=may_tell), services.outbox
        # Together, since after an outage a request that is stored counts as heard, and nobody would owe its reply.
        fresh, owed = await outbox.database.transact(
            lambda connection: (record(connection), answered and outbox.add_pending_in(connection, episode.id, to))
        )
        if owed:
            responding = self._jobs.start("respond", episode.id)
            if missed:
                await responding  # it may restrict what is kept of the messages after it
        elif fresh:
            self._jobs.start("backlog")
            if episode.masked and not episode.speaker.is_app:
                key = f"masked {episode.id} {episode.revision}"
                await self.press(
                    key, episode.speaker, "masked", "", replace(to, alone=True, message=None, ephemeral=True)
                )

    async def command(
        self, key: str, person: Person, text: str, to: Destination, mentions: tuple[Person, ...] = ()
    ) -> None:
        """A slash command's text is private to its sender, wherever it was typed."""
        await self.message(replace(self.private(key, person), text=text, mentions=mentions), to)

    async def press(
        self, key: str, person: Person, skill: str, value: str, to: Destination, answers: dict[str, str] | None = None
    ) -> None:
        """A button, or a form with its answers. Those live on only in what they make."""
        clean = {name: redact(words) for name, words in (answers or {}).items()}
        episode = replace(
            self.private(key, person),
            skill=skill,
            shown=(value,),
            text=json.dumps(clean, ensure_ascii=False) if answers else "",
            masked=bool(answers) and clean != answers,
            transient=bool(answers) or skill == "home",
        )
        await self.message(episode, to)

    async def kept_by(self, key: str, person: Person, episode: Episode, to: Destination) -> None:
        """The "Remember this" shortcut, on anyone's message."""
        episode = await admitted(self._services, replace(episode, addressed=False))
        if not episode.transient:
            await self._services.memory.record(episode)
        await self.press(key, person, "remember", episode.id, to)

    async def deleted(self, episode_id: str) -> None:
        await self._services.memory.forget([episode_id])
        self._jobs.start("index")

    async def edited_elsewhere(self, episode_id: str) -> None:
        """A message that is not stored may still have lent its old words to a reply that is."""
        if await self._services.memory.journal.edited_elsewhere(episode_id):
            self._jobs.start("index")

    def private(self, key: str, person: Person) -> Episode:
        return Episode(
            id=digest("private", key),
            role=Role.STATEMENT,
            place=user_place(person.id),
            scope=scope("user", person.id),
            speaker=person,
            said_at=self._services.clock(),
            addressed=True,
        )

    def _too_late(self, episode: Episode, skill: str, missed: bool) -> bool:
        """A wish about privacy is heeded at any age, and a statement that Slack delivers late gets its receipt."""
        now = self._services.clock()
        if now.timestamp() - max(episode.said_at.timestamp(), episode.revision) <= STALE.total_seconds():
            return False
        return skill not in ABOUT_PRIVACY and (missed or skill != "remember")
