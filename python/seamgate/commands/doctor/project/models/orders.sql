select id, customer, amount, ordered_at
from {{ ref("decisions") }}
where seamgate_decision = 'accepted'
