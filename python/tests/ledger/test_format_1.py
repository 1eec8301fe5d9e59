"""A warehouse that format 1 left behind opens whole. format_1.sql is never regenerated.

Its story, on the project below:

1. Orders 1 and 2 are published, as release 1.
2. A customer is listed twice. `fct` is held, overridden, and published in release 3.
3. Order 3 arrives, is published as release 4, and is rolled back.
4. `events` still has order 3, is held for that, and is reset.
5. The customer is listed twice again, and `fct` is left held.
"""

from pathlib import Path

import pytest

from harness.gate import appending, ledger, promote, published, served, source
from harness.warehouses import Table

pytestmark = pytest.mark.engines("duckdb")
JOIN = (
    "select o.id from {{ source('raw', 'orders') }} as o "
    "left join {{ source('raw', 'customers') }} as c on o.customer = c.customer"
)
SEAM = {
    "left": "source('raw', 'orders')",
    "right": "source('raw', 'customers')",
    "keys": "customer",
    "relationship": "many_to_one",
}


def deliver(project, orders, customers):
    project.load(
        orders=Table("id integer, customer varchar", [(n, "a") for n in orders]),
        customers=Table("customer varchar", list(customers)),
    )


def declare(project):
    project.schema = project.warehouse.schema = "shop"
    project.warehouse.raw = "shop_raw"
    project.profile()
    seam = {"seamgate.cardinality": {"name": "one_customer", "arguments": SEAM}}
    project.model("fct", JOIN, config=published(owner="finance"), data_tests=[seam])
    project.model("events", appending(source("orders")), config=published("incremental"))


@pytest.fixture
def project(project):
    declare(project)
    project.sql(Path(__file__).with_name("format_1.sql").read_text("utf-8"))
    return project


def test_it_is_read_with_no_artifacts(project):
    assert (served(project, "events"), served(project, "fct")) == ([1, 2], [1, 1, 2, 2])
    assert served(project, "seamgate_status", "model, release, is_held") == [
        ("events", 5, False),
        ("fct", 5, True),
    ]
    status = project.seamgate("status", "--json", code=1).json["models"]
    assert [(m["name"], m["release"], m["held"]) for m in status] == [
        ("events", 5, False),
        ("fct", 5, True),
    ]
    explained = project.seamgate("explain", "fct").text
    assert "one_customer failed, with 4 failures" in explained
    assert "shop_seamgate_quarantine.c7_fct_16c27d24" in explained
    history = project.seamgate("history").text
    assert "it's known" in history and "order 3 is a test" in history


def test_its_releases_can_be_served_again(project):
    project.seamgate("rollback", "--to", "1", "--reason", "before the repeated customer")
    assert (served(project, "events"), served(project, "fct")) == ([1, 2], [1, 2])


def test_the_next_night_goes_on_from_it(project):
    holds = ledger(project, "holds")
    deliver(project, [1, 2, 4], "a")
    project.dbt("build")
    assert promote(project) == {"events": "published", "fct": "published"}
    assert served(project, "events") == served(project, "fct") == [1, 2, 4]
    assert served(project, "seamgate_status", "release") == [6, 6]
    assert ledger(project, "holds", ", ".join(holds[0])) == holds
    set_aside = "select id from shop_seamgate_quarantine.k8_events_2536a640 order by id"
    assert project.sql(set_aside) == [(1,), (2,), (3,)]


def test_the_check_that_held_it_is_remembered(project):
    deliver(project, [1, 2], "aa")
    project.model("fct", JOIN, config=published(owner="finance"))
    project.dbt("build")
    assert promote(project, code=1) == {"events": "published", "fct": "check_removed"}


def test_and_under_a_new_name_for_the_model(project):
    deliver(project, [1, 2], "aa")
    for path in (project.folder / "models").glob("*fct.*"):
        path.unlink()
    project.model("renamed", JOIN, config=published(owner="finance") | {"alias": "fct"})
    project.dbt("build")
    assert promote(project, code=1) == {"events": "published", "renamed": "check_removed"}
    assert "it's known" in project.seamgate("history", "renamed").text
