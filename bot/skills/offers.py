"""Which buttons a fact carries. Each press is checked again, against whoever pressed it."""

from bot.reply import Button
from bot.reply.catalogue import Voice
from memory.domain.claims import Act, Claim
from memory.domain.commitments import Commitment, Status
from memory.domain.episodes import Person
from memory.domain.facts import Fact


def promise_buttons(fact: Fact, voice: Voice) -> tuple[Button, ...]:
    if fact.commitment is None:
        return ()
    names = ["done", "move", "drop"] if fact.commitment.is_open and fact.owner == voice.reader else []
    if fact.status in (Status.REPORTED, Status.UNCONFIRMED) and may_confirm(fact.commitment, voice.reader):
        names.append("confirm")
    return tuple(voice.button(name, fact.id) for name in names)


def may_confirm(commitment: Commitment, person: Person) -> bool:
    return person != commitment.owner or bool(commitment.criterion)


def unshared_move(fact: Fact, private: str) -> Claim | None:
    """A move that its owner made in private, of a promise that others still see with its old date."""
    commitment = fact.commitment
    if not commitment or not commitment.is_open or not commitment.targets:
        return None
    move = commitment.targets[-1].set_by
    public = [claim for claim in commitment.claims if claim.place != private]
    shared = any(c.when == move.when and c.act is Act.MOVE and c.order > move.order for c in public)
    return move if move.place == private and any(c.act is Act.ASSERT for c in public) and not shared else None
