"""`seamgate demo`: the example project, told in three nights with real dbt."""
