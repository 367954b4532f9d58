"""Posting replies to Slack, whole and once."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from slack_sdk.errors import SlackApiError
from slack_sdk.models.messages.chunk import Chunk, MarkdownTextChunk, TaskUpdateChunk
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.core.places import Destination
from bot.reply import Reply, Row, Step
from bot.reply.markdown import to_markdown
from bot.reply.outbox import DESTINATION, STALE
from bot.slack.blocks import Block, home, messages, modal, notice, preview
from bot.slack.connection import UNREACHABLE, Slack, cause_of
from bot.slack.manifest import AGENT_SCOPE
from memory.domain.episodes import Episode
from memory.ports import Clock

RESPONSE_URL_USES = 5
WORKING, KEPT = "eyes", "memo"
ASKS_AGAIN = timedelta(minutes=10)
_NO_AGENTS = ("feature_disabled", "feature_not_enabled", "missing_scope", "not_authorized", "unknown_method")
_UNCHANGEABLE = ("message_not_found", "cant_update_message", "edit_window_closed", "block_mismatch", "invalid_blocks")


class SlackSurface:
    def __init__(self, slack: Slack, clock: Clock) -> None:
        self._client, self._team, self._clock = slack.client, slack.team, clock
        self._is_agent, self._refused_at = AGENT_SCOPE in slack.scopes, datetime.min.replace(tzinfo=UTC)

    async def working(self, to: Destination, busy: bool) -> None:
        if to.message:
            react = self._client.reactions_add if busy else self._client.reactions_remove
            with suppress(SlackApiError, *UNREACHABLE):
                await react(channel=to.channel, timestamp=to.message, name=WORKING)
        if to.session and not busy:
            with suppress(SlackApiError, *UNREACHABLE):
                await self._client.agents_sessions_setStatus(
                    channel_id=to.channel, thread_ts=to.thread, status="active"
                )

    async def begin_session(self, to: Destination) -> bool:
        if not self._is_agent or self._clock() - self._refused_at < ASKS_AGAIN:
            return False
        try:
            await self._client.agents_sessions_setStatus(
                channel_id=to.channel, thread_ts=to.thread, status="processing", initiator_user_id=to.user
            )
        except (SlackApiError, *UNREACHABLE) as error:
            if isinstance(error, SlackApiError) and cause_of(error) in _NO_AGENTS:
                self._refused_at = self._clock()
            return False
        return True

    async def stream(self, to: Destination, rows: Sequence[Row], step: Step | None) -> str | None:
        chunks: list[Chunk] = [MarkdownTextChunk(text=f"{to_markdown(rows)}\n\n")] if rows else []
        chunks += [TaskUpdateChunk(id=step.id, title=step.title, status=step.status)] if step else []
        try:
            if to.stream:
                await self._client.chat_appendStream(channel=to.channel, ts=to.stream, chunks=chunks)
                return to.stream
            begun = await self._client.chat_startStream(
                channel=to.channel,
                thread_ts=to.thread or "",
                chunks=chunks,
                recipient_user_id=to.user,
                recipient_team_id=self._team,
            )
        except (SlackApiError, *UNREACHABLE):
            return None
        return str(begun["ts"])

    async def open_window(self, to: Destination, text: str) -> str | None:
        try:
            opened = await self._client.views_open(trigger_id=to.trigger, view=notice(text))
        except (SlackApiError, *UNREACHABLE):
            return None
        return str(opened["view"]["id"])

    async def post(self, key: str, to: Destination, reply: Reply, *, again: bool) -> None:
        if reply.window:
            await self._fill(reply.window, to, reply)
        if file := reply.attachment:
            channel, title = await self._direct(to.user), f"{file.name} ({key[:8]})"
            if not (again and title in await self._posted(channel, Destination(user=to.user))):
                await self._client.files_upload_v2(channel=channel, filename=file.name, title=title, content=file.text)
        if to.home is not None and reply.rows:
            await self._client.views_publish(user_id=to.user, view=home(reply.rows, reply.home or to.home))
        elif reply.rows:
            await self._messages(key, to, reply, again)

    async def mark_kept(self, episode: Episode) -> None:
        channel, ts = episode.origin.split(":")
        with suppress(SlackApiError, *UNREACHABLE):
            await self._client.reactions_add(channel=channel, timestamp=ts, name=KEPT)

    async def _fill(self, window: str, to: Destination, reply: Reply) -> None:
        if reply.form:
            back = DESTINATION.dump_python(replace(to, trigger=None), mode="json", exclude_defaults=True)
            view = modal(reply.form, json.dumps({"value": reply.form.value, "to": back}, ensure_ascii=False))
        else:
            view = notice(next((line.text for line in reply.rows if line.text), "–"))
        try:
            await self._client.views_update(view_id=window, view=view)
        except SlackApiError as error:
            if cause_of(error) != "not_found":  # they have closed it
                raise

    async def _direct(self, user: str) -> str:
        return str((await self._client.conversations_open(users=user))["channel"]["id"])

    async def _messages(self, key: str, to: Destination, reply: Reply, again: bool) -> None:
        pages, text = messages(reply.rows, thumbs=to.session), preview(reply.rows)
        for number, blocks in enumerate(pages):
            blocks[0]["block_id"] = f"{key}:{number}"
        if to.response_url:
            # What a response_url cannot carry goes to the asker's DM, which has the same audience.
            if len(pages) <= RESPONSE_URL_USES and await self._respond(to, to.response_url, pages, text):
                return
            to = Destination(user=to.user)
        if to.ephemeral:
            for blocks in pages:  # not in a thread, where it would show only if the thread had replies
                await self._client.chat_postEphemeral(channel=to.channel, user=to.user, blocks=blocks, text=text)
            return
        channel = to.channel or await self._direct(to.user)
        if to.stream and await self._finish(to.stream, channel, pages[0], text):
            pages = pages[1:]
        posted = await self._posted(channel, to) if again else set()
        for blocks in pages:
            if blocks[0]["block_id"] not in posted:
                await self._client.chat_postMessage(
                    channel=channel,
                    thread_ts=to.thread,
                    blocks=blocks,
                    text=text,
                    unfurl_links=False,
                    unfurl_media=False,
                )

    async def _finish(self, stream: str, channel: str, blocks: list[Block], text: str) -> bool:
        """The reply takes the place of what was streamed. False if that message cannot be changed."""
        with suppress(SlackApiError):  # Stop, or an earlier try, has ended it
            await self._client.chat_stopStream(channel=channel, ts=stream)
        try:
            await self._client.chat_update(channel=channel, ts=stream, blocks=blocks, text=text)
        except SlackApiError as error:
            if cause_of(error) not in _UNCHANGEABLE:
                raise
            return False
        return True

    async def _respond(self, to: Destination, url: str, pages: list[list[Block]], text: str) -> bool:
        """False if the URL is spent or has expired."""
        webhook = AsyncWebhookClient(url, timeout=15)
        webhook.proxy = self._client.proxy
        for blocks in pages:
            body = {
                "response_type": "ephemeral",
                "replace_original": False,
                "text": text,
                "blocks": blocks,
            }
            response = await webhook.send_dict(body | ({"thread_ts": to.thread} if to.thread else {}))
            if response.status_code in (404, 410):
                return False
            if response.status_code != 200:
                raise ConnectionError(f"response_url answered {response.status_code}")
        return True

    async def _posted(self, channel: str, to: Destination) -> set[str]:
        """The block ids and file titles of what is there already."""
        if to.thread:
            pages = await self._client.conversations_replies(
                channel=channel, ts=to.thread, oldest=to.message, limit=200
            )
        else:
            oldest = to.message or f"{((to.due_at or self._clock()) - 2 * STALE).timestamp():f}"
            pages = await self._client.conversations_history(channel=channel, oldest=oldest, limit=200)
        found = [message async for page in pages for message in page["messages"]]
        files = {file.get("title") for message in found for file in message.get("files", ())}
        return files | {block.get("block_id") for message in found for block in message.get("blocks", ())}
