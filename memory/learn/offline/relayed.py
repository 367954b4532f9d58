"""Which of a message's words are its sender's own. In doubt, they are not."""

import re

from memory.domain.dates import find_dates
from memory.domain.episodes import Episode
from memory.domain.tasks import REFERENCE
from memory.domain.words import pattern, sentence_spans
from memory.learn.offline.clauses import has_predicate
from memory.learn.offline.forms import OPENERS
from memory.learn.offline.headings import BULLET, COLON, EMOJI, find_headings
from memory.learn.offline.marks import LATIN_NAME, TICKET
from memory.learn.offline.vocabulary import SMALL_TALK

_BLOCK = re.compile(r"```.*?```|^[ \t]*>>>.*|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
_QUOTED = re.compile(
    r"(?<!\w)\"[^\"]*\"|“[^“”]*”|「[^「」]*」|『[^『』]*』|«[^«»]*»"
    r"|(?<!\w)['‘](?:[^'‘’]|(?<=[A-Za-z])['’](?=[a-z]))*+['’]"
)
_SAYS = r"(?<!\bi)(?<!\bas) (?:said|says|wrote|writes|replied|told \w+)"
_REPORTS = pattern(rf"{_SAYS}\b|according to|\b(?:fwd?|forward(?:ed|ing))\b", r"전달|왈|말씀|말하길|따르면")
_INTRODUCES = pattern(
    rf"(?:{_SAYS}|(?<!\bi) (?:wrote|said|sent|posted)(?: me| us)? (?:this|the following))[\s.,…—–-]*$",
    r"^\W*(?:fwd?|forward(?:ed|ing)(?! .* to )|original message)\b",
    r"[님씨](?:[이의]|께서)? .*(?:이렇게|(?:다음과|아래와) 같이)",
    r"^(?:here|this|that|below)(?:'s| is| was) (?:from\b|what (?!i\b|we\b)\S+ \S)|^[(\[]전달|\s왈\b",
    r"(?:메시지|메일|답변|답장|말씀|원문)(?:\S* (?:그대로 )?전달 ?(?:합|드립|해요|드려)|입니다|예요|이에요)",
    # What a chat program puts above a copied message.
    r"^(?-i:[A-Z가-힣])\w+(?: \w+)? +\[?(?:오[전후] )?\d\d?:\d\d(?: ?[ap]m)?\]?$",
)
_SOMEBODY = pattern(
    r"(?<!day)(?<!week)(?<!here)(?<!\bit)(?<!that)(?<!let)(?<!what)'s\b|\b(?:s?he|his|her|their|behalf)\b",
    r"^\W*from\b|\b(?:from|for|by|per|via) (?:@|(?-i:[A-Z][a-z]))|[님씨](?:[이의]|께서)? \w|대신",
)
_NAME = re.compile(rf"\W*(?:{LATIN_NAME}|[가-힣]{{2,3}})[^\w.!?~]*")
_SIGNED = re.compile(
    r"(?:(?<=\n)(?:[—–]|--?)|\s(?:[—–]|--?)|\((?:from|via|per)|, (?:says|said|wrote)) ?(@?\w+(?: \w+)?)\)?\W{0,9}$"
)
_QUOTATIVE = re.compile(r"(?<!\w)이?라고 ?(?!했잖)")
# The words of the titles that people put above their own news.
_OWN_TITLE = pattern(
    r"\b(?:i|me|my|myself|self|a|the|for|to|of|this|here|is|s|all|team|everyone|quick|daily|weekly|updates?|status"
    r"|stand-?up|plans?|next|steps|notes?|to-?dos?|done|ps|edit|what|ll|do|few|two|things)\b",
    r"업데이트|스탠드 ?업|데일리|스크럼|[할한] ?[일것거]|계획|업무|보고|공유",
    r"진행|상황|현황|참고|추가|\b(?:[제내]|저의)\b",
)
# Forms that a name does not take: a version, or words that a particle marks as the subject matter.
_TOPIC = pattern(
    r"\b[a-z]\d[\d.]*\b",
    r"\b(?:on|about) the \w+(?: \w+)?$|^[^님씨]+ (?:건|관련)\W*$",
)
# A line that points at the words below it, and says where they came from.
_HANDS_ON = pattern(r"(?:\w+ ){0,3}this (?:\w+ ){0,2}from (?!here|my\b|now)\w+(?: \w+){0,2}")
LONGEST_LABEL = 100


def own_words(episode: Episode) -> str:
    """The text with every offset kept. Quotations become \\0 and emoji \\1, and relayed words are cut off."""
    text = _BLOCK.sub(lambda block: "\0".ljust(len(block[0]), "\n"), episode.text)
    text = _QUOTED.sub(lambda quote: "\0" * len(quote[0]), text)
    text = EMOJI.sub(lambda emoji: "\1" * len(emoji[0]), text)
    headings, spans = find_headings(text), sentence_spans(text)
    standup = headings[0].start if headings else len(text)
    signed = None if headings or any(BULLET.match(line) for line in text.split("\n")[:-1]) else _SIGNED.search(text)
    if signed and _NAME.fullmatch(signed[1]) and not is_own_label(signed[1], episode):
        return ""
    for at, (start, end) in enumerate(spans):
        after = spans[at + 1][0] if at + 1 < len(spans) else len(text)
        colon = COLON.search(text, start, end)
        lead, rest = (text[start : colon.start()], text[colon.end() : end].strip()) if colon else (text[start:end], "")
        if at and _QUOTATIVE.match(lead) and "\0" not in text[spans[at - 1][0] : start]:
            return ""
        if len(lead) > LONGEST_LABEL or (rest or text[after : after + 1]).startswith("\0"):  # the quotation is all
            continue
        title = start < standup and not BULLET.match(lead) and not has_predicate(lead)
        opens = bool(headings) and start < standup <= (colon.end() + 1 if rest and colon else after)
        if colon:
            # Above a stand-up, only a list shows that a label is one more section, and not who speaks.
            above = headings and (rest or not BULLET.match(text, after)) and not rest.startswith("http")
            other = _REPORTS.search(lead) or opens or (title and (above or _SOMEBODY.search(lead)))
        else:
            alone = title and text.startswith("\n", end)
            named = (alone or opens) and (_SOMEBODY.search(lead) or (opens and _NAME.fullmatch(lead)))
            other = named or _INTRODUCES.search(lead) or (text.startswith("\n", end) and _HANDS_ON.fullmatch(lead))
        if other and not is_own_label(lead, episode):
            return "" if lead.lower().startswith("that") else text[:start]
    return text


def is_own_label(label: str, episode: Episode) -> bool:
    """Whether it holds only a date, a task, a topic, the sender's name or a usual title. Any other may be a person."""
    label = TICKET.sub("", REFERENCE.sub("", label))
    label = OPENERS.sub("", f"{label if _REPORTS.search(label) else _TOPIC.sub('', label)} ")
    for when in reversed(find_dates(label, episode.speaker.local(episode.said_at))):
        label = f"{label[: when.start]} {label[when.end :].removeprefix('까지')}"
    name = episode.speaker.name.casefold()
    words = re.findall(r"[^\W\d_]+", _OWN_TITLE.sub(" ", SMALL_TALK.sub(" ", label)).casefold())
    return all(word in name.split() or (not word.isascii() and name.endswith(word)) for word in words)
