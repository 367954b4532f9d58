"""Settings and help. What narrows is done at once, and what widens, is public or is final waits for Confirm."""

from dataclasses import replace
from typing import Literal

from bot.assistant.registry import Call, Outcome, ToolError, tool
from bot.assistant.shapes import Phrase, Shape
from bot.core.store.options import PersonOptions
from bot.people.preferences import KINDS
from bot.reply import Reply, row
from bot.skills.account.forgetting import privately

_SKILLS = {"morning": "morning_hour", "review": "review_all", "export": "export_mine"}
_COMMANDS = {"opt_out": "optout", "opt_in": "optin", "off_record": "off the record", "on_record": "on the record"}
_ABOUT_A_THREAD = ("off_record", "on_record", "isolate")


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
    if name == "link":  # it only shows how to prove an account, and an admin's word for one needs the command
        to = replace(request.to, alone=True)
        if (await request.services.directory.profile(request.asker.id)).admin or request.to.terminal:
            call.confirm(asked, row("text", i18n("setting.link", value=value)))
        alone = replace(call, request=replace(request, to=to, episode=replace(request.episode, mentions=())))
        return Outcome(printed=await privately(request, await alone.skill(skill, value)))
    narrows = (name, value.rpartition(" ")[2]) in (("review", "on"), ("use", "off"))
    if not (narrows or name in ("language", "morning", "country", "pause", "opt_out", "export")):
        key = f"{name}_off" if (name, value) in (("listen", "off"), ("token", "revoke")) else name
        command = f"/daybook {_COMMANDS.get(name, name)} {value}".strip()
        notes = [] if name in _ABOUT_A_THREAD else [row("note", command)]
        call.confirm(asked, row("text", i18n(f"setting.{key}", value=value)), *notes)
    reply = await call.skill(skill, value)
    if call.agreed or await request.services.people.get(request.asker.id) == before:
        return Outcome(printed=reply)
    return Outcome(printed=_with_undo(call, reply, _reverse(name, value, before, call)))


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


def _with_undo(call: Call, reply: Reply, reverse: str) -> Reply:
    first, *rest = reply.rows
    undo = call.request.i18n.button("undo", f"setting:{call.request.asker.id}:{reverse}")
    return replace(reply, rows=(replace(first, buttons=(*first.buttons, undo)), *rest)) if reverse else reply


class Help(Shape):
    pass


@tool("reads")
async def guide(call: Call, _: Help) -> Outcome:
    """Daybook's commands, what it keeps and who sees it, and the settings that hold here."""
    request, services = call.request, call.request.services
    own = {"language", "morning", "country", "review_all", "muted", "opted_out"} if request.to.alone else set()
    channel = {"listen", "repositories", "retention_days"} if not request.to.alone else set()
    return Outcome(
        {
            "guide": request.i18n("help.welcome", name=request.asker.name) + request.i18n("help.text"),
            "settings": (await services.people.get(request.asker.id)).model_dump(mode="json", include=own)
            | (await services.channels.get(request.to.channel)).model_dump(mode="json", include=channel),
        }
    )
