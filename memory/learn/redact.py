"""Mask secrets in a message or a diff, leaving every other character and every line in place."""

import re
from collections.abc import Callable

from detect_secrets.plugins import aws, discord, github_token, gitlab_token, mailchimp, pypi_token, sendgrid, twilio

from memory.domain.words import MASK, STOP_WORDS

# Hangul is a word character, so \b would fail wherever a particle touches a secret.
_START = r"(?:(?<![A-Za-z0-9_])|(?<=\\n))"
_BREAKS = r"\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_VENDORS = (
    aws.AWSKeyDetector.denylist[0].pattern,
    discord.DiscordBotTokenDetector.denylist[0].pattern,
    github_token.GitHubTokenDetector.denylist[0].pattern,
    mailchimp.MailchimpDetector.denylist[0].pattern,
    sendgrid.SendGridDetector.denylist[0].pattern,
    twilio.TwilioKeyDetector.denylist[1].pattern,
    *(found.pattern for found in pypi_token.PypiTokenDetector.denylist),
    *(found.pattern.removesuffix(r"(?!\w)") for found in gitlab_token.GitLabTokenDetector.denylist),
    r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20}|[A-Za-z0-9]{32})|(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16}",
    r"(?:xox[a-z](?:\.xox[a-z])?|xapp)-\d[\w-]{9}|github_pat_\w{22}|(?:hf|npm|gsk|lin_api|dop_v1|shpat)_[A-Za-z0-9]{30}",
    r"AIza[\w-]{35}|(?:GOCSPX-|ya29\.|hvs\.|dckr_pat_)[\w-]{20}|\d{8,10}:AA[\w-]{33}",
    r"daybook_[0-9a-f]{64}",
    r"eyJ(?:(?!-eyJ)[\w-]){8,}+\.[\w-]{8,}+(?:\.[\w-]++)*",
)
_PASSWORD = (
    r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd?|p/w)|(?<=_)pass|비밀 ?번호|비번|패스워드|암호(?![화문])"
    r"|(?P<pin>(?<![a-z])pin(?: ?(?:code|number|번호))?|핀 ?번호)"
)
_KEY = (
    r"token|secret(?:[_ -]?key(?:_base)?)?|(?:api|access|private|signing|encryption|account|master|license)[_ -]?key"
    r"|토큰|시크릿(?: ?키)?|(?:api|액세스|인증|비밀) ?키"
)
_LINK = (
    r"""(?:\\?["'`*]\]?)?(?:: ?(?:str|string)(?= =))?[ \t]{0,20}(?P<sign>:=|=>|[:：]|=(?!=))(?:\* )?[ \t]{0,20}"""
    r"|(?: (?:for|of|on|to|in)(?: [\w.@'-]{1,30}){1,4}?)?(?:'s| (?:is|was|has been)(?: now| still| just)?"
    r"| (?:is |was |has been )?(?:(?:re)?set |changed |updated |back )?to):? "
    r"|(?:은|는|이|가|을|를|도)?:? {0,3}(?:(?:이제|그냥|일단|임시로|현재|아마|그대로) )?"
)
_LOOSE = r"(?: (?:-|->|-&gt;|→) |(?<=[가-힣]) ?\(|(?<=[가-힣])|>|[은는:] ?\n| (?:바꿨|변경|공유)[가-힣]{0,6}: ?)"
_QUOTED = rf"""\\?(?:```|["'`“‘])(?P<quoted>(?:(?!\\?(?:["`“”‘’]|'(?![a-z])))[^{_BREAKS}])++)\\?["'`”’]"""
_BARE = r"(?P<secret>(?:(?![,;&][\w.-]{1,40}=|\\n)[!#-&(-_a-~])++)"
_LABELLED = (
    rf"(?i)(?P<label>(?P<password>{_PASSWORD})|{_KEY})(?![a-z0-9_])(?P<link>{_LINK})"
    rf"(?!(?:{_KEY}|password|pw)(?:[:=]? |[:=]))(?:{_QUOTED}|{_BARE})"
)
_PLACEHOLDER = re.compile(
    r"(?i:[<{]|&lt;|\$[{(]|\$[a-z_]+$|%[s(]|%\w+%|your[_ -]|[*•._-]+$|xxx$|.*(?:\*{3}|\.{3}|x{4})|\[[a-z]+\]|:\w+:$)"
    r"|(?i:https?://|[~.]{0,2}/[a-z.][\w.-]*/)|[A-Z]+(?:_[A-Z]+)+$|(?i:none|null|nil|true|false|undefined)$"
)
_CODE = re.compile(
    r"[A-Za-z_][\w.]*[(\[<]|[(\[]|[A-Za-z_]+(?:[?!]?\.[A-Za-z_]\w*)*[?!]?\.[A-Za-z_]+$"
    r"|(?i:[a-z_]*(?:password|passwd|pwd?|token|secret|key)[a-z_]*$)"
)
# These have a digit and so look like secrets, but are how people talk about one.
_JARGON = re.compile(
    r"(?i)(?:(?:sha|md|aes|argon|pbkdf|base|utf|oauth|[hr]s|v)-?\d{1,3}(?:id)?|1password|2fa|i18n|e2e|#\d+|\d\d?[-~]\d\d?"
    r"|\d{1,3}[+-]?(?:chars?|characters?|digits?|bits?|bytes?|days?))(?:-[a-z]+)*$|\d{4}-\d\d-\d\d|v?\d+(?:\.\d+)+$"
    r"|(?-i:[A-Z]{2,6}-\d{1,4}$)"
)
_WORD = re.compile(
    r"(?i)(?:.*(?:ed|ing|ly|able|ible|ive|less|ional|tory|ent|where)|(?:in|un)?(?:correct|valid|secure|safe|known|set)"
    r"|wrong|right|fine|okay|good|weak|strong|long|short|empty|blank|same|different|here|there|below|above|gone|stale"
    r"|broken|hidden|reset|ready|done|lost|public|private|easy|hard|simple|this|that|what|mine|yours|vault|bytes|text"
    r"|bool|boolean|number|await|plain(?:text)?|random|default|unique|expire|work|login|change|continue|fixme|todo"
    r"|bcrypt|bitwarden|keychain|slack|notion|them|everyone|anyone|today|tomorrow|\w+day|again|over|safer|prod"
    r"|flag|option|argument|arg|param|parameter|and|or|is|to|in|password)$"
)
_TALK = re.compile(r"not|no|too|very|never|always|only|way|\w{3,}(?:ed|ing|ly)")
_UNIT = re.compile(r" ?(?:자|글자|개|회|번|년|일|분|초|건|명|비트|바이트|(?:char|bit|byte|time|day|digit)[a-z]*\b)")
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
_KEY_PART = re.compile(rf"(\\[nr]|&gt;|(?<=\n)[+-]|(?<= )\+(?=\s))|{_KEY_LINE}+")
_NUMBERED = re.compile(
    r"(?i)(?:order|tracking|invoice|imei|주문|송장|거래|승인|계좌)"
    r"(?:[ _]?(?:number|no|id|is|번호)){0,2}[은는이가]?\W{0,4}$"
)
_ISSUER = re.compile(r"4(?:\d{12}|\d{15}|\d{18})|3[47]\d{13}|3[068]\d{12}|(?:5[1-5]|2[2-7]|35|6[0245]|94)\d{14,17}")
_ALONE, _ENDS = r"(?<![A-Za-z0-9_/#])(?<![A-Za-z0-9][.-])", r"(?![A-Za-z0-9_]|[.-]\d)"
_BIRTH = r"\d\d(?:(?:0[13578]|1[02])(?:[0-2]\d|3[01])|(?:0[469]|11)(?:[0-2]\d|30)|02[0-2]\d)(?<!00)"


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 30) : found.start()]


def _literal(value: str, found: re.Match[str]) -> bool:
    return not _PLACEHOLDER.match(value[:200])


def _opaque(value: str, found: re.Match[str]) -> bool:
    return _literal(value, found) and not _JARGON.match(value) and bool(re.search(r"\d|[a-z][A-Z].*[A-Z=]", value[:99]))


def _mixed(value: str, found: re.Match[str]) -> bool:
    shaped = re.match(r"(?i)(?=.*\d)(?=.*[a-z])(?![0-9a-f]{7}$)", value[:99])
    return bool(shaped) and _opaque(value, found) and not _CODE.match(value[:200])


def _phrase(value: str, found: re.Match[str]) -> bool:
    """Words that make no sentence: "correct horse battery", but not "stored in the vault"."""
    words = value.lower().split()
    talk = any(word in STOP_WORDS or _TALK.fullmatch(word) for word in words)
    return not talk and sum(bool(_WORD.match(word)) for word in words) < 2


def _uncounted(value: str, found: re.Match[str]) -> bool:
    return not _UNIT.match(found.string, found.end())


def _personal(value: str, found: re.Match[str]) -> bool:
    # Timestamps in milliseconds often start with what could be a birth date, but of a child born in 2016-2020.
    return not _NUMBERED.search(_before(found)) and not (
        re.fullmatch(r"1[5-9]\d{11}", value) and not re.search("(?i)주민|외국인|rrn|resident", _before(found))
    )


def _card(value: str, found: re.Match[str]) -> bool:
    digits = re.sub(r"\D", "", value)
    luhn = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return bool(_ISSUER.fullmatch(digits)) and luhn % 10 == 0 and not _NUMBERED.search(_before(found))


def _told(value: str, found: re.Match[str]) -> bool:
    """Whether what follows a label is the secret itself, and not talk or code about it."""
    value, after = value[:200], found.string[found.end() : found.end() + 20]
    quoted, link, sign = found["quoted"] is not None, found["link"], found["sign"]
    flag = not link.strip() and re.search(r"--[a-z-]*$", _before(found))
    setting = flag or (link == "=" and found["label"].isupper())
    if flag and _WORD.fullmatch(value):
        return False
    if not _literal(value, found) or not (link or quoted or not found["label"].isascii()):
        return False
    if (quoted and (not link or value != value.strip())) or value.startswith(("-", "=")):
        return False
    if found["pin"]:
        return bool(re.fullmatch(r"\d{4,8}", value)) and not (_UNIT.match(after) or found["label"] + link == "pin ")
    if quoted and found["password"] and link.strip():
        return not re.search("(?i)^password$|(?:your|the|a) password|비밀번호", value)
    if link.endswith(" to ") and re.fullmatch(r"[\w.+-]+@[\w.-]+\.(?:com|net|org|io|kr|dev)", value):
        return False
    if setting and found["password"] and value.isalpha():
        return True
    if (not quoted and _CODE.match(value)) or _JARGON.match(value) or (value.isdigit() and _UNIT.match(after)):
        return False
    if not found["password"]:
        if value.isdigit() or " " in value or not value.isascii():
            return False
        return len(value) >= (8 if link.strip() or flag else 16) and bool(
            setting or _opaque(value, found) or (quoted and sign and not _CODE.match(value))
        )
    if setting or (len(value) >= 4 and " " not in value and re.search(r"\d|[@#$%^&*]|!.", value)):
        return True
    # A plain word counts only where the sentence stops at it: "is swordfish." but not "is stored in Vault".
    stops = re.match(r"[ \t]*(?:[\r\n]|$)| ?(?:입니다|이에요|예요|이야|임|으?로 (?:바|변경|설정))", after)
    stops = stops or re.search(r"[.,;]$", found["secret"] or "")
    said = link.strip() and sign != "=" and not re.search(r"\bto $", link)
    return bool(stops and (said or link == "=") and len(value) >= 4 and not _WORD.match(value.rstrip("!")))


_RULES: tuple[tuple[str, Callable[[str, re.Match[str]], bool]], ...] = (
    (rf"(?a){_START}(?P<secret>(?:{'|'.join(_VENDORS)})[\w-]*+)", lambda value, _: "xxxxxx" not in value.lower()),
    (r"(?a)(?:hooks\.slack\.com/[a-z]+|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})", _literal),
    (r"""://[^\s:/@"']{0,100}:(?!\d+[,|])(?P<secret>[^\s/"']{1,200})@(?=[\w\[$])""", _literal),
    (
        r"(?ai)[?&;](?:(?:access|refresh|auth|id|private|client|api)[_-]?)?(?:token|secret|api[_-]?key|password|pwd"
        r"|sig|(?:x-amz-)?signature|key(?==[\w-]{20}))=(?P<secret>[\w.~%+/=!*@-]++)",
        _literal,
    ),
    (r"""(?ai)authorization["']?[:=] ?["']?(?:bearer|basic|token) (?P<secret>[\w.~+/=-]{6,}+)""", _literal),
    (r"(?a)(?:[Bb]earer|Basic|[Aa]uthorization:) (?P<secret>[\w.~+/=-]{12,}+)", _opaque),
    (r"""(?a)curl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]{1,60}:(?P<secret>[!#-&(-_a-~]++)""", _literal),
    (r"""(?a)(?:mysql[^\n]{0,100}? -p|sshpass -p ?)["']?(?P<secret>[!#-&(-_a-~]++)""", _literal),
    (r"(?i)id ?/ ?(?:pw|password|비번)[:는은 ]{1,3}[!-.0-~]{1,60} ?/ ?(?P<secret>[!-~]++)", _literal),
    (r"\[masked\][ ,:/\n]{1,3}(?P<secret>(?![0-9a-f]{40})[A-Za-z0-9/+]{40})(?![A-Za-z0-9/+])", _opaque),
    (
        r"(?i)(?:password|비밀 ?번호|비번|패스워드|암호)(?: ?[:：=] ?|[은는] | is )"
        r"(?P<secret>[a-z]{0,20}+[가-힣]{1,12}+[a-z!@#$%^&*]{0,20}+\d{2}[!#-&*-~]*+)(?![월시])",
        _uncounted,
    ),
    (r"(?im)pass(?:word|phrase)(?: is|:) (?P<secret>[a-z]{2,20}(?: [a-z]{2,20}){2,7})(?=[.,!]|[ \t]*$)", _phrase),
    (_LABELLED, _told),
    (
        rf"(?i)(?:(?<![a-z])cv[cv]2?|security code|보안 ?코드)(?: is|[은는])?[ :=]{{0,3}}(?P<secret>\d{{3,4}}){_ENDS}",
        _uncounted,
    ),
    # Looser wordings, which count only when the value has letters and digits.
    (rf"(?i)(?:password|비밀번호|비번|패스워드){_LOOSE}(?P<secret>[!#-&*-;=?-Z^_a-z]{{6,}}+)", _mixed),
    (r"(?<![!-~])(?P<secret>[!-~]{6,64}+)(?: as (?:the|your) password| ?[이가] (?:비번|비밀번호)[이입임예야])", _mixed),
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
_COMPILED = tuple((re.compile(pattern), accepts) for pattern, accepts in _RULES)


def _mask_key(found: re.Match[str]) -> str:
    if found["tail"] and not found["end"]:
        return found[0]
    start, end = found.span("tail" if found["tail"] else "body")
    lead = "\n" if found["tail"] else ""
    body = _KEY_PART.sub(lambda part: part[1] or MASK, lead + found.string[start:end]).removeprefix(lead)
    return found.string[found.start() : start] + body + found.string[end : found.end()]


def _apply(text: str, pattern: re.Pattern[str], accepts: Callable[[str, re.Match[str]], bool]) -> str:
    parts: list[str] = []
    done = 0
    for found in pattern.finditer(text):
        group = "quoted" if found["secret"] is None else "secret"
        # Closing punctuation belongs to the sentence.
        value = found[group] if group == "quoted" else found[group].rstrip(".,;:?)]}")
        start = found.start(group)
        if value.strip() and start >= done and not found[group].startswith(MASK) and accepts(value, found):
            parts += text[done:start], MASK
            done = start + len(value)
    return "".join(parts) + text[done:]


def redact(text: str) -> str:
    """Replace each secret in `text` with `MASK`."""
    # A mask can expose its neighbour to a rule, so repeat; the cap keeps the time linear.
    for _ in range(5):
        before = text
        if "PRIVATE KEY" in text:
            text = _KEY_BLOCK.sub(_mask_key, text)
        for pattern, accepts in _COMPILED:
            text = _apply(text, pattern, accepts)
        if text == before:
            break
    return text
