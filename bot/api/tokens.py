"""Each person's API tokens. Only their SHA-256 is kept: they are random, so a slow hash would add nothing."""

import hashlib
import secrets
from datetime import datetime, timedelta

from pydantic import BaseModel

from bot.services import Services
from bot.store.options import Options

PREFIX = "daybook_"
LAPSE, NOTED_EVERY = timedelta(days=90), timedelta(hours=1)


class Counting(BaseModel, frozen=True):
    since: datetime | None = None
    """Release 0.1 noted no use, so its tokens count as used when this journal was first opened by a later one."""


async def start_counting(services: Services) -> datetime | None:
    counting = Options(services.memory.journal.database, "tokens", Counting)
    if (since := (await counting.get("")).since) or not any(
        own.tokens for own in (await services.people.all()).values()
    ):
        return since
    return (await counting.update("", lambda old: {"since": old.since or services.clock()})).since


async def issue(services: Services, user: str) -> str:
    """A further token. The earlier ones go on working."""
    token = PREFIX + secrets.token_hex(32)
    await services.people.update(user, lambda old: {"tokens": old.tokens | {_hashed(token): services.clock()}})
    await start_counting(services)
    return token


async def revoke(services: Services, user: str) -> int:
    """All of this person's tokens. Returns how many there were."""
    held = (await services.people.get(user)).tokens
    await services.people.set(user, tokens={})
    return len(held)


async def holder(services: Services, token: str) -> str | None:
    """It counts as a use."""
    hashed, people, now = _hashed(token), await services.people.all(), services.clock()
    found = [user for user, own in people.items() for kept in own.tokens if secrets.compare_digest(kept, hashed)]
    if not found:
        return None
    used = people[found[0]].tokens[hashed]
    if now - max(used, await start_counting(services) or used) > LAPSE:
        return None
    if now - used > NOTED_EVERY:
        await services.people.update(
            found[0], lambda old: {"tokens": {key: now if key == hashed else at for key, at in old.tokens.items()}}
        )
    return found[0]


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
