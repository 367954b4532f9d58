"""Post to GitHub: one COMMENT review, once, made only of words that were written out of sight of memory."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.reply import Reply, Span, row, say
from bot.reply.catalogue import Localizer
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.review.findings import findings_among, last_review
from integrations.github import GitHub, GitHubError, Pull
from memory.domain.findings import Remark, Reviewed
from memory.domain.tasks import split_ref

# What would ping someone, load an image or hide text, also when it is written as an entity.
_LIVE = re.compile(r"@(?=\w)|&(?=#|commat)|!(?=\[)|<(?=!--|img)", re.IGNORECASE)


@skill("post")
async def post(request: Request) -> Reply:
    i18n, github, key = request.i18n, request.services.github, request.argument
    claims = await request.view.claims(episodes=[key])
    review = last_review(claims)
    if github is None or review is None:
        return say(i18n("review.gone"))
    still_open = [found.remark for found in await findings_among(request.view, claims) if not found.ending]
    remarks = [remark for remark in still_open if not remark.rests_on]
    repository, number = split_ref(claims[0].tasks[0])
    marker = f"<!-- daybook-review {key} {review.commit} -->"
    # With no finding of its own to add, any review of this commit has said it all.
    sought = marker if remarks else f" {review.commit} -->"
    try:
        # A channel's binding lets people read a review, not write one.
        allowed = await request.services.access.readable_now(repository, request.asker.id)
        if not (pull := allowed and await github.pull(repository, number)):
            return say(i18n("review.may_not_post"))
        # With no key, the lock also holds between a server and a terminal on one data folder.
        async with request.services.locks.hold("review"):
            if url := await _posted(github, pull, sought):
                return Reply((row("text", Span(i18n("review.posted_already"), url)),))
            body = _body(review, claims[0].speaker.name, i18n)
            url = await _send(github, replace(pull, head_sha=review.commit), body, marker, remarks, i18n)
    except GitHubError as error:
        return say(
            i18n("review.refused" if error.cause == "refused" else "review.not_posted"), i18n.button("post", key)
        )
    withheld = len(still_open) - len(remarks)
    notes = [row("note", i18n("review.withheld", count=withheld))] if withheld else []
    return Reply((row("text", Span(i18n("review.posted"), url)), *notes))


async def _posted(github: GitHub, pull: Pull, marker: str) -> str | None:
    return next((c.url for c in await github.comments(pull) if c.kind == "review" and marker in c.body), None)


async def _send(github: GitHub, pull: Pull, body: str, marker: str, remarks: Sequence[Remark], i18n: Localizer) -> str:
    comments = [
        (
            r.path,
            r.line,
            inert(f"**{i18n(f'finding.{r.severity}')}** {r.problem}\n\n{i18n('review.fix', fix=r.fix)}"),
        )
        for r in remarks
    ]
    try:
        return await github.post_review(pull, f"{marker}\n\n{inert(body)}", comments)
    except GitHubError:
        if url := await _posted(github, pull, marker):  # a write that failed may still have taken effect
            return url
        raise


def _body(review: Reviewed, asker: str, i18n: Localizer) -> str:
    """It has no verdict and no finding numbers, since either would give away the findings that stay in Slack."""
    paragraphs = [i18n("review.asked_by", name=asker), review.summary]
    paragraphs += [i18n("review.unread_count", count=review.unread)] if review.unread else []
    paragraphs += [] if review.checked else [i18n("review.unchecked")]
    return "\n\n".join(filter(None, paragraphs))


def inert(text: str) -> str:
    return _LIVE.sub("\\g<0>\u200b", text)
