"""The tables whose repeated row no seam would catch: those that drive a join, or are summed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope

from seamgate.commands.suggest import selects
from seamgate.commands.suggest.expressions import bare, conjuncts
from seamgate.commands.suggest.finding import ModelSql
from seamgate.commands.suggest.joins import Unresolved
from seamgate.commands.suggest.outcomes import Survey
from seamgate.commands.suggest.query import Query, own_joins, parse
from seamgate.commands.suggest.uniqueness import first_row_of
from seamgate.commands.suggest.versions import Expr, branches

# A node that is read, and whether its repeated row would be removed or caught on the way.
Read = tuple[str, bool]
_NO_NODE = ""
"""Stands for a table that the SQL names with no ref or source."""
_IDEMPOTENT = (
    exp.Min,
    exp.Max,
    exp.AnyValue,
    exp.LogicalAnd,
    exp.LogicalOr,
    exp.ArgMax,
    exp.ArgMin,
)


class Reading:
    """How one model's SQL treats a repeated row of each of its inputs."""

    def __init__(self, sql: ModelSql, survey: Survey) -> None:
        tree = parse(sql.compiled, sql.dialect)
        outcomes = zip(own_joins(tree), survey.outcomes, strict=False)
        self._checked = {
            id(join) for join, o in outcomes if o.is_to_one or o.join.kind in selects.NEVER_REPEAT
        }
        self.numbers_rows = tree.find(exp.Window, exp.Uuid) is not None
        """If so, its own unique key may be made up, and stay unique whatever repeats."""
        self._query = Query(tree, sql.dialect, sql.inputs, None)
        self._seen: dict[tuple[int, bool], set[Read]] = {}

    def reads(self, is_safe: bool) -> set[Read]:
        return self._of(self._query.scopes[-1], is_safe) if self._query.scopes else set()

    def _of(self, scope: Scope, is_safe: bool) -> set[Read]:
        if (id(scope), is_safe) not in self._seen:
            self._seen[id(scope), is_safe] = set()  # A recursive CTE reads itself.
            self._seen[id(scope), is_safe] = set(self._walk(scope, is_safe))
        return self._seen[id(scope), is_safe]

    def _walk(self, scope: Scope, is_safe: bool) -> Iterator[Read]:
        select = scope.expression
        if node := self._query.ephemeral_node(scope):
            yield node, is_safe
            return
        for branch in branches(scope):
            yield from self._of(branch, is_safe or bool(select.args.get("distinct")))
        for subquery in scope.subquery_scopes:
            yield from self._of(subquery, True)
        if isinstance(select, exp.Select):
            is_safe = not _sums(select) and (is_safe or _removes_repeats(scope))
        checked = {j.this.alias_or_name for j in selects.joins_of(scope) if id(j) in self._checked}
        for alias, (_, source) in scope.selected_sources.items():
            if isinstance(source, Scope):
                yield from self._of(source, is_safe or alias in checked)
            elif node := self._query.node(source):
                yield node, is_safe or alias in checked
            elif isinstance(source.this, exp.Identifier):
                yield _NO_NODE, is_safe or alias in checked


def _sums(select: exp.Select) -> bool:
    """Whether a repeated row changes one of its aggregates."""
    parts = [*select.expressions, *filter(None, [select.args.get("having")])]
    return any(
        isinstance(node, exp.AggFunc)
        and not isinstance(node, _IDEMPOTENT)
        and not isinstance(node.this, exp.Distinct)
        and (
            not isinstance(node.parent, exp.Window | exp.IgnoreNulls)
            or node.key in ("sum", "count", "avg")
        )
        for part in parts
        for node in part.walk(prune=lambda node: isinstance(node, exp.Query))
    )


def _removes_repeats(scope: Scope) -> bool:
    select = scope.expression
    if select.args.get("distinct") or select.args.get("group") or selects.is_total(select):
        return True
    inner = [s.expression for _, s in scope.selected_sources.values() if isinstance(s, Scope)]
    named = {c.alias: bare(c) for query in (*inner, select) for c in query.expressions if c.alias}

    def spelled_out(node: Expr) -> Expr:
        return named.get(node.name, node).copy() if isinstance(node, exp.Column) else node

    filters = conjuncts(select.args.get("where"), select.args.get("qualify"))
    return any(first_row_of(part.transform(spelled_out)) for part in filters)


def unguarded_tables(
    surveys: list[Survey],
    sql: Mapping[str, ModelSql],
    has_key: Callable[[str], bool],
    is_published: Callable[[str], bool],
) -> dict[str, str]:
    """By node, the title of a model that its repeated row would change. It is followed as far up
    as there is SQL to read: mostly to a source or a seed.
    """
    by_id = {survey.model.unique_id: survey for survey in surveys}

    @cache
    def reading(key: str) -> Reading | None:
        with suppress(Unresolved, SqlglotError, RecursionError):
            if key in sql and by_id[key].model.section == "models":
                found = Reading(sql[key], by_id[key])
                found.reads(True), found.reads(False)
                return found
        return None

    found: dict[str, str] = {}
    seen: set[Read] = set()
    for survey in surveys:
        start = survey.model.unique_id
        waiting = [(start, not (survey.outcomes or is_published(start)))] if reading(start) else []
        while waiting:
            key, is_safe = step = waiting.pop()
            if step in seen:
                continue
            seen.add(step)
            if model := reading(key):
                reads = model.reads(is_safe or (has_key(key) and not model.numbers_rows))
                waiting += sorted(read for read in reads if read[0] != _NO_NODE)
                # No test can be given to such a table. Unless it is summed, its repeats show here.
                is_safe = (_NO_NODE, False) not in reads - model.reads(True)
            if not (is_safe or has_key(key)):
                found.setdefault(key, survey.model.title)
    return found
