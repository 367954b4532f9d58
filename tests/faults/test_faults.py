"""The short form of the fault test, and proof that it can fail. `python -m benchmarks.faults` is the long one."""

import sys

import pytest

from tests.faults.harm import HARMS, fail_posts
from tests.faults.storm import storm
from tests.support.servers import BOTH

pytestmark = pytest.mark.slow


@pytest.mark.skipif(sys.platform != "linux", reason="it fills the disk with prlimit")
@pytest.mark.parametrize("database", BOTH)
async def test_nothing_is_lost_doubled_or_leaked_while_things_break(database, tmp_path):
    replicas = 1 if database == "sqlite" else 2
    figures = await storm(tmp_path, replicas=replicas, events=400, rate=10, seed=1)
    assert {name: found for name, found in figures["faults"].items() if found} == {}
    assert len(figures["harms"]) == len(HARMS) and figures["bad_calls"] and figures["claims"] and figures["stretches"]
    assert figures["acts"]["remind"] and figures["acts"].keys() & {"post", "nudge", "create_issue"}
    assert figures["private_words_rightly_shown"].keys() >= {"reply", "prompt"}
    assert figures["apologies"] < figures["requests"]
    assert figures["exits"] == [0] * replicas


@pytest.mark.parametrize(
    ("broken", "faults"),
    [
        ("settle_before_posting", {"unanswered"}),
        ("retry_without_looking", {"posted_twice"}),
        ("open_the_gate", {"leaked_to_reply", "leaked_to_digest", "leaked_to_prompt"}),
    ],
)
async def test_the_storm_finds_a_guard_that_was_broken(broken, faults, tmp_path):
    figures = await storm(tmp_path, replicas=1, events=120, rate=10, seed=1, harms=[fail_posts], broken=broken)
    assert faults <= {name for name, found in figures["faults"].items() if found}
