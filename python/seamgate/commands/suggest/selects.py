"""One select at a time: what it reads, what its columns stand for, what it does to rows."""

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from seamgate.commands.suggest.expressions import aggregates, bare, conjuncts, returns_rows
from seamgate.commands.suggest.joins import Flow, Unresolved
from seamgate.commands.suggest.query import Query
from seamgate.commands.suggest.versions import Expr

# Joins that keep or drop each left row, and never repeat one.
NEVER_REPEAT = ("semi", "anti", "asof", "positional")
OPERATOR = (exp.Binary, exp.Unary, exp.Predicate, exp.AtTimeZone)


def joins_of(scope: Scope) -> list[exp.Join]:
    return list(scope.expression.args.get("joins") or [])


def where_of(scope: Scope) -> list[Expr]:
    return conjuncts(scope.expression.args.get("where"))


def driving_alias(scope: Scope) -> str | None:
    start = scope.expression.args.get("from_")
    return str(start.this.alias_or_name) if start else None


def kind_of(join: exp.Join) -> str:
    """A cross or comma join is an inner one: its condition may be in `where`."""
    special = [word.lower() for word in (join.method, join.kind) if word.lower() in NEVER_REPEAT]
    return special[0] if special else join.side.lower() or "inner"


def source_of(query: Query, scope: Scope, alias: str) -> exp.Table | Scope:
    """The table or the query behind an alias."""
    if alias not in scope.selected_sources:
        raise Unresolved(f"`{alias}` belongs to an outer query" if alias else "a key is unknown")
    node, source = scope.selected_sources[alias]
    if node.args.get("pivots"):
        raise Unresolved(f"`{alias}` is pivoted")
    if isinstance(source, Scope) and source not in query.scopes:
        raise Unresolved(f"`{alias}` is recursive")
    if isinstance(source, Scope) and not isinstance(source.expression, exp.Query):
        raise Unresolved(f"`{alias}` is made in the query, and is not a ref or a source")
    if isinstance(node, exp.Table) and node.alias_column_names:
        raise Unresolved(f"`{alias}` renames its columns by position")
    return source


def inline(expression: Expr, scope: Scope) -> Expr:
    """An expression over a select's output, as one over the select's inputs."""
    outputs = {column.alias_or_name: bare(column) for column in scope.expression.expressions}

    def replace(node: Expr) -> Expr:
        if not isinstance(node, exp.Column):
            return node
        if node.name not in outputs:
            raise Unresolved(f"the column `{node.name}` could not be traced")
        value = outputs[node.name].copy()
        is_nested = isinstance(value, OPERATOR) and isinstance(node.parent, OPERATOR)
        return exp.Paren(this=value) if is_nested else value

    return expression.transform(replace)


def for_branch(expression: Expr, union: Scope, branch: Scope) -> Expr:
    """An expression over a union's output, as one over a branch's."""
    if union.expression.args.get("by_name"):
        return expression
    outputs = (scope.expression.assert_is(exp.Query).named_selects for scope in (union, branch))
    names = dict(zip(*outputs, strict=False))
    return expression.transform(
        lambda node: (
            exp.column(names.get(node.name, node.name), node.table)
            if isinstance(node, exp.Column)
            else node
        )
    )


def has_subtotals(select: Expr) -> bool:
    group = select.args.get("group")
    return bool(group and group.find(exp.Rollup, exp.Cube, exp.GroupingSets))


def is_total(select: Expr) -> bool:
    """An aggregate without groups: one row, even from none."""
    return not select.args.get("group") and any(map(aggregates, select.expressions))


def expands(select: Expr) -> bool:
    lateral = select.args.get("laterals") or select.args.get("pivots")
    return bool(lateral) or any(map(returns_rows, select.expressions))


def shape(scope: Scope) -> Flow:
    """What a select does to its rows after `from` and `where`."""
    select = scope.expression
    if has_subtotals(select) or is_total(select):
        return Flow(grows="computes totals")
    if expands(select):
        return Flow(grows="unnests")
    reasons = {
        "group": "aggregates",
        "distinct": "removes duplicates",
        "qualify": "filters",
        "limit": "has a limit",
        "offset": "has a limit",
        "sample": "samples",
    }
    return Flow(drops=next((why for part, why in reasons.items() if select.args.get(part)), None))


def passage(query: Query, scope: Scope, alias: str, joins: list[exp.Join]) -> Flow:
    """What some of a select's joins do to the rows of one of its tables."""
    if alias != driving_alias(scope):
        return Flow(grows=f"reaches `{alias}` through another join")
    return after(query, joins)


def after(query: Query, joins: list[exp.Join]) -> Flow:
    """What joins do to the rows that drive them."""
    flow = Flow()
    for join in joins:
        kind = kind_of(join)
        if kind in ("right", "full", "positional"):
            flow += Flow(grows=f"has a {kind} join")
        elif kind in NEVER_REPEAT:
            flow += Flow(drops=f"has a {kind} join")
        else:
            drops = "has another inner join" if kind == "inner" else None
            flow += Flow(drops=drops, through=frozenset({query.number(join)}))
    return flow


def onward(query: Query, scope: Scope) -> Flow:
    """What happens to a select's output before it is the model's."""
    if scope.is_root:
        return Flow()
    readers = [
        (reader, alias)
        for reader in query.scopes
        for alias, (_, source) in reader.selected_sources.items()
        if source is scope
    ]
    if len(readers) != 1:
        union = isinstance(scope.expression.parent, exp.SetOperation)
        return Flow(grows="has a union" if union else "uses the joined rows indirectly")
    reader, alias = readers[0]
    if reader.selected_sources[alias][0].args.get("pivots"):
        return Flow(grows="pivots")
    filtered = Flow(drops="filters" if where_of(reader) else None)
    here = passage(query, reader, alias, joins_of(reader)) + filtered + shape(reader)
    return here + onward(query, reader)
