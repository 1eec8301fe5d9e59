select order_id, customer_id, amount_units, ordered_on
from {{ ref("order_decisions") }}
where seamgate_decision = 'accepted'
