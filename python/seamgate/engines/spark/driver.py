"""Statements on Spark."""

import re
import threading
from collections.abc import Iterable
from datetime import date, datetime
from itertools import count
from math import inf
from typing import Any

from seamgate.engines.driver import Driver, QueryResult
from seamgate.project.connection import Connection

_TABLE = re.compile(r"(?:from|join)\s+(`\w+`\.`\w+`)")
APPENDING = "from (select 1) as one"
_LONGEST_POLL_SECONDS = 0.1


class _Listed(threading.local):
    def __init__(self) -> None:
        self.at: dict[str, int] = {}


class SparkDriver(Driver):
    """A connection keeps the files of a table that it has read, and misses others' writes. So it
    refreshes a table before each later read, or once if that table is settled."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._ticks, self._listed = count(1), _Listed()
        self._settled: dict[str, int] = {}
        self._resettled: set[str] = set()
        """A connection may have these from a view's query, without ever having named them."""
        self.stamped: set[str] = set()
        """For these, a new connection takes the place of many refreshes. Should a server give it
        the same session, it sees the files that a copy saw, which is all that a stamp needs."""

    def open(self) -> None:
        super().open()
        handle = self._thread.handle
        handle.poll_interval = min(getattr(handle, "poll_interval", 0), _LONGEST_POLL_SECONDS)

    def settle(self, tables: Iterable[str]) -> None:
        names = {table.lower() for table in tables}
        self._resettled |= names & self._settled.keys()
        self._settled |= dict.fromkeys(names, next(self._ticks))

    def query(self, sql: str) -> QueryResult:
        listed, now = self._listed.at, next(self._ticks)
        read = () if sql.startswith(APPENDING) else tables_in(sql)
        due = [table for table in read if listed.get(table, 0) < self._settled.get(table, inf)]
        stale = [table for table in due if table in listed or table in self._resettled]
        if len(stale) > 1 and self.stamped.issuperset(stale):
            self.call(lambda handle: self._disconnect())
        else:
            for table in stale:
                super().query(f"refresh table {table}")
        listed |= dict.fromkeys(due, now)
        return super().query(sql)

    def _disconnect(self) -> None:
        self._thread.handle = None
        self._connection.close()

    def _run(self, handle: Any, sql: str) -> QueryResult:
        if not re.match(r"\s*(select|with|show)\b", sql):
            handle.cursor().execute(sql)  # PyHive fails on a fetch after anything else.
            return QueryResult([], [])
        found = super()._run(handle, sql)
        rows = [tuple(map(_typed, row, found.types)) for row in found.rows]
        return QueryResult(found.columns, rows, found.types)


def tables_in(sql: str) -> list[str]:
    return sorted({table.lower() for table in _TABLE.findall(sql)})


def _typed(value: Any, kind: str) -> Any:
    """PyHive leaves these as text."""
    if isinstance(value, str) and kind in ("DATE_TYPE", "TIMESTAMP_TYPE"):
        return (date if kind == "DATE_TYPE" else datetime).fromisoformat(value)
    return value
