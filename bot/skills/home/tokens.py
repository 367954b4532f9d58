"""A person's API tokens, and the review of what programs wrote with them."""

from dataclasses import replace

from bot.people import tokens
from bot.reply import Reply, row, say
from bot.skills.home.facts import PAGE, waiting_claims
from bot.skills.promises.remember import waiting_row
from bot.skills.registry import skill
from bot.skills.request import Request

REVOKE = ("revoke", "폐기")


@skill("token", command="token|토큰", arguments="revoke|폐기")
async def token(request: Request) -> Reply:
    services, i18n, to, me = request.services, request.i18n, request.to, request.asker.id
    if request.argument.lower() in REVOKE:
        return say(i18n("token.revoked", count=await tokens.revoke(services.people, me)))
    if request.argument or not to.alone:
        return say(i18n("token.usage"))
    reply = Reply(
        (row("text", i18n("token.made")), row("code", await tokens.issue(services.memory, services.people, me)))
    )
    # Past the outbox, which would store it, and ephemeral even in a DM, whose history would.
    await services.outbox.surface.post(request.episode.id, replace(to, ephemeral=True), reply, again=False)
    return Reply()


@skill("waiting", command="waiting|대기 목록")
async def waiting(request: Request) -> Reply:
    """The Home's list, for a terminal too."""
    i18n, claims = request.i18n, await waiting_claims(request)
    if not request.to.alone:
        return say(i18n("waiting.privately"))
    if not claims:
        return say(i18n("waiting.none"))
    rows = [waiting_row(claim, i18n) for claim in claims[::-1][:PAGE]]
    return Reply((row("text", i18n("waiting.some", shown=len(rows), count=len(claims))), *rows))
