"""The wordings in which people ask to be forgotten, not to be recorded, or to have their data."""

import re

from memory.domain.words import RUN, pattern

# A request to forget or not to keep something is not kept itself.
PASSING = frozenset({"forget_words", "off_record", "isolate"})
ABOUT_PRIVACY = PASSING | {"opt_out", "opt_in", "pause", "on_record"}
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
_DO_NOT = rf"하지 ?(?:마(?:세요|요|라)?|말아(?:{_GIVE}|요)?|말고)"
_HERE = r"(?:(?:이 ?)?(?:스레드|쓰레드|대화)[은는을를]? )?"
_OFF, _OFF_KO = r"off[ -]the[ -]record", r"오프 ?더 ?레코드"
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
    "off_record": pattern(
        rf"(?:go |(?:keep |make |take )?this (?:thread |conversation )?(?:is )?)?{_OFF}",
        r"(?:don't|do not|stop) (?:record|remember)(?:ing)? this (?:thread|conversation)",
        rf"{_HERE}(?:{_OFF_KO}\S*(?: 해{_GIVE}| 하자| 할게요| 부탁\S*)?|(?:기록|기억){_DO_NOT})",
    ),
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
_OPENS_OFF_RECORD = pattern(rf"\W*(?:{_OFF}|{_OFF_KO})")
_BARE_NOT_THIS = pattern(_NOT_THIS)
# The request has to be a clause of its own: "I don't remember this" and "the off the record button" are talk.
_ASIDE = pattern(
    r"(?:^|[.,:;!?(—–\n] ?| - )(?:(?:but|and|please|pls|btw|just|근데|참),? )*"
    rf"(?:(?:(?:(?:this|that|it)(?: is|'s)|keep (?:this|it)) )?{_OFF}|{_NOT_THIS})(?: please)?"
    r"(?: ?(?:[.,:;!)—–\n]|$)| (?:-|i|we|my|but)\b| - |(?<=[가-힣]) )",
    rf"(?:^|[.,:!?(\n] ?)(?:{_THIS})?(?:{_OFF_KO}(?:인데요?|지만|로|야|예요|입니다|[:,.)]|$)|기록{_DO_NOT}(?![가-힣]))",
)


def is_aside(text: str) -> bool:
    """Whether a message says of itself that it is not to be kept."""
    return bool(_ASIDE.search(text))


def wish_in(text: str) -> str:
    """An aside without its other words. It may be about earlier messages, unless it opens with "off the record"."""
    found = _ASIDE.search(text)
    if not found or _OPENS_OFF_RECORD.match(text):
        return ""
    before, after = (len(RUN.findall(words)) for words in (text[: found.start()], text[found.end() :]))
    parts = f"[{before} words]" * bool(before), found[0].strip(" .,:;!?(—–\n"), f"[{after} words]" * bool(after)
    return " ".join(filter(None, parts))


def privacy_request(text: str) -> tuple[str, str] | None:
    """The skill that these words to the bot ask for, and its argument."""
    text, explicit = re.subn(r"(?i)^/daybook\b\s*", "", text.strip())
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
