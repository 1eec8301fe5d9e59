"""Trino: no transactions, so an intent and a lease stand in for them."""

import os
import signal
import time
from datetime import timedelta

import pytest

from engines.books import check_books, release_table, serving, standing
from engines.faults import Kill, Paused, kill
from engines.readers import MODELS, declare, reading, release
from harness.gate import UNIQUE_ID, appending, ids, promote, published, ref, served, source
from seamgate.engines.trino import Trino
from seamgate.errors import ConfigError
from seamgate.project.connection import Connection
from seamgate.relation import Relation

pytestmark = pytest.mark.engines("trino")

SHORT_LEASE = 4


def from_another_machine():
    """Nobody can ask after this command's process, so only its lease says that it lives."""
    from seamgate.engines import lease

    lease.LEASE_SECONDS = SHORT_LEASE
    lease._host = lambda: f"{os.getpid():x}"


def compacting_sooner():
    from seamgate.plan import retention

    retention.COMPACT_EVERY = 1


def files(project, table):
    schema, name = table.split(".")
    return set(project.sql(f'select file_path from {schema}."{name}$files"'))


def definition(project, table):
    return " ".join(project.sql(f"show create table {table}")[0][0].split())


def test_a_release_keeps_its_partitioning_and_comments(project):
    project.configure(models={"+persist_docs": {"relation": True, "columns": True}})
    docs = {"description": "One order", "columns": [{"name": "id", "description": "Its own"}]}
    layout = {"properties": {"partitioning": "array['bucket(id, 2)']", "sorted_by": "array['id']"}}
    project.model("orders", source("orders"), config=published("table") | layout, **docs)
    growing = published("incremental") | layout | {"alias": "Events"}
    project.model("events", appending(source("orders")), config=growing, **docs)
    project.load(orders=ids(1, 2, 3))
    project.dbt("build")
    audited = ("orders", "events")
    promote(project)
    project.seamgate("reset-candidate", "events")

    for name in audited:
        table = release_table(project, name)
        assert "id integer COMMENT 'Its own'" in definition(project, table)
        assert served(project, name) == [1, 2, 3]
        view = f"{project.schema}_published.{name}"
        assert project.sql(f"describe {view}") == [("id", "integer", "", "Its own")]
        assert "COMMENT 'One order'" in project.sql(f"show create view {view}")[0][0]
    for table in (*(release_table(project, n) for n in audited), f"{project.schema}.events"):
        for kept in ("partitioning = ARRAY['bucket(id, 2)']", "sorted_by", "COMMENT 'One order'"):
            assert kept in definition(project, table)


def test_a_table_with_more_partitions_than_a_writer_opens_is_published_and_reset(project):
    query = (
        "select id from unnest(sequence({{ var('n') }} * 90, {{ var('n') }} * 90 + 89)) as t(id)"
    )
    config = published("incremental") | {"properties": {"partitioning": "array['id']"}}
    project.model("events", query, config=config)
    for night in range(5):
        project.dbt("build", "--vars", f"n: {night}")
    assert promote(project) == {"events": "published"}
    assert served(project, "events") == list(range(450))
    assert len(files(project, release_table(project, "events"))) == 450

    project.sql(f"insert into {project.schema}.events values (-1)")
    project.seamgate("reset-candidate", "events")
    assert project.sql(f"select count(*), min(id) from {project.schema}.events") == [(450, 0)]
    assert project.warehouse.relations(project.schema) == {"events"}


def test_a_reset_keeps_not_null_though_it_is_killed_halfway(project):
    config = published("incremental") | {"contract": {"enforced": True}, "on_schema_change": "fail"}
    columns = [{"name": "id", "data_type": "integer", "constraints": [{"type": "not_null"}]}]
    project.model("events", source("orders"), config=config, columns=columns)
    project.load(orders=ids(1))
    project.seamgate("run")
    project.dbt("build")
    kill(project, Kill(1, "alter table .* rename"), "reset-candidate", "events")
    project.seamgate("status")
    assert project.sql(f"select id from {project.schema}.events") == [(1,)]
    project.load(orders=ids(None))
    assert "CONSTRAINT_VIOLATION" in project.dbt("build", code=1).output


def test_a_reset_keeps_the_partitions_of_a_table_in_another_catalog(project):
    config = {"database": "other", "properties": {"partitioning": "array['id']"}}
    project.model("events", source("orders"), config=published("incremental") | config)
    project.load(orders=ids(1))
    project.seamgate("run")
    project.dbt("build")
    project.seamgate("reset-candidate", "events")
    [(ddl,)] = project.sql(f"show create table other.{project.schema}.events")
    assert "partitioning = ARRAY['id']" in ddl
    assert project.sql(f"select id from other.{project.schema}.events") == [(1,)]


def test_upkeep_changes_no_count_and_holds_nothing(project):
    merging = {"incremental_strategy": "merge", "unique_key": "id"}
    merging |= {"properties": {"partitioning": "array['part']"}}
    merging |= {"post_hook": "alter table {{ this }} execute optimize where part = 1"}
    project.model("staged", source("orders"), config={"materialized": "view"}, columns=UNIQUE_ID)
    query = ref("staged").replace("*", "id, id % 2 as part")
    project.model("events", query, config=published("incremental") | merging)
    project.load(orders=ids(1, 2, 3))
    project.seamgate("run")
    raw = f"{project.warehouse.raw}.orders"
    project.sql(f"insert into {raw} values (4)")
    project.dbt("run")
    project.sql(
        f"alter table {raw} execute optimize",
        "set session iceberg.expire_snapshots_min_retention = '0s'",
        f"alter table {raw} execute expire_snapshots(retention_threshold => '0s')",
    )
    project.dbt("test")
    [model] = project.seamgate("promote", "--json").json["models"]
    assert (model["outcome"], model["rows"], model["warnings"]) == ("published", 4, [])


def test_the_ledgers_small_files_are_merged(project):
    project.model("orders", "select 1 as id", config=published("table"))
    project.dbt("build")
    runs = f"{project.schema}_seamgate.runs"
    rows = set(project.sql(f"select * from {runs}"))
    assert len(files(project, runs)) == len(rows) == 2
    finished = project.start("seamgate", "promote", before=compacting_sooner).wait()
    assert (finished.code, finished.stderr) == (0, "")
    assert len(files(project, runs)) == 1
    assert set(project.sql(f"select * from {runs}")) == rows


def test_types_that_iceberg_lacks_are_frozen_as_the_nearest(project):
    query = "select cast(1 as tinyint) as id, 'a' as note, timestamp '2020-01-01 10:00:00' as at"
    query += ", array[json '{\"k\": 1}'] as tags"
    project.model("small", query, config=published("view"))
    project.dbt("build")
    assert promote(project) == {"small": "published"}
    assert served(project, "small", "id, note, hour(at), tags") == [(1, "a", 10, '[{"k":1}]')]


@pytest.mark.smoke
def test_any_next_command_finishes_a_release_and_no_reader_misses_a_view(project):
    declare(project)
    release(project, 1)
    project.dbt("build", env={"NIGHT": "2"})
    with reading(project, pause=0.2) as tally:
        kill(project, Kill(2, "create or replace view"), "promote")
        nights = [served(project, model, "distinct night") for model in MODELS]
        assert sorted(nights) == [[1], [1], [2]]
        project.seamgate("status")
    assert (tally.failed, tally.short) == ({}, 0)
    assert tally.nights == {1, 2}
    assert [served(project, model, "distinct night") for model in MODELS] == [[2]] * 3
    assert check_books(project) == 2


def test_an_adoption_that_was_killed_between_its_two_statements_is_finished(project):
    view = f"{project.schema}_published.orders"
    project.sql(f"create schema {project.schema}_published", f"create table {view} as select 0 id")
    project.model("orders", "select 1 as id", config=published("table"))
    project.dbt("build")
    kill(project, Kill(1, "create or replace view"), "promote", "--adopt")
    assert promote(project, "--adopt") == {"orders": "published"}
    project.seamgate("rollback", "--reason", "wrong")
    assert served(project, "orders") == [0]
    assert check_books(project) == 2


def test_a_lease_is_renewed_and_a_holder_that_stalls_loses_it_and_stops(project):
    project.configure(vars={"seamgate_lock_timeout": f"{SHORT_LEASE * 2}s"})
    project.model("orders", "select 1 as id", config=published("table"))
    project.dbt("build")

    def rival():
        return project.start("seamgate", "promote", before=from_another_machine).wait()

    first = Paused(project, "from .*node_results", "promote", before=from_another_machine)
    assert "Another seamgate command" in rival().text
    os.kill(first.running.process.pid, signal.SIGSTOP)
    try:
        time.sleep(SHORT_LEASE)
        assert rival().code == 0
    finally:
        os.kill(first.running.process.pid, signal.SIGCONT)
    before = standing(project)
    assert first.resume().code in (3, 4)
    assert standing(project) == before
    assert serving(project, ["orders"]) == {"orders": [1]}
    assert check_books(project) == 1


def test_a_reset_gives_up_if_dbt_writes_after_the_rows_were_kept(project):
    project.model("events", "select {{ env_var('NIGHT') }} as id", config=published("incremental"))
    project.dbt("build", env={"NIGHT": "1"})
    promote(project)
    resetting = Paused(project, r"insert into \S+intents.*'switch'", "reset-candidate", "events")
    project.dbt("build", env={"NIGHT": "2"})
    refused = resetting.resume()
    assert (refused.code, "so it was not reset" in refused.text) == (4, True), refused.output
    assert sorted(project.sql(f"select id from {project.schema}.events")) == [(1,), (2,)]
    assert check_books(project) == 1


def test_grants_that_the_catalog_refuses_do_not_stop_later_commands(project):
    project.model("orders", "select 1 as id", config={"materialized": "table"})
    project.dbt("build")
    config = published("table") | {"grants": {"select": ["reader"]}}
    project.model("orders", "select 1 as id", config=config, columns=UNIQUE_ID)
    project.dbt("test")
    refused = project.seamgate("promote", code=4)
    assert "Release 1 is served, but the warehouse refused its grants" in refused.text
    assert served(project, "orders") == [1]
    project.seamgate("promote", code=3)
    assert check_books(project) == 1


def test_a_view_that_differs_by_reader_is_held_and_not_quarantined(project):
    project.load(orders=ids(1))
    invoker = {"materialized": "view", "view_security": "invoker"}
    project.model("mine", source("orders"), config=invoker)
    project.model("over_mine", ref("mine"), config=published("view"))
    asking = f"{source('orders')} where current_user = 'dbt'"
    project.model("asking", asking, config=published("view"))
    project.model("plain", source("orders"), config=published("view"))
    project.dbt("build")
    finished = project.seamgate("promote", code=1)
    assert "mine, which may run with its reader's rights" in finished.text
    assert "asking depends on who reads it" in finished.text
    assert served(project, "plain") == [1]
    assert project.warehouse.relations(f"{project.schema}_seamgate_quarantine") == set()


def test_a_catalog_that_holds_no_views_is_refused_by_name(project):
    """Trino's own `system` catalog is one."""
    connection = Connection(
        "trino", "prod", "system", "runtime", 1, None, {}, project.warehouse.connect, list, str
    )
    with pytest.raises(ConfigError, match="The Trino catalog system cannot hold views"):
        Trino(connection).lock("system", "runtime").acquire(lambda: timedelta(0))


def test_a_catalog_that_cannot_keep_the_ledger_is_refused_and_may_keep_models(project):
    project.profile(prod=project.warehouse.output() | {"database": "memory"})
    project.model("orders", "select 1 as id", config=published(), columns=UNIQUE_ID)
    refused = project.dbt("build", code=2).text
    assert "whose connector memory cannot update a row. Set the profile's `database`" in refused
    assert (f"{project.schema}_seamgate",) not in project.sql("show schemas from memory")

    project.profile()
    project.configure(models={"shop": {"+materialized": "table", "+database": "memory"}})
    project.dbt("build")
    assert (promote(project), served(project, "orders")) == ({"orders": "published"}, [1])


def test_only_an_iceberg_table_can_be_reset(project):
    opener = project.warehouse.connect
    engine = Trino(Connection("trino", "prod", "iceberg", "s", 1, None, {}, opener, list, str))
    found = [engine.cannot_restore(Relation(name, "s", "t")) for name in ("Iceberg", "system")]
    assert found == [None, "is not an Iceberg table"]


def test_a_materialized_view_passes_on_the_holds_of_its_query_and_of_its_rows(project):
    project.model("staged", source("orders"), columns=UNIQUE_ID)
    project.model("stored", ref("staged"), config={"materialized": "materialized_view"})
    project.model("mart", ref("stored"), config=published())
    project.load(orders=ids(1))
    project.dbt("build")
    assert promote(project) == {"mart": "published"}
    project.load(orders=ids(2, 2))
    project.dbt("build", "-s", "staged", code=1)
    project.dbt("build", "-s", "mart")
    assert (promote(project, code=1), served(project, "mart")) == ({"mart": "upstream_held"}, [1])

    project.dbt("run", "-s", "stored")
    project.load(orders=ids(3))
    project.dbt("build", "-s", "staged", "mart")
    assert project.sql(f"select id from {project.schema}.mart") == [(2,), (2,)]
    assert (promote(project, code=1), served(project, "mart")) == ({"mart": "upstream_held"}, [1])
    project.dbt("build")
    assert (promote(project), served(project, "mart")) == ({"mart": "published"}, [3])


def test_a_table_that_dbt_leaves_as_it_is_keeps_its_holds(project):
    project.model("staged", source("orders"), columns=UNIQUE_ID)
    project.model("once", ref("staged"), config=published() | {"on_table_exists": "skip"})
    project.load(orders=ids(1, 1))
    project.dbt("run")
    project.dbt("test", code=1)
    project.load(orders=ids(1))
    project.dbt("build")
    assert promote(project, code=1) == {"once": "carries_held_rows"}
    project.sql(f"drop table {project.schema}.once")
    project.dbt("build")
    assert (promote(project), served(project, "once")) == ({"once": "published"}, [1])


def test_a_required_partition_filter_and_a_map_of_days_stop_no_command(project):
    strict = {"session_properties": {"iceberg.query_partition_filter_required": True}}
    project.profile(prod=project.warehouse.output() | strict)
    config = published() | {"properties": {"partitioning": "array['id']"}}
    project.model(
        "days", "select 1 as id, map(array[date '2024-01-01'], array[1]) as m", config=config
    )
    project.dbt("build")
    assert (promote(project), served(project, "days")) == ({"days": "published"}, [1])
    project.dbt("build")
    assert project.seamgate("diff", "days", "--json").json["rows_added"] == 0
