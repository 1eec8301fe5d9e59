models:
  - name: fct_orders
    description: Accepted orders with their customer.
    config:
      meta:
        seamgate_publish: true
        seamgate_group: sales # with revenue, so that the two always add up
        seamgate_owner: finance
        seamgate_grain: one accepted order
        seamgate_max_age: 26h
    data_tests:
      # The seam: a customer listed twice would double that customer's orders.
      - seamgate.cardinality:
          name: one_customer_per_order
          arguments:
            left: ref('orders')
            right: ref('customers')
            keys: [customer_id]
            relationship: many_to_one
            unmatched: fail
      # Orders are never deleted, so tonight has at least what readers have now.
      - seamgate.drift:
          name: no_orders_vanish
          arguments:
            measures: {orders: count(*), revenue_units: sum(amount_units)}
            max_drop: 5%
    columns:
      - name: order_id
        description: "{{ doc('order_id') }}"
      - name: amount_units
        description: "{{ doc('amount_units') }}"

  - name: revenue
    description: Revenue from accepted orders. Rejected and pending orders are not in it.
    config:
      meta:
        seamgate_publish: true
        seamgate_group: sales
        seamgate_owner: finance
        seamgate_grain: one day and region
        seamgate_max_age: 26h
    columns:
      - name: ordered_on
        description: The day of the order, not of its delivery.
      - name: region
        description: The customer's region today.
        data_tests:
          - not_null
          # Any dbt test gates too. A misspelt region would split its revenue in two.
          - accepted_values:
              name: regions_are_known
              arguments:
                values: [north, south, west]
      - name: order_count
        description: Accepted orders, free ones included.
      - name: revenue_units
        description: Euro cents, tax included. Zero is allowed, on a day of free orders only.
