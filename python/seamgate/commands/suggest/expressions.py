"""Questions about one SQL expression, and the way it is spelled in a declaration."""

import re
from collections.abc import Iterable

from sqlglot import TokenType, exp
from sqlglot.dialects import Dialect

from seamgate.commands.suggest.query import as_people_write, identifier
from seamgate.commands.suggest.versions import Expr

Expressions = list[Expr]

_SET_RETURNING = re.compile(
    r"(?i)(_each(_text)?|_elements(_text)?|_to_table|_keys|_recordset|_matches|subscripts|path_query)$"
)
_CLOCK = re.compile(
    r"(?i)now|today|(get_)?(current|local|clock|statement|transaction)_?(date|time)\w*"
)
_VERBATIM = (TokenType.IDENTIFIER, TokenType.NUMBER)


def conjuncts(*conditions: Expr | None) -> list[Expr]:
    """The parts that must all hold, less those that always do (`1 = 1`)."""
    parts = []
    for condition in filter(None, conditions):
        part = condition.this if isinstance(condition, exp.Where | exp.Qualify) else condition
        while isinstance(part, exp.Paren):
            part = part.this
        if isinstance(part, exp.And):
            parts += conjuncts(part.left, part.right)
        elif isinstance(part, exp.EQ) and _is_of_tuples(part):
            pairs = zip(part.left.expressions, part.right.expressions, strict=True)
            parts += [exp.EQ(this=left.copy(), expression=right.copy()) for left, right in pairs]
        elif not _always_true(part):
            parts.append(part)
    return parts


def _is_of_tuples(equality: exp.EQ) -> bool:
    left, right = equality.left, equality.right
    are_tuples = isinstance(left, exp.Tuple) and isinstance(right, exp.Tuple)
    return are_tuples and len(left.expressions) == len(right.expressions)


def _always_true(part: Expr) -> bool:
    same = isinstance(part, exp.EQ) and isinstance(part.left, exp.Literal)
    return part == exp.true() or (same and part.this == part.expression)


def has_jinja(text: str) -> bool:
    """dbt would render it again if it stood in YAML."""
    return re.search(r"\{[{%#]", text) is not None


def aliases(*expressions: Expr) -> set[str]:
    """The tables whose columns are read."""
    return {column.table for each in expressions for column in each.find_all(exp.Column)}


def bare(expression: Expr) -> Expr:
    while isinstance(expression, exp.Paren | exp.Alias):
        expression = expression.this
    return expression


def _own_nodes(expression: Expr) -> Iterable[Expr]:
    return expression.walk(prune=lambda node: isinstance(node, exp.Query))


def aggregates(expression: Expr) -> bool:
    """Whether it holds an aggregate that is not a window's function."""
    for node in _own_nodes(expression):
        if isinstance(node, exp.AggFunc):
            call: Expr = node
            wrappers = exp.Filter | exp.IgnoreNulls | exp.RespectNulls | exp.WithinGroup
            while isinstance(call.parent, wrappers):
                call = call.parent
            if not (isinstance(call.parent, exp.Window) and call.arg_key == "this"):
                return True
    return False


def returns_rows(expression: Expr) -> bool:
    return any(
        isinstance(node, exp.Explode | exp.Unnest | exp.GenerateSeries)
        or (isinstance(node, exp.Anonymous) and _SET_RETURNING.search(node.name))
        for node in _own_nodes(expression)
    )


def row_wise(expression: Expr) -> bool:
    """Whether one row is enough to compute it, again and again with the same result."""
    needs_more = (exp.Window, exp.AggFunc, exp.Query, exp.Rand, exp.Uuid, exp.Star, exp.Columns)
    return not expression.find(*needs_more) and not returns_rows(expression)


def reads_clock(expression: Expr) -> bool:
    names = (
        node.name if isinstance(node, exp.Anonymous) else node.key for node in expression.walk()
    )
    return any(map(_CLOCK.fullmatch, names))


def rejects_null(condition: Expr) -> bool:
    """Whether it surely drops the all-NULL row with which an outer join pads."""
    if isinstance(condition, exp.Not) and isinstance(test := bare(condition.this), exp.Is):
        return isinstance(test.this, exp.Column) and isinstance(test.expression, exp.Null)
    if isinstance(condition, exp.Is) and condition.args.get("negate"):
        return isinstance(condition.this, exp.Column) and isinstance(condition.expression, exp.Null)
    if isinstance(condition, exp.Not):
        condition = bare(condition.this)
    comparisons = exp.EQ | exp.NEQ | exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Like | exp.In
    return isinstance(
        condition.this if isinstance(condition, comparisons) else condition, exp.Column
    )


def spell(expression: Expr, dialect: str, table: str | None = None) -> str:
    """In lower case and with no table's name but this, as a person would write it in YAML."""
    plain = expression.transform(
        lambda node: (
            exp.column(identifier(node.name), table) if isinstance(node, exp.Column) else node
        )
    )
    text = as_people_write(plain, dialect)
    letters = list(text)
    for token in Dialect.get_or_raise(dialect).tokenize(text):
        word = text[token.start : token.end + 1]
        if token.token_type not in _VERBATIM and re.fullmatch(r"[A-Z0-9_ ]+", word):
            letters[token.start : token.end + 1] = word.lower()
    return "".join(letters)
