"""Writing to others in Slack, in words that the asker has confirmed."""

from typing import Annotated

from pydantic import Field

from bot.assistant.registry import Call, Outcome, ToolError, tool
from bot.assistant.shapes import Shape
from bot.assistant.tools.reminders import postable
from bot.core.places import Destination
from bot.reply import Reply, Row, row, say
from bot.reply.markdown import from_markdown, to_markdown
from bot.reply.outbox import key_from
from bot.reply.prose import without_marks

Message = Annotated[str, Field(min_length=1, max_length=6000, description="Markdown, ready to send, with no marks.")]


class Post(Shape):
    text: Message
    channel: str = ""
    """Its name. By default this one."""


@tool("acts")
async def post(call: Call, asked: Post) -> Outcome:
    """Post a message in a channel, signed with the asker's name, once they confirm it."""
    request, i18n, (text, rows) = call.request, call.request.i18n, _message(call, asked.text)
    channel = (await request.services.directory.channels())[await postable(call, asked.channel)]
    call.confirm(
        Post(text=text, channel=channel.id), row("heading", i18n("proposal.post", channel=channel.name)), *rows
    )
    to, signature = (
        Destination(user=request.asker.id, channel=channel.id, alone=False),
        row("note", i18n("proposal.by", name=request.asker.name)),
    )
    return await _send(call, to, Reply((*rows, signature)), i18n("proposal.posted", channel=channel.name))


class Nudge(Shape):
    person: str
    """Their user id."""
    text: Message


@tool("acts")
async def nudge(call: Call, asked: Nudge) -> Outcome:
    """Send a colleague a DM from the asker, now, once they confirm it. Use the language that they write in."""
    request, i18n, (text, rows) = call.request, call.request.i18n, _message(call, asked.text)
    if (colleague := await call.person(asked.person)) == request.asker:
        raise ToolError("That is the asker. Use remind.")
    call.confirm(
        Nudge(person=colleague.id, text=text),
        row("heading", i18n("proposal.nudge", name=colleague.name)),
        *rows,
        target=colleague.id,
    )
    theirs = await request.localizer_for(colleague)
    message = Reply((row("heading", theirs("proposal.from", name=request.asker.name)), *rows))
    return await _send(call, Destination(user=colleague.id), message, i18n("proposal.nudged", name=colleague.name))


def _message(call: Call, text: str) -> tuple[str, list[Row]]:
    """As it is stored until its Confirm, with no link but to the evidence, and as it will show."""
    if not call.agreed:
        text = to_markdown(call.request.renderer(call.shown, {}).rows(without_marks(text)))
    if not (rows := from_markdown(text)):
        raise ToolError("The message is empty.")
    return text, rows


async def _send(call: Call, to: Destination, message: Reply, done: str) -> Outcome:
    request, outbox = call.request, call.request.services.outbox
    await outbox.send(key := key_from(request.asker.id, request.episode.id), to, message)
    if await outbox.pending(key):
        return Outcome(printed=say(request.i18n("proposal.delayed")))
    return Outcome(printed=say(done), lasting=True)
