"""`/daybook context [topic]`: a snapshot to paste into another chat."""

from bot.context import context as snapshot
from bot.reply import Reply, row
from bot.skills import Request


async def context(request: Request) -> Reply:
    return Reply((row("code", await snapshot(request.view, request.asker, request.voice.now, topic=request.argument)),))
