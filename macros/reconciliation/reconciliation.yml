macros:
  - name: test_reconciliation
    description: >
      Every identifier of the input is in exactly one state. Takes `input`, `keys` and `outputs`
      (a map from each state to a relation, or to its `relation`, `where`, `keys` and `repeats`),
      and optionally `input_where`, `missing_values` and `evidence`. `failures` is the identifiers
      that are lost, invented, in several states or repeated, plus the difference in unkeyed rows.
