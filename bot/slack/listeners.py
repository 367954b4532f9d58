"""Bolt's listeners. Each journals what came in and returns; the ack follows, and the work goes on behind it."""

import json
import re
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.response import BoltResponse

from bot.intake import Intake
from bot.logs import report
from bot.places import Destination
from bot.reply.catalogue import catalogue, language_of
from bot.services import Services
from bot.slack.connection import Slack
from bot.slack.messages import Messages, Payload, episode_id, is_a_persons

ANY = re.compile(".*")
DIRECTORY_EVENTS = re.compile(
    "user_change|member_(joined|left)_channel|(channel|group)_(left|deleted)|channel_(un)?shared"
)


class Listeners:
    def __init__(self, services: Services, intake: Intake, messages: Messages) -> None:
        self._services, self._intake, self._messages = services, intake, messages

    def app(self, slack: Slack) -> AsyncApp:
        # By default Bolt acks before a listener runs, and a crash would then lose the message.
        app = AsyncApp(client=slack.client, process_before_response=True, request_verification_enabled=False)
        app.event("message")(self.message)
        app.event("app_mention")(self.message)
        app.event(DIRECTORY_EVENTS)(self.directory_changed)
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
            self._services.directory.changed()
        elif is_a_persons(message) and (message is event or "edited" in message):  # a link preview is no edit
            await self._said(channel, message, direct=event.get("channel_type") == "im" or channel.startswith("D"))

    async def directory_changed(self) -> None:
        self._services.directory.changed()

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
            thread=body.get("message", {}).get("thread_ts"),
            response_url=body.get("response_url"),
            trigger=body["trigger_id"],
        )
        await self._intake.press(body["trigger_id"], person, action["action_id"].partition(":")[0], action["value"], to)
        await ack()

    async def form(self, ack: AsyncAck, body: Payload, view: Payload) -> None:
        person = (await self._services.directory.profile(body["user"]["id"])).person
        answers = {name: inputs[name].get("value") or "" for name, inputs in view["state"]["values"].items()}
        text = json.dumps(answers, ensure_ascii=False)
        await self._intake.press(
            view["id"],
            person,
            view["callback_id"],
            view["private_metadata"],
            Destination(user=person.id),
            text,
        )
        await ack()

    async def failed(self, error: Exception, body: dict[str, Any]) -> BoltResponse:
        """An event that could not be journaled gets no ack, so Slack sends it again. A command is not resent."""
        reference = report(error)
        if "command" not in body:
            return BoltResponse(status=500)
        text = catalogue(language_of(body.get("text", ""), ""))["note.failure"]
        return BoltResponse(status=200, body=text.format(reference=reference))

    async def _said(self, channel: str, message: Payload, *, direct: bool) -> None:
        options = await self._services.channels.get(channel)
        addressed = direct or self._messages.mentions_bot(message)
        revises = "edited" in message and await self._services.memory.journal.entry(episode_id(channel, message["ts"]))
        if not (addressed or options.listen or revises):
            return
        episode = await self._messages.episode(channel, message, direct=direct, repository=options.repository)
        thread = message.get("thread_ts") or (None if direct else message["ts"])
        to = Destination(user=message["user"], channel=channel, alone=direct, thread=thread, message=message["ts"])
        await self._intake.message(episode, to if addressed else None)
