"""Which right sides cannot repeat the key `customer_id`, whatever the data."""

import pytest

NUMBERED = "row_number() over (partition by {} order by ordered_at)"
BY_KEY, BY_MORE = NUMBERED.format("customer_id"), NUMBERED.format("customer_id, status")
GROUPED = "select customer_id, count(*) as n from @orders group by 1"

UNIQUE = [
    GROUPED,
    "select customer_id, count(*) from @orders group by all",
    "select product_id + 1 as customer_id from @orders group by product_id + 1",
    "select customer_id, status from @orders where status = 'a' group by 1, 2",
    f"select * from ({GROUPED}) g where n > 1",
    f"select g.* from ({GROUPED}) g left join ({GROUPED}) h using (customer_id)",
    "select distinct customer_id from @orders",
    "select distinct on (customer_id) * from @orders",
    f"select * from @orders qualify {BY_KEY} = 1",
    f"select *, {BY_KEY} as n from @orders qualify n = 1",
    f"select * from (select *, {BY_KEY} as n from @orders) s where n = 1",
    f"select * from (select *, {BY_KEY} = 1 as newest from @orders) s where newest",
    "select max(customer_id) as customer_id from @orders",
    "select * from @orders limit 1",
    "select customer_id from @orders union select customer_id from @customers",
]
NOT_UNIQUE = [
    "select * from @orders",
    "select distinct customer_id, columns('status') from @orders",
    "select customer_id, status from @orders group by 1, 2",
    "select customer_id, status, count(*) from @orders group by all",
    "select customer_id from @orders group by rollup (customer_id)",
    "select customer_id % 2 as customer_id from @orders o group by o.customer_id",
    "select customer_id, unnest([1, 2]) from @orders group by 1",
    "select distinct customer_id, status from @orders",
    "select customer_id, sum(order_id) over () from @orders",
    f"select * from @orders qualify {BY_MORE} = 1",
    f"select * from @orders qualify {BY_KEY} <= 2",
    "select * from @orders qualify rank() over (partition by customer_id order by status) = 1",
    f"select g.* from ({GROUPED}) g join @orders using (customer_id)",
    f"{GROUPED} union all {GROUPED}",
    f"{GROUPED} union {GROUPED}",
]


def outer_join(joins_in, right, on="c.customer_id = r.customer_id"):
    return joins_in(f"with r as ({right}) select 1 from @customers c left join r on {on}")[-1]


@pytest.mark.parametrize("right", UNIQUE)
def test_unique_by_construction(joins_in, right):
    assert outer_join(joins_in, right).unique_by_construction


@pytest.mark.parametrize("right", NOT_UNIQUE)
def test_not_unique_by_construction(joins_in, right):
    assert not outer_join(joins_in, right).unique_by_construction


def test_a_function_of_the_grouped_column_is_not_unique(joins_in):
    assert not outer_join(joins_in, GROUPED, "c.customer_id = r.customer_id % 2").right_unique


def test_the_first_row_may_be_picked_in_on(joins_in):
    on = "c.customer_id = r.customer_id and r.n = 1"
    assert outer_join(joins_in, f"select *, {BY_KEY} as n from @orders", on).right_unique


@pytest.mark.parametrize("kind", ["semi", "anti", "asof"])
def test_some_joins_never_repeat_a_row(joins_in, kind):
    (join,) = joins_in(f"select 1 from @orders o {kind} join @customers c using (customer_id)")
    assert join.unique_by_construction == f"{kind} join"


@pytest.mark.parametrize(
    ("join", "is_safe"),
    [
        ("cross join p", True),
        ("cross join (select * from p union all select order_id from @orders) q", False),
        ("cross join (select * from p where n in (select order_id from @orders)) q", False),
        ("join p on c.valid_from < p.n", False),
    ],
)
def test_no_data_changes_a_cross_join_to_constants(joins_in, join, is_safe):
    sql = f"with p as (select 0 as n union all select 1) select 1 from @customers c {join}"
    assert bool(joins_in(sql)[0].unique_by_construction) == is_safe
