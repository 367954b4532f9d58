"""People's words in the reader's language, always to be shown beside the original."""

import re
from collections.abc import Iterable

from bot.reply.catalogue import NAMES, Language
from bot.skills.request import Request
from memory.domain.words import HANGUL
from prompts.translate import translations

MOST = 100


async def translated(request: Request, texts: Iterable[str], language: Language) -> dict[str, str]:
    """For those that are in the other language. One that loses or changes a number is left out."""
    foreign = [text for text in dict.fromkeys(texts) if bool(HANGUL.search(text)) != (language == "ko")][:MOST]
    output = await request.ask(translations(foreign, NAMES[language])) if foreign and request.services.model else None
    if output is None or len(output.texts) != len(foreign):
        return {}
    pairs = zip(foreign, output.texts, strict=True)
    # A month is a number in Korean and a name in English.
    return {text: new for text, new in pairs if new.strip() and _numbers(text) == _numbers(new)}


def _numbers(text: str) -> set[str]:
    return set(re.findall(r"\d+(?![\d월])", text))
