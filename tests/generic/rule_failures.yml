macros:
  - name: test_rule_failures
    description: >
      Counts the identifiers that broke a model's row contract, never their violations, and totals
      them by reason. With `error_if` it is the policy that stops publication.
    arguments:
      - name: model
        type: relation
        description: The model that calls `seamgate.decide`.
