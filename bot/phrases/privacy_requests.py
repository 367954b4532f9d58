"""The wordings in which people ask to be forgotten, not to be recorded, or to have their data."""

import re

from memory.domain.words import RUN, fold_case, pattern

# A request to forget or not to keep something is not kept itself.
TRANSIENT = frozenset({"forget_words", "off_record", "isolate"})
ABOUT_PRIVACY = TRANSIENT | {"opt_out", "opt_in", "pause", "on_record"}
# What `forget_words` is given, unless it is words to look for.
ME, THREAD, LAST = "me", "this thread", ""
ASIDE = "this message"
"""Given to `off_record` for a message that asks not to be kept and goes on to say something."""

_POLITE = pattern(
    r"^(?:(?:please|pls|hey|ok|okay|actually|just|let's|can we|(?:can|could|would|will) you|i want to|i'd like to),? )+"
    r"|^/|,? (?:please|pls|thanks|thank you)$|(?<!\S)(?:제발|좀) "
)
_GIVE = r" ?(?:줘요?|주세요|주라|줄래요?|주실래요|주시겠어요|주십시오)"
_DO = rf"(?: ?(?:해(?:{_GIVE}|요)?|할게요?|할래요?|합니다|하기|부탁\S*))?"
_DO_NOT = rf"(?:(?:(?:에는?|[은을])? ?남기|(?:[은을] )?하)지 ?(?:마(?:세요|요|라)?|말아(?:{_GIVE}|요)?|말고)| ?금지)"
_HERE = r"(?:(?:이 ?)?(?:스레드|쓰레드|대화)[은는을를]? )?"
_OFF = "off the record"
"""What `_undecorated` makes of each spelling, in either language."""
_THIS = r"(?:이건|이거는?|이것은|그건|그거는?|이 (?:말|얘기|내용|메시지)[은는]?) "
_NOT_THIS = (
    r"(?:don't|dont|do not) (?:remember|record|save|store|keep|log) (?:this|that)(?: message)?"
    rf"|{_THIS}(?:기록|기억|저장){_DO_NOT}"
)
_LENGTH = r"(?P<argument>\d+ ?[a-z가-힣]+?|(?:half )?an? (?:hour|day|week)|한 ?시간|하루|일주일)"
_PAUSE = r"일시 ?[정중]지"
_WORDINGS = {
    "opt_out": pattern(
        r"opt(?: me)? ?-?out|(?:stop (?:recording|remembering|listening to)|(?:don't|do not) (?:record|remember))"
        r" (?:me|my messages|(?:what|anything) i say)",
        rf"기록 ?거부{_DO}|(?:[내제] (?:말|메시지)[은는을를]?|[나저][를는]?) (?:기록|기억|저장){_DO_NOT}",
    ),
    "opt_in": pattern(rf"opt(?: me)?(?: back)? ?-?in|resume|(?:기록 )?재개(?:해{_GIVE})?"),
    "pause": pattern(rf"(?:pause(?: recording)?|{_PAUSE})(?: (?:for )?{_LENGTH})?(?: ?해{_GIVE})?"),
    "on_record": pattern(rf"(?:go )?(?:back )?on[ -]the[ -]record|온 ?더 ?레코드|다시 기록해{_GIVE}"),
    "isolate": pattern(rf"isolated?(?: this(?: thread| conversation)?| the thread)?|{_HERE}격리{_DO}"),
    "export_mine": pattern(
        r"export|(?:export|download|send me|give me) (?:all )?my data",
        rf"내보내기|[내제] (?:데이터|기록|정보)[을를]? 내보내(?:기|{_GIVE})",
    ),
}
_PAUSE_KO = pattern(rf"{_LENGTH}(?: ?동안|만)? (?:기록 )?{_PAUSE}(?: ?해{_GIVE})?")
_USE = pattern(rf"(?P<kind>프로필|선호|전체) 사용 ?(?:(?P<off>끄기|꺼(?:{_GIVE})?)|켜기|켜(?:{_GIVE})?)")
_FORGET = (
    pattern(r"forget(?: (?:about )?(?P<what>.+))?"),
    pattern(r"(?:delete|erase|remove) (?:what i (?:said|told you)|what you know) about (?P<what>.+)"),
    # "자꾸 잊어" is a complaint about oneself.
    pattern(rf"(?P<what>.*?) ?잊(?:어(?: ?버려)?{_GIVE}|기)"),
    pattern(r"(?!(?:.* )?(?:자꾸|자주|맨날|항상|계속|가끔|잘|또|안) )(?P<what>.*?) ?잊어(?:버려)?"),
    pattern(rf"(?!@|\S+ ?님,? )(?P<what>.*?) ?(?:지워|삭제 ?해){_GIVE}"),
)
_DELETE = pattern(r"(?:delete|erase|remove|wipe) (?P<what>.+)")
_ALL = r"(?:전부|모두|다|싹 다|모든 ?\S*)"
_TARGETS = {
    ME: pattern(
        r"me|(?:everything|all)(?: (?:you know )?about me)?|(?:all (?:of )?)?my (?:data|messages|history|memory)",
        rf"[나저]에 ?[대관](?:한|해서?)(?: \S+)?(?: {_ALL})?",
        rf"(?:[내제]|나의) (?:모든 )?(?:정보|기록|데이터|기억)\S?(?: {_ALL})?",
        rf"(?:(?:정보|기록|기억)\S? )?{_ALL}|[나저][를는]?",
    ),
    THREAD: pattern(
        rf"(?:this|the) (?:thread|conversation)|(?:이 ?)?(?:스레드|쓰레드|대화)(?: 내용)?[은는을를]?(?: {_ALL})?"
    ),
    LAST: pattern(r"|that|this|it|(?:that|this|the last|my last) message|(?:방금\S*|그거|이거|그건|이건)(?: \S+)?"),
}
_ABOUT = pattern(r"(?<=\S)(?:에 ?[대관]한| 관련)? (?:기억|기록)[은을]?$")
_BARE_NOT_THIS = pattern(_NOT_THIS)


def _spaced(*spellings: str) -> str:
    """Any of these, with anything but letters and digits between their letters."""
    return "(?:" + "|".join(r"[\W_]*+".join(spelling) for spelling in spellings) + ")"


# "Turn it off. The record is wrong" and "kick off the recording" only have the same letters.
_SPELLINGS = pattern(
    rf"(?<![a-z])(?!off[.,;!?] the record ){_spaced('off', '오프')}[\W_]*+{_spaced('the', '더', '디')}[\W_]*+"
    rf"{_spaced('record', '레코드', '리코드', '레코더', '래코드')}(?!ing|e[dr])(?:s(?![a-z]))?",
    r"오프[\W_]*+레코드?|오프레(?![가-힣])|(?<![a-z])not for the record\b",
)
_INVISIBLE = re.compile("[\u00ad\u034f\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_EMOJI_CODE = re.compile(r"(?<![a-z0-9]):[\w+'-]{1,100}:(?::[\w+'-]{1,100}:)*+")
_MENTION = re.compile(r"(?<![A-Za-z0-9])@[\w.-]++(?: (?!(?i:off|don|do|please)\b)[A-Z][a-z]++){0,2}(?: ?[님씨]\b)?")
_SIGNS = re.compile(r"(?:[^\w '’]|(?<![a-z])['’]|['’](?![a-z])|[ᄀ-ᇿ])++")
_OPENER = (
    r"(?:please|pls|plz|hey|hi|ok|okay|so|oh|oops|um+|well|actually|just|but|and|also|btw|fyi|ps|psst|note|strictly"
    r"|totally|all|team|folks|everyone|daybook|now|from (?:now|here)(?: on)?|let's|lets|can we|(?:can|could) you"
    r"|thanks|thank you|\d\d?|근데|참|아|자|저기|잠깐|일단|제발|좀|여러분|참고로|이제|(?:지금|이제|여기서?)부터[는요]?)"
)
_ONLY_OPENERS = pattern(rf"(?:[ ,]*+{_OPENER}\b)*+[ ,]*")
_BARE_OFF = pattern(
    rf"(?:{_OPENER} )*(?:(?:go(?:ing)? |(?:we are|we're) |(?:keep |make |take )?this (?:thread |conversation )?"
    rf"(?:is )?)?{_OFF}(?: mode)?|(?:don't|do not|stop) (?:record|remember)(?:ing)? this (?:thread|conversation)"
    rf"|{_HERE}(?:{_OFF}(?: ?모드)?(?: ?(?:[로요임야]|로요|예요|에요|입니다))?"
    rf"(?: ?(?:해(?:{_GIVE}|요)?|하자|하죠|할게요|합시다|가자|갈게요|갑시다|부탁\S*))?"
    rf"|(?:기록|기억){_DO_NOT}))(?: {_OPENER})*"
)
# Wherever the words stand, they are a wish, unless they plainly name the feature or ask what it is.
_FEATURE = pattern(
    rf"\bthe[ ,]+{_OFF}[ ,]+(?:mode|button|feature|command)\b",
    rf"{_OFF} (?:mode|button) (?=is\b|was\b|[a-z]+ed\b)(?!(?:is )?(?:on|enabled|activated|engaged|requested)\b)",
    rf"\b(?:kick|sign)\w* {_OFF} (?!i\b|we\b)(?=[a-z])",
    rf"{_OFF} (?:기능|버튼|명령어)[은는이가을를에의도]? ",
    rf"^(?:what(?: is|'s| does)|how (?:does|do i use))[ ,]+{_OFF}[ ,]*(?:mean|do|work)?[ ,]*$",
    rf"^[ ,]*{_OFF}[ ,]*(?:[가는란]|이란) (?:뭐|뭔|무엇)\w*[ ,]*$",
)
# All that this matches goes to the reader, so it holds no open word.
_OFF_WISH = pattern(
    rf"(?:\b(?:(?:this|that|it|the above)(?: is|'s| was)|keep (?:this|that|it)) "
    rf"|{_THIS}|(?:방금|아까) ?(?:건|거는?) )?"
    rf"\b{_OFF}\b"
)
# These have to be a clause of their own: "I don't remember this" and "a one-off record" are talk.
_OTHER_WISH = pattern(
    rf"(?:^|,) ?(?:{_OPENER} ){{0,4}}?(?P<wish>(?:please )?(?:{_NOT_THIS}|기록{_DO_NOT}|(?<![a-z],)off[ ,]record|otr))"
    r"(?: please)?(?= ?,| ?$| (?:i|we|my|but)\b|(?<=[가-힣]) )"
)


def _undecorated(text: str) -> str:
    """In lower case, with one spelling of "off the record", and a comma for each mention, emoji or sign."""
    text = _MENTION.sub(lambda name: name[0] if _SPELLINGS.search(fold_case(name[0])) else ",", text)
    text = _SPELLINGS.sub(f" {_OFF} ", _INVISIBLE.sub("\u200b", fold_case(text)))
    text = _SPELLINGS.sub(f" {_OFF} ", _EMOJI_CODE.sub(",", text))  # emoji may stand between its words
    text = re.sub(r"[^\S\n]+", " ", re.sub(r"[*_~`\u200b]", "", text))
    return _SIGNS.sub(",", text).strip()


def _around_wish(text: str) -> tuple[str, str, str] | None:
    """The words before the wish, the wish, and those after it."""
    words = _FEATURE.sub(" feature ", _undecorated(text))
    if found := _OFF_WISH.search(words):
        return words[: found.start()], found[0], words[found.end() :]
    if found := _OTHER_WISH.search(words):
        return words[: found.start()], found["wish"], words[found.end() :]
    return None


def is_aside(text: str) -> bool:
    """Whether a message says of itself that it is not to be kept. In doubt, it does."""
    return _around_wish(text) is not None


def says_off_the_record(text: str) -> bool:
    """Those very words. In a document, any others may as well be about the work."""
    return _OFF in (_around_wish(text) or ("", "", ""))[1]


def wish_in(text: str) -> str:
    """An aside without its other words. It may be about earlier messages, unless it opens with "off the record"."""
    before, wish, after = _around_wish(text) or ("", "", "")
    if wish == _OFF and _ONLY_OPENERS.fullmatch(before):
        return ""
    before, after = (f"[{count} words]" if (count := len(RUN.findall(words))) else "" for words in (before, after))
    return f"{before} {wish} {after}".strip()


def privacy_request(text: str) -> tuple[str, str] | None:
    """The skill that these words to the bot ask for, and its argument."""
    text, explicit = re.subn(r"(?i)^/daybook\b\s*", "", text.strip())
    bare = " ".join(_undecorated(text).replace(",", " ").split())
    if len(bare) <= 300 and _BARE_OFF.fullmatch(bare):
        return "off_record", ""
    line = " ".join(text.split()).rstrip("?.!~ ")
    if len(line) <= 300 and (found := _command(_POLITE.sub("", line), bool(explicit))):
        return found
    return ("off_record", ASIDE) if is_aside(text) else None


def _command(line: str, explicit: bool) -> tuple[str, str] | None:
    for skill, wording in (*_WORDINGS.items(), ("pause", _PAUSE_KO)):
        if found := wording.fullmatch(line):
            return skill, found.groupdict().get("argument") or ""
    if explicit and (found := re.fullmatch(rf"(?i)(?:pause|{_PAUSE}) (.+)", line)):
        return "pause", found[1]
    if found := _USE.fullmatch(line):
        return "use", f"{found['kind']} {'off' if found['off'] else 'on'}"
    if _BARE_NOT_THIS.fullmatch(line):
        return "forget_words", LAST
    for wording in (*_FORGET, _DELETE):
        if found := wording.fullmatch(line):
            what = found["what"] or ""
            target = next((name for name, names in _TARGETS.items() if names.fullmatch(what)), None)
            if target is not None:
                return "forget_words", target
            if explicit or wording is not _DELETE:  # "delete the old bucket" is work
                return "forget_words", _ABOUT.sub("", what)
    return None
