"""Nothing unsound is published, and nothing sound is held.

`python -m benchmarks.sequences` plays many more of the same.
"""

from collections import Counter

import pytest

from seamgate.assess import candidates
from seamgate.verdict import assessor, carried, results
from verdict.sequences import play


def test_random_sequences_against_the_truth():
    counts = sum(map(play, range(500)), Counter())

    sure = counts["published, as it must be"], counts["held, as it must be"]
    unsure = counts["published, either is right"] + counts["held, either is right"]
    assert min(sure) > 3 * unsure, "the truth leaves too much open to prove anything"
    reasons = "check_failed build_failed not_tested upstream_held group_held partial_build"
    met = [f"held as {reason}" for reason in f"{reasons} carries_held_rows".split()]
    met += ["retries", "overlaps", "killed runs", "overrides", "rollbacks", "resets"]
    met += ["tests run again", "writes to models", "writes during a run"]
    assert [what for what in met if counts[what] < 5] == []


def _only_failures(self, version, hold):
    return hold.is_open and carried.Cause.BAD_ROWS in hold.cause and hold.reason != "build_failed"


FAULTS = {
    "a result counts whatever the stamps": (
        results.Results,
        "_saw",
        lambda *_: results.Saw.THESE_ROWS,
    ),
    "a candidate is not stamped again": (candidates, "moved", lambda *_: {}),
    "only rows that failed are carried": (carried.Carried, "_leaves_rows", _only_failures),
    "a failed batch is forgotten": (carried, "left_of", lambda *_: ()),
    "a stale test holds, and is not run again": (assessor.Assessor, "retests", lambda *_: []),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_sequences_catch_a_gate_that_trusts_its_journal(fault, monkeypatch):
    owner, name, mutant = FAULTS[fault]
    monkeypatch.setattr(owner, name, mutant)
    with pytest.raises(AssertionError, match="and should be"):
        for seed in range(500):
            play(seed)
