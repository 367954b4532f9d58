"""Skills: a Request in, a Reply out."""

import json
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any

import structlog
from pydantic import BaseModel

from bot.core.places import Destination, user_place
from bot.people.preferences import Preferences, personal
from bot.reply.catalogue import NAMES, Language, Localizer, language_of
from bot.reply.prompt_evidence import PromptEvidence
from bot.reply.prose import ADDRESS, ProseRenderer
from bot.services import Services
from memory.domain.episodes import Episode, Person, Role, digest
from memory.domain.words import HANGUL
from memory.journal.rows import Learning
from memory.learn.people import public_holidays
from memory.ports import BudgetSpentError, ModelDownError, ModelOutputError, Tool
from memory.recall.evidence import Evidence, identity, sources_of, words_of
from memory.recall.recipes import Query, Recipe
from memory.recall.search import Recall
from memory.recall.view import View
from memory.redact import redact
from prompts import Prompt

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Request:
    episode: Episode
    argument: str
    """What the router left for the skill: a range, a question, or a button's value."""
    to: Destination
    i18n: Localizer
    view: View
    """Bound to the reply's audience by code. No skill or model chooses it."""
    services: Services
    conversation: Sequence[Episode] = ()
    """What came before in this thread or DM, with the bot's runs, oldest first."""
    personal: Preferences = field(default_factory=Preferences)
    holidays: Container[date] = ()
    """The asker's public holidays."""
    brief: bool = False
    """For a tool: a list needs no note from the model."""
    notes: dict[str, None] = field(default_factory=dict)
    """What could not be read, to be said at the end of the reply."""

    @property
    def asker(self) -> Person:
        return self.episode.speaker

    @property
    def own_place(self) -> str:
        return user_place(self.asker.id)

    @property
    def answers(self) -> dict[str, str]:
        """What was entered in a form."""
        return dict(json.loads(self.episode.text))

    @property
    def unmuted(self) -> View:
        """With the asker's own kinds that are switched off, for their eyes and never for a prompt."""
        viewer = self.view.viewer
        others = frozenset(pair for pair in viewer.muted if pair[0] != self.asker.id)
        return self.services.memory.view(replace(viewer, muted=others))

    async def private_view(self) -> View:
        """For what goes to the asker alone, wherever they asked."""
        audience = await self.services.access.audience(Destination(user=self.asker.id))
        return self.services.memory.view(audience.viewer)

    @property
    def run_id(self) -> str:
        return digest(self.episode.id, "run")

    @property
    def setting(self) -> dict[str, object]:
        """What every prompt says about who asks, and when."""
        return {
            "asker": self.asker.name,
            "today": f"{self.i18n.today:%a %Y-%m-%d}",
            "language": NAMES[self.i18n.language],
            "style": {name: value for name, value in self.personal.style.items() if name != "language"},
            "about_asker": [fact.text for fact in self.personal.facts],
        }

    @property
    def writing(self) -> dict[str, object]:
        """For a prompt that writes prose."""
        now = self.asker.local(self.i18n.now).isoformat(timespec="minutes")
        return {**self.setting, "now": now, "date_style": self.i18n.day(self.i18n.today)}

    async def channel_names(self) -> dict[str, str]:
        channels = (await self.services.directory.channels()).values()
        return {one.id: one.name for one in channels if not one.name.startswith("mpdm-")}

    async def speaking(self, language: Language) -> "Request":
        """A press has no words, so it goes on in the language of those that led to it."""
        chosen = (await self.services.people.get(self.asker.id)).language
        return replace(self, i18n=replace(self.i18n, language=chosen or language))

    async def localizer_for(self, person: Person) -> Localizer:
        return await localizer_for(self.services, person, self.i18n.now)

    async def current(self, shown: PromptEvidence, labels: Sequence[str]) -> dict[str, Evidence]:
        """A fact may have been shown as it once stood, or have been changed by an act since."""
        cited = {label: shown.items[label] for label in labels if label in shown.items}
        now = {identity(item): item for item in await self.view.evidence(list(map(identity, cited.values())))}
        return {label: now.get(identity(item), item) for label, item in cited.items()}

    def renderer(self, shown: PromptEvidence, cited: Mapping[str, Evidence]) -> ProseRenderer:
        known = [
            self.episode.text,
            *(f"{words_of(item)} {' '.join(sources_of(item))}" for item in shown.items.values()),
        ]
        return ProseRenderer(self.i18n, cited, set(ADDRESS.findall(" ".join(known))))

    def note(self, key: str, **values: object) -> None:
        self.notes[self.i18n(f"note.{key}", **values)] = None

    async def recall(self, recipe: Recipe, query: Query) -> Recall:
        recall = await self.view.recall(recipe, replace(query, zone=self.asker.zone), without=[self.episode.id])
        if not recall.complete:
            self.note("graph")
        elif recall.by_keyword:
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
            return await self.services.model.ask(replace(prompt, data=masked(prompt.data)), tools)
        except (ModelDownError, ModelOutputError) as error:
            log.warning("no model output", request=self.episode.id, cause=str(error))
            self.note("budget" if isinstance(error, BudgetSpentError) else "model")
            return None

    async def note_no_model(self) -> None:
        if not (await self.services.people.get(self.asker.id)).told_of_no_model:
            await self.services.people.set(self.asker.id, told_of_no_model=True)
            self.note("no_model")


async def localizer_for(services: Services, person: Person, now: datetime) -> Localizer:
    """For someone who has said nothing to take a language from."""
    locale, chosen = (
        (await services.directory.profile(person.id)).locale,
        (await services.people.get(person.id)).language,
    )
    return Localizer(language_of("", locale, chosen), person, now)


async def open_request(
    services: Services, episode: Episode, argument: str, to: Destination, notes: dict[str, None] | None = None
) -> Request:
    """Bind a request to its audience, and to its asker's language and style."""
    asker, audience = episode.speaker, await services.access.audience(to)
    viewer = audience.viewer
    own = services.memory.view(replace(viewer, places=viewer.places | {user_place(asker.id)}))
    known = await personal(own, asker.id, private=to.alone)
    preferred: dict[str | None, Language] = {"en": "en", "ko": "ko"}
    options = await services.people.get(asker.id)
    chosen = options.language or preferred.get(known.style.get("language"))
    locale = (await services.directory.profile(asker.id)).locale
    words = "" if episode.skill else await _without_names(services, episode.text)
    i18n = Localizer(language_of(words, locale, chosen or ("en" if episode.english else None)), asker, services.clock())
    request = Request(
        episode=episode,
        argument=argument,
        to=to,
        i18n=i18n,
        view=services.memory.view(viewer),
        services=services,
        personal=known,
        holidays=public_holidays(options.country),
        notes={} if notes is None else notes,
    )
    if audience.github_unchecked:
        request.note("github_unchecked" if audience.github_unchecked == "refused" else "github_failed")
    return request


async def _without_names(services: Services, text: str) -> str:
    """A colleague's Korean name does not make a sentence Korean."""
    if not HANGUL.search(text):
        return text
    everyone = (await services.directory.everyone()).values()
    names = {part for one in everyone for name in (one.person.name, *one.other_names) for part in name.split()}
    names |= {name[-2:] for name in names}  # a given name
    bare = re.sub("[가-힣]+", lambda found: "" if found[0].removesuffix("님") in names else found[0], text)
    return bare if re.search("[A-Za-z]", bare) else text


def masked(data: Any) -> Any:
    """Memory is masked as it is stored, but a diff or a comment comes straight from GitHub."""
    if isinstance(data, dict):
        return {key: masked(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [masked(value) for value in data]
    return redact(data) if isinstance(data, str) else data
