"""The rows of a review's reply."""

import re
from collections.abc import Mapping, Sequence

from bot.reply import Row, Span, row
from bot.reply.catalogue import Localizer
from bot.reply.plain import LINE, links
from bot.skills.review.codebase import Codebase
from bot.skills.review.diff import is_generated
from bot.skills.review.findings import Finding, findings_among
from bot.skills.review.sources import Change, label
from bot.skills.review.tools import Looked
from memory.domain.facts import Fact
from memory.domain.findings import Reviewed
from memory.domain.words import shorten
from memory.recall.view import View
from memory.redact import redact

MOST_NAMES = 15
_PASSED = ("success", "neutral", "skipped")
_RUNNING = ("pending", "queued", "in_progress", "waiting", "requested")


def facts(change: Change, i18n: Localizer) -> list[Row]:
    pull, item = change.pull, change.pull.item
    size = i18n("review.size", author=item.author.login, added=pull.additions, removed=pull.deletions)
    outcomes, refused = change.checks.outcomes, change.checks.refused
    running = [name for name, outcome in outcomes.items() if outcome in _RUNNING]
    failed = [name for name, outcome in outcomes.items() if outcome not in (*_PASSED, *_RUNNING)]
    checks = [*names("review.ci_failed", failed, i18n), *names("review.ci_running", running, i18n)]
    checks += [row("text", i18n("review.ci_refused", permissions=", ".join(refused)))] if refused else []
    return [
        row("heading", Span(f"{item.ref} {item.title}", item.url)),
        row("text", f"{i18n(f'task.{item.state}')} · {size}"),
        *names("review.files", [label(file) for file in change.files], i18n),
        *(checks or [row("text", i18n("review.ci_passed" if outcomes else "review.ci_unknown"))]),
        *(_obstacles(change, i18n) if item.state == "open" else ()),
    ]


def _obstacles(change: Change, i18n: Localizer) -> list[Row]:
    details = change.details
    holds = {
        "draft": change.pull.item.draft,
        "conflicts": details and details.status.conflicts,
        "changes_requested": details and details.decision == "changes_requested",
    }
    rows = names("review.obstacles", [i18n(f"review.{key}") for key in holds if holds[key]], i18n)
    return rows if details else [*rows, row("text", i18n("review.obstacles_unread"))]


def since(last: Reviewed | None, now: Reviewed, i18n: Localizer) -> list[Row]:
    if last is None:
        return []
    changed = sorted({path for path, _ in set(last.contents) ^ set(now.contents)})
    commit = last.commit[:7]
    return names("review.changed", changed, i18n, commit=commit) or [row("text", i18n("review.same", commit=commit))]


def verdict(shown: Sequence[Finding], review: Reviewed, i18n: Localizer) -> list[Row]:
    severities = {finding.remark.severity for finding in shown if not finding.ending}
    settled = "fault_dismissed" if any(finding.is_dismissed_fault for finding in shown) else "clean"
    key = "blocking" if "high" in severities else "remarks" if severities else settled
    unchecked = [] if review.checked else [row("note", i18n("review.unchecked"))]
    return [row("heading", i18n(f"review.{key}")), row("text", *emphasis(review.summary)), *unchecked]


def beyond(codebase: Codebase, looked: Looked, changed: Sequence[str], i18n: Localizer) -> list[Row]:
    """What was and was not read outside the diff."""
    if codebase.reach == "diff":
        return [row("note", i18n("review.diff_only"))]
    others = sorted(looked.files.difference(changed))
    rows = [
        *(names("review.also_read", others, i18n) or [row("text", i18n("review.no_other_file"))]),
        *names("review.unfinished", sorted(map(redact, looked.unfinished)), i18n),
        *names("review.unfetched", sorted(map(redact, codebase.failed)), i18n),
        *names("review.unsearched", sorted(sorted(map(redact, codebase.unsearched)), key=is_generated), i18n),
    ]
    no_copy = codebase.reach == "files" and not codebase.refused
    limits = {"ran_out": looked.ran_out, "no_copy": no_copy, "contents_refused": codebase.refused}
    said = [*(line.text for line in rows), *(i18n(f"review.{key}") for key, holds in limits.items() if holds)]
    return [row("note", text) for text in said]


def emphasis(text: str) -> list[Span]:
    """A model's `**bold**` as a style, which also works where Korean touches the marker."""
    return [Span(part, bold=bool(number % 2)) for number, part in enumerate(re.split(r"\*\*(.+?)\*\*", text))]


def quotation(fact: Fact) -> str:
    return shorten(fact.first.excerpt or fact.text, LINE)


async def finding(found: Finding, view: View, i18n: Localizer, meanings: Mapping[str, str]) -> list[Row]:
    remark = found.remark
    rows = [row("text", *_title(found, i18n), f"\n{remark.problem}\n", i18n("review.fix", fix=remark.fix))]
    if change := remark.replacement:
        lines = str(change.first) if change.first == change.last else f"{change.first}–{change.last}"
        rows.append(row("note", i18n("review.suggests" if change.text else "review.suggests_removal", lines=lines)))
        rows += [row("code", change.text)] if change.text.strip() else []
    for key in remark.rests_on:
        if fact := await view.fact(key):
            said, quoted = fact.first, quotation(fact)
            meaning = f" → “{meanings[quoted]}”" if quoted in meanings else ""
            settled = f"{shorten(fact.text, LINE)}: " if said.borrowed else ""  # "ok, go" tells nothing by itself
            words = f"{settled}“{quoted}”{meaning} — {said.speaker.name}, {i18n.day(said.said_at)}"
            rows.append(row("quote", words, *links(fact, i18n)))
    if others := await findings_among(view, await view.claims(ids=remark.recurs)):
        spans = (span for other in others for span in (" ", Span(other.claim.tasks[0], other.url)))
        rows.append(row("note", i18n("review.recurs"), *spans))
    return [*rows, row("note", buttons=(i18n.button("dismiss", found.claim.id),))]


def revisited(found: Finding, i18n: Localizer) -> Row:
    status = i18n(f"finding.{found.status}", name=found.ending and found.ending.speaker.name)
    standing = f" · {status} · {shorten(found.remark.problem, LINE)}"
    buttons = () if found.ending else (i18n.button("dismiss", found.claim.id),)
    return row("bullet", *_title(found, i18n), standing, buttons=buttons)


def section(key: str, rows: Sequence[Row], i18n: Localizer) -> list[Row]:
    return [row("heading", i18n(key)), *rows] if rows else []


def names(key: str, every: Sequence[str], i18n: Localizer, **values: object) -> list[Row]:
    listed = [shorten(name, 200) for name in every[:MOST_NAMES]] + ["…"] * (len(every) > MOST_NAMES)
    return [row("text", i18n(key, count=len(every), names=", ".join(listed), **values))] if every else []


def _title(found: Finding, i18n: Localizer) -> tuple[Span, ...]:
    remark = found.remark
    severity = i18n(f"finding.{remark.severity}")
    where = Span(f"{remark.path}:{remark.line}", found.url)
    marks = [Span(f" · {i18n(f'review.{mark}')}") for mark in ("outside", "raised") if getattr(remark, mark)]
    return Span(f"{remark.number}. {severity} · ", bold=True), where, *marks
