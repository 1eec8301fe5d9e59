"""A check fails, and runs again before any promotion or on the same build."""

import pytest

from harness.gate import ids, ledger, promote, published, served, source
from harness.warehouses import Table


def build(project, day, truth, landed, code, command="build"):
    def rows(days):
        return Table("id integer, day date", [(n, f"2024-03-{n:02}") for n in days])

    project.load(truth=rows(truth), landed=rows(landed))
    project.dbt(command, code=code, env={"SEAMGATE_RUN_STARTED_AT": f"2024-03-{day:02}T03:00:00Z"})


def counted(project, **test):
    arguments = {"source_table": "source('raw', 'truth')", "interval_column": "day", "lookback": 1}
    tests = [{"seamgate.source_count": {"arguments": arguments} | test}]
    project.model("days", source("landed"), config=published("incremental"), data_tests=tests)


@pytest.mark.smoke("trino", "snowflake", "bigquery")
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


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("stores", [True, False])
def test_a_pass_that_the_next_night_overwrites_has_still_seen_that_day(project, stores):
    counted(project, config={"store_failures": stores})
    build(project, 3, truth=[1, 2], landed=[1], code=1)
    build(project, 3, truth=[1, 2], landed=[2], code=0)
    build(project, 4, truth=[1, 2, 3], landed=[3], code=0)
    assert (promote(project), served(project, "days")) == ({"days": "published"}, [1, 2, 3])


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("stores", [True, False])
def test_a_failure_on_the_next_day_does_not_take_the_place_of_the_first(project, stores):
    counted(project, config={"store_failures": stores})
    build(project, 3, truth=[1, 2], landed=[1], code=1)
    build(project, 4, truth=[1, 2, 3], landed=[1], code=1, command="test")
    build(project, 4, truth=[1, 2, 3], landed=[3], code=0)
    assert promote(project, code=1) == {"days": "carries_held_rows"}


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("stores", [True, False])
def test_a_pass_on_the_same_build_has_to_take_in_the_day_that_failed(project, stores):
    counted(project, config={"store_failures": stores})
    build(project, 3, truth=[1, 2, 3], landed=[1, 3], code=1)
    build(project, 4, truth=[1, 3], landed=[1, 3], code=0, command="test")
    assert promote(project, code=1) == {"days": "check_failed"}
    assert "its later pass does not look at" in project.seamgate("explain", "days").text
    build(project, 3, truth=[1, 3], landed=[1, 3], code=0, command="test")
    assert (promote(project), served(project, "days")) == ({"days": "published"}, [1, 3])


@pytest.mark.engines("duckdb", "postgres")
@pytest.mark.parametrize(("name", "is_stored"), [("days_don't_differ", True), ("same", False)])
def test_a_run_is_journaled_though_its_totals_cannot_be_read(project, name, is_stored):
    never = "{% macro should_store_failures() %}{{ return(false) }}{% endmacro %}"
    project.write("macros/storing.sql", "" if is_stored else never)
    counted(project, name=name)
    build(project, 3, truth=[1, 2], landed=[1], code=1)
    assert sorted(row["event"] for row in ledger(project, "runs")) == ["began", "ended"]
    assert promote(project, code=1) == {"days": "check_failed"}


@pytest.mark.engines("duckdb")
def test_a_total_that_is_text_stays_as_it_was(project):
    contract = {"version": "1.10", "keys": "id", "rules": [{"name": "small", "require": "id < 5"}]}
    sql = "{{ seamgate.decide(source('raw', 'facts')) }}"
    config = published(contract=contract)
    project.model("decided", sql, config=config, data_tests=["seamgate.rule_failures"])
    project.load(facts=ids(7))
    for _ in range(2):
        project.dbt("build", code=1)
    promote(project, code=1)
    versions = ledger(project, "totals", where="measure = 'rule_version'")
    assert [row["amount_text"] for row in versions] == ["1.10", "1.10"]


JOINED = (
    f"select facts.id, dims.id as dim from ({source('facts')}) as facts "
    f"left join ({source('dims')}) as dims on facts.id = dims.id"
)


@pytest.mark.engines("duckdb")
def test_a_write_by_hand_does_not_show_that_unmatched_rows_are_mended(project):
    sides = {"left": "source('raw', 'facts')", "right": "source('raw', 'dims')"}
    seam = sides | {"keys": "id", "relationship": "many_to_one", "unmatched": "fail"}
    tests = [{"seamgate.cardinality": {"arguments": seam}}]
    project.model("joined", JOINED, config=published("incremental"), data_tests=tests)
    project.load(facts=ids(1, 2, 3), dims=ids(1))
    project.dbt("build", code=1)
    project.sql(f"insert into {project.warehouse.raw}.dims values (2), (3)")
    project.sql(f"update {project.schema}.joined set dim = 2 where id = 2")
    project.dbt("retry")
    assert promote(project, code=1) == {"joined": "check_failed"}
