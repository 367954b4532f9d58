"""Verbs in a form that a promise and its past tense share."""

import re
import unicodedata

from memory.domain.words import stem

IRREGULAR = {
    "sent": "send", "wrote": "write", "written": "write", "rewrote": "rewrite", "rewritten": "rewrite",
    "built": "build", "rebuilt": "rebuild", "ran": "run", "made": "make", "set": "set", "put": "put",
    "cut": "cut", "read": "read", "split": "split", "gave": "give", "took": "take", "held": "hold",
    "paid": "pay", "bought": "buy", "drew": "draw", "met": "meet", "taught": "teach", "brought": "bring",
}  # fmt: skip
_FINALS = 28  # a Hangul syllable's code is (initial * 21 + vowel) * 28 + final
_NIEUN, _RIEUL, _SSANG_SIOT = 4, 8, 20


def _syllables(final: int) -> str:
    return "[" + "".join(chr(code) for code in range(ord("가") + final, ord("힣") + 1, _FINALS)) + "]"


OPEN_SYLLABLE = _syllables(0)
DESCRIBING_SYLLABLE = _syllables(_NIEUN)
FUTURE_SYLLABLE = _syllables(_RIEUL)
PAST_SYLLABLE = f"(?![겠있]){_syllables(_SSANG_SIOT)}"


def english(word: str) -> str:
    return stem(IRREGULAR.get(word.lower(), word.lower()))


def korean(root: str) -> str:
    """올리, 올릴 and 올렸 agree up to the first consonant of their last syllable."""
    root = re.sub(r"(?<=.)[었았을]$", "", root)
    return root[:-1] + unicodedata.normalize("NFD", root[-1])[0]


def korean_noun(root: str) -> str:
    """올릴 becomes 올리기, to name the work without its tense."""
    if re.fullmatch(f".*{FUTURE_SYLLABLE}", root) and not root.endswith(("만들", "열", "풀", "걸")):
        root = root[:-1] if root.endswith("을") else root[:-1] + chr(ord(root[-1]) - _RIEUL)
    return root + "기"
