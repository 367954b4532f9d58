"""The short form of the fault test. `python -m benchmarks.faults` is the long one."""

import sys

import pytest

from tests.faults.cluster import Cluster
from tests.faults.storm import storm
from tests.support.servers import BOTH


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it fills the disk with prlimit")
@pytest.mark.parametrize("database", BOTH)
async def test_nothing_is_lost_or_doubled_while_things_break(database, tmp_path):
    replicas = 1 if database == "sqlite" else 2
    async with Cluster(tmp_path, servers=replicas > 1) as cluster:
        figures = await storm(cluster, replicas=replicas, events=200, rate=10, seed=1)
    assert {name: found for name, found in figures["faults"].items() if found} == {}
    assert len(figures["harms"]) == 4 and figures["bad_calls"] and figures["requests"] and figures["claims"]
    assert figures["apologies"] < figures["requests"]
    assert figures["exits"] == [0] * replicas
