"""The rounds that someone is in, as lines with their buttons."""

from bot.core.store.options import Round
from bot.reply import Button, Row, Span, row
from bot.reply.catalogue import Localizer
from bot.services import Services
from bot.skills.request import Request
from integrations.slack.directory import Channel


async def rounds(services: Services) -> list[tuple[Channel, Round]]:
    found = {key: options.round for key, options in (await services.channels.all()).items() if options.round}
    joined = await services.directory.channels() if found else {}
    return [(joined[key], round) for key, round in sorted(found.items()) if key in joined]


async def rounds_of(request: Request) -> list[tuple[Channel, Round]]:
    members = request.services.directory.members
    return [pair for pair in await rounds(request.services) if request.asker.id in await members(pair[0].id)]


def times(round: Round, i18n: Localizer) -> str:
    return i18n("round.times", ask=f"{round.ask:%H:%M}", post=f"{round.post:%H:%M}", zone=round.zone)


async def round_rows(request: Request, only: str = "") -> list[Row]:
    """Cancel ends it for everyone, so only whoever set it is offered that."""
    i18n, left, rows = request.i18n, (await request.services.people.get(request.asker.id)).rounds_left, []
    for channel, round in await rounds_of(request):
        out = round.id in left and request.to.alone
        end = [Button("cancel", i18n("round.end"), f"round:{round.id}")] if round.by == request.asker.id else []
        buttons = (i18n.button("join_round" if out else "leave_round", round.id), *end) if request.to.alone else ()
        name, standing = i18n("round.name", channel=channel.name), f" · {i18n('round.not_in')}" if out else ""
        if only in ("", channel.id):
            rows.append(row("bullet", Span(name, bold=True), f" · {times(round, i18n)}{standing}", buttons=buttons))
    return rows
