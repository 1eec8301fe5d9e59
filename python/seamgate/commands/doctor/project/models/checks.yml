# trials.py has what each must count.
models:
  - name: decisions
    config:
      meta:
        seamgate_contract:
          version: 1
          keys: [id]
          values: [customer, amount]
          rules: [{name: negative, require: amount >= 0}]
    data_tests:
      - seamgate.rule_failures: {name: rule_failures}
  - name: arrivals
    data_tests:
      - seamgate.cardinality:
          name: cardinality
          arguments:
            left: ref('arrivals')
            right: ref('customers')
            keys: [customer]
            relationship: many_to_one
            output: unchecked
      - seamgate.volume_band:
          name: volume_band
          arguments:
            interval_column: ordered_at
            time_zone: America/Chicago
            as_of: "2024-01-23"
            min_history: 3
            min_width: 0
            width: 0.1
  - name: orders
    config:
      meta: {seamgate_publish: true}
    columns:
      - name: id
        data_tests:
          - unique: {name: unique_order, config: {severity: error}}
    data_tests:
      - seamgate.reconciliation:
          name: reconciliation
          arguments:
            input: ref('arrivals')
            keys: [id]
            outputs: {accepted: "ref('orders')"}
      - seamgate.source_count:
          name: source_count
          arguments:
            source_table: ref('arrivals')
            interval_column: ordered_at
            interval: week
            time_zone: Europe/Berlin
            sums: [amount]
      - seamgate.drift:
          name: drift
          arguments: {max_drop: 0}
