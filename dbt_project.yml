name: seamgate
version: "0.1.0"
config-version: 2
require-dbt-version: [">=1.10.8", "<3.0.0"]

on-run-start: "{{ seamgate.journal_start() }}"
on-run-end: "{{ seamgate.journal_end(results) }}"

# Both are off unless the var seamgate_reporting is true.
models:
  seamgate:
    +materialized: view
    +schema: seamgate_reporting

seeds:
  seamgate:
    +schema: seamgate_reporting
