"""The engine for PostgreSQL, where a view is bound to a table and not to its name."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from seamgate.engines.base import Engine, Grants, Kind, another_command
from seamgate.engines.dialect import Dialect
from seamgate.engines.postgres.catalog import STAND_IN, Catalog
from seamgate.engines.postgres.driver import PostgresDriver
from seamgate.engines.postgres.locks import Locks
from seamgate.engines.postgres.privileges import Privileges
from seamgate.engines.postgres.snapshots import Snapshots
from seamgate.engines.postgres.tables import Tables
from seamgate.engines.standing import Column, Standing
from seamgate.errors import ConfigError, StatementError
from seamgate.project.connection import Connection
from seamgate.relation import Relation


class PostgresDialect(Dialect):
    def key(self, relation: Relation) -> Relation:
        return Relation(*map(_as_stored, relation))


class Postgres(Engine):
    dialect = PostgresDialect()
    driver_class = PostgresDriver
    copies_ahead = True

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.catalog = Catalog(self)
        self.privileges = Privileges(self.catalog)
        self.tables = Tables(self.catalog)

    def listing(self, relations: Sequence[Relation]) -> str:
        # information_schema leaves out materialized views, and what this role may not read.
        return (
            f"select nspname, relname, case relkind when 'v' then 'VIEW' end {self._of(relations)}"
        )

    def describing(self, relations: Sequence[Relation]) -> str:
        columns = (
            "select array_agg(array[attname, format_type(atttypid, atttypmod) "
            "|| coalesce(' collate ' || nullif(attcollation, 0)::regcollation, '')]::text[] "
            "order by attnum) from pg_attribute where attrelid = c.oid and attnum > 0 "
            "and not attisdropped"
        )
        return (
            f"select nspname, relname, relkind, ({columns}), pg_get_viewdef(c.oid), "
            f"relrowsecurity {self._of(relations)}"
        )

    def _of(self, relations: Sequence[Relation]) -> str:
        names = ", ".join(f"({self.dialect.literals(self.dialect.key(r)[1:])})" for r in relations)
        return (
            "from pg_class as c join pg_namespace as n on n.oid = relnamespace "
            f"where (nspname, relname) in (values {names}) and relkind in ('r', 'p', 'f', 'm', 'v')"
        )

    def inspect(self, relations: Iterable[Relation]) -> dict[Relation, Standing]:
        found = {}
        for relation, ((kind, columns, query, is_secured),) in self._listed(
            relations, self.describing
        ).items():
            why = "has row-level security, which a stable view would let its readers past"
            found[relation] = Standing(
                "view" if kind == "v" else "table",
                tuple(Column(*column) for column in columns or ()),
                query if kind == "v" else None,
                is_plain=kind in "rpv",
                restriction=why if is_secured else None,
                dependents=self.catalog.dependents(relation) if kind == "v" else (),
            )
        return found

    def is_rewritten(self, candidate: Relation, since: datetime, runs: Relation) -> bool:
        return Snapshots(self.catalog).is_rewritten(candidate, since, runs)

    def can_move(self, candidate: Relation) -> bool:
        return self.catalog.is_movable(candidate) and not self.catalog.tied_to(candidate)

    def outwait_snapshots(self, tables: Sequence[Relation]) -> None:
        Snapshots(self.catalog).outwait(tables)

    def atomically(
        self, work: Callable[[], None], altered: Sequence[Relation], patience: timedelta
    ) -> None:
        Locks(self.catalog).atomically(work, altered, patience)

    @contextmanager
    def lock(self, database: str, schema: str, patience: timedelta) -> Iterator[datetime | None]:
        """An advisory lock, which the server lets go of when the connection ends."""
        key = int.from_bytes(hashlib.sha256(_as_stored(schema).encode()).digest()[:7])
        deadline = time.monotonic() + patience.total_seconds()
        while not self.scalar(f"select pg_try_advisory_lock({key})"):
            if time.monotonic() >= deadline:
                raise another_command(schema)
            time.sleep(0.1)
        milliseconds = patience // timedelta(milliseconds=1)
        self.execute(f"set lock_timeout = {min(max(milliseconds, 1000), 2**31 - 1)}")
        # So that a killed command's long copy ends, and its lock with it. Not every server can.
        with suppress(StatementError):
            self.execute("set client_connection_check_interval = '1s'")
        yield None

    def create_schema(self, database: str, schema: str) -> None:
        # `if not exists` alone would still ask for the right to create schemas.
        if not self.scalar(
            f"select to_regnamespace({self.dialect.literal(self.dialect.quote(schema))})"
        ):
            self.execute(f"create schema {self.dialect.quote(schema)}")

    def store(self, table: Relation, query: str) -> None:
        self.execute(
            f"create table {self.dialect.name(table)} as {query}",
            f"analyze {self.dialect.name(table)}",
        )

    def copy(self, source: Relation, table: Relation) -> None:
        self.tables.copy(source, table)

    def move(self, candidate: Relation, table: Relation) -> None:
        self._put_behind_view(candidate, table)
        self.execute(
            f"comment on view {self.dialect.name(candidate)} is {self.dialect.literal(STAND_IN)}"
        )

    def adopt(self, existing: Relation, kind: Kind, table: Relation) -> None:
        if kind == "view":
            self.store(table, f"select * from {self.dialect.name(existing)}")
        elif tied := self.catalog.tied_to(existing):
            raise ConfigError(
                f"{existing} cannot be adopted, because {', '.join(tied)} would go on reading the "
                "old table. Only a plain view that this role owns, or whose owner it is a member "
                "of, can be taken along. Drop the others, adopt, and create them again."
            )
        else:
            self._put_behind_view(existing, table)

    def _put_behind_view(self, source: Relation, table: Relation) -> None:
        """The view takes over the table's name, its grants and the views over it."""
        views, columns = self.catalog.views_over(source), self.catalog.columns(source)
        self.tables.relocate(source, table)
        self.replace_view(source, self._reading(table, columns))
        self.privileges.give(source, self.privileges.close(table), dict(columns))
        self.execute(
            *(
                f"create or replace view {self.dialect.name(view.relation)} "
                f"{f'with ({view.options}) ' if view.options else ''}as {view.query}"
                for view in views
            )
        )

    def restore(self, candidate: Relation, table: Relation, since: datetime) -> None:
        if self.kinds([candidate]):
            self.tables.refill(candidate, table)
        else:
            self.copy(table, candidate)

    def serve(self, view: Relation, table: Relation) -> None:
        has, wanted = self.catalog.columns(view), self.catalog.columns(table)
        if has == wanted[: len(has)]:
            self.replace_view(view, self._reading(table, wanted))
        elif set(has) <= set(wanted) and self.catalog.dependents(view):
            # A view that is in use can only grow at its end.
            self.replace_view(view, self._reading(table, list(dict.fromkeys([*has, *wanted]))))
        else:
            privileges = self.privileges.on(view)
            self.drop(view, "view")
            self.replace_view(view, self._reading(table, wanted))
            self.privileges.give(view, privileges, dict(wanted))
        name = self.dialect.name(view)
        self.execute(
            *(
                "comment on "
                f"{f'column {name}.{self.dialect.quote(column)}' if column else f'view {name}'} "
                f"is {self.dialect.literal(comment)}"
                for column, comment in self.catalog.comments(table).items()
            )
        )

    def _reading(self, table: Relation, columns: Sequence[Column]) -> str:
        """The join costs nothing, and keeps anyone from writing to a release through the view."""
        names = ", ".join(self.dialect.quote(column.name) for column in columns)
        return f"select {names} from {self.dialect.name(table)} cross join (select) as read_only"

    def grant(self, view: Relation, grants: Grants, previous: Grants) -> None:
        self.privileges.apply(view, grants, previous)

    def expire(self, table: Relation) -> None:
        # dbt never replaces the stand-in of a model whose alias or schema has changed.
        for view in self.catalog.views_over(table):
            if view.is_stand_in:
                self.drop(view.relation, "view")
        self.drop(table)


def _as_stored(name: str) -> str:
    return name.encode()[:63].decode(errors="ignore")
