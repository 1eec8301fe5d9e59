"""A join's condition, sorted into keys, filters on one side, and the rest."""

from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from seamgate.commands.suggest.expressions import aliases, bare, conjuncts, rejects_null
from seamgate.commands.suggest.joins import Flow
from seamgate.commands.suggest.selects import driving_alias, joins_of, kind_of, where_of
from seamgate.commands.suggest.versions import Expr


@dataclass
class Condition:
    left_keys: list[Expr] = field(default_factory=list)
    right_keys: list[Expr] = field(default_factory=list)
    left_filters: list[Expr] = field(default_factory=list)
    right_filters: list[Expr] = field(default_factory=list)
    residual: list[Expr] = field(default_factory=list)
    null_safe: bool = False
    # How the select's rows can differ from a join of the filtered sides on all the rest.
    flow: Flow = field(default_factory=Flow)


def earlier_joins(scope: Scope, join: exp.Join) -> list[exp.Join]:
    return joins_of(scope)[: join.index]


def left_aliases(scope: Scope, join: exp.Join) -> set[str]:
    return {driving_alias(scope) or "", *(j.this.alias_or_name for j in earlier_joins(scope, join))}


def read_condition(scope: Scope, join: exp.Join) -> Condition:
    kind, right, left = kind_of(join), {join.this.alias_or_name}, left_aliases(scope, join)
    parts, where = conjuncts(join.args.get("on")), where_of(scope)
    condition, strict = Condition(), []

    for part in where:
        read = aliases(part)
        if kind == "inner" and read <= left | right:
            parts.append(part)
        elif kind == "left" and read <= left:
            condition.left_filters.append(part)
        elif kind == "right" and read == right:
            condition.right_filters.append(part)
        else:
            condition.flow += Flow(drops="filters")
            if kind == "left" and read == right and rejects_null(part):
                condition.right_filters.append(part)

    for part in parts:
        read = aliases(part)
        if key := _key(part, left, right):
            condition.left_keys.append(key[0])
            condition.right_keys.append(key[1])
            condition.null_safe |= not isinstance(part, exp.EQ)
            if isinstance(part, exp.EQ):
                strict.append(key[1])
        elif read <= right and kind not in ("right", "full"):
            condition.right_filters.append(part)
        elif read <= left and kind not in ("left", "full"):
            condition.left_filters.append(part)
        else:  # An outer join keeps the rows that fail it, so it is no filter.
            condition.residual.append(part)

    if condition.null_safe and strict:
        # `null_keys` is one setting for the whole key, so the parts under `=` exclude their NULLs.
        condition.right_filters += [key.is_(exp.null()).not_() for key in strict]
        if kind in ("right", "full"):
            condition.flow += Flow(grows="compares only some keys null-safely")
    return condition


def _key(part: Expr, left: set[str], right: set[str]) -> tuple[Expr, Expr] | None:
    """The left and the right operand of an equality between the two sides."""
    equality = _spelled_out_null_safe(part) or part
    if not isinstance(equality, exp.EQ | exp.NullSafeEQ) or equality.find(exp.Any, exp.All):
        return None
    one, other = bare(equality.left), bare(equality.right)
    for mine, theirs in ((one, other), (other, one)):
        if aliases(theirs) == right and aliases(mine) and aliases(mine) <= left:
            return mine, theirs
    return None


def _spelled_out_null_safe(part: Expr) -> Expr | None:
    """The `a = b` of `a = b or (a is null and b is null)`."""
    if not isinstance(part, exp.Or):
        return None
    for equal, nulls in ((bare(part.left), part.right), (bare(part.right), part.left)):
        if isinstance(equal, exp.EQ):
            both_null = {side.is_(exp.null()) for side in (equal.left, equal.right)}
            if set(conjuncts(nulls)) == both_null:
                return equal
    return None
