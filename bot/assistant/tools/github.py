"""Writing to GitHub. Nothing goes there but the very text that the asker confirmed."""

from collections.abc import Awaitable
from typing import Annotated

from pydantic import Field

from bot.assistant.confirming import LASTS, RetryError
from bot.assistant.registry import Call, Outcome, ToolError, tool
from bot.assistant.shapes import Phrase, Shape
from bot.core.places import repositories_among
from bot.intake.github.live import read_soon
from bot.reply import Reply, Row, Span, row, say
from bot.reply.prose import without_marks
from bot.skills.review.post import inert
from integrations.github import GitHub, GitHubError
from memory.domain.tasks import REPOSITORY, find_tasks, split_ref

Body = Annotated[str, Field(max_length=6000, description="Markdown, clear to someone who cannot see Slack.")]


class Issue(Shape):
    title: Annotated[str, Field(min_length=1, max_length=200)]
    body: Body
    repository: Phrase = ""
    """As `owner/repo`. By default the channel's."""
    assignees: Annotated[list[str], Field(max_length=10)] = Field(default=[])
    """User ids."""


@tool("acts")
async def create_issue(call: Call, asked: Issue) -> Outcome:
    """Open a GitHub issue, once the asker confirms its text."""
    request, i18n = call.request, call.request.i18n
    github, repository, audience = await _writable(call, asked.repository.lower() or request.episode.repository)
    title, body, notes, logins = " ".join(without_marks(asked.title).split()), _signed(call, asked.body), [], []
    for person in [await call.person(user) for user in dict.fromkeys(asked.assignees)]:
        account = (await request.services.people.get(person.id)).github
        logins += [account.login] if account else []
        key = "proposal.assigned" if account else "proposal.unassignable"
        notes.append(row("note", i18n(key, name=person.name, login=account and account.login)))
    call.confirm(
        asked.model_copy(update={"repository": repository}),
        row("heading", i18n("proposal.issue", repository=repository)),
        row("text", Span(title, bold=True)),
        row("code", body),
        *notes,
        audience,
        target=repository,
    )
    writing = github.open_issue(repository, title, body, logins, _marker(call), i18n.now - LASTS)
    if (item := await _written(call, writing)) is None:
        return Outcome(printed=say(i18n("proposal.github_refused")), lasting=True)
    await read_soon(request.services, item.ref)
    missed = sorted({*map(str.lower, logins)} - {account.login.lower() for account in item.assignees})
    notes = [row("note", i18n("proposal.not_assigned", logins=", ".join(missed)))] if missed else []
    return Outcome(
        printed=Reply((row("text", i18n("proposal.opened"), Span(item.ref, item.url)), *notes)), lasting=True
    )


class Comment(Shape):
    ref: Phrase
    """As `owner/repo#42`."""
    body: Body


@tool("acts")
async def comment(call: Call, asked: Comment) -> Outcome:
    """Comment on a GitHub issue or pull request, once the asker confirms the text."""
    i18n, refs = call.request.i18n, find_tasks(asked.ref, call.request.episode.repository)
    if not refs:
        raise ToolError("Name it as owner/repo#42.")
    github, _, audience = await _writable(call, split_ref(refs[0])[0])
    if (item := await _read(call, github.item(*split_ref(refs[0])))) is None:
        raise ToolError("There is no such item.")
    body, target = _signed(call, asked.body), Span(f"{item.ref} {item.title}", item.url)
    preview = row("heading", i18n("proposal.comment"), target), row("code", body), audience
    call.confirm(Comment(ref=refs[0], body=asked.body), *preview, target=refs[0])
    if (url := await _written(call, github.comment(item, body, _marker(call)))) is None:
        return Outcome(printed=say(i18n("proposal.github_refused")), lasting=True)
    return Outcome(printed=Reply((row("text", i18n("proposal.commented"), Span(item.ref, url)),)), lasting=True)


async def _writable(call: Call, repository: str | None) -> tuple[GitHub, str, Row]:
    """One of the team's own, which a full member can read by their own right. A binding lets a channel only read."""
    request, services = call.request, call.request.services
    if (github := services.github) is None:
        raise ToolError("GitHub is not set up for this Daybook.")
    if not (repository and REPOSITORY.fullmatch(repository)):
        known = repositories_among(set(request.view.viewer.places))
        raise ToolError(f"Name the repository as owner/repo. Known here: {', '.join(known) or 'none'}.")
    if (await services.directory.profile(request.asker.id)).outsider:
        raise ToolError("Only a full member of the workspace can write to GitHub through Daybook.")
    bound = any(repository in options.repositories for options in (await services.channels.all()).values())
    ours = bound or repository.partition("/")[0] in await _read(call, github.owners())
    visible = ours and await _read(call, services.access.may_read(repository, request.to))
    found = await _read(call, services.access.readable_now(repository, request.asker.id)) if visible else None
    if found is None:
        raise ToolError(
            "That is no repository of the team's that can be used from here. "
            "For a private one, the asker has to prove their account with /daybook link."
        )
    return github, repository, row("note", request.i18n("proposal.public" if found.public else "proposal.private"))


def _signed(call: Call, body: str) -> str:
    return inert(f"{without_marks(body)}\n\n{call.request.i18n('proposal.by', name=call.request.asker.name)}".strip())


def _marker(call: Call) -> str:
    return f"<!-- daybook {call.request.episode.id} -->"


async def _read[T](call: Call, reading: Awaitable[T]) -> T:
    try:
        return await reading
    except GitHubError:
        if call.agreed:
            raise RetryError(call.request.i18n("proposal.github_down")) from None
        raise ToolError("GitHub could not be read just now.") from None


async def _written[T](call: Call, writing: Awaitable[T]) -> T | None:
    """None if GitHub will not have it."""
    try:
        return await writing
    except GitHubError as error:
        if error.cause in ("refused", "auth"):
            return None
        raise RetryError(call.request.i18n("proposal.github_down")) from None
