"""A wrong contract is a compile error of its own model, and names the place."""

import pytest

from contract.contracts import (
    COLUMNS,
    INVALID_AMOUNT,
    ORDERS,
    UNKNOWN_CUSTOMER,
    decide,
    declare,
    results,
)
from harness.warehouses import Table


def amount(**changes):
    return {"rules": [INVALID_AMOUNT | changes]}


def customer(**changes):
    return {"rules": [INVALID_AMOUNT, UNKNOWN_CUSTOMER | changes]}


WRONG_CONTRACTS = {
    "unknown_key": ({"rule": []}, "unknown key `rule`. The known ones are: version,"),
    "no_version": ({"version": None}, "`version` is missing"),
    "no_keys": ({"keys": []}, "`keys` is []"),
    "unknown_conflict": ({"on_conflict": "first"}, "'first'. It must be one of: reject, latest"),
    "latest_alone": ({"on_conflict": "latest"}, "`order_by` is missing"),
    "ascending": ({"order_by": "amount_units asc"}, "with no direction"),
    "yaml_boolean": ({"missing_values": [False]}, "a list of quoted texts"),
    "key_column": ({"keys": "order_no"}, "`keys` reads the column `order_no`, which arrivals"),
    "value_column": ({"values": ["amount"]}, "`values` reads the column `amount`"),
    "order_column": ({"order_by": "sent"}, "`order_by` reads the column `sent`"),
    "rule_as_text": ({"rules": ["amount_units > 0"]}, "rule 1: `rules` is 'amount_units > 0'"),
    "rule_key": (amount(requires="x"), "rule 1 (invalid_amount): unknown key `requires`"),
    "rule_action": (customer(action="drop"), "rule 2 (unknown_customer): `action` is 'drop'"),
    "rule_repeated": (customer(name="Invalid_Amount"), "rule 2: `name` is 'Invalid_Amount'"),
    "rule_built_in": (amount(name="conflicting_values"), "rule 1: `name` is 'conflicting_values'"),
    "rule_unnamed": (amount(name=None), "rule 1: `name` is missing"),
    "rule_name_sql": (amount(name="it's, bad"), "letters, digits and underscores"),
    "rule_name_long": (amount(name="é" * 29), "at most 56 bytes"),
    "rule_of_no_kind": (amount(require=None), "exactly one of `require` and `exists_in`"),
    "rule_of_two_kinds": (customer(require="true"), "exactly one of `require` and `exists_in`"),
    "rule_list": (amount(require=["a", "b"]), "one SQL condition"),
    "rule_allow_null": (amount(allow_null="maybe"), "`allow_null` is 'maybe'"),
    "rule_column": (
        amount(require="amount_units > 0 and abs(amout) < 9"),
        "rule 1 (invalid_amount): `require` reads the column `amout`",
    ),
    "applies_column": (amount(applies_when="sent > date '2020-01-01'"), "the column `sent`"),
    "reference_absent": (customer(exists_in="shops"), "passed to seamgate.decide: customers"),
    "reference_column": (customer(reference_keys="id"), "in customers: `reference_keys` reads"),
    "reference_arity": (customer(reference_keys=["a", "b"]), "as many as `keys`: 1"),
}
ARRIVALS = "source('raw', 'arrivals')"
WRONG_CALLS = {
    "input_as_text": ("decide('arrivals')", "`input` is 'arrivals'. It must be a ref()"),
    "unknown_argument": (f"decide({ARRIVALS}, refs={{}})", "unknown argument `refs`"),
    "no_references": (f"decide({ARRIVALS})", "none was passed"),
    "bare_reference": (f"decide({ARRIVALS}, {ARRIVALS})", "It must be a map such as"),
    "unrendered_input": ("decide(ref('staged'))", "`columns` is missing"),
    "decided_twice": ("decide(ref('right_contract'))", "the prefix seamgate_ is reserved"),
    "violations_of_raw": (f"violations({ARRIVALS})", "a model that has a seamgate_contract"),
}
# None of these names a missing column, whatever it may look like.
RIGHT_CONDITIONS = [
    "AMOUNT_UNITS not between -1 and 1e3",
    "order_id not in ('a > b', 'it''s or x') /* nor = this */",
    "cast(amount_units as double precision) > 0.5",
    "current_date - interval '1' day > date '2020-01-01'",
    "extract(year from current_date) > 2000",
    "case when amount_units > 0 then true else false end",
    "customer_id is not distinct from amount_units",
    "trim(both 'x' from order_id) like 'a%' escape '!'",
    "amount_units in (select n from (values (1)) as allowed(n))",
]


@pytest.fixture(scope="module")
def ran(new_project):
    project = new_project()
    project.load(arrivals=Table(COLUMNS, [("a", 1, 1)]), customers=Table("customer_id integer"))
    for name, (changes, _) in WRONG_CONTRACTS.items():
        declare(project, name, decide("arrivals"), ORDERS | changes)
    for name, (call, _) in WRONG_CALLS.items():
        declare(project, name, f"{{{{ seamgate.{call} }}}}", ORDERS)
    project.model("no_contract", decide("arrivals"))
    staged = f"select * from {{{{ {ARRIVALS} }}}} -- {{{{ config.get('materialized') }}}}"
    project.model("staged", staged, config={"materialized": "ephemeral"})
    conditions = map(project.warehouse.expression, RIGHT_CONDITIONS)
    rules = [{"name": f"rule_{n}", "require": sql} for n, sql in enumerate(conditions)]
    declare(project, "right_contract", decide("arrivals"), ORDERS | {"rules": rules})
    project.dbt("run", code=1)
    return results(project)


EXPECTED = {name: text for name, (_, text) in (WRONG_CONTRACTS | WRONG_CALLS).items()}
EXPECTED["no_contract"] = "`config.meta.seamgate_contract` is missing"


@pytest.mark.parametrize("name", EXPECTED)
def test_the_error_names_the_model_and_the_place(ran, name):
    message = ran[name]["message"]
    assert message.startswith("Compilation Error")
    assert f" {name}" in message.splitlines()[1]
    assert EXPECTED[name] in message


def test_a_right_contract_beside_them_builds(ran):
    assert ran["right_contract"]["status"] == "success", ran["right_contract"]["message"]
