"""An incremental model whose check fails, and runs again before any promotion."""

import pytest

from harness.gate import ledger, promote, published, served, source
from harness.warehouses import Table


def build(project, day, truth, landed, code):
    def rows(days):
        return Table("id integer, day date", [(n, f"2024-03-{n:02}") for n in days])

    project.load(truth=rows(truth), landed=rows(landed))
    project.dbt("build", code=code, env={"SEAMGATE_RUN_STARTED_AT": f"2024-03-{day:02}T03:00:00Z"})


def counted(project):
    arguments = {"source_table": "source('raw', 'truth')", "interval_column": "day", "lookback": 1}
    tests = [{"seamgate.source_count": {"arguments": arguments}}]
    project.model("days", source("landed"), config=published("incremental"), data_tests=tests)


@pytest.mark.smoke("trino", "spark", "snowflake", "bigquery")
def test_a_late_load_that_is_made_good_is_published(project):
    counted(project)
    build(project, 3, truth=[1, 2], landed=[1], code=1)
    build(project, 3, truth=[1, 2], landed=[2], code=0)
    assert (promote(project), served(project, "days")) == ({"days": "published"}, [1, 2])
    totals = {
        row["measure"]: row["amount_text"]
        for row in ledger(project, "totals", where="amount_text is not null")
        if row["measure"].endswith("_offending")
    }
    assert totals == dict.fromkeys(("oldest_offending", "newest_offending"), "2024-03-02 00:00:00")


@pytest.mark.engines("duckdb", "postgres")
def test_a_pass_on_the_next_day_has_not_seen_the_day_that_failed(project):
    counted(project)
    build(project, 3, truth=[1, 2], landed=[1], code=1)
    build(project, 4, truth=[1, 2, 3], landed=[3], code=0)
    assert promote(project, code=1) == {"days": "carries_held_rows"}
    assert "a `lookback` that takes them in" in project.seamgate("explain", "days").text
