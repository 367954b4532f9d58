"""Post to GitHub: one COMMENT review, once, made only of words that were written out of sight of memory."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from bot.reply import Reply, Span, row, say
from bot.reply.catalogue import Localizer
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.review.diff import pieces
from bot.skills.review.findings import Finding, findings_among, is_guest, last_review
from bot.skills.review.quotes import in_diff
from bot.skills.review.sources import MARKER
from integrations.github import GitHub, GitHubError, Pull
from memory.domain.episodes import digest
from memory.domain.findings import Remark, Reviewed
from memory.domain.tasks import split_ref

_LISTED = "<!-- daybook-findings"
# What would ping someone, load an image or hide text, also when it is written as an entity.
_LIVE = re.compile(r"@(?=\w)|&(?=#|commat)|!(?=\[)|<(?=!--|img)", re.IGNORECASE)
_OPENS_A_BLOCK = re.compile(r"^(?=<)|`(?=``)|~(?=~~)")
_PUNCTUATION = re.compile(r"[\\`*_\[\]<>&~$]")


@skill("post")
async def post(request: Request) -> Reply:
    i18n, github, key = request.i18n, request.services.github, request.argument
    if await is_guest(request):
        return say(i18n("review.members_only"))
    claims = await request.view.claims(episodes=[key])
    review = last_review(claims)
    if github is None or review is None:
        return say(i18n("review.gone"))
    shown = await findings_among(request.view, [*await request.view.claims(ids=review.earlier), *claims])
    still_open = [found for found in shown if not found.ending]
    findings = [found for found in still_open if not found.remark.rests_on]
    (repository, number), allowed = split_ref(claims[0].tasks[0]), None
    try:
        # A channel's binding lets people read a review, not write one.
        allowed = await request.services.access.readable_now(repository, request.asker.id)
        if not (pull := allowed and await github.pull(repository, number)):
            return say(i18n("review.may_not_post"))
        # With no key, the lock also holds between a server and a terminal on one data folder.
        async with request.services.locks.hold("review"):
            before = [comment for comment in await github.comments(pull) if comment.kind == "review"]
            new = [f for f in findings if not (f.remark.raised or any(_holds(posted.body, f) for posted in before))]
            # With no finding to add, any review of this commit has said it all.
            if not new and (url := next((c.url for c in before if f" {review.commit} -->" in c.body), None)):
                return Reply((row("text", Span(i18n("review.posted_already"), url)),))
            if pull.item.state != "open":
                return say(i18n("review.merged_since" if pull.item.state == "merged" else "review.closed_since"))
            if pull.head_sha != review.commit:
                return say(i18n("review.pushed_since"))
            placed = await _placed(github, pull, new)
            outside = [found for found in new if found.claim.id not in placed]
            body = _body(review, claims[0].speaker.name, outside, len(findings) - len(new), i18n)
            marker = f"{MARKER} {key} {review.commit} -->\n{_LISTED} {' '.join(map(_mark, new))} -->"
            url = await _send(github, pull, body, marker, list(placed.values()), i18n)
    except GitHubError as error:
        refusal = "post_forbidden" if error.status in (403, 404) else "refused"
        outcome = (refusal if allowed else "access_unchecked") if error.cause == "refused" else "not_posted"
        return say(i18n(f"review.{outcome}"), i18n.button("post", key))
    withheld = len(still_open) - len(findings)
    notes = [row("note", i18n("review.withheld", count=withheld))] if withheld else []
    return Reply((row("text", Span(i18n("review.posted"), url)), *notes))


def _mark(found: Finding) -> str:
    return digest(found.remark.path, found.claim.excerpt, found.remark.problem)[:12]


def _holds(posted: str, found: Finding) -> bool:
    """One that lists no findings has those of its own review."""
    return _mark(found) in posted if _LISTED in posted else f"{MARKER} {found.claim.episode} " in posted


async def _placed(github: GitHub, pull: Pull, findings: Sequence[Finding]) -> dict[str, Remark]:
    """By id, those with a line in the diff. One from an older commit needs a single such line, and suggests nothing."""
    older = [found for found in findings if found.remark.commit != pull.head_sha]
    placed = {found.claim.id: found.remark for found in findings if found not in older and not found.remark.outside}
    paths = {found.remark.path for found in older}
    files = [file for file in await github.files(pull) if file.path in paths] if older else []
    diff = await asyncio.to_thread(list, (piece for file in files for piece in pieces(file)))
    for found in older:
        lines = [n for n, code in in_diff(diff, found.remark.path).items() if code.strip() == found.claim.excerpt]
        if len(lines) == 1:
            placed[found.claim.id] = replace(found.remark, line=lines[0], replacement=None)
    return placed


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


def _body(review: Reviewed, asker: str, outside: Sequence[Finding], raised: int, i18n: Localizer) -> str:
    """It has no verdict and no finding numbers, since either would give away the findings that stay in Slack."""
    paragraphs = [_line(i18n("review.asked_by", name=asker)), _line(review.summary)]
    paragraphs += [i18n("review.outside_findings")] if outside else []
    for found in outside:
        place = _line(_PUNCTUATION.sub(r"\\\g<0>", f"{found.remark.path}:{found.remark.line}"))
        paragraphs.append(_words(found.remark, i18n, f"[{place}]({found.url}) "))
    paragraphs += [i18n("review.raised_count", count=raised)] if raised else []
    paragraphs += [i18n("review.more_count", count=review.more)] if review.more else []
    paragraphs += [i18n("review.unread_count", count=review.unread)] if review.unread else []
    paragraphs += [i18n(f"review.reach_{review.reach}")]
    paragraphs += [] if review.checked else [i18n("review.unchecked")]
    return "\n\n".join(filter(None, paragraphs))


def inert(text: str) -> str:
    return _LIVE.sub("\\g<0>\u200b", text)


def _line(text: str) -> str:
    """So that it cannot open a block that takes in what follows, or is a suggestion of its own."""
    return inert(_OPENS_A_BLOCK.sub("\\g<0>\u200b", " ".join(text.split())))
