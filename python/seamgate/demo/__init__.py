"""`seamgate demo`: the example project, told in four nights with real dbt."""
