macros:
  - name: decide
    description: >
      One row per identifier, under the `seamgate_contract` in the calling model's meta: the
      input's columns, then `seamgate_decision`, `seamgate_reason`, `seamgate_reasons`,
      `seamgate_arrivals` and `seamgate_rule_version`. The input is read once and never changed.
    arguments:
      - name: input
        type: relation
        description: The arrivals, as a `ref()` or a `source()`.
      - name: references
        type: optional[dict[str, relation]]
        description: The relations that the `exists_in` rules name.
      - name: columns
        type: optional[list[str]]
        description: The input's columns to keep. All by default; required for an ephemeral input.

  - name: violations
    description: >
      One row per identifier and broken rule: the decision's columns, then `seamgate_rule` and
      `seamgate_action`.
    arguments:
      - name: decisions
        type: relation
        description: The `ref()` of a model that calls `seamgate.decide`.

  - name: test_rule_failures
    description: >
      Counts the identifiers that broke a model's row contract, never their violations, and totals
      them by reason. Optionally takes `decisions`, `rules` and `evidence`. With `error_if` it is
      the policy that stops publication.
