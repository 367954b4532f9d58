"""Dismiss a finding, and keep the reason as a convention. Both are recorded where the finding was raised."""

from bot.reply import Field, Form, Reply, say
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.review.findings import Finding, findings_among, record
from memory.domain.claims import Kind, Reading
from memory.domain.episodes import Role, digest
from memory.domain.tasks import split_ref


@skill("dismiss", opens_form=True)
async def dismiss(request: Request) -> Reply:
    i18n, finding = request.i18n, await _pressed(request)
    if finding is None or finding.ending:
        return say(i18n("review.settled"))
    reason = Field("reason", i18n("review.reason"), optional=True)
    return Reply(form=Form("dismissed", i18n("review.dismiss"), i18n("button.dismiss"), finding.claim.id, (reason,)))


@skill("dismissed")
async def dismissed(request: Request) -> Reply:
    return await _dismiss(request, await _pressed(request), request.answers["reason"].strip())


@skill("dismiss_words")
async def dismiss_words(request: Request) -> Reply:
    """A typed "dismiss 1, it's intended": the newest finding of that number that the thread has shown."""
    number, _, reason = request.argument.partition(" ")
    for run in (said for said in reversed(request.conversation) if said.role is Role.RUN):
        for finding in await findings_among(request.view, await request.view.claims(ids=run.shown)):
            if finding.remark.number == int(number):
                return await _dismiss(request, finding, "" if request.episode.transient else reason)
    return say(request.i18n("review.which_finding", number=number))


async def _dismiss(request: Request, finding: Finding | None, reason: str) -> Reply:
    i18n = request.i18n
    if finding is None or finding.ending:
        return say(i18n("review.settled"))
    claim = finding.claim
    key = digest(request.episode.id, "dismissal")
    await record(request, key, claim.place, claim.source, [finding.end("dismissed", reason)])
    done = i18n("review.dismissed", number=finding.remark.number, ref=claim.tasks[0])
    undo = [i18n.button("undo", ending.id) for ending in await request.view.claims(episodes=[key])]
    if not reason:
        return say(done, *undo)
    offer = i18n("review.offer", reason=reason, repository=split_ref(claim.tasks[0])[0])
    return say(f"{done} {offer}", *undo, i18n.button("convention", claim.id))


@skill("convention")
async def convention(request: Request) -> Reply:
    i18n, finding = request.i18n, await _pressed(request)
    ending = finding.ending if finding and finding.status == "dismissed" else None
    if ending is None or not ending.reason or ending.speaker != request.asker:
        return say(i18n("verdict.not_yours"))
    text = i18n("review.convention", repository=split_ref(ending.tasks[0])[0], reason=ending.reason)
    decision = Reading(kind=Kind.DECISION, text=text, excerpt=ending.reason, owner=request.asker)
    key = digest(ending.id, "convention")
    if not await record(request, key, ending.place, ending.source, [decision]):
        return say(i18n("verdict.stale"))
    undo = (i18n.button("undo", claim.id) for claim in await request.view.claims(episodes=[key]))
    return say(i18n("review.kept", convention=text), *undo)


async def _pressed(request: Request) -> Finding | None:
    return next(iter(await findings_among(request.view, await request.view.claims(ids=[request.argument]))), None)
