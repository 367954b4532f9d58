"""`/daybook context [topic]`: a snapshot to paste into another chat."""

from bot.reply import Reply, row
from bot.reply.context import context as snapshot
from bot.skills.registry import skill
from bot.skills.request import Request


@skill("context", command="context|컨텍스트", up_to_date=True)
async def context(request: Request) -> Reply:
    return Reply((row("code", await snapshot(request.view, request.asker, request.i18n.now, topic=request.argument)),))
