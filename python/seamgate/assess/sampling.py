"""The first rows of a check's evidence, as plain values, whatever the warehouse holds."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from seamgate.checks.finding import Cell
from seamgate.engines.base import Engine
from seamgate.engines.driver import QueryResult
from seamgate.engines.standing import Column
from seamgate.errors import StatementError
from seamgate.relation import Relation
from seamgate.slices import batched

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


def totals_alone(engine: Engine, tables: Iterable[Relation]) -> dict[Relation, QueryResult]:
    """Of those of seamgate's checks that stored one row and no problem: that row, up to `problem`.

    Checks with the same columns share a statement. What is left out has to be sampled.
    """
    dialect = engine.dialect
    alike: dict[tuple[Column, ...], list[Relation]] = defaultdict(list)
    for table, standing in engine.inspect(tables).items():
        names = [column.name.lower() for column in standing.columns]
        if "problem" in names:
            alike[standing.columns[: names.index("problem") + 1]].append(table)
    batches = [
        ([column.name for column in columns], batch)
        for columns, some in alike.items()
        for batch in batched(some, dialect.max_unions)
    ]
    answers = engine.driver.try_all(
        " union all ".join(
            f"select {number}, q.* from (select {', '.join(map(dialect.quote, names))} "
            f"from {dialect.name(table)} limit 2) as q"
            for number, table in enumerate(batch)
        )
        for names, batch in batches
    )
    found = {}
    for (names, batch), answer in zip(batches, answers, strict=True):
        rows = answer.rows if isinstance(answer, QueryResult) else []
        counts = Counter(row[0] for row in rows)
        for number, *values in rows:
            if counts[number] == 1 and values[-1] is None and not any(map(_is_clamped, values)):
                found[batch[number]] = QueryResult(names, [tuple(map(as_cell, values))])
    return found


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
    text = value.hex() if isinstance(value, bytes | bytearray | memoryview) else str(value)
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "..."
