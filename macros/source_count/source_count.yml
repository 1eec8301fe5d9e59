macros:
  - name: test_source_count
    description: >
      Completeness: the rows and sums that landed, against what the source says it has, interval
      by interval. Takes `source_table` or `control_table`, and optionally `interval_column`,
      `source_interval_column`, `interval`, `time_zone`, `stored_time_zone`,
      `source_stored_time_zone`, `as_of`, `settle`, `lookback`, `sums`, `sum_scale`, `group_by`,
      `source_where`, `tolerance`, `sum_tolerance` and `evidence`. `failures` is the rows missing
      or surplus, at least 1 for each interval or group that disagrees.
