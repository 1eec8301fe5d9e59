"""A limit is shown, stored and suggested as the length that was declared."""

import pytest

from seamgate.durations import describe_duration, parse_duration


@pytest.mark.parametrize(
    ("declared", "shown"),
    [
        ("45 seconds", "45s"),
        ("1.5h", "90m"),
        ("150m", "2h 30m"),
        ("1d 2h", "26h"),
        ("48h", "2d"),
        ("60h", "2d 12h"),
    ],
)
def test_what_is_shown_reads_back_as_the_same_length(declared, shown):
    assert describe_duration(parse_duration(declared)) == shown
    assert parse_duration(shown) == parse_duration(declared)
