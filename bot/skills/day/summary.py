"""The model's few checked sentences on top of a list that code has made."""

from collections.abc import Collection, Sequence
from datetime import date

from bot.reply import Row
from bot.reply.check.sentences import checked
from bot.reply.prompt_evidence import PromptEvidence
from bot.skills.request import Request
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.recall.evidence import Evidence, distinct, identity
from memory.recall.recipes import Query, Recipe
from prompts.answer import sentences


async def summarise(
    request: Request,
    skill: str,
    recipe: Recipe,
    lists: dict[str, Sequence[Evidence]],
    query: Query,
    days: Collection[date],
) -> list[Row]:
    """Empty without a model: the list speaks for itself."""
    if request.services.model is None:
        await request.note_no_model()
        return []
    listed = [item for items in lists.values() for item in items]
    context = distinct((await request.recall(recipe, query)).evidence, without=set(map(identity, listed)))
    prompt_evidence = PromptEvidence(recipe.tokens * 2 // 3)
    data: dict[str, object] = {name: prompt_evidence.add(items) for name, items in lists.items()}
    prompt_evidence.budget += recipe.tokens // 3
    data |= {"evidence": prompt_evidence.add(context), **request.setting}
    output = await request.ask(sentences(skill, data))
    return checked(output.sentences[:3], prompt_evidence, request.i18n, days, listed=True)[0] if output else []


def titles(items: Sequence[Evidence]) -> str:
    return "\n".join(item.title if isinstance(item, Task) else item.text for item in items)


def tasks_of(items: Sequence[Evidence]) -> tuple[str, ...]:
    promised = [ref for item in items if isinstance(item, Fact) and item.commitment for ref in item.commitment.tasks]
    return tuple(dict.fromkeys([*promised, *(item.ref for item in items if isinstance(item, Task))]))
