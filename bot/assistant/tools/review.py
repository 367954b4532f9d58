"""Reviews of pull requests."""

from bot.assistant.registry import Call, Outcome, tool
from bot.assistant.shapes import Phrase, Shape
from bot.assistant.tools.work import as_text
from bot.skills.review.command import review_here
from bot.skills.review.dismiss import dismiss_numbered
from memory.domain.tasks import find_tasks


class PullRequest(Shape):
    ref: Phrase = ""
    """As `owner/repo#42`, or its address. By default, the one that this conversation is about."""


@tool("reviews", as_text)
async def review(call: Call, asked: PullRequest) -> Outcome:
    """Review a pull request's latest code against its repository and the team's decisions. Use it whenever the asker
    wants one looked at, looked at again, or judged fit to merge: an earlier review may be of older code. It posts
    nothing to GitHub."""
    request = call.request
    # Its first pass sees no memory, so it gets the asker's own words and none of the model's.
    if refs := find_tasks(asked.ref, request.episode.repository):
        return Outcome(printed=await call.skill("review", f"{refs[0]} {request.argument}".strip()))
    return Outcome(printed=await review_here(request))


class Dismissal(Shape):
    number: int
    reason: Phrase = ""
    """In the asker's words."""
    convention: Phrase = ""
    """Only if they want no more findings of its kind: that rule for the repository, clear by itself, in their
    language, and no wider than they said."""


@tool("acts")
async def dismiss_finding(call: Call, asked: Dismissal) -> Outcome:
    """Dismiss a finding of a review in this thread, and keep its kind out of later reviews if that is wanted. Nothing
    in `just_kept` has done either."""
    done = await dismiss_numbered(call.request, asked.number, asked.reason, asked.convention.strip(), call.asked_in)
    return Outcome(printed=done)
