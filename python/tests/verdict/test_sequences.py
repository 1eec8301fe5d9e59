"""Nothing unsound is published, nothing sound is held, and the horizon changes no verdict.

`python -m benchmarks.sequences` plays many more of the same.
"""

from collections import Counter

from verdict.sequences import play


def test_random_sequences_against_the_truth():
    counts = sum(map(play, range(400)), Counter())

    sure = counts["published, as it must be"], counts["held, as it must be"]
    unsure = counts["published, either is right"] + counts["held, either is right"]
    assert min(sure) > 5 * unsure, "the truth leaves too much open to prove anything"
    reasons = "check_failed build_failed not_tested upstream_held group_held partial_build"
    met = [f"held as {reason}" for reason in f"{reasons} empty_output carries_held_rows".split()]
    met += ["superseded", "retries", "overlaps", "killed runs", "overrides", "rollbacks", "resets"]
    assert [what for what in met if counts[what] < 10] == []
