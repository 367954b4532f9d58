"""The operations, written once. A function's name and docstring are its route's and its tool's."""

import inspect
import uuid
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, get_type_hints

from pydantic import BaseModel
from slack_sdk.errors import SlackApiError

from bot.api import shapes
from bot.core.logs import report
from bot.core.places import Destination, user_place
from bot.intake.intake import Intake
from bot.people.consent import with_consent
from bot.reply import context as snapshot
from bot.reply.json_rows import fact_row, hit_row
from bot.services import Services
from bot.skills.account import forgetting
from bot.skills.request import open_request
from bot.slack.connection import UNREACHABLE
from memory.domain.claims import Dated, Kind, Reading
from memory.domain.episodes import Episode, Person, Role, digest, scope
from memory.domain.facts import Fact
from memory.domain.tasks import find_tasks
from memory.learn.offline.dating import calendar_of, dates_in, lean_of, placed
from memory.learn.offline.traits import with_traits
from memory.learn.people import public_holidays
from memory.recall.evidence import identity
from memory.recall.recipes import ANSWER, Query
from memory.recall.view import View
from memory.redact import redact


class RefusedError(Exception):
    """Its text goes to the caller, so it holds nobody's words."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


@dataclass(frozen=True)
class Caller:
    services: Services
    person: Person
    view: View


async def add_episode(caller: Caller, new: shapes.NewEpisode) -> shapes.Added:
    """Propose one thing to remember, privately. It is not found or listed until the person accepts it in Daybook."""
    services, me, now = caller.services, caller.person, caller.services.clock()
    text, words = redact(new.text), redact(new.when)
    episode = Episode(
        id=digest("api", me.id, new.key or uuid.uuid4().hex),
        role=Role.NOTE,
        place=user_place(me.id),
        scope=scope("user", me.id),
        speaker=me,
        said_at=min(new.said_at or now, now),
        text=text,
        masked=(text, words) != (new.text, new.when),
    )
    # Both times count, or backdating would be a way round a pause.
    if any([(await with_consent(services, replace(episode, said_at=at))).transient for at in (episode.said_at, now)]):
        return shapes.Added(id=None, status="declined", masked=episode.masked)
    reading = Reading(kind=Kind(new.kind), text=text, excerpt=text, subject=text, owner=me, tasks=find_tasks(text))
    calendar = calendar_of(episode, public_holidays((await services.people.get(me.id)).country))
    if dates := dates_in(words, calendar, lean_of(reading)):
        reading = placed(reading, dates[-1], words, episode)
    elif words.strip():
        reading = replace(reading, when=Dated(words.strip()))
    fresh = await services.memory.record(episode, [with_traits(reading)], waits=True)
    services.jobs.start("index")
    return shapes.Added(id=episode.id, status="waiting" if fresh else "duplicate", masked=episode.masked)


async def search(caller: Caller, asked: shapes.SearchQuery) -> shapes.Hits:
    """Search facts, messages and GitHub items, in Korean or English."""
    query = Query(
        text=asked.query,
        people=(caller.person.id,),
        tasks=find_tasks(asked.query),
        true_at=asked.true_at,
        known_at=asked.known_at,
    )
    recall = await caller.view.recall(replace(ANSWER, limit=asked.limit), query)
    hits = [
        shapes.Hit(id=identity(item), fact=_row(item) if isinstance(item, Fact) else None, **hit_row(item))
        for item in recall.evidence
        if not (isinstance(item, Fact) and item.withheld)
    ]
    return shapes.Hits(hits=hits, complete=recall.complete)


async def facts(caller: Caller, asked: shapes.FactsQuery) -> shapes.Facts:
    """List every fact that holds now, or as it was true and known at another time."""
    found = await caller.view.facts(true_at=asked.true_at, known_at=asked.known_at, history=asked.history)
    return _page((fact for fact in found if asked.kind in (None, fact.kind)), asked)


async def commitments(caller: Caller, asked: shapes.CommitmentsQuery) -> shapes.Facts:
    """List promises with their status and target. `unconfirmed` means that the date passed with no result."""
    owners = [caller.person.id if asked.owner == "me" else asked.owner] if asked.owner else None
    found = await caller.view.facts([Kind.COMMITMENT], owners, true_at=asked.true_at, known_at=asked.known_at)
    return _page((fact for fact in found if fact.commitment and asked.status in (None, fact.status)), asked)


async def context(caller: Caller, asked: shapes.ContextQuery) -> shapes.Context:
    """A compact snapshot of memory with sources and confidence, to put in a prompt. A topic narrows it."""
    text = await snapshot.context(
        caller.view,
        caller.person,
        caller.services.clock(),
        topic=asked.topic,
        max_tokens=asked.max_tokens,
        true_at=asked.true_at,
        known_at=asked.known_at,
    )
    return shapes.Context(text=text)


async def forget(caller: Caller, unwanted: shapes.Unwanted) -> shapes.Forgotten:
    """Erase one of the person's own facts, messages or episodes, at once and for good. Only when they ask for it."""
    services, me = caller.services, caller.person
    request = await open_request(services, Intake(services).private(uuid.uuid4().hex, me), "", Destination(user=me.id))
    episodes = await forgetting.own_message(request, unwanted.id)
    claims = await forgetting.with_history(request, episodes, await forgetting.own_claims(request, unwanted.id))
    await forgetting.erase(request, episodes, claims)
    complete = request.i18n("note.graph_erasure") not in request.notes
    return shapes.Forgotten(forgotten=bool(episodes or claims), complete=complete)


def _row(fact: Fact) -> shapes.FactRow:
    return shapes.FactRow(**fact_row(fact))


def _page(found: Iterable[Fact], asked: shapes.Paged) -> shapes.Facts:
    shown = sorted((fact for fact in found if not fact.withheld), key=lambda fact: fact.first.order, reverse=True)
    return shapes.Facts(facts=list(map(_row, shown[asked.offset :][: asked.limit])), total=len(shown))


class Operation:
    def __init__(self, function: Callable[[Caller, Any], Awaitable[BaseModel]]) -> None:
        self._function = function
        self.name, self.description = function.__name__, inspect.getdoc(function)
        _, takes, returns = get_type_hints(function).values()
        self.takes: type[BaseModel] = takes
        self.returns: type[BaseModel] = returns

    async def run(self, services: Services, user: str, arguments: BaseModel) -> BaseModel:
        """What the caller may see is decided anew each time, as for a DM."""
        try:
            profile = await services.directory.profile(user)
            if not profile.deactivated:
                viewer = (await services.access.audience(Destination(user=user))).viewer
                return await self._function(Caller(services, profile.person, services.memory.view(viewer)), arguments)
        except (SlackApiError, *UNREACHABLE) as error:
            if not (isinstance(error, SlackApiError) and error.response.get("error") == "user_not_found"):
                reference = report(error, operation=self.name)
                raise RefusedError(503, f"Access could not be checked. Try again. Reference: {reference}") from None
        except Exception as error:
            raise RefusedError(500, f"It failed. Reference: {report(error, operation=self.name)}") from None
        raise RefusedError(401, "This person is deactivated, or unknown to Slack.")


OPERATIONS = {f.__name__: Operation(f) for f in (add_episode, search, facts, commitments, context, forget)}
_FIELDS = {name for operation in OPERATIONS.values() for name in operation.takes.model_fields}


def faults(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors without the input that they quote. An unknown field's name is input too."""
    lines = (f"{next((part for part in e['loc'] if part in _FIELDS), 'body')}: {e['msg']}" for e in errors)
    return "; ".join(dict.fromkeys(lines))
