"""Statements on PostgreSQL."""

from typing import Any

from seamgate.engines.driver import QueryResult, WaitingDriver
from seamgate.errors import StatementError, WarehouseError

_LOCK_NOT_AVAILABLE, _DEADLOCK = "55P03", "40P01"


class Blocked(WarehouseError):
    """A lock was not to be had in time. It is no fault of the statement that asked for it."""


class PostgresDriver(WaitingDriver):
    def _stop(self, handle: Any) -> None:
        handle.cancel()

    def _run(self, handle: Any, sql: str) -> QueryResult:
        from psycopg2.extensions import encodings

        encoding = encodings[handle.encoding]
        return super()._run(handle, sql.encode(encoding, "backslashreplace").decode(encoding))

    def open(self) -> None:
        from psycopg2.extras import register_default_jsonb

        super().open()
        register_default_jsonb(self._thread.handle, loads=str)  # Users' values, to be shown.
        self._thread.handle.commit()  # Keeps the profile's `set role`.
        self._thread.handle.autocommit = True
        if self._thread.handle.encoding == "SQLASCII":  # It stores whatever bytes it is given.
            self._thread.handle.set_client_encoding("UTF8")
        self.execute(
            "set standard_conforming_strings = on",
            "set default_transaction_isolation = 'read committed'",
            "set jit = off",  # It would take longer over a catalog query than the query does.
        )

    def query(self, sql: str) -> QueryResult:
        try:
            return super().query(sql)
        except StatementError as error:
            if getattr(error.__cause__, "pgcode", None) in (_LOCK_NOT_AVAILABLE, _DEADLOCK):
                raise Blocked(f"Another session holds a lock that is needed: {error}") from error
            raise

    def execute(self, *statements: str) -> None:
        """In one round trip, and so all or none."""
        if statements:
            self.query(";\n".join(statements))
