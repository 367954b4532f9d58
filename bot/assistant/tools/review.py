"""Reviews of pull requests."""

from bot.assistant.registry import Call, Outcome, tool
from bot.assistant.shapes import Phrase, Shape
from bot.assistant.tools.work import as_text
from memory.domain.tasks import find_tasks


class PullRequest(Shape):
    ref: Phrase
    """As `owner/repo#42`, or its address."""


@tool("reviews", as_text)
async def review(call: Call, asked: PullRequest) -> Outcome:
    """Review a pull request against the team's decisions. It posts nothing to GitHub."""
    request = call.request
    # Its first pass sees no memory, so it gets the asker's own words and none of the model's.
    ref = " ".join(find_tasks(asked.ref, request.episode.repository)[:1])
    return Outcome(printed=await call.skill("review", f"{ref} {request.argument}".strip()))


class Dismissal(Shape):
    number: int
    reason: Phrase = ""
    """In the asker's words."""


@tool("acts")
async def dismiss_finding(call: Call, asked: Dismissal) -> Outcome:
    """Dismiss a finding of a review in this thread."""
    return Outcome(printed=await call.skill("dismiss_words", f"{asked.number} {asked.reason}"))
