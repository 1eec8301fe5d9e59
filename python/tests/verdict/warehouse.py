"""A simulated warehouse: tables of rows, and the stamps that each engine would give of them."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from typing import NamedTuple

from seamgate.graph import LIVE

ENGINES = ("duckdb", "postgres", "trino")
_SECOND = timedelta(seconds=1)


class Row(NamedTuple):
    """Two rows are equal only if they are one row."""

    id: int
    night: int
    """The number of the job that wrote it, or 0 if none did."""
    flaw: str
    """The name of the node whose tests it fails, if any."""
    serial: object
    transaction: int = 0


@dataclass(eq=False)
class Stored:
    """A table, or a view's definition. To replace one is to make another."""

    number: int
    is_view: bool = False
    reads: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    writes: tuple[tuple[int, datetime], ...] = ()
    last_write: int = 0
    last_rewrite: int = 0
    """Of any write that did more than add rows."""
    is_dropped: bool = False


class Warehouse:
    def __init__(self, engine="trino"):
        self.engine, self.now, self.stored = engine, datetime(2030, 1, 1), {}
        self.numbers = count(1)
        self.empty, self.definitions = set(), {}
        self._journaled, self._opened = {}, {}

    def tick(self, **length):
        self.now += timedelta(**length) if length else _SECOND
        return self.now

    def is_there(self, key):
        return key in self.stored and not self.stored[key].is_dropped

    def create(self, node, rows=(), reads=()):
        """On PostgreSQL, dbt drops the views over what it replaces."""
        number, key = next(self.numbers), node.relation.key
        if self.engine == "postgres" and node.materialized != "ephemeral":
            self._drop_views_over(key)
        self.stored[key] = Stored(number, node.materialized in LIVE, reads, last_rewrite=number)
        self.write(key, rows, is_creation=True)

    def write(self, key, added=(), removed=(), *, is_creation=False):
        """In one transaction."""
        if not (added or removed or is_creation):
            return
        table, number = self.stored[key], next(self.numbers)
        kept = tuple(row for row in table.rows if row not in removed) if removed else table.rows
        table.rows = (*kept, *(Row(*row[:3], next(self.numbers), number) for row in added))
        table.writes, table.last_write = (*table.writes, (number, self.now)), number
        table.last_rewrite = number if removed else table.last_rewrite

    def stamp_of(self, key):
        if not self.is_there(key):
            return "missing"
        table = self.stored[key]
        if table.is_view:
            return "a view"
        return str(table.last_write) if self.engine == "trino" else self._of_rows(table, table.rows)

    def stamp(self, key, run_id, event, *, is_built=False):
        """The columns that the hooks journal, from `kind` to `mark`."""
        value = self.stamp_of(key)
        if value in ("missing", "a view"):
            return ("missing" if value == "missing" else "view"), value, *[None] * 7
        table = self.stored[key]
        previous = self._opened.get((key, run_id)) or (not is_built and self._journaled.get(key))
        last, era, last_write, last_count = previous or (None, None, 0, 0)
        old = [row for row in table.rows if row.transaction <= last_write]
        new = [row.transaction for row in table.rows if row.transaction > last_write]
        if self.engine == "trino":
            first = min((at for number, at in table.writes if number > last_write), default=None)
            has_grown = table.last_rewrite <= last_write
            writes = (None, None, first if previous else None, table.writes[-1][1])
        elif self.engine == "postgres":
            writers = {*new, table.writes[0][0]} if is_built and new else set(new)
            has_grown = self._of_rows(table, old) == last
            writes = (len(new), len(writers), None, None)
        else:
            has_grown, writes = self._of_rows(table, table.rows[:last_count]) == last, (None,) * 4
        era = era if has_grown else f"{run_id} {event}"
        self._journaled[key] = self._opened[key, run_id] = (
            value,
            era,
            table.last_write,
            len(table.rows),
        )
        kind = "local" if self.engine == "duckdb" else "table"
        return kind, value, era, len(table.rows), *writes, max(new, default=0)

    def has_stamped(self, key):
        return key in self._journaled

    def unstamped(self):
        """The keys of the tables that have been written to since their last stamp."""
        last = {key: journaled[2] for key, journaled in self._journaled.items()}
        tables = {key: table for key, table in self.stored.items() if not table.is_view}
        return {key for key, table in tables.items() if last.get(key) != table.last_write}

    def _of_rows(self, table, rows):
        if self.engine == "postgres":
            return f"{table.number}:{len(rows)}:{sum(row.transaction for row in rows)}"
        return f"{len(rows)}:{sum(hash(row[:3]) for row in rows)}"

    def _drop_views_over(self, key):
        for other, view in self.stored.items():
            if key in view.reads and not view.is_dropped:
                view.is_dropped = True
                self._drop_views_over(other)
