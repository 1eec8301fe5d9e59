"""The profile, the project and dbt's options are read as dbt reads them."""

import json
import os
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from importlib.metadata import version

import pytest

import seamgate
from harness.gate import ids, outcomes, promote, published, served, source
from harness.project import ENVIRONMENT
from seamgate.commands.mentions import may_declare
from seamgate.project.dbt_process import dbt_command
from seamgate.project.settings import Settings

pytestmark = pytest.mark.engines("duckdb")


@pytest.fixture
def project(project):
    project.load(items=ids(1, 2))
    project.model("fct_orders", source("items"), config=published())
    return project


def test_a_home_folder_in_a_duckdb_path(project):
    output = project.warehouse.output()
    home, _, name = output["path"].rpartition("/")
    project.profile(prod=output | {"path": f"~/{name}"})
    project.dbt("build", env={"HOME": home})
    project.seamgate("promote", env={"HOME": home})
    assert served(project, "fct_orders") == [1, 2]


def test_target_path_in_the_project_file(project):
    project.configure(**{"target-path": "{{ env_var('OUT', 'built') }}"})
    project.dbt("build")
    assert not (project.folder / "target").exists()
    project.seamgate("promote", code=3, env={"DBT_TARGET_PATH": "elsewhere"})
    assert promote(project) == {"fct_orders": "published"}


def test_dbts_short_options_reach_dbt_and_promote(project):
    project.model("this_one_not", "select 1 as id", config=published())
    project.profile(the_other=project.warehouse.output() | {"schema": "apart"})
    ran = project.seamgate("run", "--json", "--", "-sfct_orders", "-tthe_other")
    assert outcomes(ran) == {"fct_orders": "published", "this_one_not": "unchanged"}
    assert project.sql("select count(*) from apart_published.fct_orders") == [(2,)]
    assert "requires an argument" in project.seamgate("run", "-t", code=2).text


def test_the_target_in_dot_env_is_the_one_that_dbt_takes(project):
    """dbt reads the file from 1.12 on."""
    project.profile(dev=project.warehouse.output() | {"schema": "apart"})
    project.write(".env", "DBT_TARGET=dev\nSEAMGATE_NO_VALUES=1\n")
    # Not a fork: dbt reads the file as it is imported.
    subprocess.run(
        [*dbt_command(), "build"], cwd=project.folder, env=os.environ | ENVIRONMENT, check=True
    )
    is_read = tuple(map(int, version("dbt-core").split(".")[:2])) >= (1, 12)
    assert promote(project) == {"fct_orders": "published"}
    assert project.seamgate("status", "--json").json["target"] == ("dev" if is_read else "prod")
    project.write("models/fct_orders.sql", "select 7 as id")
    project.dbt("run", "--target", "dev" if is_read else "prod")
    assert bool(project.seamgate("diff", "fct_orders", "--json").json["added"]) is not is_read


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ("{type: nosuch}", "pip install dbt-nosuch"),
        ("{type: postgres, password: s3cret}", "is a required property"),
        (
            "{type: postgres, host: h, user: u, dbname: d, schema: s, port: 1, password: [s3cret]}",
            "credentials are invalid",
        ),
        ("{type: postgres, password: s3cret", "Syntax error near line"),
    ],
)
def test_a_wrong_profile_is_named_and_not_quoted(project, output, said):
    project.write("profiles.yml", f"shop:\n  target: prod\n  outputs:\n    prod: {output}\n")
    told = project.seamgate("status", code=2).text
    assert said in told and "s3cret" not in told


PLACES = {
    "models/staging/sources.yaml": True,
    "../team sources/sources.yml": True,
    "../installed/theirs/models/sources.yml": True,
    "../installed/seamgate/examples/sources.yml": False,
    "../installed/theirs/venv/sources.yml": False,
    "docs/sources.yml": False,
}


def look_for_declarations():
    print(json.dumps([may_declare(Settings.resolve(), f"key_{n}") for n in range(len(PLACES))]))


def test_a_declaration_is_looked_for_where_dbt_reads(project):
    project.folder /= "shop"
    paths = {"model-paths": ["models", "../team sources"]}
    project.configure(**paths, **{"packages-install-path": "{{ env_var('NONE', '../installed') }}"})
    project.profile()
    for number, path in enumerate(PLACES):
        project.write(path, f"key_{number}: 1")
    for path in ("pyvenv.cfg", "../installed/theirs/venv/pyvenv.cfg"):
        project.write(path, "")
    (project.folder / "models/loop").symlink_to(project.folder / "models")
    assert project.python(look_for_declarations).wait().json == list(PLACES.values())


def first_step_of_a_run():
    def stop(step, *_):
        print(json.dumps(step))
        sys.exit()

    seamgate.run(on_step=stop)


def test_without_a_declaration_dbt_is_not_run_for_a_probe(project):
    project.write("models/unparsable.sql", "{{ ref('nothing') }}")
    assert project.python(first_step_of_a_run).wait().json == "Building with dbt"


def run_with_a_dict():
    given = {"rate": 0.00001, "label": "ok 😀", "at": datetime(2025, 1, 1, 10)}
    result = seamgate.run(["--threads", 1], vars=given)
    print(json.dumps(result.exit_code))


def test_vars_in_a_dict_keep_their_values(project):
    query = "select {{ var('rate') * 100000 }} as id, '{{ var('label') }}' as label"
    query += ", '{{ var('at') }}' as moment"
    project.model("fct_orders", query, config=published())
    assert project.python(run_with_a_dict).wait().json == 0
    assert served(project, "fct_orders", "id, label") == [(1, "ok 😀")]
    assert served(project, "fct_orders", "moment") == ["2025-01-01 10:00:00"]


def test_run_says_why_it_built_nothing(project):
    idle = project.seamgate("run", "-s", "state_of_nothing", "--json")
    assert (idle.json["models"], "dbt selected nothing" in idle.stderr) == ([], True)
    assert "not of `run`" in project.seamgate("run", "--dry-run", code=2).text
    assert project.seamgate("history", "--limit", "x", "--json", code=2).json["exit_code"] == 2
    with closing(project.warehouse.connect()):
        locked = project.start("seamgate", "run", "--json").wait()
    assert (locked.code, "Close that program" in locked.json["error"]) == (3, True)
    project.configure(vars={"seamgate_targets": ["live"]})
    assert "prod does not publish" in project.seamgate("run", code=2).text
    assert "fct_orders" not in project.warehouse.relations(project.schema)
