"""Which dbt runs compare the model's rows with the predicted ones."""

import pytest

from harness.warehouses import Table

CHECK = {
    "seamgate.cardinality": {
        "name": "seam",
        "arguments": {
            "left": "ref('orders')",
            "right": "ref('customers')",
            "relationship": "many_to_one",
        },
    }
}


def measured(project, *command):
    project.dbt(*command, code=None)
    results = project.artifact("run_results")["results"]
    (result,) = (r for r in results if r["unique_id"].startswith("test.shop.seam"))
    query = f"select predicted_rows, actual_rows from {result['relation_name']}"
    return result["status"], *project.sql(query)[0]


@pytest.fixture
def shop(project):
    project.load(orders=Table("k integer", [1, 2]), customers=Table("k integer", [1, 2]))
    project.model("landed", "select k from {{ source('raw', 'orders') }}")
    project.model(
        "orders", "{{ config(materialized='ephemeral') }} select k from {{ ref('landed') }}"
    )
    project.model("customers", "select k from {{ source('raw', 'customers') }}")
    project.model(
        "fact",
        "select k from {{ ref('orders') }} left join {{ ref('customers') }} using (k)",
        columns=[{"name": "k", "data_tests": [CHECK]}],
    )
    return project


def test_only_a_run_that_rebuilt_an_input_without_the_model_skips_the_comparison(shop):
    # As in slim CI, the model does not even exist.
    assert measured(shop, "build", "-s", "landed", "customers") == ("pass", 2, None)
    assert measured(shop, "build") == ("pass", 2, 2)

    shop.load(orders=Table("k integer", [1, 2, 2]))
    assert measured(shop, "build", "-s", "landed", "seam") == ("pass", 3, None)
    assert measured(shop, "test", "-s", "customers") == ("fail", 3, 2)
    assert measured(shop, "retry") == ("fail", 3, 2)
    assert measured(shop, "build", "-s", "seam") == ("fail", 3, 2)

    shop.load(customers=Table("k integer", [1, 1, 2]))
    assert measured(shop, "build", "-s", "customers") == ("fail", 4, None)


def test_an_unquoted_source_may_be_in_another_letter_case(project):
    project.warehouse.load({"orders": Table("k integer", [1, 1])})
    side = "source('raw', 'ORDERS')"
    arguments = {"left": side, "right": side, "keys": "K", "relationship": "many_to_one"}
    check = {"seamgate.cardinality": {"name": "seam", "arguments": arguments}}
    source = {"name": "raw", "schema": project.warehouse.raw, "quoting": {"identifier": False}}
    tables = [{"name": "ORDERS", "data_tests": [check]}]
    project.write("models/raw.yml", {"sources": [source | {"tables": tables}]})
    assert measured(project, "test") == ("fail", 4, 2)


@pytest.mark.engines("duckdb", "postgres")
def test_an_ephemeral_input_is_read_as_dbt_would_read_it(project):
    """Through the project's own `ref`, from a deferred parent, and under --empty."""
    project.load(rows=Table('"orderId" integer', [1, 1]))
    own = "{% macro ref() %}{{ return(builtins.ref(*varargs, **kwargs)) }}{% endmacro %}"
    project.write("macros/ref.sql", own)
    project.model("parent", "select * from {{ source('raw', 'rows') }}")
    project.model(
        "staged", "select * from {{ ref('parent') }}", config={"materialized": "ephemeral"}
    )
    sides = dict.fromkeys(["left", "right"], "ref('staged')")
    arguments = sides | {"keys": "orderid", "relationship": "many_to_one", "output": "at_most"}
    check = {"seamgate.cardinality": {"name": "seam", "arguments": arguments}}
    project.model("joined", "select * from {{ ref('staged') }}", data_tests=[check])
    assert measured(project, "build") == ("fail", 4, 2)

    (project.folder / "target").rename(project.folder / "state")
    project.profile(dev=project.warehouse.output() | {"schema": f"{project.schema}_dev"})
    deferred = ("build", "-t", "dev", "-s", "joined", "--defer", "--state", "state")
    assert measured(project, *deferred) == ("fail", 4, 2)
    assert measured(project, *deferred, "--empty") == ("pass", 0, 0)
