"""The page on the row contract, run as written."""

import pytest

from contract.contracts import COLUMNS, results
from harness.docs import blocks
from harness.warehouses import Table

ARRIVALS = [
    *[(f"fine{number}", 1, number) for number in range(3)],
    ("early", 9, 80),
    ("conflict", 1, 10),
    ("conflict", 1, 20),
    ("negative", 1, -5),
    ("N/A", 1, 1),
    (None, 1, 2),
]


@pytest.fixture(scope="module")
def built(new_project):
    project = new_project()
    raw = project.warehouse.raw
    project.warehouse.load({"order_arrivals": Table(COLUMNS, ARRIVALS)})
    source = {"name": "shop", "schema": raw, "tables": [{"name": "order_arrivals"}]}
    project.write("models/sources.yml", {"sources": [source]})
    project.model("customers", "select 1 as customer_id")
    (contract,) = blocks("row-contract.md", "yaml")
    project.write("models/contract.yml", contract)
    deciding, tracing = blocks("row-contract.md", "sql")
    project.write("models/order_decisions.sql", deciding)
    project.write("models/traced.sql", tracing)
    project.dbt("run")
    project.dbt("test", code=1)
    return project


def test_too_many_rejections_fail_the_check(built):
    (result,) = (r for name, r in results(built).items() if "rule_failures" in name)
    assert (result["status"], result["failures"]) == ("fail", 4)


def test_the_query_leads_from_each_rejection_to_its_arrivals(built):
    assert sorted(built.sql(f"select * from {built.schema}.traced"), key=str) == [
        ("conflicting_values", "conflict", 1, 10),
        ("conflicting_values", "conflict", 1, 20),
        ("invalid_amount", "negative", 1, -5),
        ("missing_identifier", "N/A", 1, 1),
        ("missing_identifier", None, 1, 2),
    ]
