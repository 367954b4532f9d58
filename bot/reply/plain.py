"""The plain rendering of evidence. Status labels and dates are printed here, never by a model."""

from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from bot.reply import Button, Row, Span, row
from bot.reply.catalogue import Localizer
from memory.domain.claims import Act, Claim, Dated, Kind, Trait
from memory.domain.commitments import Commitment
from memory.domain.episodes import Episode
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import shorten
from memory.recall.evidence import Evidence, MessageEvidence, sources_of

LINE = 400
MOST_LINKS = 4


def plain(item: Evidence, i18n: Localizer, *, named: bool = True, buttons: tuple[Button, ...] = ()) -> Row:
    match item:
        case Task():
            return row("bullet", task_link(item), f" · {i18n(f'task.{item.state}')}", buttons=buttons)
        case MessageEvidence():
            speaker = f" — {author(item.episode, i18n)}, {i18n.day(item.episode.as_written().said_at)}"
            return row("bullet", f"“{shorten(item.text, LINE)}”", speaker, *links(item, i18n), buttons=buttons)
        case Fact():
            owner = f" — {item.owner.name}" if named and not item.first.unowned else ""
            text = Span(shorten(item.text, LINE), bold=True)
            return row("bullet", text, owner, f" · {standing(item, i18n)}", *links(item, i18n), buttons=buttons)


def author(said: Episode, i18n: Localizer) -> str:
    """With how it came, if they did not type it there."""
    return i18n(f"via.{said.via}", name=said.speaker.name, file=said.title) if said.via else said.speaker.name


def title_of(item: Evidence) -> str:
    return item.title if isinstance(item, Task) else item.text


def task_link(task: Task) -> Span:
    return Span(f"{task.ref} {shorten(task.title, LINE)}", task.url)


def links(item: Evidence, i18n: Localizer) -> Iterator[Span]:
    """The first source and the latest ones."""
    urls = [url for url in sources_of(item) if url.startswith("http")]
    for number, url in enumerate(urls[:1] + urls[1:][1 - MOST_LINKS :], 1):
        yield Span(" ")
        yield Span(f"[{i18n('fact.source')}{f' {number}' if len(urls) > 1 else ''}]", url)
    yield from (Span(f" [{name}]") for name in note_names(sources_of(item))[-MOST_LINKS:])


def note_names(sources: Iterable[str]) -> list[str]:
    """A note on disk has no link, and is known by its file's name."""
    return [unquote(source.rpartition("/")[2]) for source in sources if source.startswith("file:")]


def standing(fact: Fact, i18n: Localizer) -> str:
    """What kind of fact it is, how it stands, and on whose word."""
    if not fact.commitment and fact.first.act is Act.REPORT:
        return f"{i18n('status.reported')} · {_report(fact.first, i18n)}"
    if fact.commitment:
        parts = [
            i18n("fact.unanswered" if fact.valid_to else f"status.{fact.status}"),
            *_progress(fact.commitment, i18n),
        ]
    else:
        kind = "fact.relation" if fact.first.relation else f"kind.{fact.kind}"
        parts = [f"{i18n(kind)} · {_validity(fact, i18n)}", *_grounds(fact, i18n)]
    if fact.tentative:
        parts.insert(1, i18n("fact.tentative"))
    if fact.told_by:
        parts.append(i18n("fact.asked_by" if fact.first.act is Act.REQUEST else "fact.said_by", name=fact.told_by.name))
    return " · ".join(parts)


def in_short(fact: Fact, i18n: Localizer) -> str:
    """How it stands now, for a source line. Empty for what simply holds."""
    promise, parts = fact.commitment, [i18n("fact.tentative")] * fact.tentative
    if fact.target and (promise.is_open if promise else not fact.valid_to):
        date = i18n.dated(fact.target, fact.owner if fact.target.at else i18n.reader)
        parts.append(i18n("fact.target" if promise else "fact.for", date=date))
    if promise:
        parts.insert(0, i18n("fact.unanswered" if fact.valid_to else f"status.{fact.status}"))
    elif fact.valid_to or fact.expected_end:
        parts.insert(0, _validity(fact, i18n))
    return " · ".join(parts)


def _grounds(fact: Fact, i18n: Localizer) -> Iterator[str]:
    if fact.target:
        yield i18n("fact.for", date=i18n.dated(fact.target, fact.owner))
    for trait in (trait for trait in fact.first.traits if trait in (Trait.URGENT, Trait.CAN_WAIT)):
        yield from (i18n(f"fact.{trait}", label=label.name) for label in fact.first.entities)
    if fact.first.reason:
        yield i18n("fact.reason", reason=shorten(fact.first.reason, LINE))
    if fact.first.alternatives:
        yield i18n("fact.alternatives", alternatives=shorten(fact.first.alternatives, LINE))


def _validity(fact: Fact, i18n: Localizer) -> str:
    start = i18n.day(fact.owner.local(fact.valid_from).date())
    if fact.valid_to:
        never, once = ("corrected", "replaced") if fact.replaced_by else ("called_off", "ended")
        key = never if fact.valid_to == fact.valid_from else once
        return i18n(f"fact.{key}", start=start, end=i18n.day(fact.valid_to))
    if Trait.HALF_DAY in fact.first.traits and fact.first.linked:
        return i18n("fact.half_day", date=start)
    if Trait.AWAY in fact.first.traits and fact.first.linked and fact.expected_end == fact.first.starts is not None:
        return start
    if fact.kind is Kind.STATE and (end := fact.expected_end):
        key = "lapsed" if end < fact.owner.local(i18n.now).date() else "expected"
        return i18n(f"fact.{key}", start=start, end=i18n.dated(Dated("", end), fact.owner))
    return start


def _progress(commitment: Commitment, i18n: Localizer) -> Iterator[str]:
    owner = commitment.owner
    if commitment.targets:
        yield i18n("fact.target", date=i18n.dated(commitment.target, owner))
    if len(commitment.targets) > 1:
        yield i18n("fact.first", date=i18n.dated(commitment.first_target, owner))
    if reasons := [claim.reason for claim in commitment.claims if claim.reason]:
        yield i18n("fact.reason", reason=shorten(reasons[-1], LINE))
    if commitment.condition and commitment.is_open:
        yield i18n("fact.condition", condition=shorten(commitment.condition, LINE))
    if commitment.criterion:
        yield i18n("fact.criterion", criterion=shorten(commitment.criterion, LINE))
    if commitment.offer and commitment.offer.counterpart:
        yield i18n("fact.offered", name=commitment.offer.counterpart.name)
    if owner != commitment.claims[0].owner and commitment.claims[0].act is not Act.REQUEST:
        yield i18n("fact.handed", name=commitment.claims[0].owner.name)
    if (told := commitment.hearsay) and commitment.is_open:
        date = i18n.dated(told.when, owner) if told.when else i18n("date.none")
        yield i18n(f"hearsay.{told.act}", name=told.speaker.name, date=date)
    if commitment.reopened and commitment.reopened.act is Act.RESUME and commitment.is_open:
        yield i18n("fact.reopened", name=commitment.reopened.speaker.name, date=i18n.day(commitment.reopened.said_at))
    if commitment.report:
        yield _report(commitment.report, i18n)
    if commitment.check:
        yield i18n("fact.seen", name=commitment.check.speaker.name, date=i18n.day(commitment.check.said_at))
    for seen in (*commitment.reviews, *commitment.finished):
        yield i18n(f"fact.{seen.act}", task=seen.tasks[0], date=i18n.day(seen.said_at))


def _report(claim: Claim, i18n: Localizer) -> str:
    """A report supports the day that it names, which need not be the day that it was made."""
    said = i18n.day(claim.said_at)
    if claim.act is Act.REPORT and claim.when and claim.when.day:
        days = i18n.period(claim.when.earliest or claim.when.day, claim.when.day)
        if days != said:
            return i18n("fact.reported_for", name=claim.speaker.name, date=days, said=said)
    return i18n("fact.reported_on" if claim.act is Act.REPORT else "fact.seen", name=claim.speaker.name, date=said)
