select * from {{ ref("order_decisions") }} where seamgate_decision = 'pending'
