macros:
  - name: test_cardinality
    description: >
      A join, declared on the model that does it. Takes `left`, `right`, `keys` (or `left_keys`
      and `right_keys`) and `relationship`, and optionally `join`, `left_where`, `right_where`,
      `duplicates`, `null_keys`, `unmatched`, `max_matches`, `output` and `evidence`. `failures`
      is the rows, on both sides, that carry an offending key, plus the rows by which the model
      differs from the join.
  - name: guard
    description: >
      A pre-hook that measures the model's cardinality checks before the model is built, and stops
      it where one would fail, so that a runaway join is never computed.
