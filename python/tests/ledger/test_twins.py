"""What the hooks write in Jinja is what the command expects in Python."""

import json

from harness.gate import UNIQUE_ID, ledger, published
from harness.project import ROOT
from seamgate.engines.postgres import restriction
from seamgate.ledger.columns import COLUMNS
from seamgate.ledger.format import FORMAT, as_jinja
from seamgate.project.artifacts.manifest import read_manifest


def test_the_hooks_list_of_tables_is_current():
    assert (ROOT / "macros/journal/tables.sql").read_text("utf-8") == as_jinja()


def test_the_checks_ask_postgres_about_restrictions_as_the_command_does():
    macro = ROOT / "macros/dialect/postgres_restriction.sql"
    assert macro.read_text("utf-8") == restriction.as_jinja()


def test_the_hooks_and_the_command_agree(project):
    config = published() | {"alias": "ord"}
    tests = [{"not_null": {"config": {"severity": "WARN", "where": "id > 0 or 'é' = ''"}}}]
    project.model("a", "select 1 as id", config=config, columns=UNIQUE_ID)
    project.model("b", "select 1 as id", columns=[{"name": "id", "data_tests": tests}])
    project.write("seeds/c.csv", "id\n1\n")
    project.write(
        "tests/singular.sql",
        "{{ config(sql_header='select 1;') }} select * from {{ ref('a') }} where false",
    )
    project.dbt("build")

    assert ledger(project, "ledger_format") == [{"version": FORMAT}]
    columns = project.warehouse.columns(f"{project.schema}_seamgate")
    for name, typed in COLUMNS.items():
        assert set(columns[name]) >= set(typed), name

    manifest = read_manifest(project.folder / "target")
    journaled = ledger(project, "node_results", where="status <> 'began'")
    assert len(journaled) == 6
    assert {row["unique_id"]: row["fingerprint"] for row in journaled} == {
        key: node.fingerprint for key, node in {**manifest.nodes, **manifest.checks}.items()
    }


def test_the_hooks_and_the_command_read_the_same_published_schema(project):
    own = f"{project.schema}_published".lower()
    spellings = {True: own, " Yes": own, '"Mart" ': "mart", "No": None, "FALSE": None, False: None}
    spellings |= {"1": own, "0": None, "None": None}
    for number, given in enumerate(spellings):
        project.model(f"m{number}", "select 1 as id", config=published(publish=given))
    project.dbt("run")

    rows = ledger(project, "node_results", where="status = 'success'")
    journaled = {row["unique_id"]: json.loads(row["details"]).get("publish") for row in rows}
    nodes = read_manifest(project.folder / "target").nodes
    assert journaled == {k: n.policy.schema and n.policy.schema.lower() for k, n in nodes.items()}
    assert [journaled[key] for key in sorted(journaled)] == list(spellings.values())


def test_only_the_ledgers_package_writes_sql_on_its_tables():
    source = ROOT / "python/seamgate"
    users = {path.parent.name for path in source.rglob("*.py") if "ledger.sql" in path.read_text()}
    assert users == {"ledger"}
