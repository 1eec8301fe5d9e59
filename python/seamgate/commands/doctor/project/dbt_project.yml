# What `seamgate doctor` builds. The var `scratch` names its schema.
name: seamgate_doctor
dispatch:
  - macro_namespace: seamgate
    search_order: [seamgate_doctor, seamgate]
models:
  seamgate_doctor:
    +materialized: table
    +file_format: "{{ ('parquet' if target.type == 'spark' else none) | as_native }}"
data_tests:
  seamgate_doctor:
    +severity: warn
