"""The marks around a statement: boxes, emoji, tags and notes."""

import re

from memory.domain.tasks import REFERENCE
from memory.learn.offline.headings import EMOJI

TICKET = re.compile(r"(?<![A-Za-z])[A-Z][A-Z\d]+-\d+(?!\d)")
BOX = re.compile(r"\[[ xX]?\](?!\()|[☐☑☒□⬜]\ufe0f?|:ballot_box_with_check:|:\w+_square:")
TICK = re.compile(r"\[[xX]\]|[☑✅✔✓]\ufe0f?|:\w*check(?:_mark)?:")
CROSS = re.compile(r"[❌❎✖✗✘☒🚫⛔]|:(?:x|\w+_x|\w*cross_mark|no_entry\w*):")
PICTURE = re.compile(rf"{EMOJI.pattern}|[⌚-⏿☀-➿⬀-⯿🌀-🫿][\ufe0f\u200d]*")
NOTE = re.compile(r"[(\[（【](?!\))([^()\[\]（）【】]*)[)\]）】]?")
LATIN_NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+)?"
# With an hour, a mention, an honorific or the shape of a name in them, brackets may say who speaks.
_NAME = rf"(?:{LATIN_NAME}|[가-힣]{{3}})[\]】]"
TAGS = re.compile(rf"(?:[\[【](?!{_NAME})[^\[\]【】:@\n]{{1,30}}(?<![님씨])[\]】] *)++(?=[^\s\[(:])")
_DECORATION = re.compile(rf"(?:(?:{BOX.pattern}|{PICTURE.pattern}|{TAGS.pattern}) *)*")


def split_marks(words: str) -> tuple[str, str]:
    """The boxes, emoji and tags that the words start with, and the rest."""
    found = _DECORATION.match(words)
    assert found
    return found[0].strip(), words[found.end() :]


def is_unticked(words: str) -> bool:
    return bool(CROSS.search(words) or BOX.search(TICK.sub("", words)))


def has_note(words: str) -> bool:
    """Whether it has an emoji or brackets that say more than a tick or a task does, and so may say how it ended."""
    words = TICKET.sub("", REFERENCE.sub("", TICK.sub("", words)))
    return bool(PICTURE.search(words)) or any(re.sub(r"PR|[ ,]", "", note) for note in NOTE.findall(words))


def tags_in(lead: str) -> str:
    """The bracketed tags and ticket keys, which tell one task from another."""
    return " ".join(found[0] for found in re.finditer(rf"[\[【][^\]】]+[\]】]|{TICKET.pattern}", BOX.sub("", lead)))
