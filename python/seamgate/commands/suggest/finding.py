"""Every join in one model's SQL, traced as far as it can be."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope

from seamgate.commands.suggest import selects
from seamgate.commands.suggest.conditions import Condition, earlier_joins, read_condition
from seamgate.commands.suggest.expressions import (
    Expressions,
    aliases,
    has_jinja,
    reads_clock,
    row_wise,
    spell,
)
from seamgate.commands.suggest.joins import CTE, OPERAND, Flow, Join, Unresolved
from seamgate.commands.suggest.lasting import Lasting
from seamgate.commands.suggest.query import (
    EPHEMERAL_PREFIX,
    Columns,
    Input,
    Query,
    as_people_write,
    identifier,
    own_joins,
    parse,
    with_list,
)
from seamgate.commands.suggest.tracing import Tracer
from seamgate.commands.suggest.trial import trial_sql
from seamgate.commands.suggest.uniqueness import is_constant, right_is_unique, rows_are_unique
from seamgate.commands.suggest.versions import Expr


@dataclass(frozen=True)
class ModelSql:
    """`written` is the code before Jinja, as `Lasting` takes it."""

    compiled: str
    written: str
    dialect: str
    inputs: list[Input]
    incremental: bool = False
    node: str = ""
    may_name: Callable[[str], bool] = lambda _: True
    """Whether a check can read the CTE of that name."""

    def cte_rows(self, side: str) -> str:
        """What stands after `from` to read one of its CTEs."""
        name = as_people_write(identifier(side.removeprefix(CTE)), self.dialect)
        return f"(\n{with_list(self.compiled, self.dialect)}\nselect * from {name}\n) as cte_rows"


def find_joins(model: ModelSql, columns: Columns) -> list[Join]:
    """The model's own joins, in the order written. Raises Unresolved if it cannot be parsed."""
    tree = parse(model.compiled, model.dialect)
    written = own_joins(tree)
    # Taken now, since reading the query rewrites names.
    joins = [_outline(number, node) for number, node in enumerate(written)]
    if not joins:
        return []
    try:
        query = Query(tree, model.dialect, model.inputs, columns)
    except Unresolved as reason:
        for join in joins:
            join.unresolved = str(reason)
        return joins

    lasts = Lasting(model.compiled, model.written, model.incremental)
    tracer = Tracer(query, lasts, model.may_name, model.node)
    scopes = {id(scope.expression): scope for scope in query.scopes}
    for join, node in zip(joins, written, strict=True):
        try:
            if not isinstance(node.parent, exp.Select) or id(node.parent) not in scopes:
                raise Unresolved("it is nested in brackets inside another join")
            join.number = query.number(node)
            _read(join, node, scopes[id(node.parent)], tracer)
        except (Unresolved, SqlglotError) as reason:
            join.unresolved = str(reason)
        except RecursionError:
            join.unresolved = "its CTEs are chained too deeply to follow"
    return joins


def _outline(number: int, node: exp.Join) -> Join:
    kind = selects.kind_of(node)
    table = node.this.name if isinstance(node.this, exp.Table) else ""
    table = table.removeprefix(EPHEMERAL_PREFIX)
    alias = node.this.alias or table or "a subquery"
    word = "cross" if node.kind == "CROSS" else kind
    label = f"{word} join " + (f"{table} as {alias}" if table and table != alias else alias)
    if cte := node.find_ancestor(exp.CTE):
        label += f" (in {cte.alias})"
    return Join(-1 - number, kind, alias, label)


def _read(join: Join, node: exp.Join, scope: Scope, tracer: Tracer) -> None:
    query, alias = tracer.query, node.this.alias_or_name
    if node.args.get("using") or node.method == "NATURAL":
        raise Unresolved("the columns of its sides are not known")
    condition = read_condition(scope, node)
    join.equi = bool(condition.right_keys)
    join.right_unique = right_is_unique(query, scope, node)
    if join.kind in selects.NEVER_REPEAT:
        return
    if not (join.equi or condition.residual) and is_constant(query, scope, alias):
        join.constant = True
        return
    if _expands(node.this):
        join.expands = True
        raise Unresolved("it expands each row, and joins no relation")
    if join.kind != "right" and (join.equi or condition.residual):
        join.trial = trial_sql(query, scope, node)

    clauses = (node.args.get("on"), *map(scope.expression.args.get, ("where", "qualify")))
    read = (column for clause in filter(None, clauses) for column in clause.find_all(exp.Column))
    join.filtered = frozenset(column.name.lower() for column in read)
    earlier = earlier_joins(scope, node)
    left = (condition.left_keys, condition.left_filters)
    join.left_unique = rows_are_unique(query, scope, earlier, *left)
    join.null_safe, join.cte = condition.null_safe, tracer.cte(scope.expression)
    later = selects.after(query, selects.joins_of(scope)[len(earlier) + 1 :])
    join.within = condition.flow + later + selects.shape(scope)
    join.onward = selects.onward(query, scope)

    rest = [
        part
        for part in condition.residual
        if row_wise(part) and tracer.lasts(part) and not has_jinja(part.sql())
    ]
    try:
        _trace(join, node, scope, tracer, condition, rest)
    except Unresolved:
        if not (join.equi and rest):
            raise
        rest = []
        _trace(join, node, scope, tracer, condition, rest)
    if left_out := [part for part in condition.residual if part not in rest]:
        why = "joins on more than can be declared"
        join.within += Flow(drops=why) if join.kind == "inner" else Flow(grows=why)
        pairing = [spell(part, query.dialect) for part in left_out if alias in aliases(part)]
        join.residual = " and ".join(pairing) or None


def _trace(
    join: Join, node: exp.Join, scope: Scope, tracer: Tracer, on: Condition, rest: Expressions
) -> None:
    """Find both sides, with all that `rest` reads of them."""
    alias, dialect = node.this.alias_or_name, tracer.query.dialect
    read = list(
        dict.fromkeys(column for part in rest for column in part.find_all(exp.Column, bfs=False))
    )
    operands = {
        "l": [column for column in read if column.table != alias],
        "r": [column for column in read if column.table == alias],
    }
    left, right = (replace(tracer, alias=name, operands=len(operands[name])) for name in "lr")

    # Either side alone can still recognise a declaration, so one's failure must not stop the other.
    join.lefts, no_left = [], None
    try:
        keys = [*on.left_keys, *operands["l"]]
        join.lefts = left.within(scope, earlier_joins(scope, node), keys, on.left_filters)
    except Unresolved as reason:
        no_left = f"on the left, {reason}"
    try:
        rights = right.behind(scope, alias, [*on.right_keys, *operands["r"]], on.right_filters)
    except Unresolved as reason:
        raise Unresolved(f"on the right, {reason}") from reason
    if len(rights) > 1:
        raise Unresolved("the right side is a union, and not a top-level CTE")
    join.right = rights[0]
    if tracer.own_node in {side.node for side in (*join.lefts, join.right)}:
        no_left = "it reads the model's own earlier rows, which are gone when a check runs"
    if no_left and (rest or not join.equi or join.kind not in ("left", "inner")):
        raise Unresolved(no_left)
    if no_left:
        join.lefts, join.no_left = [join.right], no_left

    def marked(part: Expr) -> Expr:
        if not isinstance(part, exp.Column):
            return part
        side = "r" if part.table == alias else "l"
        return exp.column(OPERAND.format(side, operands[side].index(part)))

    if rest:
        join.template = spell(exp.and_(*(part.transform(marked) for part in rest)), dialect)
    elif not join.equi:
        join.template = "true"
    bounds = (exp.Between, exp.GT, exp.GTE, exp.LT, exp.LTE)
    bounding = [c for part in rest if part.find(*bounds) for c in part.find_all(exp.Column)]
    join.has_right_range = len({column for column in bounding if column.table == alias}) > 1
    join.reads_clock = any(map(reads_clock, rest))


def _expands(table: Expr) -> bool:
    """An `unnest` or a function of the left row. A lateral subquery does join a relation."""
    is_function = isinstance(table, exp.Table) and bool(table.this.find(exp.Column))
    return (is_function or isinstance(table, exp.Lateral | exp.Unnest)) and not table.find(
        exp.Select
    )
