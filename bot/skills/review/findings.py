"""Reviews and findings as claims: reading their life from memory, and adding to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import quote

from bot.skills.request import Request
from memory.domain.claims import Act, Claim, Kind, Reading
from memory.domain.episodes import Role
from memory.domain.findings import Remark, Reviewed
from memory.recall.view import View

Ending = Literal["fixed", "dismissed", "outdated"]


@dataclass(frozen=True)
class Finding:
    claim: Claim
    remark: Remark
    ending: Claim | None

    @property
    def status(self) -> str:
        return self.ending.subject if self.ending else "open"

    @property
    def is_dismissed_fault(self) -> bool:
        return self.status == "dismissed" and self.remark.is_fault

    @property
    def url(self) -> str:
        """The line as it was reviewed, which a later push does not move."""
        repository, remark = self.claim.source.rsplit("/", 2)[0], self.remark
        return f"{repository}/blob/{remark.commit}/{quote(remark.path)}#L{remark.line}"

    def end(self, how: Ending, reason: str = "") -> Reading:
        claim = self.claim
        return Reading(
            kind=Kind.FINDING,
            act=Act.DROP,
            text="",
            excerpt="",
            owner=claim.owner,
            subject=how,
            about=claim.id,
            tasks=claim.tasks,
            reason=reason,
        )


async def findings_among(view: View, claims: Sequence[Claim]) -> list[Finding]:
    """The findings that these claims state, as they stand for this viewer."""
    folded = await view.effect(claims)
    return [
        Finding(fact.first, fact.first.review, fact.claims[-1] if fact.valid_to else None)
        for fact in folded.facts
        if isinstance(fact.first.review, Remark)
    ]


def last_review(claims: Sequence[Claim]) -> Reviewed | None:
    return next((c.review for c in reversed(claims) if isinstance(c.review, Reviewed) and not c.withdrawal), None)


async def is_guest(request: Request) -> bool:
    """They may ask for a review, but not post one or settle what it finds."""
    return (await request.services.directory.profile(request.asker.id)).outsider


async def record(
    request: Request, key: str, place: str, source: str, readings: Sequence[Reading], uses: tuple[str, ...] = ()
) -> bool:
    """False if `key` was recorded before, as on a retry or a second press."""
    episode = replace(
        request.episode,
        id=key,
        role=Role.ACTION,
        place=place,
        said_at=request.i18n.now,
        source=source,
        text="",
        skill="",
        shown=(),
        mentions=(),
        transient=False,
        uses=uses,
    )
    return await request.services.memory.record(episode, readings)
