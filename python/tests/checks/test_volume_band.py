"""volume_band, on worked examples and against the same rule in plain Python."""

import math
import random
from datetime import date, datetime, timedelta
from fractions import Fraction
from statistics import median

import pytest

from harness.cases import Case, run_cases
from harness.gate import published
from harness.measurements import measurement
from harness.warehouses import Table
from seamgate.checks.volume_band import describe

JUDGED = date(2024, 6, 3)
TOTALS = ("failures", "state", "actual_rows", "expected_rows", "lower_bound", "upper_bound")
UNJUDGED = (None, None, None)
FLAT = [100] * 8
NUMBERS = Table("n integer", list(range(200)))
# Counts are spread into rows in SQL, which keeps the loaded tables short.
ROWS = """
    {{ config(materialized='ephemeral') }}
    select at_time from @counts as counts join @numbers as numbers on numbers.n < counts.size
"""


def band(counts, kind="date", calendar=None, config=None, **arguments):
    tables = {"counts": Table(f"at_time {kind}, size integer", counts), "numbers": NUMBERS}
    arguments = {"interval_column": "at_time", "as_of": str(JUDGED + timedelta(1))} | arguments
    if calendar is not None:
        tables["calendar"] = Table("date date", calendar)
        arguments["calendar"] = "@calendar"
    return Case("seamgate.volume_band", arguments, tables, ROWS, config or {})


def weeks_ago(weeks):
    return JUDGED - timedelta(weeks=weeks)


def mondays(*sizes, **arguments):
    """The judged Monday's size, then those of the Mondays before it."""
    return band([(weeks_ago(age), size) for age, size in enumerate(sizes)], **arguments)


def sundays(time, zone, sizes, last):
    return [(f"{last - timedelta(weeks=n)} {time}{zone}", size) for n, size in enumerate(sizes)]


EXPECTED = {
    "no rows": (mondays(0, *FLAT), (85, "judged", 0, 100, 85, 115)),
    "one more": (mondays(101, *FLAT), (0, "judged", 101, 100, 85, 115)),
    "on the edge": (mondays(115, *FLAT), (0, "judged", 115, 100, 85, 115)),
    "a quarter more": (mondays(125, *FLAT), (10, "judged", 125, 100, 85, 115)),
    "a past outage": (mondays(100, 100, 0, *FLAT), (0, "judged", 100, 100, 85, 115)),
    "a noisy history": (mondays(60, *[90, 110] * 4), (0, "judged", 60, 100, 49, 151)),
    "an absolute least width": (mondays(98, *FLAT, min_width=1), (1, "judged", 98, 100, 99, 101)),
    "not in its own baseline": (mondays(10, 100, history=1), (75, "judged", 10, 100, 85, 115)),
    "in the calendar": (mondays(0, *FLAT, calendar=[JUDGED]), (0, "calendar", 0, *UNJUDGED)),
    "calendar days are not learnt from": (
        mondays(100, 5, 5, 5, *FLAT, history=4, calendar=[weeks_ago(n) for n in (1, 1, 2, 3)]),
        (0, "judged", 100, 100, 85, 115),
    ),
    "four days of history": (
        band([(JUDGED - timedelta(n), 100) for n in range(5)]),
        (0, "warming_up", 100, *UNJUDGED),
    ),
    "three weeks of history": (mondays(1, 100, 100, 100), (0, "warming_up", 1, *UNJUDGED)),
    "an empty table": (mondays(), (0, "warming_up", 0, *UNJUDGED)),
    "a weekday that is always quiet": (
        band([(weeks_ago(9) + timedelta(1), 100)]),
        (0, "judged", 0, 0, 0, 0),
    ),
    "a day that has not settled": (
        mondays(100, *FLAT, as_of="2024-06-05 01:00", settle="2h"),
        (0, "judged", 100, 100, 85, 115),
    ),
    "months": (
        band([(f"2024-0{m}-15", 50 if m == 5 else 100) for m in range(1, 7)], interval="month"),
        (35, "judged", 50, 100, 85, 115),
    ),
    "a week with a calendar day": (
        mondays(0, *FLAT, interval="week", calendar=["2024-06-02"]),
        (0, "calendar", 100, *UNJUDGED),
    ),
    "the same local hour, across a clock change": (
        band(
            [("2024-03-10 14:30:00", 100), *sundays("15:30:00", "", FLAT, date(2024, 3, 3))],
            "timestamp",
            interval="hour",
            time_zone="America/Chicago",
            as_of="2024-03-10 10:00",
        ),
        (0, "judged", 100, 100, 85, 115),
    ),
    "a day of 23 hours": (
        band(
            [
                *sundays("06:00:00", "", [30, *FLAT], date(2024, 3, 10)),
                *[("2024-03-11 04:59:59", 40), ("2024-03-11 05:00:00", 30)],
            ],
            "timestamp",
            time_zone="America/Chicago",
            as_of="2024-03-11",
        ),
        (15, "judged", 70, 100, 85, 115),
    ),
    "the hour that comes twice is not counted double": (
        band(
            [
                ("2024-11-03 01:30:00-06:00", 100),
                *sundays("01:30:00", "-05:00", [100, *FLAT], date(2024, 11, 3)),
            ],
            "timestamp with time zone",
            interval="hour",
            time_zone="America/Chicago",
            as_of="2024-11-03 02:00",
        ),
        (0, "judged", 100, 100, 85, 115),
    ),
}


def reference(sizes, listed, history, width, least_percent):
    if 0 in listed:
        return (0, "calendar", sizes[0], *UNJUDGED)
    oldest = max((age for age, size in enumerate(sizes) if size), default=0)
    learnt = [Fraction(sizes[age]) for age in range(1, oldest + 1) if age not in listed][:history]
    if len(learnt) < 4:
        return (0, "warming_up", sizes[0], *UNJUDGED)
    middle = median(learnt)
    deviation = Fraction("1.4826") * median(abs(size - middle) for size in learnt)
    reach = max(Fraction(width) * deviation, middle * least_percent / 100)
    lower, upper = max(math.ceil(middle - reach), 0), math.floor(middle + reach)
    outside = max(lower - sizes[0], sizes[0] - upper, 0)
    return (outside, "judged", sizes[0], math.floor(middle + Fraction(1, 2)), lower, upper)


def random_example(seed):
    pick = random.Random(seed)
    sizes = [pick.choice([0, *[pick.randint(80, 120)] * 6]) for _ in range(pick.randint(5, 16))]
    sizes[0] = pick.randint(0, 199)
    listed = pick.sample(range(16), 3)
    history, width, percent = pick.randint(4, 9), pick.choice([1, 2.5, 3.5]), pick.choice([0, 15])
    calendar = [weeks_ago(age) for age in listed]
    case = mondays(*sizes, calendar=calendar, history=history, width=width, min_width=f"{percent}%")
    return case, reference(sizes, listed, history, width, percent)


EXPECTED |= {f"seed {seed}": random_example(seed) for seed in range(10)}


def hourly(**arguments):
    """Ten rows an hour on five Mondays. The last lost 03:00, halved 20:00 and doubled 09:00."""
    odd = {3: 0, 9: 20, 20: 5}
    counts = [
        (f"{weeks_ago(age)} {hour:02}:30:00", 10 if age else odd.get(hour, 10))
        for age in range(5)
        for hour in range(24)
    ]
    return band(counts, "timestamp", interval="hour", **arguments)


LOOKBACKS = {
    "one hour of a day": hourly(),
    "a day of hours": hourly(lookback=24),
    "a day of hours, in short": hourly(lookback=24, evidence=1),
    "calm hours": hourly(lookback=3),
    "too far back": hourly(lookback=1000),
}


@pytest.fixture(scope="module")
def outcomes(new_project):
    cases = {name: case for name, (case, _) in EXPECTED.items()}
    cases["as an error"] = mondays(0, *FLAT, config={"severity": "error"})
    return run_cases(new_project(), cases | LOOKBACKS)


@pytest.mark.parametrize("name", EXPECTED)
def test_totals(outcomes, name):
    outcome, totals = outcomes[name], EXPECTED[name][1]
    assert outcome.status == ("warn" if totals[0] else "pass"), outcome.message
    assert outcome.totals(*TOTALS) == totals
    assert len(outcome.rows) == 1


def test_names_the_interval_and_the_direction(outcomes):
    judged = datetime(2024, 6, 3)
    assert outcomes["no rows"].evidence("problem", "interval_start") == [("too_few_rows", judged)]
    assert outcomes["a quarter more"].evidence("problem") == [("too_many_rows",)]
    assert outcomes["one more"].evidence("problem") == []


def test_says_in_utc_what_it_judged_and_what_offends(outcomes):
    names, judged = ("compared_from", "oldest_offending"), datetime(2024, 6, 3)
    assert outcomes["no rows"].totals(*names) == (judged, judged)
    assert outcomes["one more"].totals(*names) == (judged, None)
    assert outcomes["in the calendar"].totals(*names) == (judged, None)
    hour = outcomes["the hour that comes twice is not counted double"]
    assert hour.totals(*names) == (datetime(2024, 11, 3, 7), None)
    assert outcomes["a day of 23 hours"].totals(*names) == (datetime(2024, 3, 10, 6),) * 2


def test_a_lookback_judges_each_interval_by_its_own_peers(outcomes):
    names = ("failures", "judged_intervals", "offending_intervals", "interval_start", "actual_rows")
    at = datetime(2024, 6, 3).replace
    assert outcomes["one hour of a day"].totals(*names) == (0, 1, 0, at(hour=23), 10)
    assert outcomes["calm hours"].totals(*names) == (0, 3, 0, at(hour=23), 10)
    day, short = outcomes["a day of hours"], outcomes["a day of hours, in short"]
    assert day.totals(*names) == short.totals(*names) == (22, 24, 3, at(hour=9), 20)
    assert day.totals("compared_from", "oldest_offending") == (at(hour=0), at(hour=3))
    assert day.totals("compared_until") == (datetime(2024, 6, 4),)
    assert day.totals("newest_offending") == (at(hour=20),)
    assert day.totals("rows_under") == short.totals("rows_under") == (13,)
    assert (len(short.rows), len(outcomes["calm hours"].rows)) == (1, 1)
    assert describe(measurement(LOOKBACKS["a day of hours"], day)).rows == [
        ["2024-06-03 09:00", 20, 10, 9, 11, "too_many_rows"],
        ["2024-06-03 03:00", 0, 10, 9, 11, "too_few_rows"],
        ["2024-06-03 20:00", 5, 10, 9, 11, "too_few_rows"],
    ]
    assert "from 1 to 172" in outcomes["too far back"].message


def test_severity_can_be_raised(outcomes):
    assert (outcomes["as an error"].status, outcomes["as an error"].failures) == ("fail", 85)


@pytest.mark.engines("duckdb")
def test_promote_warns_of_a_band_that_judged_nothing(project):
    band = {"seamgate.volume_band": {"name": "band", "arguments": {"interval_column": "day"}}}
    project.model("young", "select current_date - 1 as day", config=published(), data_tests=[band])
    [model] = project.seamgate("run", "--json").json["models"]
    assert model["warnings"] == [
        "band judged nothing: it has too few earlier intervals to learn from"
    ]
