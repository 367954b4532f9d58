"""Secrets that are known by their own shape, or by their place in an address or a command."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from detect_secrets.plugins import aws, discord, github_token, gitlab_token, mailchimp, pypi_token, sendgrid, twilio

from memory.domain.words import MASK
from memory.redact.values import CODE, JARGON, PLACEHOLDER, REFERENCE, UNIT, is_password, is_random

# Hangul is a word character, so \b would fail wherever a particle touches a secret.
_START = r"(?:(?<![A-Za-z0-9_])|(?<=\\n))"
_DETECTORS = (
    discord.DiscordBotTokenDetector,
    github_token.GitHubTokenDetector,
    mailchimp.MailchimpDetector,
    pypi_token.PypiTokenDetector,
    sendgrid.SendGridDetector,
)
_VENDORS = (
    *(found.pattern for detector in _DETECTORS for found in detector.denylist),
    # Their other patterns are for a label, and for an account's id, which is no secret.
    *(found.pattern for found in aws.AWSKeyDetector.denylist if "AKIA" in found.pattern),
    *(found.pattern for found in twilio.TwilioKeyDetector.denylist if found.pattern.startswith("SK")),
    *(found.pattern.removesuffix(r"(?!\w)") for found in gitlab_token.GitLabTokenDetector.denylist),
    r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20}|[A-Za-z0-9]{32})|(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16}",
    r"(?:xox[a-z](?:\.xox[a-z])?|xapp)-\d[\w-]{9}|github_pat_\w{22}|(?:hf|npm|gsk|lin_api|dop_v1|shpat)_[A-Za-z0-9]{30}",
    r"AIza[\w-]{35}|(?:GOCSPX-|ya29\.|hvs\.|dckr_pat_)[\w-]{20}|\d{8,10}:AA[\w-]{33}",
    r"daybook_[0-9a-f]{64}",
    r"eyJ(?:(?!-eyJ)[\w-]){8,}+\.[\w-]{8,}+(?:\.[\w-]++)*",
)
_ARGUMENT = r"""["']?(?P<secret>(?<=")[^"\s][ !#-~]{0,99}(?=")|(?<=')[^'\s][ -&(-~]{0,99}(?=')|[!#-&(-_a-~]++)"""
# A short flag means a password only to some programs: to others, -p is a port.
_THEN = r"[^\n]{0,100}?"
_FLAGS = (
    rf"(?:mysql|mariadb){_THEN} -p|sshpass -p ?"
    rf"|\b(?:(?:docker|podman|registry|az|oc|cf) login|mongo\w{{0,7}} -){_THEN} -p ?"
    rf"|redis-cli{_THEN} -a |\b(?:(?:un)?zip|sqlcmd|bcp|ipmitool)\b{_THEN} -P ?|\b(?:7z|(?:un)?rar) {_THEN} -p"
    rf"|ldap[a-z]{{3}}{_THEN} -w |ssh-keygen{_THEN} -[NP] |-pass(?:in|out)? pass:"
    r"|htpasswd -\w{0,3}b\w{0,3} \S{1,80} \S{1,60} "
)
_KEY_LINE = r"[A-Za-z0-9+/=]"
_GAP = r"""(?:[ \t\r\n"'`,>#]|\\{1,2}[nr]|&gt;|(?<=\n)[+-]|(?<= )\+(?=\s))*+"""
_KEY_BLOCK = re.compile(
    rf"BEGIN [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)? ?-{{4,5}}(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment):"
    rf" [^\n\\]{{0,80}})*+(?P<body>(?:{_GAP}{_KEY_LINE}{{16,}}+)*+"
    rf"(?:(?:{_GAP}{_KEY_LINE}++){{1,2}}(?={_GAP}-{{4,5}} ?END)|(?:\\n|\r?\n[+ -]?){_KEY_LINE}++(?=\.{{3}}|…|\Z))?)"
    # A diff hunk can begin in the middle of a key.
    rf"|^(?P<tail>(?:[+ -]?{_KEY_LINE}{{1,76}}+\r?\n){{1,100}}+)"
    r"(?P<end>[+ -]?-----END [A-Z0-9 ]{0,20}PRIVATE KEY)?",
    re.MULTILINE,
)
_KEY_PART = re.compile(rf"(\\[nr]|&gt;|(?<![^\n])[+-]|(?<= )\+(?=\s))|{_KEY_LINE}+")
_NUMBERED = re.compile(
    r"(?i)(?:order|tracking|invoice|imei|주문|송장|거래|승인|계좌)"
    r"(?:[ _]?(?:number|no|id|is|번호)){0,2}[은는이가]?\W{0,4}$"
)
_IDENTIFIER = re.compile(r"(?i)(?:^|_)(?:id|uuid|sha\d*|commit|rev|ref|hash|digest|checksum|version|tag|public_key)$")
_ISSUER = re.compile(r"4(?:\d{12}|\d{15}|\d{18})|3[47]\d{13}|3[068]\d{12}|(?:5[1-5]|2[2-7]|35|6[0245]|94)\d{14,17}")
_ALONE, _ENDS = r"(?<![A-Za-z0-9_/#])(?<![A-Za-z0-9][.-])", r"(?![A-Za-z0-9_]|[.-]\d)"
_BIRTH = r"\d\d(?:(?:0[13578]|1[02])(?:[0-2]\d|3[01])|(?:0[469]|11)(?:[0-2]\d|30)|02[0-2]\d)(?<!00)"


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 30) : found.start()]


def _literal(value: str, found: re.Match[str]) -> bool:
    return not PLACEHOLDER.match(value[:200])


def _opaque(value: str, found: re.Match[str]) -> bool:
    return _literal(value, found) and not JARGON.match(value) and bool(re.search(r"\d|[a-z][A-Z].*[A-Z=]", value[:99]))


def _generated(value: str, found: re.Match[str]) -> bool:
    """Whatever the variable is called, unless its name says that it identifies something."""
    if _IDENTIFIER.search(found["name"]) or not _literal(value, found) or CODE.match(value[:200]):
        return False
    if "_" not in found["name"] and "=" not in found.string[found.end("name") : found.start("secret")]:
        return False  # "FYI: a1b2c3d4e5f6"
    if re.search(r"^sha\d+[:-]|@sha\d+:|\.[a-z]{2,5}(?:[:/]|$)", value):  # a digest, a host or a file
        return False
    whole = re.match(r"[0-9a-f-]{36}$|(?=.{0,99}[a-z][A-Z]).{20}", value)  # a UUID, or base64 with its signs
    runs = [value] if whole else re.findall(r"[^_.:,/-]{12,}", value)
    return any(is_random(run) and len(re.findall(r"\d[A-Za-z]|[a-z][A-Z]", run)) > len(run) // 12 for run in runs)


def _uncounted(value: str, found: re.Match[str]) -> bool:
    return not UNIT.match(found.string, found.end())


def _personal(value: str, found: re.Match[str]) -> bool:
    # Timestamps in milliseconds often start with what could be a birth date, but of a child born in 2016-2020.
    return not _NUMBERED.search(_before(found)) and not (
        re.fullmatch(r"1[5-9]\d{11}", value) and not re.search("(?i)주민|외국인|rrn|resident", _before(found))
    )


def _card(value: str, found: re.Match[str]) -> bool:
    digits = re.sub(r"\D", "", value)
    luhn = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return bool(_ISSUER.fullmatch(digits)) and luhn % 10 == 0 and not _NUMBERED.search(_before(found))


_Test = Callable[[str, re.Match[str]], bool]
_RULES: tuple[tuple[str, _Test], ...] = (
    (rf"(?a){_START}(?P<secret>(?:{'|'.join(_VENDORS)})[\w-]*+)", lambda value, _: "xxxxxx" not in value.lower()),
    (r"(?a)(?:hooks\.slack\.com/[a-z]+|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})", _literal),
    (
        r"""://[^\s:/"']{0,100}:(?!\d+[,|/?])(?P<secret>(?:(?!://)[^\s"'?,|]){1,200}(?<!/)(?=@[a-z][\w-]{0,60}[.:/])"""
        r"""|[^\s/"']{1,200})@(?=[\w\[$])""",
        _literal,
    ),
    (r"(?a)://(?P<secret>[\w-]{16,200}+)@", lambda value, _: is_random(value)),
    (
        r"(?ai)[?&;](?:(?:access|refresh|auth|id|private|client|api)[_-]?)?(?:token|secret|api[_-]?key|password|pwd?"
        r"|pass(?:wd)?|sig|(?:x-amz-)?signature|key(?==[\w-]{20}))=(?P<secret>[\w.~%+/=!*@-]++)",
        _literal,
    ),
    (r"""(?ai)authorization["']?[:=] ?["']?(?:bearer|basic|token) (?P<secret>[\w.~+/=-]{6,}+)""", _literal),
    (r"(?a)(?:[Bb]earer|Basic|[Aa]uthorization:) (?P<secret>[\w.~+/=-]{12,}+)", _opaque),
    (r"""(?a)curl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]{1,60}:(?P<secret>[!#-&(-_a-~]++)""", _literal),
    (  # a line of .pgpass
        r"""(?a)(?<![^\s"'`])[\w.*/+-]{1,100}+:(?P<port>\d{4,5}|\*)(?::[A-Za-z_*][\w.@-]{0,62}+){2}"""
        r""":(?P<secret>(?:\\.|[^\s:"'`\\]){1,200}+)(?!:)""",
        lambda value, found: _literal(value, found) and (found["port"][1:3] == "43" or is_password(value)),
    ),
    (rf"(?a)(?:{_FLAGS})(?!-){_ARGUMENT}", _literal),
    (
        r"(?i)(?:\b(?:cred(?:ential)?s|log ?in|account)\b|계정|접속 ?정보|로그인)[^\n]{0,60}?[ :][\w.@+-]{2,60}+"
        r"(?: / |[:/])(?P<secret>[!#-&(-_a-~]{1,100}+)",
        lambda value, _: is_password(value) and not REFERENCE.match(value),
    ),
    (
        r"(?a)(?<!\w)(?P<name>[A-Z][A-Z0-9_]{1,60}+|(?:(?<=export )|(?<=\$env:))\w{1,60}+)"
        r"""(?: ?= ?|["']?: )["']?(?P<secret>[!#-%(-:<-_a-~]{12,}+)""",
        _generated,
    ),
    (r"(?i)id ?/ ?(?:pw|password|비번)[:는은 ]{1,3}[!-.0-~]{1,60} ?/ ?(?P<secret>[!-~]++)", _literal),
    (r"\[masked\][ ,:/\n]{1,3}(?P<secret>(?![0-9a-f]{40})[A-Za-z0-9/+]{40})(?![A-Za-z0-9/+])", _opaque),
    (
        rf"(?i)(?:(?<![a-z])cv[cv]2?|security code|보안 ?코드)(?: is|[은는])?[ :=]{{0,3}}(?P<secret>\d{{3,4}}){_ENDS}",
        _uncounted,
    ),
    (rf"{_ALONE}(?P<secret>{_BIRTH}(?: ?[-–] ?| )?[1-8]\d{{6}}){_ENDS}", _personal),
    (rf"{_ALONE}(?P<secret>\d{{4}}([ -])(?:\d{{4}}\2\d{{4}}\2\d{{4}}\2\d{{3}})){_ENDS}", _card),
    (
        rf"{_ALONE}(?P<card>\d{{4}}(?:[ -]?\d{{4}}){{3}})[ ,/]{{1,3}}(?:(?:exp )?\d\d/\d{{2,4}}[ ,/]{{1,3}})?"
        rf"(?P<secret>\d{{3}}){_ENDS}(?![원만]|,\d)",
        lambda value, found: _card(found["card"], found) and _uncounted(value, found),
    ),
    # A lookahead, so that four digits before a card do not use up its first groups.
    (
        rf"{_ALONE}(?=(?P<secret>\d{{13,19}}|\d{{4}}([ -])(?:\d{{4}}\2\d{{4}}\2\d{{1,4}}|\d{{6}}\2\d{{4,5}}))"
        rf"{_ENDS})",
        _card,
    ),
)


def private_keys(text: str) -> Iterator[tuple[int, int]]:
    """Line by line, so that a diff keeps its line numbers."""
    for found in _KEY_BLOCK.finditer(text) if "PRIVATE KEY" in text else ():
        if found["end"] or not found["tail"]:
            parts = _KEY_PART.finditer(text, *found.span("tail" if found["tail"] else "body"))
            yield from (part.span() for part in parts if not part[1])


def _find(pattern: re.Pattern[str], accepts: _Test, text: str) -> Iterator[tuple[int, int]]:
    for found in pattern.finditer(text):
        value = found["secret"].rstrip(".,;:?)]}")  # closing punctuation belongs to the sentence
        if not found["secret"].startswith(MASK) and accepts(value, found):
            yield found.start("secret"), found.start("secret") + len(value)


RULES = tuple(partial(_find, re.compile(pattern), accepts) for pattern, accepts in _RULES)
