"""The Python API, in a process that also runs dbt. Each story runs in a process of its own."""

import dataclasses
import inspect
import json
import os
import subprocess
import sys
from importlib.resources import files

import pytest

import seamgate
from harness.docs import blocks
from harness.gate import UNIQUE_ID, ids, published, served, source
from harness.project import ROOT
from seamgate.cli import COMMANDS, main


@pytest.fixture
def project(project):
    project.load(items=ids(1, 2))
    project.model("fct_orders", source("items"), config=published(), columns=UNIQUE_ID)
    return project


def run(project, story):
    finished = project.python(story).wait()
    assert finished.code == 0, finished.output
    return finished


def beside_dbt():
    from dbt.cli.main import dbtRunner
    from dbt.flags import get_flags
    from dbt_common.context import get_invocation_context
    from dbt_common.events.event_manager_client import get_event_manager

    def state():
        events = get_event_manager()
        kept = (get_flags(), get_invocation_context(), events, *events.loggers, *events.callbacks)
        return [*map(id, kept), dict(os.environ)]

    heard = []
    dbt = dbtRunner(callbacks=[heard.append])
    assert dbt.invoke(["build", "--quiet"]).success
    before, _ = state(), heard.clear()
    first = seamgate.promote()
    assert (state(), heard) == (before, [])
    assert dbt.invoke(["build", "--quiet"]).success
    # In-process dbt still has DuckDB's file, which the dbt of `run` needs.
    second = seamgate.run("-s fct_orders")
    assert dbt.invoke(["test", "--quiet"]).success
    assert [(r.release, r.exit_code) for r in (first, second)] == [(1, 0), (2, 0)]


def test_it_prints_nothing_and_leaves_dbt_as_it_was(project):
    assert run(project, beside_dbt).output == ""
    assert served(project, "fct_orders") == [1, 2]


def held_night():
    held = seamgate.promote()
    assert (held.exit_code, held.models[0].holds[0].failures) == (1, 1)
    with pytest.raises(dataclasses.FrozenInstanceError):
        held.release = 7
    with pytest.raises(seamgate.NoUsableRun):
        seamgate.promote()
    for wrong in ({"model": "nothing"}, {"limit": 0}, {"target": "x"}, {"vars": "["}):
        with pytest.raises(seamgate.ConfigError):
            seamgate.history(**wrong)
    assert seamgate.status(vars={"a": [1]}).exit_code == 1
    results = [seamgate.explain("fct_orders"), seamgate.history(), seamgate.review()]
    assert results[0].causes[0].measurement.evidence == ({"unique_field": 1, "n_records": 2},)
    print(json.dumps([result.as_json() for result in results]))


def test_results_are_the_json_and_errors_are_raised(project):
    project.load(items=ids(1, 1))
    project.dbt("build", code=1)
    results = run(project, held_night).json
    commands = (["explain", "fct_orders"], ["history"], ["review"])
    assert results == [project.seamgate(*command, "--json").json for command in commands]


def the_manual():
    for block in blocks("api.md", "python"):
        exec(block, {})


@pytest.mark.engines("duckdb")
def test_the_manuals_examples(project):
    project.dbt("build")
    project.seamgate("promote")
    project.load(items=ids(1, 1))
    lines = run(project, the_manual).stdout.splitlines()
    assert lines[-3:] == blocks("api.md", "text")[0].splitlines()
    assert served(project, "fct_orders") == [1, 1]


@pytest.mark.parametrize("name", sorted(set(COMMANDS) - {"demo"}))
def test_every_command_is_a_function_that_takes_its_options(name):
    function = getattr(seamgate, name.replace("-", "_"))
    taken = inspect.signature(function).parameters
    shared = seamgate.api.options.ProjectOptions.__annotations__
    options = {option.name for option in main.get_command(None, name).params}
    assert options - {*taken, *shared, "as_json", "more"} == set()
    assert f"`{function.__name__}(" in (ROOT / "docs/api.md").read_text()


def test_the_import_is_light_and_typed():
    script = "import sys, seamgate; print(*[name for name in sys.modules if 'seamgate' in name])"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"seamgate", "seamgate.errors"} == {n for n in loaded if n.startswith("seamgate")}
    assert files("seamgate").joinpath("py.typed").is_file()
