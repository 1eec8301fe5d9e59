select
    ordered_on,
    region,
    count(*) as order_count,
    cast(sum(amount_units) as bigint) as revenue_units
from {{ ref("fct_orders") }}
group by ordered_on, region
