"""The window with which `promote` runs a check again."""

import pytest

from seamgate.checks.intervals import reaching


@pytest.mark.parametrize(
    ("interval", "oldest", "until", "lookback"),
    [
        ("hour", "2024-03-01 22:00:00", "2024-03-02 03:00:00", 5),
        ("Day", "2024-10-25 22:00:00", "2024-10-28 23:00:00", 3),
        ("day", "2024-03-29 23:00:00", "2024-04-01 22:00:00", 3),
        ("day", "2024-03-01 03:10:00.5", "2024-03-04 00:00:00", 3),
        ("week", "2024-01-01 00:00:00", "2024-12-30 00:00:00", 52),
        ("month", "2023-02-01 00:00:00", "2023-03-01 00:00:00", 1),
        ("month", "2023-03-01 00:00:00", "2024-02-01 00:00:00", 11),
    ],
)
def test_it_begins_with_the_oldest_interval_whatever_the_clocks_did(
    interval, oldest, until, lookback
):
    assert reaching({"interval": interval}, oldest, until)["lookback"] == lookback


@pytest.mark.parametrize(
    ("arguments", "changed"),
    [
        ({"settle": "90m"}, {"lookback": 2, "as_of": "2024-03-03 01:30:00Z"}),
        ({"settle": 0}, {"lookback": 2, "as_of": "2024-03-03 00:00:00Z"}),
        ({"settle": "{{ var('settle') }}"}, {}),
        ({"interval": "{{ var('interval') }}"}, {}),
    ],
)
def test_it_ends_where_the_nights_own_did(arguments, changed):
    assert reaching(arguments, "2024-03-01 00:00:00", "2024-03-03 00:00:00") == changed
