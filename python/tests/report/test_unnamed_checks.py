"""Two unnamed checks on the same relations, as of a billing and a shipping address."""

import pytest

from harness.gate import ids, published, source
from harness.warehouses import Table

pytestmark = pytest.mark.engines("duckdb")

KEYS = ("billing", "shipping")


def test_each_is_told_of(project):
    seam = {"left": "ref('orders')", "right": "source('raw', 'places')", "right_keys": "id"}
    seam |= {"relationship": "many_to_one", "output": "unchecked"}
    tests = [
        {"seamgate.cardinality": {"arguments": seam | {"left_keys": key}, "config": {"tags": key}}}
        for key in KEYS
    ]
    project.load(orders=Table("billing integer, shipping integer", [(1, 2)]), places=ids(1, 2))
    project.model("orders", source("orders"), config=published(), data_tests=tests)
    project.seamgate("run")
    project.dbt("test", "--select", "tag:billing")
    project.seamgate("promote")

    assert len(project.seamgate("explain", "orders", "--json").json["measurements"]) == 2
    history = project.seamgate("history").text
    assert [history.count(key) for key in KEYS] == [1, 1]
    charted = project.seamgate("report", "--json", "--target", "prod").json["checks"]
    assert sorted(len(check["runs"]) for check in charted) == [1, 2]
    assert (
        "seamgate status --target prod"
        in (project.folder / "target/seamgate_report.html").read_text()
    )

    project.load(places=ids(1, 1, 2, 2))
    project.seamgate("run", "--summary", "summary.md", code=1)
    declared = [
        line
        for line in (project.folder / "summary.md").read_text().splitlines()
        if "Declared" in line
    ]
    assert sorted(key for key in KEYS for line in declared if key in line) == list(KEYS)
