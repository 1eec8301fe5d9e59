select
    orders.order_id,
    orders.ordered_on,
    orders.customer_id,
    customers.customer_name,
    customers.region,
    orders.amount_units
from {{ ref("orders") }} as orders
left join
    {{ ref("customers") }} as customers on orders.customer_id = customers.customer_id
