"""Dismiss a finding, and keep the reason as a convention. A dismissal is recorded where the finding was raised."""

from bot.reply import Field, Form, Reply, say
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.review.findings import Finding, findings_among, is_guest, record
from memory.domain.claims import Kind, Reading
from memory.domain.episodes import Role, digest
from memory.domain.tasks import split_ref


@skill("dismiss", opens_form=True)
async def dismiss(request: Request) -> Reply:
    if await is_guest(request):
        return say(request.i18n("review.members_only"))
    i18n, finding = request.i18n, await _pressed(request)
    if finding is None or finding.ending:
        return say(i18n("review.settled"))
    reason = Field("reason", i18n("review.reason"), optional=True)
    return Reply(form=Form("dismissed", i18n("review.dismiss"), i18n("button.dismiss"), finding.claim.id, (reason,)))


@skill("dismissed")
async def dismissed(request: Request) -> Reply:
    if await is_guest(request):
        return say(request.i18n("review.members_only"))
    return await _dismiss(request, await _pressed(request), request.answers["reason"].strip())


@skill("dismiss_words")
async def dismiss_words(request: Request) -> Reply:
    """A typed "dismiss 1, it's intended"."""
    number, _, reason = request.argument.partition(" ")
    return await dismiss_numbered(request, int(number), reason)


async def dismiss_numbered(
    request: Request, number: int, reason: str, rule: str = "", asked_in: tuple[str, ...] = ()
) -> Reply:
    """The newest finding of that number that the thread has shown. A `rule` becomes a convention at once."""
    if await is_guest(request):
        return say(request.i18n("review.members_only"))
    episode = request.episode
    for run in (said for said in reversed(request.conversation) if said.role is Role.RUN):
        for finding in await findings_among(request.view, await request.view.claims(ids=run.shown)):
            if finding.remark.number == number:
                # A finding from a channel is also shown in a DM, whose words must stay there.
                kept = "" if episode.transient or finding.claim.place != episode.place else reason
                if rule and not episode.transient and finding.status in ("open", "dismissed"):
                    return await _dismiss_its_kind(request, finding, kept, rule, asked_in)
                return await _dismiss(request, finding, kept)
    return say(request.i18n("review.which_finding", number=number))


async def _dismiss(request: Request, finding: Finding | None, reason: str) -> Reply:
    i18n = request.i18n
    if finding is None or finding.ending:
        return say(i18n("review.settled"))
    claim = finding.claim
    done = i18n("review.dismissed", number=finding.remark.number, ref=claim.tasks[0])
    undo = [i18n.button("undo", ending) for ending in await _end(request, finding, reason)]
    if not reason:
        return say(done, *undo)
    offer = i18n("review.offer", reason=reason, repository=split_ref(claim.tasks[0])[0])
    return say(f"{done} {offer}", *undo, i18n.button("convention", claim.id))


async def _dismiss_its_kind(
    request: Request, finding: Finding, reason: str, rule: str, asked_in: tuple[str, ...]
) -> Reply:
    i18n, episode, ref = request.i18n, request.episode, finding.claim.tasks[0]
    made = [] if finding.ending else await _end(request, finding, reason)
    if finding.remark.is_fault:
        outcome = i18n("review.no_convention")
    else:
        decision, key = _convention(request, ref, rule, episode.text), digest(episode.id, "convention")
        await record(request, key, episode.place, episode.source, [decision], asked_in)
        made += [claim.id for claim in await request.view.claims(episodes=[key])]
        outcome = f"{i18n('review.kept', convention=decision.text)}\n{i18n('review.never_faults')}"
    done = i18n("review.dismissed", number=finding.remark.number, ref=ref)
    return say(f"{done}\n{outcome}", *([i18n.button("undo", " ".join(made))] if made else []))


async def _end(request: Request, finding: Finding, reason: str) -> list[str]:
    """Returns the ids for Undo."""
    key = digest(request.episode.id, "dismissal")
    await record(request, key, finding.claim.place, finding.claim.source, [finding.end("dismissed", reason)])
    return [ending.id for ending in await request.view.claims(episodes=[key])]


def _convention(request: Request, ref: str, rule: str, words: str) -> Reading:
    repository = split_ref(ref)[0]
    text = request.i18n("review.convention", repository=repository, reason=rule)
    return Reading(kind=Kind.DECISION, text=text, excerpt=words, owner=request.asker, repository=repository)


@skill("convention")
async def convention(request: Request) -> Reply:
    if await is_guest(request):
        return say(request.i18n("review.members_only"))
    i18n, finding = request.i18n, await _pressed(request)
    ending = finding.ending if finding and finding.status == "dismissed" else None
    if ending is None or not ending.reason or ending.speaker != request.asker:
        return say(i18n("verdict.not_yours"))
    decision = _convention(request, ending.tasks[0], ending.reason, ending.reason)
    key = digest(ending.id, "convention")
    if not await record(request, key, ending.place, ending.source, [decision]):
        return say(i18n("verdict.stale"))
    undo = (i18n.button("undo", claim.id) for claim in await request.view.claims(episodes=[key]))
    return say(f"{i18n('review.kept', convention=decision.text)}\n{i18n('review.never_faults')}", *undo)


async def _pressed(request: Request) -> Finding | None:
    return next(iter(await findings_among(request.view, await request.view.claims(ids=[request.argument]))), None)
