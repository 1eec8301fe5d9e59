"""What `reset-candidate` must keep, and what it leaves to be built again."""

import pytest

from harness.gate import UNIQUE_ID, appending, ids, promote, published, served, source
from harness.warehouses import Table

pytestmark = pytest.mark.engines("duckdb", "postgres")


def test_the_batches_that_it_takes_out_have_to_be_built_again(project):
    def build(first, last, code=0):
        window = ("--event-time-start", f"2020-01-0{first}", "--event-time-end", f"2020-01-0{last}")
        project.dbt("build", *window, code=code)

    def deliver(*days):
        project.load(a=Table("id integer, at_time timestamp", [(d, f"2020-01-0{d}") for d in days]))

    batches = {"incremental_strategy": "microbatch", "batch_size": "day", "begin": "2020-01-01"}
    batches |= {"concurrent_batches": False, "event_time": "at_time"}
    batches |= {"unique_key": "at_time"} if project.warehouse.name == "postgres" else {}
    few = {"accepted_values": {"arguments": {"values": [1, 2, 3, 4, 5, 6], "quote": False}}}
    project.model("a", source("a"), config={"event_time": "at_time"})
    query = "select id * {{ env_var('TIMES', 1) }} as id, at_time from {{ ref('a') }}"
    tested = [{"name": "id", "data_tests": [few]}]
    project.model("b", query, config=published("incremental") | batches, columns=tested)
    deliver(1, 2, 3, 4, 5, 6)
    build(1, 3)
    promote(project)
    window = ("--event-time-start", "2020-01-01", "--event-time-end", "2020-01-04")
    project.dbt("build", *window, env={"TIMES": "10"}, code=1)
    build(4, 5, code=1)
    assert promote(project, code=1) == {"b": "carries_held_rows+check_failed"}

    advice = project.seamgate("reset-candidate", "b").text
    lost = "--event-time-start '2020-01-01 00:00:00' --event-time-end '2020-01-05 00:00:00'"
    assert f"dbt build --select b+ {lost}" in advice
    build(5, 7)
    assert (
        f"it lacks what a reset took out, which {lost}" in project.seamgate("promote", code=1).text
    )
    assert served(project, "b") == [1, 2]
    assert project.seamgate("explain", "b", "--json").json["next"][0].endswith(lost)
    build(1, 3)
    assert promote(project, code=1) == {"b": "carries_held_rows"}
    build(3, 5)
    assert promote(project) == {"b": "published"}
    assert served(project, "b") == [1, 2, 3, 4, 5, 6]


def test_a_contracts_constraints_stay_when_a_column_goes(project):
    def declare(*more):
        rules = [{"type": "not_null"}, {"type": "check", "expression": "size > 0"}]
        columns = [
            {"name": "id", "data_type": "integer", "constraints": [{"type": "primary_key"}]},
            {"name": "size", "data_type": "integer", "constraints": rules},
            *({"name": name, "data_type": "integer"} for name in more),
        ]
        config = {"contract": {"enforced": True}, "on_schema_change": "append_new_columns"}
        query = source("a").replace("*", ", ".join(["*", *(f"0 as {name}" for name in more)]))
        project.model(
            "b", appending(query), config=published("incremental") | config, columns=columns
        )

    for row, more in ((1, ()), (2, ("extra",))):
        project.load(a=Table("id integer, size integer", [(row, 1)]))
        declare(*more)
        project.dbt("build")
        if not more:
            promote(project)
    project.seamgate("reset-candidate", "b")
    assert project.sql(f"select * from {project.schema}.b") == [(1, 1)]
    for values in ("1, 1", "3, null", "3, 0"):
        with pytest.raises(Exception, match=r"(?i)constraint"):
            project.sql(f"insert into {project.schema}.b values ({values})")
    project.dbt("build")
    assert promote(project) == {"b": "published"}
    assert served(project, "b", "id, extra") == [(1, None), (2, 0)]


def test_it_resets_its_own_tenants_table_though_another_was_built_last(project):
    project.configure(models={"shop": {"+schema": "{{ var('tenant') }}"}})
    query = appending(source("a") + " as a cross join (select '{{ var('tenant') }}' as whose) as t")
    project.model("b", query, config=published("incremental"), columns=UNIQUE_ID)
    for row in (1, 2):
        project.load(a=ids(row))
        for tenant in "xy":
            project.dbt("build", "--vars", f"tenant: {tenant}")
            if row == 1:
                promote(project, "--vars", f"tenant: {tenant}")
    project.seamgate("reset-candidate", "b", "--vars", "tenant: x")
    found = [sorted(project.sql(f"select * from {project.schema}_{name}.b")) for name in "xy"]
    assert found == [[(1, "x")], [(1, "y"), (2, "y")]]


@pytest.mark.engines("duckdb")
def test_a_build_that_does_not_reach_back_to_the_release_is_told_of(project):
    window = " {% if is_incremental() %} where id = {{ var('day') }} {% endif %}"
    project.model(
        "days", source("days") + window, config=published("incremental"), columns=UNIQUE_ID
    )
    for day, rows in enumerate(([1], [1, 2, 2]), 1):
        project.load(days=ids(*rows))
        project.seamgate("run", "--vars", f"day: {day}", code=day - 1)
    assert "widen it to reach" in project.seamgate("reset-candidate", "days").text

    project.load(days=ids(1, 2, 3))
    told = project.seamgate("run", "--vars", "day: 3").text
    assert "it has 2 rows, and had 3 before its reset" in told
    assert "warning" not in project.seamgate("run", "--vars", "day: 2").text
    assert served(project, "days") == [1, 2, 3]
    assert (
        "held until you reset, refresh or override it"
        in project.seamgate("rollback", "--dry-run").text
    )
