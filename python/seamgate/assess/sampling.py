"""The first rows of a check's evidence, as plain values, whatever the warehouse holds."""

import math
from datetime import date
from decimal import Decimal

from seamgate.checks.finding import Cell
from seamgate.engines.base import Engine
from seamgate.engines.driver import QueryResult
from seamgate.errors import StatementError

SAMPLE_ROWS = 100
LONGEST_CELL = 500


def sample(engine: Engine, source: str) -> QueryResult:
    """A column with a value that Python cannot hold, such as the year 12000, is read as text."""

    def fetch(columns: str, rows: int = SAMPLE_ROWS) -> QueryResult:
        return engine.driver.query(f"select {columns} from {source} as evidence limit {rows}")

    def whole(columns: str) -> QueryResult | None:
        try:
            found = fetch(columns)
        except StatementError:
            return None
        return None if any(_is_clamped(v) for row in found.rows for v in row) else found

    def readable(name: str) -> str:
        forms = (f"{form.format(name)} as {name}" for form in ("{}", *engine.dialect.text_forms))
        return next(filter(whole, forms), name)

    found = whole("*")
    if found is None:
        found = fetch(", ".join(readable(engine.dialect.quote(n)) for n in fetch("*", 0).columns))
    return QueryResult(found.columns, [tuple(map(as_cell, row)) for row in found.rows])


def _is_clamped(value: object) -> bool:
    """The drivers give an infinite time as Python's first or last day."""
    ends = (date.min.toordinal(), date.max.toordinal())
    return isinstance(value, date) and value.toordinal() in ends


def as_cell(value: object) -> Cell:
    if (
        value is None
        or isinstance(value, int)
        or (isinstance(value, float) and math.isfinite(value))
    ):
        return value
    if isinstance(value, Decimal) and value.is_finite() and value.as_tuple().exponent == 0:
        return int(value)
    text = value.hex() if isinstance(value, bytes | memoryview) else str(value)
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "..."
