"""Stands in for the model: it reads messages by the generator's truth, and keeps the prompts of the skills."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from benchmarks.experiment.history import History
from memory.ports import Tool
from prompts import Prompt
from tests.support.scripted_reader import NOTHING


class Oracle:
    def __init__(self, history: History) -> None:
        self.prompts: list[Prompt[Any]] = []
        self.unlinked: list[str] = []
        """Changes whose earlier fact was not among those that the extraction prompt showed."""
        self._truth = {line.text: (line, story[:n]) for story in history.stories for n, line in enumerate(story)}

    async def ask[T: BaseModel](self, prompt: Prompt[T], tools: Sequence[Tool] = ()) -> T:
        if prompt.name == "extract":
            return prompt.schema.model_validate(NOTHING | {"claims": [self._candidate(prompt.data)]})
        self.prompts.append(prompt)
        fields = prompt.schema.model_fields
        return prompt.schema.model_validate({name: "…" if fields[name].annotation is str else [] for name in fields})

    def _candidate(self, data: dict[str, Any]) -> dict[str, Any]:
        line, earlier = self._truth[data["messages"][0]["text"]]
        # Like a real model, it can point only at a fact that it was shown.
        shown = {fact["text"]: fact["id"] for fact in data.get("known", ())}
        about = next((shown[old.claim["text"]] for old in reversed(earlier) if old.claim["text"] in shown), "")
        if earlier and not about:
            self.unlinked.append(line.text)
        stated = {"excerpt": line.words, "owner": line.speaker.id, "about": [about] if about else []}
        return line.claim | stated | {"message": data["messages"][0]["id"]}
