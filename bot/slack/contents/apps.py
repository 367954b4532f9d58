"""Another app's post as an episode, where its channel has allowed that app."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.core.store.options import ChannelOptions
from bot.slack.messages import Messages, Payload
from memory.domain.episodes import APP, Episode, Person, Via

MOST_CHARACTERS = 4000


def is_posted(message: Payload) -> bool:
    """By a webhook, or under a name of the app's choice. An app's own user talks as a person does."""
    return message.get("subtype") == "bot_message"


async def app_post(messages: Messages, channel: str, options: ChannelOptions, message: Payload) -> Episode | None:
    ids = (message.get("app_id"), message.get("bot_profile", {}).get("app_id"), message.get("bot_id"))
    key = next((key for key in ids if key in options.apps), None)
    if not (key and options.listen) or float(message["ts"]) < (allowed := options.apps[key]).since.timestamp():
        return None
    app, whole = Person(f"{APP}{key}", allowed.name, allowed.zone), message | {"text": words_of(message), "blocks": ()}
    episode = await messages.episode(channel, whole, direct=False, repository=options.repository, app=app)
    return replace(episode, via=Via.APP, text=episode.text[:MOST_CHARACTERS]) if episode.text else None


def words_of(message: Payload) -> str:
    """Its text often repeats its blocks, for a notification."""
    text = message.get("text") or ""
    blocks = [block for block in message.get("blocks") or () if not (text and block.get("type") == "rich_text")]
    lines = [text, *_in_blocks(blocks)]
    for card in message.get("attachments") or ():
        if "from_url" not in card:  # a link's preview
            fields = (f"{field.get('title') or ''}: {field.get('value') or ''}" for field in card.get("fields") or ())
            shown = [*(card.get(key) for key in ("pretext", "title", "text")), *fields]
            lines += [*filter(None, shown), *_in_blocks(card.get("blocks") or ())] or [card.get("fallback") or ""]
    return "\n".join(dict.fromkeys(filter(None, lines)))


def _in_blocks(blocks: Sequence[Payload]) -> Iterator[str]:
    """Without the labels of buttons and inputs."""
    for block in blocks:
        if block.get("type") in ("rich_text_section", "rich_text_preformatted", "rich_text_quote"):
            yield "".join(part.get("text") or part.get("url") or "" for part in block.get("elements", ()))
        elif isinstance(text := block.get("text"), str):
            yield text
        elif block.get("type") not in ("actions", "input"):
            yield from _in_blocks([*([text] if text else ()), *block.get("fields", ()), *block.get("elements", ())])
