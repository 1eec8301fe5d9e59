"""Which tables are offered a `unique` test, and on which columns."""

import re

import duckdb
import pytest

from seamgate.commands.suggest.finding import ModelSql
from seamgate.commands.suggest.keys import find_key
from seamgate.commands.suggest.outcomes import JoinOutcome, Model, Survey, UniqueKey
from seamgate.commands.suggest.query import Input
from seamgate.commands.suggest.repeats import unguarded_tables

LOOKUP = "select 1 from {} o left join {} c on o.customer_id = c.customer_id"
FIRST = "row_number() over (partition by order_id order by status)"
SUMMED = "(select customer_id, {} as n from @customers group by 1)"


@pytest.fixture
def offered(joins_in):
    def run(sql, products=None, keyed=(), is_to_one=True):
        """`products` is the SQL of a model of that name."""
        inputs = [Input(name, name) for name in ("orders", "customers", "products", "regions")]
        surveys, sqls = [], {}
        for name, text in {"m": sql, "products": products}.items():
            if text:
                outcomes = [JoinOutcome(j, None, None, is_to_one=is_to_one) for j in joins_in(text)]
                surveys.append(Survey(Model(name, name), outcomes))
                sqls[name] = ModelSql(re.sub("@", "", text), text, "duckdb", inputs)
        return sorted(unguarded_tables(surveys, sqls, keyed.__contains__, lambda _: False))

    return run


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("@orders", "@customers", ["orders"]),
        ("@orders", SUMMED.format("sum(region_id)"), ["customers", "orders"]),
        ("@orders", SUMMED.format("max(region_id)"), ["orders"]),
        ("@orders", SUMMED.format("count(distinct region_id)"), ["orders"]),
        ("(select distinct customer_id from @orders)", "@customers", []),
        (f"(select * from (select *, {FIRST} as n from @orders) s where n = 1)", "@customers", []),
        (
            "(select customer_id from @orders union all select region_id from @regions)",
            "@customers",
            ["orders", "regions"],
        ),
        (
            "(select customer_id from @orders union select region_id from @regions)",
            "@customers",
            [],
        ),
    ],
)
def test_a_driving_table_and_a_summed_one(offered, left, right, expected):
    assert offered(LOOKUP.format(left, right)) == expected


def test_the_many_side_of_a_join(offered):
    assert offered(LOOKUP.format("@orders", "@customers"), is_to_one=False) == [
        "customers",
        "orders",
    ]


def test_a_model_with_no_join_counts_only_if_it_sums(offered):
    assert offered("select * from @orders") == []
    assert offered("select count(*) from @orders") == ["orders"]


def test_it_goes_up_to_the_source_unless_a_real_key_is_tested_on_the_way(offered):
    sql, staged = "select sum(product_id) from @products", "select * from @regions"
    assert offered(sql, staged) == ["regions"]
    assert offered(sql, staged, keyed=["regions"]) == offered(sql, staged, keyed=["products"]) == []
    numbered = "select row_number() over () as product_id from @regions"
    assert offered(sql, numbered, keyed=["products"]) == ["regions"]


def test_a_table_that_dbt_does_not_know_is_tested_where_it_is_first_read(offered):
    assert offered("select sum(product_id) from @products", "select * from raw.p") == ["products"]
    assert offered("select sum(product_id) from raw.p") == []


@pytest.mark.parametrize(
    ("columns", "rows", "expected"),
    [
        ("customer_id, order_id, amount", "(1, 1, 5), (2, 2, 6)", ("order_id",)),
        ("customer_id, line_no, amount", "(1, 1, 5), (1, 2, 6)", ("customer_id", "line_no")),
        ("name, amount, _loaded_at", "(1, 5, 1), (2, 6, 2)", ("name", "amount")),
        ("id, amount", "(1, 5), (1, 5)", ()),
    ],
)
def test_the_key_is_one_that_the_rows_bear(columns, rows, expected):
    key = UniqueKey(Model("t", "stg_shop__orders"), "m")
    relation = f"(values {rows}) as t ({columns})"
    find_key(
        key, columns.split(", "), relation, "duckdb", lambda sql: duckdb.sql(sql).fetchall()[0]
    )
    assert (key.keys, key.reason) == (
        expected,
        None if expected else "it has whole rows twice today",
    )
