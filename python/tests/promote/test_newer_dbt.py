"""What dbt 1.12 and 2.0 added. 2.0 does not install, so its statuses are put into 1.x's records."""

import json
from importlib.metadata import version

import pytest

from harness.gate import UNIQUE_ID, ids, promote, published, ref, served, source

pytestmark = pytest.mark.engines("duckdb")


def report_as(project, statuses=None, **args):
    results = project.artifact("run_results")
    results["args"] |= args
    run = f"invocation_id = '{results['metadata']['invocation_id']}' and status = 'success'"
    for result in results["results"]:
        if status := (statuses or {}).get(result["unique_id"]):
            result["status"] = status
            project.sql(
                f"update {project.schema}_seamgate.node_results set status = '{status}' "
                f"where {run} and unique_id = '{result['unique_id']}'"
            )
    project.write("target/run_results.json", json.dumps(results))


def test_a_model_that_warns_is_built_and_one_that_is_reused_is_not(project):
    project.model("dim", "select 1 as id", config=published(), columns=UNIQUE_ID)
    project.model("fct", f"{source('orders')} union all {ref('dim')}", config=published())
    project.load(orders=ids(2))
    project.dbt("build")
    promote(project)
    project.load(orders=ids(3))
    project.dbt("build")
    report_as(project, {"model.shop.dim": "reused", "model.shop.fct": "warn"})
    assert promote(project) == {"dim": "unchanged", "fct": "published"}
    assert served(project, "fct") == [1, 3]


def test_a_sample_that_the_hooks_were_not_told_of(project):
    project.model("dim", "select 1 as id", config=published())
    project.dbt("build")
    report_as(project, sample="3 days")
    assert promote(project, code=1) == {"dim": "partial_build"}


@pytest.mark.skipif(version("dbt-core") < "1.12", reason="on_error is new in dbt 1.12")
def test_a_child_that_goes_on_after_its_parents_error_is_held(project):
    config = {"on_error": "continue"}
    project.model("dim", "select {{ env_var('ID') }} as id", config=config)
    project.model("fct", ref("dim"), config=published())
    project.dbt("build", env={"ID": "1"})
    promote(project)
    assert "OK created" in project.dbt("build", env={"ID": "no_such_column"}, code=1).text
    assert promote(project, code=1) == {"fct": "upstream_held"}
