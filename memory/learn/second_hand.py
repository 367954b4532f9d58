"""What a forwarded message or an app's post may say and end. It goes by kinds and acts, never by words."""

from memory.domain.claims import Act, Kind, Reading
from memory.domain.episodes import Episode, Via
from memory.domain.fold import PERSONAL

_OBSERVED = frozenset({Act.CHECK, Act.RESUME, Act.REPORT})


def may_say(message: Episode, reading: Reading) -> bool:
    """An app can see that promised work is live, or has been rolled back. A forward leaves every promise alone."""
    if reading.kind is Kind.COMMITMENT and message.via is Via.APP:
        return bool(reading.about) and reading.act in _OBSERVED
    return may_touch(message, reading) and not (message.via is Via.FORWARD and reading.kind is Kind.QUESTION)


def may_touch(message: Episode, reading: Reading) -> bool:
    """Whether it may make, replace or end a fact like this one."""
    if message.via is Via.APP:
        return is_observation(reading)
    personal = reading.kind is Kind.COMMITMENT or (reading.kind in PERSONAL and not reading.unowned)
    return not (message.via is Via.FORWARD and personal)


def is_observation(reading: Reading) -> bool:
    return reading.kind in (Kind.EVENT, Kind.STATE) and reading.unowned
