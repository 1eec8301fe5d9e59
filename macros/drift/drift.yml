macros:
  - name: test_drift
    description: >
      Compares a published model's candidate with what its stable view serves. Takes `max_drop` or
      `max_rise`, each a number or a share such as "10%", and optionally `measures`, `group_by`,
      `filter` and `evidence`. `failures` is the pairs of group and measure past a limit. It passes
      while nothing is served.
