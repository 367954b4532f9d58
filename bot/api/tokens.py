"""Each person's API tokens. Only their SHA-256 is kept: they are random, so a slow hash would add nothing."""

import hashlib
import secrets

from bot.services import Services

PREFIX = "daybook_"


async def issue(services: Services, user: str) -> str:
    """A further token. The earlier ones go on working."""
    token = PREFIX + secrets.token_hex(32)
    held = (await services.people.get(user)).tokens
    await services.people.set(user, tokens=held | {_hashed(token): services.clock()})
    return token


async def revoke(services: Services, user: str) -> int:
    """All of this person's tokens. Returns how many there were."""
    held = (await services.people.get(user)).tokens
    await services.people.set(user, tokens={})
    return len(held)


async def holder(services: Services, token: str) -> str | None:
    hashed, people = _hashed(token), await services.people.all()
    found = [user for user, own in people.items() for kept in own.tokens if secrets.compare_digest(kept, hashed)]
    return found[0] if found else None


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
