"""Among the neighbours: jobs whose `target` folder is gone, and pull requests that defer."""

import shutil

import pytest

from harness.gate import UNIQUE_ID, ids, outcomes, promote, published, ref, served, source


def declare(project):
    project.model("orders", source("orders"), config=published(), columns=UNIQUE_ID)
    project.model("mart", ref("orders"), config=published())


def one_process_each(project):
    for command, model in (("run", "orders"), ("test", "orders"), ("run", "mart")):
        project.dbt(command, "-s", model, code=None)
    shutil.rmtree(project.folder / "target")


def test_every_run_in_the_journal_is_judged(project):
    declare(project)
    project.load(orders=ids(1, 2))
    assert "`dbt build`" in project.seamgate("promote", "--from-ledger", code=3).text
    one_process_each(project)
    assert promote(project, "--from-ledger") == {"orders": "published", "mart": "published"}
    assert "promoted already" in project.seamgate("promote", "--from-ledger", code=3).text

    project.load(orders=ids(1, 2, 2, 3))
    one_process_each(project)
    held = project.seamgate("promote", "--from-ledger", "--json", code=1)
    assert outcomes(held) == {"orders": "check_failed", "mart": "upstream_held"}
    evidence = {m["name"]: m["holds"][0]["evidence"] for m in held.json["models"]}["orders"]
    assert project.sql(f"select * from {evidence}") == [(2, 2)]
    assert served(project, "mart") == [1, 2]
    assert not (project.folder / "target").exists()


@pytest.mark.engines("duckdb")
def test_a_checkout_without_the_test_that_failed_publishes_nothing(project):
    def allow(*values):
        test = {"accepted_values": {"arguments": {"values": list(values)}}}
        columns = [{"name": "id", "data_tests": [test] if values else []}]
        project.model("orders", source("orders"), config=published(), columns=columns)

    project.load(orders=ids(1, 2))
    allow(1)
    project.dbt("build", code=1)
    allow()
    assert promote(project, "--from-ledger", code=1) == {"orders": "check_removed"}
    allow(1, 2)
    project.dbt("test")
    assert promote(project, "--from-ledger") == {"orders": "published"}


@pytest.mark.engines("duckdb")
def test_a_deleted_test_holds_the_model_that_it_was_declared_on(project):
    def declare(name, **tests):
        columns = [{"name": column, "data_tests": [test]} for column, test in tests.items()]
        sql = f"select cast(null as integer) as gap, {len(name)} as id"
        project.model(name, sql, config=published(), columns=columns)

    declare("dim")
    declare("fact", id={"relationships": {"arguments": {"to": "ref('dim')", "field": "id"}}})
    declare("gappy", gap="not_null")
    declare("summed")
    unit = {"name": "is_one", "model": "summed", "given": [], "expect": {"rows": [{"id": 1}]}}
    project.write("models/unit.yml", {"unit_tests": [unit]})
    project.dbt("run")
    project.dbt("test", code=1)
    declare("fact")
    declare("gappy", id="not_null")
    (project.folder / "models/unit.yml").unlink()
    project.dbt("test")
    held = dict.fromkeys(("fact", "gappy", "summed"), "check_removed")
    assert promote(project, code=1) == held | {"dim": "published"}


@pytest.mark.engines("duckdb")
def test_a_process_that_was_killed_fails_the_job(project):
    for name in "ab":
        project.model(name, "select 1 as id", config=published())
    project.dbt("run", "-s", "a")
    project.sql(f"delete from {project.schema}_seamgate.runs where event = 'ended'")
    project.dbt("run", "-s", "b")
    assert promote(project, "--from-ledger", code=1) == {"a": "build_failed", "b": "published"}


def test_a_pull_request_reads_what_is_served_and_not_a_held_candidate(project):
    project.profile(ci=project.warehouse.output() | {"schema": f"{project.schema}_ci"})
    project.configure(vars={"seamgate_targets": ["prod"]})
    declare(project)
    for rows, code in (((1, 2), 0), ((1, 2, 2), 1)):
        project.load(orders=ids(*rows))
        project.dbt("build", code=code)
        promote(project, code=code)
    assert "Name another folder" in project.seamgate("state", "-o", "target", code=2).text
    assert "does not publish" in project.seamgate("state", "-o", "x", "-t", "ci", code=2).text
    state = project.seamgate("state", "--output", "served", "--json").json
    assert sorted(state["views"]) == ["model.shop.mart", "model.shop.orders"]

    project.model("mart", ref("orders") + " where id > 0", config=published())
    project.dbt("build", "-t", "ci", "-s", "state:modified+", "--defer", "--state", "served")
    assert project.warehouse.relations(f"{project.schema}_ci") == {"mart"}
    assert sorted(project.sql(f"select id from {project.schema}_ci.mart")) == [(1,), (2,)]
