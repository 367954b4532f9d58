"""Which skill a request is for."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from bot.phrases.commands import DISMISS, TEAM, TODAY, WHAT_I_DID, WHY, WORKLOG
from bot.phrases.intent import intent, is_review_command
from bot.phrases.privacy_requests import LAST, ME, THREAD, privacy_request
from bot.phrases.reminders import COMMAND, FOR_LATER, read_reminder
from bot.phrases.team_questions import team_question
from bot.skills.registry import skills
from memory.domain.dates import read_range
from memory.domain.episodes import Episode
from memory.domain.words import pattern

_PREFIX = pattern(r"^/daybook\b\s*")
_REMIND = pattern(rf"(?:{COMMAND})\s+(?!목록$)((?s:.*))")


@dataclass(frozen=True)
class Route:
    skill: str
    argument: str = ""
    exact: bool = True
    """A command. Otherwise it is the rules' guess, which counts only while no model answers."""


def route(text: str, now: datetime) -> Route:
    """For words put to the bot. Slash commands do not work in threads, so each also works as a mention."""
    explicit = bool(_PREFIX.match(text))
    reminding = _REMIND.fullmatch(without_prefix(text).strip())
    if (private := privacy_request(text)) and not (reminding and private[0] == "forget_words"):
        return Route(*private, exact=explicit or private[0] != "forget_words" or private[1] in (ME, THREAD, LAST))
    if reminding and ((wanted := read_reminder(reminding[1], now)) or explicit or FOR_LATER.match(text)):
        return Route("remind", reminding[1], exact=bool(wanted and wanted.leads))
    line = " ".join(text.split()).rstrip("?.!~ ")
    if len(line) <= 300 and (found := _command(line, now)):
        return found
    text = without_prefix(text)
    return Route(intent(text), text, exact=is_review_command(text))


def route_of(episode: Episode, now: datetime) -> Route:
    """The skill is empty for a message that was only overheard."""
    if episode.skill:
        special = f"{episode.skill} {episode.shown[0].partition(':')[0]}"
        return Route(special if special in skills() else episode.skill, episode.shown[0])
    if episode.addressed and episode.encloses and not episode.text:
        return Route("remember")
    return (
        route(unicodedata.normalize("NFC", episode.text), episode.speaker.local(now))
        if episode.addressed
        else Route("")
    )


def without_prefix(text: str) -> str:
    return _PREFIX.sub("", text)


def _command(line: str, now: datetime) -> Route | None:
    explicit = _PREFIX.match(line)
    line = line[explicit.end() :] if explicit else line
    line = re.sub(r"^report\b", "worklog", line, flags=re.IGNORECASE) if explicit else line
    if TODAY.fullmatch(line):
        return Route("today")
    if WHY.fullmatch(line):
        return Route("why")
    if found := DISMISS.fullmatch(line):
        return Route("dismiss_words", " ".join(filter(None, found.groups())))
    if found := WORKLOG.fullmatch(line) or WHAT_I_DID.fullmatch(line):
        period = f"{found['before'] or ''} {found['after'] or ''}".strip()
        commanded = found.re is WORKLOG and not found["before"] and (found["slash"] or explicit or not period)
        days = TEAM.sub("", period).strip()
        if commanded or read_range(days, now) or (found.re is WORKLOG and (not days or period.startswith("@"))):
            return Route("worklog", period, exact=found.re is WORKLOG and bool(commanded or "@" not in period))
    for _, skill in sorted(skills().items()):
        wording = rf"/?(?:{skill.command})(?: ({'.*' if explicit else skill.arguments}))?"
        if skill.command and (found := re.fullmatch(wording, line, re.IGNORECASE)):
            return Route(skill.name, found[1] or "")
    if question := team_question(line, now):
        return Route(question, line, exact=False)
    if explicit and intent(line) == "remember":
        return Route("show_help", exact=" " not in line)
    return None if line else Route("show_help")
