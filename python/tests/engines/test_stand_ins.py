"""Format 1 moved a table into its release, and left a view over it as the candidate."""

import json

import pytest

from engines.books import release_table
from harness.gate import UNIQUE_ID, published, served

pytestmark = pytest.mark.engines("postgres", "trino")

MARK = "seamgate moved this table into a release. The next dbt build replaces this view."


def stand_in(project, name, table):
    candidate = f"{project.schema}.{name}"
    project.sql(
        f"drop table if exists {candidate}",
        # Trino's file metastore keeps the folder of dbt's last backup, and renames no view to it.
        f"create view {candidate}__dbt_backup as select 1 as id",
        f"drop view {candidate}__dbt_backup",
        f"create view {candidate} as select * from {table}",
        *([f"comment on view {candidate} is '{MARK}'"] * (project.warehouse.name == "postgres")),
    )


def test_a_stand_in_keeps_its_table_until_dbt_has_built_over_it(project):
    project.configure(vars={"seamgate_keep_releases": 1})
    query = "select {{ env_var('NIGHT') }} as id"
    for name in ("orders", "renamed"):
        project.model(name, query, config=published("table"), columns=UNIQUE_ID)
    releases = f"{project.schema}_seamgate_releases"

    def night(number, *command):
        project.dbt(*command, env={"NIGHT": str(number)})
        finished = project.seamgate("promote")
        assert "was not dropped" not in finished.text

    night(1, "build")
    project.dbt("run", "-s", "orders", env={"NIGHT": "1"})
    unsigned = "project = null, relation = null, view_schema = null"
    project.sql(f"update {project.schema}_seamgate.objects set {unsigned}")
    first = release_table(project, "orders")
    for name in ("orders", "renamed"):
        stand_in(project, name, release_table(project, name))
    moved = published("table") | {"alias": "sales"}
    project.model("renamed", query, config=moved)
    project.sql(f"drop view {project.schema}_published.renamed")
    night(2, "build", "-s", "renamed", "test_type:generic")
    assert release_table(project, "orders") != first
    assert served(project, "orders") == [1]
    assert project.sql(f"select id from {project.schema}.orders") == [(1,)]

    night(3, "build")
    assert served(project, "orders") == served(project, "sales") == [3]
    assert len(project.warehouse.relations(releases)) == 2


@pytest.mark.engines("trino")
def test_a_move_that_was_interrupted_is_undone(project):
    names = ("renamed_only", "stood_in", "built_again")
    for name in names:
        project.model(name, "select 1 as id", config=published("table"))
    project.dbt("build")
    releases, steps = f"{project.schema}_seamgate_releases", []
    project.sql(f"create schema {releases}")
    for name in names:
        source, table = (
            ["iceberg", *at] for at in ((project.schema, name), (releases, f"r_{name}"))
        )
        steps.append({"step": "Move", "doing": "Moving", "source": source, "table": table})
        project.sql(f"alter table {project.schema}.{name} rename to {releases}.r_{name}")
    stand_in(project, "stood_in", f"{releases}.r_stood_in")
    project.sql(
        f"create table {project.schema}.built_again as select 2 as id",
        f"insert into {project.schema}_seamgate.intents "
        "(change_id, recorded_at, phase, part, parts, plan) "
        f"values (1, localtimestamp(6), 'stage', 1, 1, '{json.dumps({'steps': steps})}')",
    )
    project.seamgate("status", code=None)
    assert project.warehouse.relations(releases) == set()
    kinds = (
        f"select table_type from information_schema.tables where table_schema = '{project.schema}'"
    )
    assert project.sql(kinds) == [("BASE TABLE",)] * 3
    rows = [project.sql(f"select id from {project.schema}.{name}") for name in names]
    assert rows == [[(1,)], [(1,)], [(2,)]]
