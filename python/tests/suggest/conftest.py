"""SQL in, joins out, without dbt. In the SQL, `@orders` stands for that table's relation."""

import re

import pytest

from seamgate.commands.suggest.finding import ModelSql, find_joins
from seamgate.commands.suggest.query import Input

COLUMNS = {
    "orders": ["order_id", "customer_id", "product_id", "status", "ordered_at"],
    "customers": ["customer_id", "region_id", "is_current", "valid_from", "valid_to"],
    "products": ["product_id", "kind"],
    "regions": ["region_id", "name"],
    "odd": ["Customer Id", "order", "CamelCase"],
}


@pytest.fixture(scope="session")
def joins_in():
    def find(sql, dialect="duckdb", ephemeral=(), written=None, incremental=False):
        inputs = [Input(name, f'"memory"."main"."{name}"') for name in COLUMNS]
        inputs += [Input(name, f"__dbt__cte__{name}") for name in ephemeral]
        compiled = re.sub(r"@(\w+)", r'"memory"."main"."\1"', sql)
        model = ModelSql(compiled, written or sql, dialect, inputs, incremental)
        return find_joins(model, COLUMNS.__getitem__)

    return find
