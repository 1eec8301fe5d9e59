"""Every join in one model's SQL, traced as far as it can be."""

import re
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope

from seamgate.commands.suggest import selects
from seamgate.commands.suggest.conditions import Condition, earlier_joins, read_condition
from seamgate.commands.suggest.expressions import spell
from seamgate.commands.suggest.joins import Join, Unresolved
from seamgate.commands.suggest.query import EPHEMERAL_PREFIX, Columns, Input, Query, is_own, parse
from seamgate.commands.suggest.tracing import Tracer
from seamgate.commands.suggest.trial import trial_sql
from seamgate.commands.suggest.uniqueness import right_is_unique, rows_are_unique

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class ModelSql:
    """`written` is the code before Jinja, of the model and of the ephemeral models in it."""

    compiled: str
    written: str
    dialect: str
    inputs: list[Input]
    incremental: bool = False

    def lasts(self, condition: exp.Expr) -> bool:
        """False if Jinja computed a date or a high-water mark in it, which the next run changes."""
        return not any(
            literal.name not in self.written and (self.incremental or _DATE.match(literal.name))
            for literal in condition.find_all(exp.Literal)
        )


def find_joins(model: ModelSql, columns: Columns) -> list[Join]:
    """The model's own joins, in the order written. Raises Unresolved if it cannot be parsed."""
    tree = parse(model.compiled, model.dialect)
    written = _in_order(tree)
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

    tracer = Tracer(query, model.lasts)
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


def _in_order(tree: exp.Expr) -> list[exp.Join]:
    def position(join: exp.Join) -> int:
        return min((node.meta["start"] for node in join.walk() if "start" in node.meta), default=0)

    return sorted(filter(is_own, tree.find_all(exp.Join)), key=position)


def _outline(number: int, node: exp.Join) -> Join:
    kind = selects.kind_of(node)
    table = node.this.name if isinstance(node.this, exp.Table) else ""
    table = table.removeprefix(EPHEMERAL_PREFIX)
    alias = node.this.alias or table or "a subquery"
    word = "cross" if node.kind == "CROSS" else kind
    label = f"{word} join " + (f"{table} as {alias}" if table and table != alias else alias)
    if cte := node.find_ancestor(exp.CTE):
        label += f" (in {cte.alias})"
    return Join(-1 - number, kind, alias, label, equi=True)


def _read(join: Join, node: exp.Join, scope: Scope, tracer: Tracer) -> None:
    query, alias = tracer.query, node.this.alias_or_name
    if node.args.get("using") or node.method == "NATURAL":
        raise Unresolved("the columns of its sides are not known")
    condition = read_condition(scope, node)
    join.equi = bool(condition.right_keys)
    join.right_unique = right_is_unique(query, scope, node)
    if join.kind in selects.NEVER_REPEAT:
        return
    if join.kind != "right" and (join.equi or condition.residual):
        join.trial = trial_sql(query, scope, node)
    if not join.equi:
        raise Unresolved(_without_key(node, condition))

    earlier = earlier_joins(scope, node)
    left = (condition.left_keys, condition.left_filters)
    join.left_unique = rows_are_unique(query, scope, earlier, *left)
    join.null_safe = condition.null_safe
    join.residual = " and ".join(spell(part, query.dialect) for part in condition.residual) or None
    later = selects.after(query, selects.joins_of(scope)[len(earlier) + 1 :])
    join.onward = condition.flow + later + selects.shape(scope) + selects.onward(query, scope)

    # Either side alone can still recognise a declaration, so one's failure must not stop the other.
    try:
        join.lefts = tracer.within(scope, earlier, *left)
    except Unresolved as reason:
        join.unresolved = f"on the left, {reason}"
    try:
        rights = tracer.behind(scope, alias, condition.right_keys, condition.right_filters)
    except Unresolved as reason:
        raise Unresolved(f"on the right, {reason}") from reason
    if len(rights) > 1:
        raise Unresolved("the right side is a union, so no one relation has its keys")
    join.right = rights[0]


def _without_key(node: exp.Join, condition: Condition) -> str:
    if isinstance(node.this, exp.Lateral | exp.Unnest):
        return "it expands each row, and has no key"
    if condition.residual:
        return "its condition has no equality between the two sides"
    return "it pairs every row with every row"
