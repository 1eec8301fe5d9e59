"""A source that is the table of one of the project's own models or seeds."""

import re
import shlex

import pytest

from harness.gate import UNIQUE_ID, ids, ledger, promote, published, ref, served, source

pytestmark = pytest.mark.engines("duckdb", "postgres")

OWN = "select * from {{ source('own', 'landed') }}"


def declare(project):
    own = {"name": "own", "schema": project.schema, "tables": [{"name": "landed"}]}
    project.write("models/own.yml", {"sources": [own]})


@pytest.mark.parametrize("materialized", ["table", "view"])
def test_its_failure_holds_what_read_the_source_until_that_is_rebuilt(project, materialized):
    declare(project)
    config = {"materialized": materialized}
    project.model("landed", source("orders"), config=config, columns=UNIQUE_ID)
    project.model("staged", OWN, config={"materialized": "view"})
    project.model("mart", ref("staged"), config=published())
    for rows, code, outcome in (([1], 0, "published"), ([2, 2], 1, "upstream_held")):
        project.load(orders=ids(*rows))
        project.dbt("build", "--select", "landed", code=code)
        project.dbt("build", "--select", "+mart")
        assert (promote(project, code=code), served(project, "mart")) == ({"mart": outcome}, [1])

    explained = project.seamgate("explain", "mart", code=None).output
    assert "it is the table of landed, which is held (check_failed)" in explained
    project.load(orders=ids(3))
    builds = re.findall(r"dbt (build .*?) +#", explained)
    readers = "source:own.landed+"
    assert builds == [f"build --select @landed --exclude {readers}", f"build --select {readers}"]
    for command in builds:
        project.dbt(*shlex.split(command))
    assert (promote(project), served(project, "mart")) == ({"mart": "published"}, [3])


def test_a_seed_that_is_read_before_its_test_has_run_holds_nothing(project):
    declare(project)
    project.write("seeds/landed.csv", "id\n1\n")
    project.write("seeds/landed.yml", {"seeds": [{"name": "landed", "columns": UNIQUE_ID}]})
    project.model("mart", OWN, config=published())
    project.dbt("seed")
    project.dbt("run")
    assert project.seamgate("promote", "--json").json["retests"] == []
    assert served(project, "mart") == [1]


def test_a_later_pass_clears_what_an_incremental_carried(project):
    declare(project)
    config = {"materialized": "incremental", "unique_key": "id"}
    project.model("landed", source("orders"), config=config, columns=UNIQUE_ID)
    project.model("mart", OWN, config=published())
    for rows, code, outcome in (([1, 1], 1, "upstream_held"), ([1], 0, "published")):
        project.load(orders=ids(*rows))
        project.dbt("build", "--select", "landed", code=code)
        project.dbt("build", "--select", "mart")
        assert promote(project, code=code) == {"mart": outcome}
    assert served(project, "mart") == [1]


def test_a_model_may_read_its_own_last_build(project):
    declare(project)
    project.sql(f"create schema if not exists {project.schema}")
    project.sql(f"create table {project.schema}.landed as select 0 as id")
    sql = f"{source('orders')} where id > (select max(id) from ({OWN}) as last)"
    project.model("landed", sql, config=published(), columns=UNIQUE_ID)
    for rows, code, outcome in (([1, 1], 1, "check_failed"), ([2], 0, "published")):
        project.load(orders=ids(*rows))
        project.dbt("build", code=code)
        assert promote(project, code=code) == {"landed": outcome}
    assert served(project, "landed") == [2]


def failed_behind(project, **config):
    """`mart` has read the rows that `landed` failed on."""
    declare(project)
    project.model("landed", source("orders"), columns=UNIQUE_ID)
    project.model("mart", OWN, config=published(**config))
    for rows, code in (([1], 0), ([2, 2], 1)):
        project.load(orders=ids(*rows))
        project.dbt("build", "--select", "landed", code=code)
        project.dbt("build", "--select", "mart")
        promote(project, code=code)


def test_the_advice_builds_the_model_before_an_incremental_that_reads_it(project):
    failed_behind(project, materialized="incremental")
    project.dbt("build", "--select", "mart")
    promote(project, code=1)
    project.load(orders=ids(3))
    for line in project.seamgate("explain", "mart", "--json").json["next"]:
        program, *args = shlex.split(line)
        if args[0] != "override":
            getattr(project, program)(*args)
    assert served(project, "mart") == [1, 3]


def test_a_run_that_dies_before_it_reaches_the_model_frees_nothing(project):
    failed_behind(project)
    project.write("macros/die.sql", "{% macro die() %}{{ 1 / 0 if execute }}{% endmacro %}")
    project.package("zz", **{"on-run-start": "{{ shop.die() if env_var('DIE', '') }}"})
    project.dbt("build", "--select", "landed", code=None, env={"DIE": "yes"})
    assert (
        ledger(project, "node_results", "status", "unique_id like '%landed' and status <> 'began'")
        == [{"status": "success"}] * 2
    )
    project.dbt("build", "--select", "mart")
    assert (promote(project, code=1), served(project, "mart")) == ({"mart": "upstream_held"}, [1])


@pytest.mark.engines("duckdb")
def test_a_reader_that_is_published_does_not_accept_the_models_new_rules(project):
    declare(project)
    project.load(orders=ids(1))
    project.model("mart", OWN, config=published())
    decided = "{{ seamgate.decide(source('raw', 'orders')) }}"
    for least, outcome in ((0, "published"), (5, "rules_changed"), (5, "rules_changed")):
        contract = {
            "version": 1,
            "keys": "id",
            "rules": [{"name": "low", "require": f"id > {least}"}],
        }
        project.model("landed", decided, config=published(contract=contract))
        project.dbt("build", "--select", "landed")
        project.dbt("build", "--select", "mart")
        assert promote(project, code=None)["landed"] == outcome
