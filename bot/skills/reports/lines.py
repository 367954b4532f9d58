"""A list of work as people read it: by project, with one link a line."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from bot.reply import Row, Span, row
from bot.reply.catalogue import Localizer
from bot.reply.plain import LINE, in_short, task_link
from bot.reply.prose import address_of
from bot.skills.reports.work import SECTIONS, Work
from memory.domain.commitments import Status
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import shorten

MOST_REVIEWS = 4
"""In a project. More than that are only linked."""
LONG = 12


def work_rows(
    work: Sequence[Work], i18n: Localizer, translations: Mapping[str, str] = {}, names: Mapping[str, str] = {}
) -> Iterator[Row]:
    """With `names`, each line says whose it is."""
    projects, counts = defaultdict[str, list[Work]](list), Counter(item.section for item in work)
    for item in sorted(work, key=lambda item: SECTIONS.index(item.section)):
        projects[item.project].append(item)
    if len(work) > LONG:
        yield row("note", " · ".join(f"{i18n(f'worklog.{name}')} {counts[name]}" for name in SECTIONS if counts[name]))
    for project, items in sorted(projects.items(), key=lambda pair: (not pair[0], -len(pair[1]))):
        if project or len(projects) > 1:
            yield row("heading", shorten(project, 150) or i18n("worklog.other"))
        reviewed = [item.evidence for item in items if item.section == "reviewed" and isinstance(item.evidence, Task)]
        for item in items:
            if item.section != "reviewed" or len(reviewed) <= MOST_REVIEWS:
                yield _line(item, i18n, translations.get(item.title), names.get(item.owner))
            elif item.evidence is reviewed[0]:
                links = (part for task in reviewed for part in (" ", Span(task.ref.removeprefix(project), task.url)))
                yield row("bullet", f"{i18n('worklog.reviewed')} ({len(reviewed)}):", *links)


def _line(item: Work, i18n: Localizer, translation: str | None, name: str | None) -> Row:
    evidence, label = item.evidence, f"{i18n(f'worklog.{item.section}')}: "
    beside = f" ({translation})" if translation else ""
    beside += f" — {name}" if name and not (isinstance(evidence, Fact) and evidence.first.unowned) else ""
    if isinstance(evidence, Task):
        when = i18n("worklog.draft") if item.section == "in_progress" and evidence.draft else i18n.day(item.at)
        return row("bullet", label, task_link(evidence), beside, f" · {when}")
    source = [Span(" "), Span(f"[{i18n('fact.source')}]", url)] if (url := address_of(evidence)) else []
    details = "".join(f" · {part}" for part in _details(item, evidence, i18n) if part)
    return row("bullet", label, Span(shorten(evidence.text, LINE), bold=True), beside, details, *source)


def _details(item: Work, fact: Fact, i18n: Localizer) -> Iterator[str]:
    promise = fact.commitment
    settled = item.section in ("shipped", "reported", "unmerged", "dropped")
    if settled or not (promise or fact.target):
        yield i18n.day(item.at)
    if not settled:
        implied = item.section in ("slipped", "at_risk") and fact.status in (Status.PLANNED, Status.CHANGED)
        yield in_short(fact, i18n).partition(" · ")[2] if implied else in_short(fact, i18n)
    if promise and promise.postponements:
        yield i18n("fact.first", date=i18n.dated(promise.first_target, fact.owner))
    if reasons := [claim.reason for claim in fact.claims if claim.reason]:
        yield i18n("fact.reason", reason=shorten(reasons[-1], LINE))
    if promise and promise.is_open and promise.condition not in ("", *reasons[-1:]) and not item.risk:
        yield i18n("fact.condition", condition=shorten(promise.condition, LINE))
    yield item.risk
