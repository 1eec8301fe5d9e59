"""A test that runs again asks what it would have asked in the run that is judged."""

import pytest

from harness.gate import UNIQUE_ID, ids, outcomes, promote, published, ref, served, source

pytestmark = pytest.mark.engines("duckdb")


def stale_test(project, cap, *args, env=None):
    """`mart` is built from the id 5000, which the test of its parent has not seen."""
    project.model("staged", source("items"), config={"materialized": "view"})
    project.write("tests/capped.sql", f"{ref('staged')} where id > {{{{ {cap} }}}}")
    project.model("mart", ref("staged"), config=published())
    project.model("plain", source("items"), config={"materialized": "view"}, columns=UNIQUE_ID)
    project.model("other", ref("plain"), config=published())
    project.load(items=ids(1))
    project.dbt("build", *args, env=env)
    promote(project)
    project.sql(f"insert into {project.warehouse.raw}.items values (5000)")
    project.dbt("build", "-s", "mart", "other", *args, env=env)


@pytest.mark.parametrize("cap", ["env_var('CAP', '9999')", "var('cap')"])
def test_with_another_environment_it_does_not_count(project, cap):
    odd = {"a": "{{ env_var('NONE') }}", "b": "{{ var('none') }}", "c": "{{ ref('x').include() }}"}
    project.configure(vars={"shop": {"cap": "{{ env_var('CAP', '9999') }}"}, **odd})
    project.write(
        "tests/idle.sql", "{{ var('a') ~ var('b') ~ var('c') if false }} select 1 limit 0"
    )
    stale_test(project, cap, env={"CAP": "100"})
    held = project.seamgate("promote", "--json", code=1)
    assert outcomes(held) == {"mart": "upstream_held", "other": "published"}
    assert "given the same env_var('CAP') as dbt had" in project.seamgate("explain", "mart").text

    project.seamgate("promote", code=1, env={"CAP": "100"})
    assert "capped failed" in project.seamgate("explain", "mart").text
    assert served(project, "mart") == [1]


def test_nor_with_the_mask_that_dbt_writes_for_a_secret(project):
    cap = "100 if var('DBT_ENV_SECRET_tenant') == 'acme' else 9999"
    stale_test(project, cap, "--vars", "{DBT_ENV_SECRET_tenant: acme}")
    assert promote(project, code=1)["mart"] == "upstream_held"
    assert served(project, "mart") == [1]


def test_dates_and_keys_in_vars_keep_their_types(project):
    cap = "var('caps').get(1, 0) + var('day').year"
    stale_test(
        project, cap, "--vars", "{caps: {1: 3000, x: 0}, day: 2025-01-01, x: a -b}", "--quiet"
    )
    assert promote(project) == {"mart": "published", "other": "published"}
    assert served(project, "mart") == [1, 5000]


@pytest.mark.parametrize(
    "strict", [["--warn-error"], ["--warn-error-options", "{error: [LogTestResult]}"]]
)
def test_a_warning_is_a_failure_again_if_it_was_in_the_run(project, strict):
    lenient = {"unique": {"config": {"warn_if": ">0", "error_if": ">5"}}}
    columns = [{"name": "id", "data_tests": [lenient]}]
    project.model("staged", source("items"), config={"materialized": "view"}, columns=columns)
    project.model("mart", ref("staged"), config=published())
    project.load(items=ids(1))
    project.dbt("build", *strict)
    promote(project)
    project.sql(f"insert into {project.warehouse.raw}.items values (1)")
    if len(strict) == 1:  # dbt then skips the closing hook.
        project.configure(**{"on-run-end": "select * from nowhere"})
    project.dbt("build", "-s", "mart", *strict, code=None)
    [mart] = project.seamgate("promote", "--json", code=1).json["models"]
    assert [cause["reason"] for cause in mart["causes"]] == ["check_failed"]
    assert served(project, "mart") == [1]


@pytest.mark.parametrize("materialized", ["view", "table", "incremental"])
def test_it_runs_again_after_an_edit_to_a_macro_that_it_calls(project, materialized):
    def night(cap, *args):
        project.write("macros/cap.sql", f"{{% macro cap() %}}{cap}{{% endmacro %}}")
        project.dbt("build", *args)
        promoted = project.seamgate("promote", "--json", code=None)
        return outcomes(promoted)["mart"], [retest["why"] for retest in promoted.json["retests"]]

    test = "select * from {{ model }} where {{ column_name }} > {{ cap() }}"
    project.write(
        "tests/generic/capped.sql", f"{{% test capped(model, column_name) %}}{test}{{% endtest %}}"
    )
    columns = [{"name": "id", "data_tests": ["capped", "unique"]}]
    project.model("staged", source("items"), config={"materialized": materialized}, columns=columns)
    project.model("mart", ref("staged") + " where id > {{ var('above') }}", config=published())
    project.configure(vars={"above": 5000})
    project.load(items=ids(1, 5000, 6000))
    assert night(9999) == ("published", [])
    assert night(9999, "-s", "mart") == ("published", [])

    edited = ["the macro test_capped, or a var in it, has changed since it ran"]
    project.configure(vars={"above": 0})
    assert night(100, "-s", "mart") == ("upstream_held", edited)
    assert served(project, "mart") == [6000]
    project.write("macros/cap.sql", "{% macro cap() %}8000{% endmacro %}")
    project.dbt("test")
    assert night(7000, "-s", "mart") == ("published", edited)
    assert night(7000, "-s", "mart") == ("published", [])
    assert served(project, "mart") == [1, 5000, 6000]


@pytest.mark.parametrize(
    ("test", "path"),
    [
        ("rules.capped", "dbt_packages/rules/macros/capped.sql"),
        ("not_null", "macros/not_null.sql"),
    ],
    ids=["a package's", "the project's version of dbt's"],
)
def test_it_runs_again_whoever_the_macro_belongs_to(project, test, path):
    def night(cap, *args):
        name = "default__test_not_null" if test == "not_null" else "test_capped"
        body = f"select * from {{{{ model }}}} where id > {cap}"
        project.write(path, f"{{% macro {name}(model, column_name) %}}{body}{{% endmacro %}}")
        project.dbt("build", *args)
        promoted = project.seamgate("promote", "--json", code=None)
        return outcomes(promoted)["mart"], len(promoted.json["retests"])

    project.package("rules")
    project.model("staged", source("items"), columns=[{"name": "id", "data_tests": [test]}])
    project.model("mart", ref("staged") + " where id > {{ var('above') }}", config=published())
    project.configure(vars={"above": 5000})
    project.load(items=ids(1, 5000, 6000))
    assert night(9999) == ("published", 0)
    assert night(9999, "-s", "mart") == ("published", 0)

    project.configure(vars={"above": 0})
    assert night(100, "-s", "mart") == ("upstream_held", 1)
    assert served(project, "mart") == [6000]


@pytest.mark.parametrize("place", ["argument", "file", "macro"])
def test_it_runs_again_after_an_edit_to_a_var_that_it_reads(project, place):
    def night(cap, above, *args):
        project.configure(vars={"shop": {"cap": "{{ var('most') }}"}, "most": cap, "above": above})
        project.dbt("build", *args)
        promoted = project.seamgate("promote", "--json", code=None)
        return outcomes(promoted)["mart"], [retest["why"] for retest in promoted.json["retests"]]

    cap, columns = "{{ var('cap') }}", []
    why = "a var that it reads has changed since it ran"
    if place == "file":
        project.write("tests/capped.sql", f"{ref('staged')} where id > {cap}")
    else:
        head = "{% test capped(model, column_name, cap=none) %}select * from {{ model }} where id >"
        end = "{{ cap }}" if place == "argument" else cap
        project.write("tests/generic/capped.sql", f"{head} {end}{{% endtest %}}")
        given = {"capped": {"arguments": {"cap": cap}}} if place == "argument" else "capped"
        columns = [{"name": "id", "data_tests": [given]}]
    if place == "macro":
        why = "the macro test_capped, or a var in it, has changed since it ran"
    project.model("staged", source("items"), columns=columns)
    project.model("mart", ref("staged") + " where id > {{ var('above') }}", config=published())
    project.load(items=ids(1, 5000, 6000))
    assert night(9999, 5000) == ("published", [])
    # What a job is given is no edit, and neither is one to a var that the test does not read.
    assert night(9999, 1, "-s", "mart", "--vars", "{cap: 0}") == ("published", [])

    assert night(100, 0, "-s", "mart") == ("upstream_held", [why])
    assert served(project, "mart") == [5000, 6000]
