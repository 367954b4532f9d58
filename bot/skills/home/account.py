"""The Home's Statistics and Settings."""

from collections import Counter

from bot.core.store.options import PersonOptions
from bot.people.preferences import KINDS
from bot.reply import Button, Row, row
from bot.reply.catalogue import Localizer
from bot.skills.home.facts import OWN_KINDS
from bot.skills.home.state import State
from bot.skills.request import Request
from memory.domain.claims import Kind


async def statistics(request: Request, _: State) -> list[Row]:
    """What was kept at once and never undone counts as accepted."""
    i18n, view, me = request.i18n, request.unmuted, request.asker.id
    facts = Counter(fact.kind for fact in await view.facts(OWN_KINDS, [me]))
    read = [c for c in await view.claims(owners=[me]) if c.reader in ("rules", "model") and c.text and not c.waits]
    verdicts = await request.services.memory.journal.verdict_counts(me)
    rows = []
    for kind in Kind:
        counts = {name: verdicts.get((kind, name), 0) for name in ("accepted", "replaced", "rejected", "undone")}
        kept = sum(claim.kind is kind and not claim.withdrawal for claim in read) + counts["replaced"]
        judged = kept + counts["rejected"] + counts["undone"]
        if facts[kind] or judged:
            rate = f"{kept / judged:.0%}" if judged else "–"
            rows.append(
                row("bullet", i18n("home.rate", kind=i18n(f"kind.{kind}"), facts=facts[kind], rate=rate, **counts))
            )
    return rows or [row("note", i18n("home.empty"))]


async def settings(request: Request, _: State) -> list[Row]:
    i18n, options = request.i18n, await request.services.people.get(request.asker.id)

    def switch(label: str, on: bool, skill: str, prefix: str = "") -> Row:
        now, other = ("on", "off") if on else ("off", "on")
        return row(
            "bullet",
            f"{label}: {i18n(f'home.{now}')}",
            buttons=(Button(skill, i18n(f"home.turn_{other}"), prefix + other),),
        )

    keeping = options.consents(i18n.now)
    consent = ("pause", "1d"), ("opt_out", "-")
    languages = (("auto", i18n("home.automatic")), ("ko", "한국어"), ("en", "English"))
    return [
        *([_github(options, i18n)] if request.services.github else []),
        row(
            "bullet",
            i18n("home.keeping" if keeping else "home.not_keeping"),
            buttons=tuple(i18n.button(*button) for button in (consent if keeping else [("opt_in", "-")])),
        ),
        switch(i18n("home.review_all"), options.review_all, "review_all"),
        switch(i18n("home.use_all"), not options.muted >= set(KINDS), "use", "all "),
        *(
            switch(i18n("home.use", kind=i18n(f"kind.{kind}")), kind not in options.muted, "use", f"{kind} ")
            for kind in KINDS
        ),
        row(
            "bullet",
            i18n("settings.language_set", language=dict(languages)[options.language or "auto"]),
            buttons=tuple(Button("language", label, value) for value, label in languages),
        ),
        row("bullet", i18n("home.data"), buttons=(i18n.button("export_mine", "-"), i18n.button("forget_words", "me"))),
    ]


def _github(options: PersonOptions, i18n: Localizer) -> Row:
    link, unlink = i18n.button("link", "-"), i18n.button("unlink", "-")
    if options.github is None:
        return row("bullet", i18n("link.home_none"), buttons=(link,))
    if options.github_unproven:
        prove = Button("link", i18n("link.prove"), "-")
        return row("bullet", i18n("link.home_unproven", login=options.github.login), buttons=(prove, unlink))
    return row("bullet", i18n("link.home", login=options.github.login), buttons=(unlink,))
