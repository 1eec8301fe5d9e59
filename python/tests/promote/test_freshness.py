"""dbt's source freshness, from its own config and its own command, as a gate."""

from datetime import UTC, datetime, timedelta

import pytest

from harness.gate import ledger, outcomes, promote, published, served, source
from harness.warehouses import Table

LIMITS = {
    "warn_after": {"count": 6, "period": "hour"},
    "error_after": {"count": 2, "period": "day"},
}


def deliver(project, **hours_old):
    now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    project.warehouse.load(
        {
            name: Table(
                "id integer, loaded_at timestamp", [(n, now - timedelta(hours=n)) for n in ages]
            )
            for name, ages in hours_old.items()
        }
    )


def declare(project, *names, **fields):
    """Each source is read by one published model of its name."""
    config = {name: {"loaded_at_field": fields.get(name, "loaded_at")} for name in names}
    tables = [{"name": name, "config": config[name] | {"freshness": LIMITS}} for name in names]
    raw = {"name": "raw", "schema": project.warehouse.raw, "tables": tables}
    project.write("models/raw.yml", {"sources": [raw]})
    for name in names:
        project.model(name, source(name), config=published())


def test_an_error_holds_and_a_warning_warns(project):
    deliver(project, fresh=[1], late=[12], stale=[72], empty=[], broken=[1])
    declare(project, "fresh", "late", "stale", "empty", "broken", broken="no_such_column")
    project.dbt("source", "freshness", code=1)
    project.dbt("build")
    done = project.seamgate("promote", "--json", code=1)
    assert outcomes(done) == {
        **dict.fromkeys(("fresh", "late"), "published"),
        **dict.fromkeys(("stale", "empty", "broken"), "source_stale"),
    }
    told = {
        model["name"]: " ".join([*model["warnings"], *(c["message"] for c in model["causes"])])
        for model in done.json["models"]
    }
    assert told["fresh"] == ""
    assert told["late"].endswith("at 12h old, past its limit of 6h")
    assert told["stale"].endswith("at 3d old, past its limit of 2d")
    assert told["empty"].endswith("as dbt found no rows")
    assert "could not check raw.broken" in told["broken"]


@pytest.mark.engines("duckdb", "postgres")
def test_run_checks_first_and_yesterday_stands_until_it_is_fresh(project):
    deliver(project, orders=[1])
    declare(project, "orders")
    project.seamgate("run")
    deliver(project, orders=[72])
    assert outcomes(project.seamgate("run", "--json", code=1)) == {"orders": "source_stale"}
    assert served(project, "orders") == [1]
    assert project.seamgate("explain", "orders", "--json").json["next"] == [
        "dbt source freshness --select source:raw.orders",
        "dbt build --select @source:raw.orders",
        "seamgate promote",
        "seamgate override raw.orders --reason '...'",
    ]
    project.seamgate("override", "raw.orders", "--reason", "a holiday", "--until", "1d")
    assert promote(project) == {"orders": "published"}
    assert [row["status"] for row in ledger(project, "freshness")] == ["pass", "error"]


@pytest.mark.engines("duckdb")
def test_neither_a_default_selector_nor_fail_fast_changes_what_run_checks(project):
    deliver(project, a_stale=[72], b_fresh=[1], c_fresh=[1])
    declare(project, "a_stale", "b_fresh", "c_fresh")
    project.configure(flags={"fail_fast": True})
    nightly = {"name": "nightly", "default": True, "definition": {"method": "fqn", "value": "*"}}
    project.write("selectors.yml", {"selectors": [nightly]})
    project.profile(prod=project.warehouse.output() | {"threads": 1})
    assert outcomes(project.seamgate("run", "--json", code=1)) == {
        "a_stale": "source_stale",
        **dict.fromkeys(("b_fresh", "c_fresh"), "published"),
    }
    project.dbt("source", "freshness", "--select", "source:*", code=1)
    project.dbt("build")
    assert promote(project, code=1)["c_fresh"] == "published"


@pytest.mark.engines("duckdb", "postgres")
def test_run_stops_if_a_hook_keeps_the_results_from_the_ledger(project):
    deliver(project, orders=[1])
    declare(project, "orders")
    project.seamgate("run")
    deliver(project, orders=[72])
    hook = "{% for r in results %}{{ r.node.checksum.checksum[:0] }}{% endfor %}"
    project.package("monitor", **{"on-run-end": hook})
    assert "journaled no results, so nothing was built" in project.seamgate("run", code=3).text
    assert served(project, "orders") == [1]
