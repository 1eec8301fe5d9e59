"""Seams whose sides are the model's own CTEs, and the one measurement of guard and test."""

import pytest

from harness.cases import run_cases
from harness.gate import promote, published, served
from harness.seams import EPHEMERAL, changed, seam
from harness.warehouses import Table

GUARD = "{{ seamgate.guard() }}"
GUARDED = "{{ config(pre_hook='{{ seamgate.guard() }}') }} "
JOINED = "joined as (select a.k from a left join b on a.k = b.k)"
PLAIN = f"with a as (select k from @l), b as (select k from @r), {JOINED} select * from joined"
AWKWARD = f"""-- with fake as (select 1
    /* , b as ( */ WITH a (k) AS(select k from @l where ')' <> 'it''s, b as (;\\' -- ) isn't
    ), ranked as (with b as (select k from @r) select * from b),
    "Odd, (Name" as (select * from ranked) /* ) */ , b as (select * from "Odd, (Name"),
    {JOINED} select count(*) as n from joined"""
RECURSIVE = f"""with recursive a (k) as (select 1 union all select k + 1 from a where k < 3),
    b as (select k from @r), {JOINED} select * from joined"""


def ctes(sql, config=GUARDED, severity="warn", **arguments):
    case = seam([1, 2, 3], [1, 1, 2], config + sql, config={"severity": severity})
    return changed(case, {"left": {"cte": "a"}, "right": {"cte": "b"}} | arguments)


CASES = {
    "plain": ctes(PLAIN),
    "awkward": ctes(AWKWARD, left={"cte": " A"}, right={"cte": "odd, (name"}, output_cte="JOINED"),
    "recursive": ctes(RECURSIVE),
    "a ref and a CTE": ctes(PLAIN, left="@l"),
    "over an ephemeral model": changed(
        ctes(PLAIN.replace("@r", "@e")),
        models={"e": EPHEMERAL + "with a as (select k from @r) select * from a"},
    ),
    "in an ephemeral model": ctes(PLAIN, EPHEMERAL),
    "a range": ctes(PLAIN, keys=None, condition="l.k between r.k and r.k"),
    "another join": ctes(
        PLAIN.replace("a.k = b.k", "true"), output_cte="joined", right_where="k = 2"
    ),
    "keys are not stored": changed(ctes(PLAIN), config={"store_failures": False}),
    "growing": ctes(PLAIN, GUARDED + "{{ config(materialized='incremental') }}"),
    "unguarded": ctes(PLAIN, ""),
    "not a name": ctes(PLAIN, "", left={"cte": 1}),
}


@pytest.fixture(scope="module")
def built(new_project):
    project = new_project()
    return project, run_cases(project, CASES)


@pytest.mark.parametrize("name", list(CASES)[:6])
def test_a_cte_is_measured_as_a_relation_would_be(built, name):
    outcome = built[1][name]
    assert (outcome.status, outcome.failures) == ("warn", 3), outcome.message
    assert outcome.totals("left_rows", "right_rows", "predicted_rows", "actual_rows") == (
        3,
        3,
        4,
        4,
    )
    assert outcome.evidence("problem", "key_1", "right_count") == [("duplicate_right_key", 1, 2)]


def test_a_condition_over_ctes(built):
    assert built[1]["a range"].totals("failures", "predicted_rows", "key_1") == (1, 4, 1)


def test_the_output_is_the_cte_that_is_named(built):
    outcome = built[1]["another join"]
    assert outcome.totals("failures", "predicted_rows", "actual_rows") == (6, 3, 9)
    assert outcome.evidence("problem") == [("output_mismatch",)]


def test_a_record_keeps_no_key_that_the_test_would_not(built):
    project, outcomes = built
    outcome = outcomes["keys are not stored"]
    assert outcome.failures == 3
    assert [row["key_1"] for row in project.warehouse.dicts(outcome.compiled)] == [None]


def test_without_the_guard_the_test_says_so(built):
    assert built[1]["unguarded"].status == "error"
    assert f'Give the model the config pre_hook: "{GUARD}"' in built[1]["unguarded"].message
    assert "It must be the name of one of the model's CTEs" in built[1]["not a name"].message


def test_an_increment_is_not_taken_for_the_whole_output(built):
    assert "or write `output: unchecked`" in built[1]["growing"].message


def check(name="seam", **arguments):
    given = {
        "left": {"cte": "a"},
        "right": {"cte": "b"},
        "keys": "k",
        "relationship": "many_to_one",
    }
    return {"seamgate.cardinality": {"name": name, "arguments": given | arguments}}


def sql(text):
    for name in ("l", "r", "more"):
        text = text.replace(f"@{name}", f"{{{{ source('raw', '{name}') }}}}")
    return text


def results(project, *command):
    project.dbt(*command, code=None)
    return {r["unique_id"].split(".")[2]: r for r in project.artifact("run_results")["results"]}


def stored(project, result):
    assert result["status"] != "error", result["message"]
    return project.sql(f"select failures, left_rows, actual_rows from {result['relation_name']}")[0]


def keys(*values):
    return Table("k integer", list(values))


def test_a_key_in_both_halves_of_a_union_holds_the_model(project):
    project.load(l=keys(1, 2), r=keys(1), more=keys(2))
    project.configure(models={"+materialized": "table", "+pre-hook": GUARD})
    union = sql(PLAIN.replace("@r", "@r union all select k from @more"))
    project.model("fact", union, config=published(), data_tests=[check()])
    project.dbt("build")
    assert promote(project) == {"fact": "published"}

    project.load(more=keys(1, 2))
    project.dbt("build", code=1)
    assert promote(project, code=1) == {"fact": "check_failed"}
    assert served(project, "fact", "k") == [1, 2]
    said = project.seamgate("explain", "fact", code=None).text
    assert "many_to_one: the CTE a left join the CTE b on k" in said
    assert "Look up the repeated keys in the CTE b." in said
    project.seamgate("report", "--output", "night.html", code=None)
    assert "the CTE a left join the CTE b" in (project.folder / "night.html").read_text("utf-8")


@pytest.mark.engines("duckdb", "postgres")
def test_the_test_reports_the_build_unless_its_rows_have_moved_on(project):
    project.load(l=keys(1, 2), r=keys(1, 2), more=keys(1, 2))
    newer = "@l {% if is_incremental() %} where k > (select max(k) from {{ this }}) {% endif %}"
    refs = {"left": "source('raw', 'l')", "right": "source('raw', 'more')"}
    loader = f"insert into {project.warehouse.raw}.more values (1)"
    models = {
        "growing": (PLAIN.replace("@l", newer), "incremental", [GUARD], {"output_cte": "joined"}),
        "live": (PLAIN, "view", [GUARD], {}),
        "whole": (PLAIN, "table", [GUARD], {}),
        "of_refs": (PLAIN, "table", [GUARD], refs | {"right": "source('raw', 'r')"}),
        "raced": (PLAIN.replace("@r", "@more"), "table", [GUARD, loader], {"output": "unchecked"}),
        "mistaken": (PLAIN, "table", [GUARD], {"output_cte": "jioned"}),
    }
    for name, (text, kind, hooks, arguments) in models.items():
        config = {"materialized": kind, "pre_hook": hooks}
        project.model(
            name, sql(text), config=config, data_tests=[check(f"{name}_seam", **arguments)]
        )

    found = results(project, "build")
    assert (
        "does not have at its top level. Its CTEs are: a, b, joined."
        in found["mistaken"]["message"]
    )
    assert stored(project, found["raced_seam"]) == (3, 2, 3)
    assert stored(project, found["of_refs_seam"]) == (0, 2, 2)
    assert project.warehouse.raw not in found["of_refs_seam"]["compiled_code"]

    project.sql(f"insert into {project.warehouse.raw}.l values (3)")
    project.dbt("run", "-s", "growing")
    project.sql(f"update {project.warehouse.raw}.r set k = 1")
    project.model(
        "whole", sql(PLAIN), config={"pre_hook": GUARD}, data_tests=[check("new", join="full")]
    )
    found = results(project, "test")
    assert stored(project, found["growing_seam"]) == (0, 1, 1)
    assert stored(project, found["live_seam"]) == (3, 3, 4)
    assert "has not measured this declaration" in found["new"]["message"]

    project.dbt("build", "-s", "whole", "--empty")
    before = project.warehouse.relations(project.schema)
    project.model("whole", sql(PLAIN), config={"pre_hook": GUARD})
    project.dbt("run", "-s", "whole")
    (gone,) = before - project.warehouse.relations(project.schema)
    assert gone.startswith("seamgate_guard_")


@pytest.mark.engines("duckdb", "postgres")
def test_a_seam_declared_for_a_model_of_a_package_gates_it(project):
    project.load(l=keys(1, 2), r=keys(1, 2))
    vendor = project.package("vendor") + "/"
    project.write(vendor + "models/fact.sql", sql(PLAIN))
    project.write(
        vendor + "models/fact.yml", {"models": [{"name": "fact", "description": "Its own."}]}
    )
    meta = {"+meta": published()["meta"], "+materialized": "table"}
    project.configure(models={"vendor": meta})
    sides = {"left": "source('raw', 'l')", "right": "source('raw', 'r')"}
    tests = [check(for_model="ref('vendor', 'fact')", **sides)]
    host = {"name": "seamgate_packages", "tables": [{"name": "fact", "data_tests": tests}]}
    project.write("models/packages.yml", {"sources": [host]})
    project.dbt("build")
    assert promote(project) == {"fact": "published"}

    project.load(r=keys(1, 1, 2))
    project.dbt("build", "-s", "fact", code=1)
    assert promote(project, code=1) == {"fact": "check_failed"}
    assert served(project, "fact", "k") == [1, 2]
    assert (
        "the join makes 3 rows; the model has 3"
        in project.seamgate("explain", "fact", code=None).text
    )

    project.configure(models={"vendor": meta | {"+pre-hook": GUARD}})
    assert "seamgate.guard stopped fact" in project.dbt("run", code=1).text
