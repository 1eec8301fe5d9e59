"""The example of docs/reconciliation.md, with the output that the page shows."""

from harness.docs import yaml_blocks
from harness.warehouses import Table


def test_the_example(project):
    project.warehouse.load({"order_arrivals": Table("order_id integer", [1, 2])})
    shop = {"name": "shop", "schema": project.warehouse.raw, "tables": [{"name": "order_arrivals"}]}
    project.write("models/shop.yml", {"sources": [shop]})
    project.model("order_decisions", "select 1 as order_id, 'rejected' as seamgate_decision")
    (block,) = yaml_blocks("reconciliation.md")
    project.model(sql="select 1 as order_id", **block["models"][0])

    finished = project.dbt("build", code=1)

    assert not finished.has_deprecation
    results = project.artifact("run_results")["results"]
    (result,) = (r for r in results if r["unique_id"].startswith("test."))
    assert project.sql(
        f"""select failures, identifiers, accepted_identifiers, rejected_identifiers,
            problem, key_1, input_rows, accepted_rows, rejected_rows
        from {result["relation_name"]} order by key_1"""
    ) == [(2, 2, 1, 1, "in_several_states", 1, 1, 1, 1), (2, 2, 1, 1, "lost", 2, 1, 0, 0)]
    nodes = project.artifact("manifest")["macros"]
    for name in ("test_reconciliation", "test_cardinality", "guard"):
        assert nodes[f"macro.seamgate.{name}"]["description"]
