"""source_count around clock changes, against plain Python, on a connection in another zone."""

import random
from collections import Counter
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from harness.cases import Case, run_cases
from harness.warehouses import Table

CLOCK_CHANGES = [
    ("America/Chicago", datetime(2024, 3, 10, 8, tzinfo=UTC)),
    ("America/Chicago", datetime(2024, 11, 3, 7, tzinfo=UTC)),
    ("Europe/Berlin", datetime(2024, 3, 31, 1, tzinfo=UTC)),
    ("America/Sao_Paulo", datetime(2017, 10, 15, 3, tzinfo=UTC)),  # A day with no midnight.
    ("Asia/Kathmandu", datetime(2023, 12, 31, 18, tzinfo=UTC)),
    ("UTC", datetime(2024, 11, 1, 0, tzinfo=UTC)),
]
ZONED = "timestamp with time zone"
TICK = timedelta(microseconds=1)
CONNECTION_ZONES = ["UTC", "America/Chicago"]


def start_of(moment, unit, zone):
    """Hours are named by their instant, longer intervals by their first day."""
    local = moment.astimezone(zone)
    if unit == "hour":
        return local.replace(minute=0, second=0, microsecond=0).astimezone(UTC)
    days_in = {"day": 0, "week": local.weekday(), "month": local.day - 1}
    return local.date() - timedelta(days_in[unit])


def table(rows, kind, zone):
    written = {
        ZONED: lambda moment: moment.astimezone(ZoneInfo("Asia/Tokyo")),
        "timestamp": lambda moment: moment.replace(tzinfo=None),
        "date": lambda moment: moment.astimezone(zone).date(),
    }[kind]
    return Table(f"at_time {kind}, amount integer", [(written(t), n) for t, n in rows])


def totals_by_start(rows, unit, zone, until):
    counts, sums = Counter(), Counter()
    for moment, amount in rows:
        if (start := start_of(moment, unit, zone)) < until:
            counts[start] += 1
            sums[start] += amount
    return counts, sums


def example(seed, zone_name, change, unit):
    pick, zone = random.Random(seed), ZoneInfo(zone_name)
    reach = 16 if unit == "hour" else 140
    edges = [change + timedelta(minutes=15 * pick.randint(-reach, reach)) for _ in range(60)]
    midnight = datetime.combine(change.astimezone(zone).date() + timedelta(1), time(), zone)
    source = [
        (edge - pick.choice([0, 1]) * TICK, pick.randint(-9, 9))
        for edge in [*edges, *[midnight.astimezone(UTC)] * 4]
    ]
    landed = [(t, n + (pick.random() < 0.05)) for t, n in source if pick.random() > 0.08]
    landed += pick.sample(source, 2)
    as_of = change + {"hour": timedelta(hours=3), "day": timedelta(2)}.get(unit, timedelta(40))
    until = start_of(as_of - timedelta(minutes=20), unit, zone)
    counts, sums = totals_by_start(source, unit, zone, until)
    landed_counts, landed_sums = totals_by_start(landed, unit, zone, until)

    kinds = [ZONED, "timestamp"] + ["date"] * (unit != "hour")
    tables = {"landed": table(landed, kinds[seed % len(kinds)], zone)}
    arguments = {"interval_column": "at_time", "interval": unit, "time_zone": zone_name}
    arguments |= {"as_of": as_of.isoformat(), "settle": "20m", "sums": "amount"}
    if pick.random() < 0.5:
        tables["source"] = table(source, pick.choice(kinds), zone)
        arguments["source_table"] = "@source"
    else:
        hours = range(-40, 24 * 40)
        starts = {start_of(change + timedelta(hours=n), unit, zone) for n in hours}
        rows = [(start, counts[start], sums[start]) for start in sorted(starts) if start < until]
        kind = ZONED if unit == "hour" else "date"
        tables["control"] = Table(f"interval_start {kind}, row_count int, sum_amount int", rows)
        arguments["control_table"] = "@control"
    wrong = {
        start: (counts[start], landed_counts[start])
        for start in counts | landed_counts
        if (counts[start], sums[start]) != (landed_counts[start], landed_sums[start])
    }
    failures = sum(max(abs(theirs - ours), 1) for theirs, ours in wrong.values())
    totals = (failures, counts.total(), landed_counts.total())
    return Case("seamgate.source_count", arguments, tables, "landed"), totals, wrong


UNITS = [("hour", "day"), ("hour", "day"), ("week", "month"), ("day",), ("hour", "month"), ("day",)]
SETTINGS = [
    (*change, unit) for change, units in zip(CLOCK_CHANGES, UNITS, strict=True) for unit in units
]
EXAMPLES = {
    f"{seed} {zone} {unit}": example(seed, zone, change, unit)
    for seed, (zone, change, unit) in enumerate(SETTINGS * 2)
}
LOCAL_CLOCK = Case(
    "seamgate.source_count",
    {
        "source_table": "@source",
        "interval_column": "at_time",
        "time_zone": "Asia/Tokyo",
        "source_stored_time_zone": "America/Chicago",
    },
    {
        "landed": Table("at_time timestamp", ["2024-07-01 14:59:00", "2024-07-01 15:00:00"]),
        "source": Table("at_time timestamp", ["2024-07-01 09:59:00", "2024-07-01 10:00:00"]),
    },
    "landed",
)
ISO_TEXT = Case(
    "seamgate.source_count",
    {
        "control_table": "@control",
        "interval_column": "at_time",
        "time_zone": "Asia/Tokyo",
        "as_of": "2024-07-04",
    },
    {
        "landed": LOCAL_CLOCK.tables["landed"],
        "control": Table(
            "interval_start varchar, row_count varchar",
            [("2024-06-30T15:00:00Z", "1"), (" 2024-07-02 00:00:00", " 1"), ("2024-07-03", "0")],
        ),
    },
    "landed",
)


@pytest.fixture(scope="module", params=CONNECTION_ZONES)
def outcomes(request, new_project, engine):
    project, zone = new_project(), request.param
    setting = {"duckdb": {"settings": {"TimeZone": zone}}, "trino": {"timezone": zone}}
    project.profile(prod=project.warehouse.output() | setting.get(engine, {}))
    cases = {name: case for name, (case, _, _) in EXAMPLES.items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PGTZ", zone)
        return run_cases(project, cases | {"local clock": LOCAL_CLOCK, "text": ISO_TEXT})


def start_in(row, unit):
    if unit != "hour":
        return row["interval_start"].date()
    return row.get("interval_start_utc", row["interval_start"]).replace(tzinfo=UTC)


@pytest.mark.parametrize("name", EXAMPLES)
def test_agrees_with_the_reference(outcomes, name):
    (case, totals, wrong), outcome = EXAMPLES[name], outcomes[name]
    assert outcome.rows, outcome.message
    assert outcome.totals("failures", "source_rows", "landed_rows") == totals
    assert wrong == {
        start_in(row, case.arguments["interval"]): (row["source_count"], row["landed_count"])
        for row in outcome.rows
        if row["problem"]
    }
    oldest = min(wrong, default=None)
    if oldest and case.arguments["interval"] != "hour":
        oldest = datetime.combine(oldest, time(), ZoneInfo(case.arguments["time_zone"]))
    in_utc = oldest and oldest.astimezone(UTC).replace(tzinfo=None)
    assert outcome.totals("oldest_offending") == (in_utc,)


@pytest.mark.engines("duckdb", "postgres")
def test_an_infinite_time_does_not_hide_rows_with_none(project):
    tables = {
        "landed": Table(f"at_time {ZONED}"),
        "source": Table(f"at_time {ZONED}", ["infinity", None]),
    }
    arguments = {"source_table": "@source", "interval_column": "at_time"}
    cases = {
        unit: Case("seamgate.source_count", arguments | {"interval": unit}, tables, "landed")
        for unit in ("hour", "day")
    }
    for outcome in run_cases(project, cases).values():
        assert outcome.evidence("problem", "interval_start") == [("not_landed", None)]


def test_a_source_that_stores_its_local_clock(outcomes):
    assert outcomes["local clock"].totals("failures", "intervals") == (0, 2)


def test_a_control_file_of_text(outcomes):
    assert outcomes["text"].rows, outcomes["text"].message
    assert outcomes["text"].totals("failures", "intervals", "source_rows") == (0, 3, 2)
