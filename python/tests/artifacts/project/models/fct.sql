select o.id, o.customer
from {{ ref("orders") }} as o
left join {{ ref("customers") }} as c on o.customer = c.customer
