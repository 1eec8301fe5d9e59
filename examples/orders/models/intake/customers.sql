select customer_id, customer_name, lower(trim(region)) as region
from {{ ref("customer_list") }}
