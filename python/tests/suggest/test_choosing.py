"""From SQL and rows to a declaration, on an in-memory DuckDB."""

import random
import re

import duckdb
import pytest
import yaml

from seamgate.commands.suggest.choosing import choose
from seamgate.commands.suggest.declarations import declaration, render_yaml
from seamgate.commands.suggest.declared import Declared, match_declared
from seamgate.commands.suggest.joins import Side
from seamgate.commands.suggest.measuring import measure
from seamgate.commands.suggest.naming import name_seams
from seamgate.commands.suggest.outcomes import Model, Survey

TABLES = {
    "orders": "order_id, customer_id, product_id, status, ordered_at",
    "customers": "customer_id, region_id, is_current, valid_from, valid_to",
    "products": "product_id, kind",
    "regions": "region_id, name",
}
MODEL = Model("model.shop.m", "m")
ON = "on o.customer_id = c.customer_id"
JOIN = f"select o.* from @orders o left join @customers c {ON}"
PRODUCTS = "join @products p on p.product_id = o.product_id"


@pytest.fixture(scope="module")
def database():
    with duckdb.connect(config={"threads": 1}) as connection:
        yield connection


def load(database, **rows):
    for name, columns in TABLES.items():
        typed = [f"{column} integer" for column in columns.split(", ")]
        database.execute(f"create or replace table {name} ({', '.join(typed)})")
        padded = [[*row, *[1] * len(typed)][: len(typed)] for row in rows.get(name, [])]
        if padded:
            values = ", ".join(f"({str(row)[1:-1]})" for row in padded).replace("None", "null")
            database.execute(f"insert into {name} values {values}")


@pytest.fixture
def decide(database, joins_in):
    def run(joins, model=MODEL, unique=None, rows=None, declared=()):
        joins = joins_in(joins) if isinstance(joins, str) else joins
        relations = {name: name for name in TABLES}
        measured = [
            (j, measure(j, relations, "duckdb", lambda q: database.sql(q).fetchall()[0]))
            for j in joins
        ]
        assert not any(measurement.error for _, measurement in measured)
        return choose(
            model, measured, match_declared(joins, declared, "duckdb"), unique or {}, lambda _: rows
        )

    return run


def load_keys(database, left, right):
    orders = [(n, key) for n, key in enumerate(left)]
    load(database, orders=orders, customers=[(key,) for key in right], products=[(1,)])


def arguments(outcome):
    (seam,) = outcome.seams
    return declaration(seam, str)["seamgate.cardinality"]["arguments"]


@pytest.mark.parametrize(
    ("kind", "left", "right", "expected", "fans_out"),
    [
        ("left", [1, 1, 2], [1, 2], "many_to_one", False),
        ("left", [1, 2], [1, 2], "many_to_one", False),
        ("left", [1, None], [1, None, None], "many_to_one", False),
        ("left", [], [], "many_to_one", False),
        ("left", [1], [1, 9, 9], "many_to_one matched", False),
        ("left", [1, 2], [1, 1], "one_to_many", True),
        ("left", [1, 1], [1, 1], "many_to_many", True),
        ("inner", [1], [1], "many_to_one", False),
        ("inner", [1, 2], [1], "many_to_one allow", False),
        ("inner", [1, 2], [1, 1], "one_to_many allow", True),
        ("right", [1], [1], "one_to_many allow", False),
        ("right", [1, 1], [1], "many_to_one allow", True),
        ("full", [1, 2], [1, 3], "many_to_one", False),
    ],
)
def test_the_declaration_fits_the_rows(database, decide, kind, left, right, expected, fans_out):
    load_keys(database, left, right)
    (outcome,) = decide(JOIN.replace("left", kind))
    chosen = arguments(outcome)
    words = [chosen.get(name) for name in ("relationship", "duplicates", "unmatched")]
    assert " ".join(filter(None, words)) == expected
    assert bool(outcome.fan_out) == fans_out
    assert any("FANS OUT" in note for note in outcome.seams[0].notes) == fans_out


def test_one_to_one_needs_a_unique_test_on_both_sides(database, decide):
    load_keys(database, [1, 2], [1, 2])
    key = [frozenset({"customer_id"})]
    (both,) = decide(JOIN, unique={"orders": key, "customers": key})
    (one,) = decide(JOIN, unique={"customers": key})
    assert [arguments(o)["relationship"] for o in (both, one)] == ["one_to_one", "many_to_one"]


OUTPUTS = {
    JOIN: ["exact"],
    f"with j as ({JOIN}) select *, sum(order_id) over () from j order by 1": ["exact"],
    f"{JOIN} where o.status = 1": ["exact"],
    f"{JOIN} and c.is_current = 1": ["exact"],
    f"{JOIN} where c.is_current = 1": ["at_most"],
    f"{JOIN} where c.customer_id is null": ["at_most"],
    f"{JOIN} and o.ordered_at >= c.valid_from": ["at_most"],
    f"{JOIN} limit 2": ["at_most"],
    f"select status, count(*) from ({JOIN}) j group by 1": ["at_most"],
    f"select distinct status from ({JOIN}) j": ["at_most"],
    f"select count(*) from ({JOIN}) j": ["unchecked"],
    f"select status from ({JOIN}) j group by rollup (status)": ["unchecked"],
    f"select unnest([1, 2]) from ({JOIN}) j": ["unchecked"],
    f"{JOIN} and o.status = 1": ["unchecked"],
    f"{JOIN} where o.status < year(current_date)": ["unchecked"],
    f"{JOIN} union all select * from @orders": ["unchecked"],
    f"select * from @orders where order_id in (select order_id from ({JOIN}) j)": ["unchecked"],
    f"{JOIN} left {PRODUCTS}": ["exact", "unchecked"],
    f"{JOIN} inner {PRODUCTS}": ["unchecked", "exact"],
    f"{JOIN} full {PRODUCTS}": ["unchecked", "exact"],
    f"{JOIN} left join @regions r on r.region_id = c.region_id": ["exact", "unchecked"],
    f"{JOIN} left join @orders s on s.status = o.status": ["unchecked", "exact"],
    f"{JOIN} cross join @products": ["unchecked"],
    f"{JOIN} left join (select status from @orders group by 1) g using (status)": ["exact"],
    f"select 1 from @orders o, @customers c, @products p where {ON[3:]} "
    "and p.product_id = o.product_id": ["at_most", "unchecked"],
    JOIN.replace("left", "right") + " where c.is_current = 1": ["exact"],
    JOIN.replace("left", "full") + " and o.ordered_at > c.valid_from": ["unchecked"],
    f"{JOIN} and o.status is not distinct from c.region_id": ["exact"],
    f"select 1 from @orders o left join (select c.* from @customers c "
    f"left join @regions r on r.region_id = c.region_id) c {ON}": ["exact", "unchecked"],
}


@pytest.mark.parametrize(("sql", "expected"), OUTPUTS.items(), ids=range(len(OUTPUTS)))
def test_output_claims_what_the_sql_guarantees(database, decide, sql, expected):
    load_keys(database, [1, 1, 2], [1, 2])
    assert [seam.output for o in decide(sql) for seam in o.seams] == expected


@pytest.mark.parametrize("seed", range(4))
def test_a_claimed_output_is_true_of_random_rows(database, decide, joins_in, seed):
    chance = random.Random(seed)

    def rows(unique):
        firsts = chance.sample(range(5), 4) if unique else chance.choices(range(4), k=7)
        return [(first, *chance.choices([None, 0, 1, 1, 2], k=4)) for first in firsts]

    load(database, **{name: rows(chance.random() < 0.6) for name in TABLES})
    for sql in OUTPUTS:
        actual = len(database.sql(re.sub("@", "", sql)).fetchall())
        for seam in (seam for outcome in decide(sql) for seam in outcome.seams):
            predicted = seam.counts.predicted_rows(seam.join)
            assert seam.output != "exact" or actual == predicted, sql
            assert seam.output != "at_most" or actual <= predicted, sql


def test_an_incremental_or_stale_model_has_no_row_count_to_claim(database, decide):
    load_keys(database, [1], [1])
    (incremental,) = decide(JOIN, model=Model("model.shop.m", "m", "incremental"))
    (stale,) = decide(JOIN, rows=5)
    assert [arguments(o)["output"] for o in (incremental, stale)] == ["unchecked", "unchecked"]
    assert "stale" in stale.seams[0].output_reason


@pytest.mark.parametrize(("valid_to", "fan_out"), [(1, None), (9, "1 rows become 2")])
def test_a_range_join_is_tried_to_see_if_it_fans_out(database, decide, valid_to, fan_out):
    history = [(1, 1, 0, 0, valid_to), (1, 1, 1, 2, 9)]
    load(database, orders=[(1, 1, 1, 1, 5)], customers=history)
    (outcome,) = decide(
        f"with c as (select * from @customers), j as (with o as (select * from @orders) select 1 "
        f"from o join c {ON} and o.ordered_at between c.valid_from and c.valid_to) select * from j"
    )
    assert (arguments(outcome)["relationship"], outcome.fan_out) == ("one_to_many", fan_out)


def test_a_right_side_that_its_own_join_can_repeat_gets_no_false_promise(database, decide):
    load(database, customers=[(1, 1), (2, 1)], regions=[(1,)], orders=[(1, 1)])
    _, outcome = decide(
        "with r as (select r.region_id from @customers c join @regions r using (region_id)) "
        "select 1 from @orders o left join r on o.customer_id = r.region_id"
    )
    assert (outcome.status, outcome.fan_out) == ("unresolved", "1 rows become 2")


def declared(left_key="customer_id", right_key="customer_id", where=(), swapped=False):
    sides = [Side("orders", (left_key,)), Side("customers", (right_key,), where)]
    return Declared("mine", *(sides[::-1] if swapped else sides), "many_to_one", True)


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        (declared(where=("REGION_ID=2",)), ["suggested", "declared"]),
        (declared('"Customer_Id"', "cast(customer_id as int)"), ["declared", "suggested"]),
        (declared(swapped=True), ["declared", "suggested"]),
        (declared("order_id"), ["suggested", "suggested"]),
        (declared("((("), ["suggested", "suggested"]),
    ],
)
def test_a_declaration_covers_only_its_own_join(database, decide, check, expected):
    load_keys(database, [1], [1])
    again = "left join @customers d on o.customer_id = d.customer_id and d.region_id = 2"
    outcomes = decide(f"{JOIN} and c.region_id = 1 {again}", declared=[check])
    assert [outcome.status for outcome in outcomes] == expected


def test_yaml_keeps_text_as_text_and_names_each_seam_once(database, decide):
    load_keys(database, [1], [1])
    text = "a: #b\n[red] \x1b é ''x''"
    sql = f"{JOIN} where cast(o.status as text) <> '{text}'"
    models = [Model(f"model.shop.m.v{v}", "m" * 60, version=v) for v in (1, 2)]
    surveys = [Survey(model, decide(f"{sql} union all {sql}")) for model in models]
    name_seams(surveys, existing=[])
    (entry,) = yaml.safe_load(render_yaml(surveys, str))["models"]
    tests = [t["seamgate.cardinality"] for v in entry["versions"] for t in v["data_tests"]]
    assert [test["arguments"]["left_where"] for test in tests] == [
        f"cast(status as text) <> '{text}'"
    ] * 2
    assert len({test["name"] for test in tests}) == 2
    assert all(len(test["name"]) <= 50 for test in tests)
