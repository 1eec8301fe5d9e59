"""A model's name changes, in its file or only in its YAML."""

import pytest

from harness.gate import UNIQUE_ID, appending, ids, promote, published, ref, served, source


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
    past = project.seamgate("history", "new", "--json").json["releases"]
    assert [(row["release"], row["model"]) for row in past] == [(1, "old"), (2, "new"), (3, "new")]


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
    project.sql(f"alter table {project.schema}.items add column tax integer")
    reset = project.seamgate("reset-candidate", "new", "--json").json
    assert (reset["name"], reset["dropped_columns"]) == ("new", ["tax"])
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


def growing(project, query, **config):
    config = published("incremental", **config) | {"alias": "items"}
    project.model("items", appending(query), config=config)


@pytest.mark.engines("duckdb")
def test_a_held_parent_that_is_renamed_still_holds_until_the_table_is_dropped(project):
    project.model("old", source("items"), columns=UNIQUE_ID)
    growing(project, ref("old"))
    project.load(items=ids(1))
    project.seamgate("run")
    project.load(items=ids(2, 2))
    project.dbt("run")
    project.dbt("test", code=1)
    assert promote(project, code=1) == {"items": "upstream_held"}

    for suffix in ("sql", "yml"):
        (project.folder / f"models/old.{suffix}").unlink()
    project.model("new", source("items"), columns=UNIQUE_ID)
    growing(project, ref("new"))
    project.load(items=ids(1, 2, 3))
    project.dbt("build")
    assert promote(project, code=1) == {"items": "carries_held_rows"}
    assert "which the project no longer has" in project.seamgate("explain", "items").text
    assert served(project, "items") == [1]
    purged = project.seamgate("purge", "items", "--reason", "x", "--dry-run").text
    assert f"drop them yourself: {project.schema}.old." in purged

    project.sql(f"drop table {project.schema}.items")
    project.seamgate("run")
    assert served(project, "items") == [1, 2, 3]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("change", ["schema", "project"])
def test_a_rollback_outlasts_a_new_published_schema_or_project_name(project, change):
    growing(project, source("items"))
    for row in (1, 2):
        project.load(items=ids(row))
        project.seamgate("run")
    project.seamgate("rollback", "--reason", "2 is wrong")
    if change == "project":
        project.configure(name="store", models={})
    else:
        project.configure(vars={"seamgate_targets": ["prod"]})
        growing(project, source("items"), publish=f"{project.schema}_api")
    project.dbt("build")
    assert promote(project, code=1) == {"items": "carries_held_rows"}


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize(("columns", "outcome"), [([], "check_removed"), (UNIQUE_ID, "published")])
def test_a_new_name_is_no_way_round_a_check(project, columns, outcome):
    config = published() | {"alias": "items"}
    project.model("old", "select 1 as id union all select 1", config=config, columns=UNIQUE_ID)
    project.seamgate("run", code=1)
    for suffix in ("sql", "yml"):
        (project.folder / f"models/old.{suffix}").unlink()
    project.model("new", "select 1 as id", config=config, columns=columns)
    for _ in range(2):
        project.dbt("build")
        assert promote(project, code=None) == {"new": outcome}


def carry(project):
    """Leave in the table of `items` the rows of a held parent, which is mended since."""
    project.model("staged", source("items"), columns=UNIQUE_ID)
    project.load(items=ids(1))
    project.seamgate("run")
    project.load(items=ids(2, 2))
    project.dbt("run")
    project.dbt("test", code=1)
    promote(project, code=1)
    project.load(items=ids(1, 2, 3))


@pytest.mark.engines("duckdb", "postgres")
@pytest.mark.parametrize("by_hand", ["alter table {}.items rename to moved", "drop table {}.items"])
def test_a_held_table_that_is_renamed_by_hand_stays_held(project, by_hand):
    growing(project, ref("staged"))
    carry(project)
    project.sql(by_hand.format(project.schema))
    config = published("incremental")
    for suffix in ("sql", "yml"):
        (project.folder / f"models/items.{suffix}").unlink()
    project.model("moved", appending(ref("staged")), config=config)
    if by_hand.startswith("alter"):
        for _ in range(3):
            project.dbt("build")
            assert promote(project, code=1) == {"moved": "carries_held_rows"}
        project.seamgate("run", "--full-refresh")
    else:
        project.seamgate("run")
    assert served(project, "moved") == [1, 2, 3]


@pytest.mark.engines("duckdb")
def test_held_rows_wait_in_the_table_of_a_model_that_is_ephemeral_for_a_while(project):
    def build_as(materialized):
        project.model("items", appending(ref("staged")), config={"materialized": materialized})

    project.model("mart", ref("items"), config=published())
    build_as("incremental")
    carry(project)
    build_as("ephemeral")
    for _ in range(3):
        project.seamgate("run")
    build_as("incremental")
    project.dbt("build")
    [mart] = project.seamgate("promote", "--json", code=1).json["models"]
    assert ([cause["reason"] for cause in mart["causes"]], mart["warnings"]) == (
        ["carries_held_rows", "check_failed"],
        [],
    )
    assert served(project, "mart") == [1, 2, 3]


@pytest.mark.engines("duckdb")
def test_a_renamed_table_with_a_new_column_stays_held_and_one_that_was_skipped_is_not(project):
    def declare(skipped, alias):
        config = published("incremental")
        project.model("items", appending(ref("staged")), config=config | {"alias": alias})
        project.model(skipped, appending(ref("staged")), config=config)

    declare("before", "items")
    project.model("staged", source("items"), columns=UNIQUE_ID)
    project.load(items=ids(1))
    project.seamgate("run")
    project.load(items=ids(2, 2))
    project.dbt("build", code=1)
    project.dbt("run", "-s", "items")
    assert promote(project, code=1) == dict.fromkeys(("items", "before"), "upstream_held")

    for suffix in ("sql", "yml"):
        (project.folder / f"models/before.{suffix}").unlink()
    declare("after", "moved")
    project.sql(
        f"alter table {project.schema}.before rename to after",
        f"alter table {project.schema}.items rename to moved",
        f"alter table {project.schema}.moved add column note varchar",
    )
    project.model("staged", source("items").replace("*", "id, '' as note"), columns=UNIQUE_ID)
    project.load(items=ids(3))
    project.dbt("build")
    assert promote(project, code=1) == {"items": "carries_held_rows", "after": "published"}
    assert served(project, "after") == [1, 3]


@pytest.mark.engines("duckdb", "postgres")
def test_a_renamed_table_stays_held_past_a_skipped_night_and_anothers_rollback(project):
    growing(project, ref("staged"))
    project.model("other", source("items"), config=published())
    carry(project)
    project.load(items=ids(3, 3))
    project.seamgate("run", code=1)
    project.sql(f"alter table {project.schema}.items rename to moved")
    config = published("incremental") | {"alias": "moved"}
    project.model("items", appending(ref("staged")), config=config)
    for row in (3, 4):
        project.load(items=ids(row))
        project.dbt("build")
        assert promote(project, code=1) == {"items": "carries_held_rows", "other": "published"}
        project.seamgate("rollback", "other", "--reason", "unrelated")


@pytest.mark.engines("duckdb")
def test_a_parent_that_moves_to_another_published_schema_leaves_no_held_rows(project):
    project.configure(vars={"seamgate_targets": ["prod"]})
    project.model("parent", source("items"), config=published())
    tests = [{"name": "id", "data_tests": ["not_null"]}]
    config = published("incremental") | {
        "pre_hook": "{{ 'delete from ' ~ this if is_incremental() }}"
    }
    project.model("items", ref("parent"), config=config, columns=tests)
    for row, code in ((1, 0), (None, 1)):
        project.load(items=ids(row))
        project.seamgate("run", code=code)
    project.model("parent", source("items"), config=published(publish=f"{project.schema}_api"))
    project.load(items=ids(1, 2))
    project.seamgate("run")
    assert served(project, "items") == [1, 2]


@pytest.mark.engines("duckdb")
def test_a_view_that_is_left_behind_is_named_once(project):
    project.model("items", "select 1 as id", config=published())
    project.seamgate("run")
    project.model("items", "select 2 as id", config=published() | {"alias": "goods"})
    left = f"No model here publishes {project.schema}_published.items any more"
    assert [left in project.seamgate("run").text for _ in range(2)] == [True, False]
    assert (served(project, "items"), served(project, "goods")) == ([1], [2])
