"""A query that runs one join as the model wrote it, and counts the rows going in and coming out."""

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from seamgate.commands.suggest.conditions import earlier_joins, left_aliases
from seamgate.commands.suggest.expressions import aliases, conjuncts
from seamgate.commands.suggest.query import Query
from seamgate.commands.suggest.selects import kind_of, where_of
from seamgate.commands.suggest.versions import Expr


def trial_sql(query: Query, scope: Scope, join: exp.Join) -> str:
    """It is tried as a left join, so that dropped rows cannot cancel repeated ones."""
    left, alias = left_aliases(scope, join), join.this.alias_or_name
    where = [part for part in where_of(scope) if aliases(part) <= left | {alias}]
    before = [part for part in where if alias not in aliases(part)]
    matching = [part for part in where if alias in aliases(part) and kind_of(join) == "inner"]

    rows_in = exp.select("count(*)").where(*before)
    rows_in.set("from_", scope.expression.args["from_"].copy())
    rows_in.set("joins", [_explicit(earlier) for earlier in earlier_joins(scope, join)])
    on = exp.and_(*conjuncts(join.args.get("on")), *matching)
    rows_out = rows_in.copy()
    rows_out.append("joins", exp.Join(this=join.this.copy(), side="LEFT", on=on))

    trial = exp.select(
        exp.alias_(rows_in.subquery(), "rows_in"), exp.alias_(rows_out.subquery(), "rows_out")
    )
    for clause in _visible_ctes(scope.expression):
        if trial.ctes:
            trial = exp.select("*").from_(trial.subquery("counted"))
        trial.set("with_", clause)
    return query.sql(trial)


def _explicit(join: exp.Join) -> exp.Join:
    """A comma binds more loosely than `join`, and would hide the tables before it from `on`."""
    comma = not (join.side or join.kind or join.method or join.args.get("on"))
    return exp.Join(this=join.this.copy(), kind="CROSS") if comma else join.copy()


def _visible_ctes(select: Expr) -> list[exp.With]:
    """The `with` clauses that a select can see, innermost first."""
    clauses = []
    node: Expr | None = select
    inside = None
    while node:
        if isinstance(node, exp.CTE):
            inside = node
        elif clause := node.args.get("with_"):
            visible = clause.copy()
            if inside and inside.parent is clause and not clause.recursive:
                visible.set("expressions", visible.expressions[: inside.index])
            if visible.expressions:
                clauses.append(visible)
        node = node.parent
    return clauses
