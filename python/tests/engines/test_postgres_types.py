"""PostgreSQL: dbt drops a type with `cascade`, and no release loses a column."""

import pytest

from harness.gate import appending, promote, published, ref, served, source
from harness.warehouses import Table

pytestmark = pytest.mark.engines("postgres")


def test_a_release_outlives_the_types_of_its_candidate(project):
    at = f"{project.schema}_types"
    remake = [
        f"drop schema if exists {at} cascade",
        f"create schema {at}",
        f"create type {at}.size as enum ('small', 'it''s big', 'huge')",
        f"create domain {at}.price as numeric(5, 2)",
        f'create collation {at}.bytes from "C"',
    ]
    project.sql(*remake)
    query = (
        f"select size::{at}.size, array[size]::{at}.size[] as sizes, 1.5::{at}.price as price, "
        f"size collate {at}.bytes as name from (values ('huge'), ('small')) as v (size)"
    )
    indexes = [
        "create index on {{ this }} (size)",
        "create index on {{ this }} (price) where size = 'huge'",
    ]
    project.model("shirts", query, config=published("table") | {"post_hook": indexes})
    project.model("seen", query, config=published("view"))
    project.model("growing", query, config=published("incremental"))
    project.model("plain", "select 1 as id")
    whole = "select p as whole from {{ ref('plain') }} as p"
    project.model("nested", whole, config=published("table"))
    names = ("shirts", "seen", "growing")
    project.dbt("build")
    finished = project.seamgate("promote", code=1)
    assert f"has the column whole of type {project.schema}.plain, which dbt can" in finished.text
    mine = f"{project.schema}_published.mine"
    project.sql(f"create view {mine} as select * from {project.schema}_published.shirts")

    restored = f"select pg_typeof(size)::text, count(*) from {project.schema}.growing group by 1"
    for since in ("select 1", f"alter type {at}.size add value 'tiny'"):
        project.sql(since)
        project.dbt("build", "-s", "growing")
        project.seamgate("reset-candidate", "growing")
        assert project.sql(restored) == [(f"{at}.size", 2)]

    for _ in range(2):
        project.sql(*remake)
        for name in (*names, "mine"):
            assert project.sql(
                "select size::text, sizes::text, price::text, name "
                f"from {project.schema}_published.{name} as served order by served.size"
            ) == [("small", "{small}", "1.50", "small"), ("huge", "{huge}", "1.50", "huge")]
        project.dbt("build", "--full-refresh", "--exclude", "nested")
        assert promote(project).items() >= dict.fromkeys(names, "published").items()
    assert served(project, "mine", "name") == ["huge", "small"]


def load_states(project):
    """No other test's enum has its last label."""
    raw = project.warehouse.raw
    project.load(orders=Table("id integer", []))
    project.sql(
        f"create type {raw}.state as enum ('new', 'paid', '{raw}')",
        f"alter table {raw}.orders add state {raw}.state",
        f"insert into {raw}.orders values (1, 'new')",
    )
    return raw


@pytest.mark.parametrize(
    ("kind", "stored", "read"),
    [
        ("state", "state", "state"),
        ("state[]", "array[state]", "state[1]"),
        ("own", "state", "state"),
    ],
    ids=["enum", "array", "domain"],
)
def test_a_label_that_is_renamed_has_to_be_tested_again(project, kind, stored, read):
    raw, accepted = load_states(project), {"arguments": {"values": ["new", "paid"]}}
    project.sql(
        f"create domain {raw}.own as {raw}.state",
        f"alter table {raw}.orders alter state type {raw}.{kind} using {stored}",
    )
    staged = source("orders").replace("*", f"id, {read}::text as state")
    columns = [{"name": "state", "data_tests": [{"accepted_values": accepted}]}]
    project.model("staged", staged, config={"materialized": "view"}, columns=columns)
    counted = f"select count(*) as id from ({ref('staged')}) as s where state::text = 'new'"
    project.model("mart", counted, config=published("table"))
    project.seamgate("run")
    project.sql(f"alter type {raw}.state rename value 'new' to 'open'")
    project.dbt("build", "--select", "mart")
    assert (promote(project, code=1), served(project, "mart")) == ({"mart": "upstream_held"}, [1])


@pytest.mark.parametrize("lost", ["drop table {}", "alter table {} drop state"])
def test_a_reset_gives_a_lost_column_its_enum_back(project, lost):
    raw, table = load_states(project), f"{project.schema}.orders"
    project.model("orders", appending(source("orders")), config=published("incremental"))
    project.seamgate("run")
    project.sql(lost.format(table), f"insert into {raw}.orders values (2, 'paid')")
    project.seamgate("reset-candidate", "orders")
    assert project.sql(f"select pg_typeof(state)::text from {table}") == [(f"{raw}.state",)]
    project.seamgate("run")
    assert served(project, "orders", "id, state::text") == [(1, "new"), (2, "paid")]


def test_diff_shows_values_as_the_warehouse_writes_them(project):
    def build(*values):
        columns = "{}::jsonb as doc, {}::jsonb as big, '{}'::time as at, '{}'::numeric[] as sums"
        project.model("odd", "select 1 as id, " + columns.format(*values), config=published())
        project.dbt("build")

    build("'null'", "'[12345678901234567890.123]'", "24:00", "{NaN,1.10}")
    promote(project)
    build("null", "'[12345678901234567890.124]'", "00:00", "{1.2}")
    shown = project.seamgate("diff", "odd", "--keys", "id").text
    for value in ("null", "890.123]", "890.124]", "24:00:00", "{NaN,1.10}"):
        assert value in shown
