"""Questions about one SQL expression, and the way it is spelled in a declaration."""

import re
from collections.abc import Iterable

from sqlglot import TokenType, exp
from sqlglot.dialects import Dialect

from seamgate.commands.suggest.query import identifier

Expressions = list[exp.Expr]

_SET_RETURNING = re.compile(r"(_each(_text)?|_elements(_text)?|_to_table|_keys|_recordset)$", re.I)
_VERBATIM = (TokenType.IDENTIFIER, TokenType.NUMBER)


def conjuncts(*conditions: exp.Expr | None) -> list[exp.Expr]:
    """The parts that must all hold, less those that always do (`1 = 1`)."""
    parts = []
    for condition in filter(None, conditions):
        part = condition.this if isinstance(condition, exp.Where | exp.Qualify) else condition
        while isinstance(part, exp.Paren):
            part = part.this
        if isinstance(part, exp.And):
            parts += conjuncts(part.left, part.right)
        elif not _always_true(part):
            parts.append(part)
    return parts


def _always_true(part: exp.Expr) -> bool:
    same = isinstance(part, exp.EQ) and isinstance(part.left, exp.Literal)
    return part == exp.true() or (same and part.this == part.expression)


def aliases(*expressions: exp.Expr) -> set[str]:
    """The tables whose columns are read."""
    return {column.table for each in expressions for column in each.find_all(exp.Column)}


def bare(expression: exp.Expr) -> exp.Expr:
    while isinstance(expression, exp.Paren | exp.Alias):
        expression = expression.this
    return expression


def _own_nodes(expression: exp.Expr) -> Iterable[exp.Expr]:
    return expression.walk(prune=lambda node: isinstance(node, exp.Query))


def aggregates(expression: exp.Expr) -> bool:
    """Whether it holds an aggregate that is not a window's function."""
    for node in _own_nodes(expression):
        if isinstance(node, exp.AggFunc):
            call: exp.Expr = node
            wrappers = exp.Filter | exp.IgnoreNulls | exp.RespectNulls | exp.WithinGroup
            while isinstance(call.parent, wrappers):
                call = call.parent
            if not (isinstance(call.parent, exp.Window) and call.arg_key == "this"):
                return True
    return False


def returns_rows(expression: exp.Expr) -> bool:
    return any(
        isinstance(node, exp.Explode | exp.Unnest | exp.GenerateSeries)
        or (isinstance(node, exp.Anonymous) and _SET_RETURNING.search(node.name))
        for node in _own_nodes(expression)
    )


def row_wise(expression: exp.Expr) -> bool:
    """Whether one row is enough to compute it, again and again with the same result."""
    needs_more = (exp.Window, exp.AggFunc, exp.Query, exp.Rand, exp.Uuid, exp.Star)
    return not expression.find(*needs_more) and not returns_rows(expression)


def reads_clock(expression: exp.Expr) -> bool:
    clocks = (exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.Localtimestamp)
    return expression.find(*clocks) is not None


def rejects_null(condition: exp.Expr) -> bool:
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


def spell(expression: exp.Expr, dialect: str) -> str:
    """In lower case and without table names, as a person would write it in YAML."""
    plain = expression.transform(
        lambda node: (
            exp.Column(this=identifier(node.name)) if isinstance(node, exp.Column) else node
        )
    )
    text = plain.sql(dialect)
    letters = list(text)
    for token in Dialect.get_or_raise(dialect).tokenize(text):
        word = text[token.start : token.end + 1]
        if token.token_type not in _VERBATIM and re.fullmatch(r"[A-Z0-9_ ]+", word):
            letters[token.start : token.end + 1] = word.lower()
    return "".join(letters)
