"""The model's read-only tools. They read through the request's own view, so none can widen the audience."""

from collections.abc import Sequence
from datetime import date, datetime

from pydantic import BaseModel, Field

from bot.reply.prompt_evidence import PromptEvidence
from bot.skills.request import Request
from memory.domain.claims import Kind, day_end, day_start
from memory.domain.commitments import Status
from memory.domain.facts import Fact
from memory.domain.tasks import find_tasks
from memory.ports import Tool
from memory.recall.evidence import Evidence
from memory.recall.recipes import ANSWER, Query
from prompts import as_json

TOOL_TOKENS = 1500


class Times(BaseModel):
    true_on: date | None = Field(None, description="As things stood at the end of this day")
    known_on: date | None = Field(None, description="Using only what Daybook had been told by the end of this day")


class Search(Times):
    """Search memory, in Korean or English."""

    query: str


class Commitments(Times):
    """List commitments with their status. The count is exact."""

    owner: str | None = Field(None, description="A person's name")
    statuses: list[Status] = []


class Timeline(BaseModel):
    """List the facts that were stated or changed since a day."""

    since: date


class GitHubItem(BaseModel):
    """Get the last known state of a pull request or an issue."""

    ref: str = Field(description="owner/repo#42")


async def changed_since(request: Request, since: datetime) -> list[Fact]:
    said = await request.view.claims(since=since, kinds=set(Kind) - {Kind.FINDING})
    recent = {claim.id for claim in said}
    promises = await request.view.facts([Kind.COMMITMENT])
    others = await request.view.evidence(
        [c.id for c in said if c.reader != "tracker" and c.kind is not Kind.COMMITMENT]
    )
    facts = [
        *(p for p in promises if any(c.id in recent for c in p.claims)),
        *(f for f in others if isinstance(f, Fact)),
    ]
    return sorted(facts, key=lambda fact: fact.claims[-1].order, reverse=True)


def lookups(request: Request, prompt_evidence: PromptEvidence) -> list[Tool]:
    def end(day: date | None) -> datetime | None:
        return min(request.i18n.now, day_end(day, request.asker.zone)) if day else None

    def result(evidence: Sequence[Evidence]) -> str:
        prompt_evidence.budget = TOOL_TOKENS
        return as_json({"count": len(evidence), "evidence": prompt_evidence.add(evidence)})

    async def search(asked: Search) -> str:
        query = Query(
            text=asked.query,
            tasks=find_tasks(asked.query),
            true_at=end(asked.true_on),
            known_at=end(asked.known_on),
        )
        return result((await request.recall(ANSWER, query)).evidence)

    async def commitments(asked: Commitments) -> str:
        facts = await request.view.facts([Kind.COMMITMENT], true_at=end(asked.true_on), known_at=end(asked.known_on))
        owned = (fact for fact in reversed(facts) if (asked.owner or "").casefold() in fact.owner.name.casefold())
        return result([fact for fact in owned if fact.status in (asked.statuses or list(Status)) and not fact.withheld])

    async def timeline(asked: Timeline) -> str:
        return result(await changed_since(request, day_start(max(asked.since, date(1970, 1, 2)), request.asker.zone)))

    async def github_item(asked: GitHubItem) -> str:
        return result(await request.view.tasks(refs=find_tasks(asked.ref, request.episode.repository)))

    return [
        Tool("recall", Search, search),
        Tool("commitments", Commitments, commitments),
        Tool("timeline", Timeline, timeline),
        Tool("github_item", GitHubItem, github_item),
    ]
