select ordered_on, region, count(*) as order_count, sum(amount_units) as revenue_units
from {{ ref("fct_orders") }}
group by ordered_on, region
