"""A model's compiled SQL, parsed, with each column tied to its table and each table to its node."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile, pairwise

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.dialects import DuckDB, Trino
from sqlglot.dialects.dialect import Dialect, NormalizationStrategy
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope
from sqlglot.schema import ensure_schema

from seamgate.commands.suggest.joins import Unresolved
from seamgate.commands.suggest.versions import Expr, spell_out_natural_joins

EPHEMERAL_PREFIX = "__dbt__cte__"
_RESERVED = {*DuckDB.Generator.RESERVED_KEYWORDS, *Trino.Generator.RESERVED_KEYWORDS, "user"}
_PLACEHOLDER = re.compile(r'["`]?\b(__seamgate_input_\d+)\b["`]?', re.I)


@dataclass(frozen=True)
class Input:
    """A node that the SQL may read. `relation` is its name there: a CTE's, if it is ephemeral."""

    node: str
    relation: str

    @property
    def ephemeral(self) -> bool:
        return self.relation.startswith(EPHEMERAL_PREFIX)


# A node's columns in the warehouse. Raises Unresolved for a node that is not there.
Columns = Callable[[str], Iterable[str]]


def parse(sql: str, dialect: str) -> Expr:
    try:
        statements = [s for s in sqlglot.parse(sql, dialect) if not isinstance(s, exp.Semicolon)]
    except SqlglotError as error:
        raise Unresolved(f"its SQL could not be parsed: {_brief(error)}") from error
    except RecursionError as error:
        raise Unresolved("its SQL is nested too deeply to parse") from error
    found = [statement for statement in statements if statement]
    if len(found) != 1 or not isinstance(found[0], exp.Query | exp.Values):
        raise Unresolved("its SQL is not one select statement")
    tree = found[0].unnest()
    for node in tree.walk():
        node.comments = None
    _flatten_leading_joins(tree)
    return tree


def _brief(error: SqlglotError) -> str:
    if isinstance(error, ParseError) and error.errors:
        first = error.errors[0]
        return f"at `{first['highlight']}`, line {first['line']} of the compiled code"
    return str(error).splitlines()[0]


def _flatten_leading_joins(tree: Expr) -> None:
    """Read `from (a join b) join c` as `from a join b join c`, which is the same."""
    for select in list(tree.find_all(exp.Select)):
        start = select.args.get("from_")
        while start and isinstance(group := start.this, exp.Subquery) and not group.alias:
            first = group.this
            if not isinstance(first, exp.Table | exp.Subquery):
                break
            select.set("joins", [*first.args.get("joins", []), *select.args.get("joins", [])])
            first.set("joins", None)
            start.set("this", first)


def identifier(name: str) -> exp.Identifier:
    plain = re.fullmatch("[a-z_][a-z0-9_]*", name) and name not in _RESERVED
    return exp.to_identifier(name, quoted=not plain)


def as_people_write(tree: Expr, dialect: str) -> str:
    """Where a name that is not quoted means upper case, they write it in lower."""

    def lowered(node: Expr) -> Expr:
        is_upper = isinstance(node, exp.Identifier) and node.name.isupper()
        plain = identifier(node.name.lower()) if is_upper else None
        return plain if plain and not plain.quoted else node

    strategy = Dialect.get_or_raise(dialect).normalization_strategy
    is_folded_up = strategy is NormalizationStrategy.UPPERCASE
    return (tree.transform(lowered) if is_folded_up else tree).sql(dialect)


def _quote_alike(tree: Expr) -> None:
    """Make `"orders".id` equal to `orders.id`. Letter case is settled by now."""
    for column in tree.find_all(exp.Column):
        if column.table and not column.is_star:
            column.set("this", identifier(column.name))
            column.set("table", identifier(column.table))


class Query:
    """Each input is swapped for a placeholder table, since a source can be any SQL at all.

    Without `columns`, only its tables are known.
    """

    def __init__(self, tree: Expr, dialect: str, inputs: list[Input], columns: Columns | None):
        self.dialect = dialect
        self._inputs = {f"__seamgate_input_{n}": read for n, read in enumerate(inputs)}
        self._ephemeral = {i.relation.lower(): i.node for i in inputs if i.ephemeral}
        used = self._swap_inputs(tree)
        try:
            self.tree = (
                self._qualified(tree, used, columns)
                if columns
                else normalize_identifiers(tree, dialect)
            )
            self.scopes = traverse_scope(self.tree)
        except SqlglotError as error:
            raise Unresolved(f"its columns could not be followed: {_brief(error)}") from error
        self._numbers = {id(j): n for n, j in enumerate(self.tree.find_all(exp.Join, bfs=False))}

    def _qualified(self, tree: Expr, used: set[str], columns: Columns) -> Expr:
        schema: dict[str, object] = {
            name: {
                identifier(column).sql(self.dialect): "unknown"
                for column in columns(self._inputs[name].node)
            }
            for name in used
        }
        run = partial(
            qualify,
            dialect=self.dialect,
            schema=schema,
            allow_partial_qualification=True,
            validate_qualify_columns=False,
            quote_identifiers=False,
        )
        if any(join.method == "NATURAL" for join in tree.find_all(exp.Join)):
            spell_out_natural_joins(
                tree, run(tree.copy()), ensure_schema(schema, dialect=self.dialect)
            )
        qualified: Expr = run(tree)
        _quote_alike(qualified)
        return qualified

    def _swap_inputs(self, tree: Expr) -> set[str]:
        names: dict[tuple[str, ...], str] = {}
        for name, read in self._inputs.items():
            try:
                table = sqlglot.parse_one(f"select 1 from {read.relation}", self.dialect)
            except SqlglotError:
                continue
            if not read.ephemeral and (found := table.find(exp.Table)):
                names[self._spelling(found)] = name
                # A project's own `ref` may leave the database out.
                names.setdefault(self._spelling(found)[-2:], name)
        used = set()
        for table in list(tree.find_all(exp.Table)):
            if placeholder := names.get(self._spelling(table)):
                used.add(placeholder)
                if not table.alias and isinstance(table.this, exp.Identifier):
                    table.set("alias", exp.TableAlias(this=table.this.copy()))
                table.set("this", exp.to_identifier(placeholder))
                table.set("db", None)
                table.set("catalog", None)
        return used

    def _spelling(self, table: exp.Table) -> tuple[str, ...]:
        parts = [normalize_identifiers(part.copy(), self.dialect) for part in table.parts]
        return tuple(p.name if isinstance(p, exp.Identifier) else p.sql() for p in parts)

    def number(self, join: exp.Join) -> int:
        return self._numbers[id(join)]

    def node(self, table: exp.Table) -> str | None:
        read = self._inputs.get(table.name.lower())
        return read.node if read else None

    def ephemeral_node(self, scope: Scope) -> str | None:
        """The ephemeral model whose whole body this is."""
        cte = scope.expression.parent
        return self._ephemeral.get(cte.alias.lower()) if isinstance(cte, exp.CTE) else None

    def top_level_cte(self, select: Expr) -> str | None:
        """The name of the model's own CTE whose whole body this is."""
        cte = select.parent
        while isinstance(cte, exp.Subquery) and cte.is_wrapper:
            cte = cte.parent
        if not isinstance(cte, exp.CTE) or cte.parent is not self.tree.args.get("with_"):
            return None
        return None if cte.alias.lower() in self._ephemeral else cte.alias

    def sql(self, expression: Expr) -> str:
        """SQL that the warehouse can run."""
        text = expression.sql(self.dialect)
        return _PLACEHOLDER.sub(lambda match: self._inputs[match[1].lower()].relation, text)


def with_list(sql: str, dialect: str) -> str:
    """A query up to the end of its top-level `with` list, as it was written."""
    tokens = list(
        dropwhile(lambda t: t.token_type == TokenType.L_PAREN, sqlglot.tokenize(sql, dialect))
    )
    depth = 0
    for token, following in pairwise(tokens):
        depth += {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}.get(token.token_type, 0)
        is_closed = depth == 0 and token.token_type == TokenType.R_PAREN
        if is_closed and following.token_type not in (TokenType.COMMA, TokenType.ALIAS):
            return sql[tokens[0].start : token.end + 1]
    return ""


def named_columns(sql: str, dialect: str) -> list[str]:
    tree = normalize_identifiers(parse(sql, dialect), dialect)
    using = (name for join in tree.find_all(exp.Join) for name in join.args.get("using") or ())
    numbering = {alias.alias for alias in tree.find_all(exp.Alias) if alias.find(exp.RowNumber)}
    named = {column.name for column in (*tree.find_all(exp.Column), *using)}
    return sorted(named - numbering - {"*", ""})


def own_joins(tree: Expr) -> list[exp.Join]:
    """In the order written."""

    def position(join: exp.Join) -> int:
        return min((node.meta["start"] for node in join.walk() if "start" in node.meta), default=0)

    return sorted(filter(_is_own, tree.find_all(exp.Join)), key=position)


def _is_own(join: exp.Join) -> bool:
    """False for a join that dbt pasted in with an ephemeral model."""
    cte = join.find_ancestor(exp.CTE)
    while cte and not cte.alias.lower().startswith(EPHEMERAL_PREFIX):
        cte = cte.find_ancestor(exp.CTE)
    return cte is None
