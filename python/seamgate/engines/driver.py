"""Run a statement, or many on the profile's threads."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any, TypeVar

from seamgate.errors import StatementError
from seamgate.project.connection import Connection

Item = TypeVar("Item")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: list[tuple[Any, ...]]
    types: Sequence[str] = ()
    """As the driver names them."""

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


class _PerThread(threading.local):
    handle: Any = None
    is_in_pool = False
    is_in_transaction = False


class Driver:
    """Each thread has a connection of its own, on which every statement commits by itself."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._thread = _PerThread()
        self.fence: Callable[[], str] = str
        """Called before each write, which ends with its answer. A lease sets it."""
        self._pool = ThreadPoolExecutor(connection.threads, "seamgate")

    def open(self) -> None:
        """Connect this thread."""
        self._thread.handle = self._connection.open()

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def cancel(self) -> None:
        """Stop the statements of all threads, after Ctrl-C, if the engine would let them run."""

    def settle(self, tables: Iterable[str]) -> None:
        """Until this is called for them again, a read of these may miss what other connections
        write from now on. It spares statements where a connection keeps a table's files."""

    def query(self, sql: str) -> QueryResult:
        return self.call(lambda handle: self._run(handle, sql))

    def call(self, work: Callable[[Any], Answer]) -> Answer:
        """Do anything with this thread's handle, which is the adapter's own."""
        if self._thread.handle is None:
            self.open()
        try:
            return work(self._thread.handle)
        except Exception as error:  # The drivers' errors share no narrower base.
            raise StatementError(self._connection.scrub(error)) from error

    def _run(self, handle: Any, sql: str) -> QueryResult:
        cursor = handle.cursor()
        cursor.execute(sql)
        if cursor.description is None:
            return QueryResult([], [])
        columns = [column[0] for column in cursor.description]
        types = [str(column[1]) for column in cursor.description]
        return QueryResult(columns, [tuple(row) for row in cursor.fetchall() or ()], types)

    def scalar(self, sql: str) -> Any:
        return self.query(sql).rows[0][0]

    def execute(self, *statements: str) -> None:
        """In order."""
        for statement in statements:
            self.query(statement + self.fence())

    def query_all(self, statements: Iterable[str]) -> list[QueryResult]:
        """Independent statements, at once."""
        return self.each(self.query, statements)

    def try_all(self, statements: Iterable[str]) -> list[QueryResult | StatementError]:
        """As `query_all`, but a statement's own failure is its answer. Not in a transaction."""

        def attempt(sql: str) -> QueryResult | StatementError:
            try:
                return self.query(sql)
            except StatementError as error:
                self.query("select 1")  # If the connection is lost, the statement is not to blame.
                return error

        return self.each(attempt, statements)

    def each(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        """Work on independent items at once. After a failure, none is still being worked on."""
        items = list(items)
        is_alone = self._thread.is_in_pool or self._thread.is_in_transaction
        if is_alone or min(len(items), self._connection.threads) < 2:
            return [work(item) for item in items]

        def alone(item: Item) -> Answer:
            self._thread.is_in_pool = True
            return work(item)

        futures = [self._pool.submit(copy_context().run, alone, item) for item in items]
        try:
            return [future.result() for future in futures]
        except KeyboardInterrupt:
            for future in futures:
                future.cancel()
            self.cancel()
            raise
        finally:
            wait([future for future in futures if not future.cancel()])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Only for an engine that has transactions. It may be nested."""
        if self._thread.is_in_transaction:
            yield
            return
        self.execute("begin")
        self._thread.is_in_transaction = True
        try:
            yield
        except BaseException:
            with suppress(StatementError):
                self.execute("rollback")
            raise
        finally:
            self._thread.is_in_transaction = False
        self.execute("commit")


class WaitingDriver(Driver, ABC):
    """For a client that misses or swallows Ctrl-C while it waits: another thread does that."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._busy: set[Any] = set()

    @abstractmethod
    def _stop(self, handle: Any) -> None: ...

    def cancel(self) -> None:
        for handle in self._busy.copy():
            self._stop(handle)

    def _run(self, handle: Any, sql: str) -> QueryResult:
        self._busy.add(handle)
        with ThreadPoolExecutor(1) as waiter:
            try:
                return waiter.submit(super()._run, handle, sql).result()
            except KeyboardInterrupt:
                self.cancel()
                raise
            finally:
                self._busy.discard(handle)
