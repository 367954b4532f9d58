"""Bolt's listeners. Each journals what came in and returns; the ack follows, and the work goes on behind it.

No call to Slack comes before an ack. Where one is needed, as for a person who is not known yet, the ack goes first.
"""

import json
import logging
import re
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltContext
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.response import BoltResponse
from sqlalchemy.exc import DBAPIError
from tenacity import retry, stop_after_delay, wait_fixed

from bot.core.logs import report
from bot.core.places import Destination, user_place
from bot.core.store.presence import SILENCE
from bot.intake.intake import Intake
from bot.reply import say
from bot.reply.catalogue import catalogue, language_of
from bot.reply.outbox import DESTINATION
from bot.services import Services
from bot.slack.connection import Slack
from bot.slack.contents.apps import app_post, is_posted, words_of
from bot.slack.contents.enclosures import Enclosures
from bot.slack.contents.files import file_key, files_in, may_be_text
from bot.slack.contents.forwards import forwards_in
from bot.slack.contents.reactions import Reactions
from bot.slack.messages import Messages, Payload, is_talk, mentioned
from bot.slack.workspace_events import EVENTS, WorkspaceEvents
from memory.domain.episodes import digest

BOLT_LOG = logging.getLogger("slack_bolt")
BOLT_LOG.setLevel(logging.ERROR)  # it warns that `authorize` makes its token unused
ANY = re.compile(".*")
RETRIED_FOR = timedelta(minutes=10)


def history_key(channel: str, since: datetime) -> str:
    """For the job that reads one conversation again. An hour's failures share one."""
    return f"{channel}:{int(since.timestamp()) // 3600 * 3600}"


class Listeners:
    def __init__(
        self, services: Services, intake: Intake, messages: Messages, changes: WorkspaceEvents, slack: Slack
    ) -> None:
        self._services, self._intake, self._messages, self._changes = services, intake, messages, changes
        self.enclosures, self.reactions = Enclosures(services, slack, messages), Reactions(services, slack, messages)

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
        app.event(re.compile(EVENTS))(self.changed)
        app.event(re.compile("reaction_(added|removed)"))(self.reacted)
        app.event(re.compile("^file_(change|deleted)"))(self.file_changed)
        app.event("app_home_opened")(self.home_opened)
        app.event("agent_session_stopped")(self.stopped)
        app.shortcut({"type": "message_action", "callback_id": ANY})(self.shortcut)
        app.command(ANY)(self.command)
        app.action(ANY)(self.button)
        app.view(ANY)(self.form)
        app.error(self.failed)
        return app

    async def message(self, event: Payload, body: Payload) -> None:
        channel, subtype = event["channel"], event.get("subtype", "")
        message = event.get("message", event)
        if subtype == "message_deleted":
            await self._intake.deleted(self._messages.id_of(channel, event["deleted_ts"]))
        elif message.get("subtype") == "tombstone":
            await self._intake.deleted(self._messages.id_of(channel, message["ts"]))
        elif subtype.startswith("channel_convert"):
            await self._changes.heard(event)
        elif is_talk(message) or is_posted(message):
            before = event.get("previous_message") or {}
            if message is not event and (forwards_in(before) or files_in(before) or not before):
                following = self.enclosures.follow({self._messages.id_of(channel, message["ts"]): message})
                self._services.jobs.spawn(self._after_the_ack(following, body))
            if message is event or _is_an_edit(event):
                downloads = any(map(may_be_text, files_in(message)))
                await self._take(self.said(channel, message), body, *_people_in(message), calls_slack=downloads)

    async def reacted(self, event: Payload, body: Payload) -> None:
        await self._take(self.reactions.heard(event), body, event["user"])

    async def file_changed(self, event: Payload) -> None:
        if event["type"] == "file_deleted":
            await self._intake.deleted(file_key(event["file_id"]))
        else:
            self._services.jobs.put("file", event["file_id"])

    async def changed(self, event: Payload, body: Payload, context: AsyncBoltContext) -> None:
        await self._changes.heard(event)
        if event["type"] == "member_joined_channel" and event["user"] == context.bot_user_id and event.get("inviter"):
            to = Destination(user=event["inviter"], channel=event["channel"], ephemeral=True)
            await self._take(self._press(f"joined {to.channel} {event['event_ts']}", "history", "", to), body, to.user)

    async def home_opened(self, event: Payload, body: Payload) -> None:
        async def work() -> None:
            person = (await self._messages.profile(event["user"])).person
            await self._intake.press(f"welcome {person.id}", person, "welcome", "", Destination(user=person.id))
            if event.get("tab") == "home":
                await self._intake.press(body["event_id"], person, "home", "", Destination(user=person.id, home=""))

        await self._take(work(), body, event["user"])

    async def stopped(self, event: Payload) -> None:
        """Slack leaves it to the app to change the status, even where no replica is at work any more."""
        services, user = self._services, event["user"]
        thread = f"{event['channel']}:{event['thread_ts']}"
        await services.threads.update(thread, lambda old: {"stops": old.stops | {user: old.stops.get(user, 0) + 1}})
        to = Destination(user=user, channel=event["channel"], thread=event["thread_ts"], session=True)
        services.jobs.spawn(services.outbox.surface.working(to, False))

    async def shortcut(self, ack: AsyncAck, body: Payload) -> None:
        self._services.jobs.spawn(self._after_the_ack(self._shortcut(body), body))
        await ack()

    async def command(self, ack: AsyncAck, body: Payload) -> None:
        """The ack is empty: Slack lets nothing replace a line that it carries."""

        async def work() -> None:
            person = (await self._messages.profile(body["user_id"])).person
            argument, mentions = await self._messages.decode(body.get("text", ""))
            text = f"{body['command']} {argument}".strip()
            to = Destination(user=person.id, channel=body["channel_id"], response_url=body["response_url"])
            await self._intake.command(body["trigger_id"], person, text, to, mentions)

        await self._take(work(), body, body["user_id"], *mentioned(body.get("text", "")))
        await ack()

    async def button(self, ack: AsyncAck, body: Payload, action: Payload) -> None:
        to = Destination(
            user=body["user"]["id"],
            channel=body.get("channel", {}).get("id", ""),
            thread=body["container"].get("thread_ts") or body.get("message", {}).get("thread_ts"),
            home=body["view"].get("private_metadata", "") if "view" in body else None,
            response_url=body.get("response_url"),
            trigger=body["trigger_id"],
        )
        name, value = action["action_id"].partition(":")[0], action["value"]
        if name == "feedback":
            name, _, value = value.partition(":")
        await self._take(self._press(body["trigger_id"], name, value, to), body, to.user)
        await ack()

    async def form(self, ack: AsyncAck, body: Payload, view: Payload) -> None:
        entered = {name: inputs[name] for name, inputs in view["state"]["values"].items()}
        answers = {name: (field.get("selected_option") or field).get("value") or "" for name, field in entered.items()}
        asked = json.loads(view["private_metadata"])
        to = DESTINATION.validate_python(asked["to"])
        await self._take(self._press(view["id"], view["callback_id"], asked["value"], to, answers), body, to.user)
        await ack()

    async def failed(self, error: Exception, body: Payload) -> BoltResponse:
        """An event that could not be journaled gets no ack, so Slack sends it again. A command is not resent."""
        apology = _apology(error, body)
        with suppress(DBAPIError):  # then the heartbeat fails as well, and that counts as an outage
            await self._read_again(error, body)  # Slack's retries may all fail too
        return BoltResponse(status=200, body=apology) if "command" in body else BoltResponse(status=500)

    async def said(self, channel: str, message: Payload, *, missed: bool = False) -> None:
        options, direct = await self._services.channels.get(channel), channel.startswith("D")
        unannounced = missed and options.announced_at and float(message["ts"]) < options.announced_at.timestamp()
        addressed, key = direct or self._messages.mentions_bot(message), self._messages.id_of(channel, message["ts"])
        revises = "edited" in message and await self._services.memory.journal.entry(key)
        if "edited" in message and not revises:
            await self._intake.edited_elsewhere(key)
        wanted = addressed or (options.listen and not unannounced) or revises
        if not wanted:
            return
        if not await self._messages.is_a_persons(message):
            if not unannounced and (post := await app_post(self._messages, channel, options, message)):
                await self._intake.message(post, Destination(user=post.speaker.id, channel=channel, alone=False))
            elif revises:  # its old words go, though the new ones may not be kept
                await self._intake.deleted(key)
            return
        episode = await self._messages.episode(channel, message, direct=direct, repository=options.repository)
        thread = message.get("thread_ts") or (None if direct else message["ts"])
        to = Destination(user=message["user"], channel=channel, alone=direct, thread=thread, message=message["ts"])
        episode, failure = await self.enclosures.keep(episode, message)
        await self._intake.message(episode, to, missed=missed)
        if failure:
            raise failure  # so that the conversation is read again

    async def _press(
        self, key: str, skill: str, value: str, to: Destination, answers: dict[str, str] | None = None
    ) -> None:
        await self._intake.press(key, (await self._messages.profile(to.user)).person, skill, value, to, answers)

    async def _shortcut(self, body: Payload) -> None:
        channel, message, press = body["channel"]["id"], body["message"], body["trigger_id"]
        person = (await self._messages.profile(body["user"]["id"])).person
        key = self._messages.id_of(channel, message["ts"])
        to = Destination(
            user=person.id, channel=channel, thread=message.get("thread_ts"), response_url=body["response_url"]
        )
        joined = channel in await self._services.directory.channels()
        if not joined and not await self._services.memory.journal.entry(key):
            key = digest(key, person.id)  # where the bot is not present, each person keeps a private copy
        if body["callback_id"] == "forget":
            await self._intake.press(press, person, "forget", f"message:{key}", to)
        elif not await self._messages.is_a_persons(message):
            await self._intake.press(press, person, "remember", key, to)
        else:
            repository = (await self._services.channels.get(channel)).repository
            episode = await self._messages.episode(channel, message, direct=False, repository=repository)
            episode = replace(episode, id=key, place=episode.place if joined else user_place(person.id))
            if joined:
                episode, _ = await self.enclosures.keep(replace(episode, addressed=False), message)
            await self._intake.kept_by(press, person, episode, to)

    async def _take(
        self, work: Coroutine[Any, Any, None], body: Payload, *users: str, calls_slack: bool = False
    ) -> None:
        if self._messages.knows(users) and not calls_slack:
            await work
        else:
            self._services.jobs.spawn(self._after_the_ack(work, body))

    async def _after_the_ack(self, work: Coroutine[Any, Any, None], body: Payload) -> None:
        """Slack will not send it again. A message that is lost to a crash here is found as after any outage."""
        try:
            await work
        except Exception as error:
            apology = _apology(error, body)
            if url := body.get("response_url"):
                to = Destination(user=body.get("user_id") or body["user"]["id"], response_url=url)
                await self._services.outbox.surface.post(body["trigger_id"], to, say(apology), again=False)
            await retry(wait=wait_fixed(1), stop=stop_after_delay(2 * SILENCE))(self._read_again)(error, body)

    async def _read_again(self, error: Exception, body: Payload) -> None:
        if (event := body.get("event", {})).get("type") in ("message", "app_mention"):
            key = history_key(event["channel"], self._services.clock() - RETRIED_FOR)
            await self._services.jobs.failures.record("history", key, error, tried=False)


def _apology(error: Exception, body: Payload) -> str:
    return catalogue(language_of(body.get("text", ""), ""))["note.failure"].format(reference=report(error))


def _is_an_edit(event: Payload) -> bool:
    """A link preview or a reply in its thread also changes a message."""
    before, after = event.get("previous_message") or {}, event["message"]
    return "edited" in after and _words_in(before) != _words_in(after)


def _words_in(message: Payload) -> str:
    return words_of(message) if "bot_id" in message else message.get("text") or ""


def _people_in(message: Payload) -> list[str]:
    cards = forwards_in(message)
    named = mentioned(" ".join([_words_in(message), *(card.get("text") or "" for card in cards)]))
    return [*filter(None, (message.get("user"), *(card.get("author_id") for card in cards))), *named]
