"""Which skill a request is for."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from bot.phrases.commands import DISMISS, TODAY, WHAT_I_DID, WHY, WORKLOG
from bot.phrases.intent import intent
from bot.phrases.privacy_requests import privacy_request
from bot.phrases.team_questions import team_question
from bot.skills.registry import skills
from memory.domain.dates import read_range
from memory.domain.episodes import Episode
from memory.domain.words import pattern

_PREFIX = pattern(r"^/daybook\b\s*")


@dataclass(frozen=True)
class Route:
    skill: str
    argument: str = ""


def route(text: str, now: datetime) -> Route:
    """For words put to the bot. Slash commands do not work in threads, so each also works as a mention."""
    if private := privacy_request(text):
        return Route(*private)
    line = " ".join(text.split()).rstrip("?.!~ ")
    if len(line) <= 300 and (found := _command(line, now)):
        return found
    text = without_prefix(text)
    return Route(intent(text), text)


def skill_for(episode: Episode) -> str:
    """Empty for a message that was only overheard."""
    if episode.skill or not episode.addressed:
        return episode.skill
    return route(unicodedata.normalize("NFC", episode.text), episode.speaker.local(episode.said_at)).skill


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
        if commanded or read_range(period, now):
            return Route("worklog", period)
    if question := team_question(line, now):
        return Route(question, line)
    for skill in skills().values():
        wording = rf"/?(?:{skill.command})(?: ({'.*' if explicit else skill.arguments}))?"
        if skill.command and (found := re.fullmatch(wording, line, re.IGNORECASE)):
            return Route(skill.name, found[1] or "")
    if explicit and intent(line) == "remember":
        return Route("show_help")
    return None if line else Route("show_help")
