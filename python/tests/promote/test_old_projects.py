"""What long-lived projects have: hooks, flags, exported variables, macros and packages."""

import pytest

from harness.gate import UNIQUE_ID, ids, promote, published, ref, served, source

pytestmark = pytest.mark.engines("duckdb")


def test_a_hook_that_only_logs_gives_a_failure_no_second_chance(project):
    project.configure(**{"on-run-end": "{{ log('done') }}"})
    project.model("mart", "select 1 as id, '{{ invocation_id }}' as run", config=published())
    project.write("tests/tonight.sql", ref("mart") + " where run = '{{ invocation_id }}'")
    project.dbt("build", code=1)
    assert promote(project, code=1) == {"mart": "check_failed"}


def test_neither_flags_nor_exported_variables_stop_a_stale_test_from_running(project):
    project.configure(flags={"write_json": False})
    project.load(a=ids(1))
    project.model("staged", source("a"), config={"materialized": "view"}, columns=UNIQUE_ID)
    project.model("mart", ref("staged"), config=published())
    project.seamgate("run")
    project.load(a=ids(1, 2))
    project.dbt("run", "-s", "mart")
    env = {"DBT_EXCLUDE_RESOURCE_TYPES": "test", "DBT_DEFER": "true"}
    project.seamgate("promote", "--from-ledger", env=env)
    assert served(project, "mart") == [1, 2]


def test_a_projects_own_macro_replaces_none_of_the_packages(project):
    project.write("macros/mine.sql", "{% macro default__utc_now() %}nonsense{% endmacro %}")
    project.model("mart", "select 1 as id", config=published())
    project.seamgate("run")
    assert served(project, "mart") == [1]


def test_a_test_that_dbt_points_at_a_namesake_passes_nothing(project):
    project.model("mart", "select 1 as id", config=published())
    models = project.package("legacy") + "/models"
    entry = {"name": "mart", "config": published() | {"schema": "old"}, "columns": UNIQUE_ID}
    project.write(f"{models}/mart.sql", "select 1 as id union all select 1")
    project.write(f"{models}/mart.yml", {"models": [entry]})
    project.dbt("build")
    held = project.seamgate("promote", "--json", code=1).json["models"]
    assert {model["unique_id"]: model["outcome"] for model in held} == {
        "model.shop.mart": "published",
        "model.legacy.mart": "held",
    }
    assert "could be any of" in project.seamgate("override", "mart", "--reason", "x", code=2).text
