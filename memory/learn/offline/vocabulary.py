"""The wording that keeps a sentence from being a plain promise or completion.

It only vetoes: wording that it does not know passes.
The moods are for a clause's `predicate`, which is why their Korean halves look at the end.
"""

import re

from memory.domain.words import pattern, sentences, widen
from memory.learn.offline.clauses import CLAUSE_END, FINITE, has_predicate, main_clause, predicate

__all__ = ["CLAUSE_END"]

QUESTION = pattern(
    r"[?？][\s!.~)]{0,9}$",
    r"^(?:(?:and|so|but|hey|hi|ok),? )?(?:what|who|why|how|which|where|whose)\b(?! (?:a|i|we)\b)",
    r"^when (?:is|are|was|were|do|does|did|will|should|can)\b",
    r"^(?:is|are|was|were|does|has)\b(?! (?:able|out|off|on|in|\w+(?<!th)ing)\b)",
    r"^(?:do|did|have|will|can|could|should|would) (?:i|you|we|they|he|she|anyone)\b|^(?:will|can|should) the\b",
    r"^did (?:\S+ ){1,5}(?:ship|pass|fail|go|get|land|finish|happen|move|slip|say)\b",
    r"(?:나요(?<!안 나요)|까요|[습됩입합]니까|[인한는은던]가요?|냐|[었았했됐]니|[할될룰]까|뭐\S{0,5}|어때요?)[\s.!~]*$",
    # A question word inside "왜 느린지 찾았어요" asks nothing.
    r"(?:^|\s)(?:언제(?!든|나)|어디(?!든)|누구(?!든|나)|누가|무슨|어떻게(?!든)|왜(?!냐)|몇(?!몇| ?가지| ?군데))"
    r"(?!.{0,60}[는은인한된린던을할]지[를도]? (?!알아|아[세시]|기억)).{0,100}(?:[야지어까니돼]|[예에어]요)[\s.!~]*$",
)
REQUEST = pattern(
    r"^(?:please |pls )?(?:tell|give|summari[sz]e|explain|remind me (?:what|when|who)|look up)\b",
    # These also begin the names of things: "List view is done".
    r"^(?:please |pls )?(?:show|list|find|search) (?!(?:(?!(?:me|us|my|the|all|for|that|wh\w+|how|if)\b)\S+ ){1,4}"
    r"(?:is|are|was|were|has|have|will|now|works|done|finished|shipped|deployed|merged|fixed)\b)",
    r"(?:알려|보여|찾아|요약해|정리해|설명해|말해|검색해)\s?(?:줘|줄래|주세요|주실래|봐)\S{0,5}[\s.!~]*$",
    r"(?:(?:^|\s)(?:언제|어디|누구|몇 ?시)(?:까지|쯤|서)?요?|[됐했는었았]는지요?"
    r"|[는은인한된린]지 (?:알아요?|아세요)|궁금\S{0,5})[\s.!~]*$",
)
_FRAGMENT = pattern(
    r"^(?:any |the )?(?:status|updates?|news|eta|progress|latest|word) (?:of|on|for|about|with) [^:—]+$",
    r"^any (?:updates?|news|blockers)\b|^(?:\S+ ){1,3}(?:status|eta|현황|진행 ?상황)\W*$",
)
_TO_A_COLLEAGUE = pattern(
    r"^@\S+(?: \S+)? (?:can|could|would|will|do) you\b|\byou (?:please )?(?:take|pick|own|cover|handle)\b"
    r"|\bmind taking",
    r"(?:맡아|받아|가져가|대신 \S{0,9}) ?(?:주|줄|줘)|^@.{0,80}(?<!알려)(?<!알려 )(?:주실|주시겠)",
)
_NEWS = pattern(
    r"\b(?:done|finished|shipped|merged|deployed|fixed|i'll)$|^(?:i'll|shipped|finished) ", "(?:완료|게요)$"
)
NEGATION = pattern(
    r"\b(?:not|never|cannot|nobody|no one|unable|yet to|far from|nowhere|no longer)\b|n't\b",
    r"\b(?:havent|didnt|wont|isnt|cant)\b|^(?:no|none|nothing|neither)\b(?![,:-]| worries| problem)"
    r"|\b(?:none of|nothing)$",
    r"(?:^|\s)(?:안|못)\s+\S+\W*$|(?:안|못)(?:[했됐돼함됨끝하할합됩])\S*\W*$",
    r"(?:않|아니[에었]|아닙|없[습어겠었음다]|미완|미배포|미적용)\S*\W*$"
    r"|(?<!까)지는? ?(?:마(?:라|세요|요|십시오)?\W*$|말[아자고기]\S*(?: \S+)?$)"
    r"|(?:안|못|않)\S* ?\S*기로 \S+$",
)
# Anywhere in the words, to see whether a rewording has kept their sense.
ANY_NEGATION = pattern(
    r"\b(?:not|no|never|cannot|against|without)\b|n't\b", r"않|없|(?:^|\s)(?:안 |못|안[하함했됨돼쓰])|말[기고자]"
)
FAILURE = pattern(
    r"\b(?:fail(?:ed|s)?|(?<!fix )failing|broke|broken|blocked|stuck|missed|forgot|reverted|rolled back"
    r"|postponed|delayed|slipped)\b",
    r"\b(?:cancell?ed|abandoned|aborted|crashed|errored|timed|on hold|no luck|ran out)\b",
    r"(?:실패|보류|중단|지연|연기|취소|깜빡|포기|무산|롤백[됐되])(?:\S*| [했됐]\S*)$"
    r"|(?:막혔|멈췄|남았|터졌|깨졌|까먹|잊었|밀렸|미뤘|미룹|미뤄)\S*$",
)
WISH = pattern(
    r"\b(?:wish|hope|hopefully|hoping|want(?:s|ed)?|would|might|(?-i:may)|maybe|perhaps|probably|should|could)\b",
    r"\b(?:thinking|considering|i think|i thought|i guess|supposed to|try(?:ing)? to|tried|attempted)\b|\bi'd\b",
    r"(?:싶|좋겠|좋았|생각[이입중]|(?:생각|고민) 중|[것거] ?같|듯|텐데|려고|려 했|려다"
    r"|까 [해합봐했])\S*(?: (?:[하합해했있]|생각)\S*)?$",
    r"(?:^|\s)아마도?\s|(?:\S지도 (?:몰|모[르릅])|[어아해돼뤄]야 ?[했하할합해돼]|뻔 ?했|줄 알|척 ?했|수도 있)\S*$",
)
PARTIAL = pattern(
    r"\b(?:almost|nearly|half(?:way)?|partly|partially|most(?:ly)?|part of|some of|start(?:ed|ing)|began|continued?)\b",
    r"\b(?:work(?:ed|ing) on|look(?:ed|ing) into|in progress|wip|still|pending|to-?do|under ?way|is next|in review)\b",
    r"(?:^|\s)(?:거의|절반|반쯤|반만|일부만|아직|빼고)|(?:^|\s)(?:일부|계속) \S+$"
    r"|(?:시작|착수)(?:[했함합해입]\S*)?$|진행$",
    r"(?:\S ?중|\s직?전|대기)(?:입니다|이에요|이야|이고|인데|임)?$|고 있\S*$|(?<!100)(?<=\d)\s?%\s?(?:완료|진행|done)",
)
PLAN = pattern(
    r"'ll\b|\b(?:will|going to|gonna|plan(?:s|ning)? to|aim(?:s|ing)? to|about to|needs?|ha(?:ve|s) to|must)\b",
    r"\b(?:is|are|was) (?:due|scheduled|planned)\b|\b(?:planned|meant|promised|ready) to\b",
    r"(?:겠|[게께]요?$|예정(?!대로)|계획[이입]|목표|[할될] ?(?:거|것|게|래))\S*$"
    r"|(?:목표로|기로|계획) [했하한합함중]\S*$",
)
PROPOSAL = pattern(
    r"^(?:@\S+ )?(?:please|pls|let's|lets|let us|get|make sure|remember to|go ahead|time to|tell|ping)\b",
    r"(?:[하루리치내]자|시다|시죠|[하야]죠|줄래요?|세요|십시오|줘요?|해라|바랍니다|바람|요망|필요\S*|부탁\S*)$",
)
# Said of work, the plain present announces it: "배포합니다", "Shipping the export".
_UNDER_WAY = pattern(
    r"^(?!\w*thing)\w+ing(?: on| to)?$"
    r"|(?:'m|'re|\bam|\bare|\bis) (?:\w+ly |now |just )?(?!working\b|running\b)\w+ing\b",
    r"(?<!완료)(?<!보고)(?<!공유)(?<!감사)(?<!동작)(?<!작동)(?:합니다|해요|한다)$|(?:나갑|올립|들어갑)니다$",
)
_RESERVATION = pattern(r"\b(?:except|partly|partially|half of|i think|i guess|i hope)\b|\b(?:me|us|know|done) when\b")
CONDITION = pattern(
    r"(?<!check )(?<!see )(?<!ask )(?<!even )\bif\b|(?<!at )\bonce\b(?= (?!more|again|a ))",
    r"\b(?:unless|as soon as(?! possible)|provided that|assuming)\b",
    # In mid-sentence "when" mostly describes a fault: "the crash when the cart is empty".
    r"^when\b|\bwhen(?= (?:i|we|you)\b"
    r"| .{0,60}\b(?:ready|done|back|pass|merge|approv|land|sign|finish|arriv|confirm|repl))",
    # 화면, 측면 and their like are nouns.
    r"(?<![화측전표정장지라후단수서])(?<!\s)면(?=[\s,])|(?<=\S[어아해]지)면(?=[\s,])|[다으]라?면(?=[\s,])"
    r"|[는되]는? ?대로",
)
# In "누르면 꺼지는 버그" the condition is part of a name.
_NAMES_A_FAULT = pattern(r"(?:\S+ ){0,3}\S+[는던] (?:버그|문제|오류|에러|현상|이슈|기능)")
JOKE = pattern(r"\b(?:just kidding|kidding|jk|just joking|in my dreams|yeah right)\b|\s/s\b", r"농담|뻥|거짓말|장난이")
HEARSAY = pattern(
    r"\b(?:(?<!as )(?!i\b)\w+ (?:said|says|wrote|told \w+)|according to|apparently)\b",
    r"[다라]고 (?:합니다|해요|하네요|하셨|했(?!잖)|들었|적|썼)\S*\W*$|[했됐한된냈났]대요?\W*$|[했됐한]답니다",
)
SMALL_TALK = pattern(
    r":[\w+-]+:|\b(?:thanks?|thx|ty|lol|haha|nice|cool|great|sure|yep|yeah|np|hi|hello|morning|got it)\b",
    r"[ㄱ-ㅣ]+|(?:감사|고맙|고마워|알겠|안녕|수고|좋아요|좋네요|넵|넹|오케이)[가-힣]*",
)
FIRST_PERSON = pattern(r"\bi\b|제가|내가|저는|나는|겠습니다|겠어요|게요")
QUOTATION = re.compile(r"```.*?```|\"[^\"\n]*\"|“[^“”]*”|「[^「」]*」|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
_QUOTATIVE = re.compile(r"[\s!.~\"”']*이?라[고는]\s")  # "완료!! 라고 말하고 싶네요"
_HEARSAY_END = pattern(r"[\n;]|(?<=[.!?])\s| (?:so|but) |(?<=는데|지만|니다|어요|해요),? ")


def asks(sentence: str) -> bool:
    """Whether the sentence asks the bot. Work that is offered to a colleague is news, however politely it is put."""
    if "@" in sentence and _TO_A_COLLEAGUE.search(sentence):
        return False
    fragment = _FRAGMENT.search(sentence) and not FINITE.search(sentence) and not _NEWS.search(sentence.rstrip(".!"))
    return bool(fragment or QUESTION.search(sentence) or REQUEST.search(sentence))


def only_asks(text: str) -> bool:
    """Whether a message to the bot is nothing but a request. A greeting beside it does not count."""
    parts = sentences(text)
    return any(map(asks, parts)) and not any(map(_tells, parts))


def _tells(sentence: str) -> bool:
    if asks(sentence):
        opening, comma, _ = sentence.partition(", ")
        return bool(comma and _NEWS.search(opening)) and not asks(opening) and not CONDITION.search(opening)
    words = SMALL_TALK.sub("", sentence).strip(" ,.!~")
    return len(words.split()) > 2 or has_predicate(words)


def split_condition(words: str) -> tuple[str, str]:
    """The words without their condition, and the condition."""
    found = CONDITION.search(words)
    if not found:
        return words, ""
    if not found[0].isascii():
        rest = words[found.end() :].strip(" ,")
        return (words, "") if _NAMES_A_FAULT.match(rest) else (rest, words[: found.end()])
    if found.start() == 0:
        end = re.search(r", |,? (?=(?:I|we)(?:['’]ll| will)\b)|$", words, re.IGNORECASE)
        return (words[end.end() :], words[: end.start()]) if end else ("", words)
    return words[: found.start()].strip(" ,"), words[found.start() :].rstrip(".! ")


def is_quoted(text: str, excerpt: str, topic: str = "") -> bool:
    """Whether the excerpt is someone else's words. A quoted name inside one's own sentence is not."""
    own = QUOTATION.sub(lambda quote: "\0" * len(quote[0]), text)
    start = text.index(excerpt)
    clause = main_clause(text, excerpt, topic)
    if any(_QUOTATIVE.match(text.partition(words)[2]) for words in (excerpt, clause) if words):
        return True
    reach = clause if FIRST_PERSON.search(clause) else widen(text, clause, _HEARSAY_END)
    return not re.search(r"\w", own[start : start + len(excerpt)]) or bool(HEARSAY.search(reach))


def is_unmeant(text: str, excerpt: str, topic: str = "") -> bool:
    """A question, a quotation or a stated joke."""
    asked = QUESTION.search(main_clause(text, excerpt, topic))
    return bool(asked or is_quoted(text, excerpt, topic) or JOKE.search(text, text.index(excerpt)))


def says(clause: str, *moods: re.Pattern[str]) -> bool:
    head = predicate(clause)
    return any(mood.search(head) for mood in moods)


def is_open_mark(words: str) -> bool:
    """Whether a tag, a label or a note says that the work is not done."""
    return says(words.strip(" :：[]【】"), NEGATION, FAILURE, PARTIAL, PLAN)


def is_no_promise(text: str, topic: str = "") -> bool:
    clause, _ = split_condition(main_clause(text, text, topic))
    return is_unmeant(text, text, topic) or says(clause, NEGATION, WISH)


def is_no_completion(text: str, excerpt: str) -> bool:
    clause = main_clause(text, excerpt)
    unfinished = says(clause, NEGATION, FAILURE, PARTIAL, _UNDER_WAY, WISH, PLAN, PROPOSAL)
    return bool(unfinished or _RESERVATION.search(clause) or split_condition(clause)[1]) or is_unmeant(text, excerpt)
