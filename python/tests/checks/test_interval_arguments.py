"""A bad argument to source_count or volume_band is a compile error that names its cause."""

from datetime import date, datetime

import pytest

from harness.cases import Case, run_cases
from harness.warehouses import Table

pytestmark = pytest.mark.engines("duckdb")
ROWS = Table("day date", ["2024-01-01"])
TABLES = {"rows": ROWS, "control": Table("interval_start date, row_count integer")}
BASE = {
    "source_count": {"source_table": "@rows", "interval_column": "day"},
    "volume_band": {"interval_column": "day"},
}
CONTROLLED = {"source_table": None, "control_table": "@control"}
BAD = [
    ("source_count", {"source_table": None}, "exactly one of `source_table` and `control_table`"),
    ("source_count", {"control_table": "@control"}, "exactly one of"),
    ("source_count", {"source_table": "raw.orders"}, "`source_table` is 'raw.orders'"),
    ("source_count", {"control_columns": {}}, "left out with `source_table`"),
    ("source_count", CONTROLLED | {"control_columns": ["Date"]}, "It must be a map such as"),
    ("source_count", {"tolerence": 1}, "unknown argument `tolerence`"),
    ("source_count", {"interval": "daily"}, "`interval` is 'daily'. It must be one of: hour, day"),
    ("source_count", {"time_zone": "America/Chicgo"}, "`time_zone` is 'America/Chicgo'"),
    ("source_count", {"time_zone": "CET"}, "a zone's name such as"),
    ("source_count", {"as_of": "2024-02-30"}, "`as_of` is '2024-02-30'"),
    ("source_count", {"as_of": "yesterday"}, "`as_of` is 'yesterday'"),
    ("source_count", {"settle": 2}, "`settle` is 2. It must be a duration"),
    ("source_count", {"settle": "1 month"}, "`settle` is '1 month'"),
    ("source_count", {"lookback": 0}, "`lookback` is 0"),
    ("source_count", {"lookback": 3, "interval_column": None}, "given with `lookback`"),
    ("source_count", {"tolerance": -1}, "`tolerance` is -1"),
    ("source_count", {"sums": {"day": None}}, "`sums` is [None]"),
    ("source_count", CONTROLLED | {"sums": "1"}, "`control_table` reads the column `sum_1`"),
    ("volume_band", {"interval_column": None}, "`interval_column` is missing"),
    (
        "volume_band",
        {"min_history": 9},
        "`min_history` is 9. It must be a whole number from 1 to 8",
    ),
    ("source_count", {"group_by": "['day']"}, "a list, and this is text"),
    ("source_count", {"group_by": ["coalesce(day", "day)"]}, "If YAML has split it at a comma"),
    ("volume_band", {"interval": "hour"}, "as day has no time of day"),
    ("volume_band", {"width": "3%"}, "`width` is '3%'"),
    ("volume_band", {"calendar": "@rows"}, "`calendar` reads the column `date`, which t0"),
]


@pytest.fixture(scope="module")
def outcomes(new_project):
    cases = {
        message: Case(f"seamgate.{test}", BASE[test] | arguments, TABLES, "rows")
        for test, arguments, message in BAD
    }
    return run_cases(new_project(), cases)


@pytest.mark.parametrize(("test", "message"), [(test, message) for test, _, message in BAD])
def test_names_the_cause(outcomes, test, message):
    outcome = outcomes[message]
    assert outcome.status == "error"
    assert f"seamgate.{test}: " in outcome.message
    assert message in outcome.message


def test_unquoted_yaml_times_and_a_declaration_under_a_column(project):
    project.load(rows=Table("day date", ["2024-01-01", "2024-01-02"]))
    tests = [
        {
            "seamgate.source_count": {
                "name": name,
                "arguments": {"source_table": "source('raw', 'rows')", "as_of": as_of},
            }
        }
        for name, as_of in [("a_date", date(2024, 1, 2)), ("a_time", datetime(2024, 1, 2, 23, 59))]
    ]
    columns = [{"name": "day", "data_tests": tests}]
    project.model("landed", "select date '2024-01-01' as day", columns=columns)
    project.dbt("build")
    for name in ("a_date", "a_time"):
        stored = f"select intervals, source_rows from {project.schema}_dbt_test__audit.{name}"
        assert project.sql(stored) == [(1, 1)]
