"""Held rows never ride out with a later build, and a reset loses nothing."""

import pytest

from harness.gate import UNIQUE_ID, appending, ids, promote, published, ref, served, source
from harness.warehouses import Table

SNAPSHOT = """
{% snapshot snap %}
{{ config(unique_key='id', strategy='check', check_cols='all', meta={'seamgate_publish': true}) }}
select * from {{ ref('base') }}
{% endsnapshot %}"""


def at_most(limit):
    return "select * from {{ ref('base') }} where id > " + str(limit)


def test_rows_from_a_failed_input_stay_held_until_they_are_cleared(project):
    ways = ("reset", "refreshed", "overridden")
    project.load(base=ids(1, 2))
    project.model("base", source("base"))
    project.write("tests/plausible.sql", at_most(100))
    for name in ways:
        old = "{{ dbt.except() }} select * from {{ this }}"
        new = ref("base") + f" {{% if is_incremental() %}} {old} {{% endif %}}"
        project.model(name, new, config=published("incremental") | {"alias": f"by_{name}"})
    project.dbt("build")
    promote(project)

    project.load(base=ids(1, 2, 666))
    project.dbt("run")
    project.dbt("test", code=1)
    project.load(base=ids(1, 2, 3))
    project.dbt("build")
    assert promote(project, code=1) == dict.fromkeys(ways, "carries_held_rows")
    assert "seamgate reset-candidate reset" in project.seamgate("explain", "reset").text

    kept = project.seamgate("reset-candidate", "reset", "--json").json["kept"]
    assert sorted(project.sql(f"select id from {project.schema}.by_reset")) == [(1,), (2,)]
    project.seamgate("override", "overridden", "--reason", "666 is real")
    project.dbt("build", "-s", "refreshed", "--full-refresh")
    project.dbt("build")
    assert promote(project) == dict.fromkeys(ways, "published")
    assert [served(project, f"by_{name}") for name in ways] == [
        [1, 2, 3],
        [1, 2, 3],
        [1, 2, 3, 666],
    ]
    assert sorted(project.sql(f"select id from {kept}")) == [(1,), (2,), (3,), (666,)]


@pytest.mark.engines("duckdb", "postgres")
def test_they_stay_held_though_each_runs_first_row_was_slow_to_arrive(project):
    project.model("base", source("base"))
    project.write("tests/plausible.sql", at_most(100))
    project.model("growing", appending(ref("base")), config=published("incremental"))
    project.load(base=ids(1))
    project.dbt("build")
    promote(project)
    project.load(base=ids(666))
    project.dbt("run")
    project.dbt("test", code=1)
    project.load(base=ids(2))
    project.dbt("build")
    sent_earlier = "machine_at = machine_at - interval '5 seconds' where event = 'began'"
    project.sql(f"update {project.schema}_seamgate.runs set {sent_earlier}")
    assert promote(project, code=1) == {"growing": "carries_held_rows"}
    assert served(project, "growing") == [1]


def test_a_models_own_failure_clears_once_its_check_passes_over_those_rows(project):
    def merging(name, config):
        values = {"arguments": {"values": [1, 2, 3], "quote": False}, "config": config}
        columns = [{"name": "size", "data_tests": [{"accepted_values": values}]}]
        merge = {"unique_key": "id", "incremental_strategy": "delete+insert"}
        project.model(
            name, source("base"), config=published("incremental") | merge, columns=columns
        )

    merging("whole", {})
    merging("narrow", {"where": f"id = (select max(id) from {project.warehouse.raw}.base)"})
    project.load(base=Table("id integer, size integer", [(1, 99)]))
    project.dbt("build", code=1)
    assert set(promote(project, code=1).values()) == {"check_failed"}
    assert "no release" in project.seamgate("reset-candidate", "whole", code=2).text

    project.load(base=Table("id integer, size integer", [(2, 2)]))
    project.dbt("build", code=1)
    assert promote(project, code=1) == {
        "whole": "carries_held_rows+check_failed",
        "narrow": "carries_held_rows",
    }
    project.load(base=Table("id integer, size integer", [(1, 1), (3, 3)]))
    project.dbt("build")
    assert promote(project) == {"whole": "published", "narrow": "published"}
    assert served(project, "whole", "size") == served(project, "narrow", "size") == [1, 2, 3]


def test_a_shortfall_that_has_left_the_lookback_is_held_until_it_is_mended(project):
    def days(*counts):
        rows = [(f"2020-01-0{day}",) for day, count in enumerate(counts, 1) for _ in range(count)]
        return Table("day date", rows)

    def counted(name, lookback):
        arguments = {
            "source_table": "source('raw', 'truth')",
            "interval_column": "day",
            "lookback": lookback,
            "as_of": "{{ var('as_of') }}",
        }
        merge = {"unique_key": "day", "incremental_strategy": "delete+insert"}
        test = [{"seamgate.source_count": {"arguments": arguments}}]
        project.model(
            name, source("landed"), config=published("incremental") | merge, data_tests=test
        )

    counted("short", 1)
    counted("long", 2)
    project.load(truth=days(2), landed=days(1))
    project.dbt("build", "--vars", "as_of: '2020-01-02'", code=1)
    assert set(promote(project, code=1).values()) == {"check_failed"}
    assert "2020-01-01 2 1 rows_missing" in project.seamgate("explain", "short").text

    project.load(truth=days(2, 1), landed=days(1, 1))
    project.dbt("build", "--vars", "as_of: '2020-01-03'", code=1)
    assert promote(project, code=1)["short"] == "carries_held_rows"

    project.load(truth=days(2, 1), landed=days(2, 1))
    project.dbt("build", "--vars", "as_of: '2020-01-03'")
    assert promote(project) == {"short": "published", "long": "published"}


def test_a_snapshot_keeps_its_history_through_a_reset(project):
    def night(name, *commands):
        project.load(base=Table("id integer, name varchar", [(1, name)]))
        for command in commands:
            project.dbt(command, code=None)

    project.model("base", source("base"), columns=[{"name": "name", "data_tests": ["not_null"]}])
    project.write("snapshots/snap.sql", SNAPSHOT)
    for name in ("first", "second"):
        night(name, "build")
        assert promote(project) == {"snap": "published"}
    night(None, "run", "snapshot", "test")
    night("third", "build")
    assert promote(project, code=1) == {"snap": "carries_held_rows"}

    assert project.seamgate("reset-candidate", "snap", "--json").json["kept_rows"] == 4
    project.seamgate("status")
    project.dbt("build")
    assert promote(project) == {"snap": "published"}
    assert served(project, "snap", "name") == ["first", "second", "third"]
    assert "materialized as table" in project.seamgate("reset-candidate", "base", code=2).text


def test_the_rows_of_a_withdrawn_build_do_not_come_back(project):
    project.model(
        "growing", appending(source("a")), config=published("incremental"), columns=UNIQUE_ID
    )
    for rows in ([1], [1, 2]):
        project.load(a=ids(*rows))
        project.dbt("build")
        promote(project)
    project.seamgate("rollback", "--reason", "2 is wrong")
    project.load(a=ids(1, 3))
    project.dbt("build")
    assert promote(project, code=1) == {"growing": "carries_held_rows"}
    project.seamgate("reset-candidate", "growing")
    project.dbt("build")
    assert promote(project) == {"growing": "published"}
    assert served(project, "growing") == [1, 3]
