"""PostgreSQL as it is set up elsewhere than on the test server."""

import uuid
from contextlib import closing

import pytest

from harness.gate import UNIQUE_ID, ids, promote, published, served, source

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
