"""The model's few sentences on top of a list that code has made."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bot.reply import Reply
from bot.reply.plain import title_of
from bot.reply.prompt_evidence import PromptEvidence
from bot.reply.prose import marks_in
from bot.skills.request import Request
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.recall.evidence import Evidence, distinct, identity
from memory.recall.recipes import Query, Recipe
from prompts.assistant import note_on, repair


async def summarise(
    request: Request,
    skill: str,
    recipe: Recipe,
    lists: Mapping[str, Sequence[Evidence]],
    query: Query,
    **given: object,
) -> Reply:
    """Empty without a model: the list speaks for itself. It has `shown` what it drew on beside the lists."""
    if request.brief:
        return Reply()
    if request.services.model is None:
        await request.note_no_model()
        return Reply()
    listed = [item for items in lists.values() for item in items]
    context = distinct((await request.recall(recipe, query)).evidence, without=set(map(identity, listed)))
    prompt_evidence = PromptEvidence(recipe.tokens * 2 // 3)
    data: dict[str, object] = {name: prompt_evidence.add(items) for name, items in lists.items()}
    prompt_evidence.budget += recipe.tokens // 3
    data |= {"evidence": prompt_evidence.add(context), **request.writing, **given}

    def objection(text: str) -> str:
        unknown = [label for label in marks_in(text) if label not in prompt_evidence.items]
        return repair(unknown) if unknown else ""

    if (output := await request.ask(replace(note_on(skill, data), objection=objection))) is None:
        return Reply()
    prose = request.renderer(prompt_evidence, prompt_evidence.items)
    rows = prose.rows(output.text)
    if skill == "for_a_reader":  # no list is printed under it
        rows += prose.sources(await request.channel_names())
    return Reply(tuple(rows), tuple(map(identity, context)))


def titles(items: Sequence[Evidence]) -> str:
    return "\n".join(map(title_of, items))


def tasks_of(items: Sequence[Evidence]) -> tuple[str, ...]:
    promised = [ref for item in items if isinstance(item, Fact) and item.commitment for ref in item.commitment.tasks]
    return tuple(dict.fromkeys([*promised, *(item.ref for item in items if isinstance(item, Task))]))
