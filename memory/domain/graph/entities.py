"""Which names mean one thing. It is worked out for each viewer from what they may see, so no join is ever stored."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from memory.domain.episodes import Person, digest
from memory.domain.words import HANGUL, STOP_WORDS, coverage, fold_case, keywords, stem

_PARTS = re.compile(r"[가-힣]+|\d+(?:\.\d+)*|(?:(?<!\S)\.)?[^\W\d_가-힣]+[+#]*")
_COINED = "~"


def parts_of(name: str) -> tuple[str, ...]:
    return tuple(_PARTS.findall(fold_case(name)))


@lru_cache(maxsize=65_536)
def plain(name: str) -> str:
    """A name without its case, spacing, punctuation or article. Names that differ in any other way are two."""
    parts = parts_of(name)
    return "".join(parts[parts[:1] == ("the",) and len(parts) > 1 :]) or fold_case(name)


def is_part_of_name(words: str, name: str) -> bool:
    marked = {part for part in parts_of(words) if not part.isalpha()}  # as "1.12" and "C++" are
    return coverage(keywords(words), name) == 1 and marked <= set(parts_of(name))


def spans(text: str, names: set[str]) -> list[tuple[str, range]]:
    """Where these plain names occur as whole words, but for a Korean particle or an English plural."""
    parts, found = parts_of(text), list[tuple[str, range]]()
    joined, starts = "".join(parts), [0, *accumulate(map(len, parts))]
    ends = set(starts)
    for part, start in zip(parts, starts, strict=False):
        ends |= set(range(start + 2, start + len(part))) if HANGUL.match(part) else set()
        ends |= {start + 1} if HANGUL.match(part) and part[1:] in STOP_WORDS else set()
        ends |= {start + len(stem(part))} if HANGUL.match(part) else {start + len(part.removesuffix("s"))}
    for start in starts[:-1]:
        fitting = (name for name in sorted(names) if joined.startswith(name, start) and start + len(name) in ends)
        found += [(name, range(start, start + len(name))) for name in fitting if name]
    return found


@dataclass(frozen=True)
class Entity:
    """Someone or something, under the name that one claim gives it. Names with one `key` are aliases."""

    key: str
    type: str
    name: str
    apart: bool = False
    """The reader was shown something else of this name, and said that this is new."""

    @classmethod
    def named(cls, name: str, place: str, type: str = "concept", *, apart: bool = False) -> "Entity":
        return cls(_COINED + digest(place, plain(name)), type, name, apart)

    @classmethod
    def person(cls, who: Person, place: str) -> "Entity":
        return cls.named(who.name, place, "person") if who.id.startswith("name:") else cls(who.id, "person", who.name)

    @property
    def has_an_id(self) -> bool:
        """A user, a task or a repository. Two of those are never one."""
        return not self.key.startswith(_COINED)

    @property
    def atom(self) -> tuple[str, str]:
        return self.key, plain(self.name)


Pair = tuple[Entity, Entity]


class Identities:
    """Joins what shares a key, what is said to be the same, and what has the very same name. Likeness joins nothing."""

    def __init__(self, mentions: Iterable[Entity], same: Sequence[Pair] = (), different: Sequence[Pair] = ()) -> None:
        """`mentions` are oldest first. No join is made that would bring a `different` pair together."""
        self._sets: dict[tuple[str, str], list[Entity]] = {}
        self._different = different
        by_key, by_name = defaultdict[str, list[Entity]](list), defaultdict[str, list[Entity]](list)
        for one in (*mentions, *(end for pair in same for end in pair)):
            if one.atom not in self._sets:
                self._sets[one.atom] = [one]
                by_key[one.key].append(one)
                by_name[plain(one.name)] += [] if one.apart else [one]
        self._order = {atom: number for number, atom in enumerate(self._sets)}
        for group in (*by_key.values(), *same):
            self._join(group)
        for group in by_name.values():
            ambiguous = len({one.key for one in group if one.has_an_id}) > 1
            self._join([one for one in group if not (ambiguous and one.has_an_id)])

    def of(self, mention: Entity) -> Entity:
        """The mention that stands for all of them: the first, or the first with an id."""
        return self.mentions(mention)[0]

    def mentions(self, mention: Entity) -> Sequence[Entity]:
        return self._sets.get(mention.atom, [mention])

    def names(self, mention: Entity) -> list[str]:
        return list({plain(one.name): one.name for one in reversed(self.mentions(mention))}.values())[::-1]

    def _join(self, group: Sequence[Entity]) -> None:
        heads: list[Entity] = []
        for one in group:
            if not any(self._merged(head, one) for head in heads):
                heads.append(one)

    def _merged(self, one: Entity, other: Entity) -> bool:
        left, right = self._sets[one.atom], self._sets[other.atom]
        if left is right:
            return True
        if left[0].has_an_id and right[0].has_an_id and left[0].key != right[0].key:
            return False
        if any(_parts(pair, left, right) or _parts(pair, right, left) for pair in self._different):
            return False
        left += right
        left.sort(key=lambda member: (not member.has_an_id, self._order[member.atom]))
        self._sets |= {member.atom: left for member in right}
        return True


def _parts(pair: Pair, left: Sequence[Entity], right: Sequence[Entity]) -> bool:
    """By their names, since a wrong join gave both one key. Two things of one name are told apart by their keys."""
    side = int(pair[0].atom[1] != pair[1].atom[1])
    return all(
        any(member.atom[side] == end.atom[side] for member in members)
        for end, members in zip(pair, (left, right), strict=True)
    )
