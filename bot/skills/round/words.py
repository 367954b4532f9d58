"""A reply in words to a draft. It makes a new draft, which waits for Post like the first."""

from collections.abc import Sequence

from bot.people.standups import SECTIONS, Line, Section, Standup
from bot.reply import Button, Reply, row, say
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.round.answers import pressed, redraft, skip_day, with_reply
from bot.skills.round.choosing import candidates, waiting
from bot.skills.round.draft import Turn, reworded
from bot.skills.round.sources import standing, successors
from memory.domain.absence import leaves
from memory.domain.claims import Claim, Trait
from memory.domain.episodes import Episode
from memory.domain.words import without_sentences
from memory.learn.offline.headings import BULLET, find_headings
from memory.learn.offline.standup import NOTHING
from prompts.round import Revision, revision

MOST_CHARACTERS = 3000
"""Of a section: what a box in the form takes."""
_COMMANDS = {"skip": "skip", "건너뛰기": "skip", "post": "approve", "게시": "approve"}
_HEADED: dict[str, Section] = {"yesterday": "done", "done_today": "done", "today": "today", "blockers": "blockers"}


async def answer_in_words(request: Request, *, tells: bool) -> tuple[Reply | None, bool]:
    """The reply, if this DM is about a draft, and whether it wants anything else. With `tells`, it asks nothing."""
    said = request.episode
    if said.transient or said.place != request.own_place or not request.to.message:
        return None, True
    if (tells or request.services.model) and (withdrawn := await _withdraw_for_leave(request)):
        return withdrawn, True
    labelled = bool(find_headings(request.argument)) or _command(request.argument) is not None
    async with request.services.locks.hold("draft", request.asker.id):  # or two quick replies would not add up
        if not (found := await candidates(request, labelled=labelled)):
            return None, True
        first, plain = found[0], tells and any(one.expected for one in found)
        kept, lost = await standing(first.turn, first.draft)
        lines = [*kept, *await successors(first.turn, kept, lost)]
        wish = await _read(first.turn.request, said, lines, plain=plain)
        if wish is None or wish.wants == "other":
            return None, True
        if len(found) == 1:
            return await _carry_out(first.turn, first.draft, said, lines, wish), wish.more
    offers = (
        Button("which_round", f"#{one.turn.channel.name}"[:75], f"{one.draft.episode.id} {said.id}") for one in found
    )
    return Reply((row("text", request.i18n("round.which"), buttons=tuple(offers)),)), wish.more


@skill("which_round")
async def chosen(request: Request) -> Reply:
    if isinstance(found := await pressed(request), Reply):
        return found
    turn, i18n = found[0], found[0].request.i18n
    for said in await request.view.episodes(ids=[request.argument.partition(" ")[2]], speakers=[request.asker.id]):
        async with request.services.locks.hold("draft", request.asker.id):
            draft = await turn.latest() or found[1]
            kept, lost = await standing(turn, draft)
            lines = [*kept, *await successors(turn, kept, lost)]
            if (wish := await _read(turn.request, said, lines, plain=True)) and wish.wants != "other":
                return await _carry_out(turn, draft, said, lines, wish)
    return say(i18n("round.unchanged"))


async def _carry_out(turn: Turn, draft: Standup, said: Episode, old: Sequence[Line], wish: Revision) -> Reply:
    if wish.wants == "skip":
        return await skip_day(turn, draft)
    if wish.wants == "approve":
        return await redraft(turn, draft, "round.press_post")
    lines = reworded(old, {section: getattr(wish, section) for section in SECTIONS}, said.id)
    if any(sum(len(line.text) + 1 for line in lines if line.section == name) > MOST_CHARACTERS for name in SECTIONS):
        return say(turn.request.i18n("round.too_long", most=MOST_CHARACTERS))
    return await with_reply(turn, draft, lines)


async def _absences(request: Request, said: Episode) -> list[Claim]:
    claims = await request.unmuted.claims(episodes=[said.id])
    return [claim for claim in claims if {Trait.AWAY, Trait.HALF_DAY}.intersection(claim.traits)]


async def _withdraw_for_leave(request: Request) -> Reply | None:
    """What they have posted stays, since they approved it."""
    if not (own := [claim for claim in await _absences(request, request.episode) if claim.owner == request.asker]):
        return None
    folded, names = await request.unmuted.effect(own), []
    facts = [fact for claim in own if (fact := folded.fact_of(claim.id))]
    for turn, draft in await waiting(request):
        posted = any(one.about.state == "posted" for one in await turn.versions())
        if not posted and leaves(facts, turn.day, turn.day, half_days=False):
            await skip_day(turn, draft)
            names.append(f"#{turn.channel.name}")
    return say(request.i18n("round.on_leave", channels=", ".join(names))) if names else None


def _command(words: str) -> str | None:
    return _COMMANDS.get(words.lower().rstrip(".!"))


async def _read(request: Request, said: Episode, lines: Sequence[Line], *, plain: bool) -> Revision | None:
    """The model sees the draft and the message, and so nothing else that the channel may not.

    With `plain`, the rules take words that have no label too.
    """
    words = said.text
    texts = {section: [line.text for line in lines if line.section == section] for section in SECTIONS}
    if command := _command(words):
        return Revision.model_validate({"wants": command, "more": False, **texts})
    data: dict[str, object] = {"draft": texts, "message": words}
    if request.services.model and (wish := await request.ask(revision(data))):
        return wish
    if absences := await _absences(request, said):
        words, plain = without_sentences(words, [claim.excerpt for claim in absences]), False
    if not (plain or find_headings(words)):
        return None
    return Revision.model_validate({"wants": "change", "more": False, **texts, **_by_labels(words, lines)})


def _by_labels(words: str, lines: Sequence[Line]) -> dict[Section, list[str]]:
    """A part takes the place of the drafted lines. Their own and all blockers stay, unless it says there are none."""
    headings = find_headings(words)
    ends = [*(heading.start for heading in headings), len(words)]
    texts: dict[Section, list[str]] = {
        "notes": [*(one.text for one in lines if one.section == "notes"), words[: ends[0]]]
    }
    for heading, end in zip(headings, ends[1:], strict=True):
        section, parts = _HEADED[heading.section], words[heading.end : end].splitlines()
        items = [(part[found.end() :] if (found := BULLET.match(part)) else part).strip() for part in parts]
        new = [item for item in items if item and not NOTHING.fullmatch(item)]
        stay = [one.text for one in lines if one.section == section and (section == "blockers" or not one.evidence)]
        texts.setdefault(section, stay if new or not any(items) else []).extend(new)
    return texts
