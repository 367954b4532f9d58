"""One person's own data: what they said and what is remembered of them, wherever that was."""

import json

from bot.core.store.options import Options, PersonOptions
from bot.people.standups import Standups
from bot.reply.json_rows import fact_row
from memory.domain.episodes import Episode, Role, Via
from memory.journal.tables import CLAIM
from memory.memory import Memory
from memory.recall.view import View

FORMAT = 1
_INTERNAL = {"linking", "link_notices", "tokens"}


async def export(memory: Memory, people: Options[PersonOptions], person: str, view: View) -> str:
    """`view` is theirs, and bounds what others said about them."""
    own = await memory.everywhere()
    said = await own.episodes(speakers=[person], roles=[Role.STATEMENT, Role.REQUEST, Role.ACTION])
    # Who has passed their words on, and where, is not theirs to learn.
    unseen = {e.id for e in said if e.via is Via.FORWARD and e.place not in view.viewer.places}
    said = [e for e in said if e.text and e.id not in unseen and (e.via or e.role is not Role.ACTION)]
    claims = [c for c in await own.claims(speakers=[person]) if c.reader != "tracker" and c.episode not in unseen]
    data = {
        "format": FORMAT,
        "person": person,
        "exported_at": memory.clock().isoformat(),
        "settings": (await people.get(person)).model_dump(mode="json", exclude=_INTERNAL),
        "messages": [_message(e.as_written()) for e in said],
        "claims": [CLAIM.dump_python(claim, mode="json", exclude_defaults=True) for claim in claims],
        "reminders": [
            {"text": e.text, **json.loads(e.shown[0])}
            for e in await own.episodes(speakers=[person], roles=[Role.REMINDER])
        ],
        "standups": [
            {"day": str(one.about.day), "state": one.about.state, "text": one.episode.text}
            for one in await Standups(memory).of(person)
        ],
        "proposals": [json.loads(e.text) for e in await own.episodes(speakers=[person], roles=[Role.PROPOSAL])],
        "facts": [fact_row(fact) for fact in await view.facts(owners=[person], history=True)],
    }
    return json.dumps(data, ensure_ascii=False, indent=1)


def _message(said: Episode) -> dict[str, str]:
    how = {key: value for key, value in (("via", said.via), ("file", said.title)) if value}
    return {"at": said.said_at.isoformat(), "place": said.place, "text": said.text, "source": said.source} | how
