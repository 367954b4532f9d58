"""What the scripted Claude makes of a stretch: the claims that a test has scripted, and plain sentences by itself."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bot.skills.router import route_of
from memory.domain.episodes import Episode, Person, Role
from memory.domain.matching import topic
from memory.domain.words import coverage
from memory.learn.offline import rules

NOTHING = {"claims": [], "links": [], "asks": [], "standups": [], "off_record": [], "secrets": []}
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# The dates that `claim(when=…)` knows. For any other, a test gives `dates`.
PARTS = {
    **{name: {"weekday": name[:3].lower()} for name in WEEKDAYS},
    **{f"{korean}요일": {"weekday": name[:3].lower()} for korean, name in zip("월화수목금토일", WEEKDAYS, strict=True)},
    **{f"next {name}": {"unit": "week", "count": 1, "weekday": name[:3].lower()} for name in WEEKDAYS},
    **{words: {"unit": "day", "count": 1} for words in ("tomorrow", "내일")},
    **{words: {"unit": "day", "count": 0} for words in ("today", "오늘")},
}


def date(words, role="on", **parts):
    return {"words": words, "role": role, **parts}


def claim(excerpt, owner=None, *, when=None, **fields):
    """By default a promise of its speaker's.

    `about`, `ends` and `rests_on` take words of the fact or message that is meant, or an id. `within` names words of
    the message, for a claim whose excerpt is not in it.
    """
    dates = {"dates": [date(when, **PARTS[when])]} if when else {}
    return {"kind": "commitment", "act": "assert", "text": excerpt, "excerpt": excerpt, "owner": owner} | dates | fields


def read(asked, scripted, plainly=True):
    output = {name: [] for name in NOTHING}
    for message, episode in _episodes(asked):
        own = [one for one in scripted if one.get("within", one["excerpt"]) in message["text"]]
        if own:
            for one in own:
                output["claims"].append(_filled(one, message, asked, output["claims"]))
        elif plainly:
            for reading in rules.read(episode):
                output["claims"].append(_plain(reading, message, asked, output["claims"]))
        marked = rules.marked(episode)
        output["asks"] += [message["id"]] * (
            marked.asks or route_of(episode, episode.said_at).skill not in ("", "remember")
        )
        output["standups"] += [message["id"]] * marked.standup
    return output


def _filled(scripted, message, asked, before):
    def ids(name):
        given = scripted[name]
        return [
            asked.id_of(words) or next((one["id"] for one in before if words in one["text"]), words)
            for words in ([given] if isinstance(given, str) else given)
        ]

    fields = {name: value for name, value in scripted.items() if name != "within"}
    owner = message["by"] if scripted["owner"] is None else scripted["owner"]
    links = {name: ids(name) for name in ("about", "ends") if name in scripted}
    rests = {"rests_on": [asked.message_id(words) for words in scripted["rests_on"]]} if "rests_on" in scripted else {}
    shown = asked.data.get("entities", {})
    fields["entities"] = [
        one | {"id": next(key for key, names in shown.items() if one["known"] in names)} if "known" in one else one
        for one in fields.get("entities", ())
    ]
    return {"message": message["id"], "id": f"c{len(before)}"} | fields | {"owner": owner} | links | rests


def _episodes(asked):
    day = ""
    for message in ({"text": ""} | row for row in asked.data["messages"]):
        day = message["at"][4:14] if len(message["at"]) > len("10:00") else day
        at = datetime.fromisoformat(f"{day} {message['at'][-5:]}").replace(tzinfo=ZoneInfo("UTC"))
        marks = {"addressed": message.get("to_daybook", False), "in_reply": "thread" in message}
        usual = {"id": message["id"], "role": Role.STATEMENT, "place": "", "scope": "", "repository": "bound/repo"}
        yield message, Episode(**usual, **marks, speaker=Person(message["by"], ""), said_at=at, text=message["text"])


def _plain(reading, message, asked, before):
    """Linked to the speaker's fact that has its words."""
    own = [
        row
        for row in (*asked.data.get("known", ()), *(one for one in before if one["act"] == "assert" and "id" in one))
        if (row["kind"], row.get("owner")) == (reading.kind, message["by"])
    ]
    if reading.kind == "commitment":
        words = topic(reading.text if reading.act == "assert" else reading.subject)
        fits = [row for row in own if coverage(words, row["text"]) == 1 or (not words and reading.act != "assert")]
    else:
        back = {"back", "unblocked"} & set(reading.traits)
        fits = [row for row in own if back or reading.kind == "profile" or reading.subject in row["text"]]
    dates = (
        [_day(reading.when.words or reading.excerpt, "until" if reading.kind == "state" else "on", reading.when)]
        if reading.when
        else []
    )
    if reading.starts:
        dates.insert(0, date(reading.excerpt, "from", **_numbers(reading.starts)))
    ends = reading.kind == "state" and {"back", "unblocked"} & set(reading.traits)
    return {
        "id": f"c{len(before)}",
        "message": message["id"],
        "owner": message["by"],
        "kind": reading.kind,
        "act": "drop" if ends else reading.act,
        "about": [row["id"] for row in fits],
        "traits": [] if ends else reading.traits,
        "dates": dates,
        **{name: getattr(reading, name) for name in ("text", "excerpt", "condition", "reason")},
    }


def _day(words, role, when):
    return date(words, role, **(_numbers(when.day) if when.day else {}), time=f"{when.at:%H:%M}" if when.at else "")


def _numbers(day):
    return {"year": day.year, "month": day.month, "day": day.day}
