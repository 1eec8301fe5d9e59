"""Finding joins, and tracing their keys and filters to refs and sources."""

import pytest

from seamgate.commands.suggest.finding import ModelSql, find_joins
from seamgate.commands.suggest.joins import COMPUTED, Unresolved
from seamgate.commands.suggest.query import Input

PLAIN = "orders(customer_id) = customers(customer_id)"
ON = "on o.customer_id = c.customer_id"
JOIN = f"select 1 from @orders o left join @customers c {ON}"


def traced(join):
    def side(s):
        return f"{s.node}({', '.join(s.keys)})" + (f" where {s.where}" if s.where else "")

    assert join.unresolved is None
    return " + ".join(map(side, join.lefts)) + " = " + side(join.right)


TRACED = {
    "aliases": (JOIN, PLAIN),
    "reversed": (
        "select 1 from @orders o join @customers c on c.customer_id = o.customer_id",
        PLAIN,
    ),
    "no aliases": (
        "select 1 from @orders join @customers on orders.customer_id = customers.customer_id",
        PLAIN,
    ),
    "upper case": (
        "SELECT 1 FROM @orders O LEFT OUTER JOIN @customers C ON (O.CUSTOMER_ID = c.Customer_Id)",
        PLAIN,
    ),
    "tuples": (
        "select 1 from @orders o join @customers c "
        "on (o.customer_id, o.order_id) = (c.customer_id, c.region_id)",
        "orders(customer_id, order_id) = customers(customer_id, region_id)",
    ),
    "any is no key": (f"{JOIN} and o.order_id = any(c.region_id)", PLAIN),
    "a time zone": (
        "with o as (select ordered_at + 1 as t from @orders) "
        "select 1 from o join @customers c on o.t at time zone 'UTC' = c.valid_to",
        "orders((ordered_at + 1) at time zone 'UTC') = customers(valid_to)",
    ),
    "no database": (JOIN.replace("@orders", '"main"."orders"'), PLAIN),
    "using": ("select * from @orders left join @customers using (customer_id)", PLAIN),
    "natural": ("select * from @orders natural join @customers", PLAIN),
    "comma": ("select 1 from @orders o, @customers c where o.customer_id = c.customer_id", PLAIN),
    "brackets": (f"(select 1 from (@orders o join @customers c {ON})) -- done", PLAIN),
    "in a subquery": (f"select * from ({JOIN}) as s", PLAIN),
    "in a condition": (f"select * from @products where 1 in ({JOIN})", PLAIN),
    "in a branch": (f"select 2 union all {JOIN}", PLAIN),
    "unqualified columns": (
        "select 1 from @orders join @regions on order_id = region_id",
        "orders(order_id) = regions(region_id)",
    ),
    "import CTEs": (
        "with o as (select * from @orders), x as (select * from @customers), "
        f"c as (select x.* from x) select * from o left join c {ON}",
        PLAIN,
    ),
    "CTE named like another table": (
        "with products as (select * from @customers) "
        f"select 1 from @orders o left join products c {ON}",
        PLAIN,
    ),
    "renames and casts": (
        "with a as (select cast(customer_id as bigint) as who from @orders), "
        "b(id) as (select customer_id + 1 from @customers) "
        "select 1 from a join b on a.who = b.id * 2",
        "orders(cast(customer_id as bigint)) = customers((customer_id + 1) * 2)",
    ),
    "filters everywhere": (
        "with c as (select customer_id, region_id as r from @customers where is_current) "
        f"select 1 from @orders o left join c {ON} and (c.r = 1 or c.r = 2) "
        "where 1 = 1 and o.status = 'PAID'",
        "orders(customer_id) where status = 'PAID' = "
        "customers(customer_id) where is_current and (region_id = 1 or region_id = 2)",
    ),
    "where that makes a left join inner": (
        f"{JOIN} where c.is_current",
        f"{PLAIN} where is_current",
    ),
    "where that keeps unmatched rows": (f"{JOIN} where c.region_id is null", PLAIN),
    "filter that needs a subquery": (
        f"{JOIN} where o.product_id in (select product_id from @products)",
        PLAIN,
    ),
    "filter that dbt would render": (f"{JOIN} where o.status = '{{{{ x }}}}'", PLAIN),
    "range beside the key": (f"{JOIN} and o.ordered_at between c.valid_from and c.valid_to", PLAIN),
    "self-join": (
        "select 1 from @orders a left join @orders b on a.product_id = b.order_id",
        "orders(product_id) = orders(order_id)",
    ),
    "union on the left": (
        "select 1 from (select customer_id from @orders union all select region_id from @regions) "
        f"o left join @customers c {ON}",
        "orders(customer_id) + regions(region_id) = customers(customer_id)",
    ),
    **{
        f"a CTE that {name}": (
            f"with recursive x as ({body}), c as (select * from x) "
            f"select 1 from @orders o left join c {ON} and c.customer_id > 0",
            "orders(customer_id) = cte:c(customer_id) where customer_id > 0",
        )
        for name, body in {
            "unions": "select customer_id from @customers union all select region_id from @regions",
            "aggregates": "select max(customer_id) as customer_id from @orders group by status",
            "names no ref": "select customer_id from raw.people",
            "lists values": "select * from (values (1)) as v (customer_id)",
        }.items()
    },
    "inside a recursion": (
        "with recursive c as (select customer_id from @customers union all "
        f"select o.order_id from @orders o join c {ON}) select * from c",
        "orders(customer_id) = cte:c(customer_id)",
    ),
    "a range alone": (
        "select 1 from @orders o join @customers c on o.ordered_at > c.valid_from",
        "orders() = customers()",
    ),
    "names that need quotes": (
        "with o as (select * from @odd) select 1 from o join @orders c "
        'on o."Customer Id" = c.customer_id and o."order" = c.order_id',
        'odd("customer id", "order") = orders(customer_id, order_id)',
    ),
}


@pytest.mark.parametrize(("sql", "expected"), TRACED.values(), ids=TRACED)
def test_a_join_is_traced_to_its_relations(joins_in, sql, expected):
    (join,) = joins_in(sql)
    assert traced(join) == expected


def test_postgres_keeps_the_case_of_a_quoted_name(joins_in):
    sql = 'with o as (select * from @odd) select 1 from o join @orders on "CamelCase" = ORDER_ID'
    (join,) = joins_in(sql, "postgres")
    assert traced(join) == 'odd("CamelCase") = orders(order_id)'


def test_a_chain_takes_each_key_from_the_table_that_has_it(joins_in):
    joins = joins_in(f"{JOIN} and c.is_current left join @regions r on r.region_id = c.region_id")
    assert [join.label for join in joins] == ["left join customers as c", "left join regions as r"]
    assert traced(joins[1]) == "customers(region_id) where is_current = regions(region_id)"


def test_using_again_and_again_stays_with_the_first_table(joins_in):
    joins = joins_in(
        "select 1 from @orders left join @customers a using (customer_id) "
        "left join @customers b using (customer_id) left join @customers c using (customer_id)"
    )
    assert [traced(join) for join in joins] == [PLAIN] * 3


def test_a_key_over_two_tables_moves_to_one_by_an_earlier_equality(joins_in):
    _, join = joins_in(
        f"{JOIN} left join @customers d on d.customer_id = o.customer_id "
        "and d.region_id = c.region_id"
    )
    assert traced(join) == "customers(customer_id, region_id) = customers(customer_id, region_id)"


@pytest.mark.parametrize(
    "on",
    [
        "o.customer_id is not distinct from c.customer_id",
        "o.customer_id = c.customer_id or (o.customer_id is null and c.customer_id is null)",
    ],
)
def test_null_safe_equality_is_a_key(joins_in, on):
    (join,) = joins_in(f"select 1 from @orders o left join @customers c on {on}")
    assert (traced(join), join.null_safe) == (PLAIN, True)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("select customer_id as id from @customers", PLAIN),
        (
            "select max(customer_id) as id from @customers group by region_id",
            "orders(customer_id) = e(id)",
        ),
        (
            "select customer_id as id from @customers join @regions using (region_id)",
            "orders(customer_id) = e(id)",
        ),
    ],
)
def test_an_ephemeral_model_is_followed_or_named_and_keeps_its_own_joins(joins_in, body, expected):
    (join,) = joins_in(
        f"with __dbt__cte__e as ({body}) "
        "select 1 from @orders o left join __dbt__cte__e on o.customer_id = __dbt__cte__e.id",
        ephemeral=["e"],
    )
    assert (traced(join), join.label) == (expected, "left join e")


@pytest.mark.parametrize(("value", "incremental"), [("'2031-01-02 03:04'", False), ("81234", True)])
def test_a_filter_that_jinja_computed_is_not_frozen(joins_in, value, incremental):
    sql = f"{JOIN} where o.status = 'paid' and o.ordered_at > "
    (join,) = joins_in(sql + value, written=sql + "{{ mark }}", incremental=incremental)
    assert join.lefts[0].where == "status = 'paid'"


@pytest.mark.parametrize(
    ("written", "compiled"),
    [
        ("and c.region_id = {{ var('region', 7) }}", "and c.region_id = 7"),
        ("and c.region_id = '{{ env_var('REGION') }}'", "and c.region_id = 'eu'"),
        ("and c.is_current = {{ var('current') }}", "and c.is_current = true"),
        ("and c.region_id = {{ var('region') }}", "and c.region_id = 1"),
        ("and c.region_id in ({{ var('region') }})", "and c.region_id in (1)"),
        ("{% set r = var('r', 'eu') %} and c.region_id = '{{ r }}'", "and c.region_id = 'eu'"),
        ("and c.region_id = '{{ this.schema }}'", "and c.region_id = 'eu'"),
        ("and c.region_id = {{ run_started_at.strftime('%Y%m') }}", "and c.region_id = 203001"),
        ("{% if target.name == 'dev' %} and c.is_current {% endif %}", "and c.is_current"),
    ],
)
def test_a_filter_that_a_setting_decides_is_not_frozen(joins_in, written, compiled):
    sql = f"{JOIN} and c.valid_to = 'never' "
    (join,) = joins_in(sql + compiled, written=sql + written)
    assert (join.right.where, join.right.flow.drops) == ("valid_to = 'never'", COMPUTED)


def test_a_key_that_a_setting_decides_is_not_written_out(joins_in):
    key, salt = "md5(customer_id || '{}') as hashed", "{{ env_var('SALT') }}"
    side = f"(select {key} from @orders)"
    join = "select 1 from {} o left join @customers c on o.hashed = c.customer_id"
    nameless, named = (
        joins_in(sql.format("pepper"), written=sql.replace("{}", salt))[0]
        for sql in (join.format(side), f"with o as {side} {join.format('o')}")
    )
    assert [side.keys for side in nameless.lefts] == [("customer_id",)]  # Held to its own key.
    assert [(side.keys, side.also) for side in named.lefts] == [(("hashed",), ())]


@pytest.mark.parametrize("clock", ["now()", "get_current_timestamp()", "clock_timestamp()"])
def test_a_filter_on_the_clock_moves(joins_in, clock):
    (join,) = joins_in(f"{JOIN} and c.valid_to > {clock}")
    assert join.right.flow.moves == "reads the clock"


UNRESOLVED = {
    "`raw.people` is not a ref or a source": f"select 1 from @orders o join raw.people c {ON}",
    "right side is a union": (
        "select 1 from @orders o join "
        f"(select customer_id from @customers union all select region_id from @regions) c {ON}"
    ),
    "`max(customer_id)` is computed from several rows": (
        "select 1 from @customers c join "
        f"(select max(customer_id) as customer_id from @orders group by status) o {ON}"
    ),
    "comes from several relations: c, o": (
        f"{JOIN} join @regions r on r.region_id > coalesce(c.region_id, o.product_id)"
    ),
    "made in the query": f"select 1 from @orders o join (values (1)) c(customer_id) {ON}",
    "expands each row": "select 1 from @orders cross join unnest([1, 2]) as t(n)",
}


@pytest.mark.parametrize(("reason", "sql"), UNRESOLVED.items(), ids=UNRESOLVED)
def test_a_join_that_cannot_be_traced_says_why(joins_in, reason, sql):
    assert reason in joins_in(sql)[-1].unresolved


def test_a_join_nested_in_another_is_still_counted(joins_in):
    joins = joins_in(
        f"select 1 from @orders o left join (@customers c join @regions r using (region_id)) {ON}"
    )
    assert [bool(join.unresolved) for join in joins] == [True, True]


@pytest.mark.parametrize("sql", ["select from where join (", "select 'open", "", "drop table x"])
def test_sql_that_does_not_parse_is_refused_with_a_reason(joins_in, sql):
    with pytest.raises(Unresolved, match="its SQL"):
        joins_in(sql)


def test_a_key_that_doubles_at_each_cte_is_not_followed_far(joins_in):
    ctes = [f"t{n + 1} as (select k + k as k from t{n})" for n in range(40)]
    (join,) = joins_in(
        f"with t0 as (select order_id as k from @orders), {', '.join(ctes)} "
        "select 1 from t40 join @customers on k = customer_id"
    )
    assert traced(join) == "cte:t40(k) = customers(customer_id)"


@pytest.mark.parametrize("dialect", ["postgres", "trino", "snowflake", "bigquery", "spark"])
def test_a_cte_and_a_range_in_each_dialect(dialect):
    fold = str.upper if dialect == "snowflake" else str
    sql = (
        "with P as (select k, a, b from db.s.t union all select k, a, b from db.s.t) "
        "select 1 from db.s.t x join p on x.k = p.k and x.a between p.a and p.b"
    )
    model = ModelSql(sql, sql, dialect, [Input("t", "db.s.t")])
    (join,) = find_joins(model, lambda _: map(fold, "kab"))
    assert traced(join).lower().replace('"', "") == "t(k) = cte:p(k)"
    condition = join.condition(join.lefts[0], join.right)
    assert condition.lower().replace('"', "") == "l.a between r.a and r.b"
    assert "seamgate_input" not in join.trial.lower()
