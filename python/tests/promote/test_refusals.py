"""Runs that cannot be judged, and projects that cannot be published. None changes anything."""

import json
import shutil

import pytest

from harness.gate import UNIQUE_ID, ids, ledger, promote, published, ref, served, source


@pytest.fixture
def project(project):
    project.load(items=ids(1, 2))
    project.model("items", source("items"), config=published(), columns=UNIQUE_ID)
    return project


def refused(project, code, *args):
    return project.seamgate("promote", *args, code=code).text


def test_artifacts_that_do_not_describe_a_new_run_are_exit_3(project):
    target = project.folder / "target"
    assert "There is no" in refused(project, 3)

    project.load(items=ids(1, 1))
    project.dbt("build", code=1)
    project.dbt("docs", "generate", "--empty-catalog")
    assert "`dbt docs generate`" in refused(project, 3)

    project.load(items=ids(1, 2))
    project.dbt("build")
    shutil.copytree(target, project.folder / "saved")
    project.dbt("run")
    assert "superseded" in refused(project, 3, "--target-path", "saved")

    project.dbt("build")
    for name in ("manifest.json", "run_results.json"):
        whole = (target / name).read_text()
        document = json.loads(whole)
        del document["results" if name == "run_results.json" else "nodes"]
        for damaged in (whole[: len(whole) // 2], "[]", json.dumps(document)):
            (target / name).write_text(damaged)
            assert f"{name} is corrupt" in refused(project, 3)
        (target / name).write_text(whole)
    assert project.seamgate("promote", "--json", "--target-path", "none", code=3).json == {
        "error": f"There is no {project.folder}/none/run_results.json. "
        "Run `dbt build` first, or pass its --target-path. "
        "Where dbt leaves no artifacts, use `seamgate promote --from-ledger`.",
        "exit_code": 3,
    }
    assert ledger(project, "changes") == []

    assert promote(project) == {"items": "published"}
    project.write("models/broken.sql", "{{ ref('nothing') }}")
    project.dbt("build", code=2)
    assert "promoted already" in refused(project, 3)
    assert len(ledger(project, "changes")) == 1


def test_a_newer_manifest_serves_while_the_judged_nodes_are_unchanged(project):
    project.dbt("build")
    project.write("models/items.sql", source("items") + " where id > 1")
    project.dbt("parse")
    assert "model.shop.items differs" in refused(project, 3)

    project.dbt("build")
    project.model("later", ref("items"))
    project.dbt("source", "freshness")
    assert promote(project) == {"items": "published"}
    assert served(project, "items") == [2]


def test_a_status_that_seamgate_does_not_know_is_no_pass(project):
    project.model("other", "select 1 as id", config=published(), columns=UNIQUE_ID)
    project.dbt("build")
    results = project.artifact("run_results")
    for result in results["results"]:
        if result["unique_id"].startswith(("model.shop.items", "test.shop.unique_other")):
            result["status"] = "postponed"
    project.write("target/run_results.json", json.dumps(results))
    assert promote(project, code=1) == {"items": "build_failed", "other": "check_failed"}


def test_only_the_listed_targets_journal_and_publish(project):
    output = project.warehouse.output()
    dev = output | {"schema": f"{project.schema}_dev"}
    project.profile(dev=dev, twin=output)
    project.configure(vars={"seamgate_targets": "Prod"})
    project.dbt("build", "--target", "dev")
    assert project.warehouse.relations(f"{project.schema}_dev_seamgate") == set()
    assert "dev does not publish" in refused(project, 2, "--target", "dev")
    assert "another target" in refused(project, 3)

    project.dbt("build")
    assert "from target prod, not twin" in refused(project, 3, "--target", "twin")
    assert "does not have a target named 'nope'" in refused(project, 2, "--target", "nope")
    assert project.seamgate("promote", env={"DBT_TARGET": "prod"}).text.startswith("Release 1")


def test_a_project_that_publishes_nothing_gets_no_ledger(project):
    project.model("items", source("items"))
    project.dbt("build")
    assert project.warehouse.relations(f"{project.schema}_seamgate") == set()
    assert "No model of shop is published" in refused(project, 2)
    assert "has no ledger" in project.seamgate("status", code=3).text


@pytest.mark.engines("duckdb")
def test_wrong_configuration_is_exit_2_and_names_its_cause(project):
    project.dbt("build")
    wrong = {
        "a schema that dbt builds in": published(publish=project.schema.upper()),
        "materialized as ephemeral": published("ephemeral"),
        "`seamgate_max_age` is 'soon'": published(max_age="soon"),
        "`seamgate_publish` is 3": published(publish=3),
        "Did you mean `seamgate_owner`?": published(onwer="me"),
        "seamgate_status, a view of seamgate's": published() | {"alias": "seamgate_status"},
    }
    for cause, config in wrong.items():
        project.model("items", source("items"), config=config, columns=UNIQUE_ID)
        project.dbt("build")
        assert cause in refused(project, 2)

    project.model("items", source("items"), config=published())
    project.dbt("build", "--vars", "seamgate_keep_releases: none")
    assert "seamgate_keep_releases was 'none'" in refused(project, 2)
    assert ledger(project, "changes") == []
    assert project.warehouse.relations(f"{project.schema}_published") == set()


@pytest.mark.engines("duckdb")
def test_vars_that_the_hooks_do_not_see_are_named(project):
    stray = {"seamgate_target": "dev", "shop": {"seamgate_targets": "dev"}}
    project.configure(vars=stray | {"seamgate": {"seamgate_keep_releases": 2}, "other": 1})
    project.dbt("build")
    assert project.seamgate("promote").stderr.splitlines() == [
        "Warning: The var seamgate_target has no effect. Did you mean seamgate_targets?",
        "Warning: The var seamgate_targets has no effect under `shop`. Put it right under `vars`.",
    ]


def test_a_ledger_of_a_newer_format_is_refused(project):
    project.dbt("build")
    project.sql(f"insert into {project.schema}_seamgate.ledger_format values (3)")
    assert "has format 3" in refused(project, 2)
    assert "Upgrade seamgate" in project.seamgate("status", code=2).text
    assert "Upgrade the package" in project.dbt("build", code=2).text


@pytest.mark.engines("duckdb")
def test_a_locked_file_is_exit_4_and_changes_nothing(project):
    project.dbt("build")
    with project.warehouse.connect():
        assert "one process at a time has a DuckDB file" in refused(project, 4)
    assert ledger(project, "changes") == []
    assert promote(project) == {"items": "published"}


@pytest.mark.engines("duckdb")
def test_an_adapter_that_is_not_installed_is_named(project):
    project.dbt("build")
    project.profile(prod={"type": "firebird", "schema": "s"})
    assert "dbt-firebird is not installed" in refused(project, 2)
