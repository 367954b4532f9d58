"""Reading GitHub's pull requests and issues, within what the audience may see."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from bot.assistant.registry import Call, Outcome, tool
from bot.assistant.shapes import Day, Shape
from bot.intake.github import live
from bot.skills.request import Request
from integrations.github import GitHubError
from memory.domain.graph.entities import parts_of
from memory.domain.tasks import Task, find_tasks, split_ref
from memory.recall.view import View

MOST_NAMED, MOST_LABELS = 20, 100

type Signal = Literal["red", "waiting_for_review", "changes_requested", "approved", "conflicts"]
_SIGNALS: Mapping[Signal, Callable[[Task], bool]] = {
    "red": lambda task: task.ci == "failing",
    "waiting_for_review": lambda task: not task.draft and (task.waiting_since is not None or task.decision is None),
    "changes_requested": lambda task: task.decision == "changes_requested",
    "approved": lambda task: task.decision == "approved",
    "conflicts": lambda task: task.conflicts,
}


class Items(Shape):
    refs: list[str] = Field(default=[])
    """As `owner/repo#42`. These are returned whatever their state, and nothing else is."""
    words: Annotated[str, Field(max_length=120)] = ""
    """A few words to search GitHub for, in titles and descriptions. It finds closed ones too."""
    kind: Literal["", "pull request", "issue"] = ""
    any_of: list[Signal] = Field(default=[])
    """Open pull requests of which at least one of these holds. `red` is a failing check."""
    person: str = ""
    """Those that someone wrote, is assigned or is asked to review, by user id."""
    author: str = ""
    """A user id, or a GitHub login."""
    reviewer: str = ""
    """Asked for a review and yet to give it, by user id."""
    repository: str = ""
    label: str = ""
    milestone: str = ""
    drafts: Literal["", "only", "none"] = ""
    since: Day | None = None
    """Also those that were closed or merged since this day."""


@tool("reads")
async def github_items(call: Call, asked: Items) -> Outcome:
    """List pull requests and issues as they are now, with checks, reviews and labels. By default, all open ones."""
    request, services, data = call.request, call.request.services, dict[str, object]()
    view = request.view
    if services.github:
        if not await live.refresh(services):
            data["as_of"] = await _note_stale(request)
        view = services.memory.view((await services.access.audience(request.to)).viewer)  # it may have a new place
    refs = find_tasks(" ".join(asked.refs), request.episode.repository)[:MOST_NAMED]
    stored = await view.tasks(refs=refs if asked.refs else None, states=None if _reaches_closed(asked) else ["open"])
    words = asked.words.casefold().split()
    found = [task for task in stored if asked.refs or all(word in task.title.casefold() for word in words)]
    try:
        if asked.refs:
            found += await _look_up(request, sorted(set(refs) - {task.ref for task in found}))
        elif words:
            found += await _search(request, view, asked, data)
    except GitHubError as error:
        request.note("github_unchecked" if error.cause == "refused" and not words else "github_failed")
        data["incomplete"] = "GitHub could not be asked, so this is only what was remembered."
    me = request.asker.id
    tasks = [task for task in {task.ref: task for task in found}.values() if asked.refs or _fits(task, asked, me)]
    if asked.label and not tasks:
        data["labels_in_use"] = sorted({label for task in found for label in task.labels})[:MOST_LABELS]
    could_be_red = asked.model_copy(update={"any_of": []})
    asked_about = [task for task in found if _fits(task, could_be_red, me)] if "red" in asked.any_of else tasks
    if unread := {task.ref for task in asked_about if task.ci == "unknown" and task.state == "open"}:
        request.note("github_ci_unknown")
        data["pull_requests_whose_checks_could_not_be_read"] = len(unread)
    return Outcome(data, sorted(tasks, key=lambda task: task.updated_at, reverse=True))


def _reaches_closed(asked: Items) -> bool:
    return bool(asked.refs or asked.words.strip() or asked.since)


async def _note_stale(request: Request) -> str:
    if (read_at := (await request.services.workspace.get("")).github_read_at) is None:
        request.note("github_failed")
        return "unknown: GitHub could not be read in full"
    request.note("github_stale", time=request.i18n.moment(read_at))
    return f"{request.asker.local(read_at):%a %Y-%m-%d %H:%M}"


async def _look_up(request: Request, refs: list[str]) -> list[Task]:
    """One that may not be seen looks like one that does not exist."""
    services = request.services
    if services.github is None:
        return []
    allowed = [ref for ref in refs if await services.access.may_read(split_ref(ref)[0], request.to)]
    return await live.look_up(services, services.github, allowed) if allowed else []


async def _search(request: Request, view: View, asked: Items, data: dict[str, object]) -> list[Task]:
    if (github := request.services.github) is None:
        return []
    among = await request.services.access.team_repositories(request.to)
    among = [name for name in among if _is_named(name, asked.repository)]
    pulls = [asked.kind == "pull request"] if asked.kind else [True, False]
    refs, complete = await live.search(github, asked.words, among, pulls)
    data["search"] = (
        "The best matches only." if complete else "GitHub did not search everything, so some may be missing."
    )
    stored = await view.tasks(refs=refs)
    missing = sorted(set(refs) - {task.ref for task in stored})
    return [*stored, *(await live.look_up(request.services, github, missing) if missing else ())]


def _is_named(repository: str, name: str) -> bool:
    return name.lower() in ("", repository, repository.partition("/")[2])


def _fits(task: Task, asked: Items, me: str) -> bool:
    person, author, reviewer = (me if who == "me" else who for who in (asked.person, asked.author, asked.reviewer))
    is_open, since = task.state == "open", asked.since or (date.min if asked.words.strip() else date.max)
    return all(
        (
            is_open or task.updated_at.date() >= since,
            not asked.kind or task.is_change == (asked.kind == "pull request"),
            not asked.any_of or (is_open and task.is_change and any(_SIGNALS[one](task) for one in asked.any_of)),
            person in ("", task.author, *task.assignees, *task.reviewers),
            author in ("", task.author) or author.removeprefix("@").lower() == task.opener.lower(),
            reviewer in ("", *task.reviewers),
            _is_named(split_ref(task.ref)[0], asked.repository),
            not asked.label or any(set(parts_of(asked.label)) <= set(parts_of(label)) for label in task.labels),
            asked.milestone.casefold() in ("", task.milestone.casefold()),
            not asked.drafts or task.draft == (asked.drafts == "only"),
        )
    )
