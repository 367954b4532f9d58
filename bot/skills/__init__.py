"""Skills: a Request in, a Reply out."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import structlog
from pydantic import BaseModel

from bot.places import Destination
from bot.reply import Reply
from bot.reply.catalogue import Voice
from bot.services import Services
from memory.domain.episodes import Episode, Person, Role, digest
from memory.journal.journal import Learning
from memory.ports import ModelDownError, ModelOutputError, Tool
from memory.recall.evidence import Evidence
from memory.recall.recipes import Query, Recipe
from memory.recall.view import Recall, View
from prompts import Prompt

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Request:
    episode: Episode
    argument: str
    """What the router left for the skill: a range, a question, or a button's value."""
    to: Destination
    voice: Voice
    view: View
    """Bound to the reply's audience by code. No skill or model chooses it."""
    services: Services
    conversation: Sequence[Episode] = ()
    """What came before in this thread or DM, with the bot's runs, oldest first."""
    notes: dict[str, None] = field(default_factory=dict)
    """What could not be read, to be said at the end of the reply."""

    @property
    def asker(self) -> Person:
        return self.episode.speaker

    @property
    def run_id(self) -> str:
        return digest(self.episode.id, "run")

    @property
    def setting(self) -> dict[str, object]:
        """What every prompt says about who asks, and when."""
        language = {"en": "English", "ko": "Korean"}[self.voice.language]
        return {"asker": self.asker.name, "today": f"{self.voice.today:%a %Y-%m-%d}", "language": language}

    def note(self, key: str, **values: object) -> None:
        self.notes[self.voice(f"note.{key}", **values)] = None

    async def recall(self, recipe: Recipe, query: Query) -> Recall:
        recall = await self.view.recall(recipe, query, without=[self.episode.id])
        if not recall.complete:
            self.note("graph")
        elif self.services.embedder_failed:
            self.note("keywords")
        return recall

    async def unread(self) -> list[Evidence]:
        """The asker's own messages that have yet to be learned from."""
        pending = await self.view.episodes(
            speakers=[self.asker.id], roles=[Role.STATEMENT], learning=[Learning.PENDING], newest=5
        )
        return await self.view.evidence([episode.id for episode in pending if episode.id != self.episode.id])

    async def ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool] = ()) -> T | None:
        """The model's output, or None: then the skill renders its evidence, and the reply says why."""
        if self.services.model is None:
            await self.note_no_model()
            return None
        try:
            return await self.services.model.ask(prompt, tools)
        except (ModelDownError, ModelOutputError) as error:
            log.warning("no model output", request=self.episode.id, cause=str(error))
            self.note("model")
            return None

    async def note_no_model(self) -> None:
        if not (await self.services.people.get(self.asker.id)).told_of_no_model:
            await self.services.people.set(self.asker.id, told_of_no_model=True)
            self.note("no_model")


Skill = Callable[[Request], Awaitable[Reply]]
