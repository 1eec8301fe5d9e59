"""seamgate.rule_failures counts identifiers, and totals them by reason."""

import pytest

from contract.contracts import COLUMNS, ORDERS, decide, declare, results
from harness.cases import Outcome
from harness.warehouses import Table
from seamgate.checks.finding import Measurement
from seamgate.checks.rule_failures import describe

LARGE = {"name": "Large", "require": "amount_units < 50", "allow_null": True, "action": "record"}
CONTRACT = ORDERS | {"keys": "Order_ID", "rules": [*ORDERS["rules"], LARGE]}
ARRIVALS = [
    ("fine", 1, 1),
    ("large", 1, 99),
    ("early", 9, 80),
    *[("both", 9, -5)] * 3,
    ("negative", 1, -1),
    ("blank", 1, None),
    (None, 1, 1),
    ("N/A", 1, 1),
]
CHECKS = {
    "kept_out": ({}, {}),
    "rejections": ({"decisions": "Rejected"}, {}),
    "one_rule": ({"rules": ["unknown_customer"]}, {}),
    "two_rules": ({"rules": ["large", "unknown_customer"]}, {}),
    "noted": ({"decisions": ["accepted"]}, {}),
    "clean": ({"rules": "conflicting_values"}, {}),
    "little_evidence": ({"evidence": 2}, {"limit": 1}),
    "no_evidence": ({"evidence": 0}, {}),
    "blank_evidence": ({"evidence": None}, {}),
    "share": ({}, {"error_if": "> 0.8 * max(identifiers)"}),
    "filtered": ({}, {"where": "customer_id = 9"}),
    "wrong_rule": ({"rules": ["invalid"]}, {}),
    "wrong_decision": ({"decisions": ["reject"]}, {}),
    "no_rules": ({"rules": []}, {}),
    "wrong_argument": ({"rule": "large"}, {}),
}
REASONS = [
    f"reason_{name}"
    for name in ("missing_identifier", "conflicting_values", "missing_amount", "invalid_amount")
] + ["reason_unknown_customer", "reason_large"]


def check(name, arguments, config):
    return {"seamgate.rule_failures": {"name": name, "arguments": arguments, "config": config}}


@pytest.fixture(scope="module")
def outcomes(new_project):
    project = new_project()
    project.load(
        arrivals=Table(COLUMNS, ARRIVALS),
        no_arrivals=Table(COLUMNS),
        customers=Table("customer_id integer", [1]),
    )
    checks = [check(name, *declared) for name, declared in CHECKS.items()]
    declare(project, "decisions", decide("arrivals"), CONTRACT, data_tests=checks)
    declare(
        project, "nothing", decide("no_arrivals"), CONTRACT, data_tests=[check("empty", {}, {})]
    )
    project.model("plain", "select 1 as id", data_tests=[check("no_contract", {}, {})])
    project.dbt("build", code=1)
    found = results(project)
    stored = [name for name, r in found.items() if r["status"] in ("pass", "warn", "fail")]
    rows = project.warehouse.each([f"select * from {found[n]['relation_name']}" for n in stored])
    rows = dict(zip(stored, rows, strict=True))
    return {
        name: Outcome(r["status"], r["failures"], r["message"], r["compiled_code"], rows.get(name))
        for name, r in found.items()
    }


@pytest.mark.parametrize(
    ("name", "status", "by_reason"),
    [
        ("kept_out", "fail", (2, 0, 1, 2, 1, 0)),
        ("rejections", "fail", (2, 0, 1, 2, 0, 0)),
        ("one_rule", "fail", (0, 0, 0, 0, 2, 0)),
        ("two_rules", "fail", (0, 0, 0, 0, 2, 1)),
        ("noted", "fail", (0, 0, 0, 0, 0, 1)),
        ("clean", "pass", (0, 0, 0, 0, 0, 0)),
        ("little_evidence", "fail", (2, 0, 1, 2, 1, 0)),
        ("no_evidence", "fail", (2, 0, 1, 2, 1, 0)),
        ("share", "warn", (2, 0, 1, 2, 1, 0)),
        ("filtered", "fail", (0, 0, 0, 1, 1, 0)),
        ("empty", "pass", (0, 0, 0, 0, 0, 0)),
    ],
)
def test_the_reasons_add_up_to_the_failures(outcomes, name, status, by_reason):
    outcome = outcomes[name]
    assert (outcome.status, outcome.failures) == (status, sum(by_reason)), outcome.message
    assert outcome.totals("failures", *REASONS) == (sum(by_reason), *by_reason)


def test_the_other_totals_cover_the_whole_model(outcomes):
    names = ["identifiers", "arrivals", "accepted_identifiers", "rejected_identifiers"]
    names += ["pending_identifiers", "rule_version"]
    assert outcomes["one_rule"].totals(*names) == (8, 10, 2, 5, 1, "1")
    assert outcomes["empty"].totals(*names) == (0, 0, 0, 0, 0, None)


def test_evidence_is_the_worst_identifiers(outcomes):
    names = ("problem", "key_1", "decision", "reasons", "arrival_count")
    worst = ("invalid_amount", "both", "rejected", "invalid_amount,unknown_customer", 3)
    assert outcomes["little_evidence"].evidence(*names) == [worst]
    assert len(outcomes["blank_evidence"].rows) == 5
    assert sorted(outcomes["kept_out"].evidence(*names), key=str) == [
        worst,
        ("invalid_amount", "negative", "rejected", "invalid_amount", 1),
        ("missing_amount", "blank", "rejected", "missing_amount", 1),
        ("missing_identifier", None, "rejected", "missing_identifier", 2),
        ("unknown_customer", "early", "pending", "unknown_customer,Large", 1),
    ]


@pytest.mark.parametrize("name", ["clean", "empty", "no_evidence"])
def test_without_evidence_there_is_one_row_of_totals(outcomes, name):
    assert [(row["problem"], row["decision"]) for row in outcomes[name].rows] == [(None, None)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("wrong_rule", "`rules` is 'invalid'. It must be one of: missing_identifier,"),
        ("wrong_decision", "one of: accepted, rejected, pending"),
        ("no_rules", "`rules` is []"),
        ("wrong_argument", "unknown argument `rule`"),
        ("no_contract", "declare it on a model that has a seamgate_contract"),
    ],
)
def test_a_wrong_argument_is_a_compile_error(outcomes, name, text):
    assert outcomes[name].status == "error"
    assert text in outcomes[name].message


def finding(outcomes, name):
    rows = outcomes[name].rows
    columns = list(rows[0])
    split = columns.index("problem")
    totals = {column: rows[0][column] for column in columns[:split]}
    evidence = [{column: row[column] for column in columns[split:]} for row in rows]
    arguments = CHECKS[name][0]
    return describe(Measurement(arguments, totals, [row for row in evidence if row["problem"]]))


def test_a_failure_in_words(outcomes):
    found = finding(outcomes, "kept_out")
    assert found.declared == "counts the identifiers that are rejected or pending"
    assert found.measured == [
        "6 of 8 identifiers counted (75%)",
        "by reason: missing_identifier 2, invalid_amount 2, missing_amount 1, unknown_customer 1",
        "10 arrivals: 2 identifiers accepted, 5 rejected, 1 pending, under rule version 1",
    ]
    assert found.columns == ["reason", "identifier", "decision", "all reasons", "arrivals"]
    assert [row[1] for row in found.rows] == ["both", None, "blank", "negative", "early"]
    assert found.fitting_config == {}


def test_a_pass_in_words(outcomes):
    found = finding(outcomes, "clean")
    assert found.declared == "counts the identifiers that break conflicting_values"
    assert found.measured[0] == "0 of 8 identifiers counted (0%)"
    assert (found.rows, found.fitting_config) == ([], {})
