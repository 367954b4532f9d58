"""How a piece of work reads as a line of a stand-up."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from bot.core.places import Destination
from bot.people.standups import Line, Section
from bot.reply.catalogue import NAMES, Localizer, catalogue
from bot.reply.plain import title_of
from bot.reply.prose import address_of
from bot.skills.request import Request
from bot.skills.team.heads_up import whom_to_ask
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import HANGUL, shorten
from memory.learn.offline.headings import find_headings
from memory.learn.people import Colleague
from memory.recall.evidence import episodes_behind, identity
from memory.redact import redact

TITLE, MOST_NAMES = 160, 60


def done_line(item: Fact | Task, how: str, i18n: Localizer) -> Line:
    if isinstance(item, Task):
        return _line("done", f"{i18n(f'worklog.{how}')}: {_title(item)}", item)
    return _line("done", _title(item) + (f" · {i18n('round.unmerged')}" if how == "unmerged" else ""), item)


def planned_line(item: Fact | Task, why: str, today: date, i18n: Localizer) -> Line:
    text = _title(item)
    if isinstance(item, Task):
        text = i18n("round.review", title=text) if why in ("review", "holds_up") else text
    elif day := item.target and item.target.day:
        text += f" · {i18n('round.overdue' if day < today else 'fact.target', date=i18n.day(day))}"
    return _line("today", text, item)


async def blocker_line(request: Request, channel: str, fact: Fact) -> Line:
    """With who can clear it: whom it waits on, or else whoever has the next move on the task that it waits for."""
    i18n, me, promise = request.i18n, request.asker.id, fact.commitment
    names = {one.person.id: one.person.name for one in await _people(request, channel)}
    wait = (promise and promise.wait) or fact.first
    tasks = await request.view.tasks(refs=wait.blockers if promise else wait.tasks, states=["open"])
    users = {wait.waits_on.id} if wait.waits_on else {user for task in tasks for user in _next_move(task, me)}
    parts = [blocker_title(fact)]
    if promise and promise.condition:
        parts.append(i18n("fact.condition", condition=shorten(promise.condition, TITLE)))
    if who := ", ".join(sorted(names[user] for user in users - {me} if user in names)):
        parts.append(i18n("round.can_clear", names=shorten(who, MOST_NAMES)))
    return _line("blockers", " · ".join(parts), fact, *tasks)


async def with_names(request: Request, channel: str, lines: Sequence[Line]) -> list[Line]:
    """A blocker that does not yet say who can clear it gets the members whom it names."""
    labels = [catalogue(language)["round.can_clear"].partition("{")[0] for language in NAMES]
    bare = [one for one in lines if one.section == "blockers" and not any(label in one.text for label in labels)]
    members = [one for one in await _people(request, channel) if one.present] if bare else []
    return [replace(one, clears=_named(one.text, members, request.asker.id) if one in bare else "") for one in lines]


def blocker_title(fact: Fact) -> str:
    """The rules keep the heading that it stood under."""
    heading = next((found.end for found in find_headings(fact.text) if found.start == 0), 0)
    return shorten(fact.text[heading:] or fact.text, TITLE)


def _line(section: Section, text: str, *evidence: Fact | Task) -> Line:
    sources = tuple(dict.fromkeys(episodes_behind(evidence)))
    return Line(
        section, " ".join(redact(text).split()), tuple(map(identity, evidence)), address_of(evidence[0]), sources
    )


def _title(item: Fact | Task) -> str:
    return shorten(f"{item.ref} {item.title}" if isinstance(item, Task) else title_of(item), TITLE)


async def _people(request: Request, channel: str) -> list[Colleague]:
    return await request.services.access.people(Destination(user=request.asker.id, channel=channel, alone=False))


def _named(text: str, members: Sequence[Colleague], me: str) -> str:
    """By a whole name as it is spelt, or a given name that only one of them has. The longest name counts first."""
    bearers: dict[str, set[str]] = {}
    for one in members:
        for name in filter(str.strip, (one.person.name, *one.other_names)):
            for form in (name, f"{name[-2:]}님" if HANGUL.match(name) else name.split()[0]):
                bearers.setdefault(form, set()).add(one.person.id)
    forms = sorted((form for form in bearers if len(form) > 1 and form in text), key=len, reverse=True)
    found = re.findall(rf"(?<![^\s@(,:])({'|'.join(map(re.escape, forms))})(?![A-Za-z\d])", text) if forms else []
    users = {user for form in found if len(bearers[form]) == 1 for user in bearers[form]} - {me}
    return shorten(", ".join(sorted(one.person.name for one in members if one.person.id in users)), MOST_NAMES)


def _next_move(task: Task, me: str) -> Collection[str]:
    if task.is_change and task.reviewers - {me} and not task.draft:
        return task.reviewers
    return (not task.is_change and task.assignees) or [whom_to_ask(task, me) or me]
