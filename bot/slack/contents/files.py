"""The text of a file or a snippet in Slack, in passages."""

import asyncio
import textwrap
from bisect import bisect_left
from collections.abc import Collection

import aiohttp
from slack_sdk.errors import SlackApiError
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_fixed
from yarl import URL

from bot.core.textfile import decoded
from bot.phrases.privacy_requests import says_off_the_record
from bot.slack.connection import UNREACHABLE, Slack, cause_of
from bot.slack.manifest import FILES_SCOPE
from bot.slack.markup import tidy
from bot.slack.messages import Payload
from memory.domain.episodes import digest
from memory.domain.transcripts import turns_of
from memory.redact import redact

MOST_BYTES, PASSAGE_CHARACTERS, SECONDS = 100_000, 1200, 15
_TYPES = ("text/plain", "text/markdown", "text/x-markdown")


class LeftOutError(Exception):
    def __init__(self, reason: str, line: int = 0) -> None:
        self.reason, self.line = reason, line
        """`reason` names a text under `left_out`."""


def files_in(message: Payload) -> list[Payload]:
    """A deleted file leaves a stub in its message."""
    return [file for file in message.get("files") or () if file.get("mode") != "tombstone"]


def file_key(file_id: str) -> str:
    return digest("slack file", file_id)


def version_of(file: Payload) -> str:
    return f"{file.get('size')} {file.get('updated', '')}"


def is_stub(file: Payload) -> bool:
    """In a shared channel, an event has only the file's id."""
    return file.get("file_access") == "check_file_info"


def may_be_text(file: Payload) -> bool:
    is_text = file.get("mode") == "snippet" or file.get("mimetype") in _TYPES
    return is_stub(file) or (is_text and not file.get("is_external"))


class Files:
    def __init__(self, slack: Slack) -> None:
        self._slack, api = slack, URL(slack.client.base_url)
        is_slack = api.host in ("slack.com", "slack-gov.com")
        self._origin = (api.with_host(f"files.{api.host}") if is_slack else api).origin()

    async def info(self, file_id: str) -> Payload:
        try:
            return dict((await self._slack.client.files_info(file=file_id))["file"])
        except SlackApiError as error:
            if (cause := cause_of(error)) in ("file_not_found", "file_deleted", "not_visible", "access_denied"):
                raise LeftOutError("denied") from None
            if cause == "missing_scope":
                raise LeftOutError("scope") from None
            raise

    async def passages(self, file: Payload, without: Collection[str]) -> list[str]:
        """`without` names the speakers whose turns are left out. Raises LeftOutError, or what the network does."""
        if not may_be_text(file):
            raise LeftOutError("type")
        if file.get("size", 0) > MOST_BYTES:
            raise LeftOutError("size")
        if FILES_SCOPE not in self._slack.scopes:
            raise LeftOutError("scope")
        try:
            text = tidy(decoded(await self._download(file.get("url_private_download") or file.get("url_private", ""))))
        except UnicodeDecodeError:
            raise LeftOutError("encoding") from None
        return await asyncio.to_thread(_passages, text, without)  # it can take a second, and acks must not wait

    @retry(retry=retry_if_exception_type(UNREACHABLE), stop=stop_after_attempt(2), wait=wait_fixed(0.25), reraise=True)
    async def _download(self, address: str) -> bytes:
        """The token goes to Slack's own file address and no other, so no redirect is followed."""
        url, client = URL(address), self._slack.client
        if not url.absolute or url.origin() != self._origin:
            raise LeftOutError("denied")
        headers = {"Authorization": f"Bearer {client.token}"}
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(SECONDS)) as session,
            session.get(url, headers=headers, proxy=client.proxy, allow_redirects=False) as response,
        ):
            if response.status >= 500 or response.status == 429:
                response.raise_for_status()
            if response.status != 200 or response.content_type == "text/html":  # its page for signing in
                raise LeftOutError("denied")
            content = b""
            async for chunk in response.content.iter_any():
                if len(content := content + chunk) > MOST_BYTES:
                    raise LeftOutError("size")
            return content


def _passages(text: str, without: Collection[str]) -> list[str]:
    if says_off_the_record(text):
        lines = text.split("\n")
        counts = range(len(lines) + 1)  # the words may be wrapped, so no line need have all of them
        raise LeftOutError("aside", bisect_left(counts, True, key=lambda n: says_off_the_record("\n".join(lines[:n]))))
    lines = redact(text).split("\n")  # as a whole, since a key has many lines
    if passages := _split([line for line, theirs in zip(lines, turns_of(without, lines), strict=True) if not theirs]):
        return passages
    raise LeftOutError("empty")


def _split(lines: list[str]) -> list[str]:
    """At line ends, into passages that a prompt shows whole."""
    passages = [""]
    for line in lines:
        for piece in textwrap.wrap(line, PASSAGE_CHARACTERS) if len(line) > PASSAGE_CHARACTERS else [line]:
            if len(passages[-1]) + len(piece) > PASSAGE_CHARACTERS:
                passages.append("")
            passages[-1] += f"{piece}\n"
    return [passage.strip() for passage in passages if passage.strip()]
