"""One person's own data: what they said and what is remembered of them, wherever that was."""

import json

from bot.core.store.options import Options, PersonOptions
from bot.people.standups import Standups
from bot.reply.json_rows import fact_row
from memory.domain.episodes import Role
from memory.journal.tables import CLAIM
from memory.memory import Memory
from memory.recall.view import View

FORMAT = 1
_INTERNAL = {"linking", "link_notices", "tokens"}


async def export(memory: Memory, people: Options[PersonOptions], person: str, view: View) -> str:
    """`view` is theirs, and bounds what others said about them."""
    own = await memory.everywhere()
    said = await own.episodes(speakers=[person], roles=[Role.STATEMENT, Role.REQUEST])
    claims = [claim for claim in await own.claims(speakers=[person]) if claim.reader != "tracker"]
    data = {
        "format": FORMAT,
        "person": person,
        "exported_at": memory.clock().isoformat(),
        "settings": (await people.get(person)).model_dump(mode="json", exclude=_INTERNAL),
        "messages": [
            {"at": e.said_at.isoformat(), "place": e.place, "text": e.text, "source": e.source} for e in said if e.text
        ],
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
