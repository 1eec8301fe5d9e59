"""Cases for seamgate.reconciliation."""

from harness.cases import Case
from harness.warehouses import Table


def equation(arrivals, states, columns="k integer", **arguments):
    """`states` maps names to rows. Their tables are `@o0`, `@o1` and so on, beside `@input`."""
    tables = {f"o{n}": Table(columns, rows) for n, rows in enumerate(states.values())}
    outputs = {state: f"@{table}" for state, table in zip(states, tables, strict=True)}
    arguments = {"input": "@input", "keys": "k", "outputs": outputs} | arguments
    tables["input"] = Table(columns, arrivals)
    return Case("seamgate.reconciliation", arguments, tables, "input")
