"""What people say becomes an episode, in the journal before anyone is told that it arrived."""

from dataclasses import replace

from bot.jobs import Jobs
from bot.places import Destination, user_place
from bot.router import route
from bot.services import Services
from memory.domain.episodes import Episode, Person, Role, digest, scope


class Intake:
    def __init__(self, services: Services, jobs: Jobs) -> None:
        self._services, self._jobs = services, jobs

    async def message(self, episode: Episode, to: Destination | None) -> None:
        """`to` is where the reply goes, if one is due. Safe to repeat: all of it happens once."""
        if episode.addressed and route(episode.text, episode.speaker.local(episode.said_at)).skill != "remember":
            episode = replace(episode, role=Role.REQUEST)
        fresh = await self._services.memory.record(episode)
        if to and await self._services.outbox.owe(episode.id, to):
            self._jobs.respond(episode.id)
        elif fresh:
            self._jobs.put("learn", episode.id, str(episode.revision))

    async def command(
        self, key: str, person: Person, text: str, to: Destination, mentions: tuple[Person, ...] = ()
    ) -> None:
        """A slash command's text is private to its sender, wherever it was typed."""
        await self.message(replace(self.private(key, person, Role.REQUEST), text=text, mentions=mentions), to)

    async def press(self, key: str, person: Person, skill: str, value: str, to: Destination, answers: str = "") -> None:
        """A button, or a form with its answers as JSON."""
        await self.message(
            replace(self.private(key, person, Role.REQUEST), skill=skill, shown=(value,), text=answers), to
        )

    async def deleted(self, episode_id: str) -> None:
        await self._services.memory.forget([episode_id])
        self._jobs.index()

    def private(self, key: str, person: Person, role: Role) -> Episode:
        return Episode(
            id=digest("private", key),
            role=role,
            place=user_place(person.id),
            scope=scope("user", person.id),
            speaker=person,
            said_at=self._services.clock(),
            addressed=True,
        )
