models:
  - name: order_decisions
    description: One decision per order, however many times it arrived.
    config:
      meta:
        seamgate_contract:
          version: 1
          grain: one business order
          keys: [order_id]
          values: [customer_id, amount_units, ordered_on]
          on_conflict: latest # a later delivery is a correction; two on one day conflict
          order_by: delivered_on
          missing_values: ["", "N/A"]
          rules:
            - name: missing_amount
              require: amount_units is not null
            - name: invalid_amount
              description: Zero is a free replacement. Refunds come by another feed.
              require: amount_units >= 0
              allow_null: true
            - name: invalid_date
              require: ordered_on <= delivered_on
            - name: unknown_customer
              description: New customers can reach the export a day after their first order.
              exists_in: customers
              keys: [customer_id]
              action: pending
            - name: large_amount
              require: amount_units <= 50000
              allow_null: true
              action: record
    data_tests:
      # A few orders kept out are routine. Many mean that the delivery is broken.
      - seamgate.rule_failures:
          name: few_orders_kept_out
          config:
            warn_if: "> 0.05 * max(identifiers)"
            error_if: "> 0.10 * max(identifiers)"
    columns:
      - name: order_id
        description: "{{ doc('order_id') }}"
      - name: amount_units
        description: "{{ doc('amount_units') }}"
      - name: seamgate_decision
        description: accepted, rejected or pending.
      - name: seamgate_reason
        description: The rule that kept the order out.

  - name: orders
    description: The accepted orders.
    data_tests:
      # The equation: every order that arrived is in exactly one of the three tables.
      - seamgate.reconciliation:
          name: every_order_is_somewhere
          arguments:
            input: ref('order_arrivals')
            keys: [order_id]
            missing_values: ["", "N/A"]
            outputs:
              accepted: ref('orders')
              rejected: ref('rejected_orders')
              pending: ref('pending_orders')
    columns:
      - name: order_id
        description: "{{ doc('order_id') }}"
      - name: amount_units
        description: "{{ doc('amount_units') }}"

  - name: rejected_orders
    description: Orders for the vendor to correct.
    config:
      meta:
        seamgate_publish: true
        seamgate_allow_empty: true
        seamgate_owner: order-desk
        seamgate_grain: one rejected order
        seamgate_max_age: 26h

  - name: pending_orders
    description: Orders that wait for their customer to reach the export.
    config:
      meta:
        seamgate_publish: true
        seamgate_allow_empty: true
        seamgate_owner: order-desk
        seamgate_grain: one pending order
        seamgate_max_age: 26h

  - name: order_violations
    description: One row per order and broken rule. Count orders in order_decisions, not here.

  - name: customers
    description: The customer system's export, tidied.
