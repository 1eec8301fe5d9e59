"""What dbt 1.12 and 2.0 added. The statuses of 2.0 are put into 1.x's records."""

import json
from functools import partial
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


def summing_files(as_new):
    """As dbt 1.12 does, or as 1.11 does, whichever is installed."""
    from dbt.parser import read_files

    load = read_files.load_source_file

    def summed(*args, **kwargs):
        file = load(*args, **kwargs)
        if file and file.contents:
            text = " ".join(file.contents.split()) if as_new else file.contents
            file.checksum = file.checksum.from_contents(text)
        return file

    read_files.load_source_file = summed


@pytest.mark.parametrize("is_upgrade", [True, False])
def test_another_version_of_dbt_does_not_make_a_test_a_changed_one(project, is_upgrade):
    project.model("events", source("events"), config=published("incremental"))
    newest = "select max(id) from {{ ref('events') }}"
    project.write("tests/odd.sql", f"{ref('events')}\nwhere id = 2\nand id = ({newest})")
    sums = set()
    for row, as_new in ((1, not is_upgrade), (2, not is_upgrade), (3, is_upgrade)):
        project.load(events=ids(row))
        project.start("dbt", "build", before=partial(summing_files, as_new)).wait()
        sums.add(project.artifact("manifest")["nodes"]["test.shop.odd"]["checksum"]["checksum"])
        [events] = project.seamgate("promote", "--json", code=int(row > 1)).json["models"]
    assert len(sums) == 2
    assert ([h["reason"] for h in events["holds"]], events["warnings"]) == (
        ["carries_held_rows"],
        [],
    )
    assert served(project, "events") == [1]


def test_a_hook_that_makes_dbt_skip_everything_is_named(project):
    hook = "select * from {{ env_var('NEEDED', 'range(1)') }}"
    project.configure(flags={"skip_nodes_if_on_run_start_fails": True}, **{"on-run-start": hook})
    project.model("dim", "select 1 as id", config=published(), columns=UNIQUE_ID)
    project.dbt("build")
    project.sql(f"insert into {project.schema}.dim values (2)")
    failing = {"NEEDED": "not_there"}
    assert "not_there does not exist" in project.seamgate("promote", code=1, env=failing).text
    project.dbt("build", code=1, env=failing)
    assert "in a run whose on-run-start hook failed" in project.seamgate("promote", code=1).text


@pytest.mark.skipif(version("dbt-core") < "1.11", reason="functions are new in dbt 1.11")
def test_suggest_reads_a_project_that_has_a_function(project):
    typed = {"data_type": "integer"}
    function = {"name": "same", "arguments": [{"name": "x", **typed}], "returns": typed}
    project.write("functions/same.sql", "x")
    project.write("functions/same.yml", {"functions": [function]})
    project.load(a=ids(1, 1), b=ids(1))
    joined = f"({source('a')}) as a join ({source('b')}) as b on a.id = b.id"
    project.model("joined", f"select a.id from {joined} -- {{{{ function('same') }}}}")
    assert "many_to_one" in project.seamgate("suggest").text


@pytest.mark.skipif(version("dbt-core") < "1.12", reason="user settings are new in dbt 1.12")
def test_the_target_in_the_users_settings_is_the_commands_too(project):
    project.profile(other=project.warehouse.output() | {"schema": f"{project.schema}_other"})
    project.write("home/.dbt/user_settings.yml", {"flags": {"target": "other"}})
    project.model("dim", "select 1 as id", config=published())
    home = {"HOME": str(project.folder / "home")}
    project.dbt("build", env=home)
    project.seamgate("promote", env=home)
    assert project.sql(f"select id from {project.schema}_other_published.dim") == [(1,)]
