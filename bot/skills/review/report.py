"""The rows of a review's reply."""

from collections.abc import Mapping, Sequence

from bot.reply import Row, Span, row
from bot.reply.catalogue import Voice
from bot.reply.check.sentences import emphasis
from bot.reply.plain import LINE, links
from bot.skills.review.findings import Finding, findings_among
from bot.skills.review.sources import Change, label
from memory.domain.facts import Fact
from memory.domain.findings import Reviewed
from memory.domain.words import shorten
from memory.recall.view import View

MOST_NAMES = 15
_PASSED = ("success", "neutral", "skipped")
_RUNNING = ("pending", "queued", "in_progress", "waiting", "requested")


def facts(change: Change, voice: Voice) -> list[Row]:
    pull, item = change.pull, change.pull.item
    size = voice("review.size", author=item.author.login, added=pull.additions, removed=pull.deletions)
    running = [name for name, outcome in change.checks.items() if outcome in _RUNNING]
    failed = [name for name, outcome in change.checks.items() if outcome not in (*_PASSED, *_RUNNING)]
    checks = [*names("review.ci_failed", failed, voice), *names("review.ci_running", running, voice)]
    return [
        row("heading", Span(f"{item.ref} {item.title}", item.url)),
        row("text", f"{voice(f'task.{item.state}')} · {size}"),
        *names("review.files", [label(file) for file in change.files], voice),
        *(checks or [row("text", voice("review.ci_passed" if change.checks else "review.ci_unknown"))]),
    ]


def since(last: Reviewed | None, now: Reviewed, voice: Voice) -> list[Row]:
    if last is None:
        return []
    changed = sorted({path for path, _ in set(last.contents) ^ set(now.contents)})
    commit = last.commit[:7]
    return names("review.changed", changed, voice, commit=commit) or [row("text", voice("review.same", commit=commit))]


def verdict(still_open: Sequence[Finding], review: Reviewed, voice: Voice) -> list[Row]:
    severities = {finding.remark.severity for finding in still_open}
    key = "blocking" if "high" in severities else "remarks" if severities else "clean"
    unchecked = [] if review.checked else [row("note", voice("review.unchecked"))]
    return [row("heading", voice(f"review.{key}")), row("text", *emphasis(review.summary)), *unchecked]


def quotation(fact: Fact) -> str:
    return shorten(fact.first.excerpt or fact.text, LINE)


async def finding(found: Finding, view: View, voice: Voice, meanings: Mapping[str, str]) -> list[Row]:
    remark = found.remark
    rows = [row("text", *_title(found, voice), f"\n{remark.problem}\n", voice("review.fix", fix=remark.fix))]
    for key in remark.rests_on:
        if fact := await view.fact(key):
            said, quoted = fact.first, quotation(fact)
            meaning = f" → “{meanings[quoted]}”" if quoted in meanings else ""
            words = f"“{quoted}”{meaning} — {said.speaker.name}, {voice.day(said.said_at)}"
            rows.append(row("quote", words, *links(fact, voice)))
    if others := await findings_among(view, await view.claims(ids=remark.recurs)):
        spans = (span for other in others for span in (" ", Span(other.claim.tasks[0], other.url)))
        rows.append(row("note", voice("review.recurs"), *spans))
    return [*rows, row("note", buttons=(voice.button("dismiss", found.claim.id),))]


def revisited(found: Finding, voice: Voice) -> Row:
    standing = f" · {voice(f'finding.{found.status}')} · {shorten(found.remark.problem, LINE)}"
    buttons = () if found.ending else (voice.button("dismiss", found.claim.id),)
    return row("bullet", *_title(found, voice), standing, buttons=buttons)


def section(key: str, rows: Sequence[Row], voice: Voice) -> list[Row]:
    return [row("heading", voice(key)), *rows] if rows else []


def names(key: str, every: Sequence[str], voice: Voice, **values: object) -> list[Row]:
    listed = [shorten(name, 200) for name in every[:MOST_NAMES]] + ["…"] * (len(every) > MOST_NAMES)
    return [row("text", voice(key, count=len(every), names=", ".join(listed), **values))] if every else []


def _title(found: Finding, voice: Voice) -> tuple[Span, Span]:
    remark = found.remark
    severity = voice(f"finding.{remark.severity}")
    return Span(f"{remark.number}. {severity} · ", bold=True), Span(f"{remark.path}:{remark.line}", found.url)
