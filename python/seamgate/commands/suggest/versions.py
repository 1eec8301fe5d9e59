"""What sqlglot has changed since version 28, which Dagster and SQLMesh may hold it to."""

from typing import TYPE_CHECKING

from sqlglot import exp
from sqlglot.optimizer.qualify_columns import Resolver  # type: ignore[attr-defined]
from sqlglot.optimizer.scope import Scope, traverse_scope
from sqlglot.schema import Schema

if TYPE_CHECKING:
    Expr = exp.Expr
else:
    Expr = getattr(exp, "Expr", exp.Expression)


def branches(union: Scope) -> list[Scope]:
    name = "set_operation_scopes" if hasattr(union, "set_operation_scopes") else "union_scopes"
    return list(getattr(union, name))


def spell_out_natural_joins(tree: Expr, qualified: Expr, schema: Schema) -> None:
    """Give `using` to those that an old version has left natural in a qualified copy."""
    scopes = {id(scope.expression): scope for scope in traverse_scope(qualified)}
    for join, twin in zip(*(each.find_all(exp.Join) for each in (tree, qualified)), strict=False):
        if twin.method == "NATURAL" and (scope := scopes.get(id(twin.parent))):
            columns = Resolver(scope, schema).get_source_columns
            tables = [scope.expression.args["from_"], *scope.expression.args["joins"][: twin.index]]
            known = {name for table in tables for name in columns(table.this.alias_or_name)}
            if shared := [name for name in columns(twin.this.alias_or_name) if name in known]:
                join.set("using", [exp.to_identifier(name, quoted=True) for name in shared])
                join.set("method", None)
