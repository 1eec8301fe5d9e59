"""Spark's traps, on a real server with parquet tables."""

import os
import re
import time
from contextlib import closing
from pathlib import Path

import pytest

from engines.books import check_books
from engines.faults import Delay, Kill, Paused, kill, statements
from harness.cloud_warehouses import Native
from harness.gate import (
    UNIQUE_ID,
    appending,
    ids,
    ledger,
    outcomes,
    promote,
    published,
    served,
    source,
)
from seamgate.engines import lease

pytestmark = pytest.mark.engines("spark")
HAS_HIVE = os.environ.get("SPARK_CATALOG") == "hive"


def described(project, schema, name):
    [row] = project.sql(Native(f"show table extended in {schema} like '{name}'"))
    return row[3]


def with_setting(project, name, value):
    settings = {"server_side_parameters": {f"set:hiveconf:{name}": value}}
    project.profile(prod=project.warehouse.output() | settings)


def with_a_short_lease():
    """And one that was taken before now has run out."""
    lease.LEASE_SECONDS = 10
    time.sleep(lease.LEASE_SECONDS)


def test_a_view_is_altered_and_a_release_keeps_its_partitions_and_buckets(project):
    config = published() | {"partition_by": ["part"], "clustered_by": "id", "buckets": 2}
    project.model(
        "orders", "select id, id % 2 as part from {{ source('raw', 'orders') }}", config=config
    )
    for rows in ([1], [2, 3]):
        project.load(orders=ids(*rows))
        project.dbt("build")
        sent = statements(project.start("seamgate", "promote", before=Delay(0)).wait())
    assert served(project, "orders") == [2, 3]
    switches = [sql.split(" `")[0] for sql in sent if "_published`.`orders` as" in sql]
    assert switches == ["alter view"]
    releases = f"{project.schema}_seamgate_releases"
    newest = max(project.warehouse.relations(releases))
    partitions = project.sql(Native(f"show partitions {releases}.{newest}"))
    assert sorted(partitions) == [("part=0",), ("part=1",)]
    assert "Num Buckets: 2\nBucket Columns: [`id`]" in described(project, releases, newest)


def test_a_monitor_that_stays_connected_sees_each_promotion(project):
    band = {"seamgate.volume_band": {"arguments": {"interval_column": "day"}}}
    sql = "select id, date '2024-01-01' as day from {{ source('raw', 'orders') }}"
    project.model("orders", sql, config=published(), columns=UNIQUE_ID, data_tests=[band])
    views, seen = f"{project.schema}_published", []
    with closing(project.warehouse.connect()) as monitor:
        cursor = monitor.cursor()
        for rows, code in (([1], 0), ([1, 2], 0), ([3, 3], 1)):
            project.load(orders=ids(*rows))
            project.dbt("build", code=code)
            project.seamgate("promote", code=code)
            cursor.execute(
                f"select (select max(release) from {views}.seamgate_measurements), release, "
                f"is_held from {views}.seamgate_status"
            )
            seen += cursor.fetchall()
    assert seen == [(1, 1, False), (2, 2, False), (2, 2, True)]


def test_a_comment_is_not_taken_for_a_layout(project):
    said = "x\nNum Buckets: 2\nBucket Columns: [`no`]\nSort Columns: []\nPartition Columns: [`no`]"
    config = published() | {"persist_docs": {"relation": True}}
    project.model("orders", "select 1 as id", config=config, description=said)
    project.dbt("build")
    assert promote(project) == {"orders": "published"}
    assert served(project, "orders") == [1]


def test_a_change_whose_rows_stop_halfway_has_no_header_until_they_are_all_there(project):
    project.model("orders", "select 1 as id", config=published())
    project.dbt("build")
    promoting = Paused(project, r"^from .*insert into \S+`changes`", "promote")
    about = described(project, f"{project.schema}_seamgate", "verdicts")
    in_the_way = Path(re.search("Location: file:(.*)", about)[1], "_temporary")
    in_the_way.touch()
    assert promoting.resume().code == 4
    tables = ("releases", "verdicts", "changes")
    assert [len(ledger(project, name, "change_id")) for name in tables] == [1, 0, 0]
    in_the_way.unlink()
    project.seamgate("status")
    assert [len(ledger(project, name, "change_id")) for name in tables] == [1, 1, 1]
    assert check_books(project) == 1


@pytest.mark.parametrize("materialized", ["table", "view"])
def test_a_write_by_another_connection_is_seen_after_the_freeze(project, materialized):
    project.model("orders", source("orders"), config=published(materialized), columns=UNIQUE_ID)
    project.load(orders=ids(1))
    project.dbt("build")
    promoting = Paused(project, r"^create table \S+r1_", "promote", "--json")
    schema = project.schema if materialized == "table" else project.warehouse.raw
    project.sql(f"insert into {schema}.orders values (1)")
    assert outcomes(promoting.resume()) == {"orders": "check_failed"}
    assert "orders" not in project.warehouse.relations(f"{project.schema}_published")


def test_a_view_that_fails_halfway_and_has_come_to_ask_who_reads_it_is_not_quarantined(project):
    project.configure(vars={"seamgate_quarantine_rows": 1})
    project.load(orders=ids(1))
    project.model("m", source("orders"), config=published("view"), columns=UNIQUE_ID)
    project.dbt("build")
    orders = f"{project.warehouse.raw}.orders"
    asking = (
        "select cast(id as int) as id from range(0, 5000, 1, 1) "
        "where current_user() <> 'nobody' and assert_true(id < 4999) is null"
    )
    project.sql(f"drop table {orders}", Native(f"create view {orders} as {asking}"))
    assert "cannot be read" in project.seamgate("promote", code=1).text
    assert project.warehouse.relations(f"{project.schema}_seamgate_quarantine") == set()


def test_a_dead_command_keeps_its_lease_as_its_last_statement_may_run_on(project):
    project.configure(vars={"seamgate_lock_timeout": "1s"})
    project.model("orders", "select 1 as id", config=published())
    project.dbt("build")
    kill(project, Kill(matching=r"^from .*insert into \S+`changes`"), "promote")
    assert "Another seamgate command" in project.seamgate("promote", code=4).text
    assert ledger(project, "releases", "change_id") == []
    assert project.start("seamgate", "promote", before=with_a_short_lease).wait().code == 0
    assert (served(project, "orders"), check_books(project)) == ([1], 1)


def test_a_reset_that_dies_inside_its_overwrite_is_finished_and_keeps_what_it_set_aside(project):
    config = published("incremental")
    project.model("events", appending(source("events")), config=config, columns=UNIQUE_ID)
    for rows, code in (([1], 0), ([2, 2], 1)):
        project.load(events=ids(*rows))
        project.dbt("build", code=code)
        project.seamgate("promote", code=code)
    kill(project, Kill(matching="^insert overwrite"), "reset-candidate", "events")
    project.sql(Native(f"truncate table {project.schema}.events"))  # As the overwrite begins.
    project.start("seamgate", "status", before=with_a_short_lease).wait()
    assert project.sql(f"select id from {project.schema}.events") == [(1,)]
    (kept,) = ledger(project, "objects", "object_name", "kind = 'reset'")
    aside = f"{project.schema}_seamgate_quarantine.{kept['object_name']}"
    assert sorted(project.sql(f"select id from {aside}")) == [(1,), (2,), (2,)]


def test_a_source_that_names_its_catalog_is_stamped(project):
    raw = project.warehouse.raw
    project.load(orders=ids(1))
    tables = [{"name": "orders", "columns": UNIQUE_ID}]
    declared = {"name": "raw", "schema": f"spark_catalog.{raw}", "tables": tables}
    project.write("models/_raw.yml", {"sources": [declared]})
    project.model("orders", source("orders"), config=published())
    project.dbt("build")
    assert promote(project) == {"orders": "published"}
    project.sql(f"insert into {raw}.orders values (1)")
    project.dbt("build", "-s", "orders")
    assert promote(project, code=1) == {"orders": "upstream_held"}
    assert served(project, "orders") == [1]


def test_a_reset_empties_new_partitions_and_keeps_a_tables_format_and_place(project, tmp_path):
    ways = {
        "dynamic": {"file_format": "parquet", "options": {"partitionOverwriteMode": "dynamic"}},
        "placed": {"file_format": "orc", "location_root": str(tmp_path / "lake")},
        "as_csv": {"file_format": "csv", "tblproperties": {"team": "finance"}},
    } | ({"in_hive": {"file_format": "hive"}} if HAS_HIVE else {})
    with_setting(project, "hive.exec.dynamic.partition.mode", "nonstrict")
    query = "select id, nullif(id, 3) as part from {{ source('raw', 'events') }}"
    for name, way in ways.items():
        config = published("incremental") | way | {"partition_by": ["part"]}
        project.model(name, query, config=config)
    for rows in ([1], [2, 3]):
        project.load(events=ids(*rows))
        project.dbt("build")
        if rows == [1]:
            promote(project)
    for name in ways:
        if name != "dynamic":
            project.sql(Native(f"alter table {project.schema}.{name} add columns (extra int)"))
        project.seamgate("reset-candidate", name)
        assert project.sql(f"select * from {project.schema}.{name}") == [(1, 1)]
        about = described(project, project.schema, name)
        assert f"Provider: {ways[name]['file_format']}" in about
        assert "Partition Columns: [`part`]" in about
    assert "team=finance" in described(project, project.schema, "as_csv")
    assert project.sql(Native(f"select id from orc.`{tmp_path}/lake/placed`")) == [(1,)]


def test_a_change_is_published_that_neither_the_files_nor_plain_json_show(project):
    values = {
        "lineage": "_metadata",
        "timed": "named_struct('a', 1) as _metadata, timestamp_micros({{ var('n') }}) as at",
    }
    project.load(orders=ids(1))
    for name, more in values.items():
        n = "{{ var('n') }}" if name == "lineage" else "0"
        query = source("orders").replace("*", f"id + {n} as id, {more}")
        project.model(name, query, config=published(), columns=UNIQUE_ID)
    for n in (1, 2):
        project.configure(vars={"n": n})
        project.dbt("build")
        assert set(promote(project).values()) == {"published"}
    assert served(project, "lineage") == [3]
    assert project.sql(Native(f"select unix_micros(at) from {project.schema}_published.timed")) == [
        (2,)
    ]


def test_a_source_that_is_defined_anew_over_its_files_is_tested_again(project):
    table = f"{project.warehouse.raw}.two"
    project.load(other=ids())
    project.write("land/a.csv", "1,7\n2,7\n")
    place = f"using csv location '{project.folder}/land'"
    project.sql(Native(f"create table {table} (id int, shop int) {place}"))
    tables = [{"name": "two", "columns": UNIQUE_ID}]
    declared = {"name": "raw", "schema": project.warehouse.raw, "tables": tables}
    project.write("models/_raw.yml", {"sources": [declared]})
    project.model("two", source("two"), config=published())
    project.dbt("build")
    promote(project)
    project.sql(f"drop table {table}", Native(f"create table {table} (shop int, id int) {place}"))
    project.dbt("build", "-s", "two")
    assert promote(project, code=1) == {"two": "upstream_held"}
    assert served(project, "two") == [1, 2]


def test_what_parquet_refuses_by_default_is_released_and_ages_alike_in_every_zone(project):
    with_setting(project, "spark.sql.session.timeZone", "Asia/Kolkata")
    times = "date '0001-01-01' as day, timestamp '1899-12-30' as at"
    query = f"select {times}, null as later, current_timezone() as zone"
    project.model("old", query, config=published("view"))
    project.dbt("build")
    assert promote(project) == {"old": "published"}
    views = f"{project.schema}_published"
    shown = f"select cast(day as string), later, zone from {views}.old"
    assert project.sql(Native(shown)) == [("0001-01-01", None, "Asia/Kolkata")]
    [(age,)] = project.sql(f"select age_seconds from {views}.seamgate_status")
    assert 0 <= age < 3600


def test_a_column_whose_type_has_several_words_is_released_and_compared(project):
    [(version,)] = project.sql(Native("select version()"))
    collated = " collate utf8_lcase" * (version >= "4")

    def build(days, word):
        query = f"select 1 as id, interval '{days}' day as span, '{word}'{collated} as word"
        project.model("spans", f"{query}, null as later", config=published("view"))
        project.dbt("build")

    build(1, "a")
    assert promote(project) == {"spans": "published"}
    shown = f"select cast(span as int), ascii(word), later from {project.schema}_published.spans"
    assert project.sql(Native(shown)) == [(1, 97, None)]
    build(2, "A")
    changed = project.seamgate("diff", "spans", "--keys", "id", "--json").json["columns"]
    assert [one["name"] for one in changed if one["rows_changed"]] == ["span", "word"]


@pytest.mark.smoke
@pytest.mark.skipif(not HAS_HIVE, reason="only a Hive metastore has Hive tables")
def test_a_check_stores_its_times_where_a_table_is_hives_by_default(project):
    with_setting(project, "spark.sql.legacy.createHiveTableByDefault", "true")
    band = {"seamgate.volume_band": {"arguments": {"interval_column": "day"}}}
    project.model("days", "select date '2024-01-01' as day", config=published(), data_tests=[band])
    project.dbt("build")
    assert "Provider: hive" in described(project, project.schema, "days")
    assert promote(project) == {"days": "published"}
