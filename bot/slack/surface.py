"""Posting replies to Slack, whole and once."""

import json
from contextlib import suppress
from dataclasses import replace

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.core.places import Destination
from bot.reply import Reply
from bot.reply.outbox import DESTINATION, STALE
from bot.slack.blocks import Block, home, messages, modal, notice, preview
from bot.slack.connection import UNREACHABLE, cause_of
from memory.domain.episodes import Episode
from memory.ports import Clock

RESPONSE_URL_USES = 5
WORKING, KEPT = "eyes", "memo"


class SlackSurface:
    def __init__(self, client: AsyncWebClient, clock: Clock) -> None:
        self._client, self._clock = client, clock

    async def working(self, to: Destination, busy: bool) -> None:
        if to.message:
            react = self._client.reactions_add if busy else self._client.reactions_remove
            with suppress(SlackApiError, *UNREACHABLE):
                await react(channel=to.channel, timestamp=to.message, name=WORKING)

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
        pages, text = messages(reply.rows), preview(reply.rows)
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
            oldest = to.message or f"{(self._clock() - 2 * STALE).timestamp():f}"
            pages = await self._client.conversations_history(channel=channel, oldest=oldest, limit=200)
        found = [message async for page in pages for message in page["messages"]]
        files = {file.get("title") for message in found for file in message.get("files", ())}
        return files | {block.get("block_id") for message in found for block in message.get("blocks", ())}
