"""The fingerprint changes with the rules, and with nothing else."""

import pytest

from contract.contracts import INVALID_AMOUNT, MISSING_AMOUNT, ORDERS, UNKNOWN_CUSTOMER
from seamgate.project.contracts import read_contract


def fingerprint(changes):
    return read_contract({"seamgate_contract": ORDERS | changes}).fingerprint


def amount(**changes):
    return {"rules": [MISSING_AMOUNT, INVALID_AMOUNT | changes, UNKNOWN_CUSTOMER]}


def customer(**changes):
    return {"rules": [MISSING_AMOUNT, INVALID_AMOUNT, UNKNOWN_CUSTOMER | changes]}


def test_the_fingerprint_that_ledgers_hold_never_changes():
    assert fingerprint({}) == "1ba23ab7ea0422012470b5a322d357df7880d3915e38dc2204785297443fd77a"


@pytest.mark.parametrize(
    ("sql", "stored"),
    [
        ("a>=1.5e3 and b<>'It''s -- A' /* why */ -- not", "5383286ffe2ff139"),
        ("E'\\'A' || N'b' || $t$C'$t$ = \"D\".e::Text", "b0d1380978c7ed29"),
        ("show is not NULL order  by x", "23886773dbede48f"),
    ],
)
def test_sql_has_the_fingerprint_that_format_1_stored(sql, stored):
    assert fingerprint(amount(require=sql)).startswith(stored)


def test_sql_that_cannot_be_read_is_taken_as_it_is():
    assert fingerprint(amount(require="a = 'b")) != fingerprint(amount(require="a = 'c"))


@pytest.mark.parametrize(
    "changes",
    [
        {"version": 2, "grain": "an order", "description": "Reworded."},
        {"keys": "ORDER_ID", "values": ["amount_units", "customer_id"]},
        {"on_conflict": None, "order_by": [], "missing_values": ["N/A", ""]},
        amount(require="AMOUNT_UNITS\n  >=0  -- it's fine", description="Zero is allowed."),
        amount(action="Reject", allow_null="true"),
        customer(keys="customer_id", reference_keys=["customer_id"], allow_null=False),
        {"rules": [dict(reversed(rule.items())) for rule in ORDERS["rules"]]},
    ],
)
def test_another_spelling_is_no_change(changes):
    assert fingerprint(changes) == fingerprint({})


def test_every_change_of_meaning_has_its_own_fingerprint():
    changes = [
        {},
        {"keys": ["order_id", "customer_id"]},
        {"values": ["amount_units"]},
        {"values": []},
        {"values": None},
        {"order_by": ["a", "b"]},
        {"order_by": ["b", "a"]},
        {"on_conflict": "latest", "order_by": ["a", "b"]},
        {"missing_values": ["", "n/a"]},
        {"rules": ORDERS["rules"][::-1]},
        {"rules": ORDERS["rules"][:2]},
        amount(name="negative_amount"),
        amount(action="record"),
        amount(allow_null=False),
        amount(applies_when="sent > 1"),
        *(amount(require=f"code = {text}") for text in ("'a b'", "'a  b'", "'A b'", "'a--b'")),
        *(amount(require=f"code = {text}") for text in ("'a--c'", "$$a$$", "$$A$$", '"A"', '"a"')),
        *(amount(require=f"code = E'\\' {text}'") for text in "aA"),
        customer(exists_in="accounts"),
        customer(keys="payer_id"),
        customer(reference_keys="id"),
        customer(reference_where="is_active"),
    ]
    assert len({fingerprint(change) for change in changes}) == len(changes)


def test_the_version_is_text_and_the_definition_is_as_declared():
    contract = read_contract({"seamgate_contract": ORDERS})
    assert (contract.version, contract.definition) == ("1", ORDERS)


@pytest.mark.parametrize("declared", [None, "v1", [ORDERS], {}, {"keys": "id"}])
def test_what_has_no_version_is_no_contract(declared):
    assert read_contract({"seamgate_contract": declared}) is None


@pytest.mark.parametrize("junk", [3, "x", [None, [1]], {"a": {1: 2}}, [{"keys": {"a": 1}}]])
def test_a_malformed_contract_is_read_without_raising(junk):
    declared = dict.fromkeys([*ORDERS, "order_by", "unknown"], junk)
    assert read_contract({"seamgate_contract": declared}).fingerprint != fingerprint({})
