"""seamgate.decide and seamgate.violations on small, named cases, all built in one dbt run."""

import re
from datetime import date

import pytest

from contract.contracts import (
    COLUMNS,
    INVALID_AMOUNT,
    ORDERS,
    UNKNOWN_CUSTOMER,
    decide,
    declare,
    equation,
    results,
    rows_of,
)
from harness.warehouses import Table

ARRIVALS = [
    ("zero", 1, 0),
    ("early", 9, 80),
    ("both", 9, -5),
    ("blank", 1, None),
    *[("retried", None, 7)] * 3,
    ("conflict", 1, 10),
    ("conflict", 1, None),
    ("listed_twice", 2, 5),
    *[(None, 1, 1)] * 2,
    ("N/A", 1, 2),
    ("", 9, 3),
]
CORRECTIONS = [
    ("corrected", 1, 10, "2020-01-01"),
    ("corrected", 1, 20, "2020-01-02"),
    ("tied", 1, 10, "2020-01-02"),
    ("tied", 1, 20, "2020-01-02"),
    ("settled", 1, 10, "2020-01-01"),
    ("settled", 1, 20, "2020-01-01"),
    *[("settled", 1, 30, "2020-01-02")] * 2,
    ("undated", 1, 10, None),
    ("undated", 1, 20, "2020-01-01"),
    ("old", 1, -1, "2020-01-01"),
    ("new", 1, -1, "2020-01-02"),
    ("dateless", 1, -1, None),
    ("resent", 1, -1, "2020-01-01"),
    ("resent", 1, -1, "2020-01-02"),
]
VERSION = "v'2 <b> 100%"
# What the engine cannot sort, or cannot cast to text.
PAYLOADS = {
    "duckdb": ["map([1], [2])"],
    "postgres": ["'{}'::json", "'$.a'::jsonpath", "'7'::xid"],
    "trino": [
        "map(array[1], array[2])",
        "cast(row(from_unixtime(0), null) as row(sent timestamp(6) with time zone, who uuid))",
        "array[cast(row(x'c0ff', 1) as row(digest varbinary, n integer))]",
    ],
    "snowflake": ["object_construct('a', 2)"],
    "bigquery": ["[1, 2]"],
    "spark": ["array(1, 2)"],
}


def with_rules(*rules):
    return ORDERS | {"rules": list(rules)}


MODELS = {
    "decisions": (decide("arrivals"), ORDERS),
    "strict": (
        decide("arrivals"),
        with_rules(
            INVALID_AMOUNT | {"require": "amount_units > 0 -- zero is a mistake"},
            UNKNOWN_CUSTOMER | {"action": "Reject", "allow_null": True},
        ),
    ),
    "lenient": (
        decide("arrivals"),
        with_rules(
            UNKNOWN_CUSTOMER | {"action": "record"},
            {"name": "trop_élevé", "require": "amount_units < 50", "action": "record"},
        ),
    ),
    "next_day": (decide("arrivals", customers="more_customers"), ORDERS),
    "active": (
        decide("arrivals", customers="accounts"),
        with_rules(UNKNOWN_CUSTOMER | {"reference_keys": "ID", "reference_where": "is_active"}),
    ),
    "nothing": (decide("no_arrivals"), ORDERS),
    "newest": (decide("corrections"), ORDERS | {"on_conflict": "latest", "order_by": "sent DESC"}),
    "from_now_on": (
        decide("corrections"),
        with_rules(INVALID_AMOUNT | {"applies_when": "sent >= date '2020-01-02'"}),
    ),
    "awkward": (
        decide("awkward"),
        {
            "version": VERSION,
            "keys": ["order id", '"Group"'],
            "values": "NOTE",
            "missing_values": "it's",
        },
    ),
    "by_expression": (
        decide("spellings"),
        {"version": 1, "keys": "lower(trim(code))", "values": [], "missing_values": "N/A"},
    ),
    "typed": (
        decide("sentinels"),
        {
            "version": 1,
            "keys": "id",
            "on_conflict": "latest",
            "order_by": "sent",
            "missing_values": ["N/A", -999, "1900-01-01"],
        },
    ),
    "typed_expression": (
        decide("sentinels"),
        {
            "version": 1,
            "keys": "id",
            "on_conflict": "latest",
            "order_by": "coalesce(cost, 0) * -1",
            "missing_values": 999,
        },
    ),
    "all_columns": (
        "{{ seamgate.decide(ref('with_payload')) }}",
        {"version": 1, "keys": "order_id", "missing_values": ["N/A", -5]},
    ),
    "from_ephemeral": (
        "{{ seamgate.decide(ref('staged'), {'Customers': ref('staged_customers')},"
        " columns=['order_id', 'customer_id', 'amount_units']) }}",
        ORDERS,
    ),
}


@pytest.fixture(scope="module")
def built(new_project, engine):
    project = new_project()
    project.load(
        arrivals=Table(COLUMNS, ARRIVALS),
        no_arrivals=Table(COLUMNS),
        corrections=Table(COLUMNS + ", sent date", CORRECTIONS),
        customers=Table("customer_id integer", [1, 2, 2, None]),
        more_customers=Table("customer_id integer", [1, 2, 9]),
        accounts=Table("id integer, is_active boolean", [(1, True), (2, False)]),
        awkward=Table(
            '"Order ID" varchar, "Group" varchar, note varchar',
            [("a-", "b", "it's"), ("a-", "b", None), ("a", "-b", "{{ x }}"), ("a", None, "x")],
        ),
        sentinels=Table(
            "id integer, sent varchar, cost decimal(10, 2), share double precision, due timestamp",
            [(1, "2020", -999, -999, "1900-01-01 00:00:00"), (1, "N/A", 1, 1, None)],
        ),
        spellings=Table("code varchar", ["a1", " A1", "b2", "N/A", "N/A"]),
    )
    for name, (sql, contract) in MODELS.items():
        table = {"decisions": "arrivals", "by_expression": "spellings"}.get(name)
        tests = [equation(name, table, contract)] if table else []
        declare(project, name, sql, contract, data_tests=tests)
    project.model("violations", "{{ seamgate.violations(ref('decisions')) }}")
    arrivals = "from {{ source('raw', 'arrivals') }}"
    payloads = ", ".join(f"{sql} as payload_{n}" for n, sql in enumerate(PAYLOADS[engine]))
    project.model("with_payload", f"select *, {payloads} {arrivals}")
    ephemeral = {"materialized": "ephemeral"}
    project.model("staged", f"select * {arrivals}", config=ephemeral)
    customers = "select * from {{ source('raw', 'customers') }}"
    project.model("staged_customers", customers, config=ephemeral)
    project.dbt("build")
    return project


@pytest.fixture(scope="module")
def rows(built):
    return rows_of(built, [*MODELS, "violations"])


def outcome(row):
    names = ("decision", "reason", "reasons", "arrivals")
    return tuple(row[f"seamgate_{name}"] for name in names)


def only(rows, order_id):
    (row,) = (row for row in rows if row["order_id"] == order_id)
    return row


ACCEPTED = ("accepted", None, None)
CONFLICT = ("rejected", "conflicting_values", "conflicting_values")
INVALID = ("rejected", "invalid_amount", "invalid_amount")
WAITING = ("pending", "unknown_customer", "unknown_customer")


@pytest.mark.parametrize(
    ("model", "order_id", "expected"),
    [
        ("decisions", "zero", (*ACCEPTED, 1)),
        ("strict", "zero", (*INVALID, 1)),
        ("decisions", "early", (*WAITING, 1)),
        ("next_day", "early", (*ACCEPTED, 1)),
        ("strict", "early", ("rejected", "unknown_customer", "unknown_customer", 1)),
        ("decisions", "both", ("rejected", "invalid_amount", "invalid_amount,unknown_customer", 1)),
        ("decisions", "blank", ("rejected", "missing_amount", "missing_amount", 1)),
        ("decisions", "retried", (*WAITING, 3)),
        ("strict", "retried", (*ACCEPTED, 3)),
        ("decisions", "conflict", (*CONFLICT, 2)),
        ("decisions", "listed_twice", (*ACCEPTED, 1)),
        ("lenient", "early", ("accepted", None, "unknown_customer,trop_élevé", 1)),
        ("lenient", "blank", ("accepted", None, "trop_élevé", 1)),
        ("active", "zero", (*ACCEPTED, 1)),
        ("active", "listed_twice", (*WAITING, 1)),
        ("newest", "tied", (*CONFLICT, 2)),
        ("from_now_on", "old", (*ACCEPTED, 1)),
        ("from_now_on", "new", (*INVALID, 1)),
        ("from_now_on", "dateless", (*INVALID, 1)),
        ("from_now_on", "resent", (*ACCEPTED, 2)),
        ("all_columns", "retried", (*ACCEPTED, 3)),
        ("all_columns", "conflict", (*CONFLICT, 2)),
    ],
)
def test_decision(rows, model, order_id, expected):
    assert outcome(only(rows[model], order_id)) == expected


@pytest.mark.parametrize(
    ("order_id", "amount", "sent", "arrivals"),
    [("corrected", 20, 2, 2), ("settled", 30, 2, 4), ("undated", 20, 1, 2)],
)
def test_the_latest_correction_wins(rows, order_id, amount, sent, arrivals):
    row = only(rows["newest"], order_id)
    assert outcome(row) == (*ACCEPTED, arrivals)
    assert (row["amount_units"], row["sent"]) == (amount, date(2020, 1, sent))


def test_each_arrival_without_an_identifier_is_its_own_rejected_row(rows):
    nameless = [row for row in rows["decisions"] if row["order_id"] is None]
    alone = ("rejected", "missing_identifier", "missing_identifier", 1)
    and_unknown = ("rejected", "missing_identifier", "missing_identifier,unknown_customer", 1)
    assert sorted((row["amount_units"], outcome(row)) for row in nameless) == [
        (1, alone),
        (1, alone),
        (2, alone),
        (3, and_unknown),
    ]


def test_every_arrival_is_accounted_for(built, rows):
    assert sum(row["seamgate_arrivals"] for row in rows["decisions"]) == len(ARRIVALS)
    assert results(built)["decisions_balances"]["status"] == "pass"


def test_no_arrivals_give_an_empty_table_with_every_column(built, rows):
    assert rows["nothing"] == []
    assert list(built.warehouse.columns(built.schema, ["nothing"])["nothing"]) == [
        *("order_id", "customer_id", "amount_units", "seamgate_decision", "seamgate_reason"),
        *("seamgate_reasons", "seamgate_arrivals", "seamgate_rule_version"),
    ]


@pytest.mark.engines("postgres")
def test_its_words_are_of_the_type_text(built, rows):
    """A reader's view, or `on_schema_change: fail`, would take varchar for another type."""
    words = "pg_typeof(seamgate_decision)::text, pg_typeof(seamgate_reasons)::text"
    assert built.sql(f"select distinct {words} from {built.schema}.decisions") == [("text", "text")]


def test_violations_have_one_row_per_identifier_and_broken_rule(rows):
    found = [
        (row["order_id"], row["seamgate_rule"], row["seamgate_action"], row["seamgate_decision"])
        for row in rows["violations"]
    ]
    assert sorted(found, key=str) == [
        ("blank", "missing_amount", "reject", "rejected"),
        ("both", "invalid_amount", "reject", "rejected"),
        ("both", "unknown_customer", "pending", "rejected"),
        ("conflict", "conflicting_values", "reject", "rejected"),
        ("early", "unknown_customer", "pending", "pending"),
        ("retried", "unknown_customer", "pending", "pending"),
        *[(None, "missing_identifier", "reject", "rejected")] * 4,
        (None, "unknown_customer", "pending", "rejected"),
    ]


def test_names_and_texts_are_taken_as_people_write_them(rows):
    assert sorted((tuple(row.values()) for row in rows["awkward"]), key=str) == [
        ("a", "-b", "{{ x }}", *ACCEPTED, 1, VERSION),
        ("a", None, "x", "rejected", "missing_identifier", "missing_identifier", 1, VERSION),
        ("a-", "b", None, *ACCEPTED, 2, VERSION),
    ]


def test_a_key_may_be_an_expression(rows):
    found = {row["code"].strip().lower(): outcome(row)[1::2] for row in rows["by_expression"]}
    assert found == {"a1": (None, 2), "b2": (None, 1), "n/a": ("missing_identifier", 1)}


def test_a_number_may_stand_for_null(rows):
    assert only(rows["all_columns"], "both")["amount_units"] is None


def test_a_missing_value_is_found_in_any_type_and_is_never_the_latest(rows):
    assert [tuple(row.values())[:6] for row in rows["typed"]] == [
        (1, "2020", None, None, None, "accepted")
    ]


def test_a_missing_value_in_a_typed_expression_is_not_the_latest(rows):
    assert [row["sent"] for row in rows["typed_expression"]] == ["N/A"]


def test_ephemeral_inputs_give_the_same_decisions(rows):
    assert sorted(rows["from_ephemeral"], key=str) == sorted(rows["decisions"], key=str)


def test_the_input_is_read_once_and_never_changed(built):
    assert len(re.findall(r'\.["`]?arrivals\b', results(built)["decisions"]["compiled_code"])) == 1
    kept = built.sql(f"select * from {built.warehouse.raw}.arrivals")
    assert sorted(kept, key=str) == sorted(ARRIVALS, key=str)


def test_it_builds_empty(built, rows):
    built.dbt("run", "--empty", "--select", "next_day", "violations")
    assert rows["next_day"]
    assert rows_of(built, ["next_day", "violations"]) == {"next_day": [], "violations": []}


def test_it_compiles_before_its_input_is_built(built):
    built.sql(f"drop table {built.schema}.with_payload")
    built.dbt("compile", "--select", "all_columns", "--target-path", "compiled")
    assert (
        "with_payload"
        in built.dbt("run", "-s", "all_columns", "--target-path", "x", code=1).text.lower()
    )


@pytest.mark.engines("duckdb")
def test_a_reference_of_another_type_never_multiplies_rows(project):
    project.load(
        arrivals=Table(COLUMNS, [("a", 1, 5)]), customers=Table("customer_id varchar", ["1", "01"])
    )
    declare(project, "decisions", decide("arrivals"), ORDERS)
    project.dbt("run")
    assert project.sql(f"select seamgate_decision from {project.schema}.decisions") == [
        ("accepted",)
    ]


@pytest.mark.engines("duckdb", "postgres")
def test_a_day_is_found_in_a_zoned_time_whatever_the_sessions_zone(project):
    times = [(1, "1970-01-01 00:00:00+00:00"), (2, "1970-01-01 00:00:01+00:00")]
    project.load(times=Table("id integer, due timestamp with time zone", times))
    rules = [{"name": "undated", "require": "due is not null"}]
    contract = {"version": 1, "keys": "id", "missing_values": "1970-01-01", "rules": rules}
    declare(project, "decided", "{{ seamgate.decide(source('raw', 'times')) }}", contract)
    project.dbt("build", env={"TZ": "Europe/Paris", "PGTZ": "Europe/Paris"})
    decided = project.sql(f"select id, seamgate_reason from {project.schema}.decided order by 1")
    assert decided == [(1, "undated"), (2, None)]


@pytest.mark.engines("duckdb")
def test_a_key_may_call_a_function_that_a_hook_makes(project):
    project.load(codes=Table("id integer", [1, -999]))
    hook = "{{ config(pre_hook='create or replace macro plain(x) as x') }}"
    contract = {"version": 1, "keys": "plain(id)", "missing_values": -999}
    declare(project, "decided", hook + "{{ seamgate.decide(source('raw', 'codes')) }}", contract)
    project.dbt("build")
    decided = project.sql(f"select id, seamgate_decision from {project.schema}.decided order by 1")
    assert decided == [(1, "accepted"), (None, "rejected")]
