groups:
  - {name: money, owner: {name: finance}}

models:
  - name: fct
    config:
      group: money
      meta: {seamgate_publish: true}
    data_tests:
      - seamgate.cardinality:
          name: one_customer
          arguments:
            left: ref('orders')
            right: ref('customers')
            keys: [customer]
            relationship: many_to_one
  - name: revenue
    config:
      meta: {seamgate_publish: reports, seamgate_max_age: 26h}
  - name: erring
    config:
      meta: {seamgate_publish: true}
  - name: events
    config:
      materialized: incremental
      meta: {seamgate_publish: true}
    versions: [{v: 2}]
    columns:
      - name: id
        data_tests: [unique]
  - name: mistyped
    config:
      meta: {seamgate_publish: true}
    columns:
      - name: id
        data_tests:
          - relationships:
              arguments: {to: "ref('ordres')", field: id}

data_tests:
  - name: no_third_order
    config: {severity: warn}
