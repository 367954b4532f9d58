"""Settings and help. What narrows is done at once, and what widens, is public or is final waits for Confirm."""

import re
from dataclasses import replace
from typing import Literal

from bot.assistant.registry import Call, Outcome, ToolError, tool
from bot.assistant.shapes import Phrase, Shape
from bot.core.store.options import PersonOptions
from bot.people.github_links import LOGIN
from bot.people.preferences import KINDS
from bot.reply import Reply, row, say
from bot.skills.account.apps import named_app
from bot.skills.account.consent import set_retention
from bot.skills.account.forgetting import privately
from bot.skills.account.settings import refusal_to_manage, set_binding, state_of
from bot.skills.request import Request

_SKILLS = {"morning": "morning_hour", "review": "review_all", "export": "export_mine"}
_COMMANDS = {"opt_out": "optout", "opt_in": "optin", "off_record": "off the record", "on_record": "on the record"}
_ABOUT_A_THREAD = ("off_record", "on_record", "isolate")
_ENDINGS = (("listen", "off"), ("retention", "off"), ("token", "revoke"))
_WITHOUT_VALUE = ("opt_out", "opt_in", "export", "unlink", *_ABOUT_A_THREAD)
# What is previewed or done has to be what the value says. The other settings' skills read their own.
_VALUES = {
    **dict.fromkeys(_WITHOUT_VALUE, "(on)?"),
    **dict.fromkeys(("review", "listen"), "on|off"),
    "use": "((profile|preference|all) )?(on|off)",
    "token": "(revoke)?",
    "link": f"({LOGIN.pattern})?",
    "retention": r"(workspace )?(\d+ ?(d|days?)?|off)",
}


class Setting(Shape):
    name: Literal[
        "language", "morning", "country", "pause", "opt_out", "opt_in", "review", "use", "export", "link", "unlink",
        "token", "listen", "bind", "unbind", "retention", "off_record", "on_record", "isolate",
    ]  # fmt: skip
    value: Phrase = ""


@tool("acts")
async def change_setting(call: Call, asked: Setting) -> Outcome:
    """Change a setting. The asker's own: language (en, ko, auto); morning (their plan by DM each working day: HH:MM,
    or off); country (for holidays: KR, or off); pause (keep nothing for some time, as 30m, 2h, 3d); opt_out (keep
    nothing from now on); opt_in (ends both); review (on, off: all waits for their yes); use (profile, preference or
    all, then on or off); export (sends them their data); link (their GitHub login); unlink; token (for the API; or
    revoke). This channel's: listen (on, off); bind, unbind (owner/repo); retention (days or off, after "workspace" for
    all of it). This thread's: off_record (erases it, and keeps no more); on_record; isolate (its words stay in it)."""
    request, i18n, name, value = call.request, call.request.i18n, asked.name, asked.value.strip().lower()
    skill, before = _SKILLS.get(name, name), await request.services.people.get(request.asker.id)
    if name in _ABOUT_A_THREAD and not (request.episode.in_reply or request.episode.place.startswith("channel:")):
        raise ToolError("That is for a thread. Here, use pause, opt_out or opt_in.")
    if name in _VALUES and not re.fullmatch(_VALUES[name], value):
        raise ToolError(f"The value of {name} has to match /{_VALUES[name]}/.")
    value = "" if name in _WITHOUT_VALUE else value
    if (refusal := await _refusal(replace(request, argument=value), name)).rows:
        return Outcome(printed=refusal)
    if name == "link":  # it only shows how to prove an account, and an admin's word for one needs the command
        to = replace(request.to, alone=True)
        if value and ((await request.services.directory.profile(request.asker.id)).admin or request.to.terminal):
            call.confirm(asked, row("text", i18n("setting.link", value=value)), target=name)
        alone = replace(call, request=replace(request, to=to, episode=replace(request.episode, mentions=())))
        return Outcome(printed=await privately(request, await alone.skill(skill, value)))
    which, _, choice = value.rpartition(" ")
    narrows = (name, choice) in (("review", "on"), ("use", "off"))
    if not (narrows or name in ("language", "morning", "country", "pause", "opt_out", "export")):
        key = f"{name}_off" if (name, choice) in _ENDINGS else name
        command = f"/daybook {_COMMANDS.get(name, name)} {value}".strip()
        notes = [] if name in _ABOUT_A_THREAD else [row("note", command)]
        target = f"{name} {value if name in ('bind', 'unbind') else which}"
        call.confirm(asked, row("text", i18n(f"setting.{key}", value=value)), *notes, target=target)
    reply = await call.skill(skill, value)
    if call.agreed or await request.services.people.get(request.asker.id) == before:
        return Outcome(printed=reply, lasting=name != "token")
    return Outcome(printed=await _with_undo(request, reply, _reverse(name, value, before, call)))


async def _refusal(request: Request, name: str) -> Reply:
    """What its skill would refuse with, so that no Confirm is offered in vain. Empty if it would not."""
    if name == "retention":
        return await set_retention(request, dry_run=True)
    if name in ("bind", "unbind"):
        return await set_binding(request, bound=name == "bind", dry_run=True)
    if name == "listen":
        return await refusal_to_manage(request, admin=False) or Reply()
    if name == "link" and request.services.github is None:
        return say(request.i18n("review.no_github"))
    if name == "on_record":
        holds = (await request.services.threads.get(request.episode.thread)).holds
        return say(request.i18n("consent.set_by_another")) if holds and request.asker.id not in holds else Reply()
    return Reply()


def _reverse(name: str, value: str, before: PersonOptions, call: Call) -> str:
    """The skill and the argument that put it back, if any do."""
    used = [kind for kind in KINDS if kind not in before.muted]
    return {
        "language": f"language:{before.language or 'auto'}",
        "morning": f"morning_hour:{f'{before.morning:%H:%M}' if before.morning else 'off'}",
        "country": f"country:{before.country or 'off'}",
        "review": "review_all:off",
        "use": f"use:{used[0] if len(used) == 1 else value.rpartition(' ')[0]} on",
        **dict.fromkeys(("pause", "opt_out"), "opt_in:" if before.consents(call.request.i18n.now) else ""),
    }.get(name, "")


async def _with_undo(request: Request, reply: Reply, reverse: str) -> Reply:
    (first, *rest), state = reply.rows, await state_of(request, reverse.partition(":")[0])
    undo = request.i18n.button("undo", f"setting:{request.asker.id}:{state}:{reverse}")
    return replace(reply, rows=(replace(first, buttons=(*first.buttons, undo)), *rest)) if reverse else reply


class App(Shape):
    name: Phrase
    """Its name or its Slack id."""
    allow: bool


@tool("acts")
async def allow_app(call: Call, asked: App) -> Outcome:
    """Start or stop keeping what another Slack app posts in this channel, such as deploys or alerts."""
    request, skill = call.request, "allow_app" if asked.allow else "disallow_app"
    if isinstance(found := await named_app(replace(request, argument=asked.name), allowed=not asked.allow), Reply):
        return Outcome(printed=found)
    key, name = found
    call.confirm(
        App(name=key, allow=asked.allow), row("text", request.i18n(f"apps.{skill}", app=name, id=key)), target=key
    )
    return Outcome(printed=await call.skill(skill, key), lasting=True)


class NoArguments(Shape):
    pass


@tool("acts")
async def offer_history(call: Call, _: NoArguments) -> Outcome:
    """For an asker who wants Daybook to read or learn what was said in this channel before it listened, or to see again
    what that found. They alone get an offer with the period and the cost. Nothing is read until they press its yes."""
    return Outcome(printed=await call.skill("history"))


@tool("reads")
async def guide(call: Call, _: NoArguments) -> Outcome:
    """Daybook's commands, what it keeps and who sees it, and the settings that hold here."""
    request, services = call.request, call.request.services
    own = {"language", "morning", "country", "review_all", "muted", "opted_out"} if request.to.alone else set()
    channel = {"listen", "repositories", "retention_days", "apps"} if not request.to.alone else set()
    return Outcome(
        {
            "guide": request.i18n("help.welcome", name=request.asker.name) + request.i18n("help.text"),
            "settings": (await services.people.get(request.asker.id)).model_dump(mode="json", include=own)
            | (await services.channels.get(request.to.channel)).model_dump(mode="json", include=channel),
        }
    )
