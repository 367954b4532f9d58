"""One review from start to end: read, find, check, record and report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.reply import Reply, row
from bot.reply.plain import plain
from bot.skills.request import Request
from bot.skills.review import report
from bot.skills.review.codebase import open_codebase
from bot.skills.review.diff import content_hash
from bot.skills.review.findings import Finding, findings_among, last_review, record
from bot.skills.review.passes import Draft, first_pass, in_force, second_pass
from bot.skills.review.related_memory import plainly_related, remembered
from bot.skills.review.sources import Change, label, read_background, read_code
from bot.skills.translation import translated
from integrations.github import GitHub, Item
from memory.domain.claims import Kind, Reading
from memory.domain.episodes import digest
from memory.domain.findings import Remark, Reviewed
from memory.recall.evidence import episodes_behind, identity

MOST_FINDINGS = 5
MOST_REMEMBERED = 6
MOST_EARLIER = 40


async def review_change(request: Request, github: GitHub, change: Change) -> Reply:
    i18n, view, pull, item = request.i18n, request.view, change.pull, change.pull.item
    key = digest(request.episode.id, "review")
    history = [claim for claim in await view.claims(kinds=[Kind.FINDING], tasks=[item.ref]) if claim.episode != key]
    earlier, last = await findings_among(view, history), last_review(history)
    outdated = [finding for finding in earlier if not finding.ending and not await _grounded(request, finding)]
    memory = await remembered(request, change)
    now = Reviewed(commit=pull.head_sha, contents=tuple((file.path, content_hash(file)) for file in change.files))

    draft, unread, beyond = None, [], []
    if request.services.model is None:
        await request.note_no_model()
    elif any(file.patch for file in change.files):
        seen = {path for path, _ in set(now.contents) & set(last.contents if last else ())}
        changed = [file.path for file in change.files]
        background = await read_background(request, github, change)
        async with open_codebase(request.services.copies, github, pull, changed) as codebase:
            split, whole = await read_code(codebase, change, seen)
            if draft := await first_pass(request, codebase, background, split, pull.head_sha):
                relevant = [f for f in earlier if f not in outdated and f.status != "outdated"][-MOST_EARLIER:]
                draft = await second_pass(request, change, codebase, background, draft, relevant, memory)
                unread = [label(file) for file in change.files if file.path not in whole or file.path in draft.failed]
                beyond = report.beyond(codebase, draft.looked, changed, i18n)
                now = replace(now, summary=draft.summary, unread=len(unread), checked=draft.checked)
                more = draft.spare + sum(not each.remark.rests_on for each in draft.candidates[MOST_FINDINGS:])
                still_open = tuple(finding.claim.id for finding in earlier if not finding.ending)
                now = replace(now, reach="diff" if codebase.refused else codebase.reach, more=more, earlier=still_open)
                request.notes.pop(i18n("note.model"), None)  # the reply says more exactly what is missing

    readings = [*_readings(request, item, now, draft, earlier), *(finding.end("outdated") for finding in outdated)]
    readings = [replace(reading, borrowed=await _borrowed(request, reading)) for reading in readings]
    # Off the record, the review is erased together with its request.
    uses = (request.episode.id,) if request.episode.transient else ()
    await record(request, key, request.episode.place, item.url, readings, uses)
    # The reply is made from the journal, so after a retry it still shows what its buttons act on.
    findings = await findings_among(view, await view.claims(kinds=[Kind.FINDING], tasks=[item.ref]))
    fresh = [finding for finding in findings if finding.claim.episode == key]
    followed = [
        f for f in findings if f not in fresh and (not f.ending or f.ending.episode == key or f.is_dismissed_fault)
    ]

    rows = [*report.facts(change, i18n), *report.since(last, now, i18n)]
    known = [] if draft else plainly_related(memory, change)[:MOST_REMEMBERED]
    if draft:
        rows += report.verdict([*fresh, *followed], now, i18n)
    else:
        rows.append(
            row("text", i18n("review.no_line_review" if any(f.patch for f in change.files) else "review.no_lines"))
        )
    cited = [fact for finding in fresh for ground in finding.remark.rests_on if (fact := await view.fact(ground))]
    meanings = await translated(request, map(report.quotation, cited), i18n.language)
    rows += [line for finding in fresh for line in await report.finding(finding, view, i18n, meanings)]
    if draft and (more := len(draft.candidates[MOST_FINDINGS:]) + draft.spare):
        rows.append(row("note", i18n("review.more", count=more)))
    if draft and draft.misquoted:
        rows.append(row("note", i18n("review.misquoted", count=draft.misquoted)))
    rows += report.section("review.earlier", [report.revisited(finding, i18n) for finding in followed], i18n)
    rows += report.section("review.memory", [plain(evidence, i18n) for evidence in known], i18n)
    rows += [*report.names("review.unread", unread, i18n), *beyond]
    rows += [row("note", buttons=(i18n.button("post", key),))] if draft and item.state == "open" else []
    shown = (*(finding.claim.id for finding in (*fresh, *followed)), *map(identity, known), item.ref)
    return Reply(tuple(rows), shown)


async def _borrowed(request: Request, reading: Reading) -> tuple[str, ...]:
    """A finding that rests on memory may repeat its words, and so is forgotten with them."""
    rests_on = reading.review.rests_on if isinstance(reading.review, Remark) else ()
    return episodes_behind(await request.view.evidence(rests_on))


async def _grounded(request: Request, finding: Finding) -> bool:
    facts = [await request.view.fact(key) for key in finding.remark.rests_on]
    return all(fact and in_force(fact, request) for fact in facts)


def _readings(
    request: Request, item: Item, now: Reviewed, draft: Draft | None, earlier: Sequence[Finding]
) -> Iterator[Reading]:
    def stated(text: str, review: Remark | Reviewed, code: str = "") -> Reading:
        return Reading(
            kind=Kind.FINDING, text=text, excerpt=code, owner=request.asker, tasks=(item.ref,), review=review
        )

    i18n = request.i18n
    yield stated(i18n("review.record", ref=item.ref, commit=now.commit[:7], summary=now.summary).strip(), now)
    if draft:
        # Numbers run on from the last review, so that "finding 2" means one thing in a thread.
        first = max((finding.remark.number for finding in earlier), default=0) + 1
        for number, candidate in enumerate(draft.candidates[:MOST_FINDINGS], first):
            remark = replace(candidate.remark, number=number)
            text = i18n("review.finding", ref=item.ref, **vars(remark))
            yield stated(text, remark, candidate.code)
        for finding in draft.fixed:
            yield finding.end("fixed", i18n("review.fixed_in", commit=now.commit[:7]))
