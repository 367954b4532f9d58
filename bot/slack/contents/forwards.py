"""A forwarded message as its author's words, in the place to which it was forwarded."""

from dataclasses import replace
from datetime import UTC, datetime

from slack_sdk.errors import SlackApiError
from yarl import URL

from bot.services import Services
from bot.slack.connection import cause_of
from bot.slack.contents.files import LeftOutError
from bot.slack.messages import Messages, Payload
from memory.domain.episodes import Episode, Via, digest


def forwards_in(message: Payload) -> list[Payload]:
    """Not a link's preview. Nor anything that was posted through an app, which can name any author."""
    cards = () if "bot_id" in message else message.get("attachments") or ()
    return [card for card in cards if card.get("is_share") and card.get("channel_id") and card.get("ts")]


def original_of(card: Payload, messages: Messages) -> str:
    return messages.id_of(card["channel_id"], card["ts"])


def thread_of(card: Payload) -> str:
    return f"{card['channel_id']}:{URL(card.get('from_url', '')).query.get('thread_ts', card['ts'])}"


def wording_of(card: Payload) -> str:
    return digest(ascii(card.get("text")))


async def forward(services: Services, messages: Messages, card: Payload, part: Episode) -> Episode:
    """`part` has its id, place and time. What could not have been kept where it was said is not kept here either."""
    try:
        author = await messages.profile(card["author_id"]) if card.get("author_id") else None
    except SlackApiError as error:
        if cause_of(error) not in ("user_not_found", "user_not_visible"):
            raise
        author = None
    if author is None or author.bot:
        raise LeftOutError("forward")
    written_at = min(datetime.fromtimestamp(float(card["ts"]), UTC), part.said_at)
    thread = await services.threads.get(thread_of(card))
    restricted = thread.covers("off_record", written_at) or thread.covers("isolated", written_at)
    text, mentions = await messages.decode(card.get("text") or "")
    original = original_of(card, messages)
    refused = restricted or not (await services.people.get(author.person.id)).consents(written_at)
    if refused or not text or await services.memory.journal.lost_words([original]):
        raise LeftOutError("forward")
    return replace(
        part,
        via=Via.FORWARD,
        speaker=author.person,
        text=text,
        mentions=mentions,
        written_at=written_at,
        copy_of=original,
        copied_from=thread_of(card),
        version=wording_of(card),
        repository=None,  # its bare numbers are another channel's
    )
