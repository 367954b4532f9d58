"""Which pull request is meant, and whether it can be reviewed here."""

from bot.phrases.intent import with_references
from bot.reply import Reply, row, say
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.review.run import review_change
from bot.skills.review.sources import read_change
from integrations.github import GitHub, GitHubError, Pull
from memory.domain.claims import Kind
from memory.domain.episodes import Role
from memory.domain.tasks import find_tasks, split_ref
from memory.domain.words import pattern

MOST_FILES = 3000  # GitHub lists no more
MOST_LINES = 500_000
TRIED_REFERENCES = 5
_AGAIN = pattern(r"\bagain\b|\bre-?review", "다시|재리뷰")


@skill("review", rated=True)
async def review(request: Request) -> Reply:
    again = bool(_AGAIN.search(request.argument))
    return await _review(request, *await _references(request, reviewed_first=again), again=again)


async def review_here(request: Request) -> Reply:
    """For the assistant, which has understood that the conversation's own pull request is meant."""
    named, in_thread = await _references(request, reviewed_first=True)
    return await _review(request, (), (*in_thread, *named), again=False)


async def thread_references(request: Request) -> tuple[str, ...]:
    """In the order in which `review_here` tries them."""
    return (await _references(request, reviewed_first=True))[1][:TRIED_REFERENCES]


async def is_about_a_pull(request: Request) -> bool:
    """Whether `review again` may find one here. What memory does not know for an issue may be one."""
    refs = await thread_references(request) if request.services.github else ()
    return bool(set(refs) - {task.ref for task in await request.view.tasks(refs=refs) if not task.is_change})


async def _review(request: Request, named: tuple[str, ...], in_thread: tuple[str, ...], *, again: bool) -> Reply:
    i18n, github = request.i18n, request.services.github
    if not named and not in_thread:
        return say(i18n("review.which"))
    if github is None:
        return say(i18n("review.no_github"))
    try:
        pulls = [pull for ref in named[:TRIED_REFERENCES] if (pull := await _pull(request, github, ref))]
        # In "review again, against #9" the issue is background. A number that is unknown is still an error.
        if not named or (not pulls and again and await _exists(request, github, named[0])):
            for ref in in_thread[:TRIED_REFERENCES]:
                if pull := await _pull(request, github, ref):
                    pulls = [pull]
                    break
        if not pulls:
            untried = ", ".join(named[TRIED_REFERENCES:])
            notes = [row("note", i18n("review.one_at_a_time", refs=untried))] if untried else []
            return say(i18n("review.not_found")).plus(*notes)
        pull, *others = pulls
        if pull.changed_files > MOST_FILES or pull.additions + pull.deletions > MOST_LINES:
            return say(i18n("review.too_large", files=MOST_FILES, lines=MOST_LINES))
        reply = await review_change(request, github, await read_change(github, pull))
    except GitHubError as error:
        return say(i18n("review.github_refused" if error.cause in ("refused", "auth") else "review.github_down"))
    skipped = ", ".join([*(other.item.ref for other in others), *named[TRIED_REFERENCES:]])
    return reply.plus(row("note", i18n("review.one_at_a_time", refs=skipped))) if skipped else reply


async def _pull(request: Request, github: GitHub, ref: str) -> Pull | None:
    """An issue, an unknown pull request and a forbidden one look the same."""
    repository, number = split_ref(ref)
    allowed = await request.services.access.may_read(repository, request.to)
    return await github.pull(repository, number) if allowed else None


async def _exists(request: Request, github: GitHub, ref: str) -> bool:
    repository, number = split_ref(ref)
    return await request.services.access.may_read(repository, request.to) and bool(
        await github.item(repository, number)
    )


async def _references(request: Request, *, reviewed_first: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The request's own, and the thread's, newest first."""
    repository = request.episode.repository or (await request.services.channels.get(request.to.channel)).repository
    thread = request.conversation[::-1]
    shown = find_tasks(" ".join(key for said in thread if said.role is Role.RUN for key in said.shown))
    reviews = await request.view.claims(kinds=[Kind.FINDING], tasks=shown) if reviewed_first else []
    reviewed = [ref for ref in shown if any(ref in claim.tasks for claim in reviews)]
    words = [with_references(said.text) for said in thread if said.role is not Role.RUN]
    in_thread = find_tasks("\n".join([*reviewed, *words]), repository)
    repository = repository or next((split_ref(ref)[0] for ref in in_thread), None)
    return find_tasks(with_references(request.argument), repository), in_thread
