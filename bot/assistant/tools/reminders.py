"""Setting, listing and changing reminders and schedules."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from bot.assistant.registry import Call, Outcome, ToolError, tool
from bot.assistant.shapes import Shape
from bot.assistant.tools.arithmetic import Weekday, When
from bot.assistant.tools.memory import channel_named
from bot.people.reminders import MOST_CHARACTERS, USUAL_HOUR, Reminder, Reminders, Repeat, Schedule, Watch
from bot.reply import row
from bot.reply.prose import without_marks
from bot.skills.day.reminders import once_more, reschedule, set_reminder, timing
from integrations.github import GitHubError
from memory.domain.commitments import Status
from memory.domain.facts import Fact
from memory.domain.tasks import find_tasks, split_ref
from memory.learn.dates import WEEKDAYS
from memory.recall.evidence import Evidence, MessageEvidence


class Every(Shape):
    every: Literal["day", "workday", "week", "month"]
    interval: Annotated[int, Field(ge=1, le=52)] = 1
    weekdays: list[Weekday] = Field(default=[])
    day: Annotated[int, Field(ge=0, le=31)] = 0
    """Of the month. 31 is its last."""


class Event(Shape):
    """One of these."""

    item_closes: str = ""
    """A pull request or an issue, as `owner/repo#42`, is merged or closed."""
    promise_settled: str = ""
    """The evidence id of a promise that is finished or dropped, or of a request that is answered."""
    reply_from: str = ""
    """The user id of someone who replies in the thread. It needs `when`."""
    thread_of: str = ""
    """For `reply_from`: an evidence id, unless it is this thread."""


class Wanted(Shape):
    text: Annotated[str, Field(min_length=1, max_length=MOST_CHARACTERS)]
    """What it will say, in the asker's words and without the time. With `runs`, the request that you will then get."""
    when: When | None = None
    """With `repeat`, its hour, and a day only if it starts later."""
    repeat: Every | None = None
    event: Event | None = None
    """Alone, it comes when this happens. With `when`, it comes then unless this has happened."""
    runs: bool = False
    """You write it afresh each time, as for a report."""
    channel: str | None = None
    """To post it in a channel: the name, or "" for this one. By default it goes to the asker's DM."""


@tool("acts")
async def remind(call: Call, asked: Wanted) -> Outcome:
    """Set a reminder or a schedule for the asker: once, recurring, or on an event. With no hour it comes at 09:00,
    so for what has not happened by some day, give the end of that working day.
    For their plan each morning, use `change_setting`."""
    request, i18n, text = call.request, call.request.i18n, without_marks(asked.text)
    if not (asked.when or asked.repeat or asked.event) or (asked.event and asked.channel is not None):
        raise ToolError("It needs a time or an event, and one that waits for an event goes only to the asker.")
    schedule = Schedule(language=i18n.language, runs=asked.runs, watch=asked.event and await _watch(call, asked))
    schedule = _timed(call, schedule, asked.when, asked.repeat)
    if asked.channel is not None:
        schedule = schedule.changed(channel=await postable(call, asked.channel))
        due = schedule.due or i18n.now  # fixed, so that a relative time does not drift until its Confirm
        fixed = When(year=due.year, month=due.month, day=due.day, at=due.time(), zone=schedule.zone)
        call.confirm(
            asked.model_copy(update={"channel": schedule.channel, "when": fixed}),
            row(
                "text",
                i18n(
                    "proposal.schedule_runs" if asked.runs else "proposal.schedule",
                    when=await timing(request, schedule),
                ),
            ),
            row("quote", text),
        )
    return Outcome(printed=await set_reminder(request, text, schedule, call.asked_in), lasting=True)


async def postable(call: Call, name: str) -> str:
    channel = await channel_named(call, name)
    if channel not in await call.request.services.directory.channels(call.request.asker.id):
        raise ToolError("The asker is not in that channel.")
    return channel


def _timed(call: Call, schedule: Schedule, when: When | None, every: Every | None) -> Schedule:
    request, when = call.request, when or (When(at=USUAL_HOUR) if every else None)
    if when is None:
        return schedule
    due, zone = when.placed(request)
    if every:
        now = request.i18n.now.astimezone(ZoneInfo(zone or request.asker.zone)).replace(tzinfo=None)
        days = sorted({*map(WEEKDAYS.index, every.weekdays)}) or [due.weekday()]
        kind = "week" if every.weekdays and every.every == "day" else every.every
        if kind == "month" and every.weekdays:
            raise ToolError("A monthly one comes on a day of the month, not on a weekday.")
        repeat = Repeat(every=kind, weekdays=tuple(days), day=every.day or due.day, start=due)
        due = repeat.after(now, request.holidays)  # the interval counts from the first one
        schedule = schedule.changed(repeat=repeat.model_copy(update={"start": due, "interval": every.interval}))
    schedule = schedule.changed(due=due, zone=zone, ended_at=None, came=False)
    if (moment := schedule.moment(request.asker)) and moment <= request.i18n.now:
        raise ToolError(f"{request.i18n.moment(moment)} has passed. Ask for another time.")
    return schedule


async def _watch(call: Call, asked: Wanted) -> Watch:
    request, event = call.request, asked.event or Event()
    if event.item_closes:
        return Watch(task=await _open_item(call, event.item_closes))
    if event.promise_settled:
        fact = call.item(event.promise_settled)
        if not (isinstance(fact, Fact) and fact.commitment and fact.commitment.is_open):
            raise ToolError("That is no open promise.")
        answer, thread = fact.status is Status.REQUESTED, request.episode.thread  # which may be an isolated one
        return Watch(fact=fact.id, answer=answer, thread=thread)
    said = request.episode
    if event.thread_of and isinstance(item := call.item(event.thread_of), Fact | MessageEvidence):
        key = item.first.episode if isinstance(item, Fact) else item.id
        said = next(iter(await request.view.episodes(ids=[key])), said)
    if not (event.reply_from and asked.when and said.place.startswith("channel:")):
        raise ToolError("Daybook can see a reply only in a channel's thread, and by a set time. Set a plain reminder.")
    return Watch(replier=(await call.person(event.reply_from)).id, thread=said.thread)


async def _open_item(call: Call, words: str) -> str:
    request, github = call.request, call.request.services.github
    for ref in find_tasks(words, request.episode.repository)[:1]:
        repository, number = split_ref(ref)
        try:
            allowed = github and await request.services.access.may_read(repository, request.to)
            item = await github.item(repository, number) if github and allowed else None
        except GitHubError:
            raise ToolError("GitHub could not be read just now.") from None
        if item and item.state != "open":
            raise ToolError(f"It is {item.state} already.")
        if item:
            return ref
    raise ToolError("No such item can be read from here. Name it as owner/repo#42.")


class Listing(Shape):
    pass


@tool("acts")
async def show_reminders(call: Call, _: Listing) -> Outcome:
    """Show the asker their reminders and schedules, each with Cancel and Snooze. Nobody else sees the list."""
    request = call.request
    own = await Reminders(request.services.memory).of(request.asker) if request.to.alone else []
    return Outcome(printed=await call.skill("reminders"), evidence=await _promises(call, own))


async def _promises(call: Call, reminders: list[Reminder]) -> list[Evidence] | None:
    """Those that the reply names. As evidence, so that the record of the reply is erased with them."""
    watches = filter(None, (one.schedule.watch for one in reminders))
    return [found for watch in watches if (found := await watch.promise(call.request.view))] or None


class Changed(Shape):
    reminder: str
    """Its id in `reminders`, which you have only when you are alone with the asker."""
    to: When | None = None
    """Its new time. Leave it out to cancel."""
    again: bool = False
    """A recurring one has come, and they want it once more besides its next time."""


@tool("acts")
async def change_reminder(call: Call, asked: Changed) -> Outcome:
    """Cancel a reminder or a schedule, or snooze or move its next time. For a new pattern, set it anew."""
    if (found := call.reminders.get(asked.reminder)) is None:
        raise ToolError("No reminder has that id. Use show_reminders.")
    schedule = found.schedule
    if asked.to is None:
        schedule = schedule.changed(ended_at=call.request.i18n.now)
    elif schedule.channel:
        raise ToolError("A channel's schedule can only be cancelled, and set anew.")
    else:
        moved = _timed(call, schedule, asked.to, None)
        if schedule.repeat and not schedule.ended_at and (asked.again or asked.to.unit in ("minute", "hour")):
            return Outcome(printed=await once_more(call.request, found, moved))
        if schedule.repeat and (moment := moved.moment(call.request.asker)):  # its pattern keeps its own clock
            wall = moment.astimezone(schedule.clock(call.request.asker)).replace(tzinfo=None)
            moved = moved.changed(due=wall, zone=schedule.zone, moved_from=schedule.moved_from or schedule.due)
        schedule = moved.changed(watch=None) if schedule.ended_at or not schedule.due else moved
    return Outcome(printed=await reschedule(call.request, found, schedule), evidence=await _promises(call, [found]))
