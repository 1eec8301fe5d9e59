"""PostgreSQL as it is set up elsewhere than on the test server."""

import uuid
from contextlib import closing

import pytest

from harness.gate import UNIQUE_ID, ids, ledger, promote, published, served, source

pytestmark = pytest.mark.engines("postgres")


def administer(project, statement):
    with closing(project.warehouse.connect("postgres")) as connection:
        connection.cursor().execute(statement)


@pytest.mark.parametrize("autocommit", [False, True])
def test_the_ledger_is_the_profiles_roles_and_not_its_logins(project, autocommit):
    login = f"{project.schema}_login"
    administer(project, f"create role {login} login noinherit in role dbt")
    as_dbt = {"user": login, "role": "dbt", "autocommit": autocommit}
    project.profile(prod=project.warehouse.output() | as_dbt)
    project.model("orders", source("orders"), config=published(), columns=UNIQUE_ID)
    for row in (1, 2):
        project.load(orders=ids(row))
        project.dbt("build")
        assert promote(project) == {"orders": "published"}
        assert served(project, "orders") == [row]


@pytest.mark.parametrize(("encoding", "shown"), [("LATIN1", r"\u2019"), ("SQL_ASCII", "\u2019")])
def test_a_character_that_the_database_lacks_stops_nothing(project, encoding, shown):
    name = f"d{uuid.uuid4().hex[:8]}"
    options = f"owner dbt template template0 encoding '{encoding}' locale 'C'"
    administer(project, f"create database {name} {options}")
    project.profile(prod=project.warehouse.output() | {"dbname": name})
    project.model("good", "select 1 as id", config=published(grain="a day\u2019s"))
    refusal = "{{ exceptions.raise_compiler_error('2 \u20ac') if execute }}"
    project.model("bad", refusal, config=published())
    project.dbt("build", code=1)
    assert promote(project, code=1) == {"good": "published", "bad": "build_failed"}
    _, good = project.seamgate("status", "--json", code=1).json["models"]
    assert (good["rows"], good["grain"]) == (1, f"a day{shown}s")


@pytest.mark.parametrize("is_slow", [False, True])
def test_a_source_that_cannot_be_read_stops_only_what_reads_it(project, is_slow):
    """A view over a table function is hashed, as a foreign table is."""
    raw = project.warehouse.raw
    project.load(divisors=ids(0))
    rows = f"select 6 / id as id from {raw}.divisors"
    if is_slow:
        rows = f"select 6 / id from {raw}.divisors where id > 0 or pg_sleep(600) is null"
    project.sql(f"create function {raw}.far() returns setof integer language sql as $${rows}$$")
    project.sql(f"create view {raw}.orders as select far as id from {raw}.far()")
    tables = [{"name": "orders", "columns": UNIQUE_ID}]
    project.write(
        "models/_raw.yml", {"sources": [{"name": "raw", "schema": raw, "tables": tables}]}
    )
    project.model("mart", source("orders"), config=published())
    project.model("other", "select 1 as id", config=published())
    project.configure(flags={"skip_nodes_if_on_run_start_fails": True})  # The default from 1.12 on.
    project.dbt("build", code=1, env={"PGOPTIONS": "-c statement_timeout=3s"})
    assert promote(project, code=1) == {"mart": "upstream_held", "other": "published"}
    assert served(project, "other") == [1]
    project.sql(f"update {raw}.divisors set id = 2")
    project.dbt("build")
    assert project.seamgate("promote", "--json").json["retests"] == []
    assert served(project, "mart") == [3]
    stamps = ledger(project, "stamps", "event, kind, stamp", "relation like '%.orders'")
    assert sorted(row["event"] for row in stamps) == ["began", "ended"]
    assert len({(row["kind"], row["stamp"]) for row in stamps}) == 1
