"""From SQL and rows to a declaration, on an in-memory DuckDB."""

import random
import re
from dataclasses import replace
from types import SimpleNamespace

import duckdb
import pytest
import yaml

from seamgate.commands.suggest.choosing import choose
from seamgate.commands.suggest.declarations import Declarer, render_yaml
from seamgate.commands.suggest.declared import Declared, match_declared
from seamgate.commands.suggest.finding import ModelSql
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
CALL = "{}".format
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
    warehouse = SimpleNamespace(
        row=lambda sql: database.sql(sql).fetchall()[0],
        types=lambda terms: [
            str(database.sql(f"select {e} from {t}").types[0]).lower() for e, t in terms
        ],
    )

    def run(joins, model=MODEL, unique=None, rows=None, declared=()):
        sql = ModelSql(joins.replace("@", ""), joins, "duckdb", [])

        def relations(node):
            return node if node in TABLES else sql.cte_rows(node)

        joins = joins_in(joins)
        measured = [(j, measure(j, relations, "duckdb", warehouse)) for j in joins]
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
    return Declarer(CALL).seam(seam, MODEL)["seamgate.cardinality"]["arguments"]


@pytest.mark.parametrize(
    ("kind", "left", "right", "expected", "fans_out"),
    [
        ("left", [1, 1, 2], [1, 2], "many_to_one matched", False),
        ("left", [1, 2], [1, 2], "many_to_one matched", False),
        ("left", [1, None], [1, None, None], "many_to_one matched", False),
        ("left", [], [], "many_to_one matched", False),
        ("left", [1], [1, 9, 9], "many_to_one matched", False),
        ("left", [1, 2], [1, 1], "one_to_many", True),
        ("left", [1, 1], [1, 1], "many_to_many", True),
        ("inner", [1], [1], "many_to_one matched", False),
        ("inner", [1, 2], [1], "many_to_one matched allow", False),
        ("inner", [1, 2], [1, 1], "one_to_many allow", True),
        ("right", [1], [1], "one_to_many matched allow", False),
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
    f"{JOIN} and o.ordered_at >= c.valid_from": ["exact"],
    f"{JOIN} and o.ordered_at >= (select min(region_id) from @regions) + c.valid_from": [
        "unchecked"
    ],
    f"with j as ({JOIN}) select count(*) from j": ["exact of j"],
    f"with j as ({JOIN}), k as (select o.* from j o left {PRODUCTS}) select * from k limit 2": [
        *("exact of j", "exact of k")
    ],
    f"with c as (select customer_id from @customers union all select 9) "
    f"{JOIN.replace('@customers', 'c')}": ["exact"],
    f"{JOIN} limit 2": ["at_most"],
    f"select status, count(*) from ({JOIN}) j group by 1": ["at_most"],
    f"select distinct status from ({JOIN}) j": ["at_most"],
    f"select count(*) from ({JOIN}) j": ["unchecked"],
    f"select status from ({JOIN}) j group by rollup (status)": ["unchecked"],
    f"select unnest([1, 2]) from ({JOIN}) j": ["unchecked"],
    f"{JOIN} and o.status = 1": ["exact"],
    f"{JOIN} where o.status < year(current_date)": ["unchecked"],
    f"{JOIN} union all select * from @orders": ["unchecked"],
    f"select * from @orders where order_id in (select order_id from ({JOIN}) j)": ["unchecked"],
    f"{JOIN} left {PRODUCTS}": ["exact", "unchecked"],
    f"{JOIN} inner {PRODUCTS}": ["unchecked", "exact"],
    f"{JOIN} full {PRODUCTS}": ["unchecked", "exact"],
    f"{JOIN} left join @regions r on r.region_id = c.region_id": ["exact", "unchecked"],
    f"{JOIN} left join @orders s on s.status = o.status": ["unchecked", "exact"],
    f"{JOIN} cross join @products": ["unchecked", "exact"],
    f"{JOIN} left join (select status from @orders group by 1) g using (status)": ["exact"],
    f"select 1 from @orders o, @customers c, @products p where {ON[3:]} "
    "and p.product_id = o.product_id": ["at_most", "unchecked"],
    JOIN.replace("left", "right") + " where c.is_current = 1": ["exact"],
    JOIN.replace("left", "full") + " and o.ordered_at > c.valid_from": ["exact"],
    f"{JOIN} and o.status is not distinct from c.region_id": ["exact"],
    f"select 1 from @orders o left join (select c.* from @customers c "
    f"left join @regions r on r.region_id = c.region_id) c {ON}": ["exact", "unchecked"],
}


@pytest.mark.parametrize(("sql", "expected"), OUTPUTS.items(), ids=range(len(OUTPUTS)))
def test_output_claims_what_the_sql_guarantees(database, decide, sql, expected):
    load_keys(database, [1, 1, 2], [1, 2])
    seams = [seam for outcome in decide(sql) for seam in outcome.seams]
    assert [" of ".join(filter(None, (s.output, s.output_cte))) for s in seams] == expected


@pytest.mark.parametrize("seed", range(4))
def test_a_claimed_output_is_true_of_random_rows(database, decide, joins_in, seed):
    chance = random.Random(seed)

    def rows(unique):
        firsts = chance.sample(range(5), 4) if unique else chance.choices(range(4), k=7)
        return [(first, *chance.choices([None, 0, 1, 1, 2], k=4)) for first in firsts]

    load(database, **{name: rows(chance.random() < 0.6) for name in TABLES})
    for sql in OUTPUTS:
        plain = re.sub("@", "", sql)
        for seam in (seam for outcome in decide(sql) for seam in outcome.seams):
            of_cte = "from " + ModelSql(plain, sql, "duckdb", []).cte_rows(seam.output_cte or "_")
            actual = len(database.sql(of_cte if seam.output_cte else plain).fetchall())
            predicted = seam.counts.predicted_rows(seam.join)
            assert seam.output != "exact" or actual == predicted, sql
            assert seam.output != "at_most" or actual <= predicted, sql


def test_an_incremental_or_stale_model_has_no_row_count_to_claim(database, decide):
    load_keys(database, [1], [1])
    (incremental,) = decide(JOIN, model=Model("model.shop.m", "m", "incremental"))
    (stale,) = decide(JOIN, rows=5)
    assert [arguments(o)["output"] for o in (incremental, stale)] == ["unchecked", "unchecked"]
    assert "stale" in stale.seams[0].output_reason


RANGE = "o.ordered_at between c.valid_from and c.valid_to"


@pytest.mark.parametrize("on", [f"{ON} and {RANGE}", f"on {RANGE}"])
@pytest.mark.parametrize(("valid_to", "repeated"), [(10, 0), (13, 3)])
def test_a_range_join_is_declared_to_one_with_its_condition(
    database, decide, on, valid_to, repeated
):
    history = [(1, 1, 0, 1, valid_to), (1, 1, 1, 11, 31)]
    load(database, orders=[(day, 1, 1, 1, day) for day in range(1, 21)], customers=history)
    (outcome,) = decide(
        f"with c as (select *, valid_to as ends from @customers), o as (select * from @orders) "
        f"select 1 from o join c {on.replace('c.valid_to', 'c.ends')}"
    )
    test = Declarer(CALL, "error").seam(outcome.seams[0], MODEL)["seamgate.cardinality"]
    assert test["arguments"]["condition"] == "l.ordered_at between r.valid_from and r.valid_to"
    assert test["arguments"].get("keys") == (["customer_id"] if ON in on else None)
    assert test["arguments"]["relationship"] == "many_to_one"
    assert test["config"].get("error_if") == ("> 3" if repeated else None)
    assert (outcome.fan_out or "").startswith("20 rows become 23") == bool(repeated)


def test_a_range_of_the_left_row_is_an_expansion(database, decide):
    load(database, orders=[(n, 1, 1, 1, n) for n in range(5)], customers=[(1, 1, 1, 0, 9)])
    (outcome,) = decide(f"select 1 from @customers c join @orders o on {RANGE}")
    assert arguments(outcome)["relationship"] == "many_to_many"


@pytest.mark.parametrize(
    ("relationship", "status"), [("many_to_many", "suggested"), ("many_to_one", "declared")]
)
def test_a_check_that_ignores_the_range_does_not_declare_it(database, decide, relationship, status):
    load_keys(database, [1], [1])
    check = replace(declared(), relationship=relationship)
    assert decide(f"{JOIN} and {RANGE}", declared=[check])[0].status == status


@pytest.mark.parametrize(("regions", "status"), [([1], "suggested"), ([1, 1], "unresolved")])
def test_with_a_key_from_two_tables_the_right_side_is_held_to_its_key(
    database, decide, regions, status
):
    load(database, orders=[(1, 1)], regions=[(key,) for key in regions])
    sql = f"{JOIN} left join @regions r on r.region_id = coalesce(c.region_id, o.product_id)"
    outcome = decide(sql)[1]
    assert outcome.status == status
    for seam in outcome.seams:
        assert (seam.left, seam.matched_only, seam.output) == (seam.right, False, "unchecked")
        check = Declared("mine", *[Side("regions", ("region_id",))] * 2, "many_to_one", False)
        assert decide(sql, declared=[check])[1].status == "declared"


def test_a_right_side_that_its_own_join_can_repeat_is_measured_as_its_cte(database, decide):
    load(database, customers=[(1, 1), (2, 1)], regions=[(1,)], orders=[(1, 1)])
    right = "select r.region_id from @customers c join @regions r using (region_id)"
    join = "select 1 from @orders o left join {} r on o.customer_id = r.region_id"
    named = decide(f"with r as ({right}) {join.format('r')}")[1]
    assert arguments(named)["right"] == {"cte": "r"}
    assert named.fan_out.startswith("1 rows become 2")
    nameless = decide(join.format(f"({right})"))[0]
    assert (nameless.status, nameless.fan_out) == ("unresolved", "1 rows become 2")


def declared(left_key="customer_id", right_key="customer_id", where=(), swapped=False):
    sides = [Side("orders", (left_key,)), Side("customers", (right_key,), where)]
    return Declared("mine", *(sides[::-1] if swapped else sides), "many_to_one", True)


@pytest.mark.parametrize("swapped", [True, False])
def test_a_check_the_other_way_round_promises_nothing_of_the_right_side(database, decide, swapped):
    load_keys(database, [1], [1])
    (outcome,) = decide(JOIN, declared=[declared(swapped=swapped)])
    assert (outcome.status, outcome.is_to_one) == ("declared", not swapped)


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        (declared(where=("REGION_ID=2",)), ["suggested", "declared"]),
        (declared('"Customer_Id"', "cast(customer_id as int)"), ["declared", "suggested"]),
        (declared(swapped=True), ["declared", "suggested"]),
        (declared(where=("is_current = 1",)), ["suggested", "suggested"]),
        (declared("order_id"), ["suggested", "suggested"]),
        (declared("((("), ["suggested", "suggested"]),
    ],
)
def test_a_declaration_covers_only_its_own_join(database, decide, check, expected):
    load_keys(database, [1], [1])
    again = "left join @customers d on o.customer_id = d.customer_id and d.region_id = 2"
    outcomes = decide(f"{JOIN} and c.region_id = 1 {again}", declared=[check])
    assert [outcome.status for outcome in outcomes] == expected


def test_a_check_on_one_branch_of_a_union_does_not_declare_it(database, decide):
    load_keys(database, [1], [1])
    union = "select customer_id from @customers union all select region_id from @regions"
    sql = f"with c as ({union}) {JOIN.replace('@customers', 'c')}"
    assert decide(sql, declared=[declared()])[0].status == "suggested"


def test_yaml_keeps_text_as_text_and_names_each_seam_once(database, decide):
    load_keys(database, [1], [1])
    text = "a: #b\n[red] \x1b é ''x''"
    sql = f"{JOIN} where cast(o.status as text) <> '{text}'"
    models = [Model(f"model.shop.m.v{v}", "m" * 60, version=v) for v in (1, 2)]
    surveys = [Survey(model, decide(f"{sql} union all {sql}")) for model in models]
    name_seams(surveys, existing=[])
    (entry,) = yaml.safe_load(render_yaml(Declarer(CALL).additions(surveys)))["models"]
    tests = [t["seamgate.cardinality"] for v in entry["versions"] for t in v["data_tests"]]
    assert [test["arguments"]["left_where"] for test in tests] == [
        f"cast(status as text) <> '{text}'"
    ] * 2
    assert len({test["name"] for test in tests}) == 2
    assert all(len(test["name"]) <= 50 for test in tests)
