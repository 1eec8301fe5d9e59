"""source_count and volume_band in words, the declarations they offer, and the manual's examples."""

from datetime import date, timedelta

import pytest

from harness.cases import Case, run_cases
from harness.docs import blocks, yaml_blocks
from harness.measurements import measurement
from harness.warehouses import Table
from seamgate.checks import source_count, volume_band
from seamgate.checks.finding import Measurement

MON, TUE = "2024-06-03", "2024-06-04"


def counted(landed, source, **arguments):
    tables = {"landed": landed, "source": source}
    tables = {name: Table("day date, amount decimal(9, 2)", rows) for name, rows in tables.items()}
    arguments |= {"source_table": "@source", "interval_column": "day"}
    return Case("seamgate.source_count", arguments, tables, "landed")


def banded(*sizes):
    days = [
        date(2024, 6, 3) - timedelta(weeks=n) for n, size in enumerate(sizes) for _ in range(size)
    ]
    arguments = {"interval_column": "day", "as_of": TUE}
    return Case("seamgate.volume_band", arguments, {"rows": Table("day date", days)}, "rows")


def controlled(landed, *control):
    tables = {
        "landed": Table("day date", landed),
        "control": Table("interval_start date, row_count integer", control),
    }
    arguments = {"control_table": "@control", "interval_column": "day", "as_of": "2024-06-05"}
    return Case("seamgate.source_count", arguments, tables, "landed")


CASES = {
    "uncounted": controlled([MON, TUE, TUE], (MON, 1)),
    "short and uncounted": controlled([MON, TUE, TUE], (MON, 2)),
    "equal": counted([(MON, 1)], [(MON, 1)]),
    "short": counted([(MON, 1.5)] * 2, [(MON, 1.5)] * 3, sums="amount", tolerance="1%"),
    "dearer": counted([(MON, 2)], [(MON, 1)], sums="amount"),
    "no sums": counted([(MON, 1)], [(MON, 1)] * 2, sums="{{ var('sums', []) }}"),
    "two sums": counted([(MON, 2)], [(MON, 1)], sums="{{ var('sums', ['amount * 0', 'amount']) }}"),
    "moved": counted([(TUE, 1)], [(MON, 1)]),
    "low": banded(6, 10, 10, 11, 11),
    "empty": banded(0, 10, 10, 10, 10),
    "young": banded(10, 10),
}


@pytest.fixture(scope="module")
def findings(new_project):
    outcomes = run_cases(new_project(), CASES)
    describers = {"seamgate.source_count": source_count, "seamgate.volume_band": volume_band}
    return {
        name: describers[case.test].describe(measurement(case, outcomes[name]))
        for name, case in CASES.items()
    }


def test_a_count_lists_source_against_landed(findings):
    assert findings["equal"].measured == ["1 row at the source, 1 landed, in 1 interval"]
    short = findings["short"]
    assert short.measured[1] == "1 disagreement, 1 row off"
    assert [dict(zip(short.columns, row, strict=True)) for row in short.rows] == [
        {"day": MON, "source": 3, "landed": 2, "problem": "rows_missing"}
        | {"source amount": "4.5", "landed amount": "3"}
    ]
    assert findings["dearer"].measured[1] == "1 disagreement, 0 rows off"
    assert "time zones" in findings["moved"].advice


def test_a_list_that_a_var_gives_is_shown_as_it_was_stored(findings):
    assert findings["no sums"].rows == [[MON, 2, 1, "rows_missing"]]
    assert findings["two sums"].rows == [[MON, 1, 1, "0", "0", "1", "2", "sum_differs"]]
    assert findings["two sums"].fitting_arguments is None


def test_rows_that_have_no_control_row_are_not_said_to_be_off(findings):
    unknown = "for 1 the control table has no sound count"
    assert findings["uncounted"].measured[1] == f"1 disagreement; {unknown}"
    assert findings["short and uncounted"].measured[1] == f"2 disagreements, 1 row off; {unknown}"


def test_a_band_says_what_is_usual(findings):
    assert findings["low"].rows == [[MON, 6, 11, 8, 13, "too_few_rows"]]
    assert findings["young"].measured == [
        f"{MON} has 10 rows; not judged, with 1 interval to learn from"
    ]


def test_nothing_is_offered_for_an_interval_that_is_far_off(findings):
    assert findings["moved"].fitting_arguments is None
    assert findings["short"].fitting_arguments is None
    assert findings["empty"].fitting_arguments is None


@pytest.mark.parametrize(("tolerance", "offered"), [(1, 2), ("var('slack')", None)])
def test_no_tolerance_is_offered_in_place_of_a_var(tolerance, offered):
    totals = {"failures": 2, "disagreements": 1}
    row = {"problem": "rows_missing", "source_count": 100, "landed_count": 98}
    finding = source_count.describe(Measurement({"tolerance": tolerance}, totals, [row]))
    assert (finding.fitting_arguments or {}).get("tolerance") == offered


def test_the_manuals_examples(project):
    rows = [("2025-03-07 12:00:00", "10.25"), ("2025-03-07 13:00:00", "20.25")]
    project.warehouse.load({"orders": Table("ordered_at timestamp, amount decimal(9, 2)", rows)})
    shop = {"name": "shop", "schema": project.warehouse.raw, "tables": [{"name": "orders"}]}
    project.write("models/shop.yml", {"sources": [shop]})
    project.write("seeds/order_control.csv", blocks("source-count.md", "csv")[0])
    project.write("seeds/unusual_days.csv", "date\n2025-03-08\n")
    examples = yaml_blocks("source-count.md") + yaml_blocks("volume-band.md")
    tests = [test for example in examples for test in example["models"][0]["data_tests"]]
    project.model("orders", "select * from {{ source('shop', 'orders') }}", data_tests=tests)

    built = project.dbt("build", env={"SEAMGATE_RUN_STARTED_AT": "2025-03-09T12:00:00+00:00"})
    assert not built.has_deprecation
    results = project.artifact("run_results")["results"]
    stored = sorted(r["relation_name"] for r in results if r["unique_id"].startswith("test."))
    found = project.warehouse.each([f"select * from {relation}" for relation in stored])
    assert [row.get("state") or row["source_rows"] for (row,) in found] == [2, 2, "calendar"]
