"""decide against the window query that someone would write by hand for one contract."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from benchmarks import measure
from benchmarks.measure import Figure, Settings

# A tenth on PostgreSQL, where full size would take minutes.
ARRIVALS = {"duckdb": 10_000_000, "postgres": 1_000_000}
CUSTOMERS = 100_000
CONTRACT = {
    "version": 1,
    "keys": ["order_id"],
    "values": ["customer_id", "amount", "ordered_on"],
    "rules": [
        {"name": "missing_amount", "require": "amount is not null"},
        {"name": "invalid_amount", "require": "amount >= 0", "allow_null": True},
        {"name": "invalid_date", "require": "ordered_on <= delivered_on"},
        {
            "name": "unknown_customer",
            "exists_in": "customers",
            "keys": "customer_id",
            "action": "pending",
        },
        {"name": "large", "require": "amount < 9900", "allow_null": True, "action": "record"},
    ],
}
# Every tenth arrival repeats the order before it, and a tenth of those change its amount.
GENERATED = """
select
    case when n % 5000 <> 1 then o * 48271 % 2147483647 end as order_id,
    cast(o * 7 % {customers} as integer) as customer_id,
    case when o % 499 <> 0 then o % 10007 - 50 + cast(n % 100 = 0 as integer) end as amount,
    date '2025-01-01' + cast(o % 301 as integer) as ordered_on,
    date '2025-10-27' + cast(n % 30 as integer) as delivered_on
from (
    select n, cast(n as bigint) - cast(n % 10 = 0 as integer) as o
    from generate_series(1, {size}) as numbers(n)
) as numbered
"""
BY_HAND = """
with ranked as (
    select
        *,
        row_number() over same_order as place,
        count(*) over same_order as copies,
        last_value(customer_id) over same_order is distinct from customer_id
        or last_value(amount) over same_order is distinct from amount
        or last_value(ordered_on) over same_order is distinct from ordered_on as differs
    from {raw}.arrivals
    window same_order as (
        partition by order_id order by customer_id, amount, ordered_on, delivered_on
        rows between unbounded preceding and unbounded following
    )
),
judged as (
    select
        ranked.*,
        case when order_id is null then 'missing_identifier' end as r1,
        case when order_id is not null and differs then 'conflicting_values' end as r2,
        case when amount is null then 'missing_amount' end as r3,
        case when amount < 0 then 'invalid_amount' end as r4,
        case when (ordered_on <= delivered_on) is not true then 'invalid_date' end as r5,
        case when known.customer_id is null then 'unknown_customer' end as r6,
        case when amount >= 9900 then 'large' end as r7
    from ranked
    left join (select distinct customer_id from {raw}.customers) as known
        on known.customer_id = ranked.customer_id
    where place = 1 or order_id is null
)
select
    order_id, customer_id, amount, ordered_on, delivered_on,
    case
        when coalesce(r1, r2, r3, r4, r5) is not null then 'rejected'
        when r6 is not null then 'pending'
        else 'accepted'
    end as decision,
    coalesce(r1, r2, r3, r4, r5, r6) as reason,
    nullif(concat_ws(',', r1, r2, r3, r4, r5, r6, r7), '') as reasons,
    case when order_id is null then 1 else copies end as arrivals,
    '1' as rule_version
from judged
"""
DIFFERING = """
select count(*) from (
    (select * from {raw}.ours except all select * from {raw}.by_hand)
    union all
    (select * from {raw}.by_hand except all select * from {raw}.ours)
) as differing
"""


def figures(settings: Settings) -> Iterator[Figure]:
    for engine in (engine for engine in ARRIVALS if engine in settings.engines):
        size, customers = settings.rows(ARRIVALS[engine]), settings.rows(CUSTOMERS)
        with measure.new_project(engine) as project:
            raw = project.warehouse.raw
            tables = {
                "arrivals": GENERATED.format(size=size, customers=customers),
                "customers": "select cast(n as integer) as customer_id "
                f"from generate_series(0, {customers}) as numbers(n) where n % 100 <> 7",
            }
            for name, query in tables.items():
                project.sql(f"create table {raw}.{name} as {query}", f"analyze {raw}.{name}")
            measure.declare_sources(project, dict.fromkeys(tables, ()))
            project.model(
                "decisions",
                "{{ seamgate.decide(source('raw', 'arrivals'),"
                " {'customers': source('raw', 'customers')}) }}",
                config={"meta": {"seamgate_contract": CONTRACT}},
            )
            ours = measure.compiled(project)["decisions"]
            queries = {"ours": ours, "by_hand": BY_HAND.format(raw=raw)}
            with closing(project.warehouse.connect()) as connection:
                # Stored, as dbt would: fetching millions of rows would time the driver.
                store = "drop table if exists {0}; create table {0} as {1}".format
                builds = {
                    name: partial(connection.cursor().execute, store(f"{raw}.{name}", query))
                    for name, query in queries.items()
                }
                seconds = measure.time_rounds(settings, builds)
            assert project.sql(DIFFERING.format(raw=raw)) == [(0,)]
            assert project.sql(f"select sum(arrivals) from {raw}.by_hand") == [(size,)]
        yield measure.figure(
            f"`decide`, {measure.millions(size)} arrivals, five rules, "
            + measure.ENGINE_NAMES[engine],
            "a hand-written window query with the same decisions",
            1.5,
            seconds["ours"],
            seconds["by_hand"],
        )
