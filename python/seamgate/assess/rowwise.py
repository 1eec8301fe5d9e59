"""Which views only filter and map rows, so that they only grow when their inputs do."""

from functools import cache
from typing import TYPE_CHECKING

from seamgate.engines.base import Engine
from seamgate.graph import Manifest

if TYPE_CHECKING:
    from sqlglot import exp


class RowwiseViews:
    """A container of node ids. It asks the warehouse only when a source has grown under a view."""

    def __init__(self, engine: Engine, manifest: Manifest) -> None:
        self._engine, self._manifest = engine, manifest
        self._known = cache(self._ask)

    def __contains__(self, node_id: object) -> bool:
        return self._known(str(node_id))

    def _ask(self, node_id: str) -> bool:
        node = self._manifest.nodes[node_id]
        sql = node.sql
        if node.materialized != "ephemeral":
            found = self._engine.inspect([node.relation]).get(node.relation)
            sql = found.definition if found else None
        return sql is not None and _is_rowwise(self._engine.dialect.parse(sql))


def _is_rowwise(tree: "exp.Expr | None") -> bool:
    from sqlglot import exp

    across_rows = (exp.AggFunc, exp.Window, exp.Group, exp.Limit, exp.Fetch, exp.Offset, exp.Join)
    of_sets = (exp.Except, exp.Intersect, exp.Pivot, exp.TableSample, exp.Distinct, exp.Exists)
    if tree is None:
        return False
    # A subquery in a condition or a column may give another answer for a row that was there.
    subqueries = (found.parent for found in tree.find_all(exp.Subquery))
    is_nested = any(
        not isinstance(parent, exp.From | exp.Union | exp.Create) for parent in subqueries
    )
    return bool(tree.find(exp.Select)) and not is_nested and not tree.find(*across_rows, *of_sets)
