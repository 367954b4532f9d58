"""A reply in words to a draft. It makes a new draft, which waits for Post like the first."""

from collections.abc import Sequence

from bot.people.standups import SECTIONS, Line, Section, Standups
from bot.reply import Reply, say
from bot.skills.conversation import SITTING
from bot.skills.request import Request
from bot.skills.round.answers import is_fit, revised, skip_day, turn_of
from bot.skills.round.calendar import ASKS_FOR
from bot.skills.round.draft import first_draft, preview, reworded
from memory.domain.episodes import digest
from memory.learn.offline.headings import BULLET, find_headings
from memory.learn.offline.standup import NOTHING
from prompts.round import Revision, revision

MOST_CHARACTERS = 3000
"""Of a section: what a box in the form takes."""
_COMMANDS = {"skip": "skip", "건너뛰기": "skip", "post": "approve", "게시": "approve"}
_HEADED: dict[str, Section] = {"yesterday": "done", "done_today": "done", "today": "today", "blockers": "blockers"}


async def answer_in_words(request: Request, *, tells: bool) -> tuple[Reply | None, bool]:
    """The reply, if this DM is about a draft, and whether it wants anything else. With `tells`, it asks nothing."""
    said, now = request.episode, request.i18n.now
    if said.transient or said.place != request.own_place or not request.to.message:
        return None, True
    own = await Standups(request.services.memory).of(request.asker.id)
    latest = {(one.about.round, one.about.day): one for one in own}.values()
    lasts = {"draft": ASKS_FOR, "posted": SITTING} if request.services.model else {"draft": ASKS_FOR}
    waiting = [
        one for one in latest if one.about.state in lasts and now - one.episode.said_at <= lasts[one.about.state]
    ]
    draft = max(waiting, key=lambda one: (one.about.state == "draft", one.episode.said_at), default=None)
    if draft is None or (turn := await turn_of(request, draft)) is None:
        return None, True
    if not await is_fit(turn, draft):
        kept = [line for line in draft.lines if not line.evidence]
        draft = await first_draft(turn, digest(said.id, "draft"), kept, draft.about.replies if kept else ())
    wish = await _read(turn.request, draft.lines, tells=tells and draft.about.state == "draft")
    if wish is None or wish.wants == "other":
        return None, True
    if wish.wants == "skip":
        return await skip_day(turn, draft), wish.more
    if wish.wants == "approve":
        return preview(turn, draft, turn.request.i18n("round.press_post")), wish.more
    lines = reworded(draft.lines, {section: getattr(wish, section) for section in SECTIONS})
    if any(sum(len(line.text) + 1 for line in lines if line.section == name) > MOST_CHARACTERS for name in SECTIONS):
        return say(turn.request.i18n("round.too_long", most=MOST_CHARACTERS)), wish.more
    return await revised(turn, draft, lines, said.id), wish.more


async def _read(request: Request, lines: Sequence[Line], *, tells: bool) -> Revision | None:
    """The model sees the draft and the message, and so nothing else that the channel may not."""
    words = request.argument
    texts = {section: [line.text for line in lines if line.section == section] for section in SECTIONS}
    if command := _COMMANDS.get(words.lower().rstrip(".!")):
        return Revision.model_validate({"wants": command, "more": False, **texts})
    data: dict[str, object] = {"draft": texts, "message": words}
    if request.services.model and (wish := await request.ask(revision(data))):
        return wish
    headings = find_headings(words)
    if not (tells or headings):
        return None
    ends = [*(heading.start for heading in headings), len(words)]
    texts |= {_HEADED[heading.section]: [] for heading in headings}
    texts["notes"].append(words[: ends[0]])
    for heading, end in zip(headings, ends[1:], strict=True):
        items = (
            line[found.end() :] if (found := BULLET.match(line)) else line
            for line in words[heading.end : end].splitlines()
        )
        texts[_HEADED[heading.section]] += [item for item in items if not NOTHING.fullmatch(item.strip())]
    return Revision.model_validate({"wants": "change", "more": False, **texts})
