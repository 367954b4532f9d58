"""The Home's Statistics and Settings."""

from collections import Counter

from bot.core.store.options import PersonOptions
from bot.people.preferences import KINDS
from bot.reply import Button, Row, row
from bot.reply.catalogue import Voice
from bot.skills.home.facts import OWN_KINDS
from bot.skills.home.state import State
from bot.skills.request import Request
from memory.domain.claims import Kind


async def statistics(request: Request, _: State) -> list[Row]:
    """What was kept at once and never undone counts as accepted."""
    voice, view, me = request.voice, request.unmuted, request.asker.id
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
                row("bullet", voice("home.rate", kind=voice(f"kind.{kind}"), facts=facts[kind], rate=rate, **counts))
            )
    return rows or [row("note", voice("home.empty"))]


async def settings(request: Request, _: State) -> list[Row]:
    voice, options = request.voice, await request.services.people.get(request.asker.id)

    def switch(label: str, on: bool, skill: str, prefix: str = "") -> Row:
        now, other = ("on", "off") if on else ("off", "on")
        return row(
            "bullet",
            f"{label}: {voice(f'home.{now}')}",
            buttons=(Button(skill, voice(f"home.turn_{other}"), prefix + other),),
        )

    keeping = options.consents(voice.now)
    consent = ("pause", "1d"), ("opt_out", "-")
    languages = (("auto", voice("home.automatic")), ("ko", "한국어"), ("en", "English"))
    return [
        *([_github(options, voice)] if request.services.github else []),
        row(
            "bullet",
            voice("home.keeping" if keeping else "home.not_keeping"),
            buttons=tuple(voice.button(*button) for button in (consent if keeping else [("opt_in", "-")])),
        ),
        switch(voice("home.review_all"), options.review_all, "review_all"),
        switch(voice("home.use_all"), not options.muted >= set(KINDS), "use", "all "),
        *(
            switch(voice("home.use", kind=voice(f"kind.{kind}")), kind not in options.muted, "use", f"{kind} ")
            for kind in KINDS
        ),
        row(
            "bullet",
            voice("settings.language_set", language=dict(languages)[options.language or "auto"]),
            buttons=tuple(Button("language", label, value) for value, label in languages),
        ),
        row(
            "bullet", voice("home.data"), buttons=(voice.button("export_mine", "-"), voice.button("forget_words", "me"))
        ),
    ]


def _github(options: PersonOptions, voice: Voice) -> Row:
    link, unlink = voice.button("link", "-"), voice.button("unlink", "-")
    if options.github is None:
        return row("bullet", voice("link.home_none"), buttons=(link,))
    if options.github_unproven:
        prove = Button("link", voice("link.prove"), "-")
        return row("bullet", voice("link.home_unproven", login=options.github.login), buttons=(prove, unlink))
    return row("bullet", voice("link.home", login=options.github.login), buttons=(unlink,))
