"""A channel's stand-up round, in people's own words."""

from datetime import time
from typing import Literal

from bot.assistant.registry import Call, Outcome, ToolError, tool
from bot.assistant.shapes import Phrase, Shape
from bot.assistant.tools.reminders import postable
from bot.reply import row
from bot.skills.round.listing import times
from bot.skills.round.setting import about, end_round, proposed, refusal, set_round, show_round, take_part


class Wanted(Shape):
    action: Literal["set", "end", "show", "leave", "join"]
    """`leave` and `join` are for the asker alone, and `end` is for everyone."""
    ask: time | None = None
    """When members get their draft, each on their own clock. Leave it out to keep it."""
    post: time | None = None
    """When the digest is posted, on the asker's clock. Leave it out to keep it."""
    channel: Phrase = ""
    """By default this one."""


@tool("acts")
async def standup_round(call: Call, asked: Wanted) -> Outcome:
    """A channel's daily stand-up round: on their working days, each member gets their stand-up as a draft by DM, and
    the channel gets one digest of those that they post. A new one needs both times: ask for one that is missing."""
    request, i18n = call.request, call.request.i18n
    if asked.channel or asked.action in ("set", "end"):
        request = about(request, await postable(call, asked.channel))
    if asked.action == "show":
        return Outcome(printed=await show_round(request))
    if asked.action in ("leave", "join"):
        return Outcome(printed=await take_part(request, joins=asked.action == "join"))
    channel = (await request.services.directory.channels())[request.to.channel]
    fixed, name = asked.model_copy(update={"channel": channel.id}), channel.name
    if asked.action == "end":
        if (refused := await end_round(request, dry_run=True)).rows:
            return Outcome(printed=refused)
        call.confirm(fixed, row("text", i18n("round.propose_end", channel=name)))
        return Outcome(printed=await end_round(request), lasting=True)
    old = (await request.services.channels.get(channel.id)).round
    ask, post = asked.ask or (old and old.ask), asked.post or (old and old.zone == request.asker.zone and old.post)
    if not (ask and post):
        raise ToolError("It needs both times. Ask for them.")
    ask, post = time(ask.hour, ask.minute), time(post.hour, post.minute)
    if reply := await refusal(request, ask, post):
        return Outcome(printed=reply)
    wanted = times(await proposed(request, ask, post), i18n)
    call.confirm(fixed, row("text", i18n("round.propose", channel=name, times=wanted)))
    return Outcome(printed=await set_round(request, ask, post), lasting=True)
