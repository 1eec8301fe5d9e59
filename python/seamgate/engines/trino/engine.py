"""The engine for Trino. Each statement stands alone, so whatever recovery runs can be repeated."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from seamgate.engines.base import Engine, Grants, Kind, Outdated, pairs
from seamgate.engines.dialect import Dialect
from seamgate.engines.driver import Driver
from seamgate.engines.trino.iceberg import Definition, read_definition, storable
from seamgate.engines.trino.lease import Lease
from seamgate.errors import StatementError, WarehouseError
from seamgate.relation import Relation

_STAND_IN = re.compile(r'SELECT \*\s+FROM\s+\S+\."(.+_seamgate_releases)"\."(\w+)"\s*')


def _backup(candidate: Relation) -> Relation:
    return candidate._replace(name=f"{candidate.name}__dbt_backup")


class TrinoDialect(Dialect):
    utc_now = "cast(current_timestamp(6) at time zone 'UTC' as timestamp(6))"

    def seconds_since(self, timestamp: str) -> str:
        return f"date_diff('second', {timestamp}, {self.utc_now})"


class TrinoDriver(Driver):
    lease: Lease | None = None

    def execute(self, *statements: str) -> None:
        for statement in statements:
            if self.lease:
                self.lease.confirm()
            self.query(self.lease.tag + statement if self.lease else statement)


class Trino(Engine):
    driver: TrinoDriver
    driver_class = TrinoDriver
    dialect = TrinoDialect()
    has_transactions = False

    def is_rewritten(self, candidate: Relation, since: datetime, runs: Relation) -> bool:
        is_table = self.kinds([candidate]).get(candidate) == "table"
        table = candidate if is_table else self._stands_in_for(candidate)
        return bool(table and self._writes(table, since))

    def _writes(self, table: Relation, since: datetime) -> list[bool]:
        """For each write after `since`, whether it began the table afresh."""
        snapshots = self.dialect.name(table._replace(name=f"{table.name}$snapshots"))
        found = self.query(
            f"select parent_id is null from {snapshots} where operation <> 'replace' "
            f"and committed_at > with_timezone({self.dialect.literal(since)}, 'UTC')"
        )
        return [is_afresh for (is_afresh,) in found.rows]

    def _stands_in_for(self, candidate: Relation) -> Relation | None:
        database, schema, name = self.dialect.key(candidate)
        found = self.query(
            f"select view_definition from {self.dialect.quote(database)}.information_schema.views "
            f"where table_schema = {self.dialect.literal(schema)} and table_name = "
            f"{self.dialect.literal(name)}"
        )
        match = _STAND_IN.fullmatch(found.rows[0][0]) if found.rows else None
        return Relation(database, match[1], match[2]) if match else None

    def _definition(self, table: Relation) -> Definition:
        return read_definition(self.scalar(f"show create table {self.dialect.name(table)}"))

    def can_move(self, candidate: Relation) -> bool:
        # A rename leaves the files where they are, and dbt would build in a fixed location again.
        return self._definition(candidate).has_own_location

    @contextmanager
    def lock(self, database: str, schema: str, patience: timedelta) -> Iterator[datetime | None]:
        beside = Trino(self.connection)
        lease = Lease(beside, database, schema)
        abandoned = lease.acquire(patience)
        self.driver.lease, is_interrupted = lease, False
        try:
            yield abandoned
        except KeyboardInterrupt:
            is_interrupted = True  # A statement may still be running: the next holder stops it.
            raise
        finally:
            self.driver.lease = None
            if not is_interrupted:
                lease.release()

    def store(self, table: Relation, query: str) -> None:
        try:
            super().store(table, query)
        except StatementError as error:
            if not re.search("NOT_SUPPORTED|COLUMN_TYPE_UNKNOWN", str(error)):
                raise
            shape = self.query(f"select * from ({query}) as shape limit 0")
            names = [self.dialect.quote(column) for column in shape.columns]
            values = (f"{storable(n, t)} as {n}" for n, t in zip(names, shape.types, strict=True))
            super().store(table, f"select {', '.join(values)} from ({query}) as given")

    def copy(self, source: Relation, table: Relation) -> None:
        like = self._definition(source)
        self.execute(
            f"create table {self.dialect.name(table)} {like.columns}{like.settings}",
            f"insert into {self.dialect.name(table)} select * from {self.dialect.name(source)}",
        )

    def move(self, candidate: Relation, table: Relation) -> None:
        self._rename(candidate, table)
        self.execute(
            f"create view {self.dialect.name(candidate)} as select * from "
            f"{self.dialect.name(table)}"
        )
        # dbt's next build renames that view to its backup name. A file metastore refuses while a
        # dropped table's folder has the name, and only dropping a view removes such a folder.
        with suppress(StatementError):
            self.execute(f"create view {self.dialect.name(_backup(candidate))} as select 1 as one")
            self.drop(_backup(candidate), "view")

    def move_back(self, candidate: Relation, table: Relation) -> None:
        kinds = self.kinds([candidate, table, _backup(candidate)])
        if kinds.get(_backup(candidate)) == "view":
            self.drop(_backup(candidate), "view")
        if table not in kinds:
            return
        if candidate in kinds:
            stood_for = self._stands_in_for(candidate)
            if stood_for is None or stood_for.name != table.name:
                self.drop(table)  # dbt has built it again, and would have dropped this build.
                return
            self.drop(candidate, "view")
        self._rename(table, candidate)

    def adopt(self, existing: Relation, kind: Kind, table: Relation) -> None:
        kinds = self.kinds([existing, table])
        if table in kinds:
            if kinds.get(existing) == "table":
                raise WarehouseError(
                    f"{existing} was adopted as {table}, and something has created it again. "
                    "Rename or drop that table, and seamgate will finish the release."
                )
        elif kinds.get(existing) == "table":
            self._rename(existing, table)
        else:
            self.store(table, f"select * from {self.dialect.name(existing)}")

    def restore(self, candidate: Relation, table: Relation, since: datetime) -> None:
        """In one statement, so that dbt never finds the candidate missing or half filled."""
        writes = self._writes(candidate, since) if self.kinds([candidate]) else []
        if any(writes):
            return  # It was done before a kill, or a full refresh has made it needless.
        if writes:
            raise Outdated(f"dbt has written to {candidate}, so it was not reset. Try again.")
        self.execute(
            "create or replace table "
            f"{self.dialect.name(candidate)}{self._definition(table).settings} "
            f"as select * from {self.dialect.name(table)}"
        )

    def grant(self, view: Relation, grants: Grants, previous: Grants) -> None:
        name, gone = self.dialect.name(view), sorted(pairs(previous) - pairs(grants))
        self.execute(
            *(f"revoke {what} on {name} from {self.dialect.quote(who)}" for what, who in gone),
            *(
                f"grant {what} on {name} to {self.dialect.quote(who)}"
                for what, who in sorted(pairs(grants))
            ),
        )

    def compact(self, table: Relation) -> None:
        # Each insert leaves a file, and each read opens them all.
        self.execute(f"alter table {self.dialect.name(table)} execute optimize")

    def _rename(self, old: Relation, new: Relation) -> None:
        self.execute(f"alter table {self.dialect.name(old)} rename to {self.dialect.name(new)}")
