"""Posting replies to Slack, whole and once."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from slack_sdk.errors import SlackApiError
from slack_sdk.models.messages.chunk import Chunk, MarkdownTextChunk, TaskUpdateChunk
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.core.places import Destination
from bot.core.rate_limit import RateLimiter
from bot.reply import Reply, Row, Step, row
from bot.reply.markdown import to_markdown
from bot.reply.outbox import DESTINATION, STALE, Board, Page
from bot.slack.blocks import Block, home, messages, modal, notice, paged, preview
from bot.slack.connection import UNREACHABLE, Slack, cause_of
from bot.slack.manifest import AGENT_SCOPE
from memory.domain.episodes import Episode, digest
from memory.ports import Clock

RESPONSE_URL_USES = 5
POST_SECONDS, UPDATES = 1.1, 40
"""Slack takes about one post a second in a channel, and fifty updates a minute."""
WORKING, KEPT = "eyes", "memo"
ASKS_AGAIN = timedelta(minutes=10)
_NO_AGENTS = ("feature_disabled", "feature_not_enabled", "missing_scope", "not_authorized", "unknown_method")
_UNCHANGEABLE = ("message_not_found", "cant_update_message", "edit_window_closed", "block_mismatch", "invalid_blocks")


class SlackSurface:
    def __init__(self, slack: Slack, clock: Clock) -> None:
        self._client, self._team, self._clock = slack.client, slack.team, clock
        self._is_agent, self._refused_at = AGENT_SCOPE in slack.scopes, datetime.min.replace(tzinfo=UTC)
        self._url, self._updates = slack.url, RateLimiter(UPDATES, clock)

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

    async def show(self, key: str, to: Destination, board: Board, pages: Sequence[Page]) -> list[Page]:
        wanted, text, shown = paged(board.head, board.entries, board.more), preview(board.head), list[Page]()
        wanted += [messages([row("note", "–")])[0] for _ in pages[len(wanted) :]]
        for number, blocks in enumerate(wanted):
            blocks[0]["block_id"] = name = f"{key}:{number}"
            holds, here = digest(json.dumps(blocks)), replace(to, thread=shown[0].id if shown else None)
            page = pages[number] if number < len(pages) else None
            if page is None:
                await asyncio.sleep(POST_SECONDS if number > len(pages) else 0)
                found = (await self._posted(to.channel, here)).get(name)
                ts = found or await self._post_message(to.channel, here.thread, blocks, text)
                page = Page(ts, f"{self._url}archives/{to.channel}/p{ts.replace('.', '')}", "" if found else holds)
            if page.holds != holds and self._updates.admits(""):
                if not await self._update(page.id, to.channel, blocks, text) and not shown:
                    return [replace(one, holds=holds) for one in pages or [page]]  # someone has deleted it
                page = replace(page, holds=holds)
            shown.append(page if page.holds == holds else replace(page, holds=""))
        return shown

    async def mark_kept(self, episode: Episode) -> None:
        if not episode.origin:  # a stand-up in a digest is no message of its own
            return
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
        # A user's id will do for a post, which saves a call that Slack limits, but not for a look at the history.
        channel = to.channel if to.channel and not (again and to.channel == to.user) else await self._direct(to.user)
        if to.stream and await self._finish(to.stream, channel, pages[0], text):
            pages = pages[1:]
        posted = await self._posted(channel, to) if again else {}
        for blocks in pages:
            if blocks[0]["block_id"] not in posted:
                await self._post_message(channel, to.thread, blocks, text)

    async def _post_message(self, channel: str, thread: str | None, blocks: list[Block], text: str) -> str:
        posted = await self._client.chat_postMessage(
            channel=channel, thread_ts=thread, blocks=blocks, text=text, unfurl_links=False, unfurl_media=False
        )
        return str(posted["ts"])

    async def _finish(self, stream: str, channel: str, blocks: list[Block], text: str) -> bool:
        """The reply takes the place of what was streamed. False if that message cannot be changed."""
        with suppress(SlackApiError):  # Stop, or an earlier try, has ended it
            await self._client.chat_stopStream(channel=channel, ts=stream)
        return await self._update(stream, channel, blocks, text)

    async def _update(self, ts: str, channel: str, blocks: list[Block], text: str) -> bool:
        try:
            await self._client.chat_update(channel=channel, ts=ts, blocks=blocks, text=text)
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

    async def _posted(self, channel: str, to: Destination) -> dict[str, str]:
        """The block ids and file titles of what is there already, each with its message."""
        if to.thread:
            pages = await self._client.conversations_replies(
                channel=channel, ts=to.thread, oldest=to.message, limit=200
            )
        else:
            oldest = to.message or f"{((to.due_at or self._clock()) - 2 * STALE).timestamp():f}"
            pages = await self._client.conversations_history(channel=channel, oldest=oldest, limit=200)
        found = [message async for page in pages for message in page["messages"]]
        files = {file.get("title"): message["ts"] for message in found for file in message.get("files", ())}
        return files | {block.get("block_id"): one["ts"] for one in found for block in one.get("blocks", ())}
