"""Why something that was read was not kept. A refusal holds nobody's words."""

from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    # Of a claim, or of one of its fields.
    QUOTATION = "quotation"
    UNKNOWN_ID = "unknown_id"
    DATE = "date"
    SHAPE = "shape"
    CONSENT = "consent"
    NOT_THEIRS = "not_theirs"
    SECOND_HAND = "second_hand"
    # Of a sentence that the rules were given.
    TOO_LONG = "too_long"
    # Of a whole reading.
    CUT_OFF = "cut_off"
    REFUSED = "refused"
    REJECTED = "rejected"
    TIMED_OUT = "timed_out"
    UNUSABLE = "unusable"


@dataclass(frozen=True)
class Refusal:
    episode: str
    reason: Reason
    part: str
    """What it cost: `claim`, the name of a field, `sentence`, `stretch`, or `message` for a stretch of one."""
    kind: str = ""
    act: str = ""
