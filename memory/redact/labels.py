"""Finds the labels of secrets, and the values that each could mean."""

import re
from collections.abc import Iterator
from itertools import islice

from memory.domain.words import MASK
from memory.redact.evidence import (
    BREAKS,
    CHANGED_TO,
    COPULA,
    LOGIN,
    NO_PASSWORD,
    OBJECT,
    SIGNED,
    STATEMENT,
    STOPS,
    Label,
    Link,
    Value,
    is_another_secret,
    is_secret,
    unmarked,
)
from memory.redact.values import CODE, PLACEHOLDER, REFERENCE, is_korean_phrase, is_mixed, is_password, is_phrase

# Each label looks only so far, which keeps the time linear.
REACH, MOST_VALUES, MOST_LABELS_PASSED = 200, 20, 2

_WORD_START = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
_KINDS = {
    "phrase": r"pass[ _-]?phrase|(?:seed|recovery|secret)[ _]phrase|mnemonic"
    r"|(?:암호|복구|시드) ?(?:문구|구문)|패스 ?프레이즈",
    "password": rf"pass[ _-]?word|pass(?:wd|code|wort)|{_WORD_START}(?:pwd?|p/w|psw?d?|psk)|(?<=[a-z][_.])pass"
    r"|(?:require|store|key|db)pass|(?-i:IDENTIFIED BY)|(?<=' )identified by"
    rf"|비밀 ?번호|비번|패스 ?워드|패스 ?코드|암호(?!{NO_PASSWORD})|ｐａｓｓｗｏｒｄ|ｐｗ",
    "pin": rf"{_WORD_START}(?:pin(?: ?(?:code|number|번호))?|otp)|핀 ?번호"
    r"|(?:도어 ?락|현관|출입문?|금고|인증|복구|백업) ?(?:번호|코드)"
    r"|(?:door|gate|alarm|lock(?:box)?|safe|entry|access|backup|recovery|verification|2fa|mfa) (?:code|combination)",
    "key": r"token|secret(?:[_ -]?key(?:_base)?)?|(?:api|access|private|signing|encryption|account|master|licen[cs]e"
    r"|app|auth|client|deploy|service)[_ -]?key|토큰|시크릿(?: ?키)?|(?:api|액세스|인증|비밀|라이[선센]스|암호화) ?키",
    # These are also common words.
    "short": rf"{_WORD_START}pass|(?<![가-힣])패스",
    "vague": rf"{_WORD_START}(?:key|auth|salt|cred(?:ential)?)|(?<![가-힣])키",
}
LABEL = re.compile(
    "(?i)(?:" + "|".join(f"(?P<{kind}>{names})" for kind, names in _KINDS.items()) + ")"
    r"s?(?:[_-](?:prod(?:uction)?|stag(?:e|ing)|dev|test|qa|live|old|new|value|\d)){0,2}(?![a-z0-9])"
)
_ONLY_A_LABEL = re.compile(rf"{LABEL.pattern}[:=|]")
_NO_SECRET = re.compile(r"(?i)(?:pub(?:lic)?|primary|foreign|cache|sort|partition|idempotency|object|캐시|공개)[ _-]?$")
_CHANGED = re.compile(r"(?i)\b(?:(?:re)?set|chang|updat|switch)\w*(?: \S+){0,4} $")

_PARTICLE = r"(?:은|는|이|가|을|를|도|요)"
_START = re.compile(r"(?:(?<=[\s:：=＝>→(|`\"'“‘])|(?<=[가-힣])(?=[!-~]))(?=[^\s:：=＝>→|])")
_QUOTED = re.compile(
    rf"""(?:\\|[bru])?(?P<quote>["'`“‘「])(?P<value>(?:(?!\\?(?:["`“”‘’」]|'(?![a-z])))[^{BREAKS}]){{1,{REACH}}}+)"""
    r"""\\?["'`”’」]"""
)
_CHARACTER = r"""(?:(?![,;&][\w.-]{1,40}=|\\[n"]|</|(?<=[가-힣])\(|'(?![\w]))[^\s"`“”])"""
_BARE, _WHOLE = re.compile(rf"{_CHARACTER}{{1,{REACH}}}+"), re.compile(rf"{_CHARACTER}*+")
_ENDING = re.compile(rf"(?:{COPULA}|{CHANGED_TO}|(?<=[!-~])(?:으?로|이?요|[을를은는이가야고도]|이?랑))(?![가-힣])")
_WORDS = re.compile(rf"[^\W_][\w'’-]{{0,30}}+(?: (?!{COPULA}\b)[^\W_][\w'’-]{{0,30}}+){{1,24}}")
_CLAUSE = re.compile(rf"(?:(?![.,;!?](?:\s|$)| [(—–]| - |[ *_`]*(?:[{BREAKS}]|$)| ?{COPULA}\b)[^`\[]){{1,{REACH}}}")
_MORE_CODES = re.compile(r"[\s,]{1,3}((?=[a-zA-Z-]{0,12}\d)[a-zA-Z\d-]{4,20})(?![\w:/-])")

# What may stand between a label and its value.
_OF_WHAT = (
    r"(?: ?[(\[][^()\n]{1,60}\)?)??(?: (?:for|of|on|to|in|at|from|we|i|you)"
    r"(?: (?!(?:is|was|are|and|but|so|who|which|because|when|if|it)\b)[^\s:=,;]*[^\s:=,;.?!]){1,8}?)??"
    r"(?: \([^()\n]{1,60}\))?"
)
_IS = (
    r"(?:['’]s| (?:is|are|was|(?:will|should|would) be|has been))"
    r"(?: (?:now|still|just|simply|actually|currently|below|here|this|as follows))*"
    r"|(?: (?:is|was|has been|got))? (?:(?:re)?set|changed|updated)(?: back)? to| (?:below|here|now)"
    rf"|{_PARTICLE}(?: (?:이제|그냥|일단|임시로|현재|아마|그대로|(?:아래|다음)[와과] 같\w+))*"
)
_SIGN = (
    rf"(?:{_PARTICLE}?(?: [가-힣]{{1,8}}){{0,2}} [가-힣]{{0,6}}(?:요|니다)\.?)? ?"
    r"(?:[:：]|-+>|-&gt;|→|[=＝])(?: [|>]-?(?=\n))?"
)
_NEW_LINE = r"[ \t]*(?:\r?\n[ \t>+•-]*+){1,4}"
_SET = re.compile(r"(?:: ?(?:str|string))?[ \t]*(?::=|=>|[=＝])[ \t]*|\s+value[:=] ?")
_SAID = re.compile(rf"(?i){_OF_WHAT}(?P<is>{_IS})?(?P<sign>{_SIGN})?(?:(?(is)[.!]?)(?P<line>{_NEW_LINE})|[ \t]*)")
_BESIDE = re.compile(rf"(?i){_OF_WHAT}(?: to| [-–—|/]|[–—]| ?\()? ?")
_THEN_A_BLOCK = re.compile(r"(?:[^\n]*\n\s*+)?[^\n]*?\s*+```(?:[a-z]{1,10}(?=\r?\n))?\s*")
_FAULT_REPORT = re.compile(r"(?i)\W*forgot password: [a-z]+ [a-z ]*s (?:an? )?[45][01]\d")
_LANGUAGE = re.compile(r"(?<=```)[a-z]{1,10}\r?\n(?!```)")

_AFTER_ITS_VALUE = re.compile(
    r"(?i)(?<!\S)[`*]?(?P<value>[!-)+-_a-~]{6,64}+)[`*]?(?: (?:as|is|for) (?:the|your|my|our)(?: \w+){0,2} "
    r"| ?(?:[이가]|이게|<-|←) (?:\w+ )?| \()$"
)
_ROW = re.compile(r"^[ +]?\|.*$", re.MULTILINE)


def labelled(text: str) -> Iterator[tuple[int, int]]:
    labels, done = list(LABEL.finditer(text)), 0
    for number, found in enumerate(labels):
        if found.start() < done:
            continue
        further = labels[number + MOST_LABELS_PASSED + 1 : number + MOST_LABELS_PASSED + 2]
        limit = min([found.end() + REACH, *(other.end() for other in further)])
        for span in _secrets(found, limit):
            yield span
            done = span[1]


def columns(text: str) -> Iterator[tuple[int, int]]:
    """The cells of a table under a heading that is a label."""
    kinds: list[str | None] = []
    end = -2
    for row in _ROW.finditer(text):
        cells = list(re.finditer(r"(?<=\|)[ `*]*+([^|]*+)", row[0]))
        values = [Value(cell[1].rstrip(" `*\r"), row.start() + cell.start(1), "", "") for cell in cells]
        if row.start() > end + 1:
            kinds = [found.lastgroup if (found := LABEL.fullmatch(value.text)) else None for value in values]
        else:
            for kind, value in zip(kinds, values, strict=False):
                if kind and len(value.text) < REACH and is_secret(Label(kind, "", "|"), ": ", Link.SAID, value):
                    yield value.span
        end = row.end()


def label_of(found: re.Match[str]) -> Label | None:
    """None for a key that is no secret."""
    earlier = found.string[max(0, found.start() - 80) : found.start()]
    line = earlier.rpartition("\n")[2]
    prefix = re.split(r"[^A-Za-z0-9_.-]", line)[-1]
    label = Label(found.lastgroup or "", prefix + found[0], line.removesuffix(prefix))
    if label.kind == "short" and (prefix.startswith("-") or LOGIN.search(earlier) or not re.search(r"\w", line)):
        return Label("password", label.name, label.before)
    return None if label.kind == "vague" and _NO_SECRET.search(line[-15:]) else label


def _secrets(found: re.Match[str], limit: int) -> Iterator[tuple[int, int]]:
    text, earlier = found.string, found.string[max(0, found.start() - 80) : found.start()]
    if (label := label_of(found)) is None:
        return
    led = label.kind == "password" and _AFTER_ITS_VALUE.search(earlier)
    if led and is_password(led["value"]) and not REFERENCE.match(led["value"]):
        yield found.start() - len(earlier) + led.start("value"), found.start() - len(earlier) + led.end("value")
    done = 0
    for start, value in _values(text, found.end(), limit):
        if start < done:
            continue
        gap = text[found.end() : start]
        link = _link(label, gap, value)
        if value.text.startswith(MASK):
            if link > Link.NEAR:
                yield from _others(label, text, value)
            if link > Link.BESIDE:
                return
        elif phrase := link >= Link.SAID and not value.quote and _phrase(label, gap, text, start):
            yield phrase.span
            return
        elif is_secret(label, gap, link, value):
            start, done = value.span
            if len(value.text) > REACH - 10 and not value.quote and (rest := _WHOLE.match(text, done)):
                done = rest.end()
            yield start, done
            while label.name.endswith(("codes", "코드")) and (more := _MORE_CODES.match(text, done)):
                yield more.span(1)
                done = more.end()
            if link > Link.BESIDE and not label.name.endswith("words"):
                yield from _others(label, text, value)
                return
        elif link is Link.SET and value.text[0] not in "-=":
            return


def _others(label: Label, text: str, first: Value) -> Iterator[tuple[int, int]]:
    done = first.span[1]
    for start, value in _values(text, done, done + REACH):
        if start < done:
            continue
        if value.text == MASK:
            done = value.span[1]
        elif is_another_secret(label, first.text, text[done:start], value):
            yield value.span
            done = value.span[1]


def _values(text: str, begin: int, limit: int) -> Iterator[tuple[int, Value]]:
    """Each with where it starts, quotation marks and all."""
    for position in islice(_START.finditer(text, begin, limit), MOST_VALUES):
        if not _ONLY_A_LABEL.match(text, position.start()) and (value := _value(text, position.start())):
            yield position.start(), value


def _value(text: str, start: int) -> Value | None:
    if quoted := _QUOTED.match(text, start):
        inside = quoted["value"]
        if inside == inside.strip():
            return Value(inside, quoted.start("value"), quoted["quote"], text[quoted.end() : quoted.end() + 20])
    if not (bare := _BARE.match(text, start)) or text[start] in "'‘" or _LANGUAGE.match(text, start):
        return None
    words = bare[0]
    if words.startswith(MASK):
        return Value(MASK, start, "", "")
    if ending := _ENDING.search(text, start + 1, bare.end() + 8):
        words = words[: ending.start() - start]
    words = words.rstrip(".,;:?)]}’")  # closing punctuation belongs to the sentence
    if len(words) > 2 and words[0] == words[-1] and words[0] in "*_~" and words[1] != words[0]:
        words, start = words[1:-1], start + 1
    return Value(words, start, "", text[start + len(words) : start + len(words) + 20]) if words else None


def _link(label: Label, gap: str, value: Value) -> Link:
    plain = unmarked(gap)
    takes_argument = label.name.startswith("-") or (label.is_variable and label.before.endswith("ENV "))
    if _SET.fullmatch(plain) or (gap == " " and takes_argument) or (gap == ">" and value.after.startswith("</")):
        return Link.SET
    if (said := _SAID.fullmatch(plain)) and (said["is"] or said["sign"] or (said["line"] and "```" in gap)):
        return Link.SAID
    if _THEN_A_BLOCK.fullmatch(gap) and value.after.lstrip().startswith("``") and not REFERENCE.match(value.text):
        return Link.SAID  # the block holds nothing else
    if said and said["line"]:
        return Link.BESIDE
    if plain.endswith(" to ") and _CHANGED.search(label.before) and _BESIDE.fullmatch(plain):
        return Link.SAID
    return Link.BESIDE if _BESIDE.fullmatch(plain) and not OBJECT.search(plain) else Link.NEAR


def _phrase(label: Label, gap: str, text: str, start: int) -> Value | None:
    """A value of several words."""
    expected = label.kind == "phrase"
    found = (expected or label.kind == "password") and (_CLAUSE if expected else _WORDS).match(text, start)
    if not found or STATEMENT.match(label.before) or gap in ("=", " "):  # in a shell, a space ends the value
        return None
    words = re.sub(rf"{COPULA}$", "", found[0])
    value = Value(words, start, "", text[start + len(words) : start + len(words) + 20])
    parts, signed, stops = words.split(), SIGNED.search(gap), STOPS.match(value.after)
    if len(parts) < 2 or is_password(parts[0]) or CODE.match(parts[0]) or PLACEHOLDER.match(parts[0]):
        return None
    if _FAULT_REPORT.fullmatch(label.before + label.name + gap + words):
        return None
    if expected:
        return value if is_phrase(parts, expected) or (signed and len(parts) > 4) else None
    told = stops and (signed or (len(parts) > 2 if words.isascii() else len(parts) < 6 and stops["copula"]))
    plain = is_phrase(parts, expected) or is_korean_phrase(parts, bool(signed))
    return value if told and not is_mixed(parts[0]) and plain else None
