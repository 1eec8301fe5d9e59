"""An incremental model's rows are sound only if a passing test has seen them."""

import os
import shlex

import pytest

from harness.gate import UNIQUE_ID, ids, outcomes, promote, published, ref, served, source
from harness.process import OTHER_DBT
from harness.warehouses import Table

NIGHT = "select id, {{ env_var('NIGHT') }} as night from {{ source('raw', 'SOURCE') }}"
NEWEST = {"where": "night = {{ env_var('NIGHT') }}"}
FILTERED = [{"name": "id", "data_tests": [{"unique": {"config": NEWEST}}]}]


@pytest.fixture(autouse=True)
def tonight(monkeypatch):
    """Sets the night for dbt, and for the tests that `promote` runs again."""
    return lambda night: monkeypatch.setenv("NIGHT", str(night))


def nightly(project, name, rows, **config):
    query = NIGHT.replace("SOURCE", rows)
    project.model(name, query, config=published("incremental") | config, columns=FILTERED)


def test_an_increment_that_no_test_saw_is_carried_until_one_has(project, tonight):
    failing = "select {{ 'nonsense' if env_var('NIGHT') == '2' else 1 }}"
    # Only some adapters run a hook outside their transaction. The others have none around DDL.
    is_inside = project.warehouse.name not in ("duckdb", "postgres")
    broken = {"post_hook": [{"sql": failing, "transaction": is_inside}]}
    for name, rows, config in [("untested", "a", {}), ("half", "a", broken), ("sound", "b", {})]:
        nightly(project, name, rows, **config)
    total = "select count(*) + 10 * {{ env_var('NIGHT') }} as id from {{ source('raw', 'b') }}"
    project.model("emptied", total, config=published("incremental"))
    names = ("untested", "half", "sound", "emptied")

    tonight(1)
    project.load(a=ids(1), b=ids(1))
    project.dbt("build")
    promote(project)
    tonight(2)
    project.load(a=ids(2, 2), b=ids(2))
    project.dbt("run", "--exclude", "emptied", code=1)
    project.dbt("run", "-s", "emptied", "--empty")
    tonight(3)
    project.load(a=ids(3), b=ids(3))
    project.dbt("build")

    finished = project.seamgate("promote", "--json", code=1)
    assert outcomes(finished) == dict.fromkeys(names, "carries_held_rows") | {"sound": "published"}
    assert ["without its `where`" in r["why"] for r in finished.json["retests"]] == [True] * 3
    assert [served(project, name) for name in names] == [[1], [1], [1, 2, 3], [11]]


@pytest.mark.engines("duckdb", "postgres")
def test_failed_rows_that_are_taken_out_by_hand_hold_no_longer(project, tonight):
    nightly(project, "events", "a")
    for night, rows in enumerate([(1,), (2, 2), (3,)], 1):
        tonight(night)
        project.load(a=ids(*rows))
        project.dbt("build", code=None)
        finished = project.seamgate("promote", code=None)
    assert "carries_held_rows" in finished.text
    assert "without its `where`, it failed, with 1 failure" in finished.text
    assert served(project, "events") == [1]
    project.sql(f"delete from {project.schema}.events where id = 2")
    assert (promote(project), served(project, "events")) == ({"events": "published"}, [1, 3])


def test_a_write_between_a_reset_and_the_next_build_is_tested(project, tonight):
    for name in ("written", "alone"):
        nightly(project, name, "a")
    tonight(1)
    project.load(a=ids(1))
    project.dbt("build")
    promote(project)
    for name in ("written", "alone"):
        project.seamgate("reset-candidate", name, "--reason", "a bad night")
    project.sql(f"insert into {project.schema}.written values (1, 1)")
    tonight(2)
    project.load(a=ids(2))
    project.dbt("build")

    finished = project.seamgate("promote", "--json", code=1)
    assert outcomes(finished) == {"written": "carries_held_rows", "alone": "published"}
    assert len(finished.json["retests"]) == 1
    assert [served(project, name) for name in ("written", "alone")] == [[1], [1, 2]]


@pytest.mark.engines("duckdb", "postgres")
def test_held_rows_outlast_other_projects_and_jobs_that_disable_the_model(project, tonight):
    project.model("other", "select 1 as id", config=published())
    project.write("models/events.sql", "")
    nightly(project, "events", "a", enabled="{{ var('events', true) }}")
    for night, rows in enumerate([(1,), (2, 2), (3,)], 1):
        tonight(night)
        project.load(a=ids(*rows))
        project.dbt("build", code=None)
        project.seamgate("promote", code=None)
    for name in ("shop", "shop", "mill", "mill"):
        project.configure(name=name, models={"+materialized": "table"})
        project.model("other", "select 1 as id", config=published() | {"alias": name})
        project.dbt("build", "--vars", "events: false")
        assert promote(project) == {"other": "published"}

    project.configure()
    tonight(4)
    project.load(a=ids(4))
    project.dbt("build", "-s", "events")
    assert promote(project, code=1)["events"] == "carries_held_rows"
    assert served(project, "events") == [1]


@pytest.mark.engines("duckdb", "postgres")
def test_a_failed_batch_holds_the_model_until_it_is_built(project):
    def deliver(third):
        rows = [(third if day == 3 else day, f"2020-01-0{day} 05:00") for day in range(1, 7)]
        project.load(a=Table("id varchar, at_time timestamp", rows))

    def build(first, last, *flags, code=0):
        window = ("--event-time-start", f"2020-01-0{first}", "--event-time-end", f"2020-01-0{last}")
        project.dbt("build", *window, *flags, code=code)

    batches = {"incremental_strategy": "microbatch", "batch_size": "day", "begin": "2020-01-01"}
    batches |= {"concurrent_batches": False, "event_time": "at_time"}
    batches |= {"unique_key": "id"} if project.warehouse.name == "postgres" else {}
    project.model("a", source("a"), config={"event_time": "at_time"})
    query = "select cast(id as integer) as id, at_time from {{ ref('a') }}"
    project.model("b", query, config=published("incremental") | batches)
    deliver("three")
    build(1, 7, code=1)
    deliver(3)
    build(5, 7)
    held = project.seamgate("promote", code=1).text
    assert "carries_held_rows: it lacks a batch that failed" in held
    if OTHER_DBT in os.environ:  # It does not say which.
        build(1, 7, "--full-refresh")
    else:
        assert (
            "--event-time-start '2020-01-03 00:00:00' --event-time-end '2020-01-04 00:00:00'"
            in held
        )
        command, *_ = project.seamgate("explain", "b", "--json").json["next"]
        project.dbt(*shlex.split(command)[1:])
    assert promote(project) == {"b": "published"}
    assert served(project, "b") == [1, 2, 3, 4, 5, 6]


@pytest.mark.engines("duckdb", "postgres")
def test_a_snapshot_that_another_target_shares(project):
    project.configure(vars={"seamgate_targets": ["prod"]})
    project.profile(dev=project.warehouse.output() | {"schema": f"{project.schema}_dev"})
    project.model("base", "select {{ 1 if target.name == 'prod' else 99 }} as id")
    shared = {"target_schema": f"{project.schema}_past", "unique_key": "id"}
    config = published() | shared | {"strategy": "check", "check_cols": "all"}
    columns = [{"name": "id", "data_tests": ["not_null"]}]
    snapshot = {"name": "past", "relation": "ref('base')", "config": config, "columns": columns}
    project.write("snapshots/past.yml", {"snapshots": [snapshot]})
    project.model("reader", ref("past"))
    written = ["something other than this target's dbt builds has written to past"]
    for targets, retests in ((("prod", "dev"), 1), (("prod",), 0)):
        for target in targets:
            project.dbt("build", "--target", target, "--target-path", target)
        found = project.seamgate("promote", "--target-path", "prod", "--json").json
        assert (found["models"][0]["warnings"], len(found["retests"])) == (written, retests)


@pytest.mark.engines("duckdb", "postgres")
def test_a_where_that_is_part_of_the_tests_meaning_stays(project):
    def only(where):
        return [{"name": "id", "data_tests": [{"unique": {"config": {"where": where}}}]}]

    config = published() | {"strategy": "check", "check_cols": "all", "unique_key": "id"}
    past = {"name": "past", "relation": "source('raw', 'a')", "config": config}
    project.write(
        "snapshots/past.yml", {"snapshots": [past | {"columns": only("dbt_valid_to is null")}]}
    )
    query = "select id, state, state <> 'old' as is_new from {{ source('raw', 'b') }}"
    project.model("scoped", query, config=published("incremental"), columns=only("state <> 'old'"))
    reset = {
        "pre_hook": "{% if is_incremental() %} update {{ this }} set is_new = false {% endif %}"
    }
    project.model("flagged", query, config=published("incremental") | reset, columns=only("is_new"))
    for night, commands in enumerate([["build"], ["snapshot", "run"], ["build"]], 1):
        columns = "id integer, state varchar"
        project.load(
            a=Table(columns, [(1, f"state {night}")]),
            b=Table(columns, [(night, "new"), (0, "old")]),
        )
        for command in commands:
            project.dbt(command)
        if night == 1:
            promote(project)

    finished = project.seamgate("promote", "--json", code=1)
    assert outcomes(finished) == {
        **dict.fromkeys(("past", "scoped"), "published"),
        "flagged": "carries_held_rows",
    }
    assert {retest["name"] for retest in finished.json["retests"]} == {"unique on flagged.id"}
    assert (served(project, "past"), served(project, "scoped")) == ([1, 1, 1], [0, 0, 0, 1, 2, 3])
    explained = project.seamgate("explain", "flagged").text
    assert "without its `where`, it failed, with 1 failure" in explained
    assert "seamgate override flagged" in explained


APPEND_ONLY = """{% materialization append_only, default %}
{% call statement('main') %}
{{ 'insert into %s' % this if load_relation(this) else 'create table %s as' % this }} {{ sql }}
{% endcall %}
{% do adapter.commit() %}{{ return({'relations': [this]}) }}
{% endmaterialization %}"""


@pytest.mark.engines("duckdb", "postgres")
def test_held_rows_stay_in_a_custom_table_and_behind_a_singular_tests_window(project, tonight):
    project.write("macros/append_only.sql", APPEND_ONLY)
    project.model("staged", source("a"), columns=UNIQUE_ID)
    project.model("kept", ref("staged"), config={"materialized": "append_only"})
    project.model("mart", ref("kept"), config=published())
    project.model("daily", NIGHT.replace("SOURCE", "a"), config=published("incremental"))
    project.write("tests/no_twos.sql", f"{ref('daily')} where id = 2 and {NEWEST['where']}")
    for night, rows in enumerate(([1], [2, 2], [3])):
        tonight(night)
        project.load(a=ids(*rows))
        project.dbt("run")
        project.dbt("test", code=None)
        found = promote(project, code=int(night > 0))
    assert found == {"mart": "upstream_held", "daily": "carries_held_rows"}
    assert [served(project, name) for name in found] == [[1], [1]]


OWN_TESTS = """
{% macro newest() %} night = {{ env_var('NIGHT') }} {% endmacro %}
{% test no_twos(model) %} select * from {{ model }} where id = 2 and {{ newest() }} {% endtest %}
{% test at_most(model) %} select * from {{ model }} where id = {{ var('bad', 2) }} {% endtest %}
{% test by_day(model) %}
{{ test_at_most(model) }} and night = (select night from {{ model }} order by 1 desc limit 1)
{% endtest %}
"""


@pytest.mark.engines("duckdb")
def test_a_macros_window_keeps_rows_held_and_a_var_that_stays_does_not(project, tonight):
    project.write("macros/own.sql", OWN_TESTS)
    for name, test in [("daily", "no_twos"), ("asked", "by_day"), ("whole", "at_most")]:
        config = published("incremental")
        project.model(name, NIGHT.replace("SOURCE", "a"), config=config, data_tests=[test])
    for night in (1, 2):
        tonight(night)
        project.load(a=ids(night, night * 10))
        project.seamgate("run", code=night - 1)
    project.sql(f"delete from {project.schema}.whole where id = 2")
    tonight(3)
    project.load(a=ids(3))
    project.dbt("build", "--vars", "{bad: 0}")
    held = dict.fromkeys(("daily", "asked", "whole"), "carries_held_rows")
    assert promote(project, code=1) == held
    project.load(a=ids(4))
    project.dbt("build")
    assert promote(project, code=1) == held | {"whole": "published"}
    assert [served(project, name) for name in ("daily", "whole")] == [[1, 10], [1, 3, 4, 10, 20]]


@pytest.mark.engines("duckdb", "postgres")
def test_nights_on_which_a_load_is_late_leave_nothing_behind(project, tonight):
    project.model("daily", NIGHT.replace("SOURCE", "a"), config=published("incremental"))
    recent = "select 1 from {{ ref('daily') }} having max(night) < {{ env_var('NIGHT') }}"
    project.write("tests/is_recent.sql", recent)
    project.model("other", "select 1 as id", config=published())
    for night, rows in enumerate(([1], [], [], [2])):
        tonight(night)
        project.load(a=ids(*rows))
        project.dbt("build", code=int(not rows))
        found = promote(project, code=int(not rows))
        assert found["daily"] == ("published" if rows else "check_failed")
        project.seamgate("run", "--select", "other")
    assert served(project, "daily") == [1, 2]


@pytest.mark.engines("duckdb")
def test_rows_that_were_written_by_hand_are_no_late_load(project, tonight):
    project.model("daily", NIGHT.replace("SOURCE", "a"), config=published("incremental"))
    project.write("tests/no_twos.sql", f"{ref('daily')} where id = 2 and {NEWEST['where']}")
    for night, rows in enumerate(([1], [], [3])):
        tonight(night)
        project.load(a=ids(*rows))
        if night == 1:
            project.sql(f"insert into {project.schema}.daily values (2, 1)")
        project.dbt("build", code=int(night == 1))
        found = promote(project, code=int(night > 0))
    assert (found, served(project, "daily")) == ({"daily": "carries_held_rows"}, [1])


@pytest.mark.engines("duckdb")
def test_a_microbatch_table_that_is_dropped_and_built_again_carries_no_rows(project):
    def night(*rows, code=0):
        project.load(a=Table("id integer, at_time timestamp", [(n, "2020-01-01") for n in rows]))
        window = ("--event-time-start", "2020-01-01", "--event-time-end", "2020-01-02")
        project.dbt("run", *window)
        project.dbt("test", code=code)
        return promote(project, code=code)

    batches = {"incremental_strategy": "microbatch", "batch_size": "day", "begin": "2020-01-01"}
    batches |= {"concurrent_batches": False, "event_time": "at_time"}
    project.model("a", source("a"), config={"event_time": "at_time"}, columns=UNIQUE_ID)
    project.model("b", ref("a"), config=published("incremental") | batches)
    assert night(1, 1, code=1) == {"b": "upstream_held"}
    project.sql(f"drop table {project.schema}.b")
    assert night(1, 2) == {"b": "published"}
    assert served(project, "b") == [1, 2]
