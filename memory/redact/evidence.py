"""Whether a value is the secret of its label. The more plainly the label points at it, the less odd it has to look."""

import re
from dataclasses import dataclass
from enum import IntEnum

from memory.domain.words import HANGUL, MASK
from memory.redact.values import (
    CODE,
    JARGON,
    PLACEHOLDER,
    REFERENCE,
    UNIT,
    is_mixed,
    is_password,
    is_random,
    is_state,
    is_talk,
)

BREAKS = r"\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
COPULA = r"(?:입니다|이?에요|예요|이야|이고요?|이구요?|이며|인데요?|이니까?|이?라고|이?래요|이었\w*|였\w*|임)"
CHANGED_TO = r"으?로(?= ?(?:바[꾸꿨꿔]|변경|설정|초기화|재설정|해 ?[뒀두놨]))"
NO_PASSWORD = "[화문학]"  # after 암호, each makes a word of cryptography
STOPS = re.compile(
    rf"[*_`]{{0,3}}(?:[ \t]*(?:[{BREAKS}]|$)|[.,;!)~]+(?:\s|$)| (?:[(#—–]|:\w+:|- "
    r"|[^\w\s!-~]|(?:btw|lol|fyi|now|if|and|for)\b)"
    rf"|(?P<copula> ?{COPULA}| ?{CHANGED_TO}))"
)
STATEMENT = re.compile(r"[+\s-]*(?:(?:el)?if|while|for|def|class|case|with|except|return|assert|const|let|var) ")
SIGNED = re.compile(r"[:：=＝→>]|```")
_REST_OF_VARIABLE = re.compile(r"""_[A-Z0-9_]+(?: ?= ?|: )["']?""")
_HEAD = re.compile(r"(?i)['’]s| (?:is|are|was|for|of|to|on|at|i|we)\b|[ ]?[:(\n가-힣]|[,.] [a-z]+ ")
OBJECT = re.compile(r"(?i)\b(?:in|on|at|of|for|to|by|via|with|from|since|than|under)(?: (?!is |was )[\w'-]+){0,2} $")
_ANOTHER_SENTENCE = re.compile(r"(?is).*(?:[.!?] |\n)(?!(?:.*\b(?:it['’]s|it is|one is):? )?$)")
_MARKS = re.compile(r"""[*`"“”\\\]]|(?<![a-z])_|_(?![a-z])|'(?!s )|\[masked""")
_FENCE = re.compile(r"```(?:[a-z]{1,10}(?=\r?\n))?")
_POINTS = re.compile(
    r"(?i)(?:\b(?:is|was|now|or|and|then|use|try)|(?:^|ed(?: it)?) to|['’]s|[은는가:：,/→>]|&gt;|^)[ ~(]*$"
)
_IS = re.compile(r"(?i)(?:\b(?:is|was)(?: now)?|[은는]) $")
_THE_OTHER = re.compile(r"(?i)\b(?:one (?:is|was)(?: now)?|now it(?: is|['’]s)) $|^~ $")
LOGIN = re.compile(r"(?i)(?:\b(?:user(?:name)?|login|id|account|e-?mail|wi-?fi|ssid)\b|아이디|계정)")
_NAMING = re.compile(r"(?i)^(?:\w*_)?password$|password | password|비밀번호")


class Link(IntEnum):
    NEAR = 0  # password expired, try Autumn#24
    BESIDE = 1  # password Autumn24
    SAID = 2  # the password for staging is swordfish
    SET = 3  # PASSWORD=x, or --password x


@dataclass(frozen=True)
class Label:
    kind: str
    name: str
    """With the rest of the variable or flag that it ends."""
    before: str
    """What its line has before the name."""

    @property
    def is_variable(self) -> bool:
        return self.name.isupper() and self.name.isascii() and ("_" in self.name or len(self.name) > 8)


@dataclass(frozen=True)
class Value:
    text: str
    start: int
    quote: str
    after: str

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.text)


def unmarked(gap: str) -> str:
    """Also without blank lines, which put nothing between a label and its value."""
    plain = _MARKS.sub("", _FENCE.sub("\n", gap)).replace("\u00a0", " ").replace("\u200b", "")
    return re.sub(r"\n\s*\n", "\n", plain)


def is_secret(label: Label, gap: str, link: Link, value: Value) -> bool:
    """`gap` is the text between the two."""
    words = value.text
    if not words or MASK in words or PLACEHOLDER.match(words) or words.startswith(("--", "=")):
        return False
    if value.after.startswith(":\n") or (re.fullmatch(r"[\d,.]+", words) and UNIT.match(value.after)):
        return False
    if label.kind == "pin":
        return _is_pin(label, link, words)
    if link is Link.NEAR:
        return _is_secret_nearby(label, gap, value)
    if link is Link.SET and gap == " " and (is_talk(words) or re.match(r"-|[A-Z]+$", words)):
        return False  # "the --password flag"
    literal = value.quote not in ("", "`") and (link > Link.BESIDE or gap == " ")
    # A shell's variables and flags hold no code.
    in_shell = link is Link.SET and (label.name.startswith("-") or (label.name.isupper() and gap in ("=", " ")))
    if not literal and CODE.match(words) and not (in_shell and re.fullmatch(r"[\w-]+", words)):
        return False
    if label.kind == "short":
        return link > Link.BESIDE and is_password(words) and not REFERENCE.match(words)
    if label.kind in ("key", "vague"):
        return _is_key(label, gap, link, value, in_shell or (literal and not CODE.match(words)))
    if literal or (value.quote and " " in words):
        return not _NAMING.search(words) and (link > Link.BESIDE or not is_talk(words.split()[-1]))
    return in_shell or _is_said_password(label, gap, link, value)


def is_another_secret(label: Label, first: str, gap: str, value: Value) -> bool:
    """One that shares its label with `first`: "was Autumn24, and is now Winter25". `gap` is the text between them."""
    words, plain = value.text, unmarked(gap)
    named = REFERENCE.match(words.lstrip("~@#" if _IS.search(plain) else "~")) and not _THE_OTHER.search(plain)
    if named or re.search(r"[;{}]\S|=", plain):
        return False
    if label.kind in ("key", "vague"):
        return "\n" not in plain and is_secret(label, " ", Link.NEAR, value)
    if label.kind != "pin" and words.isascii() and is_password(words) and _has_sign_and_digit(words):
        return True
    if label.kind != "pin" and plain.isspace() and is_password(words) and STOPS.match(value.after):
        return True  # alone on the next line
    clause = re.split(r", | and ", plain)[-1]
    if "\n" in plain or re.search(rf"{LOGIN.pattern}(?: is|[은는:])? $", clause):
        return False
    if label.kind != "pin" and (is_password(words) or (HANGUL.search(words) and is_mixed(words))):
        return bool(_POINTS.search(plain))
    # A plain word or a number has to be offered as the first was, and be of its sort.
    alike = (first.isdigit() and words.isdigit()) or (first.isalpha() and words.isalpha())
    offered = _THE_OTHER.search(plain) or (alike and _IS.search(plain) and not re.search(r"[.!?] ", plain))
    return bool(offered) and is_secret(label, " is ", Link.SAID, value)


def _has_sign_and_digit(words: str) -> bool:
    return bool(re.search(r"[!@#$%^&*]", words) and re.search(r"\d", words))


def _is_pin(label: Label, link: Link, words: str) -> bool:
    verb = label.name in ("pin", "Pin") and link is Link.BESIDE
    digits = re.fullmatch(r"[#*]?\d{4,10}[#*]?|\d{3}-\d{3}", words)
    code = "code" in label.name and re.fullmatch(r"(?i)(?=.*\d)[a-z\d]{4,}(?:-[a-z\d]{4,})*", words)
    return bool(link and (digits or code)) and not verb


def _is_key(label: Label, gap: str, link: Link, value: Value, assigned: bool) -> bool:
    words = value.text
    if not words.isascii() or (words.isdigit() and len(words) < 12) or JARGON.match(words):
        return False
    if assigned and re.search(r"(?i)[_.-]secret$", label.name):
        return True
    if len(words) < 8 or " " in words:
        return False
    if label.kind == "vague" and label.is_variable and link > Link.BESIDE:
        return (
            is_random(words)
            or (is_mixed(words) and not REFERENCE.match(words))
            or (len(words) >= 16 and words.isalnum())
        )
    if label.kind == "vague" or link is Link.BESIDE:
        return len(words) >= 12 and is_random(words) and not REFERENCE.match(words)
    if words.isalpha() and not assigned and not is_random(words):
        return len(words) >= 10 and bool(SIGNED.search(gap)) and _is_said_password(label, gap, link, value)
    return assigned or is_random(words) or (is_mixed(words) and not re.fullmatch(r"(?:[a-z]+[_:.-]){2,}v?\d+", words))


def _is_said_password(label: Label, gap: str, link: Link, value: Value) -> bool:
    words, stops = value.text, STOPS.match(value.after)
    if "\n" in gap and link is not Link.SET and (not stops or STATEMENT.match(label.before)):
        return False
    if is_mixed(words):
        where_or_when = re.search(r"(?:에서?|에게|까지|부터|마다)$", words)
        return not where_or_when and (link > Link.BESIDE or words.isalnum() or not REFERENCE.match(words))
    # A plain word counts only where the sentence stops at it: "is swordfish." but not "is stored in Vault".
    word, signed = words.rstrip("!~"), SIGNED.search(gap)
    if (
        not stops
        or is_state(word)
        or re.fullmatch(f"암호{NO_PASSWORD}", word)
        or not re.fullmatch(r"[^\W\d]+(?:[.-][^\W\d]+)*", word)
    ):
        return False
    if is_talk(word) and not (signed or stops["copula"]):
        return False
    if HANGUL.search(word):
        if link is Link.BESIDE:
            return len(word) >= 5 and bool(stops["copula"] or label.name == "비번" or re.search("[-–—]", gap))
        return len(word) >= (2 if signed else 3 if stops["copula"] else 4)
    shortest = 6 if gap.endswith(" to ") else 4
    return link > Link.BESIDE and len(word) >= shortest and not _is_variable(label, gap, link, value)


def _is_variable(label: Label, gap: str, link: Link, value: Value) -> bool:
    """Whether a plain word stands in code. A config file's line starts with its name, and has no open bracket."""
    compound = re.search(r"_|^[a-z]+[A-Z]", value.text)
    if link is not Link.SET:
        return bool(STATEMENT.match(label.before) or (compound and value.after.startswith((",", ";"))))
    argument = "(" in label.before.rpartition(")")[2] or value.after.startswith((",", ")"))
    indented = gap.startswith(" ") and label.before.strip("+-")
    return bool(STATEMENT.match(label.before) or compound or argument or indented)


def _is_secret_nearby(label: Label, gap: str, value: Value) -> bool:
    words, plain = value.text, unmarked(gap)
    if label.kind == "short" or not words.isascii() or " " in words or not is_password(words) or REFERENCE.match(words):
        return False
    if _REST_OF_VARIABLE.fullmatch(gap):
        return label.kind != "vague"
    in_code = re.search(r"[=;{}\[]| \+ |^[\w()]|^\.\w", plain, re.ASCII)
    if in_code or plain.count("\n") > 3:
        return False
    if label.kind in ("key", "vague"):
        return is_random(words) and len(words) >= (12 if label.kind == "key" else 20) and not OBJECT.search(plain)
    if _has_sign_and_digit(words):
        return True
    # "Autumn24" could as well be a host's name: "the password fails on Server24".
    if OBJECT.search(plain) or not (STOPS.match(value.after) or value.after.startswith((" 쓰", " 입력"))):
        return False
    pointed = _HEAD.match(plain) or re.search(r"(?:[:\n]|it['’]s|it is|one is)\s*$", plain)
    return is_random(words) or bool(pointed and not _ANOTHER_SENTENCE.match(plain))
