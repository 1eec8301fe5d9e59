"""seamgate compare-rules, against the rules that a real promotion recorded."""

import pytest

from contract.contracts import (
    COLUMNS,
    INVALID_AMOUNT,
    MISSING_AMOUNT,
    ORDERS,
    UNKNOWN_CUSTOMER,
    decide,
    declare,
)
from harness.docs import blocks
from harness.warehouses import Table
from seamgate.commands.compare_rules.differences import differences
from seamgate.project.contracts import read_contract

YESTERDAY = [("fine", 1, 5), ("zero", 1, 0), ("blank", 1, None), ("early", 9, 80)]
TODAY = [*YESTERDAY, *[("free", 1, 0)] * 2, ("early_zero", 9, 0), (None, 1, 1), ("N/A", 1, 1)]
POSITIVE = INVALID_AMOUNT | {"require": "amount_units > 0"}
SECOND = ORDERS | {"version": 2, "rules": [POSITIVE, UNKNOWN_CUSTOMER]}


def redeclare(project, contract):
    declare(project, "order_decisions", decide("arrivals"), contract)


def new_shop(project):
    project.load(arrivals=Table(COLUMNS, YESTERDAY), customers=Table("customer_id integer", [1]))
    redeclare(project, ORDERS)
    accepted = "select * from {{ ref('order_decisions') }} where seamgate_decision = 'accepted'"
    project.model("orders", accepted, config={"meta": {"seamgate_publish": True}})
    project.dbt("build")
    return project


@pytest.fixture(scope="module")
def shop(new_project):
    """Version 1 is published, and more has arrived since."""
    project = new_shop(new_project())
    project.seamgate("promote")
    project.load(arrivals=Table(COLUMNS, TODAY))
    return project


def test_it_shows_what_moves_and_by_which_rule_and_changes_nothing(shop):
    redeclare(shop, SECOND)
    before = shop.artifact("manifest"), shop.artifact("run_results")
    shown = shop.seamgate("compare-rules", "order_decisions")
    (documented,) = blocks("row-contract.md", "text")
    assert shown.stdout.split() == documented.split(), shown.stdout
    assert (shop.artifact("manifest"), shop.artifact("run_results")) == before
    versions = f"select seamgate_rule_version from {shop.schema}.order_decisions"
    assert shop.sql(versions) == [("1",)] * len(YESTERDAY)


@pytest.mark.engines("duckdb")
def test_under_other_keys_there_are_only_totals(shop):
    redeclare(shop, ORDERS | {"keys": "customer_id", "values": [], "rules": []})
    assert shop.seamgate("compare-rules", "order_decisions", "--against", "1", "--json").json == {
        "model": "order_decisions",
        "published": {"version": "1", "accepted": 3, "rejected": 3, "pending": 2},
        "declared": {"version": "1", "accepted": 2, "rejected": 0, "pending": 0},
        "rules_changed": True,
        "changed": ["changed: keys", "changed: values"]
        + [f"rule removed: {rule['name']}" for rule in ORDERS["rules"]],
        "moved": None,
        "moves": None,
    }


@pytest.mark.engines("duckdb")
def test_an_incremental_model_is_compared_on_all_of_its_input(shop):
    redeclare(shop, SECOND)
    whole = shop.seamgate("compare-rules", "order_decisions", "--json").json
    around = (
        "{{ config(materialized='incremental') }} select %s from (" + decide("arrivals") + ") d"
    )
    shop.write("models/order_decisions.sql", around % "*" + " where not {{ is_incremental() }}")
    assert whole["moved"] > 0
    assert shop.seamgate("compare-rules", "order_decisions", "--json").json == whole
    never = "{{ config(full_refresh=false) }}" + around % "*" + " where not {{ is_incremental() }}"
    shop.write("models/order_decisions.sql", never)
    assert "new rows only" in shop.seamgate("compare-rules", "order_decisions", code=2).text
    shop.write("models/order_decisions.sql", around % "order_id as id, seamgate_rule_version")
    assert "keep its key order_id" in shop.seamgate("compare-rules", "order_decisions", code=2).text
    redeclare(shop, SECOND)


@pytest.mark.engines("duckdb")
def test_an_incremental_model_is_said_to_keep_its_old_decisions(project):
    sql = "{{ config(materialized='incremental') }}" + decide("arrivals")
    project.model(
        "orders", "from {{ ref('decided') }}", config={"meta": {"seamgate_publish": True}}
    )
    counted = {"seamgate.rule_failures": {"name": "counted", "config": {"severity": "warn"}}}
    for contract, row in ((ORDERS | {"version": 9}, "a"), (SECOND | {"version": 10}, "b")):
        project.load(
            arrivals=Table(COLUMNS, [(row, 1, 5)]), customers=Table("customer_id int", [1])
        )
        declare(project, "decided", sql, contract, data_tests=[counted])
        project.dbt("build")
        [orders] = project.seamgate("promote", "--json").json["models"]
    assert orders["warnings"] == [
        "the contract of decided changed its rules: version 9 to 10. "
        "The rows that it has kept are as the old rules decided them"
    ]
    assert project.sql(f"select rule_version from {project.schema}_dbt_test__audit.counted") == [
        ("10",)
    ]


@pytest.mark.engines("duckdb")
def test_a_model_without_a_contract_is_refused(shop):
    refused = shop.seamgate("compare-rules", "Orders", code=2)
    assert "orders has no seamgate_contract with a version. These have one: order_d" in refused.text


@pytest.mark.engines("duckdb")
def test_before_any_release_there_is_nothing_to_compare_with(project):
    refused = new_shop(project).seamgate("compare-rules", "order_decisions", code=2)
    assert "The ledger has no rules of order_decisions" in refused.text


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"version": 2, "grain": "reworded", "keys": "ORDER_ID"}, []),
        ({"missing_values": []}, ["changed: missing_values"]),
        (
            {"rules": [UNKNOWN_CUSTOMER, POSITIVE | {"action": "record"}, MISSING_AMOUNT]},
            ["rule changed: invalid_amount (require, action)", "changed: the order of the rules"],
        ),
        (
            {"rules": [MISSING_AMOUNT | {"name": "blank"}, INVALID_AMOUNT, UNKNOWN_CUSTOMER]},
            ["rule removed: missing_amount", "rule added: blank"],
        ),
    ],
)
def test_the_differences_in_words(changes, expected):
    old, new = (read_contract({"seamgate_contract": c}) for c in (ORDERS, ORDERS | changes))
    assert differences(old, new) == expected
