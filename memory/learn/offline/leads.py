"""What comes before a statement and is no part of it: marks, a mention, a greeting or a label."""

import re

from memory.domain.episodes import Episode
from memory.domain.words import pattern
from memory.learn.offline.forms import OPENERS
from memory.learn.offline.marks import TICKET, split_marks
from memory.learn.offline.relayed import is_own_label
from memory.learn.offline.vocabulary import SMALL_TALK

_LABEL = re.compile(rf"[^:：\n]{{1,100}}[:：] |{TICKET.pattern}(?: [-–—])? (?=I\b)")
_GREETING = pattern(rf"(?:{SMALL_TALK.pattern})(?: @?\w+){{0,2}}(?:,| [-–—]) |as i \w+(?: \w+)?, ")
_SPEAKS = pattern(r"i\b|(?!님?(?:[이가은는]|께서) ).*(?:겠습니다|[게께]요)$")


def split_lead(sentence: str, episode: Episode) -> tuple[str, str]:
    """The lead and the statement. Words are passed only on the way to the first person, unlike "@Lee shipped it"."""
    body = rest = OPENERS.sub("", split_marks(OPENERS.sub("", sentence))[1])
    names = "".join(f"{re.escape(person.name)}|" for person in episode.mentions)
    mention = re.compile(rf"@(?:{names}[\w.-]+)(?: ?[님씨])?,? ")
    while found := mention.match(rest) or _GREETING.match(rest) or OPENERS.match(rest) or _LABEL.match(rest):
        greets_sender = found.re is _GREETING and set(re.findall(r"\w+", found[0])) & set(episode.speaker.name.split())
        if greets_sender or (found.re is _LABEL and not is_own_label(found[0].rstrip(":： "), episode)):
            break
        rest = split_marks(rest[found.end() :])[1]
        body = rest if _SPEAKS.match(rest) else body
    return sentence.removesuffix(body), body
