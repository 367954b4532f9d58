"""A text that is meant for others, and so is made from no more than they may see."""

from collections.abc import Sequence
from dataclasses import replace

from bot.core.places import Destination, channel_place
from bot.skills.request import Request
from memory.recall.evidence import episodes_behind, identity
from memory.recall.view import View


async def for_channel(request: Request, channel: str) -> Request:
    to = Destination(user=request.asker.id, channel=channel, alone=False)
    return narrowed(request, (await request.services.access.audience(to)).viewer.places)


async def for_anyone(request: Request) -> Request:
    """For a reader whom Daybook does not know: public channels, and the repositories that are open in one of them."""
    public = [channel.id for channel in (await request.services.directory.channels()).values() if channel.public]
    options = await request.services.channels.all()
    places = {*map(channel_place, public)}
    for channel in {*public[:1], *(key for key in public if key in options and options[key].repositories)}:
        places |= (await for_channel(request, channel)).view.viewer.places
    return narrowed(request, frozenset(places))


def narrowed(request: Request, places: frozenset[str]) -> Request:
    """Nothing private to the asker reaches its prompt either."""
    view = request.services.memory.view(replace(request.view.viewer, places=request.view.viewer.places & places))
    return replace(request, view=view, personal=replace(request.personal, facts=[]))


async def still_sees(view: View, shown: Sequence[str], sources: Sequence[str]) -> bool:
    """The audience may have changed since a preview: a guest may have joined."""
    allowed = await view.evidence(shown)
    return {*map(identity, allowed)} >= {*shown} and {*episodes_behind(allowed)} >= {*sources}
