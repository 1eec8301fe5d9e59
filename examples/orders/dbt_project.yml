name: orders
profile: orders

vars:
  # The seeds stop on the day before this one. A live project leaves `as_of` out of its checks,
  # which then count up to the start of the run.
  as_of: "2025-04-08"

models:
  orders:
    +materialized: table
