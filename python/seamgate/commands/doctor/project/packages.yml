# doctor puts the package there. From 1.12, dbt refuses one that is not listed.
packages:
  - local: dbt_packages/seamgate
