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
    services, voice, to, me = request.services, request.voice, request.to, request.asker.id
    if request.argument.lower() in REVOKE:
        return say(voice("token.revoked", count=await tokens.revoke(services.people, me)))
    if request.argument or not to.alone:
        return say(voice("token.usage"))
    reply = Reply(
        (row("text", voice("token.made")), row("code", await tokens.issue(services.memory, services.people, me)))
    )
    # Past the outbox, which would store it, and ephemeral even in a DM, whose history would.
    await services.outbox.surface.post(request.episode.id, replace(to, ephemeral=True), reply, again=False)
    return Reply()


@skill("waiting", command="waiting|대기 목록")
async def waiting(request: Request) -> Reply:
    """The Home's list, for a terminal too."""
    voice, claims = request.voice, await waiting_claims(request)
    if not request.to.alone:
        return say(voice("waiting.privately"))
    if not claims:
        return say(voice("waiting.none"))
    rows = [waiting_row(claim, voice) for claim in claims[::-1][:PAGE]]
    return Reply((row("text", voice("waiting.some", shown=len(rows), count=len(claims))), *rows))
