"""The probe, in Python, and the check, in SQL, put each row in the same interval."""

import itertools
import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from harness.warehouses import Table

CLOCK_CHANGE = datetime(2024, 11, 3, 7, tzinfo=UTC)
CUT_OFF = "2024-12-02T12:00:00+00:00"
COLUMNS = "zoned timestamp with time zone, plain timestamp, dated date, amount double precision"
ZONES = ["America/Chicago", "Asia/Kathmandu", "UTC"]
UNITS = ["hour", "day", "week", "month"]


def random_rows(pick):
    for _ in range(80):
        moment = CLOCK_CHANGE + timedelta(minutes=15 * pick.randint(-1, 1) * pick.randint(0, 300))
        moment -= timedelta(microseconds=pick.randint(0, 1))
        yield moment, moment.replace(tzinfo=None), moment.date(), pick.uniform(-9, 9)
    yield None, None, None, 1


def test_a_copy_of_the_source_passes_on_every_grid(probing):
    pick, project = random.Random(3), probing.project
    orders = Table(COLUMNS, list(random_rows(pick)))
    probing.source.load({"orders": orders})
    grids = {
        f"{column}_{unit}": {
            "interval_column": column,
            "interval": unit,
            "time_zone": ZONES[number % 3],
            "stored_time_zone": pick.choice(ZONES[1:]),
            "sums": ["amount"],
            "lookback": pick.choice([None, 900]),
        }
        for number, (column, unit) in enumerate(
            itertools.product(["zoned", "plain", "dated"], UNITS)
        )
    }
    probing.declare(**grids)
    checks = [
        {"name": name, "arguments": grid | {"control_table": f"source('controls', '{name}')"}}
        for name, grid in grids.items()
    ]
    tests = [{"seamgate.source_count": check} for check in checks]
    project.model("orders", project.warehouse.model_of(orders), data_tests=tests)

    probing.probe(CUT_OFF)
    project.dbt("build", env={"SEAMGATE_RUN_STARTED_AT": CUT_OFF})
    audit = f"{project.schema}_dbt_test__audit"
    stored = project.warehouse.each([f"select * from {audit}.{name}" for name in grids])
    assert [(r["failures"], r["source_rows"], r["landed_rows"]) for (r,) in stored] == [
        (0, 81, 81)
    ] * len(grids)


def test_names_and_types_mean_the_same_to_both(probing):
    project = probing.project
    written = ["2024-11-01", " 2024-11-01T18:14:59", "2024-11-01 19:15:00+01:00", ""]
    columns = '"order" varchar, "Unit Price" real, "user" double precision, "isPaid" boolean'
    orders = Table(columns, [(time, 1234567.5, "123456789012.34", True) for time in written])
    probing.source.load({"orders": orders})
    grid = {"interval_column": "ORDER", "time_zone": "Asia/Kathmandu"}
    grid |= {"sums": ["unit price", "user", "ispaid"]}
    probing.declare(totals=grid | {"where": "ispaid"})
    arguments = grid | {"control_table": "source('controls', 'totals')"}
    check = {"seamgate.source_count": {"name": "agrees", "arguments": arguments}}
    project.model("orders", project.warehouse.model_of(orders), data_tests=[check])

    cut_off = "2024-11-03T12:00:00+00:00"
    probing.probe(cut_off)
    assert probing.rows("totals", '"sum_unit price"', "sum_user") == [
        ("2024-11-01", 2, Decimal(2469135), Decimal("246913578024.68")),
        ("2024-11-02", 1, Decimal("1234567.5"), Decimal("123456789012.34")),
        (None, 1, Decimal("1234567.5"), Decimal("123456789012.34")),
    ]
    project.dbt("build", env={"SEAMGATE_RUN_STARTED_AT": cut_off})
    stored = f"select failures, source_rows from {project.schema}_dbt_test__audit.agrees"
    assert project.sql(stored) == [(0, 4)]
