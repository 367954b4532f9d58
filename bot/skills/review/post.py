"""Post to GitHub: one COMMENT review, once, made only of words that were written out of sight of memory."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.reply import Reply, Span, row, say
from bot.reply.catalogue import Localizer
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.review.findings import Finding, findings_among, last_review
from integrations.github import GitHub, GitHubError, Pull
from memory.domain.findings import Remark, Reviewed
from memory.domain.tasks import split_ref

# What would ping someone, load an image or hide text, also when it is written as an entity.
_LIVE = re.compile(r"@(?=\w)|&(?=#|commat)|!(?=\[)|<(?=!--|img)", re.IGNORECASE)
_OPENS_A_BLOCK = re.compile(r"^(?=<)|`(?=``)|~(?=~~)")
_PUNCTUATION = re.compile(r"[\\`*_\[\]<>&~$]")


@skill("post")
async def post(request: Request) -> Reply:
    i18n, github, key = request.i18n, request.services.github, request.argument
    claims = await request.view.claims(episodes=[key])
    review = last_review(claims)
    if github is None or review is None:
        return say(i18n("review.gone"))
    still_open = [found for found in await findings_among(request.view, claims) if not found.ending]
    findings = [found for found in still_open if not found.remark.rests_on]
    repository, number = split_ref(claims[0].tasks[0])
    marker = f"<!-- daybook-review {key} {review.commit} -->"
    # With no finding of its own to add, any review of this commit has said it all.
    sought = marker if findings else f" {review.commit} -->"
    try:
        # A channel's binding lets people read a review, not write one.
        allowed = await request.services.access.readable_now(repository, request.asker.id)
        if not (pull := allowed and await github.pull(repository, number)):
            return say(i18n("review.may_not_post"))
        # With no key, the lock also holds between a server and a terminal on one data folder.
        async with request.services.locks.hold("review"):
            if url := await _posted(github, pull, sought):
                return Reply((row("text", Span(i18n("review.posted_already"), url)),))
            body = _body(review, claims[0].speaker.name, [found for found in findings if found.remark.outside], i18n)
            remarks = [found.remark for found in findings if not found.remark.outside]
            url = await _send(github, replace(pull, head_sha=review.commit), body, marker, remarks, i18n)
    except GitHubError as error:
        refusal = "review.post_forbidden" if error.status in (403, 404) else "review.refused"
        return say(i18n(refusal if error.cause == "refused" else "review.not_posted"), i18n.button("post", key))
    withheld = len(still_open) - len(findings)
    notes = [row("note", i18n("review.withheld", count=withheld))] if withheld else []
    return Reply((row("text", Span(i18n("review.posted"), url)), *notes))


async def _posted(github: GitHub, pull: Pull, marker: str) -> str | None:
    return next((c.url for c in await github.comments(pull) if c.kind == "review" and marker in c.body), None)


async def _send(github: GitHub, pull: Pull, body: str, marker: str, remarks: Sequence[Remark], i18n: Localizer) -> str:
    comments = [_comment(remark, i18n) for remark in remarks]
    try:
        return await github.post_review(pull, f"{marker}\n\n{body}", comments)
    except GitHubError:
        if url := await _posted(github, pull, marker):  # a write that failed may still have taken effect
            return url
        raise


def _comment(remark: Remark, i18n: Localizer) -> tuple[str, int | range, str]:
    if (change := remark.replacement) is None:
        return remark.path, remark.line, _words(remark, i18n)
    # The code has to stay as it is, so the fence is longer than any that it holds.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", change.text))])
    block = "\n".join(filter(None, [f"{fence}suggestion", change.text, fence]))
    return remark.path, range(change.first, change.last + 1), f"{_words(remark, i18n)}\n\n{block}"


def _words(remark: Remark, i18n: Localizer, where: str = "") -> str:
    severity, fix = i18n(f"finding.{remark.severity}"), i18n("review.fix", fix=remark.fix)
    return f"**{severity}** {where}{_line(remark.problem)}\n\n{_line(fix)}"


def _body(review: Reviewed, asker: str, outside: Sequence[Finding], i18n: Localizer) -> str:
    """It has no verdict and no finding numbers, since either would give away the findings that stay in Slack."""
    paragraphs = [_line(i18n("review.asked_by", name=asker)), _line(review.summary)]
    paragraphs += [i18n("review.outside_findings")] if outside else []
    for found in outside:
        place = _line(_PUNCTUATION.sub(r"\\\g<0>", f"{found.remark.path}:{found.remark.line}"))
        paragraphs.append(_words(found.remark, i18n, f"[{place}]({found.url}) "))
    paragraphs += [i18n("review.unread_count", count=review.unread)] if review.unread else []
    paragraphs += [i18n(f"review.reach_{review.reach}")]
    paragraphs += [] if review.checked else [i18n("review.unchecked")]
    return "\n\n".join(filter(None, paragraphs))


def inert(text: str) -> str:
    return _LIVE.sub("\\g<0>\u200b", text)


def _line(text: str) -> str:
    """So that it cannot open a block that takes in what follows, or is a suggestion of its own."""
    return inert(_OPENS_A_BLOCK.sub("\\g<0>\u200b", " ".join(text.split())))
