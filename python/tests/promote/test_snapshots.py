"""A snapshot's history cannot be built again, so nothing gives it up unasked."""

import pytest

from harness.gate import follow, promote, published, ref, served, source
from harness.warehouses import Table

pytestmark = pytest.mark.engines("duckdb")


def declare(project, tests=(), **config):
    config |= {"strategy": "check", "check_cols": "all", "unique_key": "id"}
    config |= {"meta": {"seamgate_publish": f"{project.schema}_published"}}
    project.configure(vars={"seamgate_targets": ["prod"]})
    past = {"name": "past", "relation": "source('raw', 'a')", "config": config}
    columns = [{"name": "tier", "data_tests": list(tests)}]
    project.write("snapshots/past.yml", {"snapshots": [past | {"columns": columns}]})


def night(project, tier):
    project.load(a=Table("id integer, tier integer", [(1, tier)]))
    project.dbt("build", code=None)
    return promote(project, code=None)["past"]


@pytest.mark.parametrize("how", ["drop", "truncate", "move"])
def test_one_that_begins_again_is_not_served_in_place_of_its_history(project, how):
    declare(project)
    assert [night(project, tier) for tier in (1, 2)] == ["published"] * 2
    if how == "move":
        declare(project, schema="moved")
    else:
        project.sql(f"{how} table {project.schema}.past")
    assert [night(project, tier) for tier in (3, 3)] == ["carries_held_rows"] * 2
    assert served(project, "past", "tier") == [1, 2]
    follow(project, "past")
    assert served(project, "past", "tier") == [1, 2, 3]


def test_nor_in_place_of_a_table_that_it_adopts(project):
    declare(project)
    for tier in (1, 2):
        project.load(a=Table("id integer, tier integer", [(1, tier)]))
        project.dbt("build")
    built, old = f"{project.schema}.past", f"{project.schema}_published.past"
    project.sql(f"create schema {project.schema}_published")
    project.sql(f"create table {old} as select * from {built}", f"drop table {built}")
    project.dbt("build")
    assert "has 1 of the 2 rows" in project.seamgate("promote", "--adopt", code=2).text
    project.sql(f"create or replace table {built} as select * from {old}")
    project.dbt("build")
    assert promote(project, "--adopt") == {"past": "published"}
    assert served(project, "past", "tier") == [1, 2]


def test_one_that_takes_the_place_of_a_plain_table_has_lost_no_history(project):
    project.model("past", source("a"), config=published())
    assert night(project, 1) == "published"
    for file in project.folder.glob("models/past.*"):
        file.unlink()
    project.sql(f"drop table {project.schema}.past")
    declare(project)
    assert (night(project, 2), served(project, "past", "tier")) == ("published", [2])


def test_its_history_is_served_if_the_build_that_began_it_again_failed(project):
    failing = "select {{ env_var('BROKEN', '1') }}"
    declare(project, post_hook=[{"sql": failing, "transaction": False}])
    night(project, 1)
    project.sql(f"drop table {project.schema}.past")
    project.dbt("build", env={"BROKEN": "nonsense"}, code=1)
    assert (night(project, 2), served(project, "past", "tier")) == ("carries_held_rows", [1])


@pytest.mark.parametrize("kind", ["table", "incremental"])
def test_what_was_built_from_it_stays_held_until_it_is_built_again(project, kind):
    declare(project)
    project.model("counts", ref("past").replace("*", "count(*) as id"), config=published(kind))
    night(project, 1)
    project.sql(f"drop table {project.schema}.past")
    night(project, 2)
    if kind == "table":
        project.seamgate("reset-candidate", "past")
        project.dbt("build", "-s", "past")
        assert promote(project, code=None)["counts"] == "upstream_held"
    follow(project, "counts")
    assert served(project, "counts") == ([2] if kind == "table" else [1, 2])


def test_rows_that_are_mended_by_hand_clear_a_test_of_its_current_rows(project):
    declare(project, [{"not_null": {"config": {"where": "dbt_valid_to is null"}}}])
    found = [night(project, tier) for tier in (1, None, 3)]
    assert found == ["published", "check_failed", "carries_held_rows"]
    project.sql(f"update {project.schema}.past set tier = 2 where tier is null")
    assert (promote(project), served(project, "past", "tier")) == ({"past": "published"}, [1, 2, 3])


def test_an_override_lets_it_begin_again(project):
    declare(project)
    night(project, 1)
    project.sql(f"drop table {project.schema}.past")
    assert night(project, 2) == "carries_held_rows"
    project.seamgate("override", "past", "--reason", "a new start")
    assert (night(project, 3), served(project, "past", "tier")) == ("published", [2, 3])


def test_what_explain_suggests_keeps_the_history_if_a_plain_build_clears_it(project):
    lookup = {"to": "source('raw', 'tiers')", "field": "tier"}
    declare(project, [{"relationships": {"arguments": lookup}}])
    project.load(tiers=Table("tier integer", [(1,)]))
    assert [night(project, tier) for tier in (1, 2)] == ["published", "check_failed"]
    assert "check_failed" in night(project, 3)
    project.load(tiers=Table("tier integer", [(1,), (2,), (3,)]))
    follow(project, "past")
    assert served(project, "past", "tier") == [1, 2, 3]
