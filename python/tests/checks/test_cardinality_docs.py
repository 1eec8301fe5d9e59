"""The examples of docs/cardinality.md, with the output that the page shows."""

import pytest

from harness.docs import blocks, yaml_blocks
from harness.warehouses import Table

PAGE = "cardinality.md"
JOIN = """select o.customer_id from {{{{ ref('orders') }}}} as o
    left join {{{{ ref('customers') }}}} as c on c.customer_id = o.customer_id and {}"""

PRICED = """select s.* from {{ ref('sales') }} as s left join {{ ref('prices') }} as p
    on p.product_id = s.product_id and s.sold_on between p.valid_from and p.valid_to"""
BY_SHOP = """with all_shops as (select 1 as shop_id union all select 2),
    joined as (select shop_id from {{ ref('sales') }} left join all_shops using (shop_id))
    select shop_id, count(*) as n from joined group by shop_id"""


@pytest.fixture(scope="module")
def run(new_project):
    project = new_project()
    project.load(
        orders=Table("customer_id integer", [1, 1, 1, 2]),
        customers=Table(
            "customer_id integer, is_current boolean", [(1, True), (1, False), (2, False)]
        ),
        sales=Table(
            "product_id integer, shop_id integer, sold_on integer", [(1, 1, n) for n in range(20)]
        ),
        prices=Table(
            "product_id integer, valid_from integer, valid_to integer", [(1, 0, 9), (1, 7, 30)]
        ),
    )
    for name in ("orders", "customers", "sales", "prices"):
        project.model(name, f"select * from {{{{ source('raw', '{name}') }}}}")
    # The page declares one model three ways, so each gets a name of its own.
    conditions = {"plain": "true", "current": "is_current", "fct_orders": "true"}
    plain, current, ranged, of_ctes, packaged, guarded = yaml_blocks(PAGE)
    for (name, on), block in zip(conditions.items(), (plain, current, guarded), strict=True):
        project.model(sql=JOIN.format(on), **block["models"][0] | {"name": name})
    project.model(sql=PRICED, **ranged["models"][0])
    project.model(sql=BY_SHOP, **of_ctes["models"][0])
    project.write("models/packages.yml", packaged)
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


@pytest.mark.smoke("snowflake", "bigquery")
def test_a_range_and_a_cte(run):
    totals = "failures, predicted_rows, actual_rows"
    assert stored(run, "fct_sales", totals) == ("fail", [(3, 23, 23)] * 3)
    assert stored(run, "revenue_by_shop", totals) == ("pass", [(0, 20, 20)])


@pytest.mark.smoke
def test_the_guard(run):
    lines = [line.strip() for line in run[1]["model.shop.fct_orders"]["message"].splitlines()]
    assert lines[-4:-1] == [line.strip() for line in blocks(PAGE, "text")[0].splitlines()]
    assert lines[-1].startswith("seamgate_guard: {")
