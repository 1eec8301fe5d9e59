"""Follow a join's keys and filters down through CTEs and subqueries, to a ref or a source.

Where something on the way changes the rows, the CTE that has them is the side.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from seamgate.commands.suggest import selects
from seamgate.commands.suggest.equalities import on_one_table
from seamgate.commands.suggest.expressions import (
    Expressions,
    aliases,
    conjuncts,
    has_jinja,
    reads_clock,
    row_wise,
    spell,
)
from seamgate.commands.suggest.joins import COMPUTED, CTE, Flow, Side, Unresolved
from seamgate.commands.suggest.lasting import Lasting
from seamgate.commands.suggest.query import Query
from seamgate.commands.suggest.versions import Expr, branches

# Expressions can double in size at each CTE.
MAX_EXPRESSION_NODES = 500
MAX_BRANCHES = 12


@dataclass(frozen=True)
class Tracer:
    """`lasts` says whether a filter will read the same when the model is next compiled, and
    `may_name` whether a check can read a CTE. Of the keys that it is given, the last `operands` are
    a condition's, and are spelled with `alias`.
    """

    query: Query
    lasts: Lasting
    may_name: Callable[[str], bool]
    own_node: str
    alias: str = ""
    operands: int = 0

    def cte(self, select: Expr) -> str | None:
        name = self.query.top_level_cte(select)
        return name if name and self.may_name(name) else None

    def within(
        self, scope: Scope, joins: list[exp.Join], keys: Expressions, filters: Expressions
    ) -> list[Side]:
        """Trace keys over a select's first table and `joins`."""
        first = selects.driving_alias(scope) or ""
        alias, keys = on_one_table(joins, keys) if keys else (first, keys)
        own = [part for part in filters if aliases(part) <= {alias} and row_wise(part)]
        flow = Flow(drops="filters" if len(own) < len(filters) else None)
        flow += selects.passage(self.query, scope, alias, joins)
        own += _filters_in_on(joins, alias)
        return _with(self.behind(scope, alias, keys, own), flow)

    def behind(
        self, scope: Scope, alias: str, keys: Expressions, filters: Expressions
    ) -> list[Side]:
        """Trace keys over one of a select's tables."""
        for key in keys:
            if not row_wise(key):
                raise Unresolved(f"the key `{self._brief(key)}` is computed from several rows")
            if sum(1 for _ in key.walk()) > MAX_EXPRESSION_NODES:
                raise Unresolved(f"the key `{self._brief(key)}` is too long to declare")
        try:
            source = selects.source_of(self.query, scope, alias)
        except Unresolved:
            if whole := self._opaque_cte(scope, alias):
                return _with([self._side(CTE + whole[0], keys, filters)], whole[1])
            raise
        sampled = scope.selected_sources[alias][0].args.get("sample")
        flow = Flow(drops="samples" if sampled else None)
        if isinstance(source, Scope):
            return _with(self._query_or_named(source, keys, filters), flow)
        if node := self.query.node(source):
            return _with([self._side(node, keys, filters)], flow)
        name = ".".join(self.query.sql(part) for part in source.parts)
        raise Unresolved(f"`{name}` is not a ref or a source")

    def _opaque_cte(self, scope: Scope, alias: str) -> tuple[str, Flow] | None:
        """One that cannot be followed: a list of values, or a recursion from inside."""
        table = scope.selected_sources.get(alias, (None,))[0]
        if not isinstance(table, exp.Table) or table.args.get("pivots") or table.alias_column_names:
            return None
        clause = self.query.tree.args.get("with_")
        for cte in clause.expressions if clause else ():
            if cte.alias == table.name and self.cte(cte.this):
                is_inside = table.find_ancestor(exp.CTE) is cte
                return cte.alias, Flow(drops="is recursive" if is_inside else None)
        return None

    def _query_or_named(self, scope: Scope, keys: Expressions, filters: Expressions) -> list[Side]:
        """Go through a CTE or an ephemeral model that only renames and filters; else name it."""
        cte = self.cte(scope.expression)
        node = CTE + cte if cte else self.query.ephemeral_node(scope)
        if node is None:
            return self._query(scope, keys, filters)
        named = self._side(node, keys, filters)
        try:
            first, *others = self._query(scope, keys, filters)
        except Unresolved:
            return [named]
        behind = tuple(form for side in (first, *others) for form in (side, *side.also))
        if others or not first.flow.unchanged or first.is_cte or first.node == self.own_node:
            return [replace(named, also=behind)]
        return [replace(first, also=(named, *first.also))]

    def _query(self, scope: Scope, keys: Expressions, filters: Expressions) -> list[Side]:
        if isinstance(scope.expression, exp.SetOperation):
            return self._branches(scope, keys, filters)
        if not isinstance(scope.expression, exp.Select):
            raise Unresolved("a side is a join in brackets")
        inner = conjuncts(*(selects.inline(part, scope) for part in filters))
        keys = [selects.inline(key, scope) for key in keys]
        found = self.within(scope, selects.joins_of(scope), keys, selects.where_of(scope) + inner)
        return _with(found, selects.shape(scope))

    def _branches(self, union: Scope, keys: Expressions, filters: Expressions) -> list[Side]:
        adds = isinstance(union.expression, exp.Union)
        sides = []
        for branch in branches(union)[: 2 if adds else 1]:
            renamed = [[selects.for_branch(e, union, branch) for e in es] for es in (keys, filters)]
            sides += self._query(branch, *renamed)
        if len(sides) > MAX_BRANCHES:
            raise Unresolved(f"a side is a union of more than {MAX_BRANCHES} selects")
        return _with(sides, Flow(grows="has a union") if adds else Flow(drops="filters"))

    def _side(self, node: str, keys: Expressions, filters: Expressions) -> Side:
        size, dialect = len(keys) - self.operands, self.query.dialect
        spelled = tuple(spell(key, dialect) for key in keys[:size])
        operands = tuple(spell(_operand(key), dialect, self.alias) for key in keys[size:])
        if any(map(has_jinja, spelled + operands)):
            raise Unresolved("a key holds text that dbt would read as Jinja")
        if not all(map(self.lasts.is_written, keys)):
            raise Unresolved("a key holds a value that a var or the environment gives")
        kept, flow = [], Flow()
        for part in filters:
            wrapped = exp.paren(part) if isinstance(part, exp.Or) else part
            text = spell(wrapped, self.query.dialect)
            if has_jinja(text) or not row_wise(part):
                flow += Flow(drops="filters")
            elif not self.lasts(part):
                flow = Flow(drops=COMPUTED)
            else:
                kept.append(text)
        if any(map(reads_clock, keys + filters)):
            flow += Flow(moves="reads the clock")
        return Side(node, spelled, tuple(dict.fromkeys(kept)), flow, operands=operands)

    def _brief(self, key: Expr) -> str:
        text = spell(key, self.query.dialect)
        return text if len(text) <= 60 else text[:57] + "..."


def _operand(value: Expr) -> Expr:
    is_operator = isinstance(value, selects.OPERATOR)
    return exp.paren(value) if is_operator and not isinstance(value, exp.Paren) else value


def _with(sides: list[Side], flow: Flow) -> list[Side]:
    return [
        replace(side, flow=side.flow + flow, also=tuple(_with(list(side.also), flow)))
        for side in sides
    ]


def _filters_in_on(joins: list[exp.Join], alias: str) -> Expressions:
    """What other joins require of a table's rows before they let them through."""
    return [
        part
        for join in joins
        if (kind := selects.kind_of(join)) == "inner"
        or (kind == "left" and join.this.alias_or_name == alias)
        for part in conjuncts(join.args.get("on"))
        if aliases(part) == {alias}
    ]
