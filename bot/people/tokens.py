"""Each person's API tokens. Only their SHA-256 is kept: they are random, so a slow hash would add nothing."""

import hashlib
import secrets
from datetime import timedelta

from bot.core.store.options import Options, PersonOptions
from memory.memory import Memory

PREFIX = "daybook_"
LAPSE, NOTED_EVERY = timedelta(days=90), timedelta(hours=1)


async def issue(memory: Memory, people: Options[PersonOptions], user: str) -> str:
    """A further token. The earlier ones go on working."""
    token = PREFIX + secrets.token_hex(32)
    await people.update(user, lambda old: {"tokens": old.tokens | {_hashed(token): memory.clock()}})
    return token


async def revoke(people: Options[PersonOptions], user: str) -> int:
    """All of this person's tokens. Returns how many there were."""
    held = (await people.get(user)).tokens
    await people.set(user, tokens={})
    return len(held)


async def holder(memory: Memory, people: Options[PersonOptions], token: str) -> str | None:
    """It counts as a use."""
    hashed, everyone, now = _hashed(token), await people.all(), memory.clock()
    found = [user for user, own in everyone.items() for kept in own.tokens if secrets.compare_digest(kept, hashed)]
    if not found:
        return None
    used = everyone[found[0]].tokens[hashed]
    if now - used > LAPSE:
        return None
    if now - used > NOTED_EVERY:
        await people.update(
            found[0], lambda old: {"tokens": {key: now if key == hashed else at for key, at in old.tokens.items()}}
        )
    return found[0]


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
