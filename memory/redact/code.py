"""Secrets in code that no sign joins to their label: a setting's default, and the second half of a login."""

import re
from collections.abc import Iterator

from memory.redact.evidence import Label, Link, Value, is_secret
from memory.redact.labels import LABEL, label_of
from memory.redact.values import is_password

_SPACE = r"\s{0,40}+(?:(?<=\n)[+-]\s{0,40}+|(?<=\s)[+-]\s{1,40}+)?"  # a call can run over the lines of a diff
_LITERAL = r"""[bru@]?(?P<quote>["'`])(?P<value>(?:(?!(?P=quote))[^\n\r]){1,200}+)(?P=quote)"""
_NEXT_ARGUMENT = re.compile(rf"""["']?,{_SPACE}{_LITERAL}""")
_CALL = re.compile(rf"""(?P<callee>[\w.]{{1,60}})(?:<\w+>)?\({_SPACE}["':][\w.:/-]*$""")
_LOOKS_UP = re.compile(r"(?i)get|fetch|env|default|prop|conf|setting|defin")
_FALLBACK = re.compile(
    rf"""(?i)["']?[)\]]{{0,2}}{_SPACE}(?:\|\||\?\?|\?:|or\b|\| ?default\b\(?|(?<=\) )\{{"""
    rf"|,(?:{_SPACE}\w+=[\w.]+,){{0,3}}{_SPACE}(?:default|fallback)\w* ?[:=]"
    rf"|\.(?:unwrap_or|(?:get)?_?or_?(?:else|default))\w*\((?:\|_?\||\(\) ->)?(?: ?String::from\()?)"
    rf"{_SPACE}{_LITERAL}"
)
_EXPANDED = re.compile(r"""(?::[-=]?+|[-=])(?P<quote>["']?)(?P<value>[^\s"'{}?+$][^\s"'{}]{0,200}+)(?P=quote)\}""")
_EXPANSION = re.compile(r"\$\{[\w.-]*$")
_LOGIN = re.compile(
    rf"""(?i)(?:auth(?:entication)?|cred(?:ential)?s?|login)["']?(?: ?(?:=>|[:=]) ?)?(?P<open>[(\[]){_SPACE}"""
    rf"""(?:["'][^"'\n]{{0,80}}["']|[\w.]{{1,60}}),{_SPACE}(?:Some\()?{_LITERAL}(?=,?{_SPACE}[)\].])"""
)


def defaults(text: str) -> Iterator[tuple[int, int]]:
    """What stands in for a secret setting that is unset is judged as if it were assigned to it."""
    for found in LABEL.finditer(text):
        earlier = text[max(0, found.start() - 120) : found.start()]
        default = (_EXPANDED if _EXPANSION.search(earlier) else _FALLBACK).match(text, found.end())
        argument = None if default else _NEXT_ARGUMENT.match(text, found.end())
        if not (value := default or argument) or not (label := label_of(found)):
            continue
        if argument:  # it may as well be the next in a list of names
            call = _CALL.search(earlier)
            if not call or not (_LOOKS_UP.search(call["callee"]) or is_password(value["value"])):
                continue
        if _is_assignable(label, value):
            yield value.span("value")


def logins(text: str) -> Iterator[tuple[int, int]]:
    """As in `auth=(user, password)`. Square brackets may as well list ways to sign in."""
    for found in _LOGIN.finditer(text):
        if (found["open"] == "(" or is_password(found["value"])) and _is_assignable(Label("password", "", ""), found):
            yield found.span("value")


def _is_assignable(label: Label, found: re.Match[str]) -> bool:
    return is_secret(label, " = ", Link.SET, Value(found["value"], found.start("value"), '"', ""))
