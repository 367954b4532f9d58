"""Fires the reminders that are due. Each occurrence is a request with a key of its own, so the outbox sends it once."""

from dataclasses import replace
from datetime import datetime

from bot.core.places import LOCAL_USER, Destination
from bot.intake.intake import Intake
from bot.people.reminders import LINGERS, Reminder, Reminders, Watch
from bot.services import Services
from memory.domain.commitments import Status
from memory.domain.episodes import Role
from memory.journal.rows import Learning
from memory.learn.people import public_holidays


class Alarms:
    def __init__(self, services: Services, intake: Intake) -> None:
        self._services, self._intake, self._reminders = services, intake, Reminders(services.memory)

    async def check(self, only_events: str) -> None:
        """Slack's people are left to the server, and the terminal's own user to the terminal."""
        services, failing = self._services, await self._services.jobs.failures.keys("reminder")
        for reminder in await self._reminders.everyones():
            key, ended = f"{reminder.episode.speaker.id} {reminder.episode.id}", reminder.schedule.ended_at
            if only_events and reminder.schedule.due:
                continue
            if ended and services.clock() - ended > LINGERS:
                await services.memory.forget([reminder.episode.id])
            elif not ended and key not in failing and services.serving != (reminder.episode.speaker.id == LOCAL_USER):
                await services.jobs.run("reminder", key)

    async def fire_if_due(self, key: str) -> None:
        services, now = self._services, self._services.clock()
        if (reminder := await self._reminders.get(*key.split())) is None or reminder.schedule.ended_at:
            return
        profile, schedule = await services.directory.profile(reminder.episode.speaker.id), reminder.schedule
        if profile.deactivated:
            await services.memory.forget([reminder.episode.id])
            return
        owner, due = profile.person, schedule.moment(profile.person)
        if due and due > now:
            return
        happened = schedule.watch is not None and await self._happened(schedule.watch, reminder)
        if not due and happened is False:
            return
        to = Destination(user=owner.id, due_at=due or now, terminal=not services.serving)
        skill = "scheduled" if schedule.runs else "reminder"
        following = schedule.following(now, owner, public_holidays((await services.people.get(owner.id)).country))
        if not due and happened is None:
            skill, following = "schedule_ended", schedule.changed(ended_at=now)
        elif schedule.channel:
            if (
                schedule.channel
                in (await services.directory.channels(owner.id)).keys() & await services.directory.channels()
            ):
                to = replace(to, channel=schedule.channel, alone=False)
            else:
                skill, following = "schedule_ended", schedule.changed(ended_at=now)
        if due and happened:
            following = schedule.changed(ended_at=now)
        else:  # first, so that a crash before the next line repeats a request that is ignored
            await self._intake.press(f"reminder {key} {schedule.due}", owner, skill, reminder.episode.id, to)
        await self._reminders.change(reminder, following)

    async def _happened(self, watch: Watch, reminder: Reminder) -> bool | None:
        """As far as its owner may see. None if its promise is gone."""
        services, since = self._services, reminder.episode.said_at
        channel, _, ts = watch.thread.partition(":")
        to = Destination(user=reminder.episode.speaker.id, channel=channel, thread=ts or None)
        view = services.memory.view((await services.access.audience(to)).viewer)
        if watch.task:
            return any(task.state != "open" for task in await view.tasks(refs=[watch.task]))
        # First, since an edited message may have no promise until it has been read again.
        said_in = [claim.episode for claim in await view.claims(ids=[watch.fact])]
        unread = await view.episodes(ids=said_in, learning=[Learning.PENDING, Learning.PROVISIONAL])
        if (fact := await watch.promise(view)) and fact.commitment:
            return fact.status is not Status.REQUESTED if watch.answer else not fact.commitment.is_open
        if watch.fact:
            return False if unread else None
        if f"channel:{channel}" not in view.viewer.places:
            return False
        said = await view.episodes(
            threads=[watch.thread], speakers=[watch.replier], roles=[Role.STATEMENT], since=since
        )
        if any(not message.via for message in said):
            return True
        return any(_is_by(message, watch.replier, since) for message in await services.directory.thread(channel, ts))


def _is_by(message: dict[str, str], user: str, since: datetime) -> bool:
    return message.get("user") == user and float(message["ts"]) >= since.timestamp()
