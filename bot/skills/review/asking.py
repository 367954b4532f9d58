"""Which pull request is meant, and whether it can be reviewed here."""

from bot.reply import Reply, say
from bot.skills import Request
from bot.skills.review.reviewing import review_change
from bot.skills.review.sources import Change
from integrations.github import GitHubError
from memory.domain.episodes import Role
from memory.domain.tasks import find_tasks, split_ref
from memory.learn.vocabulary import pattern

MOST_FILES = 3000  # GitHub lists no more
MOST_LINES = 500_000
TRIED_REFERENCES = 5
_AGAIN = pattern(r"\bagain\b|\bre-?review", "다시|재리뷰")


async def review(request: Request) -> Reply:
    voice, github = request.voice, request.services.github
    refs = await _references(request)
    if not refs:
        return say(voice("review.which"))
    if github is None:
        return say(voice("review.no_github"))
    try:
        for repository, number in map(split_ref, refs[:TRIED_REFERENCES]):
            # An issue, an unknown pull request and a forbidden one look the same.
            allowed = await request.services.access.may_read(repository, request.to)
            if pull := allowed and await github.pull(repository, number):
                if pull.changed_files > MOST_FILES or pull.additions + pull.deletions > MOST_LINES:
                    return say(voice("review.too_large", files=MOST_FILES, lines=MOST_LINES))
                return await review_change(
                    request, github, Change(pull, await github.files(pull), await github.checks(pull))
                )
    except GitHubError:
        return say(voice("review.github_down"))
    return say(voice("review.not_found"))


async def _references(request: Request) -> list[str]:
    """The request's own, or else the thread's, newest first. "Again" means the one that was reviewed last."""
    repository = request.episode.repository or (await request.services.channels.get(request.to.channel)).repository
    if named := find_tasks(request.argument, repository):
        return list(named)
    thread = request.conversation[::-1]
    runs = [" ".join(said.shown) for said in thread if said.role is Role.RUN and said.skill == review.__name__]
    words = [said.text for said in thread if said.role is not Role.RUN]
    return list(find_tasks("\n".join([*runs, *words] if _AGAIN.search(request.argument) else words), repository))
