"""DuckDB: one transaction writes to one file, and a model may be built in another."""

import shutil
from contextlib import closing

import duckdb
import pytest

from engines.books import check_books
from engines.faults import Kill, kill
from harness.gate import UNIQUE_ID, ids, promote, published, ref, served, source

pytestmark = pytest.mark.engines("duckdb")


def test_a_candidate_in_an_attached_database_is_reset_and_no_newer_row_is_lost(project):
    other = str(project.folder / "other.duckdb")
    project.profile(prod=project.warehouse.output() | {"attach": [{"path": other}]})
    config = published("incremental") | {"database": "other"}
    project.model("events", "select {{ env_var('NIGHT') }} as id", config=config)

    def build(night):
        project.dbt("build", env={"NIGHT": str(night)})

    def candidate():
        with closing(duckdb.connect(other)) as connection:
            return sorted(n for (n,) in connection.sql(f"from {project.schema}.events").fetchall())

    build(1)
    promote(project)
    build(2)
    project.seamgate("reset-candidate", "events")
    assert candidate() == [1]

    build(3)
    kill(project, Kill(matching="^delete from"), "reset-candidate", "events")
    build(4)
    project.seamgate("status", code=None)
    assert candidate() == [1, 3, 4]
    assert served(project, "events") == [1]
    assert check_books(project) == 1


def needing_a_later_duckdb():
    from seamgate.engines import duckdb

    duckdb.OLDEST = (99, 0)


def test_a_duckdb_that_is_too_old_is_refused_by_name(project):
    project.model("orders", "select 1 as id", config=published("table"))
    project.dbt("build")
    for command in ("promote", "report"):
        refused = project.start("seamgate", command, before=needing_a_later_duckdb).wait()
        assert refused.code == 2
        assert f"needs DuckDB 99.0 or later, and this is v{duckdb.__version__}" in refused.text
    assert project.warehouse.relations(f"{project.schema}_published") == set()


def test_what_a_python_model_writes_after_a_test_is_tested(project):
    project.model("dim", "select 7 as id", config=published(), columns=UNIQUE_ID)
    code = "def model(dbt, link):\n    rows = dbt.ref('dim')\n    {}\n    return rows"
    project.write("models/late.py", code.format("linked = 1"))
    project.dbt("build")
    assert project.seamgate("promote", "--json").json["retests"] == []
    for write in ("link.execute('insert into {} values (7)')", "rows.insert_into('{}')"):
        project.write("models/late.py", code.format(write.format(f"{project.schema}.dim")))
        project.dbt("build")
        assert promote(project, code=1) == {"dim": "check_failed"}
    assert served(project, "dim") == [7]


@pytest.mark.parametrize(
    ("way", "outcome", "rows"),
    [("overwrite_or_ignore", "upstream_held", [1]), ("OVERWRITE", "published", [3])],
)
def test_the_partitions_that_an_external_model_leaves_keep_their_holds(project, way, outcome, rows):
    folder = {"location": str(project.folder / "lake"), "options": {"partition_by": "id", way: 1}}
    project.model("stg", source("orders"), columns=UNIQUE_ID)
    query = "select id, 1 as one from {{ ref('stg') }}"
    project.model("lake", query, config={"materialized": "external", **folder})
    project.model("mart", ref("lake"), config=published())
    for night in ([1], [2, 2], [3]):
        project.load(orders=ids(*night))
        project.dbt("run", "--full-refresh")
        project.dbt("test", code=None)
        last = promote(project, code=None)
    assert (last, served(project, "mart")) == ({"mart": outcome}, rows)
    shutil.rmtree(project.folder / "lake")
    project.dbt("build")
    assert (promote(project), served(project, "mart")) == ({"mart": "published"}, [3])


def test_a_filtered_test_of_an_external_folder_is_not_asked_about_other_rows(project):
    options = {"partition_by": "id", "overwrite_or_ignore": True}
    config = {
        "materialized": "external",
        "location": str(project.folder / "lake"),
        "options": options,
    }
    columns = [{"name": "n", "data_tests": [{"not_null": {"config": {"where": "id > 5"}}}]}]
    query = "select * from (values (1, null), (9, 1)) as given (id, n)"
    project.model("lake", query, config=config, columns=columns)
    project.model("mart", ref("lake"), config=published())
    for _ in range(2):
        project.dbt("build")
        assert promote(project) == {"mart": "published"}


PLUGIN = """
import pyarrow.csv
from dbt.adapters.duckdb.plugins import BasePlugin

class Plugin(BasePlugin):
    def load(self, source):
        return pyarrow.csv.read_csv("orders.csv")
"""


def test_a_source_that_a_plugin_loads_as_a_view_gates_like_any_other(project):
    project.write("lib/files.py", PLUGIN)
    plugins = {"module_paths": ["lib"], "plugins": [{"module": "files"}]}
    project.profile(prod=project.warehouse.output() | plugins)
    table = {"name": "orders", "meta": {"plugin": "files", "materialization": "view"}}
    tables = [table | {"columns": UNIQUE_ID}]
    project.write("models/raw.yml", {"sources": [{"name": "raw", "tables": tables}]})
    project.model("mart", source("orders"), config=published())
    for text, code, rows in (("1", 0, [1]), ("2", 0, [2]), ("3\n3", 1, [2])):
        project.write("orders.csv", f"id\n{text}\n")
        project.dbt("build", code=code)
        assert promote(project, code=code) == {"mart": "upstream_held" if code else "published"}
        assert served(project, "mart") == rows


def test_a_file_that_has_not_come_is_named_as_the_cause(project):
    table = {"name": "orders", "meta": {"external_location": "late.csv"}, "columns": UNIQUE_ID}
    project.write("models/raw.yml", {"sources": [{"name": "raw", "tables": [table]}]})
    project.model("mart", source("orders"), config=published())
    project.model("other", "select 1 as id", config=published())
    project.configure(flags={"skip_nodes_if_on_run_start_fails": True})  # The default from 1.12 on.
    project.dbt("build", code=1)
    models = project.seamgate("promote", "--json", code=1).json["models"]
    assert served(project, "other") == [1]
    [cause] = (cause for model in models for cause in model["causes"])
    assert (cause["model"], cause["reason"]) == ("raw.orders", "check_failed")
    assert "late.csv" in cause["message"]
    project.write("late.csv", "id\n1\n")
    project.dbt("run")
    (project.folder / "late.csv").rename(project.folder / "away.csv")
    project.dbt("test", code=1)
    (project.folder / "away.csv").rename(project.folder / "late.csv")
    assert promote(project) == {"mart": "published", "other": "published"}


def test_a_file_that_has_gone_and_is_not_read_fails_no_hook(project):
    table = {"name": "orders", "meta": {"external_location": "once.csv"}, "columns": UNIQUE_ID}
    project.write("models/raw.yml", {"sources": [{"name": "raw", "tables": [table]}]})
    project.write("once.csv", "id\n1\n")
    first = (
        "{% set first = source('raw', 'orders') %} from {{ this if is_incremental() else first }}"
    )
    project.model("history", first, config=published("incremental"))
    project.dbt("build")
    (project.folder / "once.csv").unlink()
    assert "ERROR=0" in project.dbt("run").text


def test_a_file_that_has_come_in_part_stops_only_what_reads_it(project):
    table = {"name": "orders", "meta": {"external_location": "cut.parquet"}, "columns": UNIQUE_ID}
    project.write("models/raw.yml", {"sources": [{"name": "raw", "tables": [table]}]})
    project.write("cut.parquet", "PAR1" * 3 + "no footer")
    project.model("mart", source("orders"), config=published())
    project.model("other", "select 1 as id", config=published())
    project.configure(flags={"skip_nodes_if_on_run_start_fails": True})
    project.dbt("build", code=1)
    assert promote(project, code=1) == {"mart": "upstream_held", "other": "published"}
    assert served(project, "other") == [1]


def test_a_reset_keeps_referenced_rows_and_the_columns_defaults_and_collations(project):
    for name in ("parent", "reshaped"):
        query = "select id, 'EUR' as unit from {{ source('raw', 'orders') }}"
        project.model(name, query, config=published("incremental"))
    at = project.schema
    project.sql(
        f"create schema if not exists {at}",
        f"create table {at}.parent (id integer unique, unit varchar)",
        f"create table {at}.child (id integer references {at}.parent (id))",
        f"create table {at}.reshaped (id integer default 9, unit varchar collate nocase)",
    )
    for row in (1, 2):
        project.load(orders=ids(row))
        project.dbt("build")
        if row == 1:
            promote(project)
    project.sql(f"insert into {at}.child values (1)", f"alter table {at}.reshaped add extra int")
    for name in ("parent", "reshaped"):
        project.seamgate("reset-candidate", name)
        assert project.sql(f"select * from {at}.{name}") == [(1, "EUR")]
    project.sql(f"insert into {at}.reshaped (unit) values ('Eur')")
    assert project.sql(f"select id from {at}.reshaped where unit = 'eur' order by 1") == [
        (1,),
        (9,),
    ]
