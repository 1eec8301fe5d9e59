shop:
  target: prod
  outputs:
    prod: {type: duckdb, path: warehouse.duckdb, schema: shop, threads: 1}
