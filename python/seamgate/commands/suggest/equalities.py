"""Bring a key that reads several joined tables onto one, using what the joins made equal."""

from sqlglot import exp

from seamgate.commands.suggest import selects
from seamgate.commands.suggest.expressions import Expressions, aliases, conjuncts
from seamgate.commands.suggest.joins import Unresolved
from seamgate.commands.suggest.versions import Expr


def on_one_table(joins: list[exp.Join], keys: Expressions) -> tuple[str, Expressions]:
    """The table that has every key, using the equalities of earlier joins where they help."""
    keys = [key.transform(merged_column, joins) for key in keys]
    read = sorted(aliases(*keys))
    if not read:
        raise Unresolved("the key is a constant")
    if "" in read:
        unknown = next(c.name for key in keys for c in key.find_all(exp.Column) if not c.table)
        raise Unresolved(f"the column `{unknown}` could not be traced")
    for alias in read:
        equal = _equal_columns(joins, alias)
        moved = [key.transform(_swap, equal) for key in keys]
        if aliases(*moved) == {alias}:
            return alias, moved
    raise Unresolved("the key comes from several relations: " + ", ".join(read))


def merged_column(node: Expr, joins: list[exp.Join]) -> Expr:
    """`using` makes a column coalesce(left, right), which in a left or inner join is the left."""
    if not isinstance(node, exp.Coalesce):
        return node
    equal = {node.this}
    for join in joins:
        for part in conjuncts(join.args.get("on")):
            if isinstance(part, exp.EQ) and selects.kind_of(join) in ("inner", "left"):
                for old, new in ((part.left, part.right), (part.right, part.left)):
                    known = old in equal or _merged_from(old, equal)
                    if known and aliases(new) == {join.this.alias_or_name}:
                        equal.add(new)
    return node.this.copy() if equal >= set(node.expressions) else node


def _merged_from(node: Expr, columns: set[Expr]) -> bool:
    return isinstance(node, exp.Coalesce) and {node.this, *node.expressions} <= columns


def _swap(node: Expr, equal: dict[Expr, Expr]) -> Expr:
    return equal[node].copy() if isinstance(node, exp.Column) and node in equal else node


def _equal_columns(joins: list[exp.Join], alias: str) -> dict[Expr, Expr]:
    """Other tables' columns that equal one of this table's, wherever this table has a row."""
    equal: dict[Expr, Expr] = {}
    for join in joins:
        kind, joined = selects.kind_of(join), join.this.alias_or_name
        for part in conjuncts(join.args.get("on")):
            if not isinstance(part, exp.EQ):
                continue
            for mine, theirs in ((part.left, part.right), (part.right, part.left)):
                if aliases(mine) != {alias} or not isinstance(theirs, exp.Column):
                    continue
                if kind == "inner" or (kind == "left" and joined == alias):
                    equal[theirs] = mine
    return equal
