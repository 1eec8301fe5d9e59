"""examples/orders builds and publishes, and does what its README says."""

import pytest

from example.orders import copy_example, edit
from harness.gate import promote

PUBLISHED = ("fct_orders", "pending_orders", "rejected_orders", "revenue")
# The accepted orders, and their cents.
SERVED = (113, 754_850)


def served(project):
    totals = "select count(*), sum(amount_units) from {}_published.fct_orders"
    revenue = "select sum(order_count), sum(revenue_units) from {}_published.revenue"
    return [project.sql(query.format(project.schema))[0] for query in (totals, revenue)]


@pytest.fixture(scope="module")
def shop(new_project):
    project = copy_example(new_project())
    project.dbt("build")
    assert {r["status"] for r in project.artifact("run_results")["results"]} == {"success", "pass"}
    assert promote(project) == dict.fromkeys(PUBLISHED, "published")
    return project


@pytest.mark.smoke
def test_each_odd_arrival_gets_its_decision(shop):
    odd = shop.sql(
        "select order_id, seamgate_decision, seamgate_reasons, seamgate_arrivals"
        f" from {shop.schema}.order_decisions"
        " where seamgate_reasons is not null or seamgate_arrivals > 1 or amount_units = 0"
        " order by order_id nulls last"
    )
    assert odd == [
        ("A1026", "accepted", None, 2),
        ("A1052", "accepted", None, 2),
        ("A1063", "accepted", "large_amount", 1),
        ("A1077", "rejected", "conflicting_values", 2),
        ("A1080", "rejected", "missing_amount", 1),
        ("A1096", "rejected", "invalid_amount", 1),
        ("A1099", "accepted", None, 1),
        ("A1107", "pending", "unknown_customer", 1),
        (None, "rejected", "missing_identifier", 1),
    ]
    assert served(shop) == [SERVED] * 2


@pytest.mark.smoke("spark")
def test_a_repeated_customer_holds_revenue_and_is_named_until_it_is_mended(shop):
    copy_example(shop)
    edit(shop, "seeds/customer_list.csv", "5,Elm", "4,Dogwood Cycles,south\n5,Elm")
    shop.dbt("build", code=1)
    assert promote(shop, code=1) == {
        "fct_orders": "check_failed",
        "revenue": "upstream_held",
        "pending_orders": "published",
        "rejected_orders": "published",
    }
    assert served(shop) == [SERVED] * 2
    assert "one_customer_per_order" in shop.seamgate("explain", "fct_orders").text

    copy_example(shop)
    shop.dbt("build")
    assert promote(shop) == dict.fromkeys(PUBLISHED, "published")
    assert served(shop) == [SERVED] * 2


@pytest.mark.engines("duckdb", "postgres")
def test_a_lost_arrival_holds_everything_and_its_day_is_named(shop):
    copy_example(shop)
    edit(shop, "seeds/order_arrivals.csv", "A1002,6,6550,2025-03-03,2025-03-03\n", "")
    shop.dbt("build", code=1)
    assert promote(shop, code=1) == dict.fromkeys(PUBLISHED, "upstream_held")
    assert "2025-03-03" in shop.seamgate("explain", "revenue").text


@pytest.mark.engines("duckdb")
def test_a_misspelt_region_holds_the_whole_group(shop):
    copy_example(shop)
    edit(shop, "seeds/customer_list.csv", "Bakery,north", "Bakery,north.")
    shop.dbt("build", code=1)
    found = promote(shop, code=1)
    assert (found["revenue"], found["fct_orders"]) == ("check_failed", "group_held")
