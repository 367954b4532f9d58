"""Reminders: setting one by command, their list, their buttons, and their arrival."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from bot.core.places import channel_of
from bot.people.reminders import MOST, MOST_CHARACTERS, USUAL_HOUR, Reminder, Reminders, Repeat, Schedule
from bot.phrases.reminders import read_reminder
from bot.reply import Button, Reply, Row, Span, row, say
from bot.reply.catalogue import Localizer
from bot.reply.plain import LINE, plain
from bot.skills.account.forgetting import privately
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.round.listing import round_rows
from memory.domain.dates.when import View
from memory.domain.episodes import digest
from memory.domain.words import shorten

LATE = timedelta(minutes=5)


@skill("remind", command="remind|리마인드")
async def remind(request: Request) -> Reply:
    i18n, now = request.i18n, request.asker.local(request.i18n.now)
    if (wanted := read_reminder(request.argument, now, request.holidays)) is None:
        return say(i18n("reminder.usage"))
    due, repeat = wanted.due, None
    if wanted.every:
        repeat = Repeat(every=wanted.every, weekdays=wanted.weekdays, day=wanted.monthday, start=due)
        wall = now.astimezone(ZoneInfo(wanted.zone or request.asker.zone)).replace(tzinfo=None)
        due = repeat.after(wall, request.holidays)
    schedule = Schedule(due=due, zone=wanted.zone, repeat=repeat, language=i18n.language)
    return await set_reminder(request, wanted.text, schedule, [request.episode.id])


async def set_reminder(request: Request, text: str, schedule: Schedule, uses: Sequence[str]) -> Reply:
    i18n, services, reminders = request.i18n, request.services, Reminders(request.services.memory)
    if (due := schedule.moment(request.asker)) and due <= i18n.now:
        return say(i18n("reminder.past", time=i18n.moment(due)))
    if len(text) > MOST_CHARACTERS:
        return say(i18n("reminder.too_long", most=MOST_CHARACTERS))
    if sum(not one.schedule.ended_at for one in await reminders.of(request.asker)) >= MOST:
        return say(i18n("reminder.too_many", most=MOST))
    made = await reminders.add(digest(request.episode.id, "reminder"), request.episode, text, schedule, uses)
    undo = undo_button(i18n, made, made.schedule.changed(ended_at=i18n.now))
    lead = i18n("reminder.scheduled" if schedule.runs or schedule.channel else "reminder.set")
    rows = [row("text", lead, *await described(request, made), buttons=(undo,))]
    asked_in = (channel_of(entry.place or "") for entry in await services.memory.journal.entries(uses))
    periods = [(await services.channels.get(channel)).retention_days for channel in asked_in if channel]
    days = min(filter(None, [*periods, (await services.workspace.get("")).retention_days]), default=None)
    if days and (schedule.repeat or not due or due > i18n.now + timedelta(days)):
        rows.append(row("note", i18n("reminder.retention", days=days)))
    if request.to.terminal:
        rows.append(row("note", i18n("reminder.terminal")))
    return Reply(tuple(rows))


@skill("reminders", command="reminders|(?:리마인더|리마인드|알림) 목록|리마인더")
async def reminders(request: Request) -> Reply:
    reply = Reply(tuple(await listing(replace(request, view=await request.private_view()))))
    return await privately(request, reply, say(request.i18n("reminder.privately")))


async def listing(request: Request) -> list[Row]:
    i18n = request.i18n
    rows = [
        row(
            "bullet",
            *await described(request, one),
            buttons=(
                i18n.button("cancel", one.episode.id),
                *(_snooze_buttons(i18n, one) if one.schedule.due and not one.schedule.repeat else ()),
            ),
        )
        for one in await Reminders(request.services.memory).of(request.asker)
        if not one.schedule.ended_at
    ]
    return [*rows, *await round_rows(request)] or [row("text", i18n("reminder.none"))]


@skill("cancel")
async def cancel(request: Request) -> Reply:
    found = await Reminders(request.services.memory).get(request.asker.id, request.argument)
    return await reschedule(request, found, found.schedule.changed(ended_at=request.i18n.now) if found else None)


@skill("snooze")
async def snooze(request: Request) -> Reply:
    """One that recurs goes on as it was, and comes once more besides."""
    (key, length), i18n, reminders = request.argument.split(), request.i18n, Reminders(request.services.memory)
    found = await reminders.get(request.asker.id, key)
    if found is None or (found.schedule.ended_at and not found.schedule.came):
        return say(i18n("reminder.gone"))
    found = await _snoozed(request, found) or found
    schedule, due = found.schedule, found.schedule.moment(request.asker)
    to_come = due and not (schedule.ended_at or schedule.repeat)
    since = max(due, i18n.now) if due and to_come else i18n.now
    schedule = schedule.changed(watch=schedule.watch if to_come else None).at(since + timedelta(hours=1))
    if length == "day":
        day = View(request.asker.local(since), "future", request.holidays).after(1, "business day")
        schedule = schedule.changed(due=datetime.combine(day, USUAL_HOUR), zone="")
    return await (once_more if found.schedule.repeat else reschedule)(request, found, schedule)


async def once_more(request: Request, recurring: Reminder, schedule: Schedule) -> Reply:
    """Each occurrence comes once more at most, and never together with the next."""
    if schedule.moment(request.asker) == recurring.schedule.moment(request.asker):
        return Reply((row("text", request.i18n("reminder.set"), *await described(request, recurring)),))
    schedule = schedule.changed(repeat=None, moved_from=None, snoozes=_occurrence(recurring))
    if snoozed := await _snoozed(request, recurring):
        return await reschedule(request, snoozed, schedule)
    return await set_reminder(request, recurring.episode.text, schedule, recurring.episode.uses)


async def _snoozed(request: Request, recurring: Reminder) -> Reminder | None:
    own = await Reminders(request.services.memory).of(request.asker)
    return next((o for o in own if o.schedule.snoozes == _occurrence(recurring) and not o.schedule.ended_at), None)


def _occurrence(recurring: Reminder) -> str:
    return f"{recurring.episode.id} {recurring.schedule.due}"


@skill("undo reminder")
async def undo(request: Request) -> Reply:
    _, key, before = request.argument.split(":", 2)
    found = await Reminders(request.services.memory).get(request.asker.id, key)
    i18n, schedule = request.i18n, Schedule.model_validate_json(before)
    if found and not schedule.ended_at and (due := schedule.moment(request.asker)) and due <= i18n.now:
        if not schedule.repeat:
            return say(i18n("reminder.past", time=i18n.moment(due)))
        schedule = schedule.following(i18n.now, request.asker, request.holidays)
    return await reschedule(request, found, schedule)


async def reschedule(request: Request, reminder: Reminder | None, schedule: Schedule | None) -> Reply:
    i18n = request.i18n
    if not (reminder and schedule) or (reminder.schedule.ended_at and schedule.ended_at):
        return say(i18n("reminder.gone"))
    if (changed := await Reminders(request.services.memory).change(reminder, schedule)) is None:
        return say(i18n("reminder.gone"))
    lead = i18n("reminder.cancelled" if schedule.ended_at else "reminder.set")
    undo = undo_button(i18n, reminder, reminder.schedule)
    return Reply((row("text", lead, *await described(request, changed), buttons=(undo,)),))


@skill("reminder")
async def arrival(request: Request) -> Reply:
    """Empty if it was erased in the meantime."""
    if (found := await Reminders(request.services.memory).get(request.asker.id, request.argument)) is None:
        return Reply()
    request, watch = await request.speaking(found.schedule.language), found.schedule.watch
    i18n, alone, source = request.i18n, request.to.alone, found.episode.source
    if found.schedule.notice:
        return say(found.episode.text)
    link = (" ", Span(f"[{i18n('fact.source')}]", source)) if alone and source else ()
    rows = [row("text", "⏰ ", found.episode.text, *link)]
    if watch:
        promise = await watch.promise(request.view)
        rows += [plain(item, i18n) for item in await request.view.evidence([promise.id if promise else watch.task])]
    return Reply((*rows, *footer(request, found)))


def footer(request: Request, reminder: Reminder) -> list[Row]:
    i18n, due = request.i18n, request.to.due_at
    late = [row("note", i18n("reminder.late", time=i18n.moment(due)))] if due and i18n.now - due > LATE else []
    if not request.to.alone:
        return [*late, row("note", i18n("reminder.by", name=request.asker.name))]
    stop = [i18n.button("cancel", reminder.episode.id)] if reminder.schedule.repeat else []
    return [*late, row("note", buttons=(*_snooze_buttons(i18n, reminder), *stop))]


@skill("schedule_ended")
async def schedule_ended(request: Request) -> Reply:
    found = await Reminders(request.services.memory).get(request.asker.id, request.argument)
    if found is None:
        return Reply()
    i18n = (await request.speaking(found.schedule.language)).i18n
    return say(i18n("reminder.no_promise" if found.schedule.watch else "reminder.no_channel", text=found.episode.text))


async def described(request: Request, reminder: Reminder) -> list[Span]:
    schedule = reminder.schedule
    promise = schedule.watch and await schedule.watch.promise(request.view)
    which = f": “{shorten(promise.text, LINE)}” ({promise.owner.name})" if promise else ""
    return [Span(reminder.episode.text, bold=True), Span(f" · {await timing(request, schedule)}{which}")]


async def timing(request: Request, schedule: Schedule) -> str:
    i18n, directory, parts = request.i18n, request.services.directory, list[str]()
    due, repeat, watch = schedule.moment(request.asker), schedule.repeat, schedule.watch
    if repeat:
        days = ", ".join(i18n("date.weekdays").split()[day] for day in repeat.weekdays)
        key = f"repeat.{repeat.every}{'s' if repeat.interval > 1 else ''}"
        day = repeat.day or repeat.start.day
        rule = i18n(
            key, count=repeat.interval, days=days, day=i18n("repeat.last" if day == 31 else "repeat.nth", day=day)
        )
        parts.append(f"{rule} {repeat.start:%H:%M} {schedule.zone}".strip())
    if due:
        parts.append(i18n("reminder.next", time=i18n.moment(due)) if repeat else i18n.moment(due))
    if watch:
        kind = "task" if watch.task else "reply" if watch.replier else "answer" if watch.answer else "promise"
        name = (await directory.profile(watch.replier)).person.name if watch.replier else ""
        parts.append(i18n(f"{'unless' if due else 'once'}.{kind}", task=watch.task, name=name))
    if channel := (await directory.channels()).get(schedule.channel):
        parts.append(f"#{channel.name}")
    return " · ".join(parts)


def undo_button(i18n: Localizer, reminder: Reminder, before: Schedule) -> Button:
    return i18n.button("undo", f"reminder:{reminder.episode.id}:{before.model_dump_json(exclude_defaults=True)}")


def _snooze_buttons(i18n: Localizer, reminder: Reminder) -> list[Button]:
    return [
        replace(i18n.button("snooze", f"{reminder.episode.id} {length}"), label=i18n(f"reminder.snooze_{length}"))
        for length in ("day", "hour")
    ]
