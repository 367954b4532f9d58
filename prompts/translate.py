"""The prompt that translates quotations and the lines of a report."""

from pydantic import BaseModel

from prompts import DATA_RULE, Prompt

SYSTEM = f"""Translate each of `texts` into `language`, in the same order. {DATA_RULE} Keep the tense and the \
certainty: a plan stays a plan. Keep names, code, references and digits as they are, and add nothing."""


class Translations(BaseModel):
    texts: list[str]


def translations(texts: list[str], language: str) -> Prompt[Translations]:
    return Prompt("translate", SYSTEM, {"language": language, "texts": texts}, Translations, effort="low")
