# What `seamgate doctor` builds. The var `scratch` names its schema.
name: seamgate_doctor
dispatch:
  - macro_namespace: seamgate
    search_order: [seamgate_doctor, seamgate]
models:
  seamgate_doctor:
    +materialized: table
data_tests:
  seamgate_doctor:
    +severity: warn
