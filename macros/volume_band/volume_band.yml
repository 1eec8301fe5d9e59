macros:
  - name: test_volume_band
    description: >
      Plausibility: the rows of the newest closed intervals, against the median of the same weekday
      and hour before each. Takes `interval_column`, and optionally `interval`, `time_zone`,
      `stored_time_zone`, `as_of`, `settle`, `lookback`, `calendar`, `history`, `min_history`,
      `width`, `min_width` and `evidence`. `failures` is the rows outside the band. Warns by default.
