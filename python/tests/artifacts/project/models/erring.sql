select cast(customer as integer) as id from {{ ref('orders') }}
