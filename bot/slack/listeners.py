"""Bolt's listeners. Each journals what came in and returns; the ack follows, and the work goes on behind it."""

import json
import logging
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.response import BoltResponse
from sqlalchemy.exc import DBAPIError

from bot.intake import Intake
from bot.logs import report
from bot.places import Destination, user_place
from bot.reply.catalogue import catalogue, language_of
from bot.reply.outbox import DESTINATION
from bot.services import Services
from bot.slack.connection import Slack
from bot.slack.messages import Messages, Payload, episode_id, is_a_persons
from memory.domain.episodes import digest

BOLT_LOG = logging.getLogger("slack_bolt")
BOLT_LOG.setLevel(logging.ERROR)  # it warns that `authorize` makes its token unused
ANY = re.compile(".*")
DIRECTORY_EVENTS = re.compile(
    "user_change|member_(joined|left)_channel|(channel|group)_(left|deleted)|channel_(un)?shared"
)
RETRIED_FOR = timedelta(minutes=10)


def history_key(channel: str, since: datetime) -> str:
    """For the job that reads one conversation again. An hour's failures share one."""
    return f"{channel}:{int(since.timestamp()) // 3600 * 3600}"


class Listeners:
    def __init__(self, services: Services, intake: Intake, messages: Messages) -> None:
        self._services, self._intake, self._messages = services, intake, messages

    def app(self, slack: Slack) -> AsyncApp:
        async def authorize() -> AuthorizeResult:
            """Bolt's own asks Slack, and if that call fails, it acks the event and drops it."""
            return AuthorizeResult(enterprise_id=None, team_id=slack.team, bot_user_id=slack.bot_user)

        # By default Bolt acks before a listener runs, and a crash would then lose the message.
        app = AsyncApp(
            client=slack.client,
            authorize=authorize,
            process_before_response=True,
            request_verification_enabled=False,
            logger=BOLT_LOG,
        )
        app.event("message")(self.message)
        app.event("app_mention")(self.message)
        app.event(DIRECTORY_EVENTS)(self.directory_changed)
        app.event("app_home_opened")(self.home_opened)
        app.shortcut({"type": "message_action", "callback_id": ANY})(self.shortcut)
        app.command(ANY)(self.command)
        app.action(ANY)(self.button)
        app.view(ANY)(self.form)
        app.error(self.failed)
        return app

    async def message(self, event: Payload) -> None:
        channel, subtype = event["channel"], event.get("subtype", "")
        message = event.get("message", event)
        if subtype == "message_deleted":
            await self._intake.deleted(episode_id(channel, event["deleted_ts"]))
        elif message.get("subtype") == "tombstone":
            await self._intake.deleted(episode_id(channel, message["ts"]))
        elif subtype.startswith("channel_convert"):
            await self._services.directory_changed()
        elif is_a_persons(message) and (message is event or _is_an_edit(event)):
            await self.said(channel, message)

    async def directory_changed(self, event: Payload) -> None:
        await self._services.directory_changed()
        if event["type"] == "user_change" and event["user"].get("deleted"):
            await self._services.deactivate(event["user"]["id"])
        elif event["type"] in ("channel_left", "group_left"):
            await self._services.channels.set(event["channel"], listen=False)  # a new invitation is no new consent

    async def home_opened(self, event: Payload, body: Payload) -> None:
        person = (await self._services.directory.profile(event["user"])).person
        await self._intake.press(f"welcome {person.id}", person, "welcome", "", Destination(user=person.id))
        if event.get("tab") == "home":
            await self._intake.press(body["event_id"], person, "home", "", Destination(user=person.id, home=""))

    async def shortcut(self, ack: AsyncAck, body: Payload) -> None:
        directory, channel, message = self._services.directory, body["channel"]["id"], body["message"]
        person, key = (await directory.profile(body["user"]["id"])).person, episode_id(channel, message["ts"])
        to = Destination(
            user=person.id, channel=channel, thread=message.get("thread_ts"), response_url=body["response_url"]
        )
        joined = channel in await directory.channels()
        if not joined and not await self._services.memory.journal.entry(key):
            key = digest(key, person.id)  # where the bot is not present, each person keeps a private copy
        if body["callback_id"] == "forget":
            await self._intake.press(body["trigger_id"], person, "forget", f"message:{key}", to)
        elif not is_a_persons(message):
            await self._intake.press(body["trigger_id"], person, "remember", key, to)
        else:
            repository = (await self._services.channels.get(channel)).repository
            episode = await self._messages.episode(channel, message, direct=False, repository=repository)
            episode = replace(episode, id=key, place=episode.place if joined else user_place(person.id))
            await self._intake.kept_by(body["trigger_id"], person, episode, to)
        await ack()

    async def command(self, ack: AsyncAck, command: Payload) -> None:
        profile = await self._services.directory.profile(command["user_id"])
        argument, mentions = await self._messages.decode(command.get("text", ""))
        text = f"{command['command']} {argument}".strip()
        to = Destination(
            user=profile.person.id,
            channel=command["channel_id"],
            response_url=command["response_url"],
            replaces=True,
        )
        await self._intake.command(command["trigger_id"], profile.person, text, to, mentions)
        await ack(catalogue(language_of(text, profile.locale))["note.working"])

    async def button(self, ack: AsyncAck, body: Payload, action: Payload) -> None:
        person = (await self._services.directory.profile(body["user"]["id"])).person
        to = Destination(
            user=person.id,
            channel=body.get("channel", {}).get("id", ""),
            thread=body["container"].get("thread_ts") or body.get("message", {}).get("thread_ts"),
            home=body["view"].get("private_metadata", "") if "view" in body else None,
            response_url=body.get("response_url"),
            trigger=body["trigger_id"],
        )
        await self._intake.press(body["trigger_id"], person, action["action_id"].partition(":")[0], action["value"], to)
        await ack()

    async def form(self, ack: AsyncAck, body: Payload, view: Payload) -> None:
        person = (await self._services.directory.profile(body["user"]["id"])).person
        entered = {name: inputs[name] for name, inputs in view["state"]["values"].items()}
        answers = {name: (field.get("selected_option") or field).get("value") or "" for name, field in entered.items()}
        asked = json.loads(view["private_metadata"])
        to = DESTINATION.validate_python(asked["to"])
        await self._intake.press(view["id"], person, view["callback_id"], asked["value"], to, answers)
        await ack()

    async def failed(self, error: Exception, body: dict[str, Any]) -> BoltResponse:
        """An event that could not be journaled gets no ack, so Slack sends it again. A command is not resent."""
        reference, event = report(error), body.get("event", {})
        if event.get("type") in ("message", "app_mention"):  # Slack's retries may all fail too
            with suppress(DBAPIError):  # then the heartbeat fails as well, and that counts as an outage
                key = history_key(event["channel"], self._services.clock() - RETRIED_FOR)
                await self._services.jobs.failures.record("history", key, error)
        if "command" not in body:
            return BoltResponse(status=500)
        text = catalogue(language_of(body.get("text", ""), ""))["note.failure"]
        return BoltResponse(status=200, body=text.format(reference=reference))

    async def said(self, channel: str, message: Payload, *, missed: bool = False) -> None:
        options, direct = await self._services.channels.get(channel), channel.startswith("D")
        unannounced = missed and options.announced_at and float(message["ts"]) < options.announced_at.timestamp()
        addressed = direct or self._messages.mentions_bot(message)
        revises = "edited" in message and await self._services.memory.journal.entry(episode_id(channel, message["ts"]))
        if "edited" in message and not revises:
            await self._intake.edited_elsewhere(episode_id(channel, message["ts"]))
        if not (addressed or (options.listen and not unannounced) or revises):
            return
        episode = await self._messages.episode(channel, message, direct=direct, repository=options.repository)
        thread = message.get("thread_ts") or (None if direct else message["ts"])
        to = Destination(user=message["user"], channel=channel, alone=direct, thread=thread, message=message["ts"])
        await self._intake.message(episode, to, missed=missed)


def _is_an_edit(event: Payload) -> bool:
    """A link preview or a reply in its thread also changes a message."""
    before, after = event.get("previous_message") or {}, event["message"]
    return "edited" in after and before.get("text") != after.get("text")
