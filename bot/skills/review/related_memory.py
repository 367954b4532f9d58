"""What memory holds that bears on a pull request."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bot.core.places import channel_of
from bot.skills.request import Request
from bot.skills.review.diff import is_generated, is_withheld
from bot.skills.review.findings import Finding, findings_among
from bot.skills.review.sources import Change
from integrations.github import Item
from memory.domain.claims import Claim, Kind, Trait
from memory.domain.episodes import scope
from memory.domain.facts import Fact
from memory.domain.findings import Remark
from memory.domain.tasks import Task, find_tasks, split_ref
from memory.domain.words import content_words, keywords, pattern
from memory.recall.evidence import Evidence, MessageEvidence, distinct, sources_of, words_of
from memory.recall.recipes import REVIEW, Query, Recipe

DECISIONS = Recipe("review_decisions", limit=8, tokens=REVIEW.tokens, kinds=frozenset({"said", Kind.DECISION}), paths=0)
DECIDED = replace(DECISIONS, kinds=frozenset({Kind.DECISION}))
"""Talk far outnumbers decisions and would crowd them out, so they are searched apart as well."""
RECURRING = Recipe("review_findings", limit=24, tokens=REVIEW.tokens, kinds=frozenset({Kind.FINDING}), hops=0)
STANDING_RULES = 30
CODE_WORDS = 150


async def remembered(request: Request, change: Change) -> list[Evidence]:
    """The repository's conventions and the asker's preferences always count. The rest is searched for."""
    item, view = change.pull.item, request.view
    around = Query(
        text=f"{item.title}\n{item.body}",
        people=(request.asker.id,),
        tasks=(item.ref, *find_tasks(item.body, item.repo)[:5]),
        repositories=(item.repo,),
        scopes=(scope("task", item.ref),),
    )
    decided = await view.facts([Kind.DECISION])
    foreign = [fact.first for fact in decided if fact.first.convention_for not in ("", item.repo)]
    conventions = [
        fact
        for fact in decided
        if (fact.first.convention_for == item.repo if fact.first.convention_for else _names(fact.text, item.repo))
    ]
    preferences = [f for f in await view.facts([Kind.PREFERENCE], [request.asker.id]) if Trait.REVIEW in f.first.traits]
    context = await request.recall(REVIEW, around)
    worded = replace(around, text=_wording(change), tasks=())
    decisions = [known for recipe in (DECIDED, DECISIONS) for known in (await request.recall(recipe, worded)).evidence]
    found = distinct([*conventions[-STANDING_RULES:], *preferences, *decisions, *context.evidence])
    # The message that asked for another repository's convention goes too, with whatever else was read from it.
    asked_in = {claim.source for claim in foreign if claim.source}
    members = {user for user, profile in (await request.services.directory.everyone()).items() if not profile.outsider}
    return [
        known
        for known in found
        if not isinstance(known, Task) and asked_in.isdisjoint(sources_of(known))
        if not (isinstance(known, Fact) and known.kind is Kind.DECISION) or _binds(known.first, item.repo, members)
    ]


def _binds(decision: Claim, repository: str, members: set[str]) -> bool:
    """A guest's decision would be a convention in all but name."""
    by_a_guest = channel_of(decision.place) and decision.speaker.id not in members
    return decision.convention_for in ("", repository) and not by_a_guest


def plainly_related(evidence: Sequence[Evidence], change: Change) -> list[Evidence]:
    """Search always has a best hit. With no model to judge it, it has to name the change or share its words."""
    item, words = change.pull.item, keywords(_wording(change))

    def decided(known: Evidence) -> bool:
        if isinstance(
            known, MessageEvidence
        ):  # it may be a decision that no model has read, so it needs more in common
            return len(words & keywords(known.text)) > 1
        current = isinstance(known, Fact) and known.kind is Kind.DECISION and not known.valid_to
        return current and (_names(words_of(known), item.repo) or bool(words & keywords(words_of(known))))

    named = [known for known in evidence if item.ref in find_tasks(words_of(known), item.repo)]
    return distinct([*named, *filter(decided, evidence)])


async def elsewhere(request: Request, item: Item, remarks: Sequence[Remark]) -> list[Finding]:
    """Findings like these on the repository's other pull requests, unless someone dismissed them."""
    if not remarks:
        return []
    text = "\n".join(f"{remark.path} {remark.problem[:150]}" for remark in remarks)
    found = (await request.recall(RECURRING, Query(text=text, repositories=(item.repo,)))).evidence
    claims = [fact.first for fact in found if isinstance(fact, Fact)]
    others = [c for c in claims if any(ref != item.ref and split_ref(ref)[0] == item.repo for ref in c.tasks)]
    return [finding for finding in await findings_among(request.view, others) if finding.status != "dismissed"]


def _names(text: str, repository: str) -> bool:
    return bool(pattern(rf"(?<![a-z0-9_-]){repository.replace('.', '[.]')}(?![a-z0-9_-])").search(text))


def _wording(change: Change) -> str:
    """The title, the paths, and the words that the added code uses most."""
    files = [file for file in change.files if not (is_generated(file.path) or is_withheld(file))][:100]
    added = (line for file in files for line in (file.patch or "")[:20_000].split("\n") if line.startswith("+"))
    counts = Counter(word for line in added for word in content_words(line) if len(word) > 1 and word.isalpha())
    paths = " ".join(file.path.rsplit(".", 1)[0] for file in files[:15])
    return " ".join([change.pull.item.title, paths, *(word for word, _ in counts.most_common(CODE_WORDS))])
