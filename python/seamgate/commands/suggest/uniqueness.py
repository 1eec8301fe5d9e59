"""Whether a query cannot repeat a key, whatever the data: unique by construction."""

from functools import cache

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from seamgate.commands.suggest import selects
from seamgate.commands.suggest.conditions import read_condition
from seamgate.commands.suggest.equalities import merged_column
from seamgate.commands.suggest.expressions import (
    Expressions,
    aggregates,
    aliases,
    bare,
    conjuncts,
    row_wise,
)
from seamgate.commands.suggest.joins import Unresolved
from seamgate.commands.suggest.query import Query
from seamgate.commands.suggest.versions import Expr, branches


def right_is_unique(query: Query, scope: Scope, join: exp.Join) -> str | None:
    """Why a left row can meet at most one right row in this join."""
    if (kind := selects.kind_of(join)) in selects.NEVER_REPEAT:
        return f"{kind} join"
    condition = read_condition(scope, join)
    alias = join.this.alias_or_name
    return _table(query, scope, alias, condition.right_keys, condition.right_filters)


def is_constant(query: Query, scope: Scope, alias: str) -> bool:
    """Whether one of a select's tables reads no relation, so that no data can change it."""

    @cache
    def reads_none(source: object) -> bool:
        if not isinstance(source, Scope) or source not in query.scopes:
            return False
        tables = (found for _, found in source.selected_sources.values())
        inner = (*tables, *branches(source), *source.subquery_scopes)
        return not source.is_udtf and all(map(reads_none, inner))

    table, source = scope.selected_sources.get(alias, (None, None))
    return isinstance(table, exp.Values) or reads_none(source)


def rows_are_unique(
    query: Query, scope: Scope, joins: list[exp.Join], keys: Expressions, filters: Expressions
) -> str | None:
    """Why a select's first table, after `joins`, has one row per key."""
    alias = selects.driving_alias(scope)
    if alias is None:
        return "a single row"
    keys, filters = ([e for e in given if aliases(e) == {alias}] for given in (keys, filters))
    why = _table(query, scope, alias, keys, filters)
    kept = why and all(
        selects.kind_of(join) not in ("right", "full") and right_is_unique(query, scope, join)
        for join in joins
    )
    return why if kept else None


def _table(
    query: Query, scope: Scope, alias: str, keys: Expressions, filters: Expressions
) -> str | None:
    try:
        source = selects.source_of(query, scope, alias)
        if not isinstance(source, Scope):
            return None
        # A function of a unique column need not be unique, so only plain columns count.
        columns: Expressions = [k for k in keys + _pinned(filters) if isinstance(k, exp.Column)]
        return _query(query, source, columns, [part for part in filters if row_wise(part)])
    except Unresolved:
        return None


def _query(query: Query, scope: Scope, columns: Expressions, filters: Expressions) -> str | None:
    select = scope.expression
    if isinstance(select, exp.SetOperation):
        whole = set(select.named_selects) <= {column.name for column in columns}
        return "a union of distinct keys" if whole and select.args.get("distinct") else None
    if not isinstance(select, exp.Select) or selects.expands(select):
        return None
    if selects.has_subtotals(select):
        return None
    limit = select.args.get("limit")
    if selects.is_total(select) or (limit and limit.expression == exp.Literal.number(1)):
        return "a single row"

    inner = [selects.inline(part, scope) for part in filters]
    filters = conjuncts(*inner, select.args.get("where"), select.args.get("qualify"))
    keys = [selects.inline(column, scope) for column in columns] + _pinned(filters)
    keys += [key.transform(merged_column, selects.joins_of(scope)) for key in keys]
    outputs = {column.alias_or_name: bare(column) for column in select.expressions}

    def covered(parts: Expressions) -> bool:
        # sqlglot leaves a name or a position standing where it refers to an output column.
        return all(_determined(_output(bare(part), outputs), keys) for part in parts)

    if group := select.args.get("group"):
        by_all = [column for column in outputs.values() if not aggregates(column)]
        if covered(by_all if group.args.get("all") else group.expressions):
            return "`group by` on the key"
    if distinct := select.args.get("distinct"):
        on = distinct.args.get("on")
        if covered(on.expressions if on else list(outputs.values())):
            return "`distinct` on the key"
    for part in filters:
        if (window := first_row_of(part)) and covered(window.args.get("partition_by") or []):
            return "`row_number()` keeps one row per key"
    return rows_are_unique(query, scope, selects.joins_of(scope), keys, filters)


def _output(part: Expr, outputs: dict[str, Expr]) -> Expr:
    if isinstance(part, exp.Column) and not part.table:
        return outputs.get(part.name, part)
    if part.is_int:
        return dict(enumerate(outputs.values(), 1)).get(part.to_py(), exp.Star())
    return part


def _determined(part: Expr, keys: Expressions) -> bool:
    """Whether rows that agree on the keys agree on this too."""
    if part in keys:
        return True
    return row_wise(part) and all(column in keys for column in part.find_all(exp.Column))


def _pinned(filters: Expressions) -> Expressions:
    """What the filters hold to one value."""
    return [
        bare(pinned)
        for part in filters
        if isinstance(part, exp.EQ)
        for pinned, value in ((part.left, part.right), (part.right, part.left))
        if isinstance(bare(value), exp.Literal | exp.Boolean)
    ]


def first_row_of(part: Expr) -> exp.Window | None:
    """The window of `row_number() over (...) = 1`."""
    if isinstance(part, exp.EQ | exp.Is) and part.expression == exp.true():
        return first_row_of(bare(part.this))
    bound = exp.Literal.number(2 if isinstance(part, exp.LT) else 1)
    if not isinstance(part, exp.EQ | exp.LTE | exp.LT) or part.expression != bound:
        return None
    window = bare(part.this)
    numbered = isinstance(window, exp.Window) and isinstance(window.this, exp.RowNumber)
    # A named window keeps its partition elsewhere.
    return window if isinstance(window, exp.Window) and numbered and not window.alias else None
