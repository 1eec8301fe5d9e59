"""Cases for seamgate.cardinality, whose model is the real join."""

from harness.cases import Case
from harness.warehouses import Table

EPHEMERAL = "{{ config(materialized='ephemeral') }} "
TEN = " union all ".join(f"select {n} as n" for n in range(10))
HUNDRED_THOUSAND = "select 1 as k from " + ", ".join(f"({TEN}) as t{n}" for n in range(5))


def seam(left, right, model=None, on="l.k = r.k", columns="k integer", config=None, **arguments):
    """many_to_one on `k` unless the arguments say otherwise. None leaves an argument out."""
    arguments = {
        "left": "@l",
        "right": "@r",
        "keys": "k",
        "relationship": "many_to_one",
    } | arguments
    arguments = {name: value for name, value in arguments.items() if value is not None}
    join = arguments.get("join", "left")
    model = model or f"{EPHEMERAL} select l.k from @l as l {join} join @r as r on {on}"
    tables = {"l": Table(columns, left), "r": Table(columns, right)}
    return Case("seamgate.cardinality", arguments, tables, model, config or {})


def changed(case, arguments=None, config=None, models=None):
    """The case with some of its arguments, config or helper models replaced."""
    return Case(
        case.test,
        case.arguments | (arguments or {}),
        case.tables,
        case.model,
        case.config | (config or {}),
        case.models | (models or {}),
    )
