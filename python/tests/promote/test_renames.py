"""A model's name changes, in its file or only in its YAML."""

import pytest

from harness.gate import UNIQUE_ID, appending, ids, promote, published, served, source


def rename(project, old, new, sql, materialized=None):
    for suffix in ("sql", "yml"):
        (project.folder / f"models/{old}.{suffix}").unlink()
    project.model(new, sql, config=published(materialized) | {"alias": "items"})


def test_a_renamed_model_takes_over_its_view_and_its_past(project):
    project.load(items=ids(1, 2))
    project.model("old", source("items"), config=published() | {"alias": "items"})
    project.dbt("build")
    assert f"old, as {project.schema}_published.items" in project.seamgate("promote").text

    rename(project, "old", "new", source("items") + " where false")
    project.dbt("build")
    assert promote(project, code=1) == {"new": "empty_output"}
    assert "new is held" in project.seamgate("explain", f"{project.schema}_PUBLISHED.items").text

    project.write("models/new.sql", source("items") + " where id = 1")
    project.dbt("build")
    assert promote(project) == {"new": "published"}
    assert served(project, "items") == [1]

    project.seamgate("rollback", "--reason", "one is missing")
    assert served(project, "items") == [1, 2]
    assert served(project, "seamgate_status", "model, view_name") == [("new", "items")]
    status = project.seamgate("status", "--json").json["models"]
    assert [(model["name"], model["release"]) for model in status] == [("new", 3)]
    assert project.seamgate("explain", "new", "--json").json["held"] is False


@pytest.mark.engines("duckdb")
def test_rows_that_were_rolled_back_stay_held_under_a_new_name(project):
    sql = appending(source("items"))
    project.model("old", sql, config=published("incremental") | {"alias": "items"})
    for row in (1, 2):
        project.load(items=ids(row))
        project.seamgate("run")
    project.seamgate("rollback", "--reason", "2 is wrong")
    rename(project, "old", "new", sql, "incremental")
    project.load(items=ids(3))
    project.dbt("build")
    assert promote(project, code=1) == {"new": "carries_held_rows"}
    assert served(project, "items") == [1]

    assert "new is held" in project.seamgate("explain", "old").text
    assert project.seamgate("reset-candidate", "new", "--json").json["name"] == "new"
    project.dbt("build")
    assert promote(project) == {"new": "published"}
    assert served(project, "items") == [1, 3]


@pytest.mark.engines("duckdb")
def test_tests_under_a_wrong_name_are_not_lost_in_silence(project):
    project.configure(models={"shop": {"+materialized": "table", "+meta": published()["meta"]}})
    project.load(items=ids(1, 1))
    for name in ("shouted", "moved"):
        project.write(f"models/{name}.sql", source("items"))
    entries = [{"name": name, "columns": UNIQUE_ID} for name in ("Shouted", "gone")]
    project.write("models/models.yml", {"models": entries})
    project.dbt("build")

    finished = project.seamgate("promote", code=1)
    assert "not_tested: unique on shouted.id was disabled by dbt" in finished.text
    assert "cannot find ref('Shouted')" in finished.text
    assert finished.stderr.splitlines() == [
        "Warning: dbt disabled the tests of ref('gone'), which it cannot find. They gate nothing."
    ]
    assert served(project, "moved") == [1, 1]
