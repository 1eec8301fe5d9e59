macros:
  - name: test_cardinality
    description: >
      A join, declared on the model that does it. Takes `left` and `right` (a ref, a source or a
      CTE of the model), `keys` (or `left_keys` and `right_keys`) or a `condition` or both, and
      `relationship`. Optionally `join`, `left_where`, `right_where`, `duplicates`, `null_keys`,
      `unmatched`, `unmatched_right`, `max_matches`, `max_pairs`, `output`, `output_cte`,
      `for_model` and `evidence`. `failures` is the rows that break the declaration, plus the rows
      by which the model differs from the join.
  - name: guard
    description: >
      A pre-hook that measures the model's cardinality checks before the model is built, and stops
      it where one would fail, so that a runaway join is never computed. The tests then report that
      measurement. A check that names a CTE needs it.
