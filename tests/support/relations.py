"""Scripted claims that name entities."""

from tests.support.scripted_reader import claim


def mention(name):
    """`"U1 Sam"` is a person, and `"CKO=checkout v2"` is the entity that the reader was shown under the latter name."""
    if name[0] == "U" and name[1].isdigit():
        return {"name": name[3:], "type": "person", "id": name[:2]}
    name, _, known = name.partition("=")
    return {"name": name, "type": "service", "id": "", **({"known": known or name} if _ else {})}


def relation(words, source, link, target, speaker="U1", **fields):
    """A line for `team.talk`."""
    ends = [mention(source), mention(target)]
    kind, owner = ("profile", ends[0]["id"]) if ends[0]["type"] == "person" else ("concept", "")
    return speaker, words, claim(words, owner, kind=kind, entities=ends, relation=link, **fields)


def about(words, *names, speaker="U1", **fields):
    return speaker, words, claim(words, entities=list(map(mention, names)), **fields)
