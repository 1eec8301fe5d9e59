"""The examples of docs/cardinality.md, with the output that the page shows."""

import pytest

from harness.docs import blocks, yaml_blocks
from harness.warehouses import Table

PAGE = "cardinality.md"
JOIN = """select o.customer_id from {{{{ ref('orders') }}}} as o
    left join {{{{ ref('customers') }}}} as c on c.customer_id = o.customer_id and {}"""


@pytest.fixture(scope="module")
def run(new_project):
    project = new_project()
    project.load(
        orders=Table("customer_id integer", [1, 1, 1, 2]),
        customers=Table(
            "customer_id integer, is_current boolean", [(1, True), (1, False), (2, False)]
        ),
    )
    for name in ("orders", "customers"):
        project.model(name, f"select * from {{{{ source('raw', '{name}') }}}}")
    # The page declares one model three ways, so each gets a name of its own.
    conditions = {"plain": "true", "current": "is_current", "fct_orders": "true"}
    for (name, condition), block in zip(conditions.items(), yaml_blocks(PAGE), strict=True):
        project.model(sql=JOIN.format(condition), **block["models"][0] | {"name": name})
    project.dbt("build", code=1)
    return project, {r["unique_id"]: r for r in project.artifact("run_results")["results"]}


def stored(run, model, columns):
    (result,) = (r for key, r in run[1].items() if f".seamgate_cardinality_{model}_" in key)
    return result["status"], run[0].sql(f"select {columns} from {result['relation_name']}")


def test_the_first_example(run):
    totals = "failures, left_rows, right_rows, predicted_rows, actual_rows"
    assert stored(run, "plain", totals + ", problem, key_1, left_count, right_count") == (
        "fail",
        [(5, 4, 3, 7, 7, "duplicate_right_key", 1, 3, 2)],
    )


def test_a_filter_and_a_threshold(run):
    found = stored(run, "current", "failures, problem, key_1")
    assert found == ("fail", [(1, "unmatched_left_key", 2)])


@pytest.mark.smoke
def test_the_guard(run):
    lines = [line.strip() for line in run[1]["model.shop.fct_orders"]["message"].splitlines()]
    assert lines[-4:-1] == [line.strip() for line in blocks(PAGE, "text")[0].splitlines()]
    assert lines[-1].startswith("seamgate_guard: {")
