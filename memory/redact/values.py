"""What a value looks like: a secret, or the placeholders, code and talk that stand where a secret could."""

import re

from memory.domain.words import HANGUL, STOP_WORDS

PLACEHOLDER = re.compile(
    r"(?i:[<{](?:\D*$|.*[>}])|&lt;|\$[{(]|\$[a-z_]+$|%[s(]|%\w+%|your[_ -]|[\W_]+$|xxx$"
    r"|.*(?:\*{3}|\.{3}|…|x{4})|\[[a-z]+\]|:\w+:?$)"
    r"|(?i:[a-z+]+://|[~.]{0,2}/[a-z.][\w.-]*/)|\$?[A-Z]+(?:_[A-Z]+)+$|(?i:none|null|nil|true|false|undefined)$"
)
CODE = re.compile(
    r"[A-Za-z_][\w.:]*(?:[(\[<](?!\w*\)\w)|->)|[(\[]|[A-Za-z_]\w*(?:[?!]?\.[A-Za-z_]\w*)*[?!]?\.[A-Za-z_]+!?$|[&*]{1,2}[a-z_]+$"
    r"|(?:[A-Za-z_]*(?:_|(?=[A-Z])))?(?i:password|passwd|pass|pwd?|token|secret|key)s?(?:[_A-Z][A-Za-z_]*)?$"
    r"|(?:self|this|args)\.|[bfru]{1,2}['\"]"
)
# These have a digit and so look like secrets, but are how people talk about one.
JARGON = re.compile(
    r"(?i)(?:(?:sha|md|aes|argon|pbkdf|base|utf|oauth|[ehr]s|v|rsa|ed|x|pkcs|fido|u?int|[iu])[-#]?\d{1,5}(?:id)?"
    r"|1password|2fa|i18n|e2e|k8s|auth0|#\d+|\d\d?[-~:/]\d\d?(?:[ap]m)?|\d{1,4}[+-]?(?:chars?|characters?|digits?|bits?"
    r"|bytes?|days?|hours?|min|[ap]m|st|nd|rd|th|[a-z]))(?:-[a-z]+)*$|\d{4}-\d\d-\d\d|v?\d+(?:\.\d+)+$"
    r"|(?-i:[A-Z]{2,6}-\d{1,5}$)"
)
# An address, a path, an issue or a name in code: near a label, each is what the sentence is about.
REFERENCE = re.compile(
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}$|[@#/.~-]|[\w.-]+/[\w.#/-]+$|[\w.-]+\.[a-z]{2,5}\b|(?:PR|[a-z-]+)#\d+$"
    r"|[0-9a-f]{7,12}$|[0-9a-f]{40}$|[0-9a-f]{8}-[0-9a-f]{4}-|[a-z]+\d{0,3}(?:[_:.-][a-z]*\d{0,3})+$|.*[=(){}|\[]\S"
)
UNIT = re.compile(
    r" ?(?:자|글자|개|회|번|년|월|일|시|분|초|건|명|원|비트|바이트|(?:char|bit|byte|time|day|digit|token)[a-z]*\b)"
)
# Words for the state or the sort of a password, which nobody means as the password itself.
_STATE = re.compile(
    r"(?:.{2,}(?:[^e]ed|able|ible|where)|(?:in|un)?(?:correct|valid|secure|safe|known|set)|wrong|right|fine|okay|good"
    r"|bad|weak|strong|long|short|empty|blank|same|different|here|there|below|above|gone|stale|broken|hidden|reset"
    r"|ready|done|lost|public|private|easy|hard|simple|mine|yours|vault|bytes|text|str|string|bool|boolean|number|await"
    r"|plain(?:text)?|random|default|unique|expire|work|login|change|continue|return|raise|break|fixme|todo|tbd|bcrypt"
    r"|bitwarden|lastpass|keychain|slack|notion|everyone|anyone|today|tomorrow|\w+day|again|over|safer|prod|flag|option"
    r"|argument|arg|param|parameter|password|better|worse|longer|shorter|stronger|enough|necessary|new|old|temporary"
    r"|forgotten|stolen|kept|written|shown|taken|given|chosen|ask|see|check|need|use|thanks|pending|missing|optional"
    r"|mandatory|(?:some|any|no)thing)s?"
)
_ENGLISH_ENDING = re.compile(r"..(?:ing|ly|ive|less|ional|tory|ent|ant|ous|ful)$")
_GRAMMAR = STOP_WORDS | set(
    re.findall(
        r"\S+",
        """not no too very never always only way more less also still now all both each every some one out up down off
        after before under inside behind per via like because since until without between already such being""",
    )
)
_PAST = "".join(chr(syllable) for syllable in range(0xAC00 + 20, 0xD7A4, 28))  # those that end in ㅆ
_KOREAN_STATE = re.compile(
    rf"[{_PAST}없]|^(?:뭐|뭔|무엇|무슨|어디|어떻|언제|누구|몇|그대로|똑같|따로|별도|아래|다음|여기|나중|몰라|모르|모름|[그이저][거것])"
    r"|(?:게요|[나까]요|주세요|에서?|에게|한테|까지|부터|중|값|것|거|정보|번호|사항|항목|상태|대상|문제|[요월]일|담당자?|관리자?)$"
    r"|예정|완료|필수|선택|불가|가능|필요|동일|비밀|기밀|공개|미정|변경|설정|초기|만료|오류|문의|참고|참조|확인|입력|요청|금지|전달|공유"
    r"|문자|암호화|발급"
)
_KOREAN_ENDING = re.compile(r"[요죠다까줘줌함됨서데고면며만니냐네게어아해돼야기음은는을를]$|[하되는르겠]지$")


def is_mixed(value: str) -> bool:
    """Letters with digits or signs, as in "Autumn24"."""
    if not HANGUL.search(value):
        return len(value) >= 4 and bool(re.search(r"\d|[@#$%^&*]|!.", value)) and not JARGON.match(value)
    if re.search(r"[A-Za-z]{2}\d", value):
        return not JARGON.match(HANGUL.sub("", value))
    found = re.search(r"(?<=[가-힣ㄱ-ㅣ])(?:[!@#$%^&*]*\d+|[@#$])|\d{4,}", value)
    return bool(found and not UNIT.match(value, found.end()))


def is_password(value: str) -> bool:
    """Odd enough to be one with little else to go by."""
    lettered = value.lower() != value.upper()
    return len(value) >= 6 and lettered and is_mixed(value) and not PLACEHOLDER.match(value) and not CODE.match(value)


def is_random(value: str) -> bool:
    """Too jumbled for a name, as generated keys are."""
    turns = len(re.findall(r"\d[A-Za-z]|[A-Za-z](?=\d)|[a-z](?=[A-Z][a-z]?[A-Z])", value))
    return len(value) >= 8 and value.isascii() and turns >= 3 and not JARGON.match(value)


def is_state(word: str) -> bool:
    word = word.lower()
    return word in _GRAMMAR or bool(_STATE.fullmatch(word) or _KOREAN_STATE.search(word))


def is_talk(word: str) -> bool:
    """Also any word that ends as a verb or an adjective does."""
    return is_state(word) or bool(
        re.search("['’]", word) or _ENGLISH_ENDING.search(word) or _KOREAN_ENDING.search(word)
    )


def is_korean_phrase(words: list[str], signed: bool) -> bool:
    """Any words but a state, a count or a polite close. With no colon before them, they have to be bare nouns."""
    if not signed and any(map(_KOREAN_ENDING.search, words)):
        return False
    talk = any(map(_KOREAN_STATE.search, words)) or re.search(rf"\d{UNIT.pattern}|(?:[요죠]|니다)$", " ".join(words))
    return any(map(HANGUL.search, words)) and not talk


def is_phrase(words: list[str], expected: bool) -> bool:
    """Words that say nothing about a password: "correct horse battery", but not "stored in the vault".

    Where a phrase is `expected`, any sentence will do that does not start as such talk does.
    """
    words = [word.lower() for word in words]
    if any(map(HANGUL.search, words)):
        plain = not is_state(words[-1]) and not re.search("[요죠]$|니다$", words[-1])
        return plain and (expected or not any(map(is_talk, words)))
    if words[0] in ("my", "i", "our") or (expected and words[0] in ("a", "an", "the", "we", "all", "one")):
        words = words[1:]
    talk = [word for word in words if is_talk(word) and word != "has"]
    if expected and not is_talk(words[0]):
        return len(words) > 1
    return len(words) > 1 and _GRAMMAR.isdisjoint(talk) and len(talk) <= (len(words) > 2)
