"""The engine for Trino with Iceberg. Each statement stands alone."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from seamgate.engines.base import Capabilities, Engine, Outdated
from seamgate.engines.dialect import Dialect
from seamgate.engines.driver import Driver, QueryResult
from seamgate.engines.lease import Claim, Lease
from seamgate.engines.lock import Lock, Patience
from seamgate.engines.screening import Restriction
from seamgate.engines.standing import Found, Inspection
from seamgate.engines.trino.iceberg import Definition, in_batches, read_definition, storable
from seamgate.errors import ConfigError, StatementError, WarehouseError
from seamgate.relation import Relation

# Trino tells this nowhere but in `show create view`.
_INVOKER = re.compile(r"\sSECURITY INVOKER AS\n")


def _code(error: StatementError) -> str | None:
    return getattr(error.__cause__, "error_name", None)


class TrinoDialect(Dialect):
    sqlglot = "trino"
    utc_now = "cast(current_timestamp(6) at time zone 'UTC' as timestamp(6))"
    max_unions = 20  # It has a limit on a query's stages.
    epoch_seconds = "date_diff('millisecond', timestamp '1970-01-01 00:00:00', {}) / 1e3"
    spells_floats = False
    json = "json_format(cast({} as json))"
    from_epoch = "from_unixtime({})"
    lines = "unnest(split({}, '|')) as listed(line)"

    def has_json(self, kind: str) -> bool:
        return not re.search(r"map\((?!varchar|boolean|\w*int|real|double|decimal)", kind)

    def seconds_since(self, timestamp: str) -> str:
        return f"date_diff('second', {timestamp}, {self.utc_now})"


class TrinoDriver(Driver):
    may_scan = True
    """Whether to lift the session's demand for a partition filter. A copy reads all of a table."""

    def query(self, sql: str) -> QueryResult:
        try:
            return super().query(sql)
        except StatementError as error:
            if not self.may_scan or _code(error) != "QUERY_REJECTED":
                raise
        for name, value, *_ in super().query("show session like '%partition_filter_required'").rows:
            if value.lower() == "true":
                catalog, _, setting = name.rpartition(".")
                super().query(f"set session {Trino.dialect.quote(catalog)}.{setting} = false")
        return super().query(sql)


class TrinoLease(Lease):
    def acquire(self, patience: Patience) -> datetime | None:
        try:
            return super().acquire(patience)
        except StatementError as error:
            if _code(error) != "NOT_SUPPORTED":
                raise
            raise ConfigError(
                f"The Trino catalog {self._database} cannot hold views, which seamgate publishes "
                f"and locks with. Use a catalog that can. Nothing was changed. ({error})"
            ) from error

    def stop_statements(self, tag: str) -> bool:
        driver = self._engine.driver
        running = (
            "select query_id from system.runtime.queries where state not in ('FINISHED', 'FAILED') "
            f"and query like {self._engine.dialect.literal(f'%{tag}')}"
        )
        found = driver.query(running).rows
        for (query,) in found:
            with suppress(StatementError):  # It has ended, or is too far on to be stopped.
                driver.query(f"call system.runtime.kill_query('{query}', 'Its command is gone.')")
        return not (found and driver.query(running).rows)

    def _rename(self, old: Claim, new: Claim) -> None:
        self._engine.driver.query(f"alter view {self._view(old)} rename to {self._view(new)}")


class Trino(Engine):
    dialect = TrinoDialect()
    driver: TrinoDriver
    driver_class = TrinoDriver
    capabilities = Capabilities(stamps_count_exactly=False)  # They miss deletes by equality.
    asking_who = ("current_user", "current_groups")

    def lock(self, database: str, schema: str) -> Lock:
        return TrinoLease(self, database, schema)

    def forbid_writes(self) -> None:
        """Trino cannot. But this is somebody's source, so its guards stay."""
        self.driver.may_scan = False

    def policies(self, found: Found) -> dict[Relation, Restriction]:
        views = [relation for relation, standing in found.items() if standing.definition]
        shown = self.driver.try_all(f"show create view {self.dialect.name(v)}" for v in views)
        return {
            view: Restriction("may run with its reader's rights")
            for view, ddl in zip(views, shown, strict=True)
            if isinstance(ddl, StatementError) or _INVOKER.search(ddl.rows[0][0])
        }

    def _writes(self, table: Relation, since: datetime) -> list[bool]:
        """For each write after `since`, whether it began the table afresh."""
        snapshots = self.dialect.name(table._replace(name=f"{table.name}$snapshots"))
        found = self.driver.query(
            f"select parent_id is null from {snapshots} where operation <> 'replace' "
            f"and committed_at > with_timezone({self.dialect.literal(since)}, 'UTC')"
        )
        return [is_afresh for (is_afresh,) in found.rows]

    def _definition(self, table: Relation) -> Definition:
        return read_definition(self.driver.scalar(f"show create table {self.dialect.name(table)}"))

    def store(self, table: Relation, query: str) -> None:
        try:
            super().store(table, query)
        except StatementError as error:
            if _code(error) not in ("NOT_SUPPORTED", "COLUMN_TYPE_UNKNOWN"):
                raise
            shape = self.driver.query(f"select * from ({query}) as shape limit 0")
            names = [self.dialect.quote(column) for column in shape.columns]
            values = (f"{storable(n, t)} as {n}" for n, t in zip(names, shape.types, strict=True))
            super().store(table, f"select {', '.join(values)} from ({query}) as given")

    def copy(self, source: Relation, table: Relation, inspection: Inspection) -> None:
        # Another connector has other properties.
        if inspection[source].kind == "view" or source.database.lower() != table.database.lower():
            self.store(table, f"select * from {self.dialect.name(source)}")
        else:
            self._copy_as(self._definition(source), source, table)

    def _copy_as(self, like: Definition, source: Relation, table: Relation) -> None:
        old, new = self.dialect.name(source), self.dialect.name(table)
        self.driver.execute(f"create table {new} {like.columns}{like.settings}")
        if not self._fits(f"insert into {new} select * from {old}"):
            self.driver.execute(*(f"insert into {new} {part}" for part in self._parts(source)))

    def _fits(self, statement: str) -> bool:
        """Run it. A writer opens only so many partitions, and then nothing is written."""
        try:
            self.driver.execute(statement)
        except StatementError as error:
            if _code(error) != "ICEBERG_TOO_MANY_OPEN_PARTITIONS":
                raise
            return False
        return True

    def _parts(self, table: Relation) -> Iterator[str]:
        """Queries that give the rows of one snapshot between them, each of few partitions."""
        refs = self.dialect.name(table._replace(name=f"{table.name}$refs"))
        snapshot = self.driver.scalar(f"select snapshot_id from {refs} where name = 'main'")
        pinned = f"{self.dialect.name(table)} for version as of {snapshot}"
        paths = self.driver.query(f'select distinct "$path" from {pinned}').rows
        for some in in_batches(path for (path,) in paths):
            yield f'select * from {pinned} where "$path" in ({self.dialect.literals(some)})'

    def adopt(self, existing: Relation, table: Relation, inspection: Inspection) -> None:
        is_table = (found := inspection.get(existing)) and found.kind == "table"
        if inspection.get(table):
            if is_table:
                raise WarehouseError(
                    f"{existing} was adopted as {table}, and something has created it again. "
                    "Rename or drop that table, and seamgate will finish the release."
                )
        elif is_table:
            self.rename(existing, table)
        else:
            self.copy(existing, table, inspection)

    def cannot_restore(self, candidate: Relation) -> str | None:
        catalog = self.dialect.literal(candidate.database.lower())
        connector = self.driver.scalar(
            "select max(connector_name) from system.metadata.catalogs "
            f"where catalog_name = {catalog}"
        )
        return None if connector == "iceberg" else "is not an Iceberg table"

    def restore(
        self,
        candidate: Relation,
        table: Relation,
        kept: Relation,
        since: datetime,
        inspection: Inspection,
    ) -> None:
        # The files of an earlier spare may still be the candidate's, in a folder of its name.
        spare = candidate._replace(name=f"{candidate.name}__seamgate_reset_{since:%Y%m%d%H%M%S}")
        like, name = self._definition(table), self.dialect.name(candidate)
        if candidate.database.lower() != table.database.lower() and self.kinds([candidate]):
            like = replace(like, settings=self._definition(candidate).settings)
        rows = f"select * from {self.dialect.name(table)}"
        whole = f"create or replace table {name}{like.settings} as {rows}"
        self.drop(spare)
        if not self._is_due(candidate, since) or (not like.has_constraints and self._fits(whole)):
            return
        # No one statement can do it. Should dbt meet the gap, it builds the table afresh.
        self._copy_as(like, table, spare)
        try:
            if self._is_due(candidate, since):
                self.drop(candidate)
                self.rename(spare, candidate)
        finally:
            self.drop(spare)

    def _is_due(self, candidate: Relation, since: datetime) -> bool:
        """Not if it was reset before a kill, or a full refresh has made that needless."""
        writes = self._writes(candidate, since) if self.kinds([candidate]) else []
        if writes and not any(writes):
            raise Outdated(candidate)
        return not writes

    def serve(self, view: Relation, table: Relation, inspection: Inspection) -> None:
        name, comments = self.dialect.name(view), self._definition(table).comments
        self.replace_view(view, f"select * from {self.dialect.name(table)}")
        for column, text in comments.items():
            what = f"column {name}.{column}" if column else f"view {name}"
            with suppress(StatementError):  # Not every catalog keeps them.
                self.driver.execute(f"comment on {what} is {text}")

    def compact(self, table: Relation) -> None:
        # Each insert leaves a file, and each read opens them all.
        self.driver.execute(f"alter table {self.dialect.name(table)} execute optimize")

    def forget_history(self, table: Relation) -> None:
        # An update only marks a row as deleted in its file, until that file is written again.
        name, catalog = self.dialect.name(table), self.dialect.quote(table.database)
        self.driver.execute(
            f"alter table {name} execute optimize(file_size_threshold => '100GB')",
            f"set session {catalog}.expire_snapshots_min_retention = '0s'",
            f"alter table {name} execute expire_snapshots(retention_threshold => '0s')",
        )
